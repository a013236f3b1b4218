import pandas as pd
import pytest


def test_from_a_corpus_to_candidate_sets(offline, corpus_text, tmp_path):
    pairs, register, pool, own, out = (tmp_path / f"{name}.csv" for name in "abcde")
    offline.run("corpus", "add", "speeches", corpus_text)

    pairs.write_text(
        "id;Left;Right\n7;cut taxes;reduce taxes\n8;cut taxes;our children\n9;qq;null\n"
    )
    assert offline.run("sentences", "compare", "speeches", pairs, "--out", out)["incomplete"] == 1
    scores = pd.read_csv(out, keep_default_na=False, na_values="")
    assert list(scores) == ["left", "right", "id", "bigram", "vectorbag", "compexp"]
    assert (scores.iloc[0, 3:] > scores.iloc[1, 3:]).all()
    assert scores.right[2] == "null" and pd.isna(scores.compexp[2])

    assert offline.run("sentences", "register", "speeches", "--out", register) == {"lemmas": 300}
    generate = ["sentences", "generate", "speeches", "--out", out]
    made = offline.run(*generate, "--register", register, "--size", 120, "--pool-out", pool)
    sets = pd.read_csv(out)
    assert list(sets) == ["source", "candidate", "methods"]
    assert (made["pool"], sets.source.nunique()) == (120, 60)
    assert (sets.methods.str.get_dummies("+").groupby(sets.source).sum() == 2).all(axis=None)
    assert made["agreement"][0]["after"] > made["agreement"][0]["before"] > 0.1

    own.write_text(f'source,candidate\n"{sets.source[0]}",In other words.\n')
    again = offline.run(*generate, "--pool", pool, "--method", f"mine={own}")
    with_own = pd.read_csv(out)
    assert with_own[with_own.methods == "mine"].candidate.tolist() == ["In other words."]
    assert with_own[with_own.methods != "mine"].to_numpy().tolist() == sets.to_numpy().tolist()
    assert again["agreement"][0]["before"] == pytest.approx(made["agreement"][0]["before"])

    refused = offline.attempt(*generate, "--method", "mine")
    assert refused.returncode and "NAME=FILE" in refused.stderr
