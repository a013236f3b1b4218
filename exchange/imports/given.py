from typing import NamedTuple


class Question(NamedTuple):
    source: str
    options: tuple[str, ...]  # as shown, if `ordered`
    methods: tuple[tuple[str, ...], ...] = ()
    ordered: bool = True


class Given(NamedTuple):
    """An answer as a file gives it."""

    question: Question
    picks: tuple[int, ...]  # indexes into question.options, best first
    expected: int | None = None
