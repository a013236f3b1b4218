"""The settings that only this task has."""

from typing import Any

from django import forms

from experiments.models import Study


class ComparisonOptions(forms.Form):
    budget = forms.IntegerField(
        label="Budget in answers",
        required=False,
        min_value=1,
        max_value=1_000_000_000,
        help_text="The most answers to ask for, apart from gold. Without a budget, each output "
        "meets six others, or all if there are fewer.",
    )
    ties = forms.BooleanField(
        label="Allow ties",
        required=False,
        initial=True,
        help_text="Annotators may say that two outputs are about the same.",
    )
    markdown = forms.BooleanField(
        label="Show outputs as Markdown",
        required=False,
        initial=False,
        help_text="With headings, lists, tables and code; links, images and HTML stay as typed.",
    )


def details_for(study: Study) -> dict[str, Any]:
    """The `details` of all the study's items: how they are put to an annotator."""
    return {"shown": {name: study.options[name] for name in ("ties", "markdown")}}
