"""Keeping the database at this release's schema."""

from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock


def migrate() -> None:
    """Bring the database up to this release. The lock is for processes that start together."""
    with FileLock(settings.PHRASELAB_HOME / "run" / "migrate.lock"):
        if _migrations() - MigrationRecorder(connection).applied_migrations().keys():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _migrations() -> set[tuple[str, str]]:
    """By their files' names, since importing them all would slow every command's start."""
    return {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    }
