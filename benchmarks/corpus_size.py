"""Agreement with Mitchell and Lapata's adjective-noun ratings, as the corpus grows.

Each size is an even sample of the paragraphs, so that the mix of genres stays the same.
"""

import argparse
import lzma
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from harness.space_agreement import ML
from phraselab.corpus.ingest import ingest
from phraselab.corpus.store import TokenStore
from phraselab.semantics.build import build_space
from phraselab.semantics.evaluation import spearman
from phraselab.semantics.evaluation_sets import COLUMN_NAMES, read_set
from phraselab.semantics.phrases import Phrases
from phraselab.semantics.space import Space
from phraselab.semantics.vectors import cosines
from phraselab.tables import read_table

STEPS = (27, 9, 3, 1)  # one paragraph in so many
MODELS = {"add": "weighted add", "mult": "mult", "dil": "dil"}
RESAMPLES = 500


def sampled(corpus: Path, step: int, scratch: Path) -> TokenStore:
    if step == 1:
        return ingest([corpus], scratch / "store")
    with (scratch / "sample.txt").open("wb") as sample:
        for path in sorted(corpus.iterdir()):
            with lzma.open(path) as lines:
                sample.writelines(islice(lines, 0, None, step))
    return ingest([scratch / "sample.txt"], scratch / "store")


def similarities(space: Space, store: TokenStore, pairs: pd.DataFrame) -> dict[str, np.ndarray]:
    sides = [
        Phrases(space, store, [tuple(text.split()) for text in pairs[side]])
        for side in ("left", "right")
    ]
    everything = np.arange(len(pairs))
    return {m: cosines(*(side.compose(m, everything)[0] for side in sides)) for m in MODELS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    judged = read_set(read_table(data / "human" / ML, expect=COLUMN_NAMES))
    rated = pd.DataFrame({n: getattr(judged, n) for n in ("left", "right", "ratings", "groups")})
    rated = rated[rated["groups"] == "adjectivenouns"]
    pairs = rated.drop_duplicates(["left", "right"])
    pair_of = rated.groupby(["left", "right"], sort=False).ngroup().to_numpy()
    ratings = rated["ratings"].to_numpy()
    draws = np.random.default_rng(0).integers(len(pairs), size=(RESAMPLES, len(pairs)))
    # The first is the data itself; the others resample the pairs, alike for every size.
    samples = [
        np.repeat(np.arange(len(rated)), np.bincount(draw, minlength=len(pairs))[pair_of])
        for draw in (np.arange(len(pairs)), *draws)
    ]

    print(f"| tokens | covered | {' | '.join(MODELS.values())} | mean (se) | gain (se) |")
    print("|---" * (len(MODELS) + 4) + "|")
    before = None
    for step in STEPS:
        with tempfile.TemporaryDirectory() as scratch:
            store = sampled(data / "corpus", step, Path(scratch))
            found = similarities(build_space(store, Path(scratch, "space")), store, pairs)
        values = [each[pair_of] for each in found.values()]
        rho = np.array([[spearman(v[rows], ratings[rows]) for v in values] for rows in samples])
        mean = rho.mean(axis=1)
        cells = [f"{store.tokens / 1e6:.1f}M", f"{np.isfinite(found['add']).mean():.0%}"]
        cells += [*(f"{value:.3f}" for value in rho[0]), f"{mean[0]:.3f} ({mean.std():.3f})"]
        gain = "" if before is None else f"{mean[0] - before[0]:+.3f} ({(mean - before).std():.3f})"
        print(f"| {' | '.join([*cells, gain])} |", flush=True)
        before = mean


if __name__ == "__main__":
    main()
