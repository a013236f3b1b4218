"""What pages and the API ask of a corpus's space. The computing is in `work`."""

import secrets
import shutil
from dataclasses import asdict
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import Http404

from accounts.models import Team
from accounts.teams import log_change
from common.side_process import sideline
from common.staging import Staged, stage
from corpora.models import Corpus
from corpora.spaces import files, score_sets
from jobs.models import LIVE, Job
from jobs.queue import enqueue
from phraselab.errors import InputError
from phraselab.semantics.settings import SpaceSettings
from phraselab.tables import Table

LOOK_UP = "corpora.spaces.typed_phrase.look_up"
LONGEST_PHRASE = 200
MAX_PHRASES = 500_000
MAX_VECTOR_BYTES = 4 * 10**9


def _start(function: str, corpus: Corpus, user: Any, title: str, **options: Any) -> Job:
    return enqueue(
        f"corpora.spaces.work.{function}",
        title=title,
        user=user,
        team=options.pop("team", corpus.team),
        key=options.pop("key", ""),
        undo=options.pop("undo", ""),
        arguments={"corpus_id": corpus.pk, **options},
    )


def replacing_job(corpus: Corpus) -> Job | None:
    """The build or import under way."""
    return Job.objects.filter(key=f"space-{corpus.pk}", state__in=LIVE).first()


def _replace(function: str, corpus: Corpus, user: Any, title: str, **options: Any) -> Job:
    job = _start(function, corpus, user, title, key=f"space-{corpus.pk}", **options)
    log_change(corpus.team, user, f"Started {title[0].lower()}{title[1:]}")
    return job


def _require_idle(corpus: Corpus) -> None:
    if replacing_job(corpus):
        raise InputError("This space is being replaced already. Wait for that job or cancel it.")


def start_build(*, corpus: Corpus, user: Any, settings: SpaceSettings) -> Job:
    _require_idle(corpus)
    title, undo = f"Building the space of {corpus}", "corpora.spaces.computing.discard_counts"
    return _replace("build", corpus, user, title, settings=asdict(settings), undo=undo)


def start_import(*, corpus: Corpus, user: Any, file: UploadedFile, encoding: str = "auto") -> Job:
    """Start replacing the space with a file's vectors."""
    _require_idle(corpus)
    if (file.size or 0) > MAX_VECTOR_BYTES:
        raise InputError(f"{file.name} is larger than {MAX_VECTOR_BYTES // 10**9} GB.")
    token = stage(file, user_id=user.pk).token
    title = f"Importing a space for {corpus}"
    return _replace(
        "import_upload", corpus, user, title, token=token, encoding=encoding, undo=_DISCARD
    )


_DISCARD = "corpora.spaces.actions.discard_upload"


def discard_upload(*, token: str, **others: Any) -> None:
    Staged(token).discard()


def start_export(*, corpus: Corpus, user: Any) -> Job:
    files.require_space(corpus)
    title = f"Exporting the space of {corpus}"
    return _start("export", corpus, user, title, key=f"space-export-{corpus.pk}")


def start_evaluation(
    *, corpus: Corpus, user: Any, file: UploadedFile, encoding: str = "auto"
) -> Job:
    """Start evaluating the space on a set of human judgments, which is then kept."""
    files.require_space(corpus)
    token, name = stage(file, user_id=user.pk).token, files.new_name(file.name or "")
    log_change(corpus.team, user, f"Uploaded the evaluation set {file.name}")
    title = f"Evaluating the space of {corpus}"
    return _start(
        "add_evaluation",
        corpus,
        user,
        title,
        token=token,
        name=name,
        encoding=encoding,
        undo=_DISCARD,
    )


def remove_evaluation(*, corpus: Corpus, user: Any, name: str) -> None:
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
    undo = "corpora.spaces.actions.discard_scores"
    return _start("train", corpus, user, f"Training on {table.name}", name=name, undo=undo)


def discard_scores(*, corpus_id: int, name: str) -> None:
    for corpus in Corpus.objects.filter(pk=corpus_id):
        score_sets.delete_scores(corpus, name)


def start_training(*, corpus: Corpus, user: Any, name: str) -> Job:
    about = score_sets.find_set(corpus, user, name)
    team = Team.objects.get(pk=about["team_id"])  # the job's title names the study
    title, key = f"Training on {about['title']}", f"train-{corpus.pk}-{name}"
    return _start("train", corpus, user, title, name=name, team=team, key=key)


def remove_scores(*, corpus: Corpus, user: Any, name: str) -> None:
    about = score_sets.find_set(corpus, user, name)
    if not about["uploaded"]:
        raise InputError("These scores were not uploaded here. They go when their source does.")
    score_sets.delete_scores(corpus, name)
    log_change(corpus.team, user, f"Removed the scores {about['title']}")


def start_scoring(*, corpus: Corpus, user: Any, table: Table) -> Job:
    _require_few(table)
    token = secrets.token_hex(16)
    files.write_record(files.scored_path(corpus, token).with_suffix(".json"), table.text("phrase"))
    return _start("score_list", corpus, user, f"Scoring {table.name}", token=token)


def _require_few(table: Table) -> None:
    if len(table) > MAX_PHRASES:
        raise InputError(f"{table.name} has {len(table):,} rows; the limit is {MAX_PHRASES:,}.")


def look_up(*, corpus: Corpus, user: Any, text: str) -> dict[str, Any]:
    """One phrase, with a prediction from each trained set of scores that the user may see."""
    if len(text) > LONGEST_PHRASE:
        raise InputError(f"A phrase can have {LONGEST_PHRASE} characters at most.")
    sets = [about for about in score_sets.visible_sets(corpus, user) if about["trained"]]
    found = sideline(
        LOOK_UP,
        store_folder=corpus.store_folder,
        space_folder=corpus.space_folder,
        built_at=files.require_space(corpus)["built_at"],
        text=text,
        models={s["name"]: score_sets.folder_of(corpus, s["name"]) / "model" for s in sets},
    )
    return found | {"predicted": [about | found["predicted"][about["name"]] for about in sets]}
