import socket
import stat

import httpx
import psutil
import pytest

from harness.installation import Installation
from harness.servers import wait_for

HEAVY = {"numpy", "pandas", "scipy", "numba", "pyarrow", "vl_convert", "sqlalchemy"}


def running(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.cold
@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_serve_starts_safely_and_takes_everything_with_it(installation, ending):
    wait_for(lambda: httpx.get(f"{installation.url}/health/").json()["workers"])
    listening = installation.processes("web")[0].net_connections()
    assert {c.laddr.ip for c in listening if c.status == "LISTEN"} == {"127.0.0.1"}
    assert stat.S_IMODE((installation.home / "secret-key").stat().st_mode) == 0o600
    assert httpx.get(f"{installation.url}/").headers["Location"].startswith("/sign-in/")
    assert "DEBUG" not in httpx.get(f"{installation.url}/nothing-here/").text
    assert "Create your account" in httpx.get(installation.first_account_link()).text

    children = psutil.Process(installation.process.pid).children(recursive=True)
    assert len(children) >= 5
    getattr(installation.process, ending)()
    wait_for(lambda: not running(children), what="every process to end")


def test_a_port_in_use_is_one_clear_line(offline):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = offline.attempt("serve", "--port", taken.getsockname()[1])
    assert done.returncode == 1
    assert done.stderr.startswith("phraselab: Cannot listen on")
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize("words", [["nonsense"], ["study", "nonsense"], ["study", "results"]])
def test_a_mistyped_command_is_one_clear_line(offline, words):
    done = offline.attempt(*words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


@pytest.mark.cold
def test_the_web_process_imports_nothing_heavy(offline):
    code = """
import sys
from django.urls import resolve
from experiments.registry import all_tasks
for task in all_tasks().values():
    [task.part(name) for name in ('results', 'methods', 'files', 'answering', 'wording')]
resolve("/health/")
print(*sys.modules)
"""
    assert not HEAVY & set(offline.python(code).split())


def test_the_migrations_match_the_models(offline):
    done = offline.attempt("makemigrations", "--check", "--dry-run")
    assert done.returncode == 0, done.stdout


SCHEMA = """
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
cursor, look = connection.cursor(), connection.introspection
for table in look.table_names():
    if table.startswith(("auth_", "django_content_type")):
        continue  # Django's permissions, which we do not use
    print(table, cursor.execute(f"SELECT COUNT(*) FROM {table}").fetchone())
    for column in look.get_table_description(cursor, table):
        print(table, column)
    for rule in look.get_constraints(cursor, table).values():
        print(table, rule)
print(*MigrationRecorder(connection).applied_migrations(), sep="\\n")
"""


def test_a_new_database_is_what_the_migrations_make(offline, tmp_path):
    offline.run("study", "list")
    with Installation(tmp_path / "migrated") as migrated:
        assert migrated.attempt("migrate").returncode == 0
        made, grown = (set(each.python(SCHEMA).splitlines()) for each in (offline, migrated))
    assert len(made) > 400
    assert made ^ grown == set()
