from argparse import ArgumentParser, Namespace
from typing import Any

from corpora.library import find_corpus, remove_corpus

HELP = "Remove a corpus that no study uses, with its space"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")


def run(options: Namespace) -> dict[str, Any]:
    remove_corpus(corpus=find_corpus(options.name, ready=False))
    return {"removed": options.name}
