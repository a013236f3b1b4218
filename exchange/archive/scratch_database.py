"""The process that `upgrading` starts: load an old archive, migrate it, and archive it again."""

import sys
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.core.management import call_command
from django.db import connection, transaction

from exchange.archive.parts import KIND, VERSION
from exchange.archive.writing import archive_study
from exchange.dump import load_rows, migrate_to, reading_zip
from experiments.models import Study
from experiments.storage.bulk import insert_rows
from judgments.models import new_token
from phraselab.errors import InputError

# Archives of format 1 do not name their migrations.
_RELEASE_1 = [(app, "0001_initial") for app in ("accounts", "experiments", "judgments")]


def main(source: str, name: str, target: str) -> None:
    """Upgrade the archive `source` into `target`. Exits with one line if it is at fault."""
    try:
        with reading_zip(Path(source), name, KIND, VERSION) as (file, manifest):
            connection.cursor().execute("PRAGMA synchronous=OFF")  # nothing here is kept
            apps = migrate_to(manifest.get("migrations", _RELEASE_1), name)
            _load(file, manifest, apps)
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
            archive_study(study=Study.objects.get(), path=Path(target))
    except InputError as error:
        sys.exit(str(error))


@transaction.atomic
def _load(file: ZipFile, manifest: Any, apps: Any) -> None:
    team = apps.get_model("accounts.Team").objects.create()
    studies = apps.get_model("experiments.Study")._base_manager
    study = studies.create(team=team, **manifest["study"])
    studies.update(created_at=manifest["study"]["created_at"])
    apps.get_model("experiments.Protocol").objects.create(study=study, **manifest["protocol"])
    for label, count in manifest["rows"].items():
        model = apps.get_model(label)
        for batch in load_rows(file, model, lambda _: None):
            if label == "judgments.annotator":
                batch["token"] = [new_token() for _ in batch["id"]]
            rows = zip(*batch.values(), strict=True)
            insert_rows(model, list(batch), rows, study_id=study.pk, team_id=team.pk)
        if model._base_manager.count() != count:
            raise ValueError("rows are missing")
