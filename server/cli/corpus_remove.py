"""`corpus remove`: remove a corpus that no study uses, with its space."""

from typing import Any

from click import argument, command

from corpora.library import find_corpus, remove_corpus
from server.cli._options import CommandLine


@command()
@argument("name")
def run(options: CommandLine) -> dict[str, Any]:
    remove_corpus(corpus=find_corpus(options.name, ready=False))
    return {"removed": options.name}
