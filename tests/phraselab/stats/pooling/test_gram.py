import numpy as np
import pytest
from scipy import sparse

from phraselab.stats.pooling.gram import WeightedGram


@pytest.mark.parametrize("share", [0, 0.05, 0.5])
def test_it_equals_the_dense_product(share):
    random = np.random.default_rng(0)
    design = random.normal(size=(40, 12)) * (random.random((40, 12)) < share)
    gram = WeightedGram(sparse.csr_array(design))
    for weights in random.random((2, 40)):
        np.testing.assert_allclose(gram(weights).toarray(), design.T @ (weights[:, None] * design))
