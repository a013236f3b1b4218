"""Links and tokens are stored as digests, so that a copy of the database opens nothing."""

import hashlib
import secrets


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def new_secret() -> str:
    return secrets.token_hex(20)
