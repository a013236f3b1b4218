import numpy as np
import pytest
from scipy import optimize

from phraselab.progress import silent
from phraselab.stats.pooling.posterior import OWN, PRIOR_PARAMETERS, infer
from phraselab.stats.pooling.terms import Interaction, LevelWeights, Words, membership

COUNT = 300


@pytest.fixture
def terms():
    random = np.random.default_rng(0)
    adjectives, nouns = (
        Words(random.integers(-1, words, COUNT), random.normal(size=(words, rank)).astype("f") / 2)
        for words, rank in ((12, 3), (40, 4))
    )
    return {
        OWN: LevelWeights(np.arange(COUNT), COUNT),
        "noun": LevelWeights(nouns.codes, 40),
        "similar": LevelWeights(adjectives.codes, 12, adjectives.features),
        "product": Interaction(adjectives, nouns),
    }


def matrix(term):
    return term.apply(np.eye(term.size, dtype=np.float32)).astype(float)


def test_every_term_agrees_with_its_own_matrix(terms):
    values = np.random.default_rng(1).random((COUNT, 2), np.float32)
    for term in terms.values():
        z = matrix(term)
        assert term.gather(values) == pytest.approx(z.T @ values, abs=1e-4)
        assert term.diagonal(values[:, 0]) == pytest.approx(values[:, 0] @ z**2, abs=1e-4)


def test_the_interaction_is_a_product_kernel():
    random = np.random.default_rng(0)
    sides = [Words(random.integers(0, 5, 20), random.random((6, 3), np.float32)) for _ in range(2)]
    first, second = (side.features[side.codes] for side in sides)
    z = matrix(Interaction(*sides))
    assert z @ z.T == pytest.approx((first @ first.T) * (second @ second.T), rel=1e-4)


def test_it_matches_a_dense_gaussian_process(terms):
    random, noise, start = np.random.default_rng(2), 0.5, dict.fromkeys(terms, 0.3)
    kernels = [matrix(term) @ matrix(term).T for term in terms.values()]

    def prior(variances):
        return sum(v * kernel for v, kernel in zip(variances, kernels, strict=True))

    def cost(logs):
        total = prior(np.exp(logs)) + noise * np.eye(COUNT)
        hyperprior = PRIOR_PARAMETERS * np.sum(logs + 0.3 / np.exp(logs))
        return np.linalg.slogdet(total)[1] + y @ np.linalg.solve(total, y) + hyperprior

    truth = prior([0.6, 0.8, 0.2, 0.7]) + noise * np.eye(COUNT)
    y = np.linalg.cholesky(truth) @ random.normal(size=COUNT)
    best = np.exp(optimize.minimize(cost, np.zeros(4), tol=1e-2).x)
    gain = prior(best) @ np.linalg.inv(prior(best) + noise * np.eye(COUNT))

    def likelihood(mean, variance):
        return (y - mean) / noise, np.full(COUNT, 1 / noise)

    found = infer(terms, start, membership(np.arange(COUNT), COUNT), likelihood, silent)
    assert list(found.term_variances.values()) == pytest.approx(best, rel=0.1)
    assert found.mean == pytest.approx(gain @ y, abs=0.05)
    assert np.sqrt(found.variance) == pytest.approx(np.sqrt(noise * np.diag(gain)), rel=0.08)
