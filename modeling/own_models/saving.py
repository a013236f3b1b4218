"""Saving, changing and deleting a study's own models."""

from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from accounts.teams import log_change
from common.phrasing import quoted
from experiments.models import Study
from jobs.models import LIVE, Job
from jobs.queue import cancel
from modeling.own_models.forms import OwnModelForm
from modeling.own_models.models import OwnModel
from phraselab.errors import InputError

SAVED_IN_LOG = "Saved the model "


def checked_form(study: Study, given: dict[str, Any], model: OwnModel | None) -> OwnModelForm:
    """A valid form of what is given. The rest stays as it is or, in a new model, is the task's."""
    blank = OwnModelForm(study=study, instance=model)
    stated = {name: value for name, value in given.items() if value is not None}
    form = OwnModelForm({**blank.initial, **stated}, study=study, instance=model)
    if not form.is_valid():
        problems = (f"{name}: {errors[0]}" for name, errors in form.errors.items())
        raise InputError(" ".join(problems).replace("__all__: ", ""))
    return form


@transaction.atomic
def save_model(form: OwnModelForm, user: Any = None) -> OwnModel:
    """Store a valid form's model. A change drops its fit, and the comparisons with it."""
    study, model = form.study, form.instance
    Study.objects.select_for_update().get(pk=study.pk)  # two clicks may bring the same name
    if study.own_models.filter(name=model.name).exclude(pk=model.pk).exists():
        raise InputError(f"The study already has a model called {quoted(model.name)}.")
    if model.pk is None:
        model = OwnModel.objects.create(study=study, **model.definition)
    elif model.definition == form.earlier:
        return model
    else:
        _change(study.own_models.filter(against=form.earlier["name"]), against=model.name)
        if not _change(study.own_models.filter(pk=model.pk), **model.definition):
            raise InputError("This model has been deleted.")
        model.refresh_from_db()
    log_change(study.team, user, saved_in_words(model))
    return model


def saved_in_words(model: OwnModel) -> str:
    """The line in the study's log for saving this model."""
    return f"{SAVED_IN_LOG}{quoted(model.name)}: {model.formula}"


@transaction.atomic
def delete_model(model: OwnModel, user: Any = None) -> None:
    """Remove the model, and other models' comparisons with it."""
    models = model.study.own_models
    _change(models.filter(against=model.name), against="")
    _stop_fitting(model)
    models.filter(pk=model.pk).delete()
    log_change(model.study.team, user, f"Deleted the model {quoted(model.name)}")


def _change(models: QuerySet[OwnModel], **values: Any) -> int:
    for model in models.defer("fitted"):
        _stop_fitting(model)
    return models.update(version=F("version") + 1, fitted=None, fitted_stamp="", **values)


def _stop_fitting(model: OwnModel) -> None:
    for job in Job.objects.filter(key=model.job_key, state__in=LIVE):
        cancel(job)
