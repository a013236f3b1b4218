"""The forms of the Design page."""

from typing import Any

from django import forms

from phraselab.design.rating.factors import MOST_FACTORS, Factors, level_of
from phraselab.design.rating.sets import DESIGNS, MaterialSet
from phraselab.errors import InputError

LONGEST_NAME = 100


class SetForm(forms.Form):
    """One set's design and, for an experiment, a table of its conditions' levels."""

    design = forms.ChoiceField(required=False)

    def __init__(
        self, *args: Any, each: MaterialSet, factors: Factors, fixed: bool, **options: Any
    ) -> None:
        super().__init__(*args, **options)
        self.each = each
        design: Any = self.fields["design"]
        design.choices = [(name, DESIGNS[name]) for name in each.designs]
        design.initial, design.disabled = each.design, fixed
        # No more factors can cross than the conditions allow.
        room = min(len(each.conditions).bit_length() - 1, MOST_FACTORS)
        self.room = room if each.is_experiment else 0
        known = [*factors.items(), *[("", {})] * self.room]
        for k, (name, levels) in enumerate(known[: self.room]):
            self._add(f"factor{k}", name, f"Name of factor {k + 1}", f"Factor {k + 1}")
            for place, condition in enumerate(each.conditions):
                label = f"Level of factor {k + 1} in condition {condition}"
                self._add(f"level{k}_{place}", levels.get(condition, ""), label, "Level")

    def _add(self, name: str, value: str, label: str, placeholder: str) -> None:
        box = forms.TextInput({"aria-label": label, "placeholder": placeholder, "dir": "auto"})
        self.fields[name] = forms.CharField(
            initial=value, required=False, max_length=LONGEST_NAME, widget=box
        )

    def factor_boxes(self) -> list[forms.BoundField]:
        """The heads of the table's columns."""
        return [self[f"factor{k}"] for k in range(self.room)]

    def rows(self) -> list[tuple[str, str, list[forms.BoundField]]]:
        """Each condition, with an example of it and the boxes for its levels."""
        examples = {material.condition: material.text for material in self.each.materials[::-1]}
        return [
            (name, examples[name], [self[f"level{k}_{place}"] for k in range(self.room)])
            for place, name in enumerate(self.each.conditions)
        ]

    def named_factors(self) -> Factors | None:
        """The factors as typed; None if the table was left as it was."""
        if not set(self.changed_data) - {"design"}:
            return None
        factors, typed = {}, self.cleaned_data
        for k in range(self.room):
            levels = {c: typed[f"level{k}_{place}"] for place, c in enumerate(self.each.conditions)}
            if (name := typed[f"factor{k}"]) and name not in factors:
                factors[name] = levels
            elif name or any(levels.values()):
                raise InputError("Give each factor a name of its own.")
        return factors


def possible_factors(each: MaterialSet, columns: list[str]) -> list[str]:
    """The researcher's columns whose value is the same within a condition, but not in all."""
    found = []
    for column in columns:
        pairs = {(material.condition, level_of(material, column)) for material in each.materials}
        if len(pairs) == len(each.conditions) and len({level for _, level in pairs}) > 1:
            found.append(column)
    return found
