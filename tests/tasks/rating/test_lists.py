import random
from collections import Counter

import pytest

from experiments.design.materials import review
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import update_settings, update_study
from judgments.models import Answer, Flag
from judgments.monitor.progress import quota
from judgments.quality.exclusion import exclude
from judgments.quality.gold_health import retire_gold
from phraselab.errors import InputError
from tasks.rating.choosing import arrange_set
from tests.support.crowd import Person, answers_per_item
from tests.tasks.rating.materials import (
    experiment,
    fillers,
    finished_lists,
    middling,
    rating_study,
)

pytestmark = pytest.mark.django_db
SQUARE = experiment(items=4, conditions="abcd") + fillers(4)


def texts(trials):
    return [trial["source"] for trial in trials]


def test_each_person_gets_a_balanced_list_in_an_order_of_their_own(tmp_path):
    study = rating_study(SQUARE, tmp_path, participants=8)
    seen = [texts(Person(study).work(choose=middling, ahead=3)) for _ in range(8)]
    for theirs in seen:
        _, items, conditions = zip(*map(str.split, theirs[1::2]), strict=True)
        assert all(text.startswith("fillers") for text in theirs[::2])
        assert (sorted(items), sorted(conditions)) == (list("1234"), list("abcd"))
    assert len(set(map(tuple, seen))) > 4
    assert answers_per_item(study) == [2] * 16 + [8] * 4
    assert list(study.items.order_by("pk").values_list("target", flat=True)) == [2] * 16 + [8] * 4
    assert Person(study).status == "full" and quota(study) == (64, 64)


def test_lists_end_equal_however_people_drop_out(tmp_path):
    study, chance, people = rating_study(SQUARE, tmp_path, participants=12), random.Random(1), []
    ways = [
        lambda person: person.time_out(),
        lambda person: person.post("finish"),
        lambda person: person.post("withdraw"),
        lambda person: (person.work(choose=middling), exclude(annotator=person.row, reason="x")),
    ]
    drops = Counter()
    while (newcomer := Person(study)).status != "full":
        people += [newcomer] if newcomer.trial else []
        if len(people) > 2 or not newcomer.trial:
            assert quota(study).filled < quota(study).wanted
            person = people.pop(chance.randrange(len(people)))
            person.work(chance.randrange(7), middling)
            if chance.random() < 0.4:
                ways[drops.total() % 4](person)
                drops[drops.total() % 4] += 1
            else:
                person.work(choose=middling)
    assert len(drops) == 4 and finished_lists(study) == [3, 3, 3, 3]
    answers_per_item(study)


def test_a_newcomer_waits_for_a_place_and_whoever_began_may_finish(tmp_path):
    study = rating_study(experiment() + fillers(), tmp_path, participants=2)
    first, second, third = Person(study), Person(study), Person(study)
    assert (first.row.list_number, second.row.list_number, third.status) == (1, 2, "wait")
    begun = second.work(3, middling)
    second.time_out()
    assert third.refresh().trial and third.row.list_number == 2
    rest = second.work(choose=middling)
    assert len(set(texts(begun + rest))) == 8 and second.reply["exit"]["reason"] == "completed"
    assert list(Answer.objects.filter(late=True).values_list("number", flat=True)) == [4]


def test_someone_who_lapses_before_answering_is_a_newcomer_again(tmp_path):
    study = rating_study(experiment() + fillers(), tmp_path, participants=4)
    reader = Person(study)
    shown = reader.trial
    reader.time_out()
    assert Person(study).row.list_number == 1
    assert reader.refresh().trial == shown and reader.row.list_number == 2
    assert len(set(texts(reader.work(choose=middling)))) == 8


def test_leaving_a_list_early_earns_no_code_and_the_cap_does_not_cut_it(tmp_path):
    study = rating_study(SQUARE, tmp_path, protocol={"cap": 3})
    leaver, stayer = Person(study), Person(study)
    leaver.work(5, middling)
    assert (leaver.reply["answered"], leaver.reply["session_length"]) == (5, 8)
    assert leaver.post("finish").json()["exit"]["code"] == ""
    assert len(stayer.work(choose=middling)) == 8 and stayer.reply["exit"]["code"]
    with pytest.raises(InputError, match="one whole list"):
        update_settings(study=study, values={}, protocol={"session_length": 4})


def test_practice_comes_first_and_blocks_in_their_order(tmp_path):
    practice = [*fillers(1, "practice", expected="2-3", feedback="Low."), fillers(2, "practice")[1]]
    rows = experiment("y", 2, block="2") + experiment("x", 2, block="1") + fillers() + practice
    study = rating_study(rows, tmp_path)
    first, second, *rest = Person(study).work(choose=middling, ahead=4)
    assert (first["source"], first["accepted"], first["feedback"]) == ("practice 1", [1, 2], "Low.")
    assert second["phase"] == "practice" and "expected" not in second
    assert [(t["block"], t["source"][0]) for t in rest] == list(
        zip("11112222", "fxfxfyfy", strict=True)
    )
    assert study.answers.count() == 8


def test_gold_looks_like_the_rest_and_stops_a_guesser_whose_list_is_dealt_again(tmp_path):
    study = rating_study(experiment() + fillers(8, expected="5-7"), tmp_path, participants=2)
    guesser = Person(study)
    trials = guesser.work(choose=lambda trial: [3])
    assert {tuple(trial) for trial in trials} == {("id", "source", "options", "context")}
    assert guesser.status == "stopped" and guesser.row.gold_right == 0
    careful = Person(study)
    assert len(careful.work(choose=middling)) == 12
    assert (careful.row.list_number, careful.row.gold_right) == (1, 8)
    assert finished_lists(study) == [1, 0]


def test_what_is_withdrawn_midway_is_passed_over(tmp_path):
    study = rating_study(experiment() + fillers(3) + fillers(1, "gold", expected="5-7"), tmp_path)
    person = Person(study)
    begun = person.work(1, middling, ahead=3)
    review(study=study, action="withdraw", ids=[study.items.get(source="x 2 b").pk])
    retire_gold(study=study, item_ids=[study.items.get(kind="gold").pk])
    rest = texts(person.refresh().work(choose=middling))
    assert len(rest) >= 5 and not any(text.startswith("x 2") for text in rest)
    assert person.row.list_left == 0 and begun
    assert len(Person(study).work(choose=middling)) == 6


def test_one_rating_throughout_is_flagged_wherever_it_lies(tmp_path):
    study = rating_study(SQUARE, tmp_path, protocol={"fast_ms": 0})
    people = Person(study), Person(study)
    people[0].work(choose=lambda trial: [3])
    people[1].work(choose=middling)
    assert [person.row.flags for person in people] == [[Flag.ONE_RATING], []]


def test_comments_and_comprehension_answers_are_checked_and_kept(tmp_path):
    study = rating_study(fillers(3, question="Who?", choices="Al|Bo", answer="bo"), tmp_path)
    person = Person(study)
    assert person.trial["choices"] == ["Al", "Bo"] and "answer" not in person.trial
    for bad in {"answer": "Cy"}, {"mood": "good"}, {"comment": 1}, []:
        assert person.answer(details=bad).status_code == 400
    person.answer(details={"answer": "Al", "comment": "odd\0" + "!" * 3000})
    person.answer(details={"comment": ""})
    kept = list(study.answers.order_by("pk").values_list("details", flat=True))
    assert kept == [{"answer": "Al", "comment": "odd" + "!" * 1997}, None]


@pytest.mark.parametrize(
    ("design", "lists", "trials"), [("all-to-all", 1, 12), ("between-participants", 2, 8)]
)
def test_other_designs(tmp_path, design, lists, trials):
    study = rating_study(experiment() + fillers(), tmp_path, state="draft", participants=4)
    arrange_set(study=study, name="x", design=design)
    set_state(study=study, state="open")
    seen = texts(Person(study).work(choose=middling))
    assert (study.lists, study.overlap, len(seen)) == (lists, 4 // lists, trials)
    assert {text[-1] for text in seen if text[0] == "x"} == set("ab"[: 3 - lists])
    with pytest.raises(InputError, match="frozen"):
        arrange_set(study=study, name="x", design="latin-square")


def test_norming_gives_each_text_its_ratings_and_more_can_be_asked_for(tmp_path):
    study = rating_study([{"word": f"w{n}"} for n in range(9)], tmp_path, participants=2)
    assert [len(Person(study).work(choose=middling)) for _ in range(3)] == [9, 9, 0]
    update_study(study=study, options={"participants": 3})
    assert len(Person(study).work(choose=middling)) == 9 and answers_per_item(study) == [3] * 9


def test_a_preview_goes_through_a_whole_list_and_takes_no_place(tmp_path):
    study = rating_study(experiment(items=12) + fillers(12), tmp_path, participants=2)
    previewer = Person(study, entry={"preview": study.preview_key})
    assert len(previewer.work(choose=middling)) == 24 and not study.answers.exists()
    assert [Person(study).row.list_number for _ in range(2)] == [1, 2]
