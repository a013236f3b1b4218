"""Registers the task."""

from experiments.registry import Task

KEY = "compare"


class Compare(Task):
    name = "tasks.compare"
    key = KEY
    verbose_name = "Compare systems"
    question = "Which system writes the better output?"
