from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from phraselab.design.pairing import balanced_pairs, crossed_pairs
from phraselab.errors import InputError


def graph(pairs, count):
    return coo_array((np.ones(len(pairs)), tuple(np.array(pairs).T)), shape=(count, count))


@given(st.integers(3, 60), st.integers(1, 12), st.integers(0, 2**31))
def test_every_design_is_balanced_connected_and_without_repeats(count, per_side, seed):
    pairs = balanced_pairs(count, per_side, seed)
    each = dict.fromkeys(range(count), min(per_side, (count - 1) // 2))
    assert Counter(left for left, _ in pairs) == Counter(right for _, right in pairs) == each
    assert len({frozenset(pair) for pair in pairs if pair[0] != pair[1]}) == len(pairs)
    assert connected_components(graph(pairs, count), directed=False)[0] == 1


def test_the_smallest_designs():
    assert [sorted(pair) for pair in balanced_pairs(2)] == [[0, 1]]
    with pytest.raises(InputError, match="at least 2"):
        balanced_pairs(1)


def test_the_seed_fixes_the_design():
    assert balanced_pairs(100, seed=3) == balanced_pairs(100, seed=3) != balanced_pairs(100, seed=4)


def test_opponents_are_as_well_mixed_as_in_a_random_graph():
    # A random 10-regular graph has a second eigenvalue near 2√9 = 6; a ring of neighbours, 10.
    meetings = graph(balanced_pairs(400), 400).toarray()
    assert np.linalg.eigvalsh(meetings + meetings.T)[-2] < 6.2


@given(st.integers(0, 15), st.integers(0, 15), st.integers(0, 200))
def test_crossed_pairs_are_distinct_and_use_the_longer_list_evenly(firsts, seconds, limit):
    pairs = crossed_pairs(firsts, seconds, limit)
    assert len(set(pairs)) == len(pairs) == min(limit, firsts * seconds)
    assert all(first < firsts and second < seconds for first, second in pairs)
    uses = Counter(pair[firsts < seconds] for pair in pairs).values()
    assert max(uses, default=0) - min(uses, default=0) <= 1
