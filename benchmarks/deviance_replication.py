"""The default space against human judgments, beside the figures of Vecchi et al."""

import argparse
import math
import tempfile
from pathlib import Path

from harness.space_agreement import ML, SETS, measure_all
from phraselab.corpus.ingest import ingest
from phraselab.corpus.store import TokenStore
from phraselab.semantics.build import build_space
from phraselab.semantics.measures import LABELS, MEASURES
from phraselab.semantics.settings import SpaceSettings

# Table 3, in the order of MEASURES. For DENSITY it is the accuracy of the negated measure.
PAPER_ACCURACY = [0.549, 0.564, 0.566, 0.521, 0.565, 0.509, 0.566, 0.554, 0.567, 0.570]
PAPER_ACCURACY += [0.512, 0.498, 0.535, 0.516]
PAPER_QUALITY = {  # Tables B1 and C1
    ("rg-65.tsv", "Reduced space"): 0.77,
    ("rg-65.tsv", "Full space"): 0.82,
    ("almuhareb-poesio-402.tsv", "Reduced space"): 0.65,
    ("almuhareb-poesio-402.tsv", "Full space"): 0.67,
    (ML, "Observed phrases, reduced space"): 0.42,
    (ML, "Observed phrases, full space"): 0.42,
    (ML, "Add"): 0.44,
    (ML, "Weighted add"): 0.45,
    (ML, "Mult"): 0.40,
    (ML, "Dil"): 0.41,
    (ML, "Lf"): 0.37,
}


def _share(fraction: float) -> str:
    return f"{math.floor(1000 * fraction) / 10}%"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--store", type=Path, help="the corpus, if it is stored already")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.store:
            store = TokenStore.open(options.store)
        else:
            store = ingest([options.data / "corpus"], Path(scratch, "store"))
        ours, plain = (
            measure_all(
                build_space(store, Path(scratch, "space"), settings), store, options.data / "human"
            )
            for settings in (SpaceSettings(), SpaceSettings(svd_power=1))
        )

    print("| | covered | Spearman | with `--svd-power 1` | paper | accuracy | paper's accuracy |")
    print("|---|---|---|---|---|---|---|")
    for name, paper in zip(MEASURES, PAPER_ACCURACY, strict=True):
        own, sign = ours["choices"][name], "−" * name.startswith("density")
        print(
            f"| {sign}{LABELS[name]} | {_share(own['covered'])} "
            f"| {own['spearman']:.3f} | {plain['choices'][name]['spearman']:.3f} | "
            f"| {own['accuracy']:.3f} | {paper:.3f} |"
        )
    for name, title in SETS.items():
        for own, other in zip(ours[name]["figures"], plain[name]["figures"], strict=True):
            if own["group"] in ("", "adjectivenouns"):
                theirs = PAPER_QUALITY.get((name, own["label"]))
                print(
                    f"| {title}, {own['label'].lower()} "
                    f"| {_share(own['covered'] / own['total'])} | {own['value']:.3f} "
                    f"| {other['value']:.3f} | {f'{theirs:.2f}' if theirs else ''} | | |"
                )


if __name__ == "__main__":
    main()
