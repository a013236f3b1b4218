"""The command `study imports`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from exchange.imports.records import describe, listed_imports
from experiments.studies import find_study

HELP = "List the files of judgments that were imported into a study"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("slug")


def run(options: Namespace) -> dict[str, Any]:
    return {"imports": list(map(describe, listed_imports(find_study(options.slug))))}
