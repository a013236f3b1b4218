"""Setting the rows of one name in a file against the stored answers of one annotator."""

from collections.abc import Hashable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from orjson import loads

from exchange.imports.items import Items
from exchange.imports.people import Known
from exchange.imports.reading import ImportedRows
from experiments.storage.streaming import raw, stream
from judgments.imported import Import
from judgments.models import Answer


class _Said(NamedTuple):
    """An answer, stored or in the file, in terms that make the two comparable."""

    group: int | None
    picks: tuple
    at: datetime | None
    response_ms: int | None


class Overlap(NamedTuple):
    """One name's rows, set against one annotator's answers."""

    person: Known
    known: list[int]  # rows that the study has
    missing: int  # stored answers that the file lacks
    timed: bool  # times were compared too, and finer ones than the day
    shifted: bool  # the file has all their answers, but at other times
    changed: bool  # the file says otherwise about an answer
    disputed: bool  # the file excludes answers that count here


def overlap(
    person: Known,
    theirs: Sequence[int],
    rows: ImportedRows,
    items: Items,
    replaced: Import | None,
    *,
    by_time: bool,
) -> Overlap:
    """Match the file's rows of one name with an annotator's stored answers.

    A person may have given one answer twice, so equal answers are matched one for one.
    """
    stored, any_rejected = _stored_answers(person, items, replaced)
    filed = {
        row: _Said(
            items.group[row],
            tuple(items.labels[row][pick] for pick in rows.said.picks[row]),
            rows.answered_at[row],
            rows.response_ms[row],
        )
        for row in theirs
    }
    dated, clocked = (
        all(any(said[part] is not None for said in side) for side in (stored, filed.values()))
        for part in (2, 3)
    )

    def minute(said: _Said) -> Any:
        """No finer, since a spreadsheet drops the seconds on saving."""
        return dated and said.at and said.at.timestamp() // 60

    def moment(said: _Said) -> Any:
        return minute(said), clocked and said.response_ms

    def match(rest: list[_Said], rows: list[int], timed: bool) -> tuple[list[_Said], list[int]]:
        """What is left of each side."""
        waiting: dict[Hashable, list[_Said]] = {}
        for said in rest:
            waiting.setdefault((*said[:2], timed and moment(said)), []).append(said)
        unmatched = []
        for row in rows:
            if equal := waiting.get((*filed[row][:2], timed and moment(filed[row]))):
                equal.pop()
            else:
                unmatched.append(row)
        return [said for each in waiting.values() for said in each], unmatched

    missing, fresh = match(stored, list(theirs), True)
    loosely_missing, loosely_fresh = match(missing, fresh, False)
    if not by_time:
        missing, fresh = loosely_missing, loosely_fresh
    # At another date, the same question is another sitting. At the same moment, another question
    # is a corrected one.
    asked = {(said.group, by_time and minute(said)) for said in missing}
    moments = {said.at for said in missing if by_time and said.at and said.at.second}
    changed = any(
        (said.group, by_time and minute(said)) in asked or said.at in moments
        for said in map(filed.__getitem__, fresh)
    )
    known = sorted(set(theirs) - set(fresh))
    counts = not (person.excluded or any_rejected)
    return Overlap(
        person,
        known,
        missing=len(missing),
        timed=clocked or (dated and any(said.at and said.at.minute for said in stored)),
        shifted=bool(missing) and not loosely_missing,
        changed=changed,
        disputed=counts and any(rows.excluded[row] for row in known),
    )


def _stored_answers(person: Known, items: Items, but: Import | None) -> tuple[list[_Said], bool]:
    """Their answers, and whether any of them is rejected."""
    answers = Answer.objects.filter(annotator=person.pk)
    answers = answers.exclude(imported=but) if but else answers
    fields = ("item", "answered_at", "response_ms", "rejected", raw("choice"))
    said, any_rejected = [], False
    for item, at, response_ms, rejected, choice in stream(answers.values_list(*fields)):
        group, options = items.stored.get(item, (None, None))
        picks = tuple(options[pick] for pick in loads(choice)) if options else ()
        said.append(_Said(group, picks, at and at.replace(tzinfo=at.tzinfo or UTC), response_ms))
        any_rejected |= bool(rejected)
    return said, any_rejected
