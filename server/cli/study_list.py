"""`study list`: list the studies."""

from typing import Any

from click import command

from experiments.lifecycle.summary import summarise
from experiments.lifecycle.unseen import clear_leftovers
from experiments.models import Study
from server.cli._options import CommandLine


@command()
def run(options: CommandLine) -> dict[str, Any]:
    clear_leftovers()
    return {"studies": [summarise(study) for study in Study.objects.order_by("slug")]}


def describe(result: dict[str, Any]) -> str:
    lines = [
        "{slug}: {task}, {state}, {items:,} items".format(**each) for each in result["studies"]
    ]
    return "\n".join(lines) or "There are no studies yet."
