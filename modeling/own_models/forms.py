"""Checking a model's definition, for the page, the API and the command alike."""

from difflib import get_close_matches
from typing import Any

from django import forms

from common.phrasing import listed, quoted
from experiments.models import Study
from modeling.freshness import latest_result
from modeling.own_models.models import DEFINITION, OwnModel
from phraselab.errors import InputError
from phraselab.formula import parse
from phraselab.formula.calls import columns_in

MOST_MODELS = 30  # of one study


def known_table(study: Study) -> dict[str, Any]:
    """The analysis table's `columns`, and a first `formula` and `family`; empty until analysed."""
    result = latest_result(study)
    return result.analysis.get("table", {}) if result and result.judgments else {}


def named_predictors(means: str) -> list[str]:
    """The names in a list with commas, each of which may be in backticks as in a formula."""
    return list(dict.fromkeys(name for part in means.split(",") if (name := part.strip(" `"))))


class OwnModelForm(forms.ModelForm):
    """Refuses all that can be told without fitting."""

    class Meta:
        model = OwnModel
        fields = ("formula", "family", "reml", "name", "means", "against")
        widgets = {
            "formula": forms.Textarea(
                {"rows": 4, "class": "mono", "spellcheck": "false", "autocapitalize": "off"}
            )
        }

    def __init__(self, *args: Any, study: Study, **options: Any) -> None:
        super().__init__(*args, **options)
        self.study, self.table = study, known_table(study)
        self.others = list(study.own_models.exclude(pk=self.instance.pk).defer("fitted"))
        self.earlier = {name: getattr(self.instance, name) for name in DEFINITION}
        self.fields["name"].required = False
        self.fields["family"].widget.choices = OwnModel.Family.choices
        choices = [("", "No other model"), *((other.name, other.name) for other in self.others)]
        self.fields["against"].widget = forms.Select(choices=choices)
        self.fields["against"].help_text = "By likelihood, on the rows that both models can use."
        if not self.instance.pk:
            suggested = {name: self.table.get(name) for name in ("formula", "family")}
            self.initial.update(suggested, name=self._unused_name())

    def _unused_name(self) -> str:
        taken = {other.name for other in self.others}
        return next(name for n in range(len(taken) + 1) if (name := f"Model {n + 1}") not in taken)

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split()) or self.initial["name"]
        if any(other.name == name for other in self.others):
            raise forms.ValidationError(f"The study already has a model called {quoted(name)}.")
        return name

    def clean_formula(self) -> str:
        text = self.cleaned_data["formula"]
        try:
            formula = parse(text)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        columns = [column["name"] for column in self.table.get("columns", [])]
        if columns and (unknown := sorted((formula.variables | formula.groups) - set(columns))):
            close = get_close_matches(unknown[0], columns, 1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise forms.ValidationError(f"The table has no column {quoted(unknown[0])}.{hint}")
        return text

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if len(self.others) >= MOST_MODELS:
            self.add_error(None, f"A study has at most {MOST_MODELS} models. Delete one first.")
        if given.get("reml") and given.get("family", "gaussian") != "gaussian":
            self.add_error("reml", "REML is for the Gaussian family only.")
        if "formula" in given:
            self._check_means(given["formula"], given.get("means", ""))
        if name := given.get("against"):
            other = next((other for other in self.others if other.name == name), None)
            if other is None:
                self.add_error("against", f"The study has no other model called {quoted(name)}.")
            elif other.family != given.get("family", other.family):
                problem = f"{quoted(name)} is {other.family}; only models of one family compare."
                self.add_error("against", problem)
        return given

    def _check_means(self, formula: str, means: str) -> None:
        fixed = sorted(
            {name for node in parse(formula).fixed.variables for name in columns_in(node)}
        )
        if unknown := [name for name in named_predictors(means) if name not in fixed]:
            those = f"Those are {listed(fixed)}." if fixed else "It has none."
            problem = f"{quoted(unknown[0])} is not one of the model's fixed predictors. {those}"
            self.add_error("means", problem)
