"""A researcher's own account, and the administrator's list of people."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from accounts import invitations
from accounts.access import require_administrator
from accounts.forms import AccountForm, EmailForm, TokenForm
from accounts.mail import can_mail
from accounts.models import Token
from accounts.people import set_active, set_email
from accounts.signin import reset_account
from accounts.tokens import issue_token
from common.forms import bound
from common.listing import Listing


def show_secret(request: Any, *, title: str, text: str, secret: str, back: str) -> HttpResponse:
    """The page that shows a new link or token, this once."""
    context = {"title": title, "text": text, "secret": secret, "back": back}
    return render(request, "accounts/secret.html", context)


def show_invitation(request: Any, path: str, *, back: str) -> HttpResponse:
    """The page that shows a new invitation's link."""
    text = "Send this link to the person you are inviting. It works once, within seven days."
    link = request.build_absolute_uri(path)
    return show_secret(request, title="Invitation", text=text, secret=link, back=back)


@login_not_required
def invitation(request: Any, secret: str) -> HttpResponse:
    """The page behind an invitation's link, which makes an account or joins a team."""
    found = invitations.find(secret)
    known = request.user.is_authenticated
    form = None if known else bound(AccountForm, request)
    if request.method == "POST" and (form is None or form.is_valid()):
        user = form.save(commit=False) if form else request.user
        invitations.accept(invitation=found, user=user)
        if not known:
            login(request, user, "django.contrib.auth.backends.ModelBackend")
        if subject := found.team and found.team.subject:
            messages.success(request, f"You are on the team of “{subject}”.")
        return redirect(subject or "/")
    return render(request, "accounts/invitation.html", {"invitation": found, "form": form})


def account(request: Any) -> HttpResponse:
    """One's own e-mail address and API tokens."""
    about_email = "password" in request.POST
    email_form = EmailForm(request.POST if about_email else None, user=request.user)
    form = TokenForm() if about_email else bound(TokenForm, request)
    if email_form.is_valid():
        address = email_form.cleaned_data["email"]
        set_email(user=request.user, address=address)
        messages.success(request, f"Your e-mail address is {'saved' if address else 'removed'}.")
        return redirect("account")
    if form.is_valid():
        _, secret = issue_token(user=request.user, name=form.cleaned_data["name"])
        text = "Copy it now: it is not shown again. It can do whatever you can."
        return show_secret(request, title="API token", text=text, secret=secret, back=request.path)
    tokens = Token.objects.filter(user=request.user)
    context = {"form": form, "email_form": email_form, "can_mail": can_mail(), "tokens": tokens}
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: Any, token_id: int) -> HttpResponse:
    """Delete one of the user's own API tokens."""
    get_object_or_404(Token, pk=token_id, user=request.user).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")


@require_GET
def people(request: Any) -> HttpResponse:
    """Every account, for administrators."""
    require_administrator(request.user)
    users = User.objects.select_related("refused_mail").order_by("username")
    listing = Listing(request, users, search=["username", "email"])
    return render(request, "accounts/people.html", {"listing": listing})


@require_POST
def invite_person(request: Any) -> HttpResponse:
    """Make a link that creates an account. Only administrators may."""
    require_administrator(request.user)
    return show_invitation(request, invitations.invite(by=request.user), back="/people/")


@require_POST
def reset_person(request: Any, user_id: int) -> HttpResponse:
    """Reset an account, and show the link that sets its new password."""
    require_administrator(request.user)
    user = get_object_or_404(User, pk=user_id)
    text = (
        f"Send this link to {user}. It sets a new password, once, within three days. "
        "Their API tokens, sessions and earlier links have ended."
    )
    link = request.build_absolute_uri(reset_account(user, by=request.user))
    return show_secret(request, title="Password reset", text=text, secret=link, back="/people/")


@require_POST
def switch_person(request: Any, user_id: int) -> HttpResponse:
    """Disable or enable an account."""
    require_administrator(request.user)
    user = set_active(user_id=user_id, active=request.POST.get("active") == "yes", by=request.user)
    messages.success(request, f"{user} is {'enabled' if user.is_active else 'disabled'}.")
    return redirect("people")
