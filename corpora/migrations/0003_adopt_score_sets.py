"""Score sets become rows. Each was described by two JSON files in its folder."""

import json
from typing import Any

from django.conf import settings
from django.db import migrations


def adopt_files(apps: Any, schema_editor: Any) -> None:
    """A row for each set whose team still exists."""
    teams = set(apps.get_model("accounts", "Team").objects.values_list("pk", flat=True))
    for corpus in apps.get_model("corpora", "Corpus").objects.all():
        folder = settings.PHRASELAB_HOME / "corpora" / f"{corpus.pk}-{corpus.name}" / "scores"
        for path in folder.glob("*/about.json"):
            about, model = json.loads(path.read_bytes()), path.with_name("trained.json")
            trained = json.loads(model.read_bytes()) if model.exists() else {}
            if about["team_id"] in teams:
                corpus.score_sets.create(
                    **about,
                    trained_stamp=trained.get("stamp", ""),
                    trained_space=trained.get("built_at", ""),
                )


class Migration(migrations.Migration):
    dependencies = [("corpora", "0002_score_sets")]
    operations = [migrations.RunPython(adopt_files, migrations.RunPython.noop)]
