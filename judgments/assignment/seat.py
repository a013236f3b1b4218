"""The former name of `AnnotatorState`, until its last caller has moved."""

from judgments.assignment.state import AnnotatorState as Seat  # noqa: F401
