"""Registers the task."""

from experiments.registry import Task

KEY = "best-worst"


class BestWorst(Task):
    """Annotators name the best and the worst of a tuple of texts."""

    name = "tasks.best_worst"
    key = KEY
    verbose_name = "Best-worst scaling"
    question = "Which texts have most of a quality, and which least?"
