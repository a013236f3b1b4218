"""The forms that make studies and their stimuli."""

import hashlib
import secrets
from typing import Any

from django import forms
from django.db import models
from django.utils.text import slugify

from corpora.forms import ShortNameField
from experiments.design.generation import GOLD_PROPOSED, Limits, usable_corpora
from experiments.design.interface import design_of
from experiments.languages import LANGUAGES, MODEL_TRANSLATED
from experiments.lifecycle.studies import presets
from experiments.models import MAX_ID, Study

ISO_DATE = "%Y-%m-%d"


def model_field(model: type[models.Model], name: str, **options: Any) -> forms.Field:
    """The form field for a model's, with its validators."""
    column: Any = model._meta.get_field(name)
    if isinstance(column, models.URLField):
        options["assume_scheme"] = "https"
    if isinstance(column, models.DateField):  # a typed 4/12 could mean two days
        options |= {
            "widget": forms.DateInput({"type": "date"}, ISO_DATE),
            "input_formats": [ISO_DATE],
        }
    field = column.formfield(**options)
    field.validators += [check for check in column.validators if check not in field.validators]
    if isinstance(field.widget, forms.Textarea):
        field.widget.attrs["rows"] = 4
    return field


def number_field(limits: Limits, label: str, help_text: str = "") -> forms.Field:
    """A numeric field with these lowest, highest and initial values."""
    lowest, highest, usual = limits
    kind = forms.FloatField if isinstance(usual, float) else forms.IntegerField
    return kind(
        min_value=lowest, max_value=highest, initial=usual, label=label, help_text=help_text
    )


def corpus_field(user: Any, study: Study | None, **options: Any) -> forms.ModelChoiceField:
    """A menu of the corpora that the user may give to a study."""
    return forms.ModelChoiceField(usable_corpora(user, study), to_field_name="name", **options)


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        number = forms.IntegerField(min_value=1, max_value=MAX_ID)
        return [number.clean(each) for each in value or ()]


class SelectionForm(forms.Form):
    action = forms.CharField()
    ids = IdsField(required=False)


class NameForm(forms.Form):
    title = model_field(
        Study, "title", help_text="Annotators see it, unless you give them another."
    )
    slug = model_field(
        Study,
        "slug",
        form_class=ShortNameField,
        required=False,
        help_text="Used in the study's link. Leave it empty to have one made from the title.",
    )

    # New with each showing of the form, so that a double click is known for one request.
    creation_key = forms.CharField(
        required=False, widget=forms.HiddenInput, initial=secrets.token_hex
    )

    def clean_creation_key(self) -> str | None:
        """The same form filled in otherwise, after going back, asks for another study."""
        if not self.cleaned_data["creation_key"]:
            return None
        filled = repr([self.data.get(name) for name in self.fields])
        return hashlib.sha256(filled.encode()).hexdigest()

    def clean_slug(self) -> str:
        return self.cleaned_data["slug"] or _free_slug(self.cleaned_data.get("title", ""))


def _free_slug(title: str) -> str:
    stem = slugify(title)[:50].strip("-") or "study"
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    tries = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
    return next(slug for slug in tries if slug not in taken)


class NewStudyForm(NameForm):
    preset = forms.ChoiceField(choices=[(key, key) for key in presets()])
    language = forms.ChoiceField(
        label="Language of the annotators' pages",
        choices=[("en", "English"), *LANGUAGES.items()],
        required=False,
        help_text=f"{MODEL_TRANSLATED} For another language, write your own under Settings.",
    )

    def __init__(self, *args: Any, user: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["corpus"] = corpus_field(
            user,
            None,
            required=False,
            empty_label="None: I will upload my own stimuli",
            initial=usable_corpora(user).order_by("-pk").first(),
            help_text="Stimuli and gold can be drawn from it, and it supplies the predictors.",
        )

    def clean_corpus(self) -> Any:
        """The menu is hidden for a task that uses no corpus, but is sent all the same."""
        task, _ = presets().get(self.cleaned_data.get("preset", ""), ("", None))
        uses_one = task and "corpus" in design_of(task).settings
        return self.cleaned_data["corpus"] if uses_one else None


class WordsForm(forms.Form):
    words = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 16, "dir": "auto", "spellcheck": "false"}),
        help_text="Separated by spaces, commas or lines.",
    )


class ProposeGoldForm(forms.Form):
    count = number_field(GOLD_PROPOSED, "How many")


class MethodNameForm(forms.Form):
    name = forms.CharField(
        label="Name of the method", help_text="As it will appear in the results."
    )


class DeleteForm(forms.Form):
    confirmation = forms.CharField(label="Type the study's short name to confirm")
