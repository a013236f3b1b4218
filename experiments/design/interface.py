"""What a task's `design` module provides, as `DESIGN`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import QuerySet
from django.forms import Form

from experiments.changes import Changed, Outcome
from experiments.design import plain_items
from experiments.models import Gold, Item, Study
from experiments.provenance import StoredFile
from experiments.registry import task_named
from experiments.storage.copying import Ids
from experiments.storage.discarding import discard_real_items
from experiments.storage.edits import Edit, editing
from jobs.run import Run
from phraselab.tables import Table
from phraselab.tables.mapping import Field

OPTIONAL_SETTINGS = ("corpus", "fixed_sides")


@dataclass(frozen=True)
class Upload:
    """One kind of table that a study accepts."""

    title: str
    about: str
    fields: Sequence[Field]
    # Gets the table, with `fields` under their names before its other columns, and the name given
    # to it if `named`.
    take: Callable[[Study, Table, str], Outcome]
    page: str = "study-design"  # where its rows are then seen
    named: bool = False
    lasting: bool = False  # it outlives the removal of every stimulus
    is_long: Callable[[Study], bool] = lambda study: False  # even from a small file
    kind: str = "gold"  # its key among the task's uploads, which `TaskDesign` fills in

    def store(self, study: Study, table: Table, name: str) -> Outcome:
        """Store the table's rows, and record where they came from."""
        with editing(study) as edit:
            outcome = self.take(study, table, name)
            if outcome.count:
                file = StoredFile(kind=self.kind, name=table.name, rows=outcome.count)
                edit.record(files=[*study.provenance.get("files", []), file])
        return outcome


@dataclass(frozen=True)
class Check:
    """One line of the checklist before a study opens."""

    level: str  # good; warn; or bad, which keeps the study from opening
    text: str
    page: str  # the name of the page that changes it
    query: str = ""


@dataclass(frozen=True)
class Preset:
    """Settings for a new study to start from."""

    title: str
    about: str
    size: int = 0  # how many materials to generate
    protocol: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class TaskDesign:
    """A task's names, files and gold, and the functions that change its design.

    The defaults are those of a task without gold whose materials are simply its items.
    """

    presets: dict[str, Preset]
    uploads: dict[str, Upload]
    item_name: str = "item"
    material_name: str = "item"
    overlap: int = 1
    # Which of `uploads` a command's file of items is, judging by its columns; "" for the first.
    kind_of_items: Callable[[Table], str] = lambda table: ""

    # A form for `Study.options`; see `experiments.design.options`.
    options: type[Form] | None = None
    fixed_options: Collection[str] = ()  # those that may change only while the design may
    flat_options: Collection[str] = ()  # whole numbers that the API also has as fields of a study

    gold_about: str = ""
    gold_fields: Sequence[Field] = ()  # without these, it takes no file of gold
    read_gold: Callable[[Study, Table], list[Gold]] = lambda study, table: []
    why_no_proposals: Callable[[Study], str] = lambda study: "This task's gold is not proposed."
    propose_gold: Callable[[Run, Study, int], Outcome] | None = None  # given how many
    # Unsaved items from approved gold: as many as asked for training, if the gold can spare
    # them, and the hidden ones. The last argument is the texts that are struck out.
    known_items: (
        Callable[[Study, Sequence[Gold], int, Collection[str]], tuple[list[Item], list[Item]]]
        | None
    ) = None
    judged: Callable[[Study], Iterable[str]] = plain_items.judged  # texts that cannot be gold

    # The texts that items are made of, each with a `text` and a `struck`, and what changes them.
    materials: Callable[[Study], QuerySet] = plain_items.materials
    # Given their ids, these strike out or restore them before collection, or withdraw them in it.
    strike: Callable[[Edit, Sequence[int], bool], Changed] = plain_items.strike
    withdraw: Callable[[Edit, Sequence[int]], Changed] = plain_items.withdraw
    # Removes them all, with the items.
    clear: Callable[[Edit], object] = discard_real_items
    # Removes what only the items with these ids use; the last argument is the items still held.
    forget: Callable[[Edit, Collection[int], Collection[int]], None] = lambda edit, ids, held: None
    # Copies them from one study to another, and says how the items' links to them are to change.
    copy_materials: Callable[[Study, Study], dict[str, Ids]] = lambda original, study: {}
    # Given the names of the changed settings, with their former values; returns notes.
    follow_settings: Callable[[Edit, Mapping[str, Any]], list[str]] = lambda edit, former: []
    materials_page: str = "study-design"  # lists them; with ?show=sensitive, the sensitive ones

    checks: Callable[[Study], list[Check]] = lambda study: []  # before a design with items opens
    facts: Callable[[Study], dict[str, Any]] = lambda study: {}  # what it now is, for exports

    tabs: Sequence[tuple[str, str]] = ()  # the design's pages, as URL name and title
    result_tabs: Sequence[tuple[str, str]] = ()  # likewise, its own pages beside the findings
    settings: Collection[str] = ()  # which of the study's OPTIONAL_SETTINGS it uses
    list_upload: str = ""  # which of `uploads` is a plain list, whose column a command may name
    is_outdated: Callable[[Study], bool] = lambda study: False  # must be rebuilt before opening

    def __post_init__(self) -> None:
        self.uploads.update({kind: replace(each, kind=kind) for kind, each in self.uploads.items()})


def design_of(task: str) -> TaskDesign:
    """The design of the task with this key."""
    return task_named(task).part("design").DESIGN
