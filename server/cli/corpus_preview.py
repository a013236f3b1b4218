"""`corpus preview`: show how files would be read, without storing them."""

from typing import Any

from click import command

from phraselab.corpus.preview import preview
from server.cli._options import CommandLine
from server.cli._reading import reading_parameters, reading_settings


@command()
@reading_parameters
def run(options: CommandLine) -> dict[str, Any]:
    return preview(options.paths, reading_settings(options))


def describe(result: dict[str, Any]) -> str:
    lines = []
    for document in result["documents"]:
        lines.append("{name}: {format}, {encoding}".format(**document))
        for written, sentence in zip(document["written"], document["sentences"], strict=True):
            lines.append(f"  {written[:300]}")
            lines.append("    " + " ".join("{form}/{lemma}/{tag}".format(**t) for t in sentence))
    return "\n".join(lines + result["notes"])
