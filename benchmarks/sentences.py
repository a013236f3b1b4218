"""COMPEXP for a pool of sentences, beside a compiled scan of the corpus for each word position."""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

from phraselab.corpus.ingest import ingest
from phraselab.corpus.store import TokenStore
from phraselab.design.candidate_sets import CandidateSet
from phraselab.design.candidates import choose_candidates
from phraselab.design.register import propose_register
from phraselab.design.sentence_pool import select_pool
from phraselab.semantics.sentences.compare import describe_pair, paper_measures
from phraselab.semantics.sentences.compexp import CompExp
from phraselab.semantics.sentences.contexts import contexts_of
from phraselab.semantics.sentences.index import SentenceIndex
from phraselab.stats.rank_two import analyse
from phraselab.stats.rank_two_simulation import simulate_answers

CHECKED_SOURCES, RIVALS = 4, 4
PAIR = ("She moved cautiously into the room", "It was a really good night")


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--store", type=Path, help="a stored corpus, instead of reading DATA's")
    return parser


@contextmanager
def stored_corpus(options: argparse.Namespace) -> Iterator[tuple[TokenStore, Path]]:
    """The corpus, and a folder for its index."""
    with tempfile.TemporaryDirectory() as scratch:
        if options.store:
            store = TokenStore.open(options.store)
        else:
            store = ingest([options.data / "corpus"], Path(scratch, "store"))
        yield store, Path(scratch, "index")


@njit(nogil=True)
def scan(stream: Any, starts: Any, left: Any, right: Any, longest: int, expected: int) -> Any:
    """The paper's incremental pass, for one position whose context weighs words so (b = 2)."""
    best, from_left = np.zeros(expected + 1), np.zeros(longest)
    for sentence in range(len(starts) - 1):
        words, product = stream[starts[sentence] : starts[sentence + 1]], 0.0
        for place in range(len(words)):
            from_left[place] = product
            product = (product + left[words[place]]) * 0.5
        product = 0.0
        for place in range(len(words) - 1, -1, -1):
            head = min(words[place], expected)
            best[head] = max(best[head], product + from_left[place])
            product = (product + right[words[place]]) * 0.5
    return best[:expected] ** 2


def scanned_vector(measure: CompExp, sentence: str) -> np.ndarray:
    index, total = measure.index, np.zeros(len(measure.shares))
    for context in contexts_of(index.encode([sentence])[0]):
        sides = np.zeros((2, len(index.words)), np.float32)
        for side, weights in zip(sides, context.weights(2.0), strict=True):
            side[list(weights)] = list(weights.values())
        fits = scan(index.stream, index.starts, *sides, index.longest_sentence, len(total))
        total += fits / (fits.sum() or 1) / measure.shares
    return total / np.linalg.norm(total)


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def beside_the_scan(index: SentenceIndex, pool: list[str], whole: bool) -> dict[str, str]:
    measure = CompExp(index)
    ours, seconds = timed(measure.matrix, pool)
    np.fill_diagonal(ours, -1)
    ranked = np.argsort(-ours, axis=1, kind="stable")
    sources = range(0, len(pool), 1 if whole else len(pool) // CHECKED_SOURCES)
    rivals = {source: np.sort(ranked[source, : -1 if whole else RIVALS]) for source in sources}
    scanned = sorted({*sources, *np.concatenate(list(rivals.values())).tolist()})

    scanned_vector(measure, "compile it")
    vectors, scan_seconds = timed(lambda: [scanned_vector(measure, pool[row]) for row in scanned])
    theirs = np.zeros_like(ours, float)
    theirs[np.ix_(scanned, scanned)] = np.array(vectors) @ np.array(vectors).T
    same = sum(
        set(rows[np.argsort(-theirs[source, rows], kind="stable")[:2]]) == set(ranked[source, :2])
        for source, rows in rivals.items()
    )
    error = max(np.abs(theirs[row, rows] - ours[row, rows]).max() for row, rows in rivals.items())
    positions = np.array([len(contexts_of(text)) for text in index.encode(pool)])
    each = scan_seconds / positions[scanned].sum()
    among = "all others" if whole else f"their {RIVALS} nearest"
    return {
        f"compiled scan, one core ({each:.3f} s a position, {positions[scanned].sum():,} of "
        f"{positions.sum():,} timed)": f"{each * positions.sum():,.0f} s",
        f"COMPEXP, all pairs of {len(pool):,} sentences": (
            f"{seconds:.1f} s ({each * positions.sum() / seconds:.0f}x)"
        ),
        f"sources with the scan's top two, among {among}": f"{same} of {len(rivals)}",
        "largest difference from the scan's cosines": f"{error:.0e}",
    }


def analysis_seconds(sets: list[CandidateSet], answers: int) -> float:
    per_source = answers // len(sets)
    simulated = simulate_answers(sets, annotators=4 * per_source, per_source=per_source)
    return timed(analyse, simulated, dict(enumerate(sets)))[1]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--size", type=int, default=1000, help="sentences in the pool")
    parser.add_argument("--whole-peer", action="store_true", help="scan for every sentence")
    options = parser.parse_args()
    with stored_corpus(options) as (store, folder):
        index, indexing = timed(SentenceIndex.ensure, store, folder)
        pool, selecting = timed(lambda: select_pool(store, propose_register(store), options.size))
        describe_pair(index, "compile", "the kernels")
        rows = {
            "index": f"{indexing:.1f} s",
            "register and pool": f"{selecting:.1f} s",
            **beside_the_scan(index, pool.sentences, options.whole_peer),
            "one typed pair, three measures": f"{timed(describe_pair, index, *PAIR)[1]:.2f} s",
        }
        chosen, seconds = timed(choose_candidates, pool.sentences, paper_measures(index))
    rows["candidate sets, three measures"] = f"{seconds:.1f} s"
    for answers in (2_500, 125_000):
        seconds = analysis_seconds(chosen.sets, answers)
        rows[f"analysis of {answers:,} simulated answers"] = f"{seconds:.2f} s"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    rows["peak memory of the whole run"] = f"{peak / 1e6:.1f} GB"

    print(f"| sentences, on {store.tokens:,} tokens | result |\n|---|---|")
    for label, value in rows.items():
        print(f"| {label} | {value} |")
    print("\n| picks in common | before | after |\n|---|---|---|")
    for pair in chosen.agreement:
        print(f"| {pair['first']}, {pair['second']} | {pair['before']:.1%} | {pair['after']:.1%} |")


if __name__ == "__main__":
    main()
