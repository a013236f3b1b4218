from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from corpora.library import find_corpus
from corpora.sentences.work import propose_register
from jobs.run import terminal_run
from phraselab.tables import write_table

HELP = "Propose a register of lemmas, to edit and give to `sentences generate`"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    parser.add_argument("--size", type=int, default=300, metavar="N", help="lemmas (300)")


def run(options: Namespace) -> dict[str, Any]:
    lemmas = propose_register(terminal_run(), find_corpus(options.corpus), options.size)
    write_table(options.out, ["lemma"], ([lemma] for lemma in lemmas))
    return {"lemmas": len(lemmas)}
