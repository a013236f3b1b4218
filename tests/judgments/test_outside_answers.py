import pytest

from judgments.models import Annotator
from judgments.outside_answers import OutsideAnswer, store_answers
from judgments.quality.tally import COUNTERS
from phraselab.errors import InputError
from tests.support.crowd import Person, answers_per_item, open_study

pytestmark = pytest.mark.django_db


def test_stored_answers_count_as_if_given_here():
    study = open_study(pairs=40, overlap=2, gold=8)
    live = Person(study)
    live.work(response_ms=100)
    twin = Annotator.objects.create(study=study)
    given = study.answers.values_list("item", "order", "choice", "response_ms")
    store_answers(study=study, answers=[OutsideAnswer(twin.pk, *answer) for answer in given])
    counters = study.annotators.values_list("flags", *COUNTERS)
    assert counters.get(pk=twin.pk) == counters.get(token=live.token)
    assert answers_per_item(study) == [2] * 40


def test_simulated_answers_never_enter_a_real_study():
    with pytest.raises(InputError, match="marked as simulated"):
        store_answers(study=open_study(), answers=[], simulated=True)
