"""Reading answers that name several of their options, by their texts or by their positions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from common.phrasing import quoted
from exchange.imports.options import Options, Unclear
from exchange.imports.questions import Question
from phraselab.tables import Table


@contextmanager
def naming_the_row(table: Table, row: int) -> Iterator[None]:
    """Turn a ValueError in the block into an error about this row of the file."""
    try:
        yield
    except ValueError as problem:
        raise table.error(row, str(problem)) from None


def is_texts(value: Any) -> bool:
    """Whether a value from JSON is a list of texts that can be stored."""
    return isinstance(value, list) and all(
        isinstance(text, str) and text.strip() and "\0" not in text for text in value
    )


def first_position(
    table: Table,
    questions: list[Question],
    picked: Mapping[int, Sequence[str]],
    options: Options,
    notes: list[str],
    noun: str,
) -> int | None:
    """The number of the first option, 0 or 1; None if the cells `picked` in each row are texts."""
    cells = [(cell, questions[row]) for row, pair in picked.items() for cell in pair]
    numbers = all(cell.isdecimal() and len(cell) < 4 and each.ordered for cell, each in cells)
    if not numbers or all(cell in question.options for cell, question in cells):
        return None
    told = options.meanings(("first",))
    fitting = [
        base
        for base in (0, 1)
        if (
            str(base) in told
            if told
            else all(0 <= int(cell) - base < len(each.options) for cell, each in cells)
        )
    ]
    if len(fitting) != 1:
        raise Unclear(
            f"{table.name}: the picks are numbers. Is the first {noun} 0 or 1?",
            codes="0=first or 1=first",
        )
    notes.append(f"Read {fitting[0]} as the first {noun}.")
    return fitting[0]


def position(cell: str, question: Question, base: int | None, noun: str) -> int:
    """The index of the option that a cell names, given the `first_position`."""
    if base is not None and cell.isdecimal() and 0 <= int(cell) - base < len(question.options):
        return int(cell) - base
    if cell in question.options:
        return question.options.index(cell)
    where = f"for {quoted(question.source)}" if question.source else "of this row"
    raise ValueError(f"{quoted(cell)} is not a {noun} {where}.")
