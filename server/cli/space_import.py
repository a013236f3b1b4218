from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from corpora.library import find_corpus
from corpora.spaces import files, work
from jobs.run import terminal_run
from phraselab.semantics.settings import COUNTING
from server.cli._space import add_settings, chosen_settings, describe_space

HELP = "Replace a corpus's space with vectors in word2vec text format"
describe = describe_space


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS")
    parser.add_argument("file", type=Path, metavar="FILE")
    add_settings(parser, leave_out=COUNTING)


def run(options: Namespace) -> dict[str, Any]:
    corpus = find_corpus(options.corpus)
    work.import_file(terminal_run(), corpus, options.file, chosen_settings(options))
    return files.require_space(corpus)
