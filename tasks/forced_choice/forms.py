"""The forms that draw phrases from a corpus."""

from typing import Any

from django import forms

from corpora.models import Corpus
from experiments.design.generation import usable_corpora
from experiments.models import Study
from experiments.pages.forms import model_field, number_field
from tasks.forced_choice.phrases import requests


class WordListsForm(forms.Form):
    adjectives = number_field(requests.ADJECTIVES, "Most frequent adjectives to use")
    nouns = number_field(requests.NOUNS, "Most frequent nouns to use")


class GeneratePhrasesForm(WordListsForm):
    count = number_field(requests.PHRASES, "Number of phrases", "The paper has 25,000.")
    seed = model_field(Study, "seed")
    field_order = ["count", "adjectives", "nouns", "seed"]

    def __init__(self, *args: Any, user: Any, study: Study, **options: Any) -> None:
        super().__init__(*args, **options)
        others = usable_corpora(user).exclude(studies=study)
        if others.exists():
            self.fields["veto"] = forms.ModelMultipleChoiceField(
                others,
                to_field_name="name",
                required=False,
                widget=forms.CheckboxSelectMultiple,
                label="Veto corpora",
                help_text="A phrase that occurs in any of these is left out too.",
            )
        self.initial["veto"] = Corpus.objects.filter(name__in=self.initial.get("veto", []))
