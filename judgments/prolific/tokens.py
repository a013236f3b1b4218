"""Keeping researchers' Prolific tokens encrypted, under a key that no backup holds."""

import base64
import hashlib
import re
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from judgments.prolific.client import ProlificClient
from judgments.prolific.models import ProlificToken
from phraselab.errors import InputError


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(settings.PROLIFIC_KEY.encode()).digest()))


def save_token(user: Any, token: str) -> None:
    """Keep the token if Prolific accepts it."""
    if not re.fullmatch(r"[!-~]{8,1000}", token):
        raise InputError("That is not an API token. Copy it again from Prolific.")
    with ProlificClient(token) as api:
        api.get("users/me/")
    sealed = _cipher().encrypt(token.encode()).decode()
    ProlificToken.objects.update_or_create({"sealed": sealed}, user=user)


def remove_token(user: Any) -> None:
    """Forget the token here. It works on Prolific until it is deleted there."""
    ProlificToken.objects.filter(user=user).delete()


def _token_of(user: Any) -> str:
    try:
        stored = ProlificToken.objects.get(user=user, user__is_active=True)
        return _cipher().decrypt(stored.sealed).decode()
    except (ProlificToken.DoesNotExist, InvalidToken):  # the second, after restoring a backup
        return ""


def has_token(user: Any) -> bool:
    """Whether the researcher has saved a token that this installation can read."""
    return bool(_token_of(user))


def client_of(user: Any) -> ProlificClient:
    """The API, with this researcher's token."""
    if token := _token_of(user):
        return ProlificClient(token)
    raise InputError(f"{user} has no Prolific token here. One can be saved under Account.")
