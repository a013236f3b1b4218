"""Registers the task."""

from experiments.registry import Task

KEY = "forced-choice"


class ForcedChoice(Task):
    name = "tasks.forced_choice"
    key = KEY
    verbose_name = "Forced choice"
    question = "Which phrases make more sense, and what predicts it?"
