"""`space build`: build a corpus's semantic space, with its composition models."""

from typing import Any

from click import argument, command

from corpora.models import Corpus
from corpora.spaces import computing, files
from jobs.run import terminal_run
from server.cli._corpus import on_corpus
from server.cli._options import CommandLine
from server.cli._space import chosen_settings, describe_space, space_options

describe = describe_space


@command()
@argument("corpus")
@space_options()
@on_corpus
def run(options: CommandLine, corpus: Corpus) -> dict[str, Any]:
    settings = chosen_settings(options)
    computing.build(terminal_run(), corpus, settings)
    return files.require_space(corpus)
