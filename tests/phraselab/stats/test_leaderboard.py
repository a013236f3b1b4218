import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel

from harness.simulated_systems import World
from phraselab.design.matches import design_matches
from phraselab.errors import InputError
from phraselab.stats.leaderboard import leaderboard
from phraselab.stats.leaderboard.answers import Answers
from phraselab.stats.leaderboard.results import _Board
from phraselab.stats.planning.compare import Contest


def crossed(prompts, systems, times=1):
    """Every two systems meet both ways round on every prompt."""
    grid = np.indices((prompts, systems, systems)).reshape(3, -1)
    return np.repeat(grid[:, grid[1] != grid[2]], times, axis=1)


def simulated(prompts=10, systems=4, times=2, seed=0, **world):
    draw = np.random.default_rng(seed)
    return World(np.linspace(-1, 1, systems), **world).answers(
        *crossed(prompts, systems, times), 30, draw
    )


def board(table):
    return pd.DataFrame(leaderboard(table)["systems"]).set_index("system").sort_index()


def rows(*answers):
    return pd.DataFrame(answers, columns=["prompt", "left", "right", "winner"])


def test_scores_side_and_ties_are_those_of_an_ordered_logit():
    table = simulated(prompts=40, side=0.4)
    x = np.column_stack([(table.left == s) * 1.0 - (table.right == s) for s in (1, 2, 3)])
    model = OrderedModel(table.winner.map({"right": 0, "tie": 1, "left": 2}), x, distr="logit")
    fitted = model.fit(method="newton", disp=False).params.to_numpy()
    scores, (low, high) = np.r_[0, fitted[:3]], model.transform_threshold_params(fitted)[1:3]

    found = leaderboard(table)
    assert board(table).score.to_numpy() == pytest.approx(scores - scores.mean(), abs=0.002)
    assert found["side"]["estimate"] == pytest.approx(-(low + high) / 2, abs=0.002)
    assert found["tie_margin"] == pytest.approx((high - low) / 2, abs=0.002)


def test_two_systems_get_about_the_t_test_over_prompts():
    # Log-odds and shares give the same test only where the systems are close.
    world, draw = World(np.array([0, 0.5]), side=0), np.random.default_rng(0)
    table = world.answers(*crossed(80, 2, 3), 30, draw).drop(columns="annotator")
    won = table.winner.map({"left": 1, "tie": 0, "right": -1}) * (table.left - table.right)
    best = board(table).loc["1"]
    t = best.score / (best.high - best.score) * stats.t.ppf(0.975, 79)
    assert t == pytest.approx(stats.ttest_1samp(won.groupby(table.prompt).mean(), 0)[0], rel=0.1)


@pytest.mark.parametrize(("prompts", "taste_sd"), [(3, 0), (12, 0.6)])
def test_intervals_hold_for_new_prompts_and_people(prompts, taste_sd):
    truth = World(np.linspace(-1, 1, 10), taste_sd=taste_sd).true_scores()
    boards = [board(simulated(prompts, 10, 1, seed, taste_sd=taste_sd)) for seed in range(60)]
    assert 0.92 <= np.mean([(b.low <= truth) & (truth <= b.high) for b in boards]) <= 0.98
    rank = np.arange(10, 0, -1)
    assert np.mean([(b.rank_low <= rank) & (rank <= b.rank_high) for b in boards]) >= 0.95


def test_plenty_of_prompts_settle_the_ranks():
    found = board(simulated(prompts=300, times=1))
    assert list(found.rank_low) == list(found.rank_high) == list(found["rank"]) == [4, 3, 2, 1]


def test_one_much_judged_output_does_not_decide_a_score():
    usual = [(p, *sides) for p in range(30) for sides in (("a", "b", "left"), ("b", "a", "right"))]
    lucky = [(99, "a", "b", "right"), (99, "b", "a", "left")] * 100
    assert leaderboard(rows(*usual, *lucky))["systems"][0]["system"] == "a"


def test_win_rates_count_a_tie_as_half():
    found = leaderboard(rows((1, "a", "b", "left"), (2, "b", "a", "tie"), (1, "c", "b", "right")))[
        "win_rates"
    ]
    assert found["systems"] == ["a", "b", "c"]
    assert found["observed"] == [[None, 0.75, None], [0.25, None, 1.0], [None, 0.0, None]]
    assert found["answers"] == [[0, 2, 0], [2, 0, 1], [0, 1, 0]]
    assert found["expected"][0][2] > found["expected"][0][1] > 0.5


def test_a_liking_for_length_is_found_and_taken_out():
    draw, (prompt, left, right) = np.random.default_rng(1), crossed(150, 2, 3)
    length = draw.lognormal([5, 5.7], 0.6, (150, 2))
    first, second = length[prompt, left], length[prompt, right]
    lead = 3 * 0.7 * (first - second) / (first + second) + draw.logistic(size=len(left))
    table = pd.DataFrame({"prompt": prompt, "left": left, "right": right})
    table = table.assign(winner=np.where(lead > 0, "left", "right"))
    found = leaderboard(table.assign(left_length=first, right_length=second))

    assert found["systems"][0]["low"] > 0
    assert found["length"]["low"] < 0.7 < found["length"]["high"]
    assert found["length"]["p"] < 0.001
    assert all(row["low"] < 0 < row["high"] for row in found["length"]["systems"])
    fixed = table.assign(left_length=100 + 100 * left, right_length=100 + 100 * right)
    assert leaderboard(fixed)["length"] is None


def test_implied_ties_move_the_scores_but_not_what_is_said_of_the_people():
    given = simulated(20, 2, side=0.5)
    ties = rows(*[(prompt, 0, 1, "tie") for prompt in range(20, 100) for _ in range(4)])
    alone = leaderboard(given)
    found = leaderboard(pd.concat([given.assign(implied=False), ties.assign(implied=True)]))

    lead = alone["gaps"][0]["win_rate"] - 0.5
    assert found["gaps"][0]["win_rate"] - 0.5 == pytest.approx(lead / 5, abs=0.01)
    assert found["implied_ties"] == 320
    for key in ("answers", "annotators", "tie_share", "side", "agreement"):
        assert found[key] == alone[key]


def test_the_gap_between_two_systems_is_twice_the_score_of_either():
    found = leaderboard(simulated(30, 2))
    (gap,), best = found["gaps"], found["systems"][0]
    assert (gap["better"], gap["worse"]) == ("1", "0")
    assert (gap["low"], gap["high"]) == pytest.approx((2 * best["low"], 2 * best["high"]))
    assert gap["win_low"] < gap["win_rate"] == pytest.approx(best["win_rate"])


def test_results_by_a_column_are_those_of_its_rows():
    table = simulated()
    table["topic"] = np.where(table.prompt < 4, "code", None)
    (part,) = leaderboard(table, by=["topic"])["by"]["topic"]
    assert (part["value"], part["prompts"]) == ("code", 4)
    assert part["systems"] == leaderboard(table[table.prompt < 4])["systems"]


def test_one_prompt_gives_no_interval_and_fixed_sides_no_side_bias():
    found = leaderboard(rows(*[(1, "a", "b", "left")] * 30))
    assert [(s["low"], s["rank_low"], s["rank_high"]) for s in found["systems"]] == [
        (None, 1, 2)
    ] * 2
    assert found["side"] is None
    assert found["agreement"] == 1


def test_systems_off_the_common_scale_are_named_and_not_ranked():
    found = leaderboard(rows((1, "a", "b", "left"), (2, "b", "c", "tie"), (1, "x", "y", "left")))
    assert found["unlinked"] == ["x", "y"]
    assert {row["system"] for row in found["systems"]} == {"a", "b", "c"}


@pytest.mark.parametrize("seed", range(60))
def test_the_first_few_answers_give_finite_and_open_intervals(seed):
    draw = np.random.default_rng(seed)
    table = simulated(draw.integers(2, 5), draw.integers(2, 6), 10, seed)
    table = table.sample(draw.integers(1, 40), random_state=seed)
    if seed % 3 == 0:
        table["winner"] = draw.choice(["left", "tie"])
    lengths = {f"{side}_length": draw.integers(3, size=len(table)) for side in ("left", "right")}
    found = leaderboard(table.assign(**lengths))
    json.dumps(found, allow_nan=False)
    for row in found["systems"]:
        assert row["low"] is None or row["low"] < row["score"] < row["high"]
        assert row["rank_low"] <= row["rank"] <= row["rank_high"]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((1, "a", "b", "a"), "left, right or tie"),
        ((1, "a", "a", "tie"), "itself"),
        ((None, "a", "b", "tie"), "prompt has missing"),
    ],
)
def test_bad_answers_are_refused(answer, message):
    with pytest.raises(InputError, match=message):
        leaderboard(rows(answer))


@pytest.mark.parametrize(("systems", "pairs"), [(2, 1), (6, 6)])
def test_the_planned_prompts_give_the_planned_power(systems, pairs):
    quality = np.r_[0, 0.9, np.full(systems - 2, 0.45)]
    world, draw = World(quality, side=0, side_sd=0), np.random.default_rng(2)
    pilot = world.answers(*crossed(20_000, 2), 10**6, draw)
    won = (pilot.winner.map({"left": 1, "tie": 0, "right": -1}) * (pilot.left - pilot.right)).values
    likeness = np.corrcoef(won[::2], won[1::2])[0, 1]
    contest = Contest(0.5 + won.mean() / 2, np.mean(won == 0), likeness, systems=systems, overlap=4)
    prompts = contest.prompts_needed(4 * pairs)

    texts = {str(system): str(system) for system in range(systems)}
    matches = design_matches(dict.fromkeys(range(prompts), texts), prompts * pairs)
    design, found = np.repeat(np.array(matches).astype(int), 4, axis=0).T, []
    for _ in range(120):
        fit = _Board(Answers.read(world.answers(*design, 200, draw)))
        found.append(fit.scores[1] - fit.scores[0] > fit.spread.reach()[1, 0])
    assert 0.7 <= np.mean(found) <= 0.88
