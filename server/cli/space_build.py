from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from corpora.library import find_corpus
from corpora.spaces import files, work
from jobs.run import terminal_run
from server.cli._space import add_settings, chosen_settings, describe_space

HELP = "Build a corpus's semantic space, with its composition models"
describe = describe_space


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS")
    add_settings(parser)


def run(options: Namespace) -> dict[str, Any]:
    corpus, settings = find_corpus(options.corpus), chosen_settings(options)
    work.build(terminal_run(), corpus_id=corpus.pk, settings=asdict(settings))
    return files.require_space(corpus)
