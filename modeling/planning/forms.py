"""A plan's assumptions. The API and the command take their fields and limits from this form."""

from copy import deepcopy
from typing import Any

from django import forms

from experiments.models import Study
from experiments.registry import all_tasks
from modeling.planning.task_interface import assumption, planner
from phraselab.stats.planning.assumptions import MOST_PHRASES

MOST_GOLD_SHARE = 0.8


class PlanForm(forms.Form):
    # Worded by the task, or left out.
    OF_THE_TASK = ("effect", "items", "item_sd")
    MAIN = ("effect", "items", "seconds_per_answer", "pay_per_answer", "annotators_at_once")
    LAST = ("gold_share", "excluded_share", "fee")

    effect = assumption("Effect to detect", 0, 3, "In log-odds.")
    items = forms.IntegerField(
        label="Items",
        required=False,
        min_value=10,
        max_value=MOST_PHRASES,
        help_text="Leave empty for the study's own.",
    )
    seconds_per_answer = assumption("Seconds per answer", 0.1, 3600)
    pay_per_answer = assumption("Pay per answer", 0, 10_000, "In whole units: 0.02 is two cents.")
    annotators_at_once = forms.IntegerField(
        label="Annotators at once", min_value=1, max_value=100_000
    )
    alpha = assumption("Significance level", 0.0001, 0.2, "Divide it by the number of tests.")
    item_sd = assumption("Spread among items", 0, 3, "In log-odds.")
    gold_share = assumption("Share of gold answers", 0, MOST_GOLD_SHARE)
    excluded_share = assumption("Share of answers excluded", 0, 0.9)
    fee = assumption("Platform fee", 0, 2, "As a share of pay: 0.33 is a third.")

    def __init__(self, *args: Any, study: Study, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["pay_per_answer"].label = f"Pay per answer, in {study.currency}"
        wording = planner(study).WORDING
        for name in self.OF_THE_TASK:
            if name in wording:
                self.fields[name].label, self.fields[name].help_text = wording[name]
            else:
                del self.fields[name]
        self.fields |= deepcopy(getattr(planner(study), "FIELDS", {}))
        self.order_fields([name for name in self.fields if name not in self.LAST])

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self.MAIN]

    def further_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.MAIN]


def assumption_fields() -> dict[str, forms.Field]:
    """Every field that the form has for some task, by name."""
    fields = dict(PlanForm.base_fields)
    for task in all_tasks().values():
        fields |= task.optional("planning", "FIELDS") or {}
    return fields
