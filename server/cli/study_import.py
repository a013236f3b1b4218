from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from django.db import transaction

from corpora.library import find_corpus
from exchange.imports.columns import DAY_FIRST, import_fields
from exchange.imports.storing import import_judgments
from experiments.models import State, Study, Task
from experiments.studies import create_study
from jobs.run import terminal_run
from phraselab.errors import InputError
from phraselab.tables import Table, read_table
from phraselab.tables.mapping import names_of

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
    table = read_table(options.file, expect=[*names_of(import_fields(task)), *columns.values()])

    def add_to(study: Study) -> dict[str, Any]:
        return import_judgments(
            study=study,
            table=table,
            columns=columns,
            day_first=DAY_FIRST[options.dates],
            progress=terminal_run().progress,
        )

    if study:
        return add_to(study)
    with transaction.atomic():  # a refused file leaves no empty study behind
        return add_to(_new_study(options, table))


def _new_study(options: Namespace, table: Table) -> Study:
    return create_study(
        slug=options.slug,
        task=options.task,
        overlap=1,
        state=State.CLOSED,
        corpus=find_corpus(options.corpus) if options.corpus else None,
        simulated=table.has("simulated") and any(table.flags("simulated")),
    )
