"""Checking that Prolific itself sent a person, where the workspace has its links signed.

Prolific's signature lasts two minutes, which is less than consent can take. So the page swaps it
for a pass of our own, which holds for that person and session only.
"""

from collections.abc import Mapping
from hmac import compare_digest
from urllib.parse import urlsplit

import jwt
from django.utils.crypto import salted_hmac

from experiments.models import Study
from judgments.prolific.models import ProlificStudy, published_listings

SIGNATURE, PASS = "prolific_token", "pass"
ISSUER = "https://www.prolific.com"
CLOCK_SLACK_SECONDS = 30


def entry_pass(study: Study, participant: str, session: str) -> str:
    """What stands for Prolific's signature once that has been checked."""
    visit = f"{study.pk} {participant} {session}"
    return salted_hmac("prolific-entry", visit, algorithm="sha256").hexdigest()


def is_vouched_for(
    study: Study, participant: str, session: str, parameters: Mapping[str, str]
) -> bool | None:
    """Whether the link has a good signature or pass. None if the study's links are not signed."""
    if not (listing := published_listings().filter(study=study, signed=True).first()):
        return None
    expected = entry_pass(study, participant, session)
    if compare_digest(expected.encode(), parameters.get(PASS, "").encode(errors="replace")):
        return True
    return _is_signed(listing, participant, session, parameters.get(SIGNATURE, ""))


def _is_signed(listing: ProlificStudy, participant: str, session: str, token: str) -> bool:
    try:
        keys = jwt.PyJWKSet.from_dict(listing.signing_keys)
        claims = jwt.decode(
            token,
            keys[jwt.get_unverified_header(token)["kid"]],
            algorithms=["RS256"],
            issuer=ISSUER,
            leeway=CLOCK_SLACK_SECONDS,
            # The audience is the link, in a form that is not documented: its host is compared.
            options={"require": ["exp", "aud", "sub", "prolific"], "verify_aud": False},
        )
    except (jwt.PyJWTError, KeyError):
        return False
    link = {"PROLIFIC_PID": participant, "STUDY_ID": listing.remote_id, "SESSION_ID": session}
    same_host = urlsplit(claims["aud"]).hostname == urlsplit(listing.link).hostname
    return same_host and claims["sub"] == session and link.items() <= claims["prolific"].items()
