"""Reset mails, through a real SMTP server on loopback that wants STARTTLS and a login."""

import re
import socket
import ssl
from email import message_from_bytes, policy

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.test import Client

from accounts.signin import reset_account
from harness.installation import PASSWORD
from tests.accounts.test_accounts import sign_in
from tests.accounts.test_ending_access import NEW, let_in, script_of, use, works

pytestmark = pytest.mark.django_db

ADDRESS, SITE = "ada@example.org", "https://lab.example.org"


class Mailbox:
    """Keeps what it is sent, unless `refusing` names a step of the dialogue."""

    def __init__(self):
        self.mails, self.refusing = [], None

    def reply(self, step):
        return "550 Not today" if self.refusing == step else "250 OK"

    def log_in(self, server, session, envelope, mechanism, login):
        return AuthResult(success=self.refusing != "login", handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return self.reply("sender")

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.reply("recipient")

    async def handle_DATA(self, server, session, envelope):
        if self.refusing != "message":
            text = message_from_bytes(envelope.content, policy=policy.default).get_content()
            self.mails.append((envelope.rcpt_tos, re.search(rf"{SITE}(\S+)", text)[1]))
        return self.reply("message")


@pytest.fixture
def mailbox(settings, monkeypatch, tmp_path, researcher):
    researcher.email = ADDRESS
    researcher.save()
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        settings.EMAIL_HOST, settings.EMAIL_PORT = free.getsockname()
    settings.EMAIL_HOST_USER = settings.DEFAULT_FROM_EMAIL = "lab@example.org"
    settings.EMAIL_HOST_PASSWORD, settings.PHRASELAB_URL = "secret", SITE
    box = Mailbox()
    strict = {"require_starttls": True, "auth_required": True, "authenticator": box.log_in}
    server = Controller(box, "127.0.0.1", settings.EMAIL_PORT, tls_context=tls, **strict)
    server.start()
    yield box
    server.stop()


def ask(address):
    """What a stranger sees, less what differs on every visit."""
    page = Client().post("/password/forgotten/", {"email": address}, follow=True)
    return page.status_code, re.sub(r"\w{64}", "", page.text.replace(address, ""))


def test_a_mailed_link_replaces_earlier_ones_and_sets_the_password(mailbox, researcher):
    script = script_of(researcher)
    assert ask(ADDRESS.upper()) == ask("nobody@example.org") == ask(ADDRESS)
    (recipients, first), (_, second) = mailbox.mails
    assert recipients == [ADDRESS]
    assert let_in(script) and not works(first)  # anyone can ask, so asking ends no token
    use(second)
    assert sign_in("researcher", NEW).status_code == 302
    assert not let_in(script)


@pytest.mark.parametrize("step", ["login", "sender", "recipient", "message"])
def test_a_refusal_is_never_called_sent_and_gives_no_account_away(
    step, mailbox, researcher, administrator
):
    earlier, mailbox.refusing = reset_account(researcher), step
    seen = ask(ADDRESS)
    assert seen == ask("nobody@example.org")
    assert ("we have tried to mail" if step == "message" else "No mail was sent") in seen[1]
    assert works(earlier) and not mailbox.mails
    people = administrator.get("/people/").text
    assert "Reset mail not sent" in people
    assert ("535 " if step == "login" else "550 Not today") in people

    mailbox.refusing = None
    ask(ADDRESS)
    assert "Reset mail not sent" not in administrator.get("/people/").text


def test_a_server_that_is_down_or_untrusted_is_reported(mailbox, settings, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "No mail was sent" in ask(ADDRESS)[1]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.EMAIL_PORT = deaf.getsockname()[1]
        assert "No mail was sent" in ask(ADDRESS)[1]
        assert ask(ADDRESS) == ask("nobody@example.org")


def test_an_address_is_changed_with_the_password_and_cancels_the_old_link(mailbox, signed_in):
    def save(address, password):
        form = {"email": address, "password": password}
        return signed_in.post("/account/", form, follow=True).text

    ask(ADDRESS)
    assert "not your password" in save("new@example.org", "guess")
    assert "valid email address" in save("new", PASSWORD)
    assert works(mailbox.mails[0][1])
    assert "address is saved" in save("new@example.org", PASSWORD)
    assert not works(mailbox.mails[0][1])
    for address in (ADDRESS, "new@example.org"):
        ask(address)
    assert "address is removed" in save("", PASSWORD)
    ask("new@example.org")
    assert [recipients for recipients, _ in mailbox.mails] == [[ADDRESS], ["new@example.org"]]
