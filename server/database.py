from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from phraselab.errors import InputError


def migrate() -> None:
    """Bring the database up to this release. The lock is for processes that start together."""
    with FileLock(settings.PHRASELAB_HOME / "run" / "migrate.lock"):
        try:
            executor = MigrationExecutor(connection)
        except OperationalError as error:
            raise InputError(f"Cannot open the database: {error}") from error
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
