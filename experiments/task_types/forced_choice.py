"""Which of two phrases makes more sense (Vecchi et al.)."""

import random
from collections.abc import Sequence
from operator import eq

from experiments import items
from experiments.editing import Outcome, check_texts, quoted
from experiments.models import MAX_PHRASE_LENGTH, Gold, Item, Study
from experiments.predictors import add_predictors
from experiments.task_types.interface import Preset, TaskType, Upload
from phraselab.design.pairing import crossed_pairs
from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.mapping import Field

GOLD_PAIRS = 500  # more than one person meets, few enough to notice a bad pair
PHRASE = Field("phrase", "Phrase", position=0)


def _store_phrases(study: Study, table: Table, name: str) -> Outcome:
    return items.add_phrases(study=study, phrases=table.text("phrase", required=True))


def _store_pairs(study: Study, table: Table, name: str) -> Outcome:
    left, right = table.text("left", required=True), table.text("right", required=True)
    if True in (same := list(map(eq, left, right))):
        row = same.index(True)
        raise table.error(row, f"{quoted(left[row])} is paired with itself.")
    return items.add_pairs(study=study, pairs=list(zip(left, right, strict=True)))


def _kind_of_items(table: Table) -> str:
    if table.has("source", "candidate"):
        raise InputError(f"{table.name} holds candidate sets, which are for the task rank-two.")
    sides = table.has("left") + table.has("right")
    # With only one of the two, asking for pairs names the missing column.
    if sides == 2 or (sides and not table.has("phrase")):
        return "pairs"
    if len(table.columns) > 1 and not table.has("phrase"):
        table.notes.append(
            f"Took the phrases from the first of {len(table.columns)} columns. "
            "Ready pairs need the header left, right."
        )
    return "phrases"


def _read_gold(study: Study, table: Table) -> list[Gold]:
    phrases, labels = table.text("phrase", required=True), table.text("label", required=True)
    check_texts(phrases, MAX_PHRASE_LENGTH)
    gold: dict[str, Gold] = {}
    for row, (text, written) in enumerate(zip(phrases, labels, strict=True)):
        label = written.strip().lower()
        if label not in (Gold.Label.ACCEPTABLE, Gold.Label.DEVIANT):
            raise table.error(row, f"the label {quoted(written)} must be acceptable or deviant.")
        if gold.setdefault(text, Gold(text=text, label=label)).label != label:
            raise table.error(row, f"{quoted(text)} is labelled both acceptable and deviant.")
    return list(gold.values())


def _known_items(
    study: Study, gold: Sequence[Gold], training: int
) -> tuple[list[Item], list[Item]]:
    good = [each.text for each in gold if each.label == Gold.Label.ACCEPTABLE]
    bad = [each.text for each in gold if each.label == Gold.Label.DEVIANT]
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


FORCED_CHOICE = TaskType(
    item_name="pair",
    material_name="phrase",
    overlap=1,
    presets={
        "vecchi": Preset(
            "Forced choice, as in Vecchi et al.",
            "Which of two phrases makes more sense? 25,000 phrases, each 5 times on each side, "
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
            "One pair a row, in the columns left and right. They are shown as given.",
            [Field("left", "Left phrase"), Field("right", "Right phrase")],
            _store_pairs,
        ),
        "predictors": Upload(
            "Upload your own predictors",
            "A column of phrases, and a column of numbers for each predictor. "
            "Each is tested beside the built-in measures.",
            [PHRASE],
            lambda study, table, name: add_predictors(study=study, table=table),
            others=True,
        ),
    },
    kind_of_items=_kind_of_items,
    gold_about="One phrase a row, with the label acceptable or deviant.",
    gold_fields=[PHRASE, Field("label", "Label", help_text="acceptable or deviant")],
    read_gold=_read_gold,
    propose_gold="experiments.work.propose_gold_phrases",
    known_items=_known_items,
    materials=lambda study: study.stimuli.all(),
    strike=items.strike_phrases,
    withdraw=items.withdraw_phrases,
    clear=items.clear_phrases,
)
