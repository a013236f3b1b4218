"""What a task's `files` module provides, for exports, imports and archives.

It may also set `REPEATS_ARE_PEOPLE`, if the answers to one question in a file without annotators
are different people's; and `REFIT_UP_TO`, the most answers that an export analyses unasked. With
`scripts(analysis)`, it adds files that repeat the analysis in other software, by their names.
"""

from collections import Counter
from typing import Any, NamedTuple, Protocol

from django.db.models import Model

from exchange.imports.options import Options
from exchange.imports.questions import Identity, Question, Responses
from exchange.sheet import Column, Sheet
from experiments.models import Study
from experiments.registry import task_named
from experiments.storage.edits import Edit
from phraselab.tables import Table
from phraselab.tables.mapping import Field


class ItemContent(NamedTuple):
    """The fields of an `Item` that say what was asked."""

    source: str
    options: list[str]
    methods: list
    condition: str
    details: Any


Tally = dict[str, Counter]  # what `count` has counted; any name starts as an empty counter


class TaskFiles(Protocol):
    ARCHIVED: list[type[Model]]  # its own models, each after those that it points to
    ANSWER_COLUMNS: list[Column]
    ITEM_COLUMNS: list[Column]
    FIELDS: list[Field]  # what an imported table needs; the answer itself is `ANSWER_FIELD`
    ANSWER_FIELD: str
    UNMAPPED: tuple[str, ...]  # columns that an import reads by these names, if they are there

    def answer_cells(self, item: ItemContent, order: list[int], choice: list[int]) -> tuple:
        """An answer's values for `ANSWER_COLUMNS`."""

    def item_cells(self, item: ItemContent) -> tuple:
        """An item's values for `ITEM_COLUMNS`."""

    def more_sheets(self, study: Study, tally: Tally) -> list[Sheet]:
        """Its own tables. By the time that their rows are read, the `tally` is complete."""

    def known_columns(self, table: Table, names: list[str]) -> dict[str, str]:
        """The columns for `FIELDS`, among `names`, that their names leave no doubt about."""

    def read_answers(
        self, study: Study, table: Table, options: Options, notes: list[str]
    ) -> Responses:
        """The rows of a table that has the names of `FIELDS`."""

    def add_items(
        self,
        edit: Edit,
        asked: Responses,
        answered: list[int],
        turned: list[int],
        number: int,
    ) -> list[int]:
        """Stage a real item for each row, with its columns and counters, for import `number`."""


class CountingFiles(Protocol):
    """What `files` adds if its `more_sheets` need counts of the answers."""

    def count(self, tally: Tally, *cells: list) -> None:
        """Count some answers that are analysed, given a list for each of `ANSWER_COLUMNS`."""


class IdentifyingFiles(Protocol):
    """What `files` adds if questions with the same source and options can be different items."""

    def identify(self, question: Question) -> Identity:
        """Equal for one item. A stored one comes with its `methods` and `details` as JSON."""


class FurtherFiles(Protocol):
    """What `files` adds if people get lists, or answers have `details`.

    With `computed_details(study)`, it gives answers, by their ids, details that are not stored.
    """

    FURTHER_COLUMNS: list[Column]

    def further_cells(self, item: ItemContent, list_number: int, details: dict[str, str]) -> tuple:
        """An answer's values for `FURTHER_COLUMNS`. A `list_number` of 0 means none."""


class SiftingFiles(Protocol):
    """What `files` adds if some rows of a format that it knows are nobody's answers."""

    def real_trials(self, file: Table, mapping: dict[str, str], notes: list[str]) -> Table:
        """The file without those rows."""


def task_files(task: str) -> TaskFiles:
    """The `files` module of the task with this key."""
    return task_named(task).part("files")
