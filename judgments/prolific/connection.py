"""Working on one study with Prolific, one process at a time."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from filelock import FileLock, Timeout

from experiments.models import Study
from judgments.prolific.client import ProlificClient, ProlificDoubt
from judgments.prolific.models import ProlificStudy, listing_of
from judgments.prolific.tokens import client_of
from phraselab.errors import InputError

PATIENCE_SECONDS = 20

log = logging.getLogger(__name__)


@contextmanager
def connected(study: Study, user: Any) -> Iterator[ProlificClient]:
    """The API with this researcher's token, while nobody else uses it for the study."""
    lock = FileLock(settings.PHRASELAB_HOME / "run" / f"prolific-{study.pk}.lock", PATIENCE_SECONDS)
    try:
        with client_of(user) as api, lock:
            yield api
    except Timeout:
        raise InputError("Another call to Prolific is under way. Try again shortly.") from None
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        log.exception("A reply from Prolific was not understood.")
        raise ProlificDoubt("Prolific's reply was not understood; the log has more.") from error


def listing_for(study: Study) -> ProlificStudy:
    """The study's listing as it is now. Read it once `connected`."""
    if listing := listing_of(study):
        return listing
    raise InputError("This study has no draft on Prolific.")
