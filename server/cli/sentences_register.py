from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from corpora.models import Corpus
from corpora.sentences.work import propose_register
from jobs.run import terminal_run
from phraselab.tables import write_table
from server.cli._corpus import on_corpus

HELP = "Propose a register of lemmas, to edit and give to `sentences generate`"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    parser.add_argument("--size", type=int, default=300, metavar="N", help="lemmas (300)")


@on_corpus
def run(options: Namespace, corpus: Corpus) -> dict[str, Any]:
    lemmas = propose_register(terminal_run(), corpus, options.size)
    write_table(options.out, ["lemma"], ([lemma] for lemma in lemmas))
    return {"lemmas": len(lemmas)}
