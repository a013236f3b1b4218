"""The modern baselines against people's judgments. Needs the `neural` extra.

python -m benchmarks.neural --data DIR
"""

import argparse
from pathlib import Path

import pandas as pd

from phraselab.semantics import neural
from phraselab.tables import read_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--language-model", default="openai-community/gpt2")
    parser.add_argument("--embedding-model", default="sentence-transformers/all-MiniLM-L6-v2")
    options = parser.parse_args()

    ratings = read_table(options.data / "human/mitchell-lapata-2010.csv").frame()
    texts = sorted({*ratings["left"], *ratings["right"]})
    vectors = pd.DataFrame(neural.embed(texts, options.embedding_model), texts)
    left, right = (vectors.loc[ratings[side]].to_numpy() for side in ("left", "right"))
    ratings["embedding"] = (left * right).sum(axis=1)
    print("| measure | judgments | Spearman |\n|---|---|---|")
    for kind, rows in ratings.groupby("type"):
        agreement = rows["embedding"].corr(rows["rating"], method="spearman")
        print(f"| {options.embedding_model} | Mitchell and Lapata, {kind} | {agreement:.3f} |")

    choices = read_table(options.data / "human/an-choices.csv").frame()
    bits = pd.Series(neural.surprisal(choices["item"].tolist(), options.language_model))
    agreement = bits.corr(choices["score"], method="spearman")
    print(f"| surprisal, {options.language_model} | {len(bits):,} phrases | {agreement:.3f} |")


if __name__ == "__main__":
    main()
