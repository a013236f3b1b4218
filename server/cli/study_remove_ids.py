"""`study remove-ids`: remove a closed study's platform ids and typed texts, for good."""

from typing import Any

from click import argument, command, option

from experiments.lifecycle.studies import find_study
from jobs.run import terminal_run
from judgments.retention.purging import purge, require_confirmed
from server.cli._options import CommandLine


@command()
@argument("slug")
@option("--confirm", required=True, metavar="SLUG", help="the study's short name, again")
def run(options: CommandLine) -> dict[str, Any]:
    study = find_study(options.slug)
    require_confirmed(study, options.confirm)
    return purge(terminal_run(), study)
