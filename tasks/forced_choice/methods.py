"""The forced-choice sentences of the methods text."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Count, Max, Min, Q

from common.phrasing import counted, listed
from corpora.models import Corpus
from corpora.spaces.files import space_summary
from experiments.models import Study
from judgments.models import Answer
from modeling.freshness import space_stamp
from modeling.methods.materials import (
    describe_corpora,
    describe_losses,
    judged_items,
)
from phraselab.semantics.measures import LABELS
from phraselab.stats.choice.results import Analysis, ChoiceModel
from tasks.forced_choice.models import PredictorSource
from tasks.forced_choice.phrases.balance import balance_of
from tasks.forced_choice.phrases.predictors import own_predictors

CITATIONS = [
    "Vecchi, E. M., Marelli, M., Zamparelli, R., and Baroni, M. (2016). Spicy adjectives and "
    "nominal donkeys: Capturing semantic deviance using compositionality in distributional "
    "spaces. Cognitive Science.",
]
_AGREED = {
    "features": "agree by its morphological features",
    "company": "were matched by the adjective endings that each noun occurs with",
}


def describe_design(study: Study) -> str:
    """What was judged, where it came from and how it was paired."""
    pairs, noun = judged_items(study), _noun(study)
    judged = study.stimuli.filter(Q(pk__in=pairs.values("left")) | Q(pk__in=pairs.values("right")))
    made = study.provenance.get("generated")
    sentences = [
        f"The study holds forced-choice judgments on {counted(judged.count(), noun)} in "
        f"{counted(pairs.count(), 'pair')}, a task that follows Vecchi et al. (2016).",
        *(_generation(study, made) if made else []),
        *describe_corpora(study),
        *_pairing(study, noun, supplied=not made),
        *describe_losses(study, noun, "pair"),
    ]
    return " ".join(sentences)


def _noun(study: Study) -> str:
    """Stimuli may be whole sentences."""
    return "text" if study.stimuli.filter(struck=False, head="").exists() else "phrase"


def _generation(study: Study, made: Mapping[str, Any]) -> list[str]:
    vetoes = f" or in {listed(made['veto'])}" if made["veto"] else ""
    struck = study.words.filter(struck=True).count()
    left_out = f", leaving out {counted(struck, 'word')} that we struck out" if struck else ""
    sentences = [
        f"Phrases were sampled (seed {made['seed']}) from those combinations of "
        f"{made['adjectives_listed']:,} frequent adjectives and {made['nouns_listed']:,} "
        f"frequent nouns that never occur in the corpus {made['corpus']} "
        f"({made['corpus_tokens']:,} tokens){vetoes}{left_out}."
    ]
    if basis := made.get("agreement"):
        sentences.append(
            "Each adjective stood on its usual side of the noun, and a phrase counted as occurring "
            f"in either order. Both words were shown in forms from the corpus that "
            f"{_AGREED[basis]}; we left out {counted(made['without_forms'], 'combination')} "
            "without such forms."
        )
    if added := made.get("added"):
        sentences.append(f"We added {added:,} of our own.")
    return sentences


def _pairing(study: Study, noun: str, *, supplied: bool) -> list[str]:
    """Only for answers given here: an import does not say how its pairs were made or shown."""
    answers = Answer.objects.filter(study=study, gold=False, imported=None)
    if not answers.exists():
        return []
    balance = balance_of(study)
    sentences = [f"We supplied the {noun}s."] if supplied else []
    if balance.per_side:
        sentences.append(
            f"The full design had {counted(balance.pairs, 'pair')}, each {noun} "
            f"{counted(balance.per_side, 'time')} on each side."
        )
    if balance.ready_made:
        shown = answers.aggregate(all=Count("pk"), swapped=Count("pk", filter=Q(order__0=1)))
        sides = (
            f"the sides were swapped in {shown['swapped']:,} of {shown['all']:,} judgments"
            if shown["swapped"]
            else "no pair changed sides"
        )
        sentences.append(
            f"The design had {counted(balance.ready_made, 'ready-made pair')}; {sides}."
        )
    return sentences


def describe_analysis(study: Study, analysis: Analysis) -> str:
    """Where the predictors came from, and the models and tests that were really fitted."""
    noun = _noun(study)
    fewest, most = study.stimuli.filter(shown__gt=0).aggregate(Min("shown"), Max("shown")).values()
    sentences = [
        f"They came from {counted(analysis['annotators'], 'annotator')} and covered "
        f"{counted(analysis['phrases'], noun)}, each judged "
        f"{'' if fewest == most else f'{fewest:,} to '}{counted(most or 0, 'time')}."
    ]
    sentences.append(f"A {noun}'s score is the share of its showings in which it was chosen.")
    if reliability := analysis["reliability"]:
        sentences.append(
            f"The split-half reliability of the scores was {reliability['value']:.2f} "
            f"(mean of {reliability['splits']} random halvings of the annotators, with the "
            "Spearman-Brown correction)."
        )
    if baseline := analysis["baseline"]:
        measures = [comparison["measure"] for comparison in analysis["comparisons"]]
        sentences += [
            *_predictors(study, [*baseline["predictors"], *measures]),
            _model(baseline, noun),
        ]
        if not analysis["side_bias"]:
            sentences.append("No side bias could be estimated, and none was assumed.")
        if measures:
            sentences.append(
                f"We added {counted(len(measures), 'measure')} to this baseline, one at a time. "
                "Each was tested by a Wald t test whose standard error also allows for differences "
                "among annotators in the measure's effect (DerSimonian-Laird), and whose degrees "
                f"of freedom follow the numbers of {noun}s, words and annotators; p-values were "
                "corrected by Holm's method."
            )
    if analysis["score_comparisons"]:
        sentences.append("The measures were also tested on the scores, in linear mixed models.")
    if analysis["as_published"]["baseline"]:
        sentences.append(
            f"The models of Vecchi et al., which treat answers about one {noun} as independent, "
            "are given as a replication only."
        )
    return " ".join(sentences)


def _predictors(study: Study, used: list[str]) -> list[str]:
    own = [name for name in used if name in own_predictors(study)]
    sentences = []
    if set(used) - {*own, "adjective_length", "noun_length"}:
        source = PredictorSource.objects.filter(study=study, stamp=space_stamp(study))
        if study.corpus and source.exists():
            sentences = _space(study.corpus)
        else:
            sentences = [
                "The predictors came from a semantic space that is not stored with the study."
            ]
    return [*sentences, f"We supplied the values of {listed(own)}."] if own else sentences


def _model(model: ChoiceModel, noun: str) -> str:
    labels = (LABELS.get(name, name) for name in model["predictors"])
    names = [name.lower() if name.startswith(("Adjective ", "Noun ")) else name for name in labels]
    signed = [noun if group == "phrase" else group for group in model["sd"] if group != "annotator"]
    effects = []
    if signed:
        effects.append(f"for {listed(signed)} (added on the right and subtracted on the left)")
    if "annotator" in model["sd"]:
        effects.append("for each annotator's side bias")
    return (
        f"We modelled the choice of the right-hand {noun} by mixed-effects logistic regression "
        "(Laplace approximation)"
        + (f" on the difference between the two {noun}s in {listed(names)}" if names else "")
        + (f", with random effects {listed(effects)}." if effects else ".")
    )


def _space(corpus: Corpus) -> list[str]:
    """How the corpus's semantic space was made, with the settings that the measures depend on."""
    if not (space := space_summary(corpus)):
        return []
    settings = space["settings"]
    rows = (
        f"{counted(space['adjectives'], 'adjective')}, {counted(space['nouns'], 'noun')} and "
        f"{counted(space['phrases'], 'attested phrase')}"
    )
    if space["source"]:
        origin = (
            f"Vectors of {space['dimensions']:,} dimensions for {rows} came from {space['source']}."
        )
    else:
        origin = (
            f"The semantic space of {corpus.name} held {rows} (words seen at least "
            f"{counted(settings['word_threshold'], 'time')}, phrases at least "
            f"{settings['phrase_threshold']:,}). Their co-occurrences within a sentence with "
            f"{counted(space['columns'], 'frequent content lemma')}, after skipping the commonest "
            f"{settings['skipped']:,}, were weighted by positive local mutual information and "
            f"reduced by SVD to {space['dimensions']:,} dimensions (row weight "
            f"{settings['svd_power']:g})."
        )
    tuned = ", both tuned on held-out phrases" if space["tuning"] else ""
    return [
        origin,
        f"Weighted addition gave the adjective a weight of {settings['adjective_weight']:g}, and "
        f"dilation stretched towards the {settings['towards']} by {settings['stretch']:g}{tuned}; "
        f"a lexical function needed {counted(settings['lf_examples'], 'example')}, DENSITY used "
        f"{counted(settings['neighbours'], 'neighbour')} and THEMEFIT "
        f"{counted(settings['partners'], 'partner')}.",
    ]
