"""What export and import need to know about a task. A new task is a new module here."""

from collections.abc import Hashable, Sequence
from typing import Any, Protocol

from exchange.imports.given import Given, Question
from exchange.sheet import Column, Sheet
from exchange.task_types import forced_choice, rank_two
from experiments.models import Study, Task
from phraselab.tables import Table
from phraselab.tables.mapping import Field


class Tally(Protocol):
    def add(self, answer: tuple) -> None:
        """Take the `answer_cells` of one answer that counts."""


class ExchangeType(Protocol):
    ANSWER_COLUMNS: list[Column]
    ITEM_COLUMNS: list[Column]
    FIELDS: list[Field]  # what an imported table needs; the answer itself is `ANSWER_FIELD`
    ANSWER_FIELD: str

    def answer_cells(
        self, source: str, options: list[str], methods: list, order: list[int], choice: list[int]
    ) -> tuple: ...

    def item_cells(self, source: str, options: list[str], methods: list) -> tuple: ...

    def tally(self) -> Any:
        """A new `Tally`, which `more_sheets` gets back once it has seen every answer."""

    def more_sheets(self, study: Study, tally: Any) -> list[Sheet]: ...

    def scripts(self, analysis: Any) -> dict[str, str]:
        """Files that repeat the analysis in other software."""

    def guess(self, table: Table, names: list[str]) -> dict[str, str]:
        """Columns for `FIELDS`, among `names`, where the usual names are not used."""

    def read_answers(self, study: Study, table: Table, notes: list[str]) -> list[Given]:
        """One for each row of a table that has the names of `FIELDS`."""

    def item_key(self, source: str, options: Sequence[str], gold: bool) -> Hashable:
        """Equal for questions that are the same item."""

    def add_items(self, study: Study, questions: list[Question]) -> None: ...


def exchange_type(task: str) -> ExchangeType:
    types: dict[str, ExchangeType] = {Task.FORCED_CHOICE: forced_choice, Task.RANK_TWO: rank_two}
    return types[task]
