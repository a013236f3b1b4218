"""The settings that only this task has."""

from django import forms

from experiments.models import Study
from phraselab.design.tuples import SIZES


class TupleOptions(forms.Form):
    """The size of the tuples, and how many of them each text is in."""

    tuple_size = forms.IntegerField(
        label="Texts in a tuple",
        min_value=SIZES[0],
        max_value=SIZES[-1],
        initial=4,
        help_text=f"How many texts are shown together, from {SIZES[0]} to {SIZES[-1]}; usually 4.",
    )
    appearances = forms.IntegerField(
        label="Tuples for each text",
        required=False,
        min_value=2,
        max_value=1_000,
        help_text="How many tuples each text appears in; by default twice the texts in a tuple. "
        "It can be raised during collection.",
    )


def appearances_in(options: dict) -> int:
    """How many tuples each text is to be in, under these options."""
    return options["appearances"] or 2 * options["tuple_size"]


def layout_of(study: Study) -> dict[str, int]:
    """The settings from which the tuples follow, as `balanced_tuples` takes them."""
    size, appearances = study.options["tuple_size"], appearances_in(study.options)
    return {"size": size, "appearances": appearances, "seed": study.seed}
