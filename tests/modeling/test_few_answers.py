"""What is said of a study whose only answers are one person's, imported."""

import re

import pytest

from common.templatetags.workbench import fixed
from experiments.lifecycle.studies import create_study
from tests.exchange.conftest import take
from tests.modeling.test_methods import text_of

pytestmark = pytest.mark.django_db

FILES = {
    "forced-choice": "left,right,chosen\nred tax,old sky,red tax",
    "rank-two": 'source,options,methods,first,second\ns,"[""a"",""b"",""c""]",'
    '"[[""m""],[""n""],[""random""]]",a,b',
    "rating": "text,rating\nIt rains.,3",
    "compare": "prompt,left,right,winner\np,x,y,left",
}


@pytest.mark.parametrize("task", FILES)
def test_one_answer_is_singular_and_has_no_interval(task):
    take(study := create_study(slug="one", task=task), FILES[task])
    text = text_of(study)
    assert "1 judgment. It was collected elsewhere" in text
    assert not re.search("They|them was|[Ii]nterval", text), text


def test_a_comparison_by_one_person_claims_no_variance_between_people(researcher, signed_in):
    study = create_study(slug="one", task="compare", owner=researcher)
    take(study, FILES["compare"] + "\nq,x,y,right\nr,x,y,left")
    assert "towards the variance that the systems share. A rank range" in text_of(study)
    # Pairs without texts are wanted from nobody.
    assert "No items yet" not in signed_in.get("/").text
    assert "0 wanted" not in signed_in.get("/studies/one/").text


def test_no_r_script_is_promised_without_a_model(researcher, signed_in):
    study = create_study(slug="one", task="forced-choice", owner=researcher)
    take(study, FILES["forced-choice"])
    text_of(study)
    assert "the answers and these results." in signed_in.get("/studies/one/results/").text


def test_a_figure_that_rounds_to_zero_has_no_sign():
    assert (fixed(-0.004), fixed(-0.006)) == ("0.00", "−0.01")
