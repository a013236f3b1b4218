"""The forms that draw a register and candidate sets from a corpus."""

from django import forms

from experiments.models import Study
from experiments.pages.forms import model_field, number_field
from tasks.rank_two.sentences import requests


class GenerateSetsForm(forms.Form):
    own_pool = forms.BooleanField(
        required=False,
        label="Use the pool as it is",
        help_text="Otherwise a new pool is drawn from the corpus, by the register.",
    )
    size = number_field(requests.POOL, "Sentences in the pool", "The paper has about 1,000.")
    keep = number_field(
        requests.KEPT,
        "Share of sources kept",
        "Those whose best candidates score highest. The paper keeps half.",
    )
    seed = model_field(Study, "seed", help_text="The same seed gives the same random controls.")


class ProposeRegisterForm(forms.Form):
    size = number_field(requests.REGISTER, "Number of words")
