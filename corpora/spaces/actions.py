"""What pages and the API ask of a corpus's space. The computing is in `computing`."""

import secrets
import shutil
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import Http404

from accounts.models import Team
from accounts.teams import log_change
from common.side_process import in_side_process
from common.staging import discard_upload, stage
from corpora import side_calls
from corpora.models import Corpus
from corpora.spaces import files, score_sets, space_jobs
from jobs.calls import Call, P
from jobs.models import LIVE, Job
from jobs.queue import enqueue
from phraselab.errors import InputError
from phraselab.semantics.settings import SpaceSettings
from phraselab.tables import Table

LONGEST_PHRASE = 200
MAX_PHRASES = 500_000
MAX_VECTOR_BYTES = 4 * 10**9


def replacing_job(corpus: Corpus) -> Job | None:
    """The build or import under way."""
    return Job.objects.filter(key=f"space-{corpus.pk}", state__in=LIVE).first()


def _replace(call: Call[P], corpus: Corpus, user: Any, title: str, undo: Callable[P, None]) -> Job:
    key = f"space-{corpus.pk}"
    job = enqueue(call, title=title, user=user, team=corpus.team, key=key, undo=undo)
    log_change(corpus.team, user, f"Started {title[0].lower()}{title[1:]}")
    return job


def _require_idle(corpus: Corpus) -> None:
    if replacing_job(corpus):
        raise InputError("This space is being replaced already. Wait for that job or cancel it.")


def start_build(*, corpus: Corpus, user: Any, settings: SpaceSettings) -> Job:
    """Queue the building of the corpus's space."""
    _require_idle(corpus)
    call = Call(space_jobs.build, corpus_id=corpus.pk, settings=asdict(settings))
    title = f"Building the space of {corpus}"
    return _replace(call, corpus, user, title, undo=space_jobs.discard_counts)


def start_import(*, corpus: Corpus, user: Any, file: UploadedFile, encoding: str = "auto") -> Job:
    """Start replacing the space with a file's vectors."""
    _require_idle(corpus)
    if (file.size or 0) > MAX_VECTOR_BYTES:
        raise InputError(f"{file.name} is larger than {MAX_VECTOR_BYTES // 10**9} GB.")
    token = stage(file, user_id=user.pk).token
    call = Call(space_jobs.import_upload, corpus_id=corpus.pk, token=token, encoding=encoding)
    return _replace(call, corpus, user, f"Importing a space for {corpus}", undo=discard_upload)


def start_export(*, corpus: Corpus, user: Any) -> Job:
    """Queue the writing of the space's vectors for download."""
    files.require_space(corpus)
    title, key = f"Exporting the space of {corpus}", f"space-export-{corpus.pk}"
    call = Call(space_jobs.export, corpus_id=corpus.pk)
    return enqueue(call, title=title, user=user, team=corpus.team, key=key)


def start_evaluation(
    *, corpus: Corpus, user: Any, file: UploadedFile, encoding: str = "auto"
) -> Job:
    """Start evaluating the space on a set of human judgments, which is then kept."""
    files.require_space(corpus)
    token, name = stage(file, user_id=user.pk).token, files.new_name(file.name or "")
    log_change(corpus.team, user, f"Uploaded the evaluation set {file.name}")
    title = f"Evaluating the space of {corpus}"
    call = Call(
        space_jobs.add_evaluation, corpus_id=corpus.pk, token=token, name=name, encoding=encoding
    )
    return enqueue(call, title=title, user=user, team=corpus.team, undo=discard_upload)


def remove_evaluation(*, corpus: Corpus, user: Any, name: str) -> None:
    """Delete an evaluation set and its result."""
    folder = files.evaluation_folder(corpus, name)
    titles = {record["name"]: record["title"] for record in files.evaluations(corpus)}
    if name not in titles:
        raise Http404
    shutil.rmtree(folder, ignore_errors=True)
    log_change(corpus.team, user, f"Removed the evaluation set {titles[name]}")


def add_scores(*, corpus: Corpus, user: Any, table: Table) -> Job:
    """Keeps a table of judged phrases and trains on it. If that fails, the table goes again."""
    _require_few(table)
    name = files.new_name(table.name)
    score_sets.save_scores(corpus, name, table.name, score_sets.judged_rows(table))
    log_change(corpus.team, user, f"Uploaded the scores {table.name}")
    call, title = (
        Call(space_jobs.train, corpus_id=corpus.pk, name=name),
        f"Training on {table.name}",
    )
    return enqueue(call, title=title, user=user, team=corpus.team, undo=space_jobs.discard_scores)


def start_training(*, corpus: Corpus, user: Any, name: str) -> Job:
    """Queue the training of a prediction on a set of scores that the user may see."""
    about = score_sets.find_set(corpus, user, name)
    team = Team.objects.get(pk=about["team_id"])  # the job's title names the study
    title, key = f"Training on {about['title']}", f"train-{corpus.pk}-{name}"
    call = Call(space_jobs.train, corpus_id=corpus.pk, name=name)
    return enqueue(call, title=title, user=user, team=team, key=key)


def remove_scores(*, corpus: Corpus, user: Any, name: str) -> None:
    """Delete an uploaded set of scores. Those of a study go only with the study."""
    about = score_sets.find_set(corpus, user, name)
    if not about["uploaded"]:
        raise InputError("These scores were not uploaded here. They go when their source does.")
    score_sets.delete_scores(corpus, name)
    log_change(corpus.team, user, f"Removed the scores {about['title']}")


def start_scoring(*, corpus: Corpus, user: Any, table: Table) -> Job:
    """Queue the computing of every predictor for a table's phrases."""
    _require_few(table)
    token = secrets.token_hex(16)
    files.write_record(files.scored_path(corpus, token).with_suffix(".json"), table.text("phrase"))
    call = Call(space_jobs.score_list, corpus_id=corpus.pk, token=token)
    return enqueue(call, title=f"Scoring {table.name}", user=user, team=corpus.team)


def _require_few(table: Table) -> None:
    if len(table) > MAX_PHRASES:
        raise InputError(f"{table.name} has {len(table):,} rows; the limit is {MAX_PHRASES:,}.")


def look_up(*, corpus: Corpus, user: Any, text: str) -> dict[str, Any]:
    """One phrase, with a prediction from each trained set of scores that the user may see."""
    if len(text) > LONGEST_PHRASE:
        raise InputError(f"A phrase can have {LONGEST_PHRASE} characters at most.")
    sets = [about for about in score_sets.visible_sets(corpus, user) if about["trained"]]
    found = in_side_process(
        side_calls.look_up_phrase,
        store_folder=corpus.store_folder,
        space_folder=corpus.space_folder,
        built_at=files.require_space(corpus)["built_at"],
        text=text,
        models={s["name"]: score_sets.folder_of(corpus, s["name"]) / "model" for s in sets},
    )
    return found | {"predicted": [about | found["predicted"][about["name"]] for about in sets]}
