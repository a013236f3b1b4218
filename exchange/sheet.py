"""A table of the package: its rows, and what the descriptor and the codebook say about it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from phraselab.tables.writing import Batches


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
    batches: Batches  # as from `in_batches(rows)`; read once, after those of the sheets before it
    key: str = ""
    references: dict[str, str] = field(default_factory=dict)  # column -> the sheet it is the key of
