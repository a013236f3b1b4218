"""The people who share a study or corpus, and the log of what they changed."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from accounts import invitations
from accounts.access import get_team
from accounts.forms import RoleForm
from accounts.models import Role
from accounts.teams import set_role
from accounts.views import show_invitation
from common.forms import cleaned
from common.listing import Listing


@require_GET
def team_page(request: HttpRequest, team_id: int) -> HttpResponse:
    """The page of a team's members, invitations and log."""
    team = get_team(request.user, team_id, Role.VIEWER)
    context = {
        "team": team,
        "frame": "base.html",
        "members": team.memberships.select_related("user"),
        "invitations": invitations.open_invitations().filter(team=team),
        "is_owner": team.role_of(request.user) == Role.OWNER,
        "roles": Role,
        "listing": Listing(request, team.changes.all(), search=["author", "text"]),
    }
    if team.subject:
        context |= team.subject.page_frame()
    return render(request, "accounts/team.html", context)


@require_POST
def invite_member(request: HttpRequest, team_id: int) -> HttpResponse:
    """Make a link that lets somebody join the team, and show it."""
    team = get_team(request.user, team_id, Role.OWNER)
    path = invitations.invite(by=request.user, team=team, role=cleaned(RoleForm, request)["role"])
    return show_invitation(request, path, back=reverse("team", args=[team_id]))


@require_POST
def withdraw_invitation(request: HttpRequest, team_id: int, invitation_id: int) -> HttpResponse:
    """Cancel an unused invitation."""
    team = get_team(request.user, team_id, Role.OWNER)
    invitations.withdraw(team=team, invitation_id=invitation_id, by=request.user)
    messages.success(request, "The invitation is withdrawn.")
    return redirect("team", team_id)


@require_POST
def change_member(request: HttpRequest, team_id: int, user_id: int) -> HttpResponse:
    """Give a member another role, or remove them."""
    team = get_team(request.user, team_id, Role.OWNER)
    membership = get_object_or_404(team.memberships, user_id=user_id)
    role = None if "remove" in request.POST else cleaned(RoleForm, request)["role"]
    messages.success(request, f"{set_role(membership=membership, role=role, by=request.user)}.")
    return redirect("team", team_id) if team.role_of(request.user) else redirect("/")
