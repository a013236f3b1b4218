"""API tokens: `Authorization: Bearer TOKEN`."""

from typing import Any

from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication, exceptions

from accounts.models import Token
from accounts.secrets import digest, new_secret
from accounts.signin import require_active


def issue_token(*, user: Any, name: str) -> tuple[Token, str]:
    """A new token and its secret, which is not stored."""
    require_active(user)
    secret = new_secret()
    return Token.objects.create(user=user, name=name, digest=digest(secret)), secret


class TokenAuthentication(authentication.TokenAuthentication):
    """Signs a researcher in to the API by a bearer token."""

    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Any, Token]:
        tokens = Token.objects.select_related("user").filter(user__is_active=True)
        if token := tokens.filter(digest=digest(key)).first():
            return token.user, token
        raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")


class ResearcherTokenScheme(TokenScheme):
    """Describes those tokens in the API's schema."""

    target_class = "accounts.tokens.TokenAuthentication"
    name = "researcherToken"
    priority = 1
