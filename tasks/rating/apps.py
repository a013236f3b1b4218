"""Registers the task."""

from experiments.registry import Task

KEY = "rating"


class Rating(Task):
    name = "tasks.rating"
    key = KEY
    verbose_name = "Rating"
    question = "How are texts rated, and do my conditions differ?"
