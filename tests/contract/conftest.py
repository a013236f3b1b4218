import csv
import random
from importlib import import_module

import pytest

from exchange.export.package import export_study
from experiments.design.uploads import read_items
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study
from experiments.registry import all_tasks
from tests.support.crowd import Person

LONG = "A first paragraph.\n\n" + "It goes on. " * 1664 + "It ends here"
AWKWARD = ["null", "007", 'say "so", <b>bold</b>', "红色 汽车", "שלום עולם", LONG]
PLAIN = [f"The {noun} was {how}." for noun in ["cat", "sea", "map", "oak"] for how in range(6)]
TEXTS = [*AWKWARD, *PLAIN[len(AWKWARD) :]]

each_task = pytest.mark.parametrize("task", list(all_tasks()))


def sample_of(task):
    return import_module(f"tests.contract.samples.{all_tasks()[task].label}")


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def opened(task, rows, folder, **fields):
    """An open study of the task, made from a file of these rows."""
    study = create_study(slug="study", task=task, **fields)
    upload, table = read_items(task, write_csv(folder / "items.csv", rows))
    upload.store(study, table, "")
    set_state(study=study, state="open")
    return study


@pytest.fixture
def study(task, researcher, tmp_path):
    sample = sample_of(task)
    settings = {"overlap": getattr(sample, "OVERLAP", 3), "options": getattr(sample, "OPTIONS", {})}
    return opened(task, sample.rows(TEXTS), tmp_path, owner=researcher, **settings)


def work_through(study, people=4):
    """Each person's trials, which they answer until none is left."""
    chance, choose = random.Random(1), sample_of(study.task).choose
    return [Person(study).work(choose=lambda trial: choose(trial, chance)) for _ in range(people)]


def exported(study, folder):
    """The rows of each table in the study's package."""
    export_study(study=study, folder=folder)
    csv.field_size_limit(2**30)
    tables = {}
    for path in folder.glob("*.csv"):
        with path.open(newline="", encoding="utf-8") as file:
            tables[path.stem] = list(csv.DictReader(file))
    return tables
