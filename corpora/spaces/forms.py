"""The forms for a space's settings, and for a file of vectors or judgments."""

from dataclasses import fields
from typing import Any

from django import forms

from corpora.forms import encoding_menu
from phraselab.semantics.settings import DIRECTIONS, SpaceSettings

SECTIONS = {
    "Rows": ("adjectives", "nouns", "phrases", "word_threshold", "phrase_threshold"),
    "Columns": ("columns", "skipped", "dimensions", "svd_power"),
    "Composition": ("tune", "adjective_weight", "stretch", "towards", "lf_examples"),
    "Predictors": ("neighbours", "partners"),
}


class SettingsForm(forms.Form):
    """A field for each of SpaceSettings. One left empty takes its default."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for setting in fields(SpaceSettings):
            default, about = setting.default, setting.metadata
            common = {"label": about["label"], "help_text": about["help"], "initial": default}
            field: forms.Field
            if isinstance(default, bool):
                field = forms.BooleanField(required=False, **common)
            elif isinstance(default, str):
                choices = [(word, f"The {word}") for word in DIRECTIONS]
                field = forms.ChoiceField(choices=choices, required=False, **common)
            else:
                kind = forms.FloatField if isinstance(default, float) else forms.IntegerField
                low, high = about["range"]
                field = kind(min_value=low, max_value=high, required=False, **common)
                field.widget.attrs["placeholder"] = "Scaled" if default is None else default
            self.fields[setting.name] = field

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(title, [self[name] for name in names]) for title, names in SECTIONS.items()]

    def settings(self) -> SpaceSettings:
        return SpaceSettings(**{k: v for k, v in self.cleaned_data.items() if v not in (None, "")})


class FileForm(forms.Form):
    """A text file and, if the user names it, its encoding."""

    file = forms.FileField()
    encoding = encoding_menu()
