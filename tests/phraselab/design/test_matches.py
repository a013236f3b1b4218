import random
from collections import Counter

import pytest

from phraselab.design.matches import count_pairs, design_matches, implied_ties, reading
from phraselab.errors import InputError


def outputs(prompts, systems):
    return {p: {f"s{s}": f"text {p} {s}" for s in range(systems)} for p in range(prompts)}


def showings(matches):
    return Counter(system for match in matches for system in match[1:])


def span(counts):
    return max(counts.values()) - min(counts.values())


def is_linked(matches, systems):
    reached = {matches[0].left}
    for _ in range(systems):
        reached |= {s for match in matches if reached & set(match[1:]) for s in match[1:]}
    return len(reached) == systems


@pytest.mark.parametrize("seed", range(30))
def test_a_design_is_linked_balanced_and_within_its_budget(seed):
    draw = random.Random(seed)
    prompts, systems = draw.randint(1, 40), draw.randint(2, 25)
    budget = draw.choice([systems - 1, 3 * systems, draw.randint(systems, 1500)])
    matches = design_matches(outputs(prompts, systems), budget, seed)

    assert len(matches) == min(budget, prompts * systems * (systems - 1) // 2)
    assert len({(m.prompt, frozenset(m[1:])) for m in matches}) == len(matches)
    assert is_linked(matches, systems)
    assert span(showings(matches)) <= max(3, 0.02 * 2 * len(matches) / systems)
    assert span(Counter(match.prompt for match in matches)) <= 1
    left, ways = Counter(match.left for match in matches), Counter(m[1:] for m in matches)
    assert all(abs(2 * left[system] - shown) <= 1 for system, shown in showings(matches).items())
    assert all(abs(count - ways[b, a]) <= 1 for (a, b), count in ways.items())


def test_the_seed_decides_the_design():
    table = outputs(5, 6)
    assert design_matches(table, 30, 1) == design_matches(table, 30, 1)
    assert design_matches(table, 30, 1) != design_matches(table, 30, 2)


def test_added_systems_catch_up_against_all_the_others():
    first = design_matches(outputs(20, 6), 120)
    added = design_matches(outputs(20, 8), 60, existing=first)

    assert not {(m.prompt, frozenset(m[1:])) for m in first} & {
        (m.prompt, frozenset(m[1:])) for m in added
    }
    shown = showings(first + added)
    assert min(shown["s6"], shown["s7"]) >= 38
    assert len({s for match in added if "s7" in match for s in match[1:]}) == 8


def test_outputs_that_read_alike_never_meet_and_are_counted():
    table = {"p": {"a": "Yes.", "b": " Yes.\r\n", "c": "", "d": "  ", "e": "No."}}
    matches = design_matches(table, 100)

    assert count_pairs(table) == (8, 2)
    assert len(matches) == 8
    assert all(reading(table["p"][m.left]) != reading(table["p"][m.right]) for m in matches)


def test_a_newcomer_is_shown_as_often_as_is_enough_and_no_more():
    first = design_matches(outputs(10, 12), 10**6, enough=4)
    added = design_matches(outputs(10, 13), 10**6, existing=first, enough=4)

    assert 240 <= len(first) <= 250
    assert len(added) == showings(added)["s12"] == 40


def test_identical_outputs_get_as_many_ties_as_other_pairs_got_answers():
    table = {n: {"a": "same", "b": "same", "c": "other"} for n in range(10)}
    assert Counter(match[1:] for match in implied_ties(table, 30)) == {("a", "b"): 15}
    assert implied_ties(outputs(3, 3), 30) == []


def test_the_one_prompt_that_links_two_groups_is_used():
    table = {n: {f"{'ab'[n % 2]}{k}": f"{n} {k}" for k in range(2)} for n in range(200)}
    table["bridge"] = {"a0": "one", "b0": "other"}
    assert is_linked(design_matches(table, 3), 4)


def test_what_cannot_be_linked_is_refused_by_name():
    with pytest.raises(InputError, match="lone cannot be compared"):
        design_matches({1: {"a": "x", "b": "y"}, 2: {"lone": "z"}}, 10)
    with pytest.raises(InputError, match="at least 5 pairs"):
        design_matches(outputs(3, 6), 4)
