"""Making teams, changing their members and logging what they do."""

from typing import Any

from django.db import transaction

from accounts.models import Change, Membership, Role, Team
from phraselab.errors import InputError


def new_team(owner: Any = None) -> Team:
    """Make a team with this owner. Without one, only administrators are let in."""
    team = Team.objects.create()
    if owner:
        team.memberships.create(user=owner, role=Role.OWNER)
    return team


def log_change(team: Team, user: Any, text: str) -> None:
    """Add a line to the team's log. Without a user, it has no author."""
    Change.objects.create(team=team, author=user.get_username() if user else "", text=text)


@transaction.atomic
def set_role(*, membership: Membership, role: Role | None, by: Any) -> str:
    """Change a member's role, or with None remove them. Returns what the log says of it."""
    team = Team.objects.select_for_update().get(pk=membership.team_id)  # two owners may both leave
    owners = set(team.memberships.filter(role=Role.OWNER).values_list("pk", flat=True))
    if role != Role.OWNER:
        if owners == {membership.pk}:
            raise InputError("A team needs an owner. Make someone else an owner first.")
        # Otherwise a former owner could come back through a link they had kept.
        team.invitations.filter(invited_by=membership.user).delete()
    if role is None:
        membership.delete()
        text = f"Removed {membership.user} from the team"
    else:
        membership.role = role
        membership.save()
        text = f"Gave {membership.user} the role {role.label.lower()}"
    log_change(team, by, text)
    return text
