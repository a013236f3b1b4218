"""Rank two in files: its columns in an export, and how an import reads rankings."""

from collections.abc import Iterator

import orjson

from common.phrasing import quoted
from exchange.imports.options import Options
from exchange.imports.picks import first_position, is_texts, naming_the_row, position
from exchange.imports.questions import Question, Responses, is_blank
from exchange.sheet import Column, Sheet
from exchange.task_interface import ItemContent, Tally
from experiments.design.own_columns import add_item_values
from experiments.models import Kind, Study
from experiments.storage.bulk import as_json
from experiments.storage.edits import Edit
from experiments.storage.streaming import raw, stream
from phraselab.design.candidate_sets import JOINER, MOST_OPTIONS, CandidateSet
from phraselab.tables import Table
from phraselab.tables.cells import Memo
from phraselab.tables.mapping import Field, guess_mapping
from phraselab.tables.writing import in_batches
from tasks.rank_two.models import Candidate, Method, Sentence
from tasks.rank_two.sentences.candidates import stage_sets

ARCHIVED = [Sentence, Candidate, Method]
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
UNMAPPED: tuple[str, ...] = ()


def answer_cells(item: ItemContent, order: list[int], choice: list[int]) -> tuple:
    """The two picks with their methods, and the candidates as they were shown."""
    (first, second), options = choice, item.options
    methods = item.methods or [[] for _ in options]
    picks = (options[first], options[second], *(JOINER.join(methods[pick]) for pick in choice))
    shown = (as_json([each[i] for i in order]) if order else "" for each in (options, methods))
    return item.source, *picks, *shown


def item_cells(item: ItemContent) -> tuple:
    """The source, its candidates and their methods."""
    return item.source, as_json(item.options), as_json(item.methods)


def count(tally: Tally, source: list[str], first: list[str], second: list[str], *_: list) -> None:
    """Count each source's showings, and each candidate's first and second places."""
    tally["shown"].update(source)
    tally["first"].update(zip(source, first, strict=True))
    tally["second"].update(zip(source, second, strict=True))


def more_sheets(study: Study, tally: Tally) -> list[Sheet]:
    """The export's table of candidates."""

    def rows() -> Iterator[tuple]:
        items = study.items.filter(kind=Kind.REAL).exclude(retired=True, answered=0).order_by("pk")
        for source, *lists in stream(items.values_list("source", raw("options"), raw("methods"))):
            for text, methods in zip(*map(orjson.loads, lists), strict=True):
                places = tally["first"][source, text], tally["second"][source, text]
                yield source, text, JOINER.join(methods), tally["shown"][source], *places

    description = "One row per candidate, with its places."
    return [Sheet("scores", description, _SCORE_COLUMNS, in_batches(rows()))]


def known_columns(table: Table, names: list[str]) -> dict[str, str]:
    """Which of an imported table's columns is which, judging by their names."""
    return guess_mapping(table, FIELDS)


def read_answers(study: Study, table: Table, options: Options, notes: list[str]) -> Responses:
    """Each row's candidates and two picks, which are texts throughout, or else positions."""
    known: dict[str, list[Question]] = {}
    items = study.items.filter(kind__in=[Kind.REAL, Kind.GOLD]).order_by("retired", "-kind", "pk")
    for source, texts, retired in items.values_list("source", "options", "retired"):
        if not (retired and source in known):
            known.setdefault(source, []).append(Question(source, tuple(texts), ordered=False))
    sources, firsts, seconds, listed, methods, expected = (
        table.text(name) if table.has(name) else [""] * len(table)
        for name in ("source", "first", "second", "options", "methods", "expected")
    )
    shown, questions = Memo(lambda key: _question(*key)), []
    ranked: dict[int, tuple[str, str]] = {}  # by row, where it has an answer
    for row, (source, *pair) in enumerate(zip(sources, firsts, seconds, strict=True)):
        question, blank = Question("", ()), any(map(is_blank, pair))
        with naming_the_row(table, row):
            if listed[row] and not is_blank(listed[row]):
                question = shown[source, listed[row], methods[row]]
            elif source in known or not blank:
                question = _own_question(source, pair, known)
            if all(cell in question.options for cell in filter(is_blank, pair)):
                if not source:
                    raise ValueError(f"“{table.original_name('source')}” is empty.")
                ranked[row] = (pair[0], pair[1])
        questions.append(question)
    base = first_position(table, questions, ranked, options, notes, "candidate")
    picks: list[tuple[int, ...] | None] = [None] * len(table)
    right: list[int | None] = [None] * len(table)
    for row, cells in ranked.items():
        with naming_the_row(table, row):
            first, second = (position(cell, questions[row], base, "candidate") for cell in cells)
            if first == second:
                raise ValueError("the same candidate is ranked first and second.")
            picks[row] = first, second
            if not is_blank(expected[row]) or expected[row] in questions[row].options:
                right[row] = position(expected[row], questions[row], base, "candidate")
    if not all(question.ordered for question in questions):
        notes.append(
            "The order of the candidates is not known, so position effects leave them out."
        )
    asked, candidates, chosen_by, ordered, *_ = zip(*questions, strict=True)
    return Responses(asked, candidates, chosen_by, ordered, picks, right)


def _own_question(source: str, picks: list[str], known: dict[str, list[Question]]) -> Question:
    """The study's own set for a row that does not list its candidates."""
    if source not in known:
        raise ValueError(
            f"the candidates for {quoted(source)} are not known. Add the candidate sets to "
            "the study first, or name the columns that hold the candidates."
        )
    fitting = [each for each in known[source] if set(picks) <= set(each.options)]
    if len(fitting) > 1:
        raise ValueError(
            f"{quoted(source)} has several candidate sets with these picks. Name the columns that "
            "hold the candidates (--map options=COLUMN)."
        )
    return (fitting or known[source])[0]


def _question(source: str, options: str, methods: str) -> Question:
    try:
        texts, names = orjson.loads(options), orjson.loads(methods or "[]")
    except orjson.JSONDecodeError:
        texts = names = None
    if not is_texts(texts) or not 2 <= len(set(texts)) == len(texts) <= MOST_OPTIONS:
        raise ValueError(
            f'expected 2 to {MOST_OPTIONS} different candidates, like ["A", "B", "C"].'
        )
    names = [[] for _ in texts] if names == [] else names
    if not isinstance(names, list) or len(names) != len(texts) or not all(map(is_texts, names)):
        raise ValueError('expected methods for each candidate, like [["bigram"], ["random"]].')
    return Question(source, tuple(texts), tuple(map(tuple, names)))


def add_items(
    edit: Edit, asked: Responses, answered: list[int], turned: list[int], number: int
) -> list[int]:
    """Add the candidate sets that an import brings."""
    sets = [
        CandidateSet(each.source, list(each.options), list(map(list, each.methods)))
        for each in asked.questions()
    ]
    ids = stage_sets(edit, sets, answered, number)
    add_item_values(edit, list(zip(ids, asked.columns, strict=False)))
    return ids
