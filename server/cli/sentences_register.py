"""`sentences register`: propose a register of lemmas, to edit and give to `sentences generate`."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from corpora.models import Corpus
from corpora.sentences.computing import propose_register
from jobs.run import terminal_run
from phraselab.tables import write_table
from server.cli._corpus import on_corpus
from server.cli._options import CommandLine


@command()
@argument("corpus")
@option("--out", type=Path, required=True, metavar="FILE")
@option("--size", type=int, default=300, metavar="N", help="lemmas (300)")
@on_corpus
def run(options: CommandLine, corpus: Corpus) -> dict[str, Any]:
    lemmas = propose_register(terminal_run(), corpus, options.size)
    write_table(options.out, ["lemma"], ([lemma] for lemma in lemmas))
    return {"lemmas": len(lemmas)}
