"""The command `study import`."""

from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any

from corpora.library import find_corpus
from exchange.imports.columns import import_fields
from exchange.imports.options import DAY_FIRST, PEOPLE, TIME_UNITS, Options
from exchange.imports.reading import read_rows
from exchange.imports.storing import store_rows
from experiments.models import State, Study, Task
from experiments.unseen import building
from jobs.run import terminal_run
from phraselab.errors import InputError
from phraselab.tables import Table, read_table
from phraselab.tables.mapping import names_of
from server.cli._reading import add_table_arguments, table_options

HELP = "Import judgments that were collected elsewhere"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("slug")
    parser.add_argument("file", type=Path, help="a long table, CrowdFlower report or MTurk batch")
    parser.add_argument("--task", choices=Task.values, help="create the study, with this task")
    parser.add_argument("--corpus", metavar="NAME", help="for a new study's predictors")
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help="say which column is which, as in chosen=answer; # stands for a number",
    )
    parser.add_argument("--dates", choices=DAY_FIRST, default="auto", help="what 4/12/2024 means")
    parser.add_argument("--codes", default="", help="what they mean, as in f=left,j=right,0=tie")
    parser.add_argument("--time-unit", choices=TIME_UNITS, default="", help="of response times")
    parser.add_argument(
        "--people",
        choices=PEOPLE,
        default="",
        help="whether ids that the study has met are new people, the same ones in a later "
        "report, or the same ones retested",
    )
    parser.add_argument("--replace", type=int, metavar="NUMBER", help="the import that it corrects")
    add_table_arguments(parser)


def run(options: Namespace) -> dict[str, Any]:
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
    reading = Options(**{field.name: getattr(options, field.name) for field in fields(Options)})
    with nullcontext(study) if study else _new_study(options, table) as into:
        rows = read_rows(into, table, columns, reading)
        del table  # a million rows' cells fill 150 MB
        return store_rows(study=into, rows=rows, run=terminal_run())


def _new_study(options: Namespace, table: Table) -> AbstractContextManager[Study]:
    """A refused file leaves no empty study behind."""
    return building(
        slug=options.slug,
        task=options.task,
        overlap=1,
        state=State.CLOSED,
        corpus=find_corpus(options.corpus) if options.corpus else None,
        simulated=table.has("simulated") and any(table.flags("simulated")),
    )
