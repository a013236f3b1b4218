"""`study model`: save, change, show or delete one of a study's own models."""

from typing import Any

from click import Choice, argument, command, option

from common.phrasing import quoted
from experiments.lifecycle.studies import find_study
from jobs.run import terminal_run
from modeling.own_models.fitting import fit_model
from modeling.own_models.models import OwnModel
from modeling.own_models.saving import checked_form, delete_model, save_model
from modeling.own_models.sections import model_sections
from modeling.own_models.summary import summarise_model
from modeling.refitting import current_result
from phraselab.errors import InputError
from server.cli._options import CommandLine
from server.cli.study_results import as_text


@command()
@argument("slug")
@argument("name")
@option("--formula", metavar="F", help="in lme4's notation; `study models` lists the columns")
@option("--family", type=Choice(OwnModel.Family.values), help="by default, the task's")
@option("--reml/--no-reml", default=None, help="restricted likelihood, for the gaussian family")
@option("--means", metavar="A,B", help="marginal means and contrasts of these predictors")
@option("--against", metavar="NAME", help="another saved model to compare it with")
@option("--rename", metavar="NAME")
@option("--delete", is_flag=True)
def run(options: CommandLine) -> dict[str, Any]:
    """The model with its fit. One that cannot be fitted stays saved, and the command fails."""
    study = find_study(options.slug)
    model = study.own_models.filter(name=options.name).first()
    if model is None and (options.delete or not options.formula):
        raise InputError(f"{study.slug} has no model {quoted(options.name)}; --formula makes one.")
    if model and options.delete:
        delete_model(model)
        return {"deleted": options.name}
    result = current_result(terminal_run(), study)
    given = {
        name: getattr(options, name) for name in ("formula", "family", "reml", "means", "against")
    }
    model = save_model(checked_form(study, given | {"name": options.rename or options.name}, model))
    if model.fitted_stamp != result.stamp or (model.fitted or {}).get("over_limit"):
        fit_model(terminal_run(), model)
    if error := (model.fitted or {}).get("error"):
        raise InputError(f"{quoted(model.name)} is saved, but could not be fitted. {error}")
    return summarise_model(model, result.stamp) | {"simulated": study.simulated}


def describe(result: dict[str, Any]) -> str:
    if "deleted" in result:
        return f"Deleted {quoted(result['deleted'])}."
    fields = {name: result[name] for name in ("formula", "family")}
    tables = [*map(as_text, model_sections(OwnModel(fitted=result["result"], **fields)))]
    heading = result["name"] + ", of simulated answers" * result["simulated"]
    return "\n\n".join([heading, *(tables or ["Saved. It will be fitted when answers arrive."])])
