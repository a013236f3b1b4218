"""`study create`: make a study from a file of phrases, pairs or candidate sets."""

import sys
from pathlib import Path
from typing import Any

from click import Choice, argument, command, option

from corpora.library import find_corpus
from experiments.design.uploads import read_gold, read_items
from experiments.lifecycle.states import set_state
from experiments.lifecycle.summary import summarise
from experiments.lifecycle.unseen import building
from experiments.models import State
from experiments.registry import all_tasks
from phraselab.errors import InputError
from server.cli._options import CommandLine
from server.cli._reading import table_options, table_parameters


@command()
@argument("slug", help="its name in links: letters, digits, - and _")
@option("--task", required=True, type=Choice(list(all_tasks())))
@option(
    "--items",
    required=True,
    type=Path,
    metavar="FILE",
    help="phrases; [prompt,] left, right; or source, candidate, methods",
)
@option("--column", help="the phrase column's name or number, if not the first")
@option("--gold", type=Path, metavar="FILE", help="phrase, label; or source, paraphrase")
@option("--corpus", metavar="NAME", help="the corpus that supplies the predictors")
@option("--overlap", type=int, metavar="N", help="answers per item (forced choice 1, rank two 5)")
@option(
    "--fixed-sides",
    is_flag=True,
    help="keep ready pairs on their sides, as for Yes and No (default: both orders equally)",
)
@option("--open", is_flag=True, help="open it to annotators at once")
@option("--title", default="")
@option("--seed", type=int, default=1, metavar="N", help="fixes the pairing (default 1)")
@option("--per-side", type=int, default=5, metavar="N", help="showings on each side (default 5)")
@option("--cap", type=int, default=1000, metavar="N", help="most answers per person (default 1000)")
@option("--session-length", type=int, metavar="N", help="answers in one paid batch")
@option("--practice", type=int, default=0, metavar="N", help="practice trials; needs --gold")
@option("--quiz", type=int, default=0, metavar="N", help="entry quiz questions; needs --gold")
@table_parameters
def run(options: CommandLine) -> dict[str, Any]:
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
        per_side=options.per_side,
        protocol={
            "cap": options.cap,
            "session_length": options.session_length,
            "practice_trials": options.practice,
            "quiz_trials": options.quiz,
        },
        fixed_sides=options.fixed_sides,
    ) as study:
        notes = [
            note
            for upload, table in files
            for note in (*table.notes, *upload.store(study, table, "").notes)
        ]
        summary = summarise(study)
        if options.gold and not summary["gold"]:
            raise InputError(f"{options.gold.name} needs both acceptable and deviant phrases.")
        if options.open:
            set_state(study=study, state=State.OPEN)
    if options.json:  # a script's log should show them too
        print(*notes, sep="\n", end="\n" if notes else "", file=sys.stderr)
    return summary | {"state": study.state, "notes": notes}
