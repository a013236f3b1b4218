"""`study close`: end a study's collection."""

from typing import Any

from click import argument, command

from experiments.models import State
from experiments.states import set_state
from experiments.studies import find_study
from experiments.summary import summarise
from server.cli._options import CommandLine


@command()
@argument("slug")
def run(options: CommandLine) -> dict[str, Any]:
    study = find_study(options.slug)
    set_state(study=study, state=State.CLOSED)
    return summarise(study)
