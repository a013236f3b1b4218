from argparse import ArgumentParser, Namespace
from typing import Any

from phraselab.corpus.preview import preview
from server.cli._reading import add_reading_arguments, reading_settings

HELP = "Show how files would be read, without storing them"
NEEDS_DATABASE = False


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser)


def run(options: Namespace) -> dict[str, Any]:
    return preview(options.paths, reading_settings(options))


def describe(result: dict[str, Any]) -> str:
    lines = []
    for document in result["documents"]:
        lines.append("{name}: {format}, {encoding}".format(**document))
        for written, sentence in zip(document["written"], document["sentences"], strict=True):
            lines.append(f"  {written[:300]}")
            lines.append("    " + " ".join("{form}/{lemma}/{tag}".format(**t) for t in sentence))
    return "\n".join(lines + result["notes"])
