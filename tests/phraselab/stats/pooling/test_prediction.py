import numpy as np
import pandas as pd
import pytest

from phraselab.errors import InputError
from phraselab.stats.prediction import Predictor
from tests.phraselab.stats.pooling.worlds import Similar


@pytest.fixture(scope="module")
def trained():
    profiles = Similar()
    phrases, chance = profiles.phrases(1500)
    phrases["noise"] = np.random.default_rng(0).normal(size=1500)
    held = phrases.index.str.match(r"a[0-4] ")  # adjectives that training never sees
    predictor = Predictor.train(phrases[~held], 100 * chance[~held] + 7, profiles)
    return predictor, profiles, phrases[held], 100 * chance[held] + 7


def test_unseen_adjectives_are_predicted_on_the_scores_own_scale(trained):
    predictor, profiles, phrases, truth = trained
    errors = predictor.predict(phrases, profiles) - truth
    assert np.sqrt(np.mean(errors**2)) < 0.45 * truth.std()


def test_a_stored_predictor_gives_one_phrase_the_same_value(trained, tmp_path):
    predictor, profiles, phrases, _ = trained
    predictor.save(tmp_path / "model")
    one = Predictor.open(tmp_path / "model").predict(phrases[7:8], profiles)
    assert one == pytest.approx(predictor.predict(phrases, profiles)[7:8], rel=1e-5)


def test_nothing_is_predicted_from_nothing(trained):
    predictor, profiles, *_ = trained
    phrases = pd.DataFrame(index=["zz yy", "one", "", "a9 yy"])
    assert np.isnan(predictor.predict(phrases, profiles)).tolist() == [True, True, True, False]
    assert len(predictor.predict(phrases[:0], profiles)) == 0


def test_a_score_from_more_answers_counts_for_more():
    phrases = pd.DataFrame(index=[f"{word} n{n}" for word in ("red", "old") for n in range(20)])
    scores = np.tile([1.0, 0.0], 20)
    shown = np.concatenate([np.tile([30, 1], 10), np.tile([1, 30], 10)])
    predictor = Predictor.train(phrases, scores, shown=shown)
    red, old = predictor.predict(pd.DataFrame(index=["red new", "old new"]))
    assert red > old + 0.1


@pytest.mark.parametrize(
    ("scores", "problem"), [([1] * 12, "same score"), ([1, np.nan] * 6, "has 6")]
)
def test_scores_with_nothing_to_learn_are_refused(scores, problem):
    with pytest.raises(InputError, match=problem):
        Predictor.train(pd.DataFrame(index=[f"red n{n}" for n in range(12)]), scores)


def test_a_vector_for_each_phrase_predicts_texts_that_share_no_word(tmp_path):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(400, 20))
    scores = vectors @ random.normal(size=20)
    phrases = pd.DataFrame({"embedding": list(vectors)}, [f"text{n}" for n in range(400)])
    Predictor.train(phrases[:300], scores[:300] + random.normal(size=300)).save(tmp_path / "model")
    predictor = Predictor.open(tmp_path / "model")
    assert np.corrcoef(predictor.predict(phrases[300:]), scores[300:])[0, 1] > 0.97
    assert len(predictor.predict(phrases[:0])) == 0
    with pytest.raises(InputError, match="“embedding”, which is missing"):
        predictor.predict(phrases[[]])
