"""The package's description: datapackage.json for programs and a codebook for people."""

from datetime import datetime
from typing import Any

from django.utils import timezone

from exchange.sheet import Sheet
from experiments.models import Study

SIMULATED = "SIMULATED DATA: a program gave these answers. They are not human judgments."
PACKAGE_VERSION = 1

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", datetime: "datetime"}
_OTHER_FILES = {
    "provenance.json": "Settings, texts, counts and how the stimuli were made.",
    "results.json": "The latest analysis: every model, table and figure.",
    "analysis.R": "Fits the same models in R, your own included. Run it in this folder.",
}


def _summary(study: Study) -> str:
    task = study.get_task_display().lower()
    return f"Judgments from a {task} study, exported from Phraselab."


def descriptor(study: Study, sheets: list[Sheet], extension: str) -> dict[str, Any]:
    """A Frictionless data package."""
    return {
        "name": study.slug.lower(),
        "title": study.title + " (simulated)" * study.simulated,
        "description": f"{SIMULATED} {_summary(study)}" if study.simulated else _summary(study),
        "created": timezone.now().isoformat(timespec="seconds"),
        "phraselab": {"version": PACKAGE_VERSION, "task": study.task, "simulated": study.simulated},
        "resources": [_resource(sheet, extension) for sheet in sheets],
    }


def _resource(sheet: Sheet, extension: str) -> dict[str, Any]:
    schema: dict[str, Any] = {
        "fields": [
            {"name": column.name, "type": _TYPES[column.type], "description": column.meaning}
            for column in sheet.columns
        ],
        "missingValues": [""],
    }
    if sheet.key:
        schema["primaryKey"] = [sheet.key]
    if sheet.references:
        schema["foreignKeys"] = [
            {"fields": [column], "reference": {"resource": other, "fields": [column]}}
            for column, other in sheet.references.items()
        ]
    dialect = {"delimiter": ",", "quoteChar": '"', "doubleQuote": True, "skipInitialSpace": False}
    return {
        "name": sheet.name,
        "path": f"{sheet.name}.{extension}",
        "format": extension,
        "description": sheet.description,
        **({"encoding": "utf-8", "dialect": dialect} if extension == "csv" else {}),
        "schema": schema,
    }


def codebook(
    study: Study, sheets: list[Sheet], extension: str, counts: dict[str, int], others: list[str]
) -> str:
    """A Markdown page that explains each file and column of an export."""
    lines = [f"# {_inline(study.title)}", ""]
    if study.simulated:
        lines += [f"**{SIMULATED}**", ""]
    lines += [f"{_summary(study)} An empty cell means not known, or does not apply.", ""]
    if extension == "csv":
        lines += [
            "The files are UTF-8. Text that starts with `=`, `+`, `-` or `@` has an apostrophe "
            "before it, so that spreadsheets do not run it. Words such as NA and null are words: "
            'read with `na.strings = ""` in R, or `keep_default_na=False` in pandas.',
            "",
        ]
    for sheet in sheets:
        lines += [f"## {sheet.name}.{extension}", ""]
        lines += [f"{sheet.description} Rows: {counts[sheet.name]:,}.", ""]
        lines += ["| column | type | meaning |", "|---|---|---|"]
        lines += [
            f"| `{_inline(column.name)}` | {_TYPES[column.type]} | {_inline(column.meaning)} |"
            for column in sheet.columns
        ]
        lines.append("")
    lines += ["## Other files", ""]
    lines += [f"- `{name}`: {text}" for name, text in _OTHER_FILES.items() if name in others]
    return "\n".join(lines) + "\n"


def _inline(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|").replace("<", "&lt;").replace("`", "'")
