"""Making a study's pairs from its outputs, and keeping them in line with outputs and budget.

A pair is an item whose `options` are two texts, and whose `methods` name their systems.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from experiments.changes import why_locked
from experiments.design.own_columns import Values, group_numbers
from experiments.models import Item, Kind, Study, new_shuffle
from experiments.storage.bulk import as_json, json_or_null
from experiments.storage.discarding import discard, held_items, retire_for_good
from experiments.storage.edits import Edit
from phraselab.design.matches import Match, design_matches
from phraselab.errors import InputError
from tasks.compare.models import Output, texts_of
from tasks.compare.options import details_for
from tasks.compare.own_columns import OwnColumns, prompt_ids

SHOWINGS = 6  # the pairs that each output is in, if no budget is set
MOST_PAIRS = 500_000
COLUMNS = ["source", "options", "methods", "columns", "shuffle"]


class StoredPair(NamedTuple):
    """A pair without its texts."""

    pk: int
    match: Match
    taken: int
    retired: bool
    imported: bool


def stored_pairs(items: QuerySet[Item]) -> Iterator[StoredPair]:
    """The real ones among the items, but for those that a new design has replaced."""
    fields = ("pk", "source", "methods", "taken", "retired", "import_number")
    rows = items.filter(kind=Kind.REAL, replaced=False).order_by("pk").values_list(*fields)
    for pk, prompt, ((left,), (right,)), taken, retired, number in rows.iterator():
        yield StoredPair(pk, Match(prompt, left, right), taken, retired, number is not None)


def make_pairs(edit: Edit, outputs: Sequence[Output]) -> int:
    """Bring the pairs into line with these outputs and the budget. Returns how many are in use.

    A draft is paired afresh. Later, pairs that anybody has begun stay; the rest of a budget is
    shared out again, first among the outputs that have been shown least.
    """
    study, budget = edit.study, edit.study.options["budget"]
    draft, held = not why_locked(study), held_items(study)
    kept: list[StoredPair] = []
    dropped: list[int] = []
    for pair in stored_pairs(study.items.all()):
        begun = pair.taken or pair.imported or pair.retired or pair.pk in held
        if (draft and not pair.imported) or (budget and not begun):
            dropped.append(pair.pk)
        else:
            kept.append(pair)
    room = MOST_PAIRS - len(kept)
    if budget:
        paid = (pair for pair in kept if not pair.imported)
        spent = sum(pair.taken if pair.retired else study.overlap for pair in paid)
        if spent > budget:
            raise InputError(
                f"The pairs that have been begun already take {spent:,} answers, which is more "
                f"than the budget of {budget:,}. Raise the budget."
            )
        room = min(room, (budget - spent) // study.overlap)
    texts, columns, ids = texts_of(outputs), OwnColumns(outputs), prompt_ids(outputs)
    existing = (pair.match for pair in kept)  # an imported one may still go by its prompt's id
    matches = design_matches(
        texts,
        max(room, 0),
        study.seed,
        existing=[Match(p if p in texts else ids.get(p), a, b) for p, a, b in existing],
        progress=edit.run.within(0.3, 0.6).progress,
        enough=math.inf if budget else SHOWINGS,
    )
    own = [columns.of_pair(*match) for match in matches]
    rows = (
        (*pair_row(prompt, [texts[prompt][a], texts[prompt][b]], [a, b], values), group)
        for (prompt, a, b), values, group in zip(matches, own, _groups(study, own), strict=True)
    )
    edit.insert_items([*COLUMNS, "group"], rows, reversible=True, details=details_for(study))
    if draft:
        discard(edit, dropped, held)
    else:  # any of them may be dealt this moment
        retire_for_good(edit, dropped)
    return len(matches) + sum(not pair.retired for pair in kept)


def _groups(study: Study, own: list[Values]) -> list[int | None]:
    """Each pair's group, if its prompt has one in the researcher's columns."""
    names = {name for values in own for name, value in values.items() if isinstance(value, str)}
    cells = {name: [values.get(name, "") for values in own] for name in names}
    return group_numbers(study, cells) or [None] * len(own)


def pair_row(
    prompt: str, texts: Iterable[str], systems: Iterable[str], columns: Values | None
) -> tuple:
    """A pair's values for `COLUMNS`."""
    methods = as_json([[system] for system in systems])
    return prompt, as_json(list(texts)), methods, json_or_null(columns or None), new_shuffle()


def pairs_showing(study: Study, outputs: Collection[Output]) -> list[int]:
    """The ids of the pairs in use that hold any of these outputs."""
    wanted = {(output.prompt, output.system) for output in outputs}
    return [
        pair.pk
        for pair in stored_pairs(study.items.filter(retired=False))
        if any((pair.match.prompt, system) in wanted for system in pair.match[1:])
    ]
