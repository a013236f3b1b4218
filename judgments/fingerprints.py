"""Recognising a person by their platform id, without keeping the id."""

import hmac
from collections.abc import Callable

from experiments.models import Study
from judgments.models import ErasedFingerprint, FingerprintKey


def fingerprinter(study: Study) -> Callable[[str], str]:
    """The function that turns an id into its keyed hash, which holds in this study only."""
    key = FingerprintKey.objects.get_or_create(study=study)[0].key.encode()
    return lambda name: hmac.digest(key, name.encode(), "sha256").hex()


def erased_fingerprints(study: Study) -> set[str]:
    """The fingerprints of every erased person's platform id and pseudonym."""
    return set(ErasedFingerprint.objects.filter(study=study).values_list("fingerprint", flat=True))
