"""How a file relates to what the study has: which people are known, and which answers.

Two people may share an id and agree, and one person may answer twice. So rows are skipped, and
people merged, only on evidence or on the researcher's word. Otherwise we ask.
"""

from collections.abc import Sequence

from common.phrasing import counted
from exchange.imports.digests import UNRECORDED
from exchange.imports.earlier_files import compare_files
from exchange.imports.items import Items
from exchange.imports.options import Unclear
from exchange.imports.overlap import Overlap, overlap
from exchange.imports.people import Known, Namesakes
from exchange.imports.reading import ImportedRows
from experiments.models import Study
from experiments.storage.streaming import stream
from judgments.imported import Import
from judgments.models import Answer

BEYOND_CHANCE = 200  # so many equal answers under equal ids, with none that differs, are the same
FEWEST_COINCIDENCES = 10


def recognise(
    study: Study,
    rows: ImportedRows,
    items: Items,
    namesakes: Namesakes,
    replaced: Import | None,
) -> tuple[dict[str, Known], Sequence[int]]:
    """The annotator of each name that is not new, and the rows to store.

    Raises Unclear where the researcher has to say who the people are, or what is `replaced`.
    """
    told, notes = rows.options.people, rows.notes
    earlier = list(study.imports.filter(state=Import.State.IMPORTED, model="").order_by("-number"))
    earlier = [each for each in earlier if each != replaced]
    if any(rows.digests.get(UNRECORDED) in each.digests.get(UNRECORDED, []) for each in earlier):
        notes.append("This file has been imported before.")
        return {}, []
    told = compare_files(rows, earlier, namesakes, told, notes)
    rows_of: dict[str, list[int]] = {name: [] for name in namesakes.people}
    for row in rows.answered if rows_of else ():
        if rows.names[row] in rows_of:
            rows_of[rows.names[row]].append(row)
    # The people of the import that this file corrects need no question.
    settled = _people_of(replaced, namesakes, only_its_own=told == "new")
    overlaps: dict[str, Overlap] = {}
    for name, people in namesakes.people.items():
        if name in settled or told != "new":
            each = (
                overlap(person, rows_of[name], rows, items, replaced, by_time=told != "same")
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
        _require_agreement(rows, overlaps, earlier, replaced)
    known = {row for each in overlaps.values() for row in each.known if told != "retested"}
    fresh = rows.answered
    if known or gone:
        fresh = [row for row in fresh if row not in known and rows.names[row] not in gone]
    if told in ("", "same") and items.stored:
        _require_other_times(study, rows, fresh, items, replaced)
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


def _require_evidence(
    rows: ImportedRows, earlier: list[Import], names: list[str], overlaps: dict[str, Overlap]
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
        people="new|same|retested",
        replace="NUMBER",
    )


def _require_other_times(
    study: Study, rows: ImportedRows, fresh: Sequence[int], items: Items, replaced: Import | None
) -> None:
    """Many answers to the same questions at the very same times are ours, under other ids."""
    timed = {
        (items.group[row], at and at.replace(tzinfo=None), ms)
        for row in fresh
        for at, ms in [(rows.answered_at[row], rows.response_ms[row])]
        if items.ids[row] > 0 and (ms or (at and at.second))
    }
    if len(timed) < FEWEST_COINCIDENCES:
        return
    answers = study.answers.exclude(imported=replaced) if replaced else study.answers.all()
    equal = sum(
        item in items.stored
        and (items.stored[item][0], at and at.replace(tzinfo=None), ms) in timed
        for item, at, ms in stream(answers.values_list("item", "answered_at", "response_ms"))
    )
    if 2 * equal >= max(len(timed), 2 * FEWEST_COINCIDENCES):
        raise Unclear(
            f"{counted(equal, 'answer')} in {rows.file} have the questions and times of answers "
            "that the study has under other ids. Does it correct an import, or are these other "
            "people?",
            replace="NUMBER",
            people="new",
        )


def _require_agreement(
    rows: ImportedRows, overlaps: dict[str, Overlap], earlier: list[Import], replaced: Import | None
) -> None:
    changed = [each.person for each in overlaps.values() if each.changed]
    shifted = [each.person for each in overlaps.values() if each.shifted]
    if not changed and 2 * len(shifted) <= len(overlaps):
        return
    people = changed or shifted
    numbers = [record.number for record in earlier if record.pk == people[0].imported]
    conflict = (
        f"{rows.file} has {'other answers' if changed else 'other times'} than the study for "
        f"{counted(len(people), 'annotator')}, on the same questions"
    )
    again = "retested" if changed else "retested|same"
    if replaced:  # only one import can be replaced, so naming the other would lead in a circle
        other = f"import {numbers[0]}" if numbers else "another import"
        raise Unclear(
            f"{conflict}, apart from {replaced}. If it also corrects {other}, undo that first. "
            "Or did they answer again?",
            people=again,
        )
    raise Unclear(
        f"{conflict}. Does it correct an import, or did they answer again?",
        replace=numbers[0] if numbers else "NUMBER",
        people=again,
    )
