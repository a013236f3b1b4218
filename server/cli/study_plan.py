"""`study plan`: simulate a study, and store the plan for its page."""

from typing import Any

from click import argument, command, option
from django.forms import FloatField

from experiments.lifecycle.studies import find_study
from jobs.run import terminal_run
from modeling.planning.forms import assumption_fields
from modeling.planning.plans import checked_assumptions, make_plan
from server.cli._options import CommandLine, together

COLUMNS = {
    "judgments": ("judgments", ","),
    "power": ("power", ".0%"),
    "items_needed": ("items for 80%", ","),
    "reliability": ("reliability", ".2f"),
    "pooled_reliability": ("pooled", ".2f"),
    "hours": ("hours", ",.1f"),
    "cost": ("cost", ",.2f"),
}


assumption_options = together(
    *(
        option(
            f"--{name.replace('_', '-')}",
            type=float if isinstance(field, FloatField) else int,
            metavar="N",
            help=f"{field.label}. {field.help_text}",
        )
        for name, field in assumption_fields().items()
    )
)


@command()
@argument("slug")
@assumption_options
def run(options: CommandLine) -> dict[str, Any]:
    study = find_study(options.slug)
    given = {name: getattr(options, name) for name in assumption_fields()}
    result = make_plan(
        terminal_run(), study_id=study.pk, assumptions=checked_assumptions(study, given)
    )
    del result["url"]
    return result


def describe(result: dict[str, Any]) -> str:
    columns = {name: column for name, column in COLUMNS.items() if name in result["sizes"][0]}
    lines = [size["finding"] for size in result["sizes"] if size["planned"] and size.get("finding")]
    lines.append("".join(f"{title:>14}" for title, _ in columns.values()))
    for size in result["sizes"]:
        cells = "".join(f"{size[name]:>14{digits}}" for name, (_, digits) in columns.items())
        lines.append(cells + ("  planned" if size["planned"] else ""))
    return "\n".join([*lines, f"Simulated. Costs are in {result['currency']}."])
