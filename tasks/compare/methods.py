"""The sentences of the methods text on comparing systems."""

from typing import Any

from experiments.models import Study
from modeling.methods.materials import describe_losses, judged_items
from modeling.methods.periods import History
from modeling.methods.prose import paragraph
from tasks.compare.census import count_outputs
from tasks.compare.pairs import stored_pairs

CITATIONS = [
    "Bradley, R. A., and Terry, M. E. (1952). Rank analysis of incomplete block designs: I. The "
    "method of paired comparisons. Biometrika, 39, 324-345.",
    "Rao, P. V., and Kupper, L. L. (1967). Ties in paired-comparison experiments: A generalization "
    "of the Bradley-Terry model. Journal of the American Statistical Association, 62, 194-204.",
]


def describe_design(study: Study) -> str:
    """The pairs that were judged, how they were chosen, and how they were shown."""
    judged, history = list(stored_pairs(judged_items(study))), History(study)

    def option(subject: str, name: str, off: str, on: str) -> str:
        return history.sentence(subject, lambda options: on if options[name] else off, "options")

    return paragraph(
        "compare/design.txt",
        study=study,
        pairs=len(judged),
        systems=len({system for pair in judged for system in pair.match[1:]}),
        prompts=len({pair.match.prompt for pair in judged}),
        imported=sum(pair.imported for pair in judged),
        counts=count_outputs(study),
        shown_as=option("Outputs were shown", "markdown", "as plain text", "as rendered Markdown"),
        ties=option("Ties were", "ties", "not allowed", "allowed"),
        losses=describe_losses(study, "output", "pair"),
    )


def describe_analysis(study: Study, analysis: dict[str, Any]) -> str:
    """The model, and what its intervals allow for."""
    return paragraph("compare/analysis.txt", **analysis)
