"""A study in a few figures, for commands and the API."""

from typing import Any

from experiments.changes import is_frozen
from experiments.design.recall import design_size
from experiments.lifecycle.states import known_counts
from experiments.models import Kind, Study


def summarise(study: Study) -> dict[str, Any]:
    """The study's name, state and size."""
    return {
        "slug": study.slug,
        "task": study.task,
        "state": study.state,
        "items": design_size(study).items,
        "overlap": study.overlap,
        "gold": known_counts(study)[Kind.GOLD],
        "frozen": is_frozen(study),
        "link": f"/s/{study.slug}/",
    }
