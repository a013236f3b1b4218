"""A table that has been read: cells of text, typed on request, with errors that name the row."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

from phraselab.errors import InputError
from phraselab.tables.cells import name_key
from phraselab.tables.numbers import MISSING, NOT_AVAILABLE, BadCell, is_number, parse_numbers
from phraselab.tables.times import parse_times

if TYPE_CHECKING:
    import pandas as pd

Column = str | int  # a name in any case, or a position from 0

_FLAGS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", ""], False),
}


@dataclass
class Table:
    """Columns of text, with the numbers that their rows have in the file."""

    name: str  # the file's, for messages
    columns: list[str]  # "column 1", "column 2", ... when the file has no header
    cells: list[list[str]]  # one list per column
    row_numbers: Sequence[int]  # as a spreadsheet shows them
    has_header: bool = True
    continental: bool = False  # it has semicolons or decimal commas
    notes: list[str] = field(default_factory=list)  # what was left out, for a preview
    renamed: dict[str, str] = field(default_factory=dict)  # column -> its name in the file
    header_doubt: str = ""  # the row taken for the header, if no name shows that it is one
    na_is_word: bool = False  # the file tells missing values, which are empty, from the text NA
    format: str = ""  # "PCIbex", whose rows are events rather than answers

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.cells, strict=True))

    def find(self, *names: str) -> str | None:
        """The file's own spelling of the first of `names` that it has."""
        for name in names:
            matches = [column for column in self.columns if column == name] or [
                column for column in self.columns if name_key(column) == name_key(name)
            ]
            if len(matches) > 1:
                raise InputError(f"{self.name} has {len(matches)} columns named “{name}”.")
            if matches:
                return matches[0]
        return None

    def has(self, *names: str) -> bool:
        """Whether every one of `names` is a column."""
        return all(self.find(name) is not None for name in names)

    def check_header(self) -> None:
        """Ask before columns are taken by their place under a row that may be data."""
        if self.header_doubt:
            raise InputError(
                f"{self.name}: {self.header_doubt} could be column names or data. "
                "Say which with --header yes or --header no (in the API, `header`)."
            )

    def position(self, column: Column) -> int:
        """The place of a column, from 0. It is an error if there is none."""
        if isinstance(column, int):
            if column >= len(self.columns):
                raise InputError(
                    f"{self.name} needs at least {column + 1} columns but has {len(self.columns)}."
                )
            return column
        found = self.find(column)
        if found is None:
            listed = ", ".join(_short(name) for name in self.columns[:30])
            has = f"Its columns are: {listed}." if self.has_header else "It has no header row."
            raise InputError(f"{self.name} has no column “{_short(column)}”. {has}")
        return self.columns.index(found)

    def error(self, index: int, problem: str) -> InputError:
        """An error to raise about the row at `index`, counted from 0."""
        return InputError(f"{self.name}, row {self.row_numbers[index]}: {problem}")

    def text(self, column: Column, *, required: bool = False) -> list[str]:
        """The cells as written. With `required`, an empty one is an error."""
        cells = self.cells[self.position(column)]
        if required and "" in cells:
            raise self.error(cells.index(""), f"“{self.original_name(column)}” is empty.")
        return cells

    def numbers(self, column: Column, *, required: bool = False) -> list[Any]:
        """Floats, with None for empty cells and NA unless `required`."""
        cells = self.text(column, required=required)
        with self._naming_the_row(column):
            values = parse_numbers(dict.fromkeys(cells), continental=self.continental)
            for cell, value in values.items() if required else ():
                if value is None:
                    raise BadCell(cell, "is not a number")
        return list(map(values.__getitem__, cells))

    def flags(self, column: Column) -> list[bool]:
        """Cells such as true, no or 1 as booleans; empty is false."""
        cells = self.text(column)
        values = {cell: _FLAGS.get(cell.lower()) for cell in dict.fromkeys(cells)}
        with self._naming_the_row(column):
            for cell, value in values.items():
                if value is None:
                    raise BadCell(cell, "is neither true nor false")
        return [bool(values[cell]) for cell in cells]

    def times(self, column: Column, *, day_first: bool | None = None) -> list[datetime | None]:
        """Moments in UTC. Without `day_first`, the column itself must settle what 4/12 means."""
        with self._naming_the_row(column):
            return parse_times(self.text(column), day_first=day_first)

    def select(self, columns: dict[str, Column]) -> "Table":
        """A table of just these columns, under new names: {new name: column}."""
        cells = [self.text(column) for column in columns.values()]
        renamed = {name: self.original_name(column) for name, column in columns.items()}
        return replace(self, columns=list(columns), cells=cells, has_header=True, renamed=renamed)

    def original_name(self, column: Column) -> str:
        name = self.columns[self.position(column)]
        return self.renamed.get(name, name)

    def head(self, count: int) -> "Table":
        cells = [column[:count] for column in self.cells]
        return replace(self, cells=cells, row_numbers=self.row_numbers[:count])

    def where(self, keep: Sequence[bool]) -> "Table":
        cells = [list(compress(column, keep)) for column in self.cells]
        return replace(self, cells=cells, row_numbers=list(compress(self.row_numbers, keep)))

    def frame(
        self, columns: Sequence[str] | None = None, *, text: Collection[str] = ()
    ) -> "pd.DataFrame":
        """A DataFrame in which columns of numbers, or of true and false, are typed.

        Columns named in `text`, and codes such as 007, stay text. Empty cells are missing.
        In a column asked for by name, a stray word among numbers is an error.
        """
        import pandas as pd

        kept_as_text = {self.position(name) for name in text}
        series = {}
        for name in self.columns if columns is None else columns:
            cells = self.text(name)
            kind = "text" if self.position(name) in kept_as_text else _kind(set(cells))
            if kind == "numbers" or (kind == "mostly numbers" and columns is not None):
                if levels := [c for c in set(cells) if c.lower() in MISSING - NOT_AVAILABLE]:
                    with self._naming_the_row(name):
                        raise BadCell(levels[0], "is not a number; write NA if it is missing")
                numbers = pd.Series(self.numbers(name), dtype="float64")
                whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
                series[name] = numbers.astype("int64") if whole else numbers
            elif kind == "flags":
                series[name] = pd.Series(self.flags(name), dtype="bool")
            else:
                series[name] = pd.Series([cell or None for cell in cells])
        return pd.DataFrame(series)

    @contextmanager
    def _naming_the_row(self, column: Column) -> Iterator[None]:
        try:
            yield
        except BadCell as bad:
            name = self.original_name(column)
            raise self.error(
                self.text(column).index(bad.cell), f"“{_short(bad.cell)}” in “{name}” {bad}."
            ) from None


def _kind(distinct: set[str]) -> str:
    if distinct and all(cell.lower() in ("true", "false") for cell in distinct):
        return "flags"
    filled = [cell for cell in distinct if cell.lower() not in NOT_AVAILABLE]
    # Zero-padded codes, and ids too long for a float, would merge if read as numbers.
    if any(
        cell.isdigit() and (len(cell) > 15 or (cell[0] == "0" and cell != "0")) for cell in filled
    ):
        return "text"
    numeric = sum(map(is_number, filled))
    if filled and numeric == len(filled):
        return "numbers"
    return "mostly numbers" if 2 * numeric > len(filled) else "text"


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 60 else text[:59] + "…"
