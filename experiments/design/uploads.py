"""The tables that a study accepts, for pages, the API and commands alike."""

from pathlib import Path
from typing import Any

from common.staging import Staged
from experiments.changes import Outcome
from experiments.design.gold import add_gold
from experiments.design.interface import Upload, design_of
from experiments.design.steps import Step, take_step
from experiments.models import Study
from experiments.registry import all_tasks
from jobs.models import Job
from jobs.run import Run
from phraselab.errors import InputError
from phraselab.tables import Table, read_table
from phraselab.tables.mapping import apply_mapping, choose, names_of
from phraselab.tables.reading import read_further_table

SMALL_BYTES = 50_000


def uploads_for(task: str) -> dict[str, Upload]:
    """The kinds of file that a study of this task takes."""
    kind = design_of(task)
    if not kind.gold_fields:
        return kind.uploads

    def store_gold(study: Study, table: Table, name: str) -> Outcome:
        return add_gold(study=study, gold=kind.read_gold(study, table))

    gold = Upload(
        "Upload gold",
        kind.gold_about,
        kind.gold_fields,
        store_gold,
        page="study-gold",
        lasting=True,
    )
    return {**kind.uploads, "gold": gold}


def upload_kinds() -> list[str]:
    """Every kind of file that some task takes."""
    return list(dict.fromkeys(kind for task in all_tasks() for kind in uploads_for(task)))


def read_items(
    task: str, path: Path, column: str | None = None, **options: Any
) -> tuple[Upload, Table]:
    """A command's file of items: what it holds, and its table under the expected names.

    `column` names or numbers the column of a plain list; `options` are those of `read_table`.
    """
    uploads = uploads_for(task)
    expected = [name for upload in uploads.values() for name in names_of(upload.fields)]
    table = read_table(path, expect=[column or "", *expected], **options)
    plain_list = uploads.get(design_of(task).list_upload)
    headed = not plain_list or table.has(plain_list.fields[0].name)
    if len(table.columns) == 1 and table.find(*expected) and not headed:
        # A list may begin with a word, such as "left", that names a column only beside others.
        table = read_table(path, expect=[column or ""], **options)
    if column and plain_list:
        upload, chosen = plain_list, choose(table, plain_list.fields[0], column)
    else:
        upload, chosen = uploads[design_of(task).kind_of_items(table) or next(iter(uploads))], {}
    return upload, apply_mapping(table, upload.fields, chosen, others=table.has_header)


def read_gold(task: str, path: Path, **options: Any) -> tuple[Upload, Table]:
    """A command's file of gold, under the expected names."""
    if not (upload := uploads_for(task).get("gold")):
        raise InputError(f"A {task} study takes no separate file of gold.")
    table = read_further_table(path, expect=names_of(upload.fields), **options)
    return upload, apply_mapping(table, upload.fields, {})


def store_upload(
    *,
    study: Study,
    user: Any,
    kind: str,
    upload: Staged,
    header: bool | None,
    mapping: dict[str, str],
    name: str = "",
    encoding: str | None = None,
) -> Outcome | Job:
    """Store an uploaded file under a mapping of its columns: by a job, if it is large."""
    accepted = uploads_for(study.task)
    if kind not in accepted:
        raise InputError(f"A {study.task} study takes these files: {', '.join(accepted)}.")
    # Only a plain file's size tells how much it holds.
    plain = upload.name.lower().endswith((".csv", ".tsv", ".txt"))
    small = plain and upload.path.stat().st_size < SMALL_BYTES
    return take_step(
        Step(
            store_step,
            kind=kind,
            upload=upload.token,
            header=header,
            encoding=encoding,
            mapping=mapping,
            name=name,
        ),
        study=study,
        user=user,
        title=f"Adding {upload.name[:100]}",
        long=not small or accepted[kind].is_long(study),
        page=accepted[kind].page,
    )


def store_step(
    run: Run,
    study: Study,
    *,
    kind: str,
    upload: str,
    header: bool | None,
    mapping: dict[str, str],
    name: str,
    encoding: str | None = None,
) -> Outcome:
    """Read a staged file and store what it holds."""
    staged, wanted = Staged(upload), uploads_for(study.task)[kind]
    run.progress(0.05, "Reading the file")
    expect = [*names_of(wanted.fields), *mapping.values()]
    table = read_table(staged.path, staged.name, header=header, encoding=encoding, expect=expect)
    table = apply_mapping(table, wanted.fields, mapping, others=table.has_header)
    run.progress(0.3, f"Storing {len(table):,} rows")
    outcome = wanted.store(study, table, name)
    outcome.notes[:0] = table.notes
    return outcome
