"""The settings that only one task has. A form describes them, for pages, the API and commands.

Every field of a task's form has an initial value or is optional. What it cleans is JSON, and is
valid when given to the form again. A study stores them all in `Study.options`.
"""

from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from typing import Any

from django import forms

from experiments.design.interface import design_of
from experiments.models import Study
from experiments.registry import all_tasks
from phraselab.errors import InputError


def option_fields(task: str) -> dict[str, forms.Field]:
    """The fields of the task's options, by name."""
    form = design_of(task).options
    return deepcopy(form.base_fields) if form else {}


def checked_options(task: str, stored: Mapping[str, Any], changes: Mapping[str, Any]) -> dict:
    """The `stored` options after the changes, with defaults for those that neither has."""
    fields = option_fields(task)
    if unknown := [name for name in changes if name not in fields]:
        known = f"Its options are: {', '.join(fields)}." if fields else "It has none."
        raise InputError(f"The task {task} has no option “{unknown[0]}”. {known}")
    if not (form_class := design_of(task).options):
        return dict(stored)
    form = form_class(
        {**{name: each.initial for name, each in fields.items()}, **stored, **changes}
    )
    for name, messages in form.errors.items():
        raise InputError(f"{name}: {messages[0]}" if name in fields else str(messages[0]))
    return {**stored, **form.cleaned_data}


@cache
def flat_fields() -> dict[str, Any]:
    """The form fields of every task's `flat_options`, by name."""
    return {
        name: option_fields(task)[name]
        for task in all_tasks()
        for name in design_of(task).flat_options
    }


def flat_options(study: Study) -> dict[str, Any]:
    """The options that the API and exports give beside a study's other settings, by name.

    A study of a task that lacks one has its default.
    """
    return {name: study.options.get(name, each.initial) for name, each in flat_fields().items()}
