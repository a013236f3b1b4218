"""Checks that a researcher may see or change something."""

from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.shortcuts import get_object_or_404

from accounts.models import Role, Shared, Team

S = TypeVar("S", bound=Shared)


def require_role(user: Any, team: Team, role: Role) -> Role:
    """Refuse a user who lacks this role in the team.

    Outsiders get a 404, so that they cannot learn what exists.
    """
    held = team.role_of(user)
    if held is None:
        raise Http404
    if held < role:
        raise PermissionDenied(f"This needs the role {role.label.lower()}; ask an owner for it.")
    return held


def get_shared(user: Any, model: type[S], role: Role, **lookup: Any) -> S:
    """Find a study or corpus, and refuse unless the user has this role in its team."""
    shared = get_object_or_404(model.objects.select_related("team"), **lookup)
    require_role(user, shared.team, role)
    return shared


def get_team(user: Any, team_id: int, role: Role) -> Team:
    """Find a team, and refuse unless the user has this role in it."""
    team = get_object_or_404(Team, pk=team_id)
    require_role(user, team, role)
    return team


def require_administrator(user: Any) -> None:
    """Refuse anyone who is not an administrator of the installation."""
    if not user.is_superuser:
        raise PermissionDenied("Only an administrator of this installation can do this.")
