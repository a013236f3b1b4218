"""Tables of results, declared column by column: each heading beside the way its cells are spelt."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from common.templatetags.workbench import fixed, p_value, percent, significant
from modeling.presentation import ResultTable, between

Spelling = Callable[[Any], str]


class TableColumn(NamedTuple):
    """A heading, and the function that gives a row's cell under it."""

    heading: str
    cell: Spelling
    is_text: bool = False  # such columns come first, and align left


def table_of(rows: Iterable[Any], *columns: TableColumn) -> ResultTable:
    """The table with these columns."""
    cells = [[column.cell(row) for column in columns] for row in rows]
    headings = [column.heading for column in columns]
    return ResultTable(headings, cells, sum(column.is_text for column in columns))


def words(heading: str, key: str, spell: Spelling = str) -> TableColumn:
    """A column of the text that each row has under `key`."""
    return TableColumn(heading, lambda row: spell(row[key]), is_text=True)


def number(heading: str, key: str, decimals: int = 2) -> TableColumn:
    """A column of numbers with so many decimals."""
    return TableColumn(heading, lambda row: fixed(row.get(key), decimals))


def whole(heading: str, key: str) -> TableColumn:
    """A column of whole numbers."""
    return number(heading, key, 0)


def digits(heading: str, key: str) -> TableColumn:
    """A column of numbers to three significant digits, for when their scale is not known."""
    return TableColumn(heading, lambda row: significant(row[key]))


def share(heading: str, key: str, decimals: int = 1) -> TableColumn:
    """A column of shares, as percentages."""
    return TableColumn(heading, lambda row: percent(row[key], decimals))


def interval(
    spell: Spelling = fixed, prefix: str = "", heading: str = "95% interval"
) -> TableColumn:
    """A column of intervals, as `between` gives them."""
    return TableColumn(heading, lambda row: between(row, spell, prefix))


P = TableColumn("p", lambda row: p_value(row["p"]))
HOLM_P = TableColumn("Holm p", lambda row: p_value(row["p_holm"]))
