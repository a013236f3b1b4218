"""The files, gold and presets of a best-worst study."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from experiments.changes import Outcome
from experiments.design.gold import make_known_items, read_labelled
from experiments.design.interface import Check, Preset, TaskDesign, Upload
from experiments.design.own_columns import own_columns
from experiments.models import Study
from experiments.storage.copying import Ids, copy_rows
from experiments.storage.edits import Edit
from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.mapping import Field
from tasks.best_worst import gold, tuples
from tasks.best_worst.layout import layout_in_use
from tasks.best_worst.options import TupleOptions

TEXT = Field(
    "text",
    "Text",
    aliases=("texts", "term", "word", "phrase", "sentence", "comment", "stimulus"),
    position=0,
)


def _store_texts(study: Study, table: Table, name: str) -> Outcome:
    texts, columns = table.text("text", required=True), own_columns(table, ["text"])
    return tuples.add_texts(study=study, texts=texts, columns=columns)


def _kind_of_items(table: Table) -> str:
    """There is one kind, but the first of several columns may hold ids, or a tuple's first text."""
    if len(table.columns) > 1 and not table.find(TEXT.name, *TEXT.aliases):
        raise InputError(
            f"{table.name} has {len(table.columns)} columns, and none is named text. Name the "
            "texts' column with --column; for tuples with their answers, use study import."
        )
    return "texts"


def _copy_materials(original: Study, study: Study) -> dict[str, Ids]:
    copy_rows(original.stimuli.all(), study, "text struck struck_by columns")
    return {}


def _follow_settings(edit: Edit, former: Mapping[str, Any]) -> list[str]:
    options = edit.study.options
    if former.get("options", options)["tuple_size"] != options["tuple_size"]:
        make_known_items(edit)  # gold must not stand out by its size
    return tuples.follow_settings(edit, former)


def _checks(study: Study) -> list[Check]:
    if tuples.is_outdated(study):
        return [Check("bad", "The settings have changed, so rebuild the tuples.", "study-design")]
    checks, layout = [], layout_in_use(study)
    if layout.most - layout.fewest > 1:
        text = f"The texts are not shown equally often, but in {layout.appearances} tuples each."
        checks.append(Check("warn", text, "study-design"))
    if not study.protocol.texts.get("question"):
        text = "The question is the general one. Say what makes a text the best or the worst."
        checks.append(Check("warn", text, "study-settings-wording"))
    return checks


DESIGN = TaskDesign(
    item_name="tuple",
    material_name="text",
    overlap=3,
    presets={
        "best-worst": Preset(
            "Best-worst scaling",
            "People pick the best and the worst of four. Your list of texts, "
            "each in 8 tuples, with 3 answers a tuple, becomes a score for every text.",
        )
    },
    uploads={
        "texts": Upload(
            "Upload texts",
            "One text a row. They are put into tuples in a balanced design. Further columns, such "
            "as a category, reach the results and the export.",
            [TEXT],
            _store_texts,
            is_long=tuples.is_large,
        )
    },
    kind_of_items=_kind_of_items,
    options=TupleOptions,
    fixed_options=["tuple_size"],
    gold_about="One text a row, with the label best, middle or worst. A gold tuple has one best "
    "text, one worst, and middle ones for the rest.",
    gold_fields=[TEXT, Field("label", "Label", help_text="best, middle or worst")],
    read_gold=lambda study, table: read_labelled(table, "text", gold.LABELS),
    known_items=gold.known_items,
    judged=lambda study: study.stimuli.values_list("text", flat=True),
    materials=lambda study: study.stimuli.all(),
    strike=tuples.strike_texts,
    withdraw=tuples.withdraw_texts,
    clear=tuples.clear_texts,
    forget=tuples.forget_tuples,
    copy_materials=_copy_materials,
    follow_settings=_follow_settings,
    checks=_checks,
    facts=lambda study: {"balance": asdict(layout_in_use(study))},
    list_upload="texts",
    is_outdated=tuples.is_outdated,
)
