"""Best-worst scaling in files: its columns in an export, and how an import reads its answers."""

import re
from collections.abc import Iterator
from itertools import chain, compress

import orjson

from common.phrasing import counted, quoted
from exchange.export.own_columns import own_cells, with_own
from exchange.imports.options import Options
from exchange.imports.picks import first_position, is_texts, naming_the_row, position
from exchange.imports.questions import Question, Responses, is_blank
from exchange.sheet import Column, Sheet
from exchange.task_interface import ItemContent, Tally
from experiments.design.own_columns import stimulus_columns
from experiments.design.plain_items import NewItem, stage_items
from experiments.design.stimuli import stage_stimuli, stored_stimuli
from experiments.models import Item, Study
from experiments.storage.bulk import as_json
from experiments.storage.edits import Edit
from experiments.storage.streaming import parsed, raw, stream
from phraselab.design.tuples import SIZES
from phraselab.tables import Table
from phraselab.tables.cells import Memo
from phraselab.tables.mapping import Field, guess_mapping
from phraselab.tables.writing import in_batches

ARCHIVED: list = []
UNMAPPED = ("expected_worst",)
REPEATS_ARE_PEOPLE = True
REFIT_UP_TO = 1_000_000  # answers; scoring them takes about as long as exporting them

_OPTIONS = Column("options", str, "The tuple's texts in the order shown, as a JSON list")
_WORST = Column("expected_worst", str, "For gold: the right worst text, beside expected", last=True)
ITEM_COLUMNS = [_OPTIONS, _WORST]
ANSWER_COLUMNS = [
    _OPTIONS,
    Column("best", str, "The text picked as best"),
    Column("worst", str, "The text picked as worst"),
    _WORST,
]
_SCORE_COLUMNS = [
    Column("text", str, "The text"),
    Column("shown", int, "Times shown in real trials to annotators who are not excluded"),
    Column("best", int, "Times picked as best in those trials"),
    Column("worst", int, "Times picked as worst"),
    Column("score", float, "The counted score, from -1 to 1: best less worst, over shown"),
    Column("pooled", float, "The counted score to expect in the long run, among any of the texts"),
    Column("low", float, "The lower end of the pooled score's 95% interval"),
    Column("high", float, "The upper end of the pooled score's 95% interval"),
    Column("pooled_shown", int, "Times shown when the pooled score was computed"),
    Column("pooled_converged", bool, "If false, pooled, low and high are only approximate"),
]

ANSWER_FIELD = "best"
FIELDS = [
    Field(
        "options",
        "Texts shown",
        aliases=("items", "tuple"),
        help_text="Numbered columns, such as Item#, or one column with a JSON list.",
    ),
    Field("best", "Best", aliases=("bestitem", "best_item", "most", "answer.best")),
    Field("worst", "Worst", aliases=("worstitem", "worst_item", "least", "answer.worst")),
]
_NUMBERED = re.compile(r"(input\.)?(item|text|option|term|word|attribute)[ _.]?#", re.IGNORECASE)


def answer_cells(item: ItemContent, order: list[int], choice: list[int]) -> tuple:
    """The tuple as it was shown, and its two ends."""
    texts = item.options
    shown = as_json([texts[place] for place in order])
    return shown, texts[choice[0]], texts[choice[1]], _expected_worst(item)


def item_cells(item: ItemContent) -> tuple:
    """The tuple."""
    return as_json(item.options), _expected_worst(item)


def _expected_worst(item: ItemContent) -> str | None:
    return item.options[item.details["worst"]] if item.details else None


def count(tally: Tally, options: list[str], best: list[str], worst: list[str], _: list) -> None:
    """Count how often each text was shown, and was at either end."""
    tally["shown"].update(chain.from_iterable(parsed(options)))
    tally["best"].update(best)
    tally["worst"].update(worst)


def more_sheets(study: Study, tally: Tally) -> list[Sheet]:
    """The scores, with the researcher's own columns."""
    names = stimulus_columns(study)

    def rows() -> Iterator[tuple]:
        fields = ("text", "struck", raw("columns"), "pooled", "low", "high", "shown", "converged")
        for text, struck, own, *pooling in stream(
            study.stimuli.order_by("pk").values_list(*fields)
        ):
            times, best, worst = (tally[name][text] for name in ("shown", "best", "worst"))
            if times or not struck:
                score = (best - worst) / times if times else None
                pooling = [None] * len(pooling) if pooling[0] is None else pooling
                yield text, times, best, worst, score, *pooling, *own_cells(names, own)

    description, columns = "One row per text, with its scores.", with_own(_SCORE_COLUMNS, names)
    return [Sheet("scores", description, columns, in_batches(rows()), key="text")]


def known_columns(table: Table, names: list[str]) -> dict[str, str]:
    """Item1, Item2 and so on are the texts, unless another numbered set could be too."""
    numbered = [name for name in names if _NUMBERED.fullmatch(name)]
    return ({"options": numbered[0]} if len(numbered) == 1 else {}) | guess_mapping(table, FIELDS)


def read_answers(study: Study, table: Table, options: Options, notes: list[str]) -> Responses:
    """Each row's texts and two picks, which are texts throughout, or else positions."""
    listed, bests, worsts, expected, last = (
        table.text(name) if table.has(name) else [""] * len(table)
        for name in ("options", "best", "worst", "expected", *UNMAPPED)
    )
    shown, questions, answered = Memo(_question), [], {}
    for row, (texts, *ends) in enumerate(zip(listed, bests, worsts, strict=True)):
        with naming_the_row(table, row):
            unasked = is_blank(texts) and all(map(is_blank, ends))
            questions.append(question := Question("", ()) if unasked else shown[texts])
            if all(cell in question.options for cell in filter(is_blank, ends)):
                answered[row] = ends
    base = first_position(table, questions, answered, options, notes, "text")
    picks: list[tuple[int, ...] | None] = [None] * len(table)
    right: list[int | None] = [None] * len(table)
    details: list[dict[str, int] | None] = [None] * len(table)
    for row, ends in answered.items():
        with naming_the_row(table, row):
            picks[row] = _ends(ends, questions[row], base)
            if not is_blank(expected[row]) or expected[row] in questions[row].options:
                right[row] = position(expected[row], questions[row], base, "text")
            if last[row]:
                details[row] = {"worst": position(last[row], questions[row], base, "text")}
    if same := [row for row in answered if picks[row] is None]:
        notes.append(
            f"One text is both best and worst in {counted(len(same), 'row')}, from row "
            f"{table.row_numbers[same[0]]} on. That is no answer."
        )
    if twice := [each.options for each in shown.values() if _repeats(each.options)]:
        notes.append(
            f"A text stands more than once in {counted(len(twice), 'tuple')}, such as "
            f"{quoted(max(twice[0], key=twice[0].count))}. It is counted at each of its places."
        )
    sources, tuples, methods, ordered, *_ = zip(*questions, strict=True)
    return Responses(sources, tuples, methods, ordered, picks, right, details)


def _question(listed: str) -> Question:
    try:
        texts = orjson.loads(listed)
    except orjson.JSONDecodeError:
        texts = None
    if not is_texts(texts) or len(texts) not in SIZES:
        raise ValueError(
            f"expected {SIZES[0]} to {SIZES[-1]} texts, in numbered columns or as a list like "
            '["A", "B", "C", "D"].'
        )
    return Question("", tuple(texts))


def _ends(cells: list[str], question: Question, base: int | None) -> tuple[int, int] | None:
    """A placeholder that stands for two different texts can be both best and worst."""
    best, worst = (position(cell, question, base, "text") for cell in cells)
    if best != worst:
        return best, worst
    if base is None and cells[1] in question.options[best + 1 :]:
        return best, question.options.index(cells[1], best + 1)
    return None


def _repeats(texts: tuple[str, ...]) -> bool:
    return len(set(texts)) < len(texts)


def add_items(
    edit: Edit, asked: Responses, answered: list[int], turned: list[int], number: int
) -> list[int]:
    """Stage the tuples, and the texts that are new. Nobody here is shown a tuple that holds a
    struck text, or one text twice."""
    tuples = asked.options
    texts = dict.fromkeys(chain.from_iterable(tuples))
    known = {text for text, _, _ in stored_stimuli(edit.study, texts)}
    stage_stimuli(edit, [text for text in texts if text not in known])
    items = [
        NewItem("", each.options, columns=each.columns, answered=answers)
        for each, answers in zip(asked.questions(), answered, strict=True)
    ]
    ids = stage_items(edit, items, import_number=number)
    struck = set(edit.study.stimuli.filter(struck=True).values_list("text", flat=True))
    unfit = (_repeats(row) or not struck.isdisjoint(row) for row in tuples)
    edit.update_ids(Item, list(compress(ids, unfit)), retired=True)
    return ids
