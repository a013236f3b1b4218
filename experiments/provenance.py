"""The record of how a study's stimuli were made.

It holds only what happened. What is true now, such as whether a design is balanced, is computed
from the stored items.
"""

from typing import Any, TypedDict


class StoredFile(TypedDict):
    """A table that a researcher gave the study."""

    kind: str  # a key of the task's uploads, or gold
    name: str
    rows: int


class Provenance(TypedDict, total=False):
    """What `Study.provenance` may hold. A task may add keys of its own."""

    preset: str
    planned_size: int  # the preset's number of materials
    cloned_from: str
    demo: bool
    generated: dict[str, Any]  # the corpus, settings and counts of the task's generator
    built_with: dict[str, int]  # the settings from which a task last built all its items
    files: list[StoredFile]
    withdrawn: int  # materials, during collection
    item_columns: list[str]  # the names of the researcher's own columns, in their files' order
    stimulus_columns: list[str]
    gold_corpus: str  # where gold was last proposed from
    materials: str  # a remark on the materials, for readers
    gold: str  # a remark on the gold, for readers


def without_stimuli(provenance: Provenance, *kinds: str) -> Provenance:
    """What is still so when every stimulus, from files of these kinds too, has been removed."""
    lasting = provenance.copy()
    lasting.pop("generated", None)
    lasting.pop("built_with", None)
    lasting.pop("withdrawn", None)
    lasting.pop("item_columns", None)
    lasting.pop("stimulus_columns", None)
    return without_files(lasting, *kinds)


def without_files(provenance: Provenance, *kinds: str) -> Provenance:
    """The record without the files of these kinds, whose rows have left the study."""
    files = [file for file in provenance.get("files", []) if file["kind"] not in kinds]
    return {**provenance, "files": files}
