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
        if _migrations() <= MigrationRecorder(connection).applied_migrations().keys():
            return
        if connection.introspection.django_table_names(only_existing=True):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        else:
            _create_tables()


def _create_tables() -> None:
    """Make today's tables at once, which is ten times quicker than going through their history."""
    MigrationRecorder(connection).ensure_schema()  # SQLite cannot do that inside the transaction
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if not model._meta.proxy:
                editor.create_model(model)
        record_migrations()


def record_migrations() -> None:
    """Note every migration as applied, in a database that was made from today's models."""
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    done = (recorder.Migration(app=app, name=name) for app, name in sorted(_migrations()))
    recorder.migration_qs.bulk_create(done)


def _migrations() -> set[tuple[str, str]]:
    """By their files' names, since importing them all would slow every command's start."""
    return {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    }
