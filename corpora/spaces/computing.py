"""Building and using a corpus's space, for jobs and commands."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from common.staging import Staged
from corpora.locks import in_use
from corpora.models import Corpus
from corpora.spaces import files, score_sets
from jobs.run import Run
from phraselab.corpus.store import TokenStore
from phraselab.errors import InputError
from phraselab.semantics.build import build_space, scratch_folder
from phraselab.semantics.evaluation import evaluate
from phraselab.semantics.evaluation_sets import COLUMN_NAMES, Similarities, WordCategories, read_set
from phraselab.semantics.predicted import Embedded, predict, train_predictor
from phraselab.semantics.predictors import score_phrases
from phraselab.semantics.settings import SpaceSettings
from phraselab.semantics.space import Space
from phraselab.semantics.word2vec import export_space, import_space
from phraselab.storage import is_written, remove_unfinished
from phraselab.tables import read_table

if TYPE_CHECKING:
    import pandas as pd


def _store(corpus: Corpus) -> TokenStore:
    return TokenStore.open(corpus.store_folder)


@contextmanager
def _only_writer(run: Run, corpus: Corpus) -> Iterator[None]:
    """A command and a study's refit may both want the space built."""
    with in_use(corpus):
        lock = FileLock(corpus.folder / "space.lock")
        while not lock.is_locked:
            try:
                lock.acquire(timeout=1)
            except Timeout:
                run.progress(0, "Waiting for another build")
        try:
            remove_unfinished(corpus.space_folder)
            yield
        finally:
            lock.release()


def build(run: Run, corpus: Corpus, chosen: SpaceSettings) -> None:
    """Build the corpus's space from its text, in place of any that it has."""
    with _only_writer(run, corpus):
        space = build_space(_store(corpus), corpus.space_folder, chosen, run.progress, run.spread)
        _after_replacing(corpus, space)


def discard_counts(corpus: Corpus) -> None:
    """Delete what an unfinished build had counted, unless another build is using it."""
    with suppress(Timeout), FileLock(corpus.folder / "space.lock", blocking=False):
        shutil.rmtree(scratch_folder(corpus.space_folder), ignore_errors=True)


def ensure_space(run: Run, corpus: Corpus) -> Space:
    """The corpus's space, built with the default settings if it has none."""
    if not is_written(corpus.space_folder):
        with _only_writer(run, corpus):
            if not is_written(corpus.space_folder):
                build_space(_store(corpus), corpus.space_folder, None, run.progress, run.spread)
    return Space.open(corpus.space_folder)


def _space_then(run: Run, corpus: Corpus) -> tuple[Space, Run]:
    """The space, and the rest of the run."""
    share = 0 if is_written(corpus.space_folder) else 0.5
    return ensure_space(run.within(0, share), corpus), run.within(share, 1)


def import_file(
    run: Run,
    corpus: Corpus,
    path: Path,
    settings: SpaceSettings | None = None,
    name: str = "",
    encoding: str | None = None,
) -> None:
    """Replace the corpus's space with the vectors in a file, which messages call `name`."""
    with _only_writer(run, corpus):
        space = import_space(
            _store(corpus), path, corpus.space_folder, settings, run.progress, name, encoding
        )
        _after_replacing(corpus, space)


def export_file(run: Run, corpus: Corpus, path: Path) -> dict[str, Any]:
    """Write the space's vectors to `path` as word2vec text, and return their size."""
    space, run = _space_then(run, corpus)
    return {"rows": export_space(space, path, run.progress), "dimensions": space.vectors.shape[1]}


def export_for_download(run: Run, corpus: Corpus) -> None:
    """Write the space's vectors where its page offers them."""
    space = ensure_space(run, corpus)
    export_space(space, files.export_path(corpus, space.summary), run.progress)


def evaluate_file(run: Run, corpus: Corpus, path: Path, **options: Any) -> dict[str, Any]:
    """The space's result on a set that is not kept. `options` are those of `read_table`."""
    table = read_table(path, expect=COLUMN_NAMES, **options)
    judged = read_set(table)
    return evaluate(ensure_space(run, corpus), _store(corpus), judged) | {"notes": table.notes}


def add_evaluation(
    run: Run, corpus: Corpus, upload: Staged, name: str, encoding: str | None
) -> None:
    """Evaluate the space on a set of judgments, which is kept for every later space too."""
    table = read_table(upload.path, upload.name, expect=COLUMN_NAMES, encoding=encoding)
    judged = read_set(table)
    ensure_space(run, corpus)
    with _only_writer(run, corpus):
        run.progress(0.2, "Comparing with the judgments")
        result = evaluate(Space.open(corpus.space_folder), _store(corpus), judged)
        folder = files.evaluation_folder(corpus, name)
        files.write_record(folder / "set.json", asdict(judged))
        about = {"name": name, "title": upload.name, "notes": table.notes}
        files.write_record(folder / "result.json", result | about)


def _after_replacing(corpus: Corpus, space: Space) -> None:
    shutil.rmtree(files.export_path(corpus, space.summary).parent, ignore_errors=True)
    for record in files.evaluations(corpus):
        folder = files.evaluation_folder(corpus, record["name"])
        kind = WordCategories if record["kind"] == "categories" else Similarities
        if stored := files.read_record(folder / "set.json"):
            result = evaluate(space, _store(corpus), kind(**stored))
            files.write_record(folder / "result.json", record | result)


def score(
    run: Run,
    corpus: Corpus,
    phrases: Sequence[str],
    judged: Sequence[score_sets.Judged] | None = None,
    embedded: Embedded | None = None,
) -> "pd.DataFrame":
    """Every predictor of each phrase; with `judged` phrases to train on, also `predicted`."""
    (space, run), store = _space_then(run, corpus), _store(corpus)
    if judged is None:
        return score_phrases(space, store, phrases, run.progress)
    predictor = train_predictor(space, store, judged, run.within(0, 0.6).progress, embedded)
    table = score_phrases(space, store, phrases, run.within(0.6, 1).progress)
    table.insert(table.shape[1] - 1, "predicted", predict(predictor, store, table, embedded))
    return table


def train(run: Run, corpus: Corpus, name: str) -> None:
    """Train the phrase page's prediction on a saved set of scores."""
    folder = score_sets.folder_of(corpus, name)
    scores = corpus.score_sets.filter(name=name).first()
    judged = files.read_record(folder / "rows.json")
    if scores is None or judged is None:
        raise InputError("Those scores have been removed.")
    space, run = _space_then(run, corpus)
    train_predictor(space, _store(corpus), judged, run.progress).save(folder / "model")
    trained = {"trained_stamp": scores.stamp, "trained_space": space.summary["built_at"]}
    if not corpus.score_sets.filter(pk=scores.pk).update(**trained):  # removed meanwhile
        shutil.rmtree(folder, ignore_errors=True)
