"""A table of the package: its rows, and what the descriptor and the codebook say about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Column(NamedTuple):
    name: str
    type: type
    meaning: str
    last: bool = False  # of a task's columns: it follows those that all tasks have


@dataclass
class Sheet:
    name: str
    description: str
    columns: list[Column]
    rows: Iterable[Sequence[Any]]  # read once, after the rows of the sheets before it
    key: str = ""
    references: dict[str, str] = field(default_factory=dict)  # column -> the sheet it is the key of
