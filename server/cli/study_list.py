from argparse import ArgumentParser, Namespace
from typing import Any

from experiments.models import Study
from experiments.summary import summarise
from experiments.unseen import clear_leftovers

HELP = "List the studies."


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> dict[str, Any]:
    clear_leftovers()
    return {"studies": [summarise(study) for study in Study.objects.order_by("slug")]}


def describe(result: dict[str, Any]) -> str:
    lines = [
        "{slug}: {task}, {state}, {items:,} items".format(**each) for each in result["studies"]
    ]
    return "\n".join(lines) or "There are no studies yet."
