"""Small rating studies. The text “x 3 b” is item 3 of set x in condition b."""

from experiments.design.uploads import read_items
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study
from judgments.models import Annotator
from tests.contract.conftest import write_csv


def experiment(name="x", items=4, conditions="ab", **cells):
    return [
        {"set": name, "item": item, "condition": c, "text": f"{name} {item} {c}".strip(), **cells}
        for item in range(1, items + 1)
        for c in conditions
    ]


def fillers(count=4, name="fillers", **cells):
    return experiment(name, count, [""], **cells)


def upload(study, rows, folder, kind="materials"):
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[row.get(name, "") for name in names] for row in rows]
    _, table = read_items("rating", write_csv(folder / "materials.csv", [names, *cells]))
    return study.task_app.part("design").DESIGN.uploads[kind].store(study, table, "")


def rating_study(rows, folder, slug="rated", *, state="open", owner=None, protocol=None, **options):
    study = create_study(slug=slug, task="rating", owner=owner, protocol=protocol, options=options)
    upload(study, rows, folder)
    set_state(study=study, state=state)
    return study


def middling(trial):
    """Passes gold that expects 5 to 7, and never gives one rating throughout."""
    return [4 + trial["id"] % 3]


def finished_lists(study):
    """How many people who count have answered all of each list, by their stored answers."""
    people = Annotator.objects.enrolled(study).filter(excluded=False)
    done = [p.list_number for p in people if p.answer_set.count() == study.protocol.session_length]
    return [done.count(number) for number in range(1, study.lists + 1)]
