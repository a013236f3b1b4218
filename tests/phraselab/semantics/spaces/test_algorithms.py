import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array
from sklearn.cluster import AffinityPropagation

from phraselab.progress import silent
from phraselab.semantics.clusters import assign, find_exemplars
from phraselab.semantics.composition import PENALTIES, LexicalFunction
from phraselab.semantics.neighbours import full_neighbourhoods, reduced_neighbourhoods
from phraselab.semantics.products import TiledMatrix
from phraselab.semantics.vectors import lengths, unit
from phraselab.semantics.weighting import reduce
from tests.phraselab.semantics.spaces.obvious import ridge


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(1, 900), st.integers(1, 12), st.floats(0.02, 1))
def test_neighbour_searches_are_exact(seed, count, wanted, filled):
    random = np.random.default_rng(seed)
    values = random.lognormal(0, 2, (count + 3, 80)) * (random.random((count + 3, 80)) < filled)
    values[np.arange(count + 3), random.integers(80, size=count + 3)] = 1
    queries, rows = np.split(unit(values).astype(np.float32), [3])
    best = -np.sort(-(queries @ rows.T))[:, :wanted]
    for found in (
        reduced_neighbourhoods(queries, rows, wanted),
        full_neighbourhoods(queries, csr_array(rows), csr_array(rows.T), wanted),
    ):
        np.testing.assert_allclose(found.cosines, best, atol=1e-5)
        group = np.vstack([queries[0], rows[found.rows[0]]])
        pairs = (group @ group.T)[np.triu_indices(len(group), 1)]
        assert found.density[0] == pytest.approx(pairs.mean(), abs=1e-5)


@pytest.mark.parametrize("examples", [4, 20, 90])
def test_lexical_function_is_ridge_with_generalised_cross_validation(examples):
    random = np.random.default_rng(examples)
    nouns = unit(random.normal(1, 1, (examples, 20)))
    phrases = unit(nouns @ random.normal(size=(20, 20)) + random.normal(size=(examples, 20)))
    matrix, penalty = ridge(nouns, phrases, PENALTIES)
    function = LexicalFunction.fit(nouns, phrases)
    assert function.penalty == penalty
    np.testing.assert_allclose(function(np.eye(20)), matrix.T, atol=1e-5)


@pytest.mark.parametrize("words", [60, 500])
def test_clusters_are_as_good_as_dense_affinity_propagation(words):
    random = np.random.default_rng(0)
    centres = random.normal(size=(words // 10, 30))
    vectors = unit(np.repeat(centres, 10, axis=0) + 0.8 * random.normal(size=(words, 30)))
    similarity = vectors @ vectors.T
    model = AffinityPropagation(affinity="precomputed", damping=0.7, random_state=0).fit(similarity)

    def net_similarity(exemplars):
        nearest = similarity[:, exemplars].max(axis=1)
        return nearest.sum() + len(exemplars) * (np.median(similarity) - 1)

    (exemplars,) = find_exemplars(vectors.astype(np.float32))
    assert len(exemplars) == len(model.cluster_centers_indices_)
    assert net_similarity(exemplars) == pytest.approx(
        net_similarity(model.cluster_centers_indices_), rel=0.005
    )
    assert assign(vectors, vectors[exemplars])[exemplars].tolist() == list(range(len(exemplars)))


@pytest.mark.parametrize("filled", [0.03, 0.3])
def test_the_truncated_svd_keeps_nearly_as_much_as_an_exact_one(filled):
    random = np.random.default_rng(0)
    matrix = random.lognormal(0, 1, (700, 600)) * (random.random((700, 600)) < filled)
    matrix = (matrix * random.lognormal(0, 1, (700, 1))).astype(np.float32)
    vectors, projection = reduce(csr_array(unit(matrix)), lengths(matrix), 40, 1, silent)
    np.testing.assert_allclose(projection.T @ projection, np.eye(40), atol=1e-4)
    np.testing.assert_allclose(vectors, matrix @ projection, atol=0.01)
    np.testing.assert_allclose(lengths(vectors.T), np.linalg.svd(matrix)[1][:40], rtol=1e-3)


@pytest.mark.parametrize("shape", [(0, 5, 3), (1, 1, 1), (7, 9000, 70), (5000, 4096, 32)])
def test_tiled_products_are_scipys(shape):
    random = np.random.default_rng(0)
    sparse = random_array(
        shape[:2], density=0.002 if shape[1] > 5 else 1, dtype="f4", random_state=0
    )
    dense = random.random(shape[1:], np.float32)
    for matrix in (sparse.tocsr(), sparse.tocsc()):
        np.testing.assert_allclose(TiledMatrix(matrix) @ dense, sparse @ dense, rtol=1e-5)
