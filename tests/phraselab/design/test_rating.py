import random
from collections import Counter
from itertools import pairwise

import pytest

from phraselab.design.rating import sets as designs
from phraselab.design.rating.checks import check_materials
from phraselab.design.rating.emphasis import runs
from phraselab.design.rating.factors import factors_from_columns, name_conditions
from phraselab.design.rating.materials import FIELDS, Material, read_materials
from phraselab.design.rating.order import own_order
from phraselab.design.rating.scale import Scale
from phraselab.design.rating.sets import list_count, sets_of
from phraselab.errors import InputError
from phraselab.tables import read_table
from phraselab.tables.mapping import apply_mapping, names_of


def experiment(name, items, conditions, **more):
    return [
        Material(f"{name} {item}{condition}", name, str(item), condition, **more)
        for item in range(1, items + 1)
        for condition in "abcdefgh"[:conditions]
    ]


def read(tmp_path, text, scale="1-7"):
    (path := tmp_path / "materials.csv").write_text(text)
    table = apply_mapping(read_table(path, expect=names_of(FIELDS)), FIELDS, {}, others=True)
    return read_materials(table, Scale.parse(scale))


def flat(blocks):
    return [material for trials in blocks.values() for material in trials]


@pytest.mark.parametrize("seed", range(25))
def test_lists_are_balanced_and_orders_keep_targets_apart(seed):
    draw = random.Random(seed)
    sizes = {name: draw.randint(2, 5) for name in "xyz"[: draw.randint(1, 3)]}
    targets = [m for name, n in sizes.items() for m in experiment(name, n * draw.randint(1, 4), n)]
    per_list = len({(m.set, m.item) for m in targets})
    fillers = experiment("fillers", draw.randint(1, 2 * per_list), 1)
    sets = sets_of(draw.sample(targets + fillers, len(targets) + len(fillers)))
    shown = Counter()
    for number in range(1, list_count(sets) + 1):
        trials = flat(own_order(sets, number, seed))
        assert len({(m.set, m.item) for m in trials}) == len(trials) == per_list + len(fillers)
        for name, size in sizes.items():
            counts = Counter(m.condition for m in trials if m.set == name)
            assert len(counts) == size and len(set(counts.values())) == 1
        beside = sum("fillers" not in (a.set, b.set) for a, b in pairwise(trials))
        assert trials[0].set == "fillers" and beside == max(0, per_list - len(fillers))
        shown.update(m.text for m in trials)
    assert all(shown[m.text] == list_count(sets) // sizes[m.set] for m in targets)


def test_an_order_follows_from_its_seed():
    sets = sets_of(experiment("x", 8, 2) + experiment("fillers", 8, 1))
    assert own_order(sets, 1, "a") == own_order(sets, 1, "a") != own_order(sets, 1, "b")


def test_fillers_without_a_block_are_shared_among_the_blocks():
    targets = experiment("x", 2, 2, block="10") + experiment("y", 6, 2, block="9")
    blocks = own_order(sets_of(targets + experiment("fillers", 8, 1)), 1, 1)
    assert {name: [m.set[0] for m in trials] for name, trials in blocks.items()} == {
        "9": list("fy" * 6),
        "10": list("fx" * 2),
    }
    assert list(blocks) == ["9", "10"]


def test_the_other_designs():
    materials = experiment("x", 4, 2)
    (everything,) = sets_of(materials, {"x": designs.ALL_TO_ALL})
    (between,) = sets_of(materials, {"x": designs.BETWEEN_PARTICIPANTS})
    assert (list_count([everything]), len(everything.on_list(1))) == (1, 8)
    assert [[m.condition for m in between.on_list(n)] for n in (1, 2)] == [["a"] * 4, ["b"] * 4]
    assert list_count(sets_of(experiment("words", 5, 1))) == 0


def test_each_problem_names_its_row(tmp_path):
    rows = "item,condition,text\n1,a,One\n1,b,Two\n2,a,Three\n3,a,Four\n3,b,one\n3,b,Six\n"
    problems = list(map(str, check_materials(sets_of(read(tmp_path, rows)))))
    assert problems[:2] == [
        "Row 4: item 2 of “main” lacks condition “b”.",
        "Row 7: item 3 of “main” in condition “b” is in row 6 already.",
    ]
    assert "Row 6: the text is the same as in row 2." in problems
    assert any(p.startswith("Row 7: the 3 items of “main” cannot be divided") for p in problems)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("6-9,,", "row 2: the expected rating “6-9” is no point or range"),
        ("2026-01-03,,", "has made a date of it"),
        (",Who?,Maybe", "row 2: the answer “Maybe” is none of Yes | No"),
        (",,Yes", "row 2: there is an answer, but no question"),
    ],
)
def test_bad_cells_are_refused(tmp_path, cells, message):
    with pytest.raises(InputError) as refusal:
        read(tmp_path, f"text,expected,question,answer\nOne,{cells}\n")
    assert message in str(refusal.value)


def test_factors_come_from_columns(tmp_path):
    rows = [f"{item},{a},{b},x,T{item}{a}{b}" for item in "12" for a in "pq" for b in "uv"]
    materials = read(tmp_path, "\n".join(["item,A,B,C,text", *rows]))
    name_conditions(materials, ["a", "B"])
    (each,) = sets_of(materials)
    assert each.conditions == ["p/u", "p/v", "q/u", "q/v"]
    assert list(factors_from_columns(each, ["a", "B", "C"])) == ["a", "B"]
    with pytest.raises(InputError, match="2 combinations of levels"):
        factors_from_columns(each, ["A"])


@pytest.mark.parametrize("name", ["1-7", "-3 to 3", "0-10", "yes-no", "slider 0-100"])
def test_a_scale_is_read_from_its_own_name(name):
    assert str(Scale.parse(name)) == name


@pytest.mark.parametrize("name", ["1-12", "7-1", "3-3", "slider 0-1000", "seven"])
def test_impossible_scales_are_refused(name):
    with pytest.raises(InputError):
        Scale.parse(name)


def test_only_paired_stars_are_marks():
    assert runs("a *b* **c** <i>") == [
        ("a ", ""), ("b", "em"), (" ", ""), ("c", "strong"), (" <i>", "")
    ]  # fmt: skip
    for text in ("*Who did you wonder", "2 * 3 * 4"):
        assert runs(text) == [(text, "")]
