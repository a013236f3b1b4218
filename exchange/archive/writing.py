"""Writing a study's archive."""

from pathlib import Path
from typing import Any

import orjson
from django.db.models import Model

from exchange.archive.parts import KIND, RESULT, VERSION, parts_of, schema, travelling_fields
from exchange.dump import dump_rows, row_progress, write_manifest, writing_zip
from exchange.results import stored_result
from exchange.snapshot import snapshot
from experiments.models import Study, UnfinishedEdit
from phraselab.errors import InputError
from phraselab.progress import Progress, silent


def archive_study(*, study: Study, path: Path, progress: Progress = silent) -> dict[str, Any]:
    """Write everything that another installation needs to carry on with the study."""
    with writing_zip(path) as file, snapshot():
        study.refresh_from_db()
        _require_settled(study)
        total = sum(part.rows(study).count() for part in parts_of(study.task))
        report = row_progress(progress, total, "Archiving the study")
        counts = {
            part.model._meta.label_lower: dump_rows(
                file, part.rows(study), travelling_fields(part.model), report
            )
            for part in parts_of(study.task)
        }
        result = stored_result(study)
        if result and result["current"]:
            file.writestr(RESULT, orjson.dumps(result))
        settings = {"study": _settings(study), "protocol": _settings(study.protocol)}
        write_manifest(file, KIND, VERSION, migrations=schema(study.task), rows=counts, **settings)
    return {"file": str(path), "judgments": counts["judgments.answer"]}


def _require_settled(study: Study) -> None:
    if UnfinishedEdit.objects.filter(study=study, committed=True).exists():
        raise InputError("A change to the study is being saved. Archive it when that is done.")


def _settings(instance: Model) -> dict[str, Any]:
    fields = travelling_fields(type(instance))
    return {field.name: getattr(instance, field.name) for field in fields if not field.primary_key}
