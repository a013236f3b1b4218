from itertools import combinations

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.cluster import BisectingKMeans, KMeans

from phraselab.errors import InputError
from phraselab.semantics.evaluation import _bisect, evaluate
from phraselab.semantics.evaluation_sets import COLUMN_NAMES, Similarities, read_set
from phraselab.tables import read_table
from tests.phraselab.semantics.spaces.obvious import NOUNS, cosine, unit


def read(text):
    return read_set(read_table(text.encode(), "set.csv", expect=COLUMN_NAMES))


def figures(result):
    return {(f["group"], f["label"]): f["value"] for f in result["figures"]}


def test_word_similarity(space, store, obvious):
    pairs = list(combinations([*obvious.nouns[:6], obvious.adjectives[0], ("harvest", None)], 2))
    ratings = np.random.default_rng(0).integers(5, size=len(pairs))
    text = "".join(
        f"{a[0]}\t{b[0].upper()}\t{r}\n" for (a, b), r in zip(pairs, ratings, strict=True)
    )
    result = evaluate(space, store, read(text + "noak\tunknown\t3\n"))
    assert (result["covered"], result["total"]) == (28, 29)
    for label, vector in [("Reduced space", obvious.reduced), ("Full space", obvious.full)]:
        expected = spearmanr([cosine(vector(a), vector(b)) for a, b in pairs], ratings)[0]
        assert figures(result)["", label] == pytest.approx(expected)
    assert result["spearman"] == figures(result)["", "Reduced space"]


def test_phrase_similarity_over_all_ratings(space, store, obvious):
    pairs = list(combinations(obvious.phrases[::13], 2)) * 2
    ratings = np.random.default_rng(0).integers(1, 8, size=len(pairs))
    lines = ["participant,type,left,right,rating", "p1,other,no such,adak noak,1"]
    for (left, right), rating in zip(pairs, ratings, strict=True):
        lines.append(f"p1,an,{left[0][0]} {left[1][0]},{right[0][0]} {right[1][0]},{rating}")
    found = figures(evaluate(space, store, read("\n".join(lines))))
    reduced = obvious.reduced
    for label, vector in {
        "Add": lambda a, n: unit(reduced(a)) + unit(reduced(n)),
        "Weighted add": lambda a, n: 0.3 * unit(reduced(a)) + 0.7 * unit(reduced(n)),
        "Observed phrases, reduced space": reduced,
    }.items():
        expected = spearmanr([cosine(vector(*a), vector(*b)) for a, b in pairs], ratings)[0]
        assert found["an", label] == pytest.approx(expected, abs=1e-3)
    assert found["other", "Add"] is None


def test_categories_that_the_corpus_was_made_with_are_found(space, store):
    topics = "".join(f"{noun},topic{at % 3}\n" for at, noun in enumerate(NOUNS[:12]))
    mixed = "".join(f"{noun},group{at // 3 % 3}\n" for at, noun in enumerate(NOUNS[:9]))
    result = evaluate(space, store, read("word,category\n" + topics + "unknown,topic1"))
    assert (result["purity"], result["covered"], result["total"]) == (1, 12, 13)
    assert evaluate(space, store, read(mixed))["purity"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    "text",
    [
        "gem\tjewel\t3.5\ncar\tauto\t1.25\n",
        "gem jewel 3.5\ncar auto 1.25\n",
        "Word 1;Word 2;Human (mean)\ngem;jewel;3,5\ncar;auto;1,25\n",
        "# Two pairs\n# Word 1\tWord 2\tHuman (mean)\ngem\tjewel\t3.5\ncar\tauto\t1.25\n",
        "# Two pairs\n# Rated in May\ngem\tjewel\t3.5\ncar\tauto\t1.25\n",
        "# Two pairs\ngem jewel 3.5\ncar auto 1.25\n",
        "id,word1,word2,POS,SimLex999,sd\n1,gem,jewel,N,3.5,1\n2,car,auto,N,1.25,2\n",
    ],
)
def test_similarity_files_as_people_have_them(text):
    assert read(text) == Similarities(["gem", "car"], ["jewel", "auto"], [3.5, 1.25], ["", ""])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gem\njewel\n", "needs two columns"),
        ("rater,right,rating\nann,car,1\n", "only one side"),
        ("a,b,1,2\nc,d,3,4\n", "Name the one to use"),
        ("a,b,1\nc,d,2\ne,f,high\n", "row 3"),
        ("1,gem,stone\n2,car,vehicle\n", "“stone” in “column 3” is not a number"),
        ("gem,stone\ncar,vehicle\n", "could be column names or data"),
    ],
)
def test_unclear_files_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("rating", ["high", "3.o", "NA", ""])
def test_a_first_pair_with_a_bad_rating_is_not_taken_for_a_header(rating):
    with pytest.raises(InputError, match=r"first row|row 1"):
        read(f"cell\ttissue\t{rating}\ncat\tdog\t2\ncar\tbus\t3\ncup\tmug\t1\n")


@pytest.mark.parametrize("header", ["a,b,r", "Word A,Word B,Judged", "noun1,noun2,avg"])
def test_unusual_headers_are_still_headers(header):
    assert read(f"{header}\ncat,dog,2\ncar,bus,3\n").ratings == [2, 3]


def test_clusters_are_as_tight_as_scikit_learns():
    chance = np.random.default_rng(1)
    rows = np.repeat(chance.normal(size=(8, 12)), 15, axis=0) + chance.normal(size=(120, 12))
    centres = BisectingKMeans(8, n_init=10, random_state=0).fit(rows).cluster_centers_
    reference = KMeans(8, init=centres, n_init=1).fit(rows).inertia_
    clusters = _bisect(rows, 8)
    inertia = sum(rows[clusters == c].var(axis=0).sum() * (clusters == c).sum() for c in range(8))
    assert inertia == pytest.approx(reference, rel=0.03)
