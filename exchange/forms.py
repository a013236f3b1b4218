"""The forms for exporting, importing and restoring."""

from typing import Any

from django import forms

from corpora.forms import ShortNameField
from exchange.imports.options import LONGEST_NAME, PEOPLE, TIME_UNITS, Options, Unclear, model_name
from exchange.stored import KINDS
from experiments.models import Study
from judgments.imported import Import
from phraselab.errors import InputError

_IF_NEEDED = {"": "Ask me if it matters"}


class ExportForm(forms.Form):
    kind = forms.ChoiceField(choices=KINDS)


class OptionsForm(forms.Form):
    """How to read a file that could mean two things. Its fields are those of `Options`."""

    model = forms.CharField(
        label="If a language model gave these answers, its name",
        required=False,
        max_length=LONGEST_NAME,
        help_text="They are then kept apart, and only compared with people's.",
    )
    people = forms.ChoiceField(
        label="If the study knows their ids, the people are",
        required=False,
        choices=_IF_NEEDED | PEOPLE,
    )
    replace = forms.TypedChoiceField(
        label="This file corrects",
        required=False,
        coerce=int,
        empty_value=None,
        help_text="That import is undone as this one is added.",
    )
    codes = forms.CharField(
        label="What the codes mean",
        required=False,
        max_length=500,
        help_text="Only if asked. For example: f=left, j=right, 0=tie, -1=none",
    )
    time_unit = forms.ChoiceField(
        label="Response times are in", required=False, choices=_IF_NEEDED | TIME_UNITS
    )
    dates = forms.ChoiceField(
        label="A date such as 4/12/2024 has",
        required=False,
        choices={
            "auto": "The order that other dates show",
            "month-first": "The month first",
            "day-first": "The day first",
        },
    )

    def __init__(self, *args: Any, study: Study, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        standing = study.imports.filter(state=Import.State.IMPORTED).order_by("-number")
        choices = [(each.number, f"Import {each.number}: {each.file[:60]}") for each in standing]
        self.fields["replace"].choices = [("", "No earlier import"), *choices]  # type: ignore[attr-defined]
        if not choices:
            del self.fields["replace"]
            if not (study.imports.exists() or study.answers.exists()):
                del self.fields["people"]

    def clean_model(self) -> str:
        try:
            return model_name(self.cleaned_data["model"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    @property
    def options(self) -> Options:
        return Options(**{name: value for name, value in self.cleaned_data.items() if value})

    def point_to(self, unclear: Unclear) -> None:
        """Put a question at the fields that would settle it, and take the researcher there."""
        names = [name for name in unclear.options if name in self.fields]
        for place, name in enumerate(names):
            self.add_error(name, "Or answer here." if place else unclear.question)
            self.fields[name].widget.attrs["autofocus"] = not place


class RestoreForm(forms.Form):
    file = forms.FileField(label="Archive", help_text="The zip file that “Make an archive” gives.")
    slug = ShortNameField(
        label="Short name",
        max_length=60,
        required=False,
        help_text="Leave empty to keep the study's own.",
    )
