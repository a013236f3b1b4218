"""The settings that only this task has."""

from django import forms

from experiments.models import Study


class PairingOptions(forms.Form):
    """How the phrases are paired."""

    per_side = forms.IntegerField(
        label="Showings on each side",
        min_value=1,
        max_value=100,
        initial=5,
        help_text="How often the balanced design puts each phrase on the left, and on the right.",
    )


def per_side_of(study: Study) -> int:
    """How often each phrase is to stand on each side."""
    return study.options["per_side"]


def pairing_of(study: Study) -> dict[str, int]:
    """The settings from which the balanced design follows."""
    return {"seed": study.seed, "per_side": per_side_of(study)}
