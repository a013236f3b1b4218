"""A plan's assumptions. The API and the command take their fields and limits from this form."""

from typing import Any

from django import forms

from experiments.models import Study
from modeling.planning.task_interface import planner
from phraselab.stats.planning.assumptions import MOST_PHRASES

MOST_GOLD_SHARE = 0.8


def _number(label: str, low: float, high: float, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(label=label, min_value=low, max_value=high, help_text=help_text)


class PlanForm(forms.Form):
    # Worded by the task, or left out.
    OF_THE_TASK = ("effect", "items", "item_sd", "word_sd", "person_sd", "tie_share", "likeness")
    MAIN = ("effect", "items", "seconds_per_answer", "pay_per_answer", "annotators_at_once")

    effect = _number("Effect to detect", 0, 3, "In log-odds.")
    items = forms.IntegerField(
        label="Items",
        required=False,
        min_value=10,
        max_value=MOST_PHRASES,
        help_text="Leave empty for the study's own.",
    )
    seconds_per_answer = _number("Seconds per answer", 0.1, 3600)
    pay_per_answer = _number("Pay per answer", 0, 10_000, "In whole units: 0.02 is two cents.")
    annotators_at_once = forms.IntegerField(
        label="Annotators at once", min_value=1, max_value=100_000
    )
    alpha = _number("Significance level", 0.0001, 0.2, "Divide it by the number of tests.")
    item_sd = _number("Spread among items", 0, 3, "In log-odds.")
    word_sd = _number("Spread among words", 0, 2, "In log-odds, for adjectives and for nouns.")
    person_sd = _number("Spread among people", 0, 3, "Of the effect, in log-odds.")
    tie_share = _number("Share of ties", 0, 0.9)
    likeness = _number("Likeness of answers", 0, 1, "The correlation of two answers to one item.")
    gold_share = _number("Share of gold answers", 0, MOST_GOLD_SHARE)
    excluded_share = _number("Share of answers excluded", 0, 0.9)
    fee = _number("Platform fee", 0, 2, "As a share of pay: 0.33 is a third.")

    def __init__(self, *args: Any, study: Study, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["pay_per_answer"].label = f"Pay per answer, in {study.currency}"
        wording = planner(study).WORDING
        for name in self.OF_THE_TASK:
            if name in wording:
                self.fields[name].label, self.fields[name].help_text = wording[name]
            else:
                del self.fields[name]

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self.MAIN]

    def further_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.MAIN]
