"""`corpus list`: list the stored corpora."""

from typing import Any

from click import command

from corpora.models import Corpus
from server.cli._options import CommandLine


@command()
def run(options: CommandLine) -> dict[str, Any]:
    return {"corpora": list(Corpus.objects.values("name", "ready", "tokens", "sentences"))}


def describe(result: dict[str, Any]) -> str:
    ready = "{name}: {tokens:,} tokens, {sentences:,} sentences"
    lines = [(ready if c["ready"] else "{name}: unfinished").format(**c) for c in result["corpora"]]
    return "\n".join(lines) or "There are no corpora yet."
