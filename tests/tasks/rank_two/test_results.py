import pytest

from experiments.changes import real_items
from experiments.lifecycle.studies import create_study
from jobs.run import Run
from judgments.models import Annotator
from judgments.outside_answers import OutsideAnswer, store_answers
from modeling.refitting import current_result
from phraselab.design.candidate_sets import CandidateSet
from phraselab.stats.rank_two import analyse
from phraselab.stats.rank_two_simulation import simulate_answers
from tasks.rank_two import methods, results
from tasks.rank_two.sentences.candidates import add_sets
from tests.phraselab.stats.test_rank_two import make_sets


def answered_study(owner, sets, answers):
    study = create_study(slug="ranks", task="rank-two", owner=owner, simulated=True)
    add_sets(study=study, sets=sets)
    items = dict(real_items(study).values_list("source", "pk"))
    people = {
        number: Annotator.objects.create(study=study, pseudonym=f"simulated-{number}").pk
        for number in answers["annotator"].unique()
    }
    ready = [
        OutsideAnswer(people[who], items[sets[item].source], order, [first, second], ms)
        for who, item, first, second, order, ms in answers.itertuples(index=False)
    ]
    store_answers(study=study, answers=ready, simulated=True)
    return study


def test_the_results_page_shows_the_librarys_analysis(researcher, signed_in):
    sets = make_sets(80)
    answers = simulate_answers(sets, 15, 3)
    study = answered_study(researcher, sets, answers)
    analysis = current_result(Run(), study).analysis
    expected = analyse(answers, dict(enumerate(sets)))
    assert analysis["votes"] == expected["votes"]
    assert analysis["models"][-1] == pytest.approx(expected["models"][-1])

    page = signed_in.get("/studies/ranks/results/").text
    sections = results.sections(analysis)
    assert len(sections) == 10 and all(section.title in page for section in sections)
    assert f"{expected['votes'][1]['first']['ratio']:.2f}" in page
    assert [effect["name"][:6] for effect in results.effects(analysis)] == [
        "BIGRAM",
        "VECTOR",
        "COMPEX",
    ]
    assert "rank-ordered logit" in methods.describe_analysis(study, analysis)


@pytest.mark.parametrize(
    ("count", "message"), [(0, "no answers"), (1, "do not say which method"), (4, "needs 30")]
)
def test_a_study_with_little_to_analyse(researcher, signed_in, count, message):
    sets = [CandidateSet("source", ["a", "b", "c"], [[], [], []])]
    study = answered_study(researcher, sets, simulate_answers(sets, 4, 4)[:count])
    analysis = current_result(Run(), study).analysis
    assert analysis["judgments"] == count and message in " ".join(analysis["messages"])
    assert "table-2" not in [section.key for section in results.sections(analysis)]
    assert signed_in.get("/studies/ranks/results/").status_code == 200
    assert f"judged {min(count, 1)} source sentence" in methods.describe_design(study)
