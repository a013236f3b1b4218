"""One-time links that make an account or join a team."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from accounts.models import Invitation, Role, Team
from accounts.secrets import digest, new_secret
from accounts.teams import log_change
from phraselab.errors import InputError

VALID_FOR = timedelta(days=7)


def invite(
    *, by: Any, team: Team | None = None, role: Role = Role.VIEWER, administrator: bool = False
) -> str:
    """The path of a new one-time link."""
    secret = new_secret()
    Invitation.objects.create(
        digest=digest(secret),
        invited_by=by,
        team=team,
        role=role,
        administrator=administrator,
        expires_at=timezone.now() + VALID_FOR,
    )
    if team:
        log_change(team, by, f"Invited someone with the role {role.label.lower()}")
    return reverse("invitation", args=[secret])


def withdraw(*, team: Team, invitation_id: int, by: Any) -> None:
    """Cancel one of the team's unused links."""
    get_object_or_404(team.invitations, pk=invitation_id).delete()
    log_change(team, by, "Withdrew an invitation")


def first_account_link() -> str | None:
    """A new link that makes the first administrator; None once an account exists."""
    if User.objects.exists():
        return None
    Invitation.objects.filter(administrator=True).delete()  # links printed at earlier starts
    return invite(by=None, administrator=True)


def open_invitations() -> QuerySet[Invitation]:
    """The invitations that can still be used."""
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def find(secret: str) -> Invitation:
    """The open invitation with this secret; refuses one that is used or expired."""
    if invitation := open_invitations().filter(digest=digest(secret)).first():
        return invitation
    raise InputError("This invitation has been used or has expired. Ask for a new one.")


@transaction.atomic
def accept(*, invitation: Invitation, user: User) -> None:
    """Use up the invitation, and give `user` what it offers.

    `user` may be new and unsaved: no account comes of a link that someone else used first.
    """
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise InputError("This invitation has just been used.")
    user.is_superuser = user.is_superuser or invitation.administrator
    user.save()
    if team := invitation.team:
        membership, _ = team.memberships.get_or_create(user=user, defaults={"role": Role.VIEWER})
        membership.role = max(membership.role, invitation.role)
        membership.save()
        log_change(team, user, f"Joined with the role {membership.get_role_display().lower()}")
