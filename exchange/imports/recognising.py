"""How a file relates to what the study has: which people are known, and which answers.

Two people may share an id and agree, and one person may answer twice. So rows are skipped, and
people merged, only on evidence or on the researcher's word. Otherwise we ask.
"""

from collections.abc import Hashable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from orjson import loads

from exchange.imports.digests import UNRECORDED, WHOLE, differences
from exchange.imports.items import Items
from exchange.imports.options import Unclear
from exchange.imports.people import Known, Namesakes
from exchange.imports.reading import Rows
from exchange.snapshot import raw, stream
from experiments.editing import counted
from experiments.models import Study
from judgments.imported import Import
from judgments.models import Answer

BEYOND_CHANCE = 200  # so many equal answers under equal ids, with none that differs, are the same


class _Said(NamedTuple):
    """An answer, stored or in the file, in terms that make the two comparable."""

    group: int | None
    picks: tuple[str, ...]
    at: datetime | None
    response_ms: int | None


class _Overlap(NamedTuple):
    """One name's rows, set against one annotator's answers."""

    person: Known
    known: list[int]  # rows that the study has
    missing: int  # stored answers that the file lacks
    timed: bool  # times were compared too
    shifted: bool  # the file has all their answers, but at other times
    changed: bool  # the file says otherwise about an answer
    disputed: bool  # the file excludes answers that count here


def recognise(
    study: Study,
    rows: Rows,
    items: Items,
    namesakes: Namesakes,
    replaced: Import | None,
) -> tuple[dict[str, Known], Sequence[int]]:
    """The annotator of each name that is not new, and the rows to store.

    Raises Unclear where the researcher has to say who the people are, or what is `replaced`.
    """
    told, notes = rows.options.people, rows.notes
    earlier = list(study.imports.filter(state=Import.State.IMPORTED).order_by("-number"))
    earlier = [each for each in earlier if each != replaced]
    if any(rows.digests.get(UNRECORDED) in each.digests.get(UNRECORDED, []) for each in earlier):
        notes.append("This file has been imported before.")
        return {}, []
    told = _compare_files(rows, earlier, namesakes, told, notes)
    rows_of: dict[str, list[int]] = {name: [] for name in namesakes.people}
    for row in rows.answered if rows_of else ():
        if rows.names[row] in rows_of:
            rows_of[rows.names[row]].append(row)
    # The people of the import that this file corrects need no question.
    settled = _people_of(replaced, namesakes, only_its_own=told == "new")
    overlaps: dict[str, _Overlap] = {}
    for name, people in namesakes.people.items():
        if name in settled or told != "new":
            each = (
                _overlap(person, rows_of[name], rows, items, replaced, by_time=told != "same")
                for person in ([settled[name]] if name in settled else people)
            )
            overlaps[name] = max(each, key=lambda o: (not o.missing, len(o.known)))
    gone = namesakes.gone if rows.lasting_ids or told != "new" else set()
    if not rows.lasting_ids:  # somebody else may have had the id of an erased person since
        gone = gone - {name for name, each in overlaps.items() if not each.missing}
    overlaps = {name: each for name, each in overlaps.items() if name not in gone}
    if not (told or rows.lasting_ids):
        doubtful = [
            name for name in [*overlaps, *(() if replaced else gone)] if name not in settled
        ]
        _require_evidence(rows, earlier, doubtful, overlaps)
    if told != "retested":
        _require_agreement(rows, overlaps, earlier)
    known = {row for each in overlaps.values() for row in each.known if told != "retested"}
    fresh = rows.answered
    if known or gone:
        fresh = [row for row in fresh if row not in known and rows.names[row] not in gone]
    if known:
        notes.append(f"Skipped {counted(len(known), 'answer')} that the study already has.")
    if left_out := len(rows.answered) - len(known) - len(fresh):
        notes.append(f"Skipped {counted(left_out, 'answer')} by erased or withdrawn people.")
    if disputed := sum(each.disputed for each in overlaps.values() if known):
        notes.append(
            f"The file excludes earlier answers by {counted(disputed, 'annotator')}, which count "
            "here. If you agree, import it again in place of the earlier import."
        )
    return {name: each.person for name, each in overlaps.items()}, fresh


def _compare_files(
    rows: Rows, earlier: list[Import], names: Namesakes, told: str, notes: list[str]
) -> str:
    """Ask about a file that looks like a correction. Returns what is known of its people."""
    for record in earlier:
        same = not differences(record.digests, rows.digests)
        if same and (record.file == rows.file or (not told and rows.lasting_ids)):
            notes.append(f"This file has been imported before, as {record}.")
            if told == "new":
                notes.append("If these are other people's answers, give the file another name.")
            return "same"
    for record in earlier:
        differ = differences(record.digests, rows.digests)
        if record.digests.get(WHOLE) == rows.digests[WHOLE]:
            # Unless it is another question of the same rows, the answers would be doubled.
            if differ and not rows.task_columns.isdisjoint(record.columns.values()):
                question = f"{rows.file} was read in another way for {record}. Replace that import?"
                raise Unclear(question, replace=record.number)
        elif WHOLE in record.digests:
            if len(differ) == 1 and not told:
                raise Unclear(
                    f"{rows.file} equals {record} except in its {_part(*differ)}. Does it correct "
                    "that import, or are these other people's answers?",
                    replace=record.number,
                    people="new",
                )
        elif told != "new" and _may_hide_people(record, rows, names):
            raise Unclear(
                f"The people of {record} cannot be matched with those of {rows.file}. Does this "
                "file take that import's place, or are these other people?",
                replace=record.number,
                people="new",
            )
    return told


def _part(name: str) -> str:
    return name if name == "questions" else f"column for “{name}”"


def _may_hide_people(record: Import, rows: Rows, names: Namesakes) -> bool:
    """An import from before there were records kept no digests, and its archive no ids."""
    theirs = [person for person in names.everyone if person.imported == record.pk]
    matched = {person for people in names.people.values() for person in people}
    alike = record.file == rows.file or record.answers == len(rows.answered)
    nameless = not all(person.fingerprint for person in theirs)
    return bool(theirs) and matched.isdisjoint(theirs) and (alike or nameless)


def _people_of(record: Import | None, names: Namesakes, *, only_its_own: bool) -> dict[str, Known]:
    if record is None:
        return {}
    answers = Answer.objects.filter(study=record.study_id, imported=record)
    answered = (
        set() if only_its_own else set(answers.values_list("annotator", flat=True).distinct())
    )
    return {
        name: person
        for name, people in names.people.items()
        for person in people
        if person.imported == record.pk or person.pk in answered
    }


def _overlap(
    person: Known,
    theirs: Sequence[int],
    rows: Rows,
    items: Items,
    replaced: Import | None,
    *,
    by_time: bool,
) -> _Overlap:
    """A person may have given one answer twice, so equal answers are matched one for one."""
    stored, any_rejected = _stored_answers(person, items, replaced)
    filed = {
        row: _Said(
            items.group[row],
            tuple(rows.said.options[row][pick] for pick in rows.said.picks[row]),
            rows.answered_at[row],
            rows.response_ms[row],
        )
        for row in theirs
    }
    dated, clocked = (
        all(any(said[part] is not None for said in side) for side in (stored, filed.values()))
        for part in (2, 3)
    )

    def moment(said: _Said) -> Any:
        if dated:  # to the minute, since a spreadsheet drops the seconds on saving
            return said.at and said.at.timestamp() // 60
        return said.response_ms if clocked else None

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
    asked = {(said.group, dated and by_time and moment(said)) for said in missing}
    moments = {said.at for said in missing if by_time and said.at and said.at.second}
    changed = any(
        (said.group, dated and by_time and moment(said)) in asked or said.at in moments
        for said in map(filed.__getitem__, fresh)
    )
    known = sorted(set(theirs) - set(fresh))
    counts = not (person.excluded or any_rejected)
    return _Overlap(
        person,
        known,
        missing=len(missing),
        timed=dated or clocked,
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


def _require_evidence(
    rows: Rows, earlier: list[Import], names: list[str], overlaps: dict[str, _Overlap]
) -> None:
    """Ids such as “subject 1” are the same people if the file repeats all that they said."""
    found = [overlaps[name] for name in names if name in overlaps]
    repeats_all = bool(found) and not any(each.missing for each in found)
    if not names or (repeats_all and (
        all(each.timed for each in found)
        or sum(len(each.known) for each in found) >= BEYOND_CHANCE
        or any(record.file == rows.file for record in earlier)
    )):  # fmt: skip
        return
    if "annotator" in rows.digests:
        doubt = f"has {counted(len(names), 'annotator id')} that the study has met before"
    else:
        doubt = "names no annotator, and nor did an earlier file"
    raise Unclear(
        f"{rows.file} {doubt}. Are these new people or the same ones, or does it correct a file?",
        people="new, same or retested",
        replace="NUMBER",
    )


def _require_agreement(rows: Rows, overlaps: dict[str, _Overlap], earlier: list[Import]) -> None:
    changed = [each.person for each in overlaps.values() if each.changed]
    shifted = [each.person for each in overlaps.values() if each.shifted]
    if not changed and 2 * len(shifted) <= len(overlaps):
        return
    people = changed or shifted
    numbers = [record.number for record in earlier if record.pk == people[0].imported]
    raise Unclear(
        f"{rows.file} has {'other answers' if changed else 'other times'} than the study for "
        f"{counted(len(people), 'annotator')}, on the same questions. Does it correct an import, "
        "or did they answer again?",
        replace=numbers[0] if numbers else "NUMBER",
        people="retested" if changed else "retested or same",
    )
