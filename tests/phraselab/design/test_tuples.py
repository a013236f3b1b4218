from collections import Counter
from itertools import chain, combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phraselab.design.tuples import (
    Evenness,
    balance,
    balanced_tuples,
    feasible_appearances,
    further_tuples,
)
from phraselab.errors import InputError


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("phraselab.design.tuples.PATIENCE", 300)
    monkeypatch.setattr("phraselab.design.tuples.PATTERN_PATIENCE", 100)


def test_any_design_is_even_over_texts_and_positions(impatient):
    @settings(max_examples=60, derandomize=True, deadline=None)
    @given(st.integers(3, 7), st.integers(0, 40), st.integers(1, 14), st.integers(0, 99))
    def check(size, spare, wanted, seed):
        count = size + spare
        tuples = balanced_tuples(count, size, wanted, seed)
        times, shown = feasible_appearances(count, size, wanted), Counter(chain(*tuples))
        assert all(len(set(row)) == size for row in tuples)
        extra = -count * times % size
        assert sorted(shown.values()) == [times] * (count - extra) + [times + 1] * extra
        assert balance(tuples).position_gap <= bool(times % size)

    check()


@pytest.mark.parametrize(
    "count, size, appearances, meetings",
    [(7, 3, 3, 1), (9, 3, 4, 1), (13, 4, 4, 1), (13, 4, 8, 2), (21, 5, 5, 1), (6, 4, 10, 6)],
)
def test_finds_known_perfect_designs(count, size, appearances, meetings):
    tuples = balanced_tuples(count, size, appearances)
    met = Counter(pair for row in tuples for pair in combinations(sorted(row), 2))
    assert met == dict.fromkeys(combinations(range(count), 2), meetings)
    assert len(set(map(frozenset, tuples))) == len(tuples)


@pytest.mark.parametrize("count, appearances", [(30, 8), (500, 8), (500, 6)])
def test_no_pair_recurs_where_there_is_room(count, appearances):
    tuples = balanced_tuples(count, 4, appearances)
    pairs = [pair for row in tuples for pair in combinations(sorted(row), 2)]
    assert len(pairs) == len(set(pairs))


def test_the_seed_decides():
    assert balanced_tuples(40, seed=3) == balanced_tuples(40, seed=3) != balanced_tuples(40, seed=4)


@pytest.mark.parametrize("added", [1, 3, 40, 300])
def test_added_texts_meet_the_old_ones(added):
    old = balanced_tuples(60)
    new = further_tuples(60 + added, old)
    shown = Counter(chain(*new))
    assert all(shown[text] in (8, 9) for text in range(60, 60 + added))
    assert sum(shown[text] for text in range(60)) >= 8 * min(added, 60)
    assert max(shown[text] for text in range(60)) - min(shown[text] for text in range(60)) <= 1
    assert balance(old + new).most_meetings <= 2


def test_lost_tuples_are_made_up_for():
    old = balanced_tuples(60)
    assert further_tuples(60, old) == []
    assert balance(old[5:] + further_tuples(60, old[5:]))[:2] == (8, 8)


def test_balance_counts_what_is_there():
    assert balance([[0, 1, 2], [0, 1, 3], [0, 3, 2, 1]]) == Evenness(2, 3, 3, 5, 3)


@pytest.mark.parametrize(
    "arguments, problem",
    [((3, 4), "at least 4 different"), ((20, 8), "from 3 to 7"), ((10**6, 4, 8), "too many")],
)
def test_refusals(arguments, problem):
    with pytest.raises(InputError, match=problem):
        balanced_tuples(*arguments)
