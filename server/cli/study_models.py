"""`study models`: a study's own models, brought up to date, and the columns that they can use."""

from typing import Any

from click import argument, command

from experiments.lifecycle.studies import find_study
from jobs.run import terminal_run
from modeling.own_models.fitting import fit_stale_models
from modeling.own_models.forms import known_table
from modeling.own_models.summary import summarise_model
from modeling.refitting import current_result
from server.cli._options import CommandLine


@command()
@argument("slug")
def run(options: CommandLine) -> dict[str, Any]:
    study = find_study(options.slug)
    stamp = current_result(terminal_run(), study).stamp
    fit_stale_models(terminal_run(), study)
    models = [summarise_model(model, stamp) for model in study.own_models.all()]
    return {"models": models, "columns": [], **known_table(study)}


def describe(result: dict[str, Any]) -> str:
    lines = []
    for model in result["models"]:
        lines.append("{name} ({family}): {formula}".format(**model))
        if error := (model["result"] or {}).get("error"):
            lines.append(f"  Not fitted. {error}")
    if not result["columns"]:
        return "\n".join([*lines, "The columns are listed once there are answers."])
    width = max(len(column["name"]) for column in result["columns"])
    lines += ["Columns:", *(f"  {c['name']:{width}}  {c['meaning']}" for c in result["columns"])]
    return "\n".join([*lines, "A first model ({family}): {formula}".format(**result)])
