"""The files, gold and presets of a forced-choice study."""

import random
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from common.phrasing import counted, quoted
from experiments.changes import NO_CORPUS, Outcome
from experiments.design.gold import read_labelled
from experiments.design.interface import Check, Preset, TaskDesign, Upload
from experiments.design.own_columns import Cells, own_columns
from experiments.models import Gold, Item, Study
from experiments.storage.copying import Ids, copy_rows
from experiments.storage.edits import Edit
from phraselab.design.pairing import crossed_pairs
from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.cells import name_key
from phraselab.tables.mapping import Field
from phraselab.tables.numbers import is_number
from tasks.forced_choice.models import ACCEPTABLE, DEVIANT, PROMPT_NAMES
from tasks.forced_choice.options import PairingOptions
from tasks.forced_choice.phrases import pairs
from tasks.forced_choice.phrases.balance import balance_of, needs_pairing
from tasks.forced_choice.phrases.drawing import propose_gold_phrases
from tasks.forced_choice.phrases.predictors import add_predictors, record_predictors
from tasks.forced_choice.phrases.stimuli import follow_corpus, phrases_of

GOLD_PAIRS = 500  # more than one person meets, few enough to notice a bad pair
PHRASE = Field("phrase", "Phrase", position=0)
PROMPT = Field("prompt", "Prompt", False, PROMPT_NAMES, help_text="Shown above the pair.")
_ROW_LABEL = re.compile(r"(\S*\d\S*)?")  # such as 17 or p17, which even a true repeat has anew
_LIST_NAMES = {
    *("phrases", "word", "words", "item", "items", "text", "stimulus", "stimuli", "sentence")
}


def _store_phrases(study: Study, table: Table, name: str) -> Outcome:
    phrases = table.text("phrase", required=True)
    return pairs.add_phrases(study=study, phrases=phrases, columns=own_columns(table, ["phrase"]))


def _store_pairs(study: Study, table: Table, name: str) -> Outcome:
    left, right = table.text("left", required=True), table.text("right", required=True)
    # Spacing does not show on a page. Capitals do, and may be the very contrast.
    for row, (one, other) in enumerate(zip(left, right, strict=True)):
        if one.split() == other.split():
            raise table.error(row, f"{quoted(one)} is paired with itself.")
    prompts = [text.strip() for text in table.text("prompt")] if table.has("prompt") else None
    given = list(zip(left, right, strict=True))
    columns = own_columns(table, ["left", "right", "prompt"])
    _require_true_repeats(
        table, list(zip(prompts, given, strict=True)) if prompts else given, columns
    )
    outcome = pairs.add_pairs(study=study, pairs=given, prompts=prompts, columns=columns)
    if prompts and (example := next(filter(None, prompts), None)):
        outcome.notes.append(
            f"Annotators see each pair under its prompt, such as {quoted(example)}."
        )
    return outcome


def _require_true_repeats(table: Table, questions: Sequence[tuple], columns: Cells) -> None:
    """A repeated pair is skipped, which must not drop a row that says something else."""
    first_rows: dict[tuple, int] = {}
    for row, question in enumerate(questions if columns else ()):
        if (first := first_rows.setdefault(question, row)) == row:
            continue
        for name, cells in columns.items():
            if cells[row] != cells[first] and not _ROW_LABEL.fullmatch(cells[row]):
                raise table.error(
                    row,
                    f"this is the pair of row {table.row_numbers[first]} with another "
                    f"{quoted(name)}, which annotators do not see. To show that column above the "
                    "pair, name it prompt; otherwise remove one of the rows.",
                )


def _kind_of_items(table: Table) -> str:
    """Pairs or phrases, as the columns' names say; where they do not, the researcher is asked."""
    if table.has("source", "candidate"):
        raise InputError(f"{table.name} holds candidate sets, which are for the task rank-two.")
    sides = table.has("left") + table.has("right")
    # With only one of the two, asking for pairs names the missing column.
    if sides == 2 or (sides and not table.has("phrase")):
        return "pairs"
    if len(table.columns) == 1 or table.has("phrase"):
        return "phrases"
    if _may_be_pairs(table):
        raise InputError(
            f"{table.name} has no header that says what its columns are. For ready pairs, give it "
            "the first row left,right; for a list of phrases, name their column with --column."
        )
    table.notes.append(
        f"Took the phrases from the first of {len(table.columns)} columns. "
        "Ready pairs need the header left, right."
    )
    return "phrases"


def _may_be_pairs(table: Table) -> bool:
    """Whether a second column holds text, and the first has no name that sets it apart."""
    if table.has_header and not table.header_doubt and name_key(table.columns[0]) in _LIST_NAMES:
        return False
    others = range(1, len(table.columns))
    return any(not is_number(cell) for place in others for cell in set(table.text(place)) if cell)


def _copy_materials(original: Study, study: Study) -> dict[str, Ids]:
    copy_rows(original.words.all(), study, "role text frequency sensitive struck")
    columns = "text modifier head struck struck_by expected_count uploaded columns"
    phrases = copy_rows(phrases_of(original), study, columns)
    return {"left_id": phrases, "right_id": phrases}


def _clear(edit: Edit) -> None:
    pairs.clear_phrases(edit)
    record_predictors(edit, [])


def _follow_settings(edit: Edit, former: Mapping[str, Any]) -> list[str]:
    if "corpus" in former:
        follow_corpus(edit, former["corpus"])
    return pairs.follow_settings(edit) if former.keys() & {"seed", "options"} else []


def _checks(study: Study) -> list[Check]:
    balance = balance_of(study)
    if needs_pairing(study, balance):
        return [Check("bad", "The phrases have changed, so rebuild the pairs.", "study-design")]
    checks = []
    if balance.unpaired:
        text = f"No pair holds {counted(balance.unpaired, 'phrase')} of the design."
        checks.append(Check("warn", text, "study-design"))
    if balance.ready_made and study.fixed_sides:
        text = "Ready pairs keep their sides, so a liking for one side does not cancel out."
        checks.append(Check("warn", text, "study-settings-task"))
    return checks


def _facts(study: Study) -> dict[str, Any]:
    balance = balance_of(study)
    return {
        "design": "given" if balance.ready_made else "balanced" if balance.per_side else "uneven",
        "per_side": balance.per_side,
        "counterbalanced": bool(balance.ready_made) and not study.fixed_sides,
        "balance": asdict(balance),
    }


def _known_items(
    study: Study, gold: Sequence[Gold], training: int, struck: Collection[str]
) -> tuple[list[Item], list[Item]]:
    good = [each.text for each in gold if each.label == ACCEPTABLE]
    bad = [each.text for each in gold if each.label == DEVIANT]
    # Feedback gives a phrase's label away, so training uses phrases of its own.
    spare = min(training, len(good) // 3, len(bad) // 3)
    hidden = max(GOLD_PAIRS, len(good), len(bad))
    return (
        _cross(good[:spare], bad[:spare], training, study.seed),
        _cross(good[spare:], bad[spare:], hidden, study.seed),
    )


def _cross(good: list[str], bad: list[str], limit: int, seed: int) -> list[Item]:
    pairs = crossed_pairs(len(good), len(bad), limit, seed)
    sides = [number % 2 for number in range(len(pairs))]
    random.Random(seed).shuffle(sides)
    return [
        Item(options=[bad[b], good[g]] if side else [good[g], bad[b]], correct=side)
        for (g, b), side in zip(pairs, sides, strict=True)
    ]


DESIGN = TaskDesign(
    item_name="pair",
    material_name="phrase",
    presets={
        "vecchi": Preset(
            "Forced choice, as in Vecchi et al.",
            "People pick one of two. 25,000 phrases, each 5 times on each side, "
            "one answer a pair, at most 1,000 answers a person.",
            size=25_000,
        ),
        "forced-choice-pilot": Preset(
            "Forced choice, a small pilot",
            "The same task for a class or a trial run: 200 phrases, in sessions of 100 answers "
            "after 3 practice trials.",
            size=200,
            protocol={"session_length": 100, "practice_trials": 3},
        ),
    },
    uploads={
        "phrases": Upload(
            "Upload phrases",
            "One phrase a row. They are paired in a balanced design.",
            [PHRASE],
            _store_phrases,
        ),
        "pairs": Upload(
            "Upload ready pairs",
            "One pair a row, in the columns left and right. Each is shown in both orders "
            "equally often, unless the study's task settings fix the sides. Of the pairs "
            "that share a value in a column item_group, a person gets only one.",
            [Field("left", "Left phrase"), Field("right", "Right phrase"), PROMPT],
            _store_pairs,
        ),
        "predictors": Upload(
            "Upload your own predictors",
            "A column of phrases, and a column of numbers for each predictor. "
            "Each is tested beside the built-in measures.",
            [PHRASE],
            lambda study, table, name: add_predictors(study=study, table=table),
            is_long=pairs.is_large,  # predictors touch every phrase
        ),
    },
    kind_of_items=_kind_of_items,
    gold_about="One phrase a row, with the label acceptable or deviant.",
    gold_fields=[PHRASE, Field("label", "Label", help_text="acceptable or deviant")],
    read_gold=lambda study, table: read_labelled(table, "phrase", [ACCEPTABLE, DEVIANT]),
    why_no_proposals=lambda study: "" if study.corpus else NO_CORPUS,
    propose_gold=propose_gold_phrases,
    known_items=_known_items,
    judged=lambda study: phrases_of(study).values_list("text", flat=True),
    materials=phrases_of,
    strike=pairs.strike_phrases,
    withdraw=pairs.withdraw_phrases,
    clear=_clear,
    forget=pairs.forget_pairs,
    copy_materials=_copy_materials,
    follow_settings=_follow_settings,
    checks=_checks,
    facts=_facts,
    tabs=[
        ("study-design", "Phrases"),
        ("study-words", "Word lists"),
        ("study-sensitive", "Sensitive words"),
    ],
    settings=["corpus", "fixed_sides"],
    options=PairingOptions,
    fixed_options=["per_side"],
    flat_options=["per_side"],
    list_upload="phrases",
    is_outdated=needs_pairing,
)
