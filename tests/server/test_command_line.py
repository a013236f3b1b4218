"""The command line as a whole: its list, its help and its refusals."""

import subprocess
import sys
from pathlib import Path

import pytest

import server.cli
from phraselab.errors import InputError
from server.commands import COMMANDS
from server.main import dispatch


def test_the_list_of_commands_matches_their_modules():
    modules = {path.stem for path in Path(server.cli.__file__).parent.glob("[!_]*.py")}
    assert {name.replace(" ", "_").replace("-", "_") for name in COMMANDS} == modules


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_explains_itself(name, capsys):
    dispatch([*name.split(), "-h"])
    text = capsys.readouterr().out
    assert text.startswith(f"Usage: phraselab {name} ")
    assert "--json" in text


@pytest.mark.parametrize("words", ["", "help", "--help", "study", "study help", "study -h"])
def test_the_commands_are_listed_without_importing_any(words):
    code = f"import sys, server.main; server.main.dispatch({words.split()}); print(*sys.modules)"
    shown = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "study add-items" in shown
    assert not {"django", "numpy"} & set(shown.split())


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("study export s", "Missing option '--out'.*phraselab study export --help"),
        ("study export s --out x --format pdf", "'pdf' is not one of"),
        ("study list --loud", "No such option"),
        ("backup", "FILE, or with --out"),
        ("backup a.zip --out b.zip", "FILE, or with --out"),
    ],
)
def test_a_mistake_is_named(words, complaint):
    with pytest.raises(InputError, match=complaint):
        dispatch(words.split())


def test_starting_django_leaves_the_slow_imports_for_later():
    """Every command that uses the database pays for what an app imports as it starts."""
    code = "import sys, django; django.setup(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "rest_framework.views"} & set(loaded)
