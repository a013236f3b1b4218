"""`space export`: write a corpus's space in word2vec text format."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from corpora.models import Corpus
from corpora.spaces.computing import export_file
from jobs.run import terminal_run
from server.cli._corpus import on_corpus
from server.cli._options import CommandLine


@command()
@argument("corpus")
@option("--out", type=Path, required=True, metavar="FILE", help=".gz compresses")
@on_corpus
def run(options: CommandLine, corpus: Corpus) -> dict[str, Any]:
    return export_file(terminal_run(), corpus, options.out)
