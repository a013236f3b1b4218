"""`study pause`: stop handing out a study's questions for now."""

from typing import Any

from click import argument, command

from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import find_study
from experiments.lifecycle.summary import summarise
from experiments.models import State
from server.cli._options import CommandLine


@command()
@argument("slug")
def run(options: CommandLine) -> dict[str, Any]:
    study = find_study(options.slug)
    set_state(study=study, state=State.PAUSED)
    return summarise(study)
