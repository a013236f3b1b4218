"""The tables that a study accepts, for pages, the API and commands alike."""

from pathlib import Path

from experiments.editing import Outcome
from experiments.gold import add_gold
from experiments.models import Study
from experiments.task_types.interface import Upload
from experiments.task_types.registry import TASK_TYPES
from phraselab.tables import Table, read_table
from phraselab.tables.mapping import apply_mapping, names_of


def uploads_for(task: str) -> dict[str, Upload]:
    kind = TASK_TYPES[task]

    def store_gold(study: Study, table: Table, name: str) -> Outcome:
        return add_gold(study=study, gold=kind.read_gold(study, table))

    gold = Upload("Upload gold", kind.gold_about, kind.gold_fields, store_gold, page="study-gold")
    return {**kind.uploads, "gold": gold}


def read_items(task: str, path: Path, column: str | None = None) -> tuple[Upload, Table]:
    """A command's file of items: what it holds, and its table under the expected names."""
    uploads = uploads_for(task)
    expected = [name for upload in uploads.values() for name in names_of(upload.fields)]
    table = read_table(path, expect=[column, *expected] if column else expected)
    if column and "phrases" in uploads:
        return uploads["phrases"], table.select({"phrase": column})
    upload = uploads[TASK_TYPES[task].kind_of_items(table)]
    return upload, apply_mapping(table, upload.fields, {})


def read_gold(task: str, path: Path) -> tuple[Upload, Table]:
    upload = uploads_for(task)["gold"]
    table = read_table(path, expect=names_of(upload.fields))
    return upload, apply_mapping(table, upload.fields, {})
