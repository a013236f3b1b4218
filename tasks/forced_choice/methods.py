"""The forced-choice sentences of the methods text."""

from collections import Counter
from itertools import chain

from django.db.models import Max, Min

from corpora.spaces.files import space_summary
from experiments.models import Study
from judgments.models import Answer
from modeling.freshness import space_stamp
from modeling.methods.materials import (
    describe_corpora,
    describe_losses,
    judged_items,
)
from modeling.methods.prose import paragraph
from phraselab.semantics.measures import LABELS
from phraselab.stats.choice.results import Analysis
from tasks.forced_choice.models import PredictorSource
from tasks.forced_choice.phrases.balance import balance_of
from tasks.forced_choice.phrases.predictors import own_predictors

CITATIONS = [
    "Vecchi, E. M., Marelli, M., Zamparelli, R., and Baroni, M. (2016). Spicy adjectives and "
    "nominal donkeys: Capturing semantic deviance using compositionality in distributional "
    "spaces. Cognitive Science.",
]


def describe_design(study: Study) -> str:
    """What was judged, where it came from and how it was paired."""
    pairs, noun = judged_items(study), _noun(study)
    shown = Counter(chain.from_iterable(pairs.values_list("left", "right").iterator(10_000)))
    # Only answers given here: an import does not say how its pairs were made or shown.
    answers = Answer.objects.filter(study=study, gold=False, imported=None)
    return paragraph(
        "forced_choice/design.txt",
        noun=noun,
        phrases=len(shown.keys() - {None}),
        pairs=shown.total() // 2,
        made=study.provenance.get("generated"),
        struck_words=study.words.filter(struck=True).count(),
        corpora=describe_corpora(study),
        balance=answers.exists() and balance_of(study),
        built_with=study.provenance.get("built_with"),
        answers=answers,
        swapped=answers.filter(order__0=1),
        losses=describe_losses(study, noun, "pair"),
    )


def describe_analysis(study: Study, analysis: Analysis) -> str:
    """Where the predictors came from, and the models and tests that were really fitted."""
    noun, model = _noun(study), analysis["baseline"]
    predictors, groups = (model["predictors"], model["sd"]) if model else ([], {})
    used = [*predictors, *(each["measure"] for each in analysis["comparisons"])]
    own = [name for name in used if name in own_predictors(study)]
    stored = PredictorSource.objects.filter(study=study, stamp=space_stamp(study)).exists()
    labels = (LABELS.get(name, name) for name in predictors)
    return paragraph(
        "forced_choice/analysis.txt",
        **analysis,
        **study.stimuli.filter(shown__gt=0).aggregate(fewest=Min("shown"), most=Max("shown")),
        noun=noun,
        own=own,
        uses_space=set(used) - {*own, "adjective_length", "noun_length"},
        corpus=stored and study.corpus,
        space=study.corpus and space_summary(study.corpus),
        names=[
            name.lower() if name.startswith(("Adjective ", "Noun ")) else name for name in labels
        ],
        signed=[noun if group == "phrase" else group for group in groups if group != "annotator"],
    )


def _noun(study: Study) -> str:
    """Stimuli may be whole sentences."""
    return "text" if study.stimuli.filter(struck=False, head="").exists() else "phrase"
