"""Everything that a preregistration fixes, as words under lasting keys such as `setting:cap`.

Two states of a study differ just where their terms do. No term holds a row's id, so they stay true
in a restored study.
"""

import hashlib
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import orjson
from django.db.models import QuerySet

from common.phrasing import counted
from experiments.changes import real_items
from experiments.design.interface import design_of
from experiments.design.options import option_fields
from experiments.design.recall import design_size, kept_until_edited
from experiments.history import present_settings
from experiments.models import Kind, Study
from experiments.protocol import Platform, Protocol
from judgments.retention.models import retention_of
from judgments.task_interface import answering
from modeling.ethics.models import aims_of
from modeling.own_models.models import OwnModel

Terms = dict[str, str]

_OF_AN_ITEM = (
    *("kind", "source", "options", "methods", "group", "condition", "columns", "details"),
    *("correct", "feedback"),
)
_LABELS = {
    "study:title": "Title",
    "study:aims": "Aims and hypotheses",
    "study:corpus": "Corpus",
    "study:retention": "Retention period",
    "study:software": "Software",
    "materials:items": "Materials",
    "materials:stimuli": "The stimuli, with their own columns and uploaded measures",
    "materials:gold": "Gold, practice and quiz",
    "setting:translate": "Built-in translation",
}
_NAMED = {
    "text": "The text “{}”",
    "block": "Instructions of the block “{}”",
    "model": "The model “{}”",
    "analysis": "{}",
}


def present_terms(study: Study) -> Terms:
    """The study as it now stands."""
    days, task = retention_of(study).days, answering(study.task)
    blocks = task.block_instructions(study) if study.lists else {}
    analysis_terms = study.task_app.optional("preregistration", "terms")
    analysis = analysis_terms(study) if analysis_terms else {}
    known = study.items.filter(kind__in=[Kind.GOLD, Kind.PRACTICE, Kind.QUIZ], retired=False)
    return {
        "study:title": study.title,
        "study:aims": aims_of(study),
        "study:corpus": study.corpus.name if study.corpus else "none",
        "study:retention": counted(days, "day") if days else "none",
        "study:software": f"Phraselab {version('phraselab')}",
        **terms_of_settings(present_settings(study)),
        **{f"block:{name}": text for name, text in blocks.items() if text},
        **_materials(study),
        "materials:gold": _summed(known, _OF_AN_ITEM, "question"),
        **{f"analysis:{name}": words for name, words in analysis.items()},
        **{f"model:{model.name}": _model(model) for model in study.own_models.defer("fitted")},
    }


def planned_judgments(study: Study) -> int:
    """How many judgments the study is to end with."""
    return study.planned_answers or design_size(study).wanted


def terms_of_settings(settings: Mapping[str, Any]) -> Terms:
    """One version of the settings. A built-in text has no term."""
    plain = {name: value for name, value in settings.items() if name not in ("texts", "options")}
    if plain.get("platform") in Platform.values:
        plain["platform"] = Platform(plain["platform"]).label
    if "pay_per_answer" in plain:
        plain["pay_per_answer"] = float(plain["pay_per_answer"])
    return {
        **{f"setting:{name}": _in_words(value) for name, value in plain.items()},
        **{f"option:{name}": _in_words(v) for name, v in settings.get("options", {}).items()},
        **{f"text:{name}": text for name, text in settings.get("texts", {}).items()},
    }


def label_of(study: Study, key: str) -> str:
    """What a researcher calls a term."""
    kind, _, name = key.partition(":")
    fields: dict[str, Any] = {f.name: f for model in (Study, Protocol) for f in model._meta.fields}
    if key in _LABELS:
        return _LABELS[key]
    if kind in _NAMED:
        return _NAMED[kind].format(name)
    if kind == "setting" and name in fields:
        name = str(fields[name].verbose_name)
    elif kind == "option" and (field := option_fields(study.task).get(name)):
        name = str(field.label or name)
    return name[:1].upper() + name[1:]


def _in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or value == "":
        return "none"
    return f"{value:.15g}" if isinstance(value, float | int) else str(value)


@kept_until_edited
def _materials(study: Study) -> Terms:
    stimuli = study.stimuli.filter(struck=False)
    return {
        "materials:items": _summed(real_items(study), _OF_AN_ITEM, design_of(study.task).item_name),
        "materials:stimuli": _summed(stimuli, ("text", "columns", "uploaded"), "text"),
    }


def _summed(rows: QuerySet, names: tuple[str, ...], noun: str) -> str:
    """How many rows there are, with a checksum of their content that ignores their order."""
    count = total = 0
    for row in rows.values_list(*names).iterator(2_000):
        content = orjson.dumps(row, option=orjson.OPT_SORT_KEYS)
        count, total = count + 1, total + int.from_bytes(hashlib.sha256(content).digest())
    return f"{counted(count, noun)}, checksum {total % 2**64:016x}" if count else "none"


def _model(model: OwnModel) -> str:
    parts = [model.family + " by REML" * model.reml]
    parts += [f"marginal means of {model.means}"] * bool(model.means)
    parts += [f"compared with “{model.against}”"] * bool(model.against)
    return f"{' '.join(model.formula.split())} ({'; '.join(parts)})"
