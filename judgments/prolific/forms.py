"""The forms for a token, a draft, a budget and demographics."""

import re
from typing import Any

from django import forms

from experiments.models import Study
from judgments.prolific import terms
from judgments.prolific.audience import FILTER_NAMES, Audience, earlier_studies
from judgments.prolific.demographics import HEADINGS
from judgments.prolific.drafting import DraftRequest

DEVICES = {"desktop": "Computer", "tablet": "Tablet", "mobile": "Phone"}
_LISTS = {
    "first_language": "first-language",
    "fluent": "fluent-languages",
    "countries": "current-country-of-residence",
}
YOUNGEST, OLDEST = 18, 100


def _amount(label: str, help_text: str = "", **more: Any) -> forms.DecimalField:
    more |= {"min_value": terms.CENT, "max_digits": 10, "decimal_places": 2}
    return forms.DecimalField(label=label, help_text=help_text, **more)


def _names(field: str, help_text: str = "") -> forms.CharField:
    label = FILTER_NAMES[_LISTS[field]]
    return forms.CharField(label=label, required=False, max_length=2000, help_text=help_text)


def _age(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=YOUNGEST, max_value=OLDEST)


class ProlificTokenForm(forms.Form):
    """A token is typed like a password, and never sent back."""

    token = forms.CharField(
        label="API token",
        widget=forms.PasswordInput(attrs={"autocomplete": "off"}),
        help_text="Make one on Prolific, under API tokens.",
    )


class DraftForm(forms.Form):
    """What Prolific needs to know besides the study's settings."""

    AUDIENCE = (*_LISTS, "youngest", "oldest", "approval_rate", "not_from")

    project = forms.ChoiceField(help_text="Its workspace pays.")
    name = forms.CharField(label="Name that workers see", max_length=200)
    description = forms.CharField(
        max_length=5000,
        widget=forms.Textarea(attrs={"rows": 4}),
        help_text="What they will do, and anything that they might not want to read.",
    )
    minutes = forms.IntegerField(
        label="Minutes for one batch",
        min_value=1,
        max_value=600,
        help_text="With consent and instructions. Time yourself in the preview.",
    )
    places = forms.IntegerField(
        min_value=1,
        max_value=100_000,
        help_text="The fewest people who could fill the design. More are added within your budget.",
    )
    devices = forms.MultipleChoiceField(
        choices=DEVICES, initial=list(DEVICES), widget=forms.CheckboxSelectMultiple
    )
    screen_out_reward = _amount(
        "Pay for being screened out", "Prolific must have enabled paid screen-outs for you."
    )
    screen_outs = forms.IntegerField(
        label="Most screen-outs",
        min_value=1,
        max_value=100_000,
        help_text="Prolific pauses the study after this many.",
    )
    signed = forms.BooleanField(
        label="Admit only links that Prolific has signed",
        required=False,
        help_text="Only if your workspace has secure external URLs.",
    )

    first_language = _names("first_language", "English names, with commas: English, Welsh")
    fluent = _names("fluent")
    countries = _names("countries", "As Prolific names them: United Kingdom, Ireland")
    youngest, oldest = _age("Youngest age"), _age("Oldest age")
    approval_rate = forms.IntegerField(
        label="Lowest approval rate, in percent", required=False, min_value=1, max_value=100
    )
    not_from: forms.Field = forms.ModelMultipleChoiceField(
        label="Nobody who took part in",
        queryset=None,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, study: Study, user: Any, projects: list[Any]) -> None:
        places = terms.people_needed(study, study.protocol.session_length or 1)
        super().__init__(*args)
        self.initial = {"name": study.protocol.wording()["title"], "places": places or 1}
        fields: dict[str, Any] = self.fields
        fields["project"].choices = projects
        fields["not_from"].queryset = earlier_studies(user, study)
        if not fields["not_from"].queryset.exists():
            del fields["not_from"]
        if not study.protocol.screening():
            del fields["screen_out_reward"], fields["screen_outs"]

    def clean(self) -> None:
        given = self.cleaned_data
        if (given.get("youngest") or YOUNGEST) > (given.get("oldest") or OLDEST):
            self.add_error("oldest", "This is below the youngest age.")

    def draft(self, link: str) -> DraftRequest:
        """The valid form as a request for a draft that leads to `link`."""
        given = dict(self.cleaned_data)
        workspace, _, project = given.pop("project").partition("/")
        audience = _audience({name: given.pop(name, None) for name in self.AUDIENCE})
        return DraftRequest(workspace, project, link, audience=audience, **given)


def _audience(given: dict[str, Any]) -> Audience:
    choices, ranges = {}, {}
    for field, key in _LISTS.items():
        if names := [name.strip() for name in re.split("[,;]", given[field]) if name.strip()]:
            choices[key] = names
    if given["youngest"] or given["oldest"]:
        ranges["age"] = (given["youngest"] or YOUNGEST, given["oldest"] or OLDEST)
    if given["approval_rate"]:
        ranges["approval_rate"] = (given["approval_rate"], 100)
    return Audience(choices, ranges, list(given["not_from"] or ()))


class BudgetForm(forms.Form):
    """The most that a study may cost on Prolific."""

    budget = _amount(
        "Budget, with fees",
        "Places are added while the design needs them and this allows. Bonuses count towards it.",
    )


class PublishForm(BudgetForm):
    """The budget, with the cost that the researcher saw."""

    cost = _amount("Cost", widget=forms.HiddenInput)


class DemographicsForm(forms.Form):
    """Which of Prolific's facts about people to keep."""

    wanted = forms.MultipleChoiceField(
        label="Import",
        choices={name: name.capitalize() for name in HEADINGS},
        initial=["age", "sex", "first language", "country of residence"],
        widget=forms.CheckboxSelectMultiple,
    )
