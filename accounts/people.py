"""Finding, disabling and changing accounts."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.shortcuts import get_object_or_404

from accounts.models import ResetLink
from accounts.signin import shut_out
from phraselab.errors import InputError


@transaction.atomic
def set_active(*, user_id: int, active: bool, by: Any) -> User:
    """Disable or enable an account.

    Disabling ends its tokens, sessions and links for good; its studies stay.
    """
    user = get_object_or_404(User, pk=user_id)
    if user == by and not active:
        raise InputError("You cannot disable your own account.")
    if user.is_active != active:
        user.is_active = active
        user.save(update_fields=["is_active"])
        shut_out(user)  # on enabling too: an account may have been disabled with them in place
    return user


@transaction.atomic
def set_email(*, user: User, address: str) -> None:
    """Add, change or remove the address. A link mailed to the old one stops working."""
    if address != user.email:
        user.email = address
        user.save(update_fields=["email"])
        ResetLink.objects.filter(user=user).delete()


def user_named(username: str) -> User:
    """The account with this username, for commands."""
    if user := User.objects.filter(username=username).first():
        return user
    raise InputError(f"There is no account called {username}.")
