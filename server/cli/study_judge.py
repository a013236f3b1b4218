"""`study judge`: put a study's trials to a language model."""

import os
from pathlib import Path
from typing import Any

from click import FloatRange, IntRange, argument, command, option

from common.phrasing import counted
from exchange.imports.asking import Questioning, ask_model
from exchange.imports.options import model_name
from experiments.lifecycle.studies import find_study
from experiments.texts import LONGEST_TEXT
from jobs.run import terminal_run
from phraselab.decoding import find_encoding
from phraselab.errors import InputError
from phraselab.judge.endpoint import Endpoint
from server.cli._options import CommandLine
from server.cli._reading import encoding_option

KEY_VARIABLE = "PHRASELAB_JUDGE_KEY"


@command()
@argument("slug")
@option(
    "--endpoint",
    required=True,
    metavar="URL",
    help=f"of an OpenAI-compatible API, often ending in /v1; put any key in {KEY_VARIABLE}",
)
@option("--model", required=True, help="as the endpoint calls it")
@option("--name", help="what the results call it; by default the same")
@option("--instructions", type=Path, metavar="FILE", help="in place of the annotators'")
@encoding_option
@option("--temperature", type=FloatRange(0, 2), help="by default the endpoint's")
@option(
    "--items", type=IntRange(1), metavar="N", help="ask about only so many, answered ones first"
)
@option("--parallel", type=IntRange(1, 64), default=4, help="requests at a time")
@option("--timeout", type=FloatRange(0, min_open=True), default=120, help="seconds for a reply")
@option("--dry-run", is_flag=True, help="send nothing; count the trials and show the first")
def run(options: CommandLine) -> dict[str, Any]:
    """Ask about the trials that this model has not answered yet."""
    # A variable of its own, or a key that is set for one service would go to any endpoint.
    key = os.environ.get(KEY_VARIABLE, "").strip()
    endpoint = Endpoint(options.endpoint, options.model, key, options.temperature, options.timeout)
    if not (name := model_name(options.name or options.model)):
        raise InputError("Give the model a name.")
    instructions = (
        _instructions(options.instructions, options.encoding) if options.instructions else ""
    )
    questioning = Questioning(find_study(options.slug), name, instructions, options.items)
    if not options.dry_run:
        return ask_model(questioning, endpoint, options.parallel, terminal_run().progress)
    sizes = [len(trial.prompt.text) for trial in questioning.trials()]
    first = next((trial.prompt.text for trial in questioning.trials()), "")
    return {"trials": len(sizes), "characters": sum(sizes), "first": first}


def _instructions(path: Path, encoding: str) -> str:
    with path.open("rb") as file:
        data = file.read(4 * LONGEST_TEXT + 4)
    found = find_encoding(data, encoding)
    text = data.decode(found, "replace").lstrip("\ufeff").strip() if found else ""
    if not 0 < len(text) <= LONGEST_TEXT or {"\ufffd", "\0"} & set(text):
        raise InputError(
            f"{path} must hold 1 to {LONGEST_TEXT:,} characters of text. If it does, name its "
            "--encoding."
        )
    return "\n".join(text.splitlines())


def describe(result: dict[str, Any]) -> str:
    """What was stored, or would be asked."""
    if "trials" in result:
        size = f"{counted(result['trials'], 'trial')}, {counted(result['characters'], 'character')}"
        return f"{result['first']}\n\nTo ask: {size} in all.".lstrip()
    lines = [f"Stored {counted(result['added'], 'answer')} by the model {result['model']}."]
    if failed := result["unanswered"]:
        lines.append(f"{counted(failed, 'trial')} got no answer; run this again to retry.")
    return "\n".join([*lines, *result["notes"]])
