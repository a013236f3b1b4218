"""`study retention`: show or set for how long a study keeps platform ids and typed texts."""

from typing import Any

from click import argument, command, option

from experiments.lifecycle.studies import find_study
from judgments.retention.period import retention_status, set_period
from modeling.ethics.api import RetentionSerializer
from phraselab.errors import InputError
from server.cli._options import CommandLine


@command()
@argument("slug")
@option("--days", type=int, metavar="N", help="remove them N days after the study closes")
@option("--off", is_flag=True, help="keep them until you remove them")
def run(options: CommandLine) -> dict[str, Any]:
    study = find_study(options.slug)
    if options.off and options.days is not None:
        raise InputError("Give --days or --off, not both.")
    if options.off or options.days is not None:
        set_period(study=study, days=options.days)
    return dict(RetentionSerializer(retention_status(study)).data)


def describe(result: dict[str, Any]) -> str:
    return result["summary"]
