"""The settings that only a rating study has."""

import re
from typing import Any

from django import forms

from experiments.languages import translated
from experiments.models import MAX_OVERLAP, Study
from phraselab.design.rating.factors import MOST_FACTORS
from phraselab.design.rating.scale import YES_NO, Scale
from phraselab.errors import InputError
from tasks.rating.wording import ENDS, NO_AND_YES

FURTHER_RATINGS = ("rating2", "rating3")


class RatingOptions(forms.Form):
    """The scale, the number of people, and the columns that hold the factors."""

    scale = forms.CharField(
        label="Scale",
        initial="1-7",
        max_length=40,
        help_text="2 to 11 points, as in 1-7 or -3 to 3; yes-no; or slider, from 0 to 100.",
    )
    labels = forms.CharField(
        label="Labels",
        required=False,
        initial="",
        max_length=1000,
        widget=forms.TextInput({"dir": "auto", "placeholder": " | ".join(ENDS)}),
        help_text="For the two ends, or for every point: lowest first, with | between them.",
    )
    questions = forms.CharField(
        label="Further questions",
        required=False,
        initial="",
        max_length=2000,
        widget=forms.Textarea({"dir": "auto", "rows": 2}),
        help_text="Up to two more ratings of each text, on the same scale. One a line, with its "
        "labels after it: How likely is this? | Very unlikely | Very likely",
    )
    comments = forms.BooleanField(
        label="Allow a comment on each text", required=False, initial=False
    )
    participants = forms.IntegerField(
        label="Participants",
        required=False,
        min_value=1,
        max_value=MAX_OVERLAP,
        help_text="How many are to finish, shared equally among the lists. In norming, how many "
        "rate each text.",
    )
    factors = forms.CharField(
        label="Factor columns",
        required=False,
        initial="",
        max_length=500,
        help_text="The columns of the spreadsheet that hold the factors, with commas between them.",
    )

    def clean(self) -> dict[str, Any]:
        """Spell the scale in its one way, and see that the labels fit it."""
        cleaned = self.cleaned_data
        if len(factor_columns(cleaned)) > MOST_FACTORS:
            self.add_error("factors", f"An experiment has at most {MOST_FACTORS} factors.")
        if not self.errors:
            try:
                cleaned["scale"] = str(read_scale(cleaned))
                further_questions(cleaned)
            except InputError as error:
                raise forms.ValidationError(str(error)) from None
        return cleaned


def read_scale(options: dict[str, Any], language: str = "") -> Scale:
    """The scale that these options describe, with the usual labels if they give none."""
    name, labels = options["scale"], options["labels"]
    english = NO_AND_YES if Scale.parse(name).kind == YES_NO else ENDS
    usual = tuple(translated(label, language) for label in english)
    return Scale.parse(name, tuple(map(str.strip, labels.split("|"))) if labels else usual)


def further_questions(options: dict[str, Any], language: str = "") -> dict[str, tuple[str, Scale]]:
    """Each further question and its scale, by the name that its rating is stored under."""
    lines = [line.partition("|") for line in options["questions"].splitlines() if line.strip()]
    if len(lines) > len(FURTHER_RATINGS) or not all(text.strip() for text, _, _ in lines):
        raise InputError(f"Give at most {len(FURTHER_RATINGS)} further questions, one a line.")
    return {
        name: (
            text.strip(),
            read_scale(options | {"labels": labels or options["labels"]}, language),
        )
        for name, (text, _, labels) in zip(FURTHER_RATINGS, lines, strict=False)
    }


def scale_of(study: Study) -> Scale:
    """The study's scale."""
    return read_scale(study.options, study.protocol.translation)


def factor_columns(options: dict[str, Any]) -> list[str]:
    """The names of the columns that hold factors."""
    names = map(str.strip, re.split("[,;]", options.get("factors") or ""))
    return list(dict.fromkeys(filter(None, names)))
