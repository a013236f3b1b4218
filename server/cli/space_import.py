from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from corpora.models import Corpus
from corpora.spaces import files, work
from jobs.run import terminal_run
from phraselab.semantics.settings import COUNTING
from server.cli._corpus import on_corpus
from server.cli._reading import add_encoding_argument
from server.cli._space import add_settings, chosen_settings, describe_space

HELP = "Replace a corpus's space with vectors in word2vec text format"
describe = describe_space


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS")
    parser.add_argument("file", type=Path, metavar="FILE")
    add_encoding_argument(parser)
    add_settings(parser, leave_out=COUNTING)


@on_corpus
def run(options: Namespace, corpus: Corpus) -> dict[str, Any]:
    work.import_file(
        terminal_run(), corpus, options.file, chosen_settings(options), encoding=options.encoding
    )
    return files.require_space(corpus)
