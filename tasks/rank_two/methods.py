"""The rank-two sentences of the methods text."""

from collections.abc import Mapping
from typing import Any

from common.phrasing import counted, listed
from common.templatetags.workbench import fixed, percent
from experiments.models import Study
from judgments.models import Answer
from modeling.methods.materials import describe_corpora, describe_losses, judged_items
from phraselab.design.candidate_sets import CONTROL, CandidateSet, agreement, method_names
from tasks.rank_two.sentences.own_methods import method_names as uploaded_methods

CITATIONS = [
    "Washtell, J. Compositional expectation: A purely distributional model of compositional "
    "semantics. University of Leeds.",
]


def label(method: str) -> str:
    """A method's name as tables and figures show it."""
    return method.upper()


def _labels(methods: list[str]) -> str:
    return listed([label(method) for method in methods])


def describe_design(study: Study) -> str:
    """The sets that were judged, and which methods chose their candidates."""
    rows = judged_items(study).values_list("source", "options", "methods")
    sets = [CandidateSet(text, options, by or [[] for _ in options]) for text, options, by in rows]
    fewest, most = (f((len(each.options) for each in sets), default=0) for f in (min, max))
    sentences = [
        f"Following Washtell, annotators judged {counted(len(sets), 'source sentence')}, each with "
        f"{'' if fewest == most else f'{fewest} to '}{counted(most, 'candidate')}, and gave a "
        "first and a second place to the two most similar in meaning."
    ]
    answers = Answer.objects.filter(study=study, gold=False)
    if not answers.filter(imported__isnull=False).exists():
        sentences.append("Candidates were shown in random order.")
    sentences += [*_origin(study, method_names(sets)), *describe_corpora(study)]
    shares = [
        f"{percent(share, 1)} for {_labels(list(pair))}"
        for pair, share in agreement(sets).items()
        if CONTROL not in pair
    ]
    if shares:
        sentences.append(f"In the judged sets, the share of picks in common was {listed(shares)}.")
    return " ".join([*sentences, *describe_losses(study, "sentence", "source")])


def _origin(study: Study, methods: list[str]) -> list[str]:
    """`methods` are those that chose a candidate which anyone saw."""
    made = study.provenance.get("generated", {})
    own = [name for name in methods if name in uploaded_methods(study)]
    generated = [*made["measures"], CONTROL] if "measures" in made else []
    sentences = _generation(made) if generated else []
    if others := [name for name in methods if name not in (*own, *generated)]:
        which = "Further candidate sets" if generated else "The candidate sets"
        sentences.append(f"{which} were supplied ready-made, with picks by {_labels(others)}.")
    if own:
        sentences.append(
            f"We uploaded the scores or choices of our own method{'s' * (len(own) > 1)} "
            f"{_labels(own)}, whose best candidates joined the sets."
        )
    return sentences


def _generation(made: Mapping[str, Any]) -> list[str]:
    origin = "that we supplied"
    if made["register"]:
        origin = f"rich in a register of {counted(len(made['register']), 'lemma')}"
    measures = []
    for name, settings in made["measures"].items():
        stated = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in settings.items())
        measures.append(f"{label(name)} ({stated})" if stated else label(name))
    return [
        f"From a pool of {counted(made['pool'], 'sentence')} {origin}, {listed(measures)} each "
        f"chose the {made['picks']} nearest to every source, and {made['picks']} more were drawn "
        f"at random (seed {made['seed']}); the corpus was {made['corpus']} "
        f"({made['corpus_tokens']:,} tokens).",
        f"We kept the {percent(made['keep'])} of sources for which some method was most confident.",
    ]


def describe_analysis(study: Study, analysis: dict[str, Any]) -> str:
    """The statistics that could be computed, with the annotators' agreement."""
    sentences = [
        f"They came from {counted(analysis['annotators']['count'], 'annotator')} and covered "
        f"{counted(analysis['sources'], 'source')}."
    ]
    if kappa := analysis["kappa"]["first"]:
        interval = f" (95% interval {fixed(kappa['low'])} to {fixed(kappa['high'])})"
        sentences.append(
            "Over all pairs of answers to the same source, agreement on first place was "
            f"kappa = {fixed(kappa['kappa'])}{interval * (kappa['low'] is not None)}."
        )
    if analysis.get("votes"):
        sentences.append(
            "We report each method's share of votes over its share by chance, counting a shared "
            "candidate for every method that chose it, with intervals clustered by annotator, by "
            "source and by candidate sentence."
        )
    if analysis.get("contrasts"):
        sentences.append(
            f"Methods were compared in a rank-ordered logit ({analysis['models'][-1]['name']}), "
            "with standard errors clustered in the same way and Holm's correction."
        )
    return " ".join(sentences)
