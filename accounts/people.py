from typing import Any

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404

from accounts.models import Invitation
from phraselab.errors import InputError


def set_active(*, user_id: int, active: bool, by: Any) -> User:
    """A disabled account cannot sign in or use its tokens; its studies stay."""
    user = get_object_or_404(User, pk=user_id)
    if user == by and not active:
        raise InputError("You cannot disable your own account.")
    user.is_active = active
    user.save(update_fields=["is_active"])
    if not active:
        Invitation.objects.filter(invited_by=user).delete()
    return user


def user_named(username: str) -> User:
    if user := User.objects.filter(username=username).first():
        return user
    raise InputError(f"There is no account called {username}.")
