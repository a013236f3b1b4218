"""Figures about a large design, which take long to count and so are kept until its next edit."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar

import orjson
from django.db.models import Count, Q, Sum

from experiments.changes import real_items
from experiments.models import Study, UnfinishedEdit

T = TypeVar("T")
COUNTED_AFRESH = 20_000  # items
_RELEASE = version("phraselab")


class DesignSize(NamedTuple):
    """The real items in use."""

    items: int
    wanted: int  # answers
    with_own_text: int  # items that show anything besides a pair of stimuli


def design_size(study: Study) -> DesignSize:
    """How many real items are in use, and how many answers they want."""

    def count() -> dict[str, int]:
        return real_items(study).aggregate(
            items=Count("*"),
            wanted=Sum("target", default=0),
            with_own_text=Count("pk", filter=Q(source__gt="") | Q(left__isnull=True)),
        )

    return DesignSize(**recalled(study, "size", count))


def kept_until_edited(count: Callable[[Study], T]) -> Callable[[Study], T]:
    """Decorate a function of a study's items and materials, so that its JSON is `recalled`."""
    return wraps(count)(lambda study: recalled(study, count.__name__, partial(count, study)))


def recalled(study: Study, name: str, count: Callable[[], T], *settings: Any) -> T:
    """The JSON that `count` gives, or gave under this name since the study's last edit.

    It may depend only on the study's items and materials, and on `settings`.
    """
    if not real_items(study)[COUNTED_AFRESH:].exists():
        return count()
    edited = UnfinishedEdit.objects.filter(committed=True).values("study")
    at_rest = Study.objects.filter(pk=study.pk).exclude(pk__in=edited)
    if (edits := at_rest.values_list("edits", flat=True).first()) is None:
        return count()
    stamp, path = repr((_RELEASE, edits, settings)), study.folder / "figures" / f"{name}.json"
    with suppress(OSError, ValueError):
        if (kept := orjson.loads(path.read_bytes()))["stamp"] == stamp:
            return kept["figures"]
    figures = count()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(orjson.dumps({"stamp": stamp, "figures": figures}))
    return figures
