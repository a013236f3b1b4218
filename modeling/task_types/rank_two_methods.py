"""The rank-two sentences of the report's methods paragraph."""

from typing import Any

from common.templatetags.workbench import percent
from experiments.editing import counted
from experiments.items import real_items
from experiments.models import Study
from modeling.presentation import listed
from phraselab.design.candidate_sets import CONTROL

CITATIONS = [
    "Washtell, J. Compositional expectation: A purely distributional model of compositional "
    "semantics. University of Leeds.",
]


def label(method: str) -> str:
    return method.upper()


def describe_design(study: Study) -> str:
    sources = counted(real_items(study).count(), "source sentence")
    sentences = [
        f"Following Washtell, annotators saw each of {sources} with its candidates in random "
        "order, and gave a first and a second place to the two most similar in meaning."
    ]
    made = study.provenance.get("generated", {})
    if "measures" in made:
        methods = listed([label(name) for name in (*made["measures"], *made["own_methods"])])
        origin = "that we supplied"
        if made["register"]:
            origin = f"rich in a register of {counted(len(made['register']), 'lemma')}"
        sentences.append(
            f"From a pool of {counted(made['pool'], 'sentence')} {origin}, {methods} each chose "
            f"the {made['picks']} nearest to every source, and {made['picks']} more were drawn at "
            f"random (seed {made['seed']}); the corpus was {made['corpus']} "
            f"({made['corpus_tokens']:,} tokens). We kept the {percent(made['keep'])} of sources "
            "for which some method was most confident."
        )
        pairs = [
            f"{percent(row['after'], 1)} for {label(row['first'])} and {label(row['second'])}"
            for row in made["agreement"]
            if row["second"] != CONTROL and row["after"] is not None
        ]
        if pairs:
            sentences.append(f"Among these, the share of picks in common was {listed(pairs)}.")
    if withdrawn := study.provenance.get("withdrawn"):
        sentences.append(f"During collection we withdrew {counted(withdrawn, 'sentence')}.")
    return " ".join(sentences)


def describe_analysis(analysis: dict[str, Any]) -> str:
    sentences = []
    if analysis.get("votes"):
        sentences.append(
            "We report each method's share of votes over its share by chance, counting a shared "
            "candidate for every method that chose it, with intervals clustered by annotator and "
            "by source."
        )
    if analysis.get("kappa", {}).get("first"):
        sentences.append("Kappa was computed over all pairs of answers to the same source.")
    if analysis.get("contrasts"):
        sentences.append(
            f"Methods were compared in a rank-ordered logit ({analysis['models'][-1]['name']}), "
            "with standard errors clustered in the same way and Holm's correction."
        )
    return " ".join(sentences)
