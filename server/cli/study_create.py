"""`study create`: make a study from a file of its materials."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from click import Choice, argument, command, option
from django.forms import BooleanField

from corpora.library import find_corpus
from experiments.design.interface import design_of
from experiments.design.options import option_fields
from experiments.design.uploads import read_gold, read_items, uploads_for
from experiments.lifecycle.states import set_state
from experiments.lifecycle.summary import summarise
from experiments.lifecycle.unseen import building
from experiments.models import State
from experiments.registry import all_tasks, task_named
from experiments.texts import texts_for
from phraselab.errors import InputError
from server.cli._options import CommandLine, Decorator, together
from server.cli._reading import table_options, table_parameters

_OF_A_TASK = "task_option_"


def task_flags() -> Decorator:
    """A flag for each option of each task."""
    flags = {}
    for task in all_tasks():
        for name, field in option_fields(task).items():
            flag, about = name.replace("_", "-"), f"{task}: {field.help_text or field.label}"
            if isinstance(field, BooleanField):
                flag = f"{flag}/--no-{flag}"
            flags[name] = option(f"--{flag}", f"{_OF_A_TASK}{name}", default=None, help=about)
    return together(*flags.values())


def columns_of_tasks(gold: bool) -> str:
    """For each task, the columns of its first kind of file, or of its gold."""
    fields = {
        task: design_of(task).gold_fields if gold else next(iter(uploads_for(task).values())).fields
        for task in all_tasks()
    }
    return "; ".join(
        f"{task}: {', '.join(field.name for field in each if field.required)}"
        for task, each in fields.items()
        if each
    )


def own_wording(task: str, given: Sequence[str]) -> dict[str, str]:
    """The texts that `--wording` sets, by name."""
    texts = {name: text for name, _, text in (each.partition("=") for each in given)}
    for name, text in texts.items():
        if name not in texts_for(task) or not text:
            names = ", ".join(task_named(task).part("wording").TEXTS)
            raise InputError(f"--wording {name}: write NAME=TEXT, with a name such as {names}.")
    return texts


@command()
@argument("slug", help="its name in links: letters, digits, - and _")
@option("--task", required=True, type=Choice(list(all_tasks())))
@option(
    "--items",
    required=True,
    type=Path,
    metavar="FILE",
    help=columns_of_tasks(gold=False),
)
@option("--column", help="in a plain list, the texts' column: its name or number")
@option("--gold", type=Path, metavar="FILE", help=columns_of_tasks(gold=True))
@option("--corpus", metavar="NAME", help="the corpus that supplies the predictors")
@option("--overlap", type=int, metavar="N", help="answers per item (default: the task's usual)")
@option(
    "--fixed-sides",
    is_flag=True,
    help="keep ready pairs on their sides, as for Yes and No (default: both orders equally)",
)
@option("--open", is_flag=True, help="open it to annotators at once")
@option("--title", default="")
@option(
    "--language", default="en", metavar="TAG", help="of the annotators' pages, such as de or he"
)
@option("--seed", type=int, default=1, metavar="N", help="fixes the pairing (default 1)")
@option("--cap", type=int, default=1000, metavar="N", help="most answers per person (default 1000)")
@option("--session-length", type=int, metavar="N", help="answers in one paid batch")
@option("--practice", type=int, default=0, metavar="N", help="practice trials; needs --gold")
@option("--quiz", type=int, default=0, metavar="N", help="entry quiz questions; needs --gold")
@option(
    "--wording",
    multiple=True,
    metavar="NAME=TEXT",
    help="a text that annotators see, such as question or instructions; may be repeated",
)
@task_flags()
@table_parameters
def run(options: CommandLine) -> dict[str, Any]:
    """Make the study, all of it or nothing."""
    corpus = find_corpus(options.corpus) if options.corpus else None
    files = [read_items(options.task, options.items, options.column, **table_options(options))]
    if options.gold:
        files.append(read_gold(options.task, options.gold, **table_options(options)))
    with building(
        slug=options.slug,
        task=options.task,
        title=options.title,
        corpus=corpus,
        overlap=options.overlap,
        seed=options.seed,
        protocol={
            "cap": options.cap,
            "language": options.language,
            "session_length": options.session_length,
            "practice_trials": options.practice,
            "quiz_trials": options.quiz,
            "texts": own_wording(options.task, options.wording),
        },
        fixed_sides=options.fixed_sides,
        options={
            name.removeprefix(_OF_A_TASK): value
            for name, value in vars(options).items()
            if name.startswith(_OF_A_TASK) and value is not None
        },
    ) as study:
        notes = [
            note
            for upload, table in files
            for note in (*table.notes, *upload.store(study, table, "").notes)
        ]
        summary = summarise(study)
        if options.gold and not summary["gold"]:
            about = design_of(study.task).gold_about
            raise InputError(f"{options.gold.name} makes no gold question. {about}")
        if options.open:
            set_state(study=study, state=State.OPEN)
    if options.json:  # a script's log should show them too
        print(*notes, sep="\n", end="\n" if notes else "", file=sys.stderr)
    return summary | {"state": study.state, "notes": notes}
