"""`space import`: replace a corpus's space with vectors in word2vec text format."""

from pathlib import Path
from typing import Any

from click import argument, command

from corpora.models import Corpus
from corpora.spaces import computing, files
from jobs.run import terminal_run
from phraselab.semantics.settings import COUNTING
from server.cli._corpus import on_corpus
from server.cli._options import CommandLine
from server.cli._reading import encoding_option
from server.cli._space import chosen_settings, describe_space, space_options

describe = describe_space


@command()
@argument("corpus")
@argument("file", type=Path)
@encoding_option
@space_options(leave_out=COUNTING)
@on_corpus
def run(options: CommandLine, corpus: Corpus) -> dict[str, Any]:
    computing.import_file(
        terminal_run(), corpus, options.file, chosen_settings(options), encoding=options.encoding
    )
    return files.require_space(corpus)
