"""Pooled and predicted scores against people's judgments, and the time that they take.

python -m benchmarks.pooling --data DIR [--store FOLDER --space FOLDER] [--embedding-model NAME]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from phraselab.corpus.ingest import ingest
from phraselab.corpus.store import TokenStore
from phraselab.semantics.build import build_space
from phraselab.semantics.evidence import gather_evidence
from phraselab.semantics.neural import inner_states
from phraselab.semantics.profiles import WordProfiles, build_profiles
from phraselab.semantics.space import Space
from phraselab.stats.planning.assumptions import Assumptions
from phraselab.stats.planning.forced_choice import simulate_run
from phraselab.stats.pooling.counts_file import read_counts
from phraselab.stats.pooling.features import EMBEDDING
from phraselab.stats.pooling.scores import pool_answers, pool_counts
from phraselab.stats.prediction import Predictor
from phraselab.tables import read_table

THINNINGS = 5
FOLDS = 10


def spearman(values: object, judged: pd.Series) -> float:
    return pd.Series(np.asarray(values)).corr(judged.reset_index(drop=True), method="spearman")


def agreement(
    counts: pd.DataFrame, ratings: pd.Series, evidence: pd.DataFrame, profiles: WordProfiles
) -> None:
    shown, chosen = counts["shown"].to_numpy(), counts["chosen"].to_numpy()

    def scores(shown: np.ndarray, chosen: np.ndarray) -> list[float]:
        raw = np.where(shown > 0, chosen / np.maximum(shown, 1), 0.5)
        words = pool_counts(evidence.filter([EMBEDDING]), shown, chosen)["score"]
        corpus = pool_counts(evidence, shown, chosen, profiles)["score"]
        return [spearman(score, ratings) for score in (raw, words, corpus)]

    def thinned(random: np.random.Generator, parts: int) -> list[float]:
        kept = (shown + random.integers(0, parts, len(shown))) // parts
        return scores(kept, random.hypergeometric(chosen, shown - chosen, kept))

    print(f"| Spearman with {ratings.count():,} ratings | raw | pooled | pooled, with the corpus |")
    print("|---|---|---|---|")
    print("| all answers |", " | ".join(f"{value:.3f}" for value in scores(shown, chosen)), "|")
    for name, parts in (("half", 2), ("a third", 3), ("a fifth", 5)):
        runs = np.array([thinned(np.random.default_rng(seed), parts) for seed in range(THINNINGS)])
        cells = (f"{run.mean():.3f} ({run.min():.3f}-{run.max():.3f})" for run in runs.T)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def prediction(counts: pd.DataFrame, evidence: pd.DataFrame, profiles: WordProfiles) -> None:
    """As `phrases score --train` does with a table of phrases and scores."""
    scores = counts["chosen"] / counts["shown"]
    print("\n| held out | Spearman, without the corpus | with the corpus |\n|---|---|---|")
    held_out = {
        "phrases": counts.index,
        "adjectives": evidence["adjective"],
        "nouns": evidence["noun"],
    }
    for name, labels in held_out.items():
        codes, levels = pd.factorize(labels)
        folds = np.random.default_rng(0).permutation(len(levels))[codes] % FOLDS
        predicted = np.empty((2, len(scores)))
        for fold in range(FOLDS):
            held = folds == fold
            for row, (phrases, used) in enumerate(
                [(evidence.filter([EMBEDDING]), None), (evidence, profiles)]
            ):
                predictor = Predictor.train(phrases[~held], scores[~held], used)
                values = predictor.predict(phrases[held], used)
                predicted[row, held] = np.nan_to_num(values, nan=scores[~held].mean())
        cells = " | ".join(f"{spearman(row, scores):.3f}" for row in predicted)
        print(f"| {name} | {cells} |", flush=True)


def speed(evidence: pd.DataFrame, profiles: WordProfiles) -> None:
    """On simulated answers, ten a phrase, to real words paired afresh."""
    print("\n| phrases | from counts | from answers | training a predictor |\n|---|---|---|---|")
    random = np.random.default_rng(0)
    for count in (250, 2500, 25_000, 250_000):
        phrases = evidence.iloc[random.integers(0, len(evidence), count)].reset_index(drop=True)
        phrases["noun"] = random.permutation(phrases["noun"])
        _, answers = simulate_run(phrases, Assumptions(), per_side=5)
        wins = np.where(answers["chose_right"], answers["right"], answers["left"])
        chosen = np.bincount(wins, minlength=count)
        times = [time.perf_counter()]
        pool_counts(phrases, np.full(count, 10), chosen, profiles)
        times.append(time.perf_counter())
        pool_answers(answers, phrases, profiles)
        times.append(time.perf_counter())
        Predictor.train(phrases, chosen, profiles)
        times.append(time.perf_counter())
        print(f"| {count:,} |", " | ".join(f"{t:.2f} s" for t in np.diff(times)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--store", type=Path, help="the data's corpus, if already stored")
    parser.add_argument("--space", type=Path, help="its space, if already built")
    parser.add_argument("--part", choices=["agreement", "prediction", "speed"], default="speed")
    parser.add_argument("--embedding-model", help="adds it to every pooled or predicted score")
    options = parser.parse_args()
    counts = read_counts(options.data / "human/an-choices.csv")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if options.store:
            store = TokenStore.open(options.store)
        else:
            store = ingest([options.data / "corpus"], scratch / "store")
        space = (
            Space.open(options.space) if options.space else build_space(store, scratch / "space")
        )
        if options.part == "speed":
            start = time.perf_counter()
            build_profiles(store, store.folder / "profiles")
            seconds = time.perf_counter() - start
            print(f"Word profiles of {store.tokens:,} tokens, once a corpus: {seconds:.1f} s")
        evidence, profiles = gather_evidence(space, store, list(counts.index))
        if options.embedding_model:
            evidence[EMBEDDING] = inner_states(list(counts.index), options.embedding_model)
        if options.part == "agreement":
            rated = read_table(options.data / "human/an-ratings.csv").frame().set_index("item")
            agreement(counts, rated["rating"].reindex(counts.index), evidence, profiles)
        elif options.part == "prediction":
            prediction(counts, evidence, profiles)
        else:
            speed(evidence, profiles)


if __name__ == "__main__":
    main()
