from argparse import ArgumentParser, Namespace
from typing import Any

from corpora.models import Corpus

HELP = "List the stored corpora"


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> dict[str, Any]:
    return {"corpora": list(Corpus.objects.values("name", "ready", "tokens", "sentences"))}


def describe(result: dict[str, Any]) -> str:
    ready = "{name}: {tokens:,} tokens, {sentences:,} sentences"
    lines = [(ready if c["ready"] else "{name}: unfinished").format(**c) for c in result["corpora"]]
    return "\n".join(lines) or "There are no corpora yet."
