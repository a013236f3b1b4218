"""Getting back into an account by a link, and ending the ways into it."""

from datetime import timedelta
from typing import Any

from axes.utils import reset as forget_wrong_passwords
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from accounts.models import Invitation, RefusedMail, ResetLink, Token
from accounts.secrets import digest, new_secret
from phraselab.errors import InputError

LINK_VALID_FOR = timedelta(days=3)


def no_address(request: HttpRequest) -> None:
    """What the sign-in limiter records in place of an IP address."""


def link_path(user: User, secret: str) -> str:
    """The path of a reset link, which works once `activate_link` has stored its secret."""
    encoded_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[encoded_id, secret])


def activate_link(user: User, secret: str, *, by: Any = None) -> None:
    """Let this link set the account's password, and no earlier one."""
    expires_at = timezone.now() + LINK_VALID_FOR
    link = {"digest": digest(secret), "made_by": by, "expires_at": expires_at}
    ResetLink.objects.update_or_create(user=user, defaults=link)
    RefusedMail.objects.filter(user=user).delete()


class StoredLinks:
    """What Django's reset page asks whether a link is good."""

    def check_token(self, user: User, secret: str | None) -> bool:
        """Whether this is the account's newest link, unused and in time."""
        live = ResetLink.objects.filter(user=user, expires_at__gt=timezone.now())
        return live.filter(digest=digest(secret or "")).exists()


@transaction.atomic
def reset_account(user: User, *, by: Any = None) -> str:
    """An administrator's reset. Returns the path of a link that sets a new password."""
    require_active(user)
    shut_out(user)
    forget_wrong_passwords(username=user.get_username())
    secret = new_secret()
    activate_link(user, secret, by=by)
    return link_path(user, secret)


def password_changed(user: User) -> int:
    """End what the old password gave, and lift the sign-in lock. Returns the tokens ended.

    Django itself ends the sessions that began under another password.
    """
    ResetLink.objects.filter(user=user).delete()
    RefusedMail.objects.filter(user=user).delete()
    forget_wrong_passwords(username=user.get_username())
    return Token.objects.filter(user=user).delete()[0]


def shut_out(user: User) -> None:
    """End the account's tokens, sessions and reset link, and every link that it made."""
    Token.objects.filter(user=user).delete()
    ResetLink.objects.filter(user=user).delete()
    ResetLink.objects.filter(made_by=user).delete()
    Invitation.objects.filter(invited_by=user).delete()
    for session in Session.objects.all():  # only researchers have one, so they are few
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()


def require_active(user: User) -> None:
    """Refuse to make a way into a disabled account: it would wait there for its enabling."""
    if not user.is_active:
        raise InputError(f"The account {user} is disabled. Enable it under People first.")


def forget_expired() -> None:
    """Delete the sessions and links whose time is up."""
    SessionStore.clear_expired()
    for links in (Invitation.objects, ResetLink.objects):
        links.filter(expires_at__lt=timezone.now()).delete()
