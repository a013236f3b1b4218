import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet
from orjson import loads

from exchange.imports.given import Given, Question
from exchange.imports.sides import code_of, read_sides
from exchange.imports.wide import cells_of, members
from exchange.sheet import Column, Sheet
from exchange.snapshot import raw, stream
from experiments.editing import quoted
from experiments.items import add_pairs
from experiments.models import MAX_PHRASE_LENGTH, Kind, Stimulus, Study
from phraselab.semantics.measures import COMPOSITIONS, MEANINGS, PREDICTORS, WHOLE_NUMBERS
from phraselab.stats.lme4_script import lme4_script
from phraselab.tables import Table
from phraselab.tables.mapping import Field

ITEM_COLUMNS = [
    Column("left", str, "The phrase on the left"),
    Column("right", str, "The phrase on the right"),
]
ANSWER_COLUMNS = [*ITEM_COLUMNS, Column("chosen", str, "The phrase that was chosen")]
_PHRASE = Column("phrase", str, "The phrase, as in judgments")
_SCORE_COLUMNS = [
    _PHRASE,
    Column("shown", int, "Times shown in real trials to annotators who are not excluded"),
    Column("chosen", int, "Times chosen in those trials"),
    Column("score", float, "The raw score: chosen over shown"),
    Column("pooled", float, "The score estimated from all phrases together, on the same scale"),
    Column("low", float, "The lower end of the pooled score's interval"),
    Column("high", float, "The upper end of the pooled score's interval"),
    Column("pooled_shown", int, "Times shown when the pooled score was computed"),
]

ANSWER_FIELD = "chosen"
FIELDS = [
    Field("left", "Left phrase", aliases=("an1", "left_phrase", "phrase_left")),
    Field("right", "Right phrase", aliases=("an2", "right_phrase", "phrase_right")),
    Field(
        "chosen",
        "Choice",
        aliases=(
            *("which_makes_more_sense", "choice", "chose_right", "chose_left", "winner"),
            *("judgment", "judgement", "response", "answer", "selected"),
        ),
        help_text="The chosen text, 1 or 2, or left or right.",
    ),
]
_TWINS = (("1", "2"), ("a", "b"), ("l", "r"), ("left", "right"))


def answer_cells(
    source: str, options: list[str], methods: list, order: list[int], choice: list[int]
) -> tuple:
    return options[order[0]], options[order[1]], options[choice[0]]


def item_cells(source: str, options: list[str], methods: list) -> tuple:
    return options[0], options[1]


@dataclass
class Scores:
    shown: Counter[str] = field(default_factory=Counter)
    chosen: Counter[str] = field(default_factory=Counter)

    def add(self, answer: tuple) -> None:
        left, right, chosen = answer
        self.shown[left] += 1
        self.shown[right] += 1
        self.chosen[chosen] += 1


def tally() -> Scores:
    return Scores()


def more_sheets(study: Study, tally: Scores) -> list[Sheet]:
    description = "One row per phrase, with how acceptable it was found."
    scores = Sheet("scores", description, _SCORE_COLUMNS, _scores(study, tally), key="phrase")
    return [_predictors(study), scores]


def _in_use(study: Study) -> QuerySet[Stimulus]:
    """A phrase that was withdrawn after it had been answered stays in the analysis."""
    answered = study.items.filter(kind=Kind.REAL, retired=True, answered__gt=0)
    withdrawn = Q(pk__in=answered.values("left")) | Q(pk__in=answered.values("right"))
    return study.stimuli.filter(Q(struck=False) | withdrawn).order_by("pk")


def _scores(study: Study, tally: Scores) -> Iterator[tuple]:
    stimuli = _in_use(study)
    for text, *pooled, then in stream(
        stimuli.values_list("text", "pooled", "low", "high", "shown")
    ):
        shown, chosen = tally.shown[text], tally.chosen[text]
        score = chosen / shown if shown else None
        yield text, shown, chosen, score, *pooled, None if pooled[0] is None else then


def _predictors(study: Study) -> Sheet:
    stimuli = _in_use(study)
    computed: set[str] = set()
    uploaded: set[str] = set()
    for ours, theirs in stream(stimuli.values_list(raw("predictors"), raw("uploaded"))):
        computed.update(loads(ours))
        uploaded.update(loads(theirs))
    predictors = [
        Column(name, int if name in WHOLE_NUMBERS else float, _meaning(name))
        for name in PREDICTORS
        if name in computed - uploaded
    ]
    predictors += [Column(name, float, "Uploaded by the researcher") for name in sorted(uploaded)]

    names = [column.name for column in predictors]
    whole = [column.name for column in predictors if column.type is int]

    def rows() -> Iterator[tuple]:
        fields = ("text", "adjective", "noun", raw("predictors"), raw("uploaded"))
        for *words, ours, theirs in stream(stimuli.values_list(*fields)):
            values = loads(ours) | dict.fromkeys(uploaded) | loads(theirs)
            for name in whole:
                if values.get(name) is not None:
                    values[name] = int(values[name])
            yield *words, *map(values.get, names)

    words = [
        Column(name, str, f"Its {name}, if it has two words") for name in ("adjective", "noun")
    ]
    description = "One row per phrase, with its predictors."
    return Sheet("predictors", description, [_PHRASE, *words, *predictors], rows(), key="phrase")


def _meaning(predictor: str) -> str:
    cue, _, model = predictor.rpartition("_")
    if model in COMPOSITIONS:
        return f"{MEANINGS[cue]} ({COMPOSITIONS[model].lower()})"
    return MEANINGS[predictor]


def scripts(analysis: Any) -> dict[str, str]:
    return {"analysis.R": lme4_script(analysis)} if analysis["models"] else {}


def guess(table: Table, names: list[str]) -> dict[str, str]:
    """The twin columns with the longest texts, and a column that codes a choice between two."""
    cells = {name: cells_of(table.head(50), name) for name in names if not name.startswith("_")}
    by_lower = {name.lower(): name for name in cells}
    twins = [
        (name, by_lower[twin])
        for name in cells
        for first, second in _TWINS
        if (twin := re.sub(f"{first}$", second, name.lower())) != name.lower() and twin in by_lower
    ]
    if not twins:
        return {}
    left, right = max(twins, key=lambda pair: sum(map(len, cells[pair[0]] + cells[pair[1]])))
    texts, numbers = {*cells[left], *cells[right]}, members(table, left).keys()
    choices = [
        name
        for name, filled in cells.items()
        if name not in (left, right)
        and not name.lower().startswith("input.")
        and not name.lower().endswith("_gold")
        and members(table, name).keys() == numbers
        and filled
        and all(cell in texts or code_of(cell) for cell in filled)
        and not {cell.lower() for cell in filled} <= {"true", "false", "yes", "no"}
    ]
    # Among several such columns, a wrong guess would give plausible nonsense.
    return {"left": left, "right": right} | ({"chosen": choices[0]} if len(choices) == 1 else {})


def read_answers(study: Study, table: Table, notes: list[str]) -> list[Given]:
    pairs = zip(table.text("left", required=True), table.text("right", required=True), strict=True)
    questions: dict[tuple[str, str], Question] = {}
    asked = []
    for row, pair in enumerate(pairs):
        if pair not in questions:
            if pair[0] == pair[1]:
                raise table.error(row, f"{quoted(pair[0])} is paired with itself.")
            if max(map(len, pair)) > MAX_PHRASE_LENGTH:
                raise table.error(row, f"a phrase is longer than {MAX_PHRASE_LENGTH} characters.")
            questions[pair] = Question("", pair)
        asked.append(questions[pair])
    picks = ((0,), (1,))
    return [
        Given(question, picks[side], expected)
        for question, side, expected in zip(asked, *read_sides(table, notes), strict=True)
    ]


def item_key(source: str, options: Sequence[str], gold: bool) -> Hashable:
    # A real pair's sides are part of the design; gold is shown either way round.
    return frozenset(options) if gold else tuple(options)


def add_items(study: Study, questions: list[Question]) -> None:
    add_pairs(study=study, pairs=[(each.options[0], each.options[1]) for each in questions])
