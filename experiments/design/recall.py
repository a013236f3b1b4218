"""Figures about a large design, which are kept for as long as the same rows are in use."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import orjson
from django.db.models import Count, Sum

from experiments.models import Kind, Study

T = TypeVar("T")
COUNTED_AFRESH = 20_000  # items; more take long enough to count that the result is kept


def recalled(study: Study, kind: type[T], count: Callable[[], T]) -> T:
    """The dataclass of this `kind` that `count` gives, or gave for the same items and stimuli."""
    items = study.items.filter(kind=Kind.REAL).values_list("retired")
    rows = [
        list(groups.annotate(count=Count("pk"), ids=Sum("pk")).order_by("count", "ids"))
        for groups in (items, study.stimuli.values_list("struck"))
    ]
    if sum(number for _, number, _ in rows[0]) <= COUNTED_AFRESH:
        return count()
    stamp, path = repr(rows), study.folder / "balance.json"
    with suppress(OSError, ValueError, TypeError):
        if (kept := orjson.loads(path.read_bytes()))["stamp"] == stamp:
            return kind(**kept["balance"])
    figures = count()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(orjson.dumps({"stamp": stamp, "balance": figures}))
    return figures
