"""From a table of judgments to checked rows. Nothing is stored here."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from itertools import compress, count, islice
from operator import le
from statistics import median
from typing import Any

from common.phrasing import counted
from exchange.export.columns import ITEM_ID
from exchange.imports.columns import (
    MODEL_COLUMN,
    PCIBEX_PERSON,
    has_lasting_ids,
    is_crowdflower,
    is_our_export,
    settle_mapping,
)
from exchange.imports.digests import digests_of
from exchange.imports.further_columns import FurtherColumns, further_columns
from exchange.imports.options import DAY_FIRST, Options, Unclear
from exchange.imports.questions import Responses, is_blank
from exchange.imports.wide import unroll
from exchange.task_interface import task_files
from experiments.models import Study
from experiments.storage.bulk import json_or_null
from judgments.task_interface import answering
from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.cells import Memo
from phraselab.tables.memory import without_cycle_collection

UNKNOWN = "unknown"  # the one annotator of a file that names none
_LONGEST_MS = 2**31 - 1
_FASTEST_MS = 50  # nobody judges a stimulus in less
_UNITS = {
    "ms": re.compile(r"(?<![a-z])(rt)?(ms|msecs?)(?![a-z])|milli"),
    "s": re.compile(r"(?<![a-z])(secs?|seconds)(?![a-z])|[^a-z]s\)?$"),
}
_STATUSES = {"rejected": "true", "approved": "false", "submitted": "false"}
_PCIBEX_ANSWERS = ("Selection", "Choice", "PressedKey")
_PCIBEX_TIME = "Results reception time"
_EXPORTED = (ITEM_ID, "late", "server_ms", "impossible_time")  # read from our own export only


@dataclass
class ImportedRows:
    """A file's answers, as a list for each of their parts. A row is a place in these lists."""

    file: str
    columns: dict[str, str]  # field -> the file's column
    options: Options
    notes: list[str]  # what was left out, and how codes were read
    ours: bool  # the file is our own export, and its names are pseudonyms
    lasting_ids: bool  # a name means the same person in any file
    task_columns: set[str]  # the file's columns that hold the question and the answer
    digests: dict[str, str]
    answered: Sequence[int]  # the rows that hold an answer, in the order in which they were given
    skipped: int  # how many other rows there are
    ties: int  # answers if the task takes them, and else skipped
    names: list[str]
    said: Responses
    gold: bytes  # 0 or 1, in an eighth of a list's memory
    excluded: bytes
    response_ms: list[int | None]
    answered_at: list[datetime | None]
    exported: dict[str, list]  # further columns of `Answer`, and our own export's item numbers
    further: FurtherColumns


@without_cycle_collection()
def read_rows(
    study: Study, file: Table, columns: Mapping[str, str] | None, options: Options
) -> ImportedRows:
    """Read and check every row. `columns` says which is which, where their names do not."""
    mapping, notes = settle_mapping(study.task, file, columns or {}), list(file.notes)
    if file.has("simulated") and any(file.flags("simulated")) and not study.simulated:
        raise InputError(f"{file.name} holds simulated answers, which never enter a real study.")
    if file.has(MODEL_COLUMN):
        file = _of_one_model(file, options.model)
    task, ours = task_files(study.task), is_our_export(file)
    extras = [*task.UNMAPPED, *_EXPORTED] if ours else task.UNMAPPED
    numbers = {ITEM_ID: "item"} if ours else {}  # unless the task has an `item` of its own
    trials = _without_repeats(_answer_events(file, mapping), mapping, notes)
    if real_trials := study.task_app.optional("files", "real_trials"):
        trials = real_trials(trials, mapping, notes)
    known = numbers | {name: name for name in extras if file.has(name)} | mapping
    further = further_columns(study.task, file, known)
    keys = {name: f"further {place}" for place, name in enumerate(further.sources)}
    table = unroll(trials, {keys[name]: each for name, each in further.sources.items()} | known)
    digests = digests_of(study, file, table, mapping, options)
    said = task.read_answers(study, table, options, notes)
    takes_ties = 0 in answering(study.task).PICKS
    blanks, all_ties = said.picks.count(None), said.picks.count(())
    ties = 0 if takes_ties else all_ties
    if blanks + ties == len(table):
        raise InputError(f"{file.name}: no row has an answer in “{mapping[task.ANSWER_FIELD]}”.")
    if blanks:
        notes.append(f"Skipped {counted(blanks, 'question')} without an answer.")
    if ties:
        notes.append(f"Skipped {counted(ties, 'tie')}: this task needs a choice.")
    if blanks or ties:
        kept = [bool(picks) or (takes_ties and picks is not None) for picks in said.picks]
        table = table.where(kept)
        said = said.take(list(compress(count(), kept)))
    size, times = len(table), _times(file, table, options)
    answered: Sequence[int] = range(size)
    order: Sequence[Any] = times if all(times) or not said.places else said.places
    # Reports come sorted by item.
    if None not in order and not ours and not all(map(le, order, islice(order, 1, None))):
        answered = array("l", sorted(answered, key=order.__getitem__))
    gold, exported = _flags(table, "gold"), _exported(table)
    if said.gold:
        both = zip(gold, said.gold, strict=True)
        gold = bytes(flag if known is None else known for flag, known in both)
    if said.further:
        exported["details"] = list(map(json_or_null, said.further))
    if table.has("annotator"):
        names = table.text("annotator", required=True)
    elif options.model:
        names = [options.model] * size
    elif study.task_app.optional("files", "REPEATS_ARE_PEOPLE"):
        names = _stand_ins(said)
        notes.append(
            "No column names the annotator, so answers to the same question count as different "
            "people's."
        )
    else:
        names = [UNKNOWN] * size
        notes.append("No column names the annotator, so all these answers count as one person's.")
    return ImportedRows(
        file=file.name,
        columns=mapping,
        options=options,
        notes=notes,
        ours=ours,
        lasting_ids=has_lasting_ids(file, mapping),
        task_columns={mapping[field.name] for field in task.FIELDS if field.required},
        digests=digests,
        answered=answered,
        skipped=blanks + ties,
        ties=all_ties,
        names=names,
        said=said,
        gold=gold,
        excluded=_flags(table, "excluded"),
        response_ms=_milliseconds(table, "response_ms", options.time_unit),
        answered_at=times,
        exported=exported,
        further=replace(further, cells={name: table.text(key) for name, key in keys.items()}),
    )


def _stand_ins(said: Responses) -> list[str]:
    """As few names as let nobody answer a question twice: each question's first answer is one
    person's, its second another's."""
    turns: defaultdict[tuple, Iterator[int]] = defaultdict(lambda: count(1))
    name = Memo(lambda turn: f"{UNKNOWN} {turn}")
    asked = zip(said.sources, said.options, strict=True)
    return [name[next(turns[source, *sorted(options)])] for source, options in asked]


def _of_one_model(file: Table, model: str) -> Table:
    """Our own table of models' answers can never pass for people's."""
    names = file.text(MODEL_COLUMN)
    known = list(dict.fromkeys(names))
    if not model or (len(known) > 1 and model not in known):
        question = f"{file.name} holds answers by language models: {', '.join(known[:10])}."
        raise Unclear(f"{question} Whose are to be imported?", model="NAME")
    return file.where([name == model for name in names]) if len(known) > 1 else file


def _answer_events(file: Table, mapping: Mapping[str, str]) -> Table:
    """PCIbex writes a row for every event of a trial, and only some of them are answers."""
    if file.format != "PCIbex" or not file.has("Parameter") or "Value" not in mapping.values():
        return file
    answers = file.where([event in _PCIBEX_ANSWERS for event in file.text("Parameter")])
    if not answers:
        raise InputError(f"{file.name}: these PCIbex results hold no selection, choice or key.")
    if mapping.get("annotator") != PCIBEX_PERSON or not file.has(_PCIBEX_TIME):
        return answers
    # Everybody in one lab has one address, and its plain hash would give it away.
    visits = zip(answers.text(_PCIBEX_TIME), answers.text(PCIBEX_PERSON), strict=True)
    people = [sha256(" ".join(visit).encode()).hexdigest()[:16] for visit in visits]
    answers.cells[answers.position(PCIBEX_PERSON)] = people
    return answers


def _without_repeats(file: Table, mapping: Mapping[str, str], notes: list[str]) -> Table:
    """Rows that are equal in every cell, down to the person and the second, are one row twice."""
    if not file.has(mapping.get("annotator", ""), mapping.get("answered_at", "")):
        return file
    times = file.text(mapping["answered_at"])
    if len(set(times)) == len(times):
        return file
    first: dict[tuple, int] = {}
    rows = enumerate(zip(*file.cells, strict=True))
    keep = [times[row].count(":") < 2 or first.setdefault(cells, row) == row for row, cells in rows]
    if repeats := keep.count(False):
        notes.append(f"Left out {counted(repeats, 'row')} repeated in the file with the same time.")
    return file.where(keep) if repeats else file


def _times(file: Table, table: Table, options: Options) -> list[datetime | None]:
    if not table.has("answered_at"):
        return [None] * len(table)
    day_first = DAY_FIRST[options.dates]
    if day_first is None and is_crowdflower(file):
        day_first = False
    return table.times("answered_at", day_first=day_first)


def _flags(table: Table, column: str) -> bytes:
    """True or false in any spelling, or an assignment's status. A missing value is false."""
    if not table.has(column):
        return bytes(len(table))
    spelling = Memo(lambda cell: "" if is_blank(cell) else _STATUSES.get(cell.lower(), cell))
    cells = list(map(spelling.__getitem__, table.text(column)))
    return bytes(replace(table, columns=[column], cells=[cells]).flags(column))


def _milliseconds(table: Table, column: str, unit: str = "") -> list[int | None]:
    """Durations in `unit`; else in the one that the column's name has; else in milliseconds."""
    if not table.has(column):
        return [None] * len(table)
    values, name = table.numbers(column), table.original_name(column)
    words = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
    unit = unit or next((unit for unit, named in _UNITS.items() if named.search(words)), "")
    if not unit and any(values) and (usual := median(filter(None, values))) < _FASTEST_MS:
        question = f"Are the times in “{name}” (median {usual:g}) seconds or milliseconds?"
        raise Unclear(f"{table.name}: {question}", time_unit="s or ms")
    scale, rounded = 1000 if unit == "s" else 1, {}
    for value in dict.fromkeys(values):
        if value is not None and not 0 <= value * scale <= _LONGEST_MS:
            problem = f"{value:g} in “{name}” cannot be a response time."
            raise table.error(values.index(value), problem)
        rounded[value] = None if value is None else round(value * scale)
    return list(map(rounded.__getitem__, values))


def _exported(table: Table) -> dict[str, list]:
    def numbers(name: str) -> list:
        return table.numbers(name, required=True)

    readers = [numbers, table.flags, lambda name: _milliseconds(table, name), table.flags]
    return {
        name: read(name) for name, read in zip(_EXPORTED, readers, strict=True) if table.has(name)
    }
