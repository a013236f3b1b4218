"""The command `study import`."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any

from click import Choice, argument, command, option

from corpora.library import find_corpus
from exchange.imports.columns import import_fields
from exchange.imports.options import DAY_FIRST, PEOPLE, TIME_UNITS, Options
from exchange.imports.reading import read_rows
from exchange.imports.storing import store_rows
from experiments.lifecycle.unseen import building
from experiments.models import State, Study
from experiments.registry import all_tasks
from jobs.run import terminal_run
from phraselab.errors import InputError
from phraselab.tables import Table, read_table
from phraselab.tables.mapping import names_of
from server.cli._options import CommandLine
from server.cli._reading import table_options, table_parameters


@command()
@argument("slug")
@argument("file", type=Path, help="a long table, CrowdFlower report or MTurk batch")
@option("--task", type=Choice(list(all_tasks())), help="create the study, with this task")
@option("--corpus", metavar="NAME", help="for a new study's predictors")
@option(
    "--map",
    multiple=True,
    metavar="FIELD=COLUMN",
    help="say which column is which, as in chosen=answer; # stands for a number",
)
@option("--dates", type=Choice(DAY_FIRST), default="auto", help="what 4/12/2024 means")
@option("--codes", default="", help="what they mean, as in f=left,j=right,0=tie")
@option("--time-unit", type=Choice(TIME_UNITS), help="of response times")
@option(
    "--people",
    type=Choice(PEOPLE),
    help="whether ids that the study has met are new people, the same ones in a later "
    "report, or the same ones retested",
)
@option("--model", metavar="NAME", help="the language model that gave these answers, not people")
@option("--replace", type=int, metavar="NUMBER", help="the import that it corrects")
@table_parameters
def run(options: CommandLine) -> dict[str, Any]:
    if wrong := [entry for entry in options.map if "=" not in entry]:
        raise InputError(f"--map takes FIELD=COLUMN, such as chosen=answer, not “{wrong[0]}”.")
    columns = dict(entry.split("=", 1) for entry in options.map)
    study = Study.objects.filter(slug=options.slug).first()
    if not study and not options.task:
        raise InputError(f"There is no study called “{options.slug}”; --task creates it.")
    task = study.task if study else options.task
    corpus = study.corpus and study.corpus.name if study else options.corpus
    if options.task not in (None, task) or options.corpus not in (None, corpus):
        raise InputError(f"“{options.slug}” already exists, with another task or corpus.")
    expect = [*names_of(import_fields(task)), *columns.values()]
    table = read_table(options.file, expect=expect, **table_options(options))
    given = {field.name: getattr(options, field.name) for field in fields(Options)}
    reading = Options(**{name: value for name, value in given.items() if value is not None})
    with nullcontext(study) if study else _new_study(options, table) as into:
        rows = read_rows(into, table, columns, reading)
        del table  # a million rows' cells fill 150 MB
        return store_rows(study=into, rows=rows, run=terminal_run())


def _new_study(options: CommandLine, table: Table) -> AbstractContextManager[Study]:
    """A refused file leaves no empty study behind."""
    return building(
        slug=options.slug,
        task=options.task,
        overlap=1,
        state=State.CLOSED,
        corpus=find_corpus(options.corpus) if options.corpus else None,
        simulated=table.has("simulated") and any(table.flags("simulated")),
    )
