"""Raw text to word space, predictors and one typed phrase, beside plain library calls."""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from benchmarks.ingest import PEER_SAMPLE, textblob_seconds
from benchmarks.scaling import measured
from phraselab.corpus.store import TokenStore
from phraselab.corpus.tags import CONTENT_TAGS, Tag
from phraselab.tables import read_table

TYPED = 100


def seconds_of(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def plain_word_space(store: TokenStore) -> np.ndarray:
    """Word rows only, from tokens that are numbered already."""
    lemmas = store.lemmas
    rows = np.r_[lemmas.with_tag(Tag.ADJ)[:4000], lemmas.with_tag(Tag.NOUN)[:8000]]
    columns = lemmas.with_tag(*CONTENT_TAGS)[300:10_300]
    sentences = sparse.vstack(
        [
            sparse.csr_array(
                (np.ones(len(shard.lemmas), np.float32), shard.lemmas, shard.starts),
                (len(shard.starts) - 1, len(lemmas)),
            )
            for shard in store.shards()
        ]
    )
    counts = (sentences[:, rows].T @ sentences[:, columns]).tocoo()
    expected = counts.sum(axis=1)[counts.row] * counts.sum(axis=0)[counts.col] / counts.sum()
    counts.data *= np.maximum(0, np.log(counts.data / expected))
    counts.eliminate_zeros()
    left, values, _ = randomized_svd(counts.tocsr(), 600, n_iter=2, random_state=0)
    return left * values


def typed_milliseconds(phrases: list[str]) -> list[float]:
    """Whole pages, from request to HTML. The first one starts the side process."""
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(SERVER_NAME="localhost")
    user = User.objects.create_superuser("benchmark")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")

    def ask(phrase: str) -> None:
        assert "Among others" in client.get("/corpora/big/phrase/", {"q": phrase}).text

    return [1000 * seconds_of(ask, phrase) for phrase in phrases]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--whole-peer", action="store_true", help="run TextBlob on every line")
    options = parser.parse_args()
    text, judged = options.data / "corpus", options.data / "human" / "an-choices.csv"
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(PHRASELAB_HOME=home, DJANGO_SETTINGS_MODULE="server.settings")
        measured(home, "corpus", "list")  # makes the database
        _, adding, adding_peak = measured(home, "corpus", "add", "big", str(text))
        _, building, building_peak = measured(home, "space", "build", "big")
        phrases = f"{home}/phrases.csv"
        measured(home, "phrases", "generate", "big", "--count", "25000", "--out", phrases)
        score = ["phrases", "score", "big", phrases, "--out", f"{home}/scores.csv"]
        ours = {
            "`corpus add` and `space build`": (adding + building, max(adding_peak, building_peak)),
            "`space build` alone": (building, building_peak),
            "`phrases score`, 25,000 phrases": measured(home, *score)[1:],
            "the same with `--train` on 21,903": measured(home, *score, "--train", str(judged))[1:],
        }

        import django

        django.setup()
        from corpora.models import Corpus

        first, *typed = typed_milliseconds(read_table(judged).text(0)[: TYPED + 1])
        step = 1 if options.whole_peer else PEER_SAMPLE
        store = TokenStore.open(Corpus.objects.get().store_folder)
        reading, counting = textblob_seconds(text, step), seconds_of(plain_word_space, store)

    peer = reading + counting
    sampled = f", 1 line in {step} scaled up" if step > 1 else ""
    print(f"| {store.tokens:,} tokens | seconds | times faster than the plain calls | peak GB |")
    print("|---|---|---|---|")
    plain = f"plain calls: TextBlob ({reading:.0f} s{sampled}), SciPy, scikit-learn"
    print(f"| {plain} | {peer:.1f} | | |")
    for label, (seconds, peak) in ours.items():
        print(f"| {label} | {seconds:.1f} | {peer / seconds:.1f} | {peak:.1f} |")
    print(
        f"\nThe phrase page, for {TYPED} phrases: median {statistics.median(typed):.0f} ms, "
        f"slowest {max(typed):.0f} ms. The first request after a start: {first:,.0f} ms."
    )


if __name__ == "__main__":
    main()
