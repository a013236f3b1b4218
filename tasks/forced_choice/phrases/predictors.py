"""Predictors that a researcher computed elsewhere."""

import re
import unicodedata

from common.phrasing import counted, quoted
from experiments.changes import Outcome
from experiments.models import Stimulus, Study
from experiments.storage.bulk import as_json
from experiments.storage.edits import Edit, editing
from phraselab.errors import InputError
from phraselab.semantics.measures import PREDICTORS
from phraselab.tables import Table
from phraselab.tables.numbers import is_number

MAX_PREDICTORS = 50
# Columns that the analysis and the export have already.
RESERVED = {
    *("adjective", "noun", "phrase", "text", "struck", "expected_count"),
    *("shown", "chosen", "score", "pooled", "low", "high"),
}


def own_predictors(study: Study) -> list[str]:
    """The names of the uploaded predictors."""
    return study.provenance.get("own_predictors", [])


def record_predictors(edit: Edit, names: list[str]) -> None:
    """Note which uploaded predictors the phrases have once this edit is made."""
    edit.set(provenance=edit.study.provenance | {"own_predictors": names})


def add_predictors(*, study: Study, table: Table) -> Outcome:
    """Add the numeric columns of a table of phrases as predictors, replacing any namesakes."""
    columns, notes = _predictor_columns(study, table)
    values: dict[str, dict[str, float | None]] = {}
    for row, phrase in enumerate(table.text("phrase", required=True)):
        given = {name: numbers[row] for name, numbers in columns.items()}
        if values.setdefault(phrase, given) != given:
            raise table.error(row, f"{quoted(phrase)} is listed again with other values.")
    with editing(study) as edit:
        names = list(dict.fromkeys([*own_predictors(study), *columns]))
        if len(names) > MAX_PREDICTORS:
            raise InputError(f"A study takes at most {MAX_PREDICTORS} predictors of your own.")
        stimuli = list(study.stimuli.values_list("pk", "text", "uploaded"))
        matched = sum(text in values for _, text, _ in stimuli)
        if not matched:
            raise InputError(f"None of the phrases in {table.name} is in this study.")
        blank = dict.fromkeys(columns)
        _store(edit, [(pk, old | values.get(text, blank)) for pk, text, old in stimuli])
        record_predictors(edit, names)
    if missing := len(stimuli) - matched:
        notes.append(f"The file leaves out {counted(missing, 'phrase')} of the study.")
    if unknown := len(values) - matched:
        notes.append(f"Skipped {counted(unknown, 'phrase')} that the study does not have.")
    return Outcome(f"Added {', '.join(columns)} for {counted(matched, 'phrase')}.", matched, notes)


def remove_predictor(*, study: Study, name: str) -> Outcome:
    """Remove an uploaded predictor from every phrase."""
    with editing(study) as edit:
        if name not in own_predictors(study):
            raise InputError("This study has no uploaded predictor of that name.")
        rows = study.stimuli.values_list("pk", "uploaded")
        _store(edit, [(pk, old | {name: None}) for pk, old in rows])
        record_predictors(edit, [other for other in own_predictors(study) if other != name])
    return Outcome(f"Removed the predictor {name}.", 1)


def _store(edit: Edit, rows: list[tuple[int, dict]]) -> None:
    filled = [
        (as_json({name: value for name, value in values.items() if value is not None}), pk)
        for pk, values in rows
    ]
    edit.update_column(Stimulus, "uploaded", filled)


def _predictor_columns(study: Study, table: Table) -> tuple[dict[str, list], list[str]]:
    taken = RESERVED | set(PREDICTORS if study.corpus_id else ())
    columns, notes = {}, []
    for position, heading in enumerate(table.columns):
        if heading == "phrase":
            continue
        if not any(map(is_number, set(table.text(position)))):
            notes.append(f"Skipped the column {quoted(heading)}, which holds no numbers.")
            continue
        name = _identifier(heading) or f"column_{position + 1}"
        if name in taken or name[0].isdigit():
            name = f"own_{name}"
        if name in columns:
            raise InputError(f"Two columns of {table.name} would both be called {name}.")
        if name != heading.lower():
            notes.append(f"{quoted(heading)} is called {name} in the results.")
        columns[name] = table.numbers(position)
    if not columns:
        raise InputError(f"{table.name} needs a column of numbers beside the phrases.")
    return columns, notes


def _identifier(heading: str) -> str:
    """A name that model formulas, here and in R, accept."""
    plain = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode()
    return "_".join(re.findall(r"[a-z0-9]+", plain.lower()))[:50]
