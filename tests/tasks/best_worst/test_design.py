import pytest

from experiments.design.materials import review
from experiments.design.uploads import read_gold, read_items
from experiments.lifecycle.cloning import clone_study
from experiments.lifecycle.states import checklist, set_state
from experiments.lifecycle.studies import update_study
from experiments.models import Kind, Study
from phraselab.errors import InputError
from tasks.best_worst.layout import layout_in_use
from tasks.best_worst.tuples import add_texts, rebuild_tuples
from tests.support.crowd import Person, answers_per_item
from tests.tasks.best_worst.conftest import appearances, by_number, ids_of, made, tuples_of, words

pytestmark = pytest.mark.django_db


def test_a_draft_stays_balanced_through_every_change():
    study = made()
    first = tuples_of(study)
    review(study=study, action="strike", ids=ids_of(study, 3))
    assert appearances(study) == dict.fromkeys(words({*range(30)} - {3}), 8)
    review(study=study, action="restore", ids=ids_of(study, 3))
    assert tuples_of(study) == first
    added = add_texts(study=study, texts=["word  1", "Word 1", "new", "new"])
    assert added.count == 2 and len(added.notes) == 2
    update_study(study=study, options={"tuple_size": 5})
    layout = layout_in_use(study)
    assert (layout.texts, layout.sizes, layout.appearances, layout.position_gap) == (
        32,
        "5",
        "10",
        0,
    )
    assert study.items.count() == 64


def test_too_few_texts_are_refused_and_few_scale_the_design_down():
    with pytest.raises(InputError, match="at least 4 different texts, not 3"):
        made(3, slug="three")
    study = made(5)
    assert set(appearances(study).values()) == {4}
    with pytest.raises(InputError, match="at least 4"):
        review(study=study, action="strike", ids=ids_of(study, 0, 1))
    assert not study.stimuli.filter(struck=True).exists()


def test_a_large_draft_is_mended_and_rebuilt_only_on_request(monkeypatch):
    study = made(60)
    monkeypatch.setattr("tasks.best_worst.tuples.BUILT_AT_ONCE", 100)
    before = tuples_of(study)
    review(study=study, action="strike", ids=ids_of(study, 3))
    assert tuples_of(study)[:112] == [row for row in before if "word 3" not in row]
    assert set(appearances(study).values()) == {8} and "word 3" not in appearances(study)
    update_study(study=study, seed=5)
    with pytest.raises(InputError, match="rebuild the tuples"):
        set_state(study=study, state="open")
    rebuild_tuples(study=study)
    set_state(study=study, state="open")


def test_changes_during_collection_keep_answers_and_give_each_text_its_share(researcher):
    study = made(60, overlap=1, state="open")
    answered = Person(study).work(20, by_number)
    before, gone = tuples_of(study), answered[0]["options"][0]
    add_texts(study=study, texts=words(range(60, 66)))
    assert tuples_of(study)[:120] == before
    assert all(any(text not in words(range(60, 66)) for text in row) for row in tuples_of(study))
    review(study=study, action="withdraw", ids=ids_of(study, int(gone.split()[1])))
    later = Person(study).work(choose=by_number)
    assert not any(gone in trial["options"] for trial in later)
    assert study.answers.count() == sum(answers_per_item(study)) == 20 + len(later)

    with pytest.raises(InputError, match="only be raised"):
        update_study(study=study, options={"appearances": 6})
    with pytest.raises(InputError, match="frozen"):
        update_study(study=study, options={"tuple_size": 3})
    study.refresh_from_db()
    update_study(study=study, options={"appearances": 12})
    shown = appearances(study)
    shown.update(
        text for trial in answered if gone in trial["options"] for text in trial["options"]
    )
    assert min(times for text, times in shown.items() if text != gone) == 12

    clone_study(study=study, user=researcher, slug="clone", title="Clone")
    clone = Study.objects.get(slug="clone")
    rebuild_tuples(study=clone)
    assert set(appearances(clone).values()) == {12} and gone not in appearances(clone)


def test_gold_needs_both_ends_and_practice_names_them():
    study = made(gold=True, state="open", protocol={"practice_trials": 1, "quiz_trials": 1})
    training, hidden = (
        {text for item in items for text in item.options if "90" in text}
        for items in (
            study.items.filter(kind__in=["practice", "quiz"]),
            study.items.filter(kind="gold"),
        )
    )
    assert training and hidden and not training & hidden

    careful = Person(study)
    assert careful.trial["expected_choice"] == by_number(careful.trial)
    trials = careful.work(choose=by_number)
    assert all(set(trial) == {"id", "source", "options"} for trial in trials[2:])
    assert careful.row.gold_right == careful.row.gold_seen > 0

    def only_the_best(trial):
        best, worst = by_number(trial)
        return [best, min({0, 1, 2} - {best, worst})]

    sloppy = Person(study)
    sloppy.work(choose=only_the_best)
    assert sloppy.row.status == "failed_quiz"


def test_gold_follows_the_size_of_the_tuples():
    study = made(gold=True)
    update_study(study=study, options={"tuple_size": 6})
    assert {len(item.options) for item in study.items.filter(kind=Kind.GOLD)} == {6}
    update_study(study=study, options={"tuple_size": 7})
    assert any("no hidden gold" in check.text for check in checklist(study))


def test_files_that_could_be_misread_are_refused(tmp_path):
    path = tmp_path / "file.csv"
    path.write_text("id,body\n1,good\n2,bad\n")
    with pytest.raises(InputError, match="none is named text"):
        read_items("best-worst", path)
    assert read_items("best-worst", path, "body")[1].text("text") == ["good", "bad"]
    path.write_text("text,label\njoy,Best\nrain,top\n")
    upload, table = read_gold("best-worst", path)
    with pytest.raises(InputError, match="row 3: the label “top” must be best, middle or worst"):
        upload.store(made(), table, "")
