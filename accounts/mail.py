"""Mailing reset links, without telling a stranger which addresses have an account."""

import logging
from smtplib import SMTP, SMTPResponseException

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.core.mail.message import sanitize_address
from django.template.loader import render_to_string

from accounts.models import RefusedMail
from accounts.secrets import new_secret
from accounts.signin import activate_link, link_path
from phraselab.errors import InputError

log = logging.getLogger(__name__)


def can_mail() -> bool:
    """Whether reset links can be mailed.

    That needs a mail server, and an address for the link that no header can alter.
    """
    return bool(settings.EMAIL_HOST and settings.PHRASELAB_URL)


def mail_reset_links(address: str) -> None:
    """Mail a link to each account that has this address.

    The mail server is first asked whether it would take a mail for the address, account or not,
    so its refusal is the same for all and can be shown. It can still refuse the message itself;
    showing that would give the account away, so only administrators are told.
    """
    users = User.objects.filter(email__iexact=address, is_active=True)
    backend = EmailBackend()
    try:
        backend.open()
        _offer(backend.connection, address)  # type: ignore[arg-type]
    except (OSError, ValueError) as error:  # smtplib's errors are OSErrors
        _note_refusal(list(users), error)
        raise InputError(
            "No mail was sent: the mail server refused it or could not be reached. "
            "Check the address and try again, or ask an administrator for a reset link."
        ) from None
    else:
        for user in users:
            _mail_link(backend, user)
    finally:
        backend.fail_silently = True  # a rude goodbye changes nothing
        backend.close()


def _offer(server: SMTP, address: str) -> None:
    """Name the sender and the recipient, then take both back."""
    server.ehlo_or_helo_if_needed()
    for command, name in ((server.mail, settings.DEFAULT_FROM_EMAIL), (server.rcpt, address)):
        code, reply = command(sanitize_address(name, "utf-8"))
        if code >= 400:
            raise SMTPResponseException(code, reply.decode(errors="replace"))
    server.rset()


def _mail_link(backend: EmailBackend, user: User) -> None:
    secret = new_secret()
    link = settings.PHRASELAB_URL + link_path(user, secret)
    text = render_to_string("accounts/reset_mail.txt", {"user": user, "link": link})
    try:
        EmailMessage("Your Phraselab password", text, to=[user.email], connection=backend).send()
    except OSError as error:
        _note_refusal([user], error)
    else:
        activate_link(user, secret)  # only now, so that a refused mail cancels no earlier link


def _note_refusal(users: list[User], error: Exception) -> None:
    reason = str(error)
    if isinstance(error, SMTPResponseException):
        reply = error.smtp_error
        words = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
        reason = f"{error.smtp_code} {words}"
    log.error("A password reset mail was not sent: %s", reason)
    for user in users:
        RefusedMail.objects.update_or_create(user=user, defaults={"reason": reason})
