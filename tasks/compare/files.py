"""Comparisons in files: their columns in an export, and how an import reads them."""

from collections.abc import Iterator
from typing import Any

from exchange.export.own_columns import own_cells, with_own
from exchange.imports.pair_columns import CHOICE_NAMES, known_pair_columns
from exchange.imports.sides import TIE_COLUMN
from exchange.sheet import Column, Sheet
from exchange.task_interface import ItemContent, Tally
from experiments.design.own_columns import item_columns
from experiments.models import Study
from experiments.storage.streaming import raw, stream
from modeling.freshness import latest_result
from phraselab.tables import Table
from phraselab.tables.mapping import Field
from phraselab.tables.writing import in_batches
from tasks.compare import imported
from tasks.compare.models import Output
from tasks.compare.ties import TIES, implied_details

ARCHIVED = [Output]
_PROMPT = Column("prompt", str, "What both systems were given")
_SYSTEM = Column("system", str, "The system's name")
ITEM_COLUMNS = [
    _PROMPT,
    Column("left_system", str, "The pair's first system; judgments has the sides as shown"),
    Column("right_system", str, "Its second system. Both are empty for gold"),
    Column("left_text", str, "The first system's output", last=True),
    Column("right_text", str, "The second system's output", last=True),
]
ANSWER_COLUMNS = [
    _PROMPT,
    Column("left_system", str, "The system shown first: on the left, or on top. Empty for gold"),
    Column("right_system", str, "The system shown second"),
    Column("winner", str, "left, right or tie"),
    Column("left_text", str, "The output shown first, unless imported without it", last=True),
    Column("right_text", str, "The output shown second", last=True),
]
FURTHER_COLUMNS = [
    Column(
        TIES,
        str,
        "Ties that identical outputs imply, which count in the scores though nobody gave them. "
        "They are spread over the answers, as JSON lists of prompt, systems and own columns",
    )
]
_SCORE_COLUMNS = [
    _SYSTEM,
    Column("score", float, "In log-odds, by the latest result; the average system has 0"),
    Column("low", float, "The lower end of its 95% interval for new prompts and annotators"),
    Column("high", float, "The upper end"),
    Column("rank", int, "Its place by score, from 1"),
    Column("rank_low", int, "The best rank that the answers allow"),
    Column("rank_high", int, "The worst rank that they allow"),
    Column("win_rate", float, "Expected against all other systems alike, a tie being half"),
    Column("wins", int, "Answers that it won"),
    Column("ties", int, "Its ties, with those that identical outputs imply"),
    Column("losses", int, "Answers that it lost"),
    Column("prompts", int, "The prompts on which it was judged"),
]
_WIN_RATE_COLUMNS = [
    _SYSTEM,
    Column("against", str, "The other system"),
    Column("answers", int, "How often they met"),
    Column("observed", float, "The first system's share of wins, a tie being half"),
    Column("expected", float, "That share by the model"),
]
_OUTPUT_COLUMNS = [
    _PROMPT,
    _SYSTEM,
    Column("text", str, "What the system wrote"),
    Column("struck", bool, "Whether it was struck out or withdrawn"),
]

ANSWER_FIELD = "winner"
FIELDS = [
    Field("prompt", "Prompt", aliases=("prompt_id", "question_id", "instruction", "question")),
    Field("left", "Left system", aliases=("left_system",)),
    Field("right", "Right system", aliases=("right_system",)),
    Field("winner", "Winner", aliases=CHOICE_NAMES, help_text="left, right or tie; or a system."),
    Field("left_text", "Left output", False, ("text_a", "response_a", "output_a", "output_1")),
    Field("right_text", "Right output", False, ("text_b", "response_b", "output_b", "output_2")),
    Field("category", "Category", False, help_text="Of the prompt. Results are split by it."),
]
UNMAPPED = (TIE_COLUMN, TIES)


def _systems(item: ItemContent) -> list[str]:
    return [name for (name,) in item.methods] or ["", ""]


def answer_cells(item: ItemContent, order: list[int], choice: list[int]) -> tuple:
    """The systems and texts as this annotator saw them."""
    systems, (left, right) = _systems(item), order
    winner = "tie" if not choice else "left" if choice[0] == left else "right"
    texts = item.options[left], item.options[right]
    return item.source, systems[left], systems[right], winner, *texts


def further_cells(item: ItemContent, list_number: int, details: dict[str, str]) -> tuple:
    """The ties that an answer carries."""
    return (details.get(TIES, ""),)


computed_details = implied_details


def item_cells(item: ItemContent) -> tuple:
    """The systems and texts as they are stored."""
    return item.source, *_systems(item), *item.options


def more_sheets(study: Study, tally: Tally) -> list[Sheet]:
    """The outputs, and the latest result's leaderboard and win rates."""
    result, names = latest_result(study), item_columns(study)
    analysis = result.analysis if result else {}
    stored = study.outputs.order_by("pk").values_list(
        "prompt", "system", "text", "struck", raw("columns")
    )
    outputs = in_batches((*row, *own_cells(names, columns)) for *row, columns in stream(stored))
    systems, rates = analysis.get("systems", []), in_batches(_rates(analysis))
    scores = in_batches([row[each.name] for each in _SCORE_COLUMNS] for row in systems)
    return [
        Sheet("outputs", "One row per uploaded output.", with_own(_OUTPUT_COLUMNS, names), outputs),
        Sheet("scores", "One row per system, best first.", _SCORE_COLUMNS, scores, key="system"),
        Sheet("win_rates", "Each system against each other.", _WIN_RATE_COLUMNS, rates),
    ]


def _rates(analysis: dict[str, Any]) -> Iterator[tuple]:
    if not (rates := analysis.get("win_rates")):
        return
    matrices = [rates[name] for name in ("answers", "observed", "expected")]
    for i, system in enumerate(rates["systems"]):
        for j, against in enumerate(rates["systems"]):
            if i != j:
                yield system, against, *(matrix[i][j] for matrix in matrices)


def known_columns(table: Table, names: list[str]) -> dict[str, str]:
    """The columns whose names leave no doubt. Twins such as model_a and model_b are the systems."""
    return known_pair_columns(table, names, FIELDS, ANSWER_FIELD, stems=("model", "system"))


read_answers, identify, add_items = imported.read_answers, imported.identify, imported.add_items
