"""The texts that a task combines into its items, as `Stimulus` rows."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import TypeVar

from experiments.changes import check_texts
from experiments.models import MAX_TEXT_LENGTH, Stimulus, Study
from experiments.storage.edits import Edit
from phraselab.progress import Progress

T = TypeVar("T")
_LOOKED_UP = 10_000  # texts; more would not fit in one query
_BETWEEN_REPORTS = 20_000  # rows


def first_rows(keys: Iterable[T]) -> dict[T, int]:
    """Each distinct key, with the row in which it first occurs."""
    rows: dict[T, int] = {}
    for row, key in enumerate(keys):
        rows.setdefault(key, row)
    return rows


def stored_stimuli(study: Study, texts: Collection[str]) -> list[tuple[str, int, str]]:
    """The text, id and `struck_by` of those of the texts that the study has."""
    rows, wanted = study.stimuli.values_list("text", "pk", "struck_by"), set(texts)
    if len(wanted) <= _LOOKED_UP:
        return list(rows.filter(text__in=wanted))
    return [row for row in rows if row[0] in wanted]


def stage_stimuli(
    edit: Edit, texts: Sequence[str], names: Sequence[str] = (), values: Iterable[tuple] = ()
) -> dict[str, int]:
    """Stage texts that are new to the study, each with its `values` for the fields `names`.

    Returns their ids.
    """
    check_texts(texts, MAX_TEXT_LENGTH)
    rows = ((text, *more) for text, more in zip(texts, values or repeat(()), strict=False))
    first = edit.study.unseen and not edit.study.stimuli.exists()
    insert: Callable[..., list[int]] = edit.insert_directly if first else edit.insert
    return dict(zip(texts, insert(Stimulus, ["text", *names], rows), strict=True))


def with_progress(rows: Iterable[T], total: int, progress: Progress, message: str) -> Iterator[T]:
    """The rows of a large design, reporting as they are stored, which lets a cancel stop it."""
    rest = iter(rows)

    def pieces() -> Iterator[Iterator[T]]:
        for done in range(0, total, _BETWEEN_REPORTS):
            progress(done / total, message)
            yield islice(rest, _BETWEEN_REPORTS)
        yield rest

    return chain.from_iterable(pieces())
