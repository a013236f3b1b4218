from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from corpora.models import Corpus
from corpora.spaces import files, work
from jobs.run import terminal_run
from server.cli._corpus import on_corpus
from server.cli._space import add_settings, chosen_settings, describe_space

HELP = "Build a corpus's semantic space, with its composition models"
describe = describe_space


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS")
    add_settings(parser)


@on_corpus
def run(options: Namespace, corpus: Corpus) -> dict[str, Any]:
    settings = chosen_settings(options)
    work.build(terminal_run(), corpus_id=corpus.pk, settings=asdict(settings))
    return files.require_space(corpus)
