"""Links and tokens are stored as digests, so that a copy of the database opens nothing."""

import hashlib
import secrets


def digest(secret: str) -> str:
    """The hash that is stored in place of a secret."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def new_secret() -> str:
    """A random secret for a link or a token."""
    return secrets.token_hex(20)
