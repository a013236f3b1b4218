"""Which columns of a file of judgments are which, on any of the platforms that we know."""

from collections.abc import Mapping

from exchange.imports.wide import patterns
from exchange.task_types import exchange_type
from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.mapping import Field, check_names, guess_mapping

DAY_FIRST = {"auto": None, "month-first": False, "day-first": True}

_ANNOTATOR = Field(
    "annotator",
    "Annotator",
    required=False,
    aliases=(
        *("worker_id", "workerid", "worker", "annotator_id", "participant", "participant_id"),
        *("prolific_pid", "subject", "subject_id", "subj", "rater", "rater_id", "judge"),
        *("anoncode", "person", "user", "user_id", "respondent", "respondent_id"),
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
    Field("response_ms", "Response time", required=False, aliases=("rt_ms", "rt", "response_time")),
    Field(
        "answered_at",
        "Date and time",
        required=False,
        aliases=("created_at", "submittime", "timestamp", "submitted_at"),
    ),
]


def import_fields(task: str) -> list[Field]:
    return [*exchange_type(task).FIELDS, _ANNOTATOR, *_EXTRAS]


def is_crowdflower(table: Table) -> bool:
    return table.has("_unit_id", "_worker_id")


def is_our_export(table: Table) -> bool:
    return table.has("annotator", "gold", "excluded", "item", "trial", "simulated")


def suggest(task: str, table: Table) -> tuple[list[str], dict[str, str]]:
    """The columns and patterns to choose from, and our guess for each field."""
    names = [*table.columns, *patterns(table)]
    if not table.has_header:
        return names, {}
    kind = exchange_type(task)
    mapping = guess_mapping(table, import_fields(task))
    if any(field.required and field.name not in mapping for field in kind.FIELDS):
        mapping = (
            kind.guess(table, [name for name in names if name not in mapping.values()]) | mapping
        )
    # CrowdFlower puts the right answer beside the question's own column.
    if "expected" not in mapping and (gold := table.find(f"{mapping.get(kind.ANSWER_FIELD)}_gold")):
        mapping["expected"] = gold
    return names, mapping


def settle_mapping(task: str, table: Table, chosen: Mapping[str, str]) -> dict[str, str]:
    """Our guess, overruled by what was `chosen`, in which "" means no column."""
    fields = import_fields(task)
    check_names(fields, chosen)
    guessed = {
        f: name for f, name in suggest(task, table)[1].items() if name not in chosen.values()
    }
    given = guessed | dict(chosen)
    mapping = {field.name: given[field.name] for field in fields if given.get(field.name)}
    if missing := [field.name for field in fields if field.required and field.name not in mapping]:
        raise InputError(
            f"{table.name}: say which column holds {', '.join(f'“{name}”' for name in missing)}. "
            f"Its columns are: {', '.join(table.columns[:80])}."
        )
    if len(set(mapping.values())) < len(mapping):
        raise InputError("One column was chosen twice. Choose a different column for each.")
    return mapping
