from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from exchange.imports.given import Given, Question
from exchange.sheet import Column, Sheet
from exchange.snapshot import raw, stream
from experiments import candidates
from experiments.bulk import as_json
from experiments.editing import quoted
from experiments.models import Kind, Study
from phraselab.design.candidate_sets import JOINER, MOST_OPTIONS, CandidateSet
from phraselab.tables import Table
from phraselab.tables.mapping import Field

_SOURCE = Column("source", str, "The sentence that the candidates were compared with")
_METHODS = Column("methods", str, "For each of the options, the methods that chose it, as JSON")
ITEM_COLUMNS = [_SOURCE, Column("options", str, "The candidates, as a JSON list"), _METHODS]
ANSWER_COLUMNS = [
    _SOURCE,
    Column("first", str, "The candidate ranked most similar"),
    Column("second", str, "The candidate ranked next"),
    Column("first_methods", str, "The methods that chose the first, joined by +"),
    Column("second_methods", str, "The methods that chose the second, joined by +"),
    Column("options", str, "The candidates as shown, as a JSON list; empty if not recorded"),
    _METHODS,
]
_SCORE_COLUMNS = [
    _SOURCE,
    Column("candidate", str, "The candidate"),
    Column("methods", str, "The methods that chose it, joined by +"),
    Column("shown", int, "Times shown in real trials to annotators who are not excluded"),
    Column("first", int, "Times ranked first in those trials"),
    Column("second", int, "Times ranked second"),
]

ANSWER_FIELD = "first"
FIELDS = [
    Field("source", "Source sentence", aliases=("sentence", "target")),
    Field("first", "Ranked first", aliases=("best", "rank1", "rank_1", "first_choice")),
    Field("second", "Ranked second", aliases=("rank2", "rank_2", "second_choice")),
    Field(
        "options",
        "Candidates shown",
        required=False,
        aliases=("candidates",),
        help_text="Not needed if the study has its candidate sets.",
    ),
    Field("methods", "Their methods", required=False),
]


def answer_cells(
    source: str, options: list[str], methods: list, order: list[int], choice: list[int]
) -> tuple:
    first, second = choice
    methods = methods or [[] for _ in options]
    picks = (options[first], options[second], *(JOINER.join(methods[pick]) for pick in choice))
    shown = (as_json([each[i] for i in order]) if order else "" for each in (options, methods))
    return source, *picks, *shown


def item_cells(source: str, options: list[str], methods: list) -> tuple:
    return source, as_json(options), as_json(methods)


@dataclass
class Places:
    shown: Counter[str] = field(default_factory=Counter)
    first: Counter[tuple] = field(default_factory=Counter)
    second: Counter[tuple] = field(default_factory=Counter)

    def add(self, answer: tuple) -> None:
        source, first, second = answer[:3]
        self.shown[source] += 1
        self.first[source, first] += 1
        self.second[source, second] += 1


def tally() -> Places:
    return Places()


def more_sheets(study: Study, tally: Places) -> list[Sheet]:
    def rows() -> Iterator[tuple]:
        items = study.items.filter(kind=Kind.REAL).exclude(retired=True, answered=0).order_by("pk")
        for source, *lists in stream(items.values_list("source", raw("options"), raw("methods"))):
            for text, methods in zip(*map(orjson.loads, lists), strict=True):
                places = tally.first[source, text], tally.second[source, text]
                yield source, text, JOINER.join(methods), tally.shown[source], *places

    return [Sheet("scores", "One row per candidate, with its places.", _SCORE_COLUMNS, rows())]


def scripts(analysis: Any) -> dict[str, str]:
    return {}


def guess(table: Table, names: list[str]) -> dict[str, str]:
    return {}


def read_answers(study: Study, table: Table, notes: list[str]) -> list[Given]:
    items = study.items.filter(kind__in=[Kind.REAL, Kind.GOLD]).order_by("-retired", "kind", "pk")
    known = {
        source: Question(source, tuple(options), ordered=False)
        for source, options in items.values_list("source", "options")
    }
    columns = [table.text(name, required=True) for name in ("source", "first", "second")]
    for name in ("options", "methods", "expected"):
        columns.append(table.text(name) if table.has(name) else [""] * len(table))
    positions = {"0"} & {*columns[1], *columns[2]}
    questions: dict[tuple[str, str, str], Question] = {}
    answers = []
    for row, (source, first, second, options, methods, expected) in enumerate(
        zip(*columns, strict=True)
    ):
        try:
            if (key := (source, options, methods)) not in questions:
                questions[key] = _question(source, options, methods, known)
            question, base = questions[key], 0 if positions else 1
            picks = (_position(first, question, base), _position(second, question, base))
            if picks[0] == picks[1]:
                raise ValueError("the same candidate is ranked first and second.")
            right = _position(expected, question, base) if expected else None
        except ValueError as problem:
            raise table.error(row, str(problem)) from None
        answers.append(Given(question, picks, right))
    if not all(question.ordered for question in questions.values()):
        notes.append(
            "The order of the candidates is not known, so position effects leave them out."
        )
    return answers


def _question(source: str, options: str, methods: str, known: dict[str, Question]) -> Question:
    if not options:
        if source not in known:
            raise ValueError(
                f"the candidates for {quoted(source)} are not known. Add the candidate sets to "
                "the study first, or name the columns that hold the candidates."
            )
        return known[source]
    try:
        texts, names = orjson.loads(options), orjson.loads(methods or "[]")
    except orjson.JSONDecodeError:
        texts = names = None
    if not _is_texts(texts) or not 2 <= len(set(texts)) == len(texts) <= MOST_OPTIONS:
        raise ValueError(
            f'expected 2 to {MOST_OPTIONS} different candidates, like ["A", "B", "C"].'
        )
    names = [[] for _ in texts] if names == [] else names
    if not isinstance(names, list) or len(names) != len(texts) or not all(map(_is_texts, names)):
        raise ValueError('expected methods for each candidate, like [["bigram"], ["random"]].')
    return Question(source, tuple(texts), tuple(map(tuple, names)))


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(text, str) and text.strip() and "\0" not in text for text in value
    )


def _position(cell: str, question: Question, base: int) -> int:
    if cell in question.options:
        return question.options.index(cell)
    if question.ordered and cell.isdecimal() and 0 <= int(cell) - base < len(question.options):
        return int(cell) - base
    raise ValueError(f"{quoted(cell)} is not a candidate for {quoted(question.source)}.")


def item_key(source: str, options: Sequence[str], gold: bool) -> Hashable:
    return source, frozenset(options), gold


def add_items(study: Study, questions: list[Question]) -> None:
    sets = [
        CandidateSet(each.source, list(each.options), list(map(list, each.methods)))
        for each in questions
        if each.ordered  # the others are the study's own already
    ]
    candidates.add_sets(study=study, sets=sets)
