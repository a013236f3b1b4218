from statistics import fmean

import numpy as np
import pytest

from harness.judged_studies import judged_study, true_agreement
from phraselab.stats.judge_agreement import agreement


@pytest.mark.parametrize("reach", [0, 1])
def test_it_is_the_mean_over_peoples_answers(reach):
    people, model = judged_study(np.random.default_rng(1), 6, 5, 8, 3)
    people, model = people.sample(frac=0.7, random_state=1), model[model["item"] > 2]
    rows, theirs = list(people.itertuples()), list(model.itertuples())

    def agreeing(one, others):
        near = [
            abs(o.value - one.value) <= reach for o in others if o.item == one.item and o != one
        ]
        return fmean(near) if near else None

    both = [(agreeing(row, theirs), agreeing(row, rows)) for row in rows if row.item > 2]
    assert {name: f["estimate"] for name, f in agreement(people, model, reach).items()} == (
        pytest.approx(
            {
                "model": fmean(a for a, _ in both),
                "people": fmean(b for _, b in both if b is not None),
                "difference": fmean(a - b for a, b in both if b is not None),
            }
        )
    )


def test_intervals_hold():
    chance = np.random.default_rng(2)
    found = [agreement(*judged_study(chance, 13, 10, 20, 3)) for _ in range(150)]
    for name, truth in true_agreement().items():
        assert fmean(each[name]["low"] <= truth <= each[name]["high"] for each in found) > 0.89


def test_too_little_gives_no_figure_or_no_interval():
    people, model = judged_study(np.random.default_rng(1), 2, 5, 8, 1)
    found = agreement(people, model)
    assert (found["people"], found["difference"], found["model"]["low"]) == (None, None, None)
    assert agreement(people[:0], model)["model"] is None
