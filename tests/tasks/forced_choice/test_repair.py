"""The migrations' repairs of designs that release 1 left contradicting themselves."""

from importlib import import_module

from judgments.models import Annotator
from tasks.forced_choice.phrases.balance import needs_pairing
from tasks.forced_choice.phrases.pairs import add_pairs
from tests.experiments.conftest import PHRASES, answer_once, pairs_of

repair = import_module("experiments.migrations.0005_repair_designs").repair
tidy = import_module("experiments.migrations.0006_compute_balance").tidy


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
    empty.items.update(ready_made=False)
    empty.provenance = {"design": "given"}
    repair(empty)
    assert empty.items.get().ready_made and not empty.fixed_sides
    answer_once(empty)
    repair(empty)
    assert empty.fixed_sides


def test_a_change_of_settings_that_awaited_pairing_still_does():
    old = {"design": "balanced", "per_side": 5, "seed": 1, "additions": 0, "preset": "vecchi"}
    assert tidy(old, per_side=3, seed=2, needs_pairing=True) == {
        "preset": "vecchi",
        "paired_with": {"seed": 1, "per_side": 5},
    }
