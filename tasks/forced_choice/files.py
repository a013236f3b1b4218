"""Forced choice in files: its columns in an export, and how an import reads pairs."""

from collections.abc import Iterator
from dataclasses import replace
from operator import eq
from typing import Any

from django.db.models import Q, QuerySet
from orjson import loads

from common.phrasing import quoted
from exchange.export.own_columns import own_cells, with_own
from exchange.imports.options import Options
from exchange.imports.pair_columns import CHOICE_NAMES, known_pair_columns
from exchange.imports.questions import Responses, is_blank
from exchange.imports.sides import TIE_COLUMN, read_sides
from exchange.sheet import Column, Sheet
from exchange.task_interface import ItemContent, Tally
from experiments.design.own_columns import stimulus_columns
from experiments.models import MAX_TEXT_LENGTH, Kind, Stimulus, Study
from experiments.storage.bulk import json_or_null
from experiments.storage.edits import Edit
from experiments.storage.streaming import raw, stream
from phraselab.semantics.measures import COMPOSITIONS, MEANINGS, PREDICTORS, WHOLE_NUMBERS
from phraselab.stats.lme4_script import lme4_script
from phraselab.tables import Table
from phraselab.tables.mapping import Field
from phraselab.tables.writing import in_batches
from tasks.forced_choice.models import PROMPT_NAMES, WORDS, Word
from tasks.forced_choice.phrases.pairs import stage_pairs

ARCHIVED = [Word]
_PROMPT = Column("prompt", str, "The text shown above the pair, if it has one", last=True)
ITEM_COLUMNS = [
    Column("left", str, "The pair's first phrase; judgments has the sides as they were shown"),
    Column("right", str, "Its second phrase"),
    _PROMPT,
]
ANSWER_COLUMNS = [
    Column("left", str, "The phrase that this annotator saw on the left"),
    Column("right", str, "The phrase that they saw on the right"),
    Column("chosen", str, "The phrase that was chosen"),
    _PROMPT,
]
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
    Column("pooled_converged", bool, "If false, pooled, low and high are only approximate"),
]

ANSWER_FIELD = "chosen"
FIELDS = [
    Field("left", "Left phrase", aliases=("an1", "left_phrase", "phrase_left")),
    Field("right", "Right phrase", aliases=("an2", "right_phrase", "phrase_right")),
    Field("chosen", "Choice", aliases=CHOICE_NAMES, help_text="The chosen text, or a code."),
    Field(
        "prompt", "Prompt", required=False, aliases=PROMPT_NAMES, help_text="Shown above the pair."
    ),
]
UNMAPPED = (TIE_COLUMN,)
_STEMS = (
    *("text", "sentence", "sent", "s", "phrase", "stimulus", "stim", "option", "alternative"),
    *("word", "poem", "field", "item", "model", "system", "output", "summary", "translation"),
)


def answer_cells(item: ItemContent, order: list[int], choice: list[int]) -> tuple:
    """The pair as it was shown, the chosen phrase and the prompt."""
    options = item.options
    return options[order[0]], options[order[1]], options[choice[0]], item.source


def item_cells(item: ItemContent) -> tuple:
    """The pair and its prompt."""
    return *item.options, item.source


def count(tally: Tally, left: list[str], right: list[str], chosen: list[str], _: list) -> None:
    """Count each phrase's showings and wins."""
    tally["shown"].update(left + right)
    tally["chosen"].update(chosen)


def more_sheets(study: Study, tally: Tally) -> list[Sheet]:
    """The export's tables of phrases and of their scores."""
    description = "One row per phrase, with how acceptable it was found."
    scores = in_batches(_scores(study, tally))
    return [_predictors(study), Sheet("scores", description, _SCORE_COLUMNS, scores, key="phrase")]


def _in_use(study: Study) -> QuerySet[Stimulus]:
    """A phrase that was withdrawn after it had been answered stays in the analysis."""
    answered = study.items.filter(kind=Kind.REAL, retired=True, answered__gt=0)
    withdrawn = Q(pk__in=answered.values("left")) | Q(pk__in=answered.values("right"))
    return study.stimuli.filter(Q(struck=False) | withdrawn).order_by("pk")


def _scores(study: Study, tally: Tally) -> Iterator[tuple]:
    stimuli = _in_use(study)
    fields = ("text", "pooled", "low", "high", "shown", "converged")
    for text, *pooled, then, converged in stream(stimuli.values_list(*fields)):
        shown, chosen = tally["shown"][text], tally["chosen"][text]
        score = chosen / shown if shown else None
        pooling = (None, None) if pooled[0] is None else (then, converged)
        yield text, shown, chosen, score, *pooled, *pooling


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

    names, own = [column.name for column in predictors], stimulus_columns(study)
    whole = [column.name for column in predictors if column.type is int]

    def rows() -> Iterator[tuple]:
        fields = ("text", *WORDS, raw("predictors"), raw("uploaded"), raw("columns"))
        for *words, ours, theirs, columns in stream(stimuli.values_list(*fields)):
            values = loads(ours) | dict.fromkeys(uploaded) | loads(theirs)
            for name in whole:
                if values.get(name) is not None:
                    values[name] = int(values[name])
            yield *words, *map(values.get, names), *own_cells(own, columns)

    words = [
        Column(name, str, f"Its {name}, if it has two words") for name in ("adjective", "noun")
    ]
    description = "One row per phrase, with its predictors."
    columns = with_own([_PHRASE, *words, *predictors], own)
    return Sheet("predictors", description, columns, in_batches(rows()), key="phrase")


def _meaning(predictor: str) -> str:
    cue, _, model = predictor.rpartition("_")
    if model in COMPOSITIONS:
        return f"{MEANINGS[cue]} ({COMPOSITIONS[model].lower()})"
    return MEANINGS[predictor]


def scripts(analysis: Any) -> dict[str, str]:
    """The R script that refits the analysis with lme4, by its file name."""
    return {"analysis.R": lme4_script(analysis)} if analysis["models"] else {}


def known_columns(table: Table, names: list[str]) -> dict[str, str]:
    """The two phrases, the choice and the prompt, each if just one column goes by its names."""
    return known_pair_columns(table, names, FIELDS, ANSWER_FIELD, _STEMS)


def read_answers(study: Study, table: Table, options: Options, notes: list[str]) -> Responses:
    """Each row's pair and choice. A row without phrases, such as an instruction, has no answer."""
    left, right = table.text("left"), table.text("right")
    prompts = table.text("prompt") if table.has("prompt") else [""] * len(table)
    if any(map(eq, left, right)):
        rows = zip(left, right, table.text("chosen"), strict=True)
        chosen = ["" if one == other and is_blank(one) else cell for one, other, cell in rows]
        cells = [chosen if name == "chosen" else table.text(name) for name in table.columns]
        table = replace(table, cells=cells)
    picks, expected = read_sides(table, options, notes)
    for row, (one, other, pick) in enumerate(zip(left, right, picks, strict=True)):
        if not pick:
            continue
        if not (one and other):
            raise table.error(row, f"“{table.original_name('right' if one else 'left')}” is empty.")
        if one == other:
            raise table.error(row, f"{quoted(one)} is paired with itself.")
        if len(one) > MAX_TEXT_LENGTH or len(other) > MAX_TEXT_LENGTH:
            raise table.error(row, f"a phrase is longer than {MAX_TEXT_LENGTH:,} characters.")
    pairs, size = list(zip(left, right, strict=True)), len(table)
    right_answers = [side[0] if side else None for side in expected]
    return Responses(prompts, pairs, [()] * size, [True] * size, picks, right_answers)


def add_items(
    edit: Edit, asked: Responses, answered: list[int], turned: list[int], number: int
) -> list[int]:
    """Add the pairs that an import brings."""
    own = [(json_or_null(values), None) for values in asked.columns]
    return stage_pairs(edit, asked.sources, asked.options, answered, number, turned, own)
