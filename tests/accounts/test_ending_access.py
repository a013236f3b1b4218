"""Tokens, sessions and links end when they should, and never come back."""

import pytest
from django.test import Client
from django.utils import timezone

from accounts.invitations import invite
from accounts.models import ResetLink
from accounts.signin import reset_account
from accounts.tokens import issue_token
from harness.installation import PASSWORD
from phraselab.errors import InputError
from tests.accounts.test_accounts import sign_in, sign_up

pytestmark = pytest.mark.django_db

NEW = "a different phrase"
NEW_PASSWORD = {"new_password1": NEW, "new_password2": NEW}


def works(link):
    return "new_password1" in Client().get(link, follow=True).text


def use(link):
    client = Client()
    return client.post(client.get(link).url, NEW_PASSWORD, follow=True)


def script_of(user):
    return Client(headers={"Authorization": f"Bearer {issue_token(user=user, name='R')[1]}"})


def let_in(client):
    return client.get("/api/v1/tokens/").status_code == 200


def switch(administrator, user, active):
    return administrator.post(f"/people/{user.pk}/switch/", {"active": active})


def test_a_password_change_ends_tokens_links_and_other_sessions(researcher, admin_user):
    link = reset_account(researcher)
    script, anothers = script_of(researcher), script_of(admin_user)
    here, elsewhere = (sign_in("researcher", PASSWORD).client for _ in range(2))
    here.post("/password/", {"old_password": "wrong", **NEW_PASSWORD})
    assert let_in(script) and let_in(elsewhere) and works(link)

    page = here.post("/password/", {"old_password": PASSWORD, **NEW_PASSWORD}, follow=True)
    assert "Your new password is saved. Your API tokens have ended." in page.text
    assert let_in(here) and let_in(anothers)
    assert not (let_in(script) or let_in(elsewhere) or works(link))


@pytest.mark.parametrize("prefix", ["", "/api/v1"])
def test_an_administrators_reset_ends_everything_earlier(prefix, administrator, researcher):
    link, earlier = reset_account(researcher), Client()
    opened = earlier.get(link).url
    script, invitation = script_of(researcher), invite(by=researcher)
    signed_in = sign_in("researcher", PASSWORD).client
    assert let_in(script) and let_in(signed_in) and works(link)
    assert administrator.post(f"{prefix}/people/{researcher.pk}/reset/").status_code < 300
    assert not (let_in(script) or let_in(signed_in) or works(link))
    assert "used or has expired" in earlier.post(opened, NEW_PASSWORD).text
    assert sign_up(invitation, "accomplice")[1].status_code == 400
    assert let_in(administrator)


def test_a_reset_link_sets_a_password_once_and_in_time(researcher):
    link = reset_account(researcher)
    made_meanwhile = script_of(researcher)
    assert "Your new password is saved." in use(link).text
    assert sign_in("researcher", NEW).status_code == 302
    assert not (works(link) or let_in(made_meanwhile))

    link = reset_account(researcher)
    ResetLink.objects.update(expires_at=timezone.now())
    assert not works(link)


def test_a_link_opens_only_its_own_account(researcher, admin_user):
    mine, theirs = (reset_account(user).split("/") for user in (researcher, admin_user))
    assert not works("/".join([*theirs[:3], *mine[3:]]))
    assert not works("/".join([*theirs[:3], "set-password", ""]))


def test_a_reset_lifts_the_lock_when_made_and_when_used(researcher):
    def lock():
        assert [sign_in("researcher", "guess").status_code for _ in range(10)][-1] == 429

    lock()
    link = reset_account(researcher)
    assert sign_in("researcher", PASSWORD).status_code == 302
    lock()
    use(link)
    assert sign_in("researcher", NEW).status_code == 302


def test_enabling_an_account_brings_nothing_back(
    administrator, admin_user, researcher, django_user_model
):
    own_link = reset_account(researcher)
    made_link = reset_account(django_user_model.objects.create_user("third"), by=researcher)
    browser, script = sign_in("researcher", PASSWORD).client, script_of(researcher)
    invitation = invite(by=researcher)
    switch(administrator, researcher, "yes")  # already so
    assert let_in(script) and let_in(browser)

    switch(administrator, researcher, "no")
    assert sign_in("researcher", PASSWORD).status_code == 200
    researcher.refresh_from_db()
    for make in (script_of, reset_account):
        with pytest.raises(InputError, match="is disabled"):
            make(researcher)

    switch(administrator, researcher, "yes")
    assert not (let_in(script) or let_in(browser) or works(own_link) or works(made_link))
    assert sign_up(invitation, "late")[1].status_code == 400
    assert sign_in("researcher", PASSWORD).status_code == 302
    assert switch(administrator, admin_user, "no").status_code == 400


def test_an_account_disabled_with_its_tokens_in_place_loses_them(
    administrator, researcher, signed_in
):
    script = script_of(researcher)
    researcher.is_active = False
    researcher.save()
    assert not let_in(script)
    switch(administrator, researcher, "yes")
    assert not (let_in(script) or let_in(signed_in))
