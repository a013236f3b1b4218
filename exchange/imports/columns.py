"""Which columns of a file of judgments are which. Only their names are looked at."""

import re
from collections.abc import Mapping

from exchange.imports.wide import patterns
from exchange.task_interface import task_files
from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.mapping import Field, check_names, guess_mapping

PCIBEX_PERSON = "MD5 hash of participant's IP address"
MODEL_COLUMN = "answered_by_model"  # in our export of language models' answers
_ANNOTATOR = Field(
    "annotator",
    "Annotator",
    required=False,
    aliases=(
        *("worker_id", "workerid", "worker", "annotator_id", "prolific_pid", "participant"),
        *("participant_id", "subject", "subject_id", "subj", "rater", "rater_id", "judge"),
        *("anoncode", "person", "user", "user_id", "respondent", "respondent_id"),
        PCIBEX_PERSON,
    ),
    help_text="Each gets a pseudonym.",
)
_EXTRAS = [
    Field("gold", "Is a gold check", required=False, aliases=("golden", "is_gold")),
    Field("expected", "Right answer to gold", required=False, aliases=("correct_answer",)),
    Field(
        "excluded",
        "Is excluded",
        required=False,
        aliases=("tainted", "assignmentstatus", "rejected"),
        help_text="Kept, but not analysed.",
    ),
    Field(
        "response_ms",
        "Response time",
        required=False,
        aliases=("rt_ms", "rt", "response_time", "reaction_time", "response_time_ms", "rt_s"),
    ),
    Field(
        "answered_at",
        "Date and time",
        required=False,
        aliases=("created_at", "submittime", "timestamp", "submitted_at"),
    ),
]
_PLATFORM_ID = re.compile(r"_worker_id|workerid|prolific_pid", re.IGNORECASE)
_SHORTEST_PLATFORM_ID = 8


def import_fields(task: str) -> list[Field]:
    """Everything that an import can take from a file."""
    return [*task_files(task).FIELDS, _ANNOTATOR, *_EXTRAS]


def is_crowdflower(table: Table) -> bool:
    """Whether this is a full report of CrowdFlower or Appen."""
    return table.has("_unit_id", "_worker_id")


def is_our_export(table: Table) -> bool:
    """Whether this is the `judgments` table of one of our packages."""
    return table.has("annotator", "gold", "excluded", "item", "trial", "simulated")


def has_lasting_ids(table: Table, mapping: Mapping[str, str]) -> bool:
    """Whether an id means one person in every file, as a platform's does and “subject 1” not."""
    column = mapping.get("annotator", "")
    if is_our_export(table):
        return column.lower() == "annotator"
    if not _PLATFORM_ID.fullmatch(column):
        return False
    # Published data often keeps the column's name, with the workers numbered afresh.
    return is_crowdflower(table) or min(map(len, table.text(column))) >= _SHORTEST_PLATFORM_ID


def suggest(task: str, table: Table) -> tuple[list[str], dict[str, str]]:
    """The columns and patterns to choose from, and the one for each field that we know by name."""
    names = [*table.columns, *patterns(table)]
    if not table.has_header:
        return names, {}
    kind = task_files(task)
    mapping = kind.known_columns(table, names)
    for field, name in guess_mapping(table, [_ANNOTATOR, *_EXTRAS]).items():
        if name not in mapping.values():
            mapping[field] = name
    # CrowdFlower puts the right answer beside the question's own column.
    if "expected" not in mapping and (gold := table.find(f"{mapping.get(kind.ANSWER_FIELD)}_gold")):
        mapping["expected"] = gold
    return names, mapping


def settle_mapping(task: str, table: Table, chosen: Mapping[str, str]) -> dict[str, str]:
    """The columns known by name, overruled by what was `chosen`, in which "" means no column."""
    fields = import_fields(task)
    check_names(fields, chosen)
    chosen = {field: name and (table.find(name) or name) for field, name in chosen.items()}
    known = {f: name for f, name in suggest(task, table)[1].items() if name not in chosen.values()}
    named = known | chosen
    mapping = {field.name: named[field.name] for field in fields if named.get(field.name)}
    if missing := [field.name for field in fields if field.required and field.name not in mapping]:
        raise InputError(
            f"{table.name}: say which column holds {', '.join(f'“{name}”' for name in missing)}, "
            f"as in --map {missing[0]}=COLUMN. Its columns are: {', '.join(table.columns[:80])}."
        )
    if len(set(mapping.values())) < len(mapping):
        raise InputError("One column was chosen twice. Choose a different column for each.")
    return mapping
