"""The jobs that work on a corpus's space. Each imports `computing`, and so NumPy, as it runs."""

import time
from contextlib import suppress
from typing import Any

from django.urls import reverse

from common.staging import Staged
from corpora.models import Corpus
from corpora.spaces import files, score_sets
from jobs.run import Run
from phraselab.semantics.settings import SpaceSettings
from phraselab.tables import write_table

SCORED_LISTS_KEPT = 7 * 24 * 3600


def build(run: Run, *, corpus_id: int, settings: dict[str, Any] | None = None) -> dict[str, Any]:
    """Build the space with these `SpaceSettings`."""
    from corpora.spaces import computing

    corpus = Corpus.objects.get(pk=corpus_id)
    computing.build(run, corpus, SpaceSettings(**settings or {}))
    return _page("corpus-space", corpus)


def discard_counts(*, corpus_id: int, **others: Any) -> None:
    """Undo a build that failed or was cancelled."""
    from corpora.spaces import computing

    for corpus in Corpus.objects.filter(pk=corpus_id):
        computing.discard_counts(corpus)


def import_upload(
    run: Run, *, corpus_id: int, token: str, encoding: str | None = None
) -> dict[str, Any]:
    """Replace the space with the vectors of an uploaded file."""
    from corpora.spaces.computing import import_file

    corpus, upload = Corpus.objects.get(pk=corpus_id), Staged(token)
    import_file(run, corpus, upload.path, name=upload.name, encoding=encoding)
    upload.discard()
    return _page("corpus-space", corpus)


def export(run: Run, *, corpus_id: int) -> dict[str, Any]:
    """Prepare the space's vectors for download."""
    from corpora.spaces.computing import export_for_download

    corpus = Corpus.objects.get(pk=corpus_id)
    export_for_download(run, corpus)
    return _page("corpus-space", corpus)


def add_evaluation(
    run: Run, *, corpus_id: int, token: str, name: str, encoding: str | None = None
) -> dict[str, Any]:
    """Evaluate the space on an uploaded set of judgments."""
    from corpora.spaces import computing

    corpus, upload = Corpus.objects.get(pk=corpus_id), Staged(token)
    computing.add_evaluation(run, corpus, upload, name, encoding)
    upload.discard()
    return {"name": name} | _page("corpus-quality", corpus)


def score_list(run: Run, *, corpus_id: int, token: str) -> dict[str, Any]:
    """Write the predictors of an uploaded list of phrases to a file, and delete old such files."""
    from corpora.spaces.computing import score

    corpus = Corpus.objects.get(pk=corpus_id)
    path = files.scored_path(corpus, token)
    table = score(run, corpus, files.read_record(path.with_suffix(".json")))
    write_table(path, list(table.columns), table.itertuples(index=False))
    for old in path.parent.iterdir():
        with suppress(FileNotFoundError):
            if old.stat().st_mtime < time.time() - SCORED_LISTS_KEPT:
                old.unlink()
    return {"token": token, "url": f"{_page('corpus-phrase', corpus)['url']}?scored={token}"}


def train(run: Run, *, corpus_id: int, name: str) -> dict[str, Any]:
    """Train a prediction on the set of scores of this name."""
    from corpora.spaces import computing

    corpus = Corpus.objects.get(pk=corpus_id)
    computing.train(run, corpus, name)
    return {"name": name} | _page("corpus-phrase", corpus)


def discard_scores(*, corpus_id: int, name: str) -> None:
    """Undo the upload of scores on which training failed."""
    for corpus in Corpus.objects.filter(pk=corpus_id):
        score_sets.delete_scores(corpus, name)


def _page(name: str, corpus: Corpus) -> dict[str, Any]:
    return {"url": reverse(name, args=[corpus.name])}
