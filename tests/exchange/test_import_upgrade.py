"""What release 1 imported gets a record, by the rule of a migration."""

from importlib import import_module

import pytest
from django.apps import apps

from exchange.imports.options import Unclear
from exchange.imports.undoing import undo_import
from judgments.models import Annotator, Answer
from judgments.outside_answers import OutsideAnswer, store_answers
from tasks.forced_choice.phrases.pairs import add_pairs
from tests.exchange.conftest import assert_counters_agree, take

migration = import_module("judgments.migrations.0006_import_records")
LATER = "worker,left,right,chosen\nw,a,b,a\nw,c,d,c\nv,a,b,a\nv,c,d,d\n"


@pytest.fixture
def released(study):
    """Two files. The first had an accepted and a rejected row by w, and the second one by v."""
    add_pairs(study=study, pairs=[("a", "b"), ("c", "d")])
    first, second = study.items.order_by("pk").values_list("pk", flat=True)
    for name, item in (("w", first), ("w (excluded)", second), ("v", first)):
        person = Annotator.objects.create(
            study=study, platform="", platform_id=name, excluded="excluded" in name
        )
        store_answers(study=study, answers=[OutsideAnswer(person.pk, item, [0, 1], [0])])
    files = [
        {"file": name, "answers": n, "digest": name} for name, n in (("a.csv", 2), ("b.csv", 1))
    ]
    study.record(imports=files)
    return study


def test_each_file_gets_a_record_and_each_person_one_annotator(released):
    migration.record_imports(apps, released.pk)
    listed = released.imports.order_by("number").values_list("file", "answers", "people")
    assert list(listed) == [("a.csv", 2, 1), ("b.csv", 1, 1)]
    assert (released.annotators.count(), Answer.objects.counted(released).count()) == (2, 2)
    assert take(released, LATER, people="same")["added"] == 1
    undo_import(study=released, number=1)
    assert list(released.annotators.values_list("platform_id", "answers")) == [("v", 2)]
    assert_counters_agree(released)


def test_people_whose_ids_stayed_behind_are_asked_about(released):
    released.annotators.update(platform_id="")
    migration.record_imports(apps, released.pk)
    with pytest.raises(Unclear, match="cannot be matched"):
        take(released, LATER, people="same")
