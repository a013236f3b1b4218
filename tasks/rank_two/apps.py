"""Registers the task."""

from experiments.registry import Task

KEY = "rank-two"


class RankTwo(Task):
    name = "tasks.rank_two"
    key = KEY
    verbose_name = "Rank two"
    question = "Which measure of sentence similarity agrees with people?"
