"""Writing a study's publishable package."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from common.phrasing import listed
from exchange.export.analysis import analysis_sheet, own_models, own_models_script
from exchange.export.describe import codebook, descriptor
from exchange.export.model_answers import model_sheets
from exchange.export.provenance import provenance
from exchange.export.sheets import study_sheets
from exchange.results import stored_result
from exchange.sheet import Sheet
from exchange.snapshot import snapshot
from experiments.models import Study
from modeling.analysis_table import ItemNumbers
from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.tables.memory import without_cycle_collection
from phraselab.tables.writing import Batches, write_batches


def export_study(
    *, study: Study, folder: Path, extension: str = "csv", progress: Progress = silent
) -> dict[str, Any]:
    """Write the package into `folder`, where it replaces an earlier one only once complete."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder to export to.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".export-") as partial:
        summary = write_package(
            study=study, folder=Path(partial), extension=extension, progress=progress
        )
        taken = [name for name in summary["files"] if (folder / name).exists()]
        if taken and not _holds_our_package(folder):
            raise InputError(
                f"{folder / taken[0]} exists and is not from an export. Choose another folder."
            )
        for name in summary["files"]:
            Path(partial, name).replace(folder / name)
    return summary


def _holds_our_package(folder: Path) -> bool:
    path = folder / "datapackage.json"
    return path.is_file() and b'"phraselab"' in path.read_bytes()


@without_cycle_collection()
def write_package(
    *, study: Study, folder: Path, extension: str, progress: Progress = silent
) -> dict[str, Any]:
    """Fill an empty folder from one snapshot. Returns the row counts, file names and notes."""
    with snapshot():
        study.refresh_from_db()
        result = stored_result(study)
        facts = provenance(study, result)
        numbers = ItemNumbers(study)
        sheets = [*study_sheets(study, numbers), analysis_sheet(study, numbers)]
        sheets += model_sheets(study, numbers)
        models, script = own_models(study), own_models_script(study)
        total = facts["counts"]["judgments"] + facts["counts"]["counted"] + len(numbers.ids) + 1
        counts: dict[str, int] = {}
        for sheet in sheets:
            counts[sheet.name] = write_batches(
                folder / f"{sheet.name}.{extension}",
                [column.name for column in sheet.columns],
                _reporting(sheet, sum(counts.values()), total, progress),
                [column.type for column in sheet.columns],
            )
    texts = {"provenance.json": _json(facts)}
    if result:
        analysis = {name: part for name, part in result["analysis"].items() if name != "warm"}
        whole = {"simulated": study.simulated, **analysis, "own_models": models}
        texts["results.json"] = _json(whole)
        if extension == "csv":
            if scripts := study.task_app.optional("files", "scripts"):
                texts |= scripts(result["analysis"])
            if script:
                texts["analysis.R"] = f"{texts.get('analysis.R', '')}\n{script}".lstrip()
    texts["codebook.md"] = codebook(study, sheets, extension, counts, list(texts))
    texts["datapackage.json"] = _json(descriptor(study, sheets, extension))
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    notes = []
    if facts["counts"]["counted"] and not (result and result["current"]):
        notes.append(
            "The results and pooled scores are "
            + ("older than the answers." if result else "left out: nothing has been analysed yet.")
        )
    if behind := [f"“{model['name']}”" for model in models if not model["current"]]:
        notes.append(f"Not yet fitted to the latest analysis: {listed(behind)}.")
    files = [*(f"{sheet.name}.{extension}" for sheet in sheets), *texts]
    return {**counts, "simulated": study.simulated, "files": files, "notes": notes}


def _reporting(sheet: Sheet, done: int, total: int, progress: Progress) -> Batches:
    for batch in sheet.batches:
        progress(min(done / total, 1), f"Writing the {sheet.name}")
        done += len(batch[0])
        yield batch


def _json(value: Any) -> str:
    return orjson.dumps(value, default=str, option=orjson.OPT_INDENT_2).decode() + "\n"
