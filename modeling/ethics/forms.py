"""The forms of the Ethics page."""

from django import forms

from experiments.models import MAX_TEXT_LENGTH
from judgments.retention.models import MOST_DAYS, NOTICE_DAYS
from modeling.ethics.document import LONGEST_REASON


class AimsForm(forms.Form):
    text = forms.CharField(
        label="Aims and hypotheses",
        required=False,
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
        help_text="In Markdown. Add whatever else your board asks for.",
    )


class FreezeForm(forms.Form):
    reason = forms.CharField(
        label="Reason for an amendment",
        required=False,
        max_length=LONGEST_REASON,
        widget=forms.TextInput({"form": "aims"}),  # so that freezing saves the aims as typed
    )


class PeriodForm(forms.Form):
    days = forms.IntegerField(
        label="Days to keep them after the study closes",
        required=False,
        min_value=NOTICE_DAYS,
        max_value=MOST_DAYS,
        help_text=f"Leave empty to keep them. You are warned {NOTICE_DAYS} days ahead, and nothing "
        "is removed while money is due.",
    )


class PurgeForm(forms.Form):
    confirmation = forms.CharField(label="Type the study's short name to confirm", max_length=200)
