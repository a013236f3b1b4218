from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from corpora.library import find_corpus
from corpora.spaces.work import export_file
from jobs.run import terminal_run

HELP = "Write a corpus's space in word2vec text format"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".gz compresses")


def run(options: Namespace) -> dict[str, Any]:
    return export_file(terminal_run(), find_corpus(options.corpus), options.out)
