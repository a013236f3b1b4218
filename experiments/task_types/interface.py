"""What the experiments app needs to know about a kind of task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from experiments.editing import Outcome
from experiments.models import Gold, Item, Study
from phraselab.tables import Table
from phraselab.tables.mapping import Field


@dataclass(frozen=True)
class Upload:
    """One kind of table that a study accepts."""

    title: str
    about: str
    fields: list[Field]
    # Gets the table under the names of `fields`, and the name given to it if `named`.
    store: Callable[[Study, Table, str], Outcome]
    page: str = "study-design"  # where its rows are then seen
    others: bool = False  # whether the remaining columns are wanted too
    named: bool = False


@dataclass(frozen=True)
class Preset:
    title: str
    about: str
    size: int  # phrases or sentences to generate
    protocol: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class TaskType:
    item_name: str
    material_name: str
    overlap: int
    presets: dict[str, Preset]
    uploads: dict[str, Upload]
    # Which of `uploads` a file of items is, judging by its columns.
    kind_of_items: Callable[[Table], str]

    gold_about: str
    gold_fields: list[Field]
    read_gold: Callable[[Study, Table], list[Gold]]
    propose_gold: str  # a step for `background`, dotted because it loads NumPy
    # Unsaved items from approved gold: as many as asked for training, if the gold can spare
    # them, and the hidden ones.
    known_items: Callable[[Study, Sequence[Gold], int], tuple[list[Item], list[Item]]]

    # The phrases or sentences, each with a `text` and a `struck`, and what changes them.
    materials: Callable[[Study], QuerySet]
    strike: Callable[..., Outcome]
    withdraw: Callable[..., Outcome]
    clear: Callable[[Study], None]
