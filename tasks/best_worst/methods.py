"""The best-worst sentences of the methods text."""

from typing import Any

from common.phrasing import counted
from common.templatetags.workbench import fixed
from experiments.models import Study
from modeling.methods.annotators import describe_wording
from modeling.methods.materials import describe_losses, judged_items
from modeling.methods.periods import History
from modeling.presentation import with_interval
from tasks.best_worst.layout import describe_tuples
from tasks.best_worst.tuples import read_tuples

CITATIONS = [
    "Kiritchenko, S. and Mohammad, S. M. (2017). Best-worst scaling more reliable than rating "
    "scales: A case study on sentiment intensity annotation. Proceedings of ACL.",
    "Marley, A. A. J. and Louviere, J. J. (2005). Some probabilistic models of best, worst, and "
    "best-worst choices. Journal of Mathematical Psychology, 49.",
]


def describe_design(study: Study) -> str:
    """The tuples that were judged, and the words for their two ends."""
    layout = describe_tuples(texts for _, texts in read_tuples(judged_items(study)))
    evenly = ", equally often in every position" * (not layout.position_gap)
    meetings = "No two texts met more than once."
    if layout.recurring_pairs:
        meetings = (
            f"{counted(layout.recurring_pairs, 'pair')} of texts met more than once, and none more "
            f"than {layout.most_meetings:,} times."
        )
    sentences = [
        f"By best-worst scaling, annotators judged {counted(layout.texts, 'text')} in "
        f"{counted(layout.tuples, 'tuple')} of {layout.sizes}, naming the text at each end of the "
        "scale.",
        f"Each text was in {layout.appearances} of these tuples{evenly}.",
        meetings,
        describe_wording(study, History(study), "The ends were called", "“{best}” and “{worst}”"),
    ]
    return " ".join(filter(None, [*sentences, *describe_losses(study, "text", "tuple")]))


def describe_analysis(study: Study, analysis: dict[str, Any]) -> str:
    """The two scores, and their reliability with how it was split."""
    sentences = [
        "A text's counted score is the share of its showings in which it was best, less the share "
        "in which it was worst (Kiritchenko and Mohammad, 2017).",
        "Pooled scores are the counted scores expected in random company under a maxdiff model "
        "(Marley and Louviere, 2005), with the distribution of strengths estimated from the data. "
        "Their 95% posterior intervals discount answers by their correlation within tuples and "
        "within annotators.",
    ]
    for each in analysis.get("reliabilities", []):
        sentences.append(
            f"When {each['how']}, split-half reliability was r = {with_interval(each, 'value')} "
            f"and rho = {fixed(each['spearman'])}, as means of {counted(each['splits'], 'split')}."
        )
    return " ".join(sentences)
