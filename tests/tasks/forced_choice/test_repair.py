"""The migrations' repairs of designs that release 1 left contradicting themselves."""

from functools import cache
from importlib import import_module

from django.apps import apps
from django.db.migrations.state import ProjectState

from judgments.models import Annotator
from tasks.forced_choice.phrases.balance import needs_pairing
from tasks.forced_choice.phrases.pairs import add_pairs
from tests.experiments.conftest import PHRASES, answer_once, pairs_of

repairs = import_module("experiments.migrations.0005_repair_designs")
tidy = import_module("experiments.migrations.0006_compute_balance").tidy
RENAMED = [
    ("item", "reversible", "ready_made"),
    ("stimulus", "modifier", "adjective"),
    ("stimulus", "head", "noun"),
]


@cache
def models_of_then():
    """Today's tables, with their fields under the names that the migration knows."""
    state = ProjectState.from_apps(apps)
    for model, now, then in RENAMED:
        fields = state.models["experiments", model].fields
        fields[then] = fields.pop(now)
        fields[then].db_column = now
    return state.apps


def repair(study):
    repairs.repair(models_of_then().get_model("experiments.Study").objects.get(pk=study.pk))
    study.refresh_from_db()


def test_struck_phrases_leave_the_live_pairs(study):
    study.stimuli.filter(text=PHRASES[0]).update(struck=True)
    repair(study)
    assert len(pairs_of(study)) == 140 and needs_pairing(study)
    assert study.stimuli.get(struck=True).struck_by == "hand"


def test_a_replaced_pair_that_was_answered_or_is_held_gets_its_phrases_back(study):
    answered, held = answer_once(study), study.items.last()
    Annotator.objects.create(study=study, hand=[{"item": held.pk}])
    study.items.update(retired=True, left=None, right=None)
    study.stimuli.filter(text=answered.options[0]).delete()
    repair(study)
    linked = study.items.exclude(left=None).order_by("pk")
    assert [[pair.left.text, pair.right.text] for pair in linked] == [
        answered.options,
        held.options,
    ]
    assert linked[0].left.struck and not study.items.filter(replaced=False).exists()


def test_ready_pairs_that_were_answered_keep_their_sides(empty):
    add_pairs(study=empty, pairs=[("Yes", "No")])
    empty.items.update(reversible=False)
    empty.provenance = {"design": "given"}
    empty.save()
    repair(empty)
    assert empty.items.get().reversible and not empty.fixed_sides
    answer_once(empty)
    repair(empty)
    assert empty.fixed_sides


def test_a_change_of_settings_that_awaited_pairing_still_does():
    old = {"design": "balanced", "per_side": 5, "seed": 1, "additions": 0, "preset": "vecchi"}
    assert tidy(old, per_side=3, seed=2, needs_pairing=True) == {
        "preset": "vecchi",
        "paired_with": {"seed": 1, "per_side": 5},
    }
