"""How forms are drawn, and shortcuts for reading one from a request."""

from typing import Any, TypeVar

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from phraselab.errors import InputError

F = TypeVar("F", bound=BaseForm)


class WorkbenchRenderer(TemplatesSetting):
    """Draws every form and field with the dashboard's templates."""

    form_template_name = "common/_form.html"
    field_template_name = "common/_field.html"


def bound(form_class: type[F], request: HttpRequest, **options: Any) -> F:
    """The form with what was posted, or blank on a GET."""
    if request.method == "POST":
        return form_class(request.POST, request.FILES, **options)
    return form_class(**options)


def cleaned(form_class: type[BaseForm], request: HttpRequest) -> dict[str, Any]:
    """The values that a button's small form posted; refuses invalid ones.

    Such a form has no page of its own to show errors on.
    """
    form = bound(form_class, request)
    if not form.is_valid():
        raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data
