from argparse import ArgumentParser, Namespace
from typing import Any

from experiments.models import State
from experiments.states import set_state
from experiments.studies import find_study
from experiments.summary import summarise

HELP = "End a study's collection."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG")


def run(options: Namespace) -> dict[str, Any]:
    study = find_study(options.slug)
    set_state(study=study, state=State.CLOSED)
    return summarise(study)
