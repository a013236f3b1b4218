from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from corpora.models import Corpus
from corpora.spaces.work import export_file
from jobs.run import terminal_run
from server.cli._corpus import on_corpus

HELP = "Write a corpus's space in word2vec text format"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".gz compresses")


@on_corpus
def run(options: Namespace, corpus: Corpus) -> dict[str, Any]:
    return export_file(terminal_run(), corpus, options.out)
