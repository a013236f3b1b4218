"""The rank-two sentences of the methods text."""

from collections.abc import Mapping
from typing import Any

from common.templatetags.workbench import percent
from experiments.models import Study
from judgments.models import Answer
from modeling.methods.materials import describe_corpora, describe_losses, judged_items
from modeling.methods.prose import paragraph
from modeling.presentation import has_intervals
from phraselab.design.candidate_sets import CONTROL, CandidateSet, agreement, method_names
from tasks.rank_two.sentences.own_methods import method_names as uploaded_methods

CITATIONS = [
    "Washtell, J. Compositional expectation: A purely distributional model of compositional "
    "semantics. University of Leeds.",
]


def label(method: str) -> str:
    """A method's name as tables and figures show it."""
    return method.upper()


def describe_design(study: Study) -> str:
    """The sets that were judged, and which methods chose their candidates."""
    rows = judged_items(study).values_list("source", "options", "methods")
    sets = [CandidateSet(text, options, by or [[] for _ in options]) for text, options, by in rows]
    sizes, made = [len(each.options) for each in sets] or [0], study.provenance.get("generated", {})
    seen, uploaded, measures = method_names(sets), uploaded_methods(study), made.get("measures")
    known = [*uploaded, *measures, CONTROL] if measures else uploaded
    shares = [
        f"{percent(share, 1)} for {label(pair[0])} and {label(pair[1])}"
        for pair, share in agreement(sets).items()
        if CONTROL not in pair
    ]
    return paragraph(
        "rank_two/design.txt",
        sets=len(sets),
        fewest=min(sizes),
        most=max(sizes),
        imported=Answer.objects.filter(study=study, gold=False, imported__isnull=False).exists(),
        made=made,
        measures=[_with_settings(*each) for each in (measures or {}).items()],
        supplied=[label(name) for name in seen if name not in known],
        own=[label(name) for name in seen if name in uploaded],
        corpora=describe_corpora(study),
        shares=shares,
        losses=describe_losses(study, "sentence", "source"),
    )


def _with_settings(measure: str, settings: Mapping[str, Any]) -> str:
    stated = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in settings.items())
    return f"{label(measure)} ({stated})" if stated else label(measure)


def describe_analysis(study: Study, analysis: dict[str, Any]) -> str:
    """The statistics that could be computed, with the annotators' agreement."""
    intervals = has_intervals(row["first"] for row in analysis.get("votes", []))
    return paragraph("rank_two/analysis.txt", **analysis, intervals=intervals)
