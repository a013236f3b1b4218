import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from accounts import invitations
from accounts.models import Invitation, Role, Token
from accounts.teams import new_team
from experiments.lifecycle.studies import create_study
from harness.installation import PASSWORD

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


def test_guessing_locks_one_account_and_not_the_classroom(researcher, django_user_model):
    django_user_model.objects.create_user("classmate", password=PASSWORD)
    statuses = [sign_in("researcher", "guess").status_code for _ in range(10)]
    assert statuses == [200] * 9 + [429]
    assert sign_in("researcher", PASSWORD).status_code == 429
    assert sign_in("classmate", PASSWORD).status_code == 302
    assert not AccessAttempt.objects.exclude(ip_address=None).exists()


def test_team_changes_are_confirmed(signed_in, researcher, django_user_model):
    team = create_study(slug="s", task="forced-choice", owner=researcher).team
    colleague = django_user_model.objects.create_user("colleague")
    team.memberships.create(user=colleague, role=Role.VIEWER)
    link, page = invitations.invite(by=researcher, team=team), f"/teams/{team.pk}/"
    assert 'data-confirm="Remove colleague from this team?"' in signed_in.get(page).text
    member = f"{page}members/{colleague.pk}/"
    withdraw = f"{page}invitations/{team.invitations.get().pk}/withdraw/"
    for url, form, said in [
        (member, {"role": Role.EDITOR.value}, "Gave colleague the role editor."),
        (member, {"remove": ""}, "Removed colleague from the team."),
        (withdraw, {}, "The invitation is withdrawn."),
    ]:
        assert f'role="status">{said}' in signed_in.post(url, form, follow=True).text
    assert sign_up(link, "late")[1].status_code == 400
