import pandas as pd

from phraselab.semantics.measures import PREDICTORS
from tests.corpora.spaces.test_pages import JUDGED, SIMILARITY
from tests.phraselab.semantics.spaces.obvious import as_conllu, make_sentences


def test_from_a_corpus_to_scored_phrases(offline, tmp_path):
    text, pairs, phrases, judged, out, vectors = (
        tmp_path / name for name in ("t.conllu", "s.tsv", "p.csv", "j.csv", "o.csv", "v.txt")
    )
    text.write_text(as_conllu(make_sentences()))
    pairs.write_text(SIMILARITY)
    phrases.write_text("id,stimulus\n1,adak nocm\n2,addn nocm\n3,unheard of\n4,adak nocm\n")
    judged.write_text("phrase,score,shown\n" + "".join(f"{p},{s},{n}\n" for p, s, n in JUDGED))
    offline.run("corpus", "add", "tiny", text)

    assert offline.run("space", "build", "tiny", "--dimensions", 9)["dimensions"] == 9
    result = offline.run("space", "evaluate", "tiny", pairs)
    assert (result["covered"], result["total"]) == (4, 5) and result["spearman"] > 0.5

    options = ["--out", out, "--column", "stimulus", "--train", judged]
    assert offline.run("phrases", "score", "tiny", phrases, *options)["covered"] == 3
    table = pd.read_csv(out)
    assert list(table) == ["phrase", *PREDICTORS, "predicted", "notes"]
    assert table.predicted[0] == table.predicted[3] > table.predicted[1]
    assert pd.isna(table.cosine_add[2]) and "not in the corpus" in table.notes[2]

    rows = offline.run("space", "export", "tiny", "--out", vectors)["rows"]
    imported = offline.run("space", "import", "tiny", vectors)
    assert imported["adjectives"] + imported["nouns"] + imported["phrases"] == rows

    refused = offline.attempt("space", "import", "tiny", tmp_path / "absent.txt")
    assert refused.returncode and "absent.txt cannot be read" in refused.stderr
