"""The former name of `outside_answers`, until its callers have moved."""

from judgments.outside_answers import OutsideAnswer as ReadyAnswer
from judgments.outside_answers import store_answers

__all__ = ["ReadyAnswer", "store_answers"]
