"""The analysis that a forced-choice study will get, as its ethics document states it."""

from common.phrasing import listed
from experiments.models import Study
from tasks.forced_choice.phrases.predictors import own_predictors

ANALYSIS = (
    "A phrase's score is the share of its showings in which it is chosen, with a pooled score "
    "beside it. The choice of the right-hand phrase is modelled by mixed-effects logistic "
    "regression on the differences between the two phrases, with random effects for phrases, "
    "their words and each annotator's side bias. The baseline has the words' lengths and, with a "
    "corpus, their family sizes and a language model's score. Each measure, from the corpus or "
    "uploaded, is added to it alone and tested by a Wald t test that allows for differences among "
    "annotators, with Holm's correction. The models of Vecchi et al. (2016) are given as a "
    "replication only."
)


def terms(study: Study) -> dict[str, str]:
    """The researcher's own measures, each of which is tested."""
    return {"Uploaded measures": listed(own_predictors(study)) or "none"}
