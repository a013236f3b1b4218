"""The best-worst sentences of the methods text."""

from typing import Any

from experiments.models import Study
from modeling.methods.annotators import describe_wording
from modeling.methods.materials import describe_losses, judged_items
from modeling.methods.periods import History
from modeling.methods.prose import paragraph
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
    return paragraph(
        "best_worst/design.txt",
        layout=describe_tuples(texts for _, texts in read_tuples(judged_items(study))),
        ends=describe_wording(
            study, History(study), "The ends were called", "“{best}” and “{worst}”"
        ),
        losses=describe_losses(study, "text", "tuple"),
    )


def describe_analysis(study: Study, analysis: dict[str, Any]) -> str:
    """The two scores, and their reliability with how it was split."""
    return paragraph("best_worst/analysis.txt", **analysis)
