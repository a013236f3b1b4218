import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from phraselab.errors import InputError
from phraselab.stats.planning.assumptions import Assumptions
from phraselab.stats.planning.forced_choice import invent_phrases, simulate_run
from phraselab.stats.pooling.counts_file import read_counts
from phraselab.stats.pooling.posterior import UnsettledWarning
from phraselab.stats.pooling.scores import pool_answers, pool_counts
from tests.phraselab.stats.pooling.worlds import Similar, ready_made

WORDS = ["adjective", "noun"]


def error(scores, truth):
    return np.sqrt(np.mean((np.asarray(scores) - truth) ** 2))


def table(*phrases):
    return pd.DataFrame(index=list(phrases))


@pytest.mark.parametrize("per_side", [3, 10])
@pytest.mark.parametrize("item_sd", [0.3, 1.0])
def test_intervals_cover_the_truth_and_beat_the_raw_share(per_side, item_sd):
    world, answers = simulate_run(invent_phrases(2000), Assumptions(item_sd=item_sd), per_side)
    merit = world["merit"].to_numpy()
    truth = expit(merit[:, None] - merit).mean(axis=1)
    chosen = np.bincount(
        np.where(answers["chose_right"], answers["right"], answers["left"]), None, 2000
    )
    from_counts = pool_counts(world[WORDS], np.full(2000, 2 * per_side), chosen)
    from_answers = pool_answers(answers, world[WORDS])
    for scores in (from_counts, from_answers):
        assert 0.92 < np.mean((scores["low"] < truth) & (truth < scores["high"])) < 0.98
        assert error(scores["score"], truth) < 0.92 * error(chosen / (2 * per_side), truth)


def test_similar_words_and_predictors_each_sharpen_the_scores():
    profiles = Similar()
    phrases, chance = profiles.phrases(1500)
    counts = np.full(1500, 6), np.random.default_rng(0).binomial(6, chance)
    plain = error(pool_counts(phrases, *counts)["score"], chance)
    assert error(pool_counts(phrases, *counts, profiles)["score"], chance) < 0.7 * plain
    skewed = np.where(np.arange(1500) % 50, np.exp(30 * chance), np.inf)
    assert error(pool_counts(phrases.assign(x=skewed), *counts)["score"], chance) < 0.5 * plain


def test_beating_a_strong_opponent_counts_for_more():
    fillers = [f"f{n}" for n in range(10)]
    wins = [("strong", f) for f in fillers * 2] + [(f, "weak") for f in fillers * 2]
    wins += [("x", "strong"), ("strong", "x"), ("y", "weak"), ("weak", "y")] * 3
    rows = [
        (0, *pair, False) if n % 4 < 2 else (0, *pair[::-1], True) for n, pair in enumerate(wins)
    ]
    answers = pd.DataFrame(rows, columns=["annotator", "left", "right", "chose_right"])
    scores = pool_answers(answers, table("x", "y", "strong", "weak", "unseen", *fillers))
    assert scores.loc["x", "score"] > scores.loc["y", "score"] + 0.1
    assert (scores["high"] - scores["low"]).idxmax() == "unseen"


def test_a_side_bias_is_not_taken_for_merit():
    lefts, rights = [f"l{n}" for n in range(20)], [f"r{n}" for n in range(20)]
    rows = [(0, left, right, True) for left in lefts for right in rights[:5]]
    rows += [(0, right, left, True) for left in lefts[:2] for right in rights[:5]]
    answers = pd.DataFrame(rows, columns=["annotator", "left", "right", "chose_right"])
    assert pool_answers(answers, table(*lefts, *rights))["score"].between(0.4, 0.6).all()


def test_many_answers_outweigh_the_pool():
    phrases = table("red car", "red idea", "old car", "old idea")
    scores = pool_counts(phrases, [10**6, 10**6, 3, 0], [950_000, 100_000, 3, 0])
    assert scores["score"][:2].tolist() == pytest.approx([0.95, 0.1], abs=0.001)
    assert (scores["high"] - scores["low"]).iloc[0] == pytest.approx(0.00085, rel=0.2)


def test_rows_of_one_phrase_add_up():
    split = pool_counts(table("red car", "old idea", "red car"), [4, 10, 6], [3, 2, 5])
    whole = pool_counts(table("red car", "old idea"), [10, 10], [8, 2])
    assert split.to_numpy().tolist() == whole.to_numpy()[[0, 1, 0]].tolist()


TEXTS = ["red car", "Red Car", "red idea", "old car", "word", "three whole words", "null", "红 车"]
SHOWN = st.sampled_from([1, 2, 10, 1000, 10**6])


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(TEXTS), SHOWN, st.floats(0, 1)), min_size=1, max_size=9))
def test_any_counts_give_ordered_shares(rows):
    texts, shown, shares = zip(*rows, strict=True)
    scores = pool_counts(table(*texts), shown, np.round(np.multiply(shown, shares)), Similar(3, 3))
    bounds = np.column_stack(
        [np.zeros(len(rows)), scores[["low", "score", "high"]], np.ones(len(rows))]
    )
    assert (np.diff(bounds) >= 0).all()


def test_impossible_input_is_refused():
    with pytest.raises(InputError, match="“b c” cannot have been chosen 4 times when shown 3"):
        pool_counts(table("a b", "b c"), [3, 3], [1, 4])
    with pytest.raises(InputError, match="No phrase has been shown"):
        pool_counts(table("a b"), [0], [0])
    answers = pd.DataFrame({"annotator": [1], "left": "a", "right": "b", "chose_right": True})
    with pytest.raises(InputError, match="not in the table"):
        pool_answers(answers, table("a"))
    with pytest.raises(InputError, match="no answers"):
        pool_answers(answers[:0], table("a"))
    assert pool_answers(answers, table("a", "b"))["score"].idxmax() == "b"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("phrase,shown,chosen\nred car,3,1\nold idea,3,4", "row 3: chosen 4 times"),
        ("phrase,shown,chosen\nred car,10,0.5", "row 2: counts must be whole"),
        ("phrase,shown,chosen\nred car,-1,-2", "row 2: counts must be whole"),
        ("phrase,shown,chosen\nred car,,1", "row 2: “shown” is empty"),
        ("phrase,shown,score\nred car,3,1", "needs a column for “chosen”"),
        ("red car,3,1\nold idea,3,2", "needs a header row"),
    ],
)
def test_a_bad_file_of_counts_is_explained(tmp_path, text, problem):
    (tmp_path / "counts.csv").write_text(text)
    with pytest.raises(InputError, match=problem):
        read_counts(tmp_path / "counts.csv")


def test_the_command_keeps_every_row_and_the_raw_share(offline, tmp_path):
    counts, out = tmp_path / "counts.csv", tmp_path / "out.csv"
    counts.write_text("id;Text;Chosen;Shown\n1;red car;9;10\n2;null;0;0\n3;old idea;1;10\n")
    assert offline.run("phrases", "pool", counts, "--column", "text", "--out", out)["phrases"] == 3
    pooled = pd.read_csv(out, keep_default_na=False, dtype={"raw": str})
    assert pooled["phrase"].tolist() == ["red car", "null", "old idea"]
    assert pooled["raw"].tolist() == ["0.9", "", "0.1"]
    assert 0.9 > pooled["score"][0] > pooled["score"][1] > pooled["score"][2] > 0.1
    refused = offline.attempt("phrases", "pool", counts, "--corpus", "none", "--out", out)
    assert "no corpus named 'none'" in refused.stderr


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("told", [False, True])
def test_annotators_who_never_err_still_give_finite_scores(told):
    world, answers = simulate_run(invent_phrases(600), Assumptions(), per_side=10)
    merit, phrases = world["merit"].to_numpy(), world[[*WORDS, "merit"] if told else WORDS]
    answers["chose_right"] = merit[answers["right"]] > merit[answers["left"]]
    scores = pool_answers(answers, phrases)
    assert error(scores["score"], world["merit"].rank(pct=True)) < 0.08
    scores = pool_counts(phrases, np.full(600, 10), 10 * (merit > 0))
    assert scores.attrs["converged"]
    assert error(scores["score"], merit > 0) < 0.1
    assert (
        pool_answers(answers.assign(chose_right=True), phrases)["score"].between(0.35, 0.65).all()
    )


def test_a_solver_that_runs_out_of_steps_gives_rough_scores_and_says_so(monkeypatch):
    world, answers = simulate_run(invent_phrases(200), Assumptions(), per_side=5)
    settled = pool_answers(answers, world[WORDS])
    monkeypatch.setattr("phraselab.stats.pooling.posterior.MAX_STEPS", 1)
    with pytest.warns(UnsettledWarning):
        rough = pool_answers(answers, world[WORDS])
    assert not rough.attrs["converged"]
    assert error(rough["score"], settled["score"]) < 0.01


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("answers", [4, 20])
@pytest.mark.parametrize(("fixed", "swaps"), [(0, 0), (0.5, 0), (0.95, 0), (1, 0.05), (1, 0)])
def test_ready_made_pairs_pool_to_their_shares_on_any_sides(fixed, swaps, answers):
    judgments, phrases = ready_made(fixed, swaps, answers=answers)
    scores = pool_answers(judgments, phrases)
    good = phrases.index.str.startswith("good")
    raw = np.mean(judgments["right"].str.startswith("good") == judgments["chose_right"])
    shrinkage = raw - scores["score"][good].mean()
    assert -0.02 < shrinkage < 0.6 / answers
    truth = expit(np.where(good, 2, -2))
    assert np.mean((scores["low"] < truth) & (truth < scores["high"])) > 0.85  # of only 60 pairs
    assert scores["score"][good].to_numpy() == pytest.approx(1 - scores["score"][~good], abs=0.01)


def test_pairs_still_to_come_make_rivals():
    rows = [("a", "b", False)] * 9 + [("c", "d", False), ("c", "d", True)] * 5
    answers = pd.DataFrame(rows, columns=["left", "right", "chose_right"]).assign(annotator=0)
    planned = pd.DataFrame({"left": ["b"], "right": ["c"]})
    apart, linked = (pool_answers(answers, table(*"abcd"), pairs=p) for p in (None, planned))
    assert apart["score"]["a"] > linked["score"]["a"] > 0.6


def test_prompts_that_differ_widen_the_interval():
    prompt = np.repeat(np.arange(20), 20)
    yes, swapped = (prompt < 12) ^ (np.arange(400) % 9 == 0), np.arange(400) % 2 == 1
    answers = pd.DataFrame({"annotator": np.arange(400) // 2 % 20, "chose_right": yes ^ swapped})
    answers["left"], answers["right"] = np.where(swapped, [["Yes"], ["No"]], [["No"], ["Yes"]])
    plain, prompted = (
        pool_answers(one, table("No", "Yes")).eval("high - low")["Yes"]
        for one in (answers, answers.assign(prompt=prompt.astype(str)))
    )
    assert prompted > 1.5 * plain
