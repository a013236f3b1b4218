"""Planning a forced-choice study."""

from typing import Any

from django.db.models import Count

from experiments.changes import real_items
from experiments.design.recall import recalled
from experiments.models import Study
from jobs.run import Run
from modeling.planning.task_interface import Sizes, assumption
from phraselab.errors import InputError
from phraselab.stats.planning.assumptions import Assumptions
from tasks.forced_choice.models import WORDS
from tasks.forced_choice.options import per_side_of
from tasks.forced_choice.phrases.pairs import is_balanced

ASSUMPTIONS = Assumptions()
WORDING = {
    "effect": ("Effect to detect", "Log-odds per standard deviation of a measure."),
    "items": ("Phrases", "Leave empty for the study's own."),
    "item_sd": ("Spread among phrases", "In log-odds, beyond their words."),
}
FIELDS = {
    "word_sd": assumption("Spread among words", 0, 2, "In log-odds, for adjectives and for nouns.")
}
UNITS, PER_ITEM = "phrases", "Showings on each side"
NOTE = (
    "Power is that of the test of one measure, which allows for phrases and annotators. "
    "Pooled reliability uses word effects alone, and a corpus raises it."
)


def design_facts(study: Study) -> dict[str, Any]:
    """The numbers of phrases and of their words."""
    words = {"adjectives": Count("modifier", distinct=True), "nouns": Count("head", distinct=True)}
    phrases = study.stimuli.filter(struck=False)
    return recalled(study, "words", lambda: phrases.aggregate(phrases=Count("pk"), **words))


def simulate(run: Run, study: Study, assumed: Assumptions, items: int | None) -> tuple[int, Sizes]:
    """Simulate the study's own phrases, or this many invented ones."""
    import pandas as pd

    from phraselab.stats.planning.forced_choice import invent_phrases, plan_forced_choice

    per_side = per_side_of(study)
    if items:
        phrases = invent_phrases(items)
    else:
        words = study.stimuli.filter(struck=False).order_by("pk").values_list(*WORDS)
        phrases = pd.DataFrame(list(words), columns=["adjective", "noun"])
        if phrases.empty:
            raise InputError("This study has no phrases yet. Say how many to plan for.")
        if not is_balanced(study) and (pairs := real_items(study).count()):
            per_side = max(1, round(pairs / len(phrases)))
    return len(phrases), plan_forced_choice(phrases, assumed, per_side, study.overlap, run.progress)
