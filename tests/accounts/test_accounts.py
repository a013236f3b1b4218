import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from accounts import invitations
from accounts.models import Invitation, Role, Token
from accounts.signin import reset_link
from accounts.teams import new_team
from tests.support.installation import PASSWORD

pytestmark = pytest.mark.django_db


def sign_up(link, name):
    client = Client()
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return client, client.post(link, form)


def sign_in(name, password):
    return Client().post("/sign-in/", {"username": name, "password": password})


def test_the_first_link_makes_one_administrator_once():
    outdated, link = invitations.first_account_link(), invitations.first_account_link()
    assert sign_up(outdated, "early")[1].status_code == 400
    assert sign_up(link, "first")[1].status_code == 302
    assert "used or has expired" in sign_up(link, "second")[1].text
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]
    assert invitations.first_account_link() is None


def test_an_invitation_expires():
    link = invitations.invite(by=None)
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert sign_up(link, "late")[1].status_code == 400


def test_an_owner_invites_promotes_and_cannot_orphan_the_team(signed_in, researcher):
    team = new_team(researcher)
    api = f"/api/v1/teams/{team.pk}"
    as_json = {"content_type": "application/json"}
    link = signed_in.post(f"{api}/invitations/", {"role": "viewer"}, **as_json).json()["link"]
    colleague, _ = sign_up(link, "colleague")
    user = User.objects.get(username="colleague")
    assert (team.role_of(user), user.is_superuser) == (Role.VIEWER, False)
    assert (
        colleague.put(f"{api}/members/{user.pk}/", {"role": "owner"}, **as_json).status_code == 403
    )

    assert "needs an owner" in signed_in.delete(f"{api}/members/{researcher.pk}/").json()["detail"]
    signed_in.post(f"/teams/{team.pk}/members/{user.pk}/", {"role": Role.OWNER.value})
    kept_link = invitations.invite(by=researcher, team=team, role=Role.OWNER)
    assert colleague.delete(f"{api}/members/{researcher.pk}/").status_code == 204
    assert signed_in.post(kept_link).status_code == 400
    assert signed_in.get(f"{api}/changes/").status_code == 404
    assert colleague.get(f"{api}/changes/").json()["results"][0]["author"] == "colleague"


def test_a_token_works_until_it_is_revoked(signed_in):
    secret = re.search(r"<pre>(\w+)</pre>", signed_in.post("/account/", {"name": "R"}).text)[1]
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert [token["name"] for token in script.get("/api/v1/tokens/").json()["results"]] == ["R"]
    assert secret not in str(Token.objects.values())
    signed_in.post(f"/account/tokens/{Token.objects.get().pk}/revoke/")
    assert script.get("/api/v1/tokens/").status_code == 401


def test_a_reset_link_sets_a_password_once(client, researcher):
    link = reset_link(researcher)
    form = dict.fromkeys(["new_password1", "new_password2"], "a different phrase")
    client.post(client.get(link).url, form)
    assert sign_in("researcher", "a different phrase").status_code == 302
    assert "used or has expired" in client.get(link).text


def test_guessing_locks_one_account_and_not_the_classroom(researcher, django_user_model):
    django_user_model.objects.create_user("classmate", password=PASSWORD)
    statuses = [sign_in("researcher", "guess").status_code for _ in range(10)]
    assert statuses == [200] * 9 + [429]
    assert sign_in("researcher", PASSWORD).status_code == 429
    assert sign_in("classmate", PASSWORD).status_code == 302
    assert not AccessAttempt.objects.exclude(ip_address=None).exists()


def test_a_disabled_account_is_shut_out(admin_user, researcher, signed_in):
    administrator = Client()
    administrator.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
    administrator.post(f"/people/{researcher.pk}/switch/", {"active": "no"})
    assert signed_in.get("/account/").status_code == 302
    assert administrator.post(f"/people/{admin_user.pk}/switch/").status_code == 400
