"""Naming, uploading, finding and removing corpora. Reading them is in `ingesting`."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction
from django.db.models import ProtectedError

from accounts.teams import log_change, new_team
from common.side_process import in_side_process
from corpora import side_calls
from corpora.locks import out_of_use
from corpora.models import Corpus
from jobs.calls import Call
from jobs.models import LIVE, Job
from jobs.queue import enqueue, latest
from jobs.run import Run
from phraselab.corpus.settings import IngestSettings
from phraselab.errors import InputError
from phraselab.semantics.settings import SpaceSettings


def find_corpus(name: str, *, ready: bool = True) -> Corpus:
    """The corpus of this name. Unless `ready` is off, it must have been read to the end."""
    if not (corpus := Corpus.objects.filter(name=name).first()):
        known = ", ".join(Corpus.objects.values_list("name", flat=True)[:10])
        hint = f"There are: {known}." if known else "Add one with `corpus add`."
        raise InputError(f"There is no corpus named '{name}'. {hint}")
    return require_ready(corpus) if ready else corpus


def require_ready(corpus: Corpus) -> Corpus:
    """Return the corpus, or refuse if it has not been read to the end."""
    if not corpus.ready:
        raise InputError(f"The corpus '{corpus}' has not been read to the end yet.")
    return corpus


def create_corpus(*, name: str, settings: IngestSettings, owner: Any = None) -> Corpus:
    """Make an empty corpus with its team and folder."""
    if not re.fullmatch(r"[-\w]{1,50}", name, re.ASCII) or name == "new":
        raise InputError(
            f"'{name}' cannot name a corpus. Use up to 50 letters, digits, hyphens and "
            "underscores, and not the word 'new'."
        )
    try:
        with transaction.atomic():
            corpus = Corpus.objects.create(
                name=name, team=new_team(owner), reading=asdict(settings)
            )
    except IntegrityError:
        raise InputError(f"There is already a corpus named '{name}'.") from None
    shutil.rmtree(corpus.folder, ignore_errors=True)  # a restored database can repeat an id
    corpus.folder.mkdir(parents=True)
    log_change(corpus.team, owner, "Added the corpus")
    return corpus


def upload_corpus(
    *, name: str, files: Sequence[UploadedFile], settings: IngestSettings, owner: Any
) -> Corpus:
    """Make a corpus that keeps the files for `start_reading`; refuses unreadable ones."""
    corpus = create_corpus(name=name, settings=settings, owner=owner)
    try:
        storage = FileSystemStorage(corpus.upload_folder)
        for file in files:
            storage.save(Path(file.name or "text").name[-60:], file)
        preview_upload(corpus)
    except BaseException:
        discard(corpus)
        raise
    return corpus


def uploaded_files(corpus: Corpus) -> list[Path]:
    """The corpus's uploaded files: the only paths that a web user can have the server read."""
    return sorted(corpus.upload_folder.glob("*"))


def awaits_confirmation(corpus: Corpus) -> bool:
    """Whether files were uploaded, but nobody has yet asked for them to be read."""
    return not corpus.ready and not adding_job(corpus) and bool(uploaded_files(corpus))


def adding_job(corpus: Corpus) -> Job | None:
    """The job that is reading the corpus, if there is one."""
    job = latest(corpus.job_key)
    return job if job and job.live else None


def preview_upload(corpus: Corpus, settings: IngestSettings | None = None) -> dict[str, Any]:
    """The first sentences of the uploaded files, as these settings would read them."""
    if not awaits_confirmation(corpus):
        raise InputError(f"The corpus '{corpus}' has no uploaded files waiting to be read.")
    settings = settings or IngestSettings(**corpus.reading)
    return in_side_process(side_calls.preview, paths=uploaded_files(corpus), settings=settings)


def change_reading(*, corpus: Corpus, settings: IngestSettings) -> None:
    """Change how the uploaded files will be read, if they can be read that way."""
    preview_upload(corpus, settings)
    corpus.reading = asdict(settings)
    corpus.save(update_fields=["reading"])


def start_reading(*, corpus: Corpus, user: Any) -> Job:
    """Queue the reading of the uploaded files, unless that is under way."""
    if job := adding_job(corpus):
        return job
    preview_upload(corpus)
    return enqueue(
        Call(add_uploaded, corpus_id=corpus.pk),
        title=f"Adding the corpus {corpus}",
        team=corpus.team,
        user=user,
        key=corpus.job_key,
        undo=discard_unfinished,
    )


def add_uploaded(run: Run, *, corpus_id: int) -> dict[str, Any]:
    """The job behind the upload page: read the files into a store, then build the space."""
    from corpora.ingesting import read_uploaded
    from corpora.spaces.computing import build

    corpus = Corpus.objects.get(pk=corpus_id)
    read_uploaded(run.within(0, 0.4), corpus)
    build(run.within(0.4, 1), corpus, SpaceSettings())
    Corpus.objects.filter(pk=corpus_id).update(ready=True)
    shutil.rmtree(corpus.upload_folder, ignore_errors=True)
    return {
        "tokens": corpus.tokens,
        "sentences": corpus.sentences,
        "url": corpus.get_absolute_url(),
    }


def remove_corpus(*, corpus: Corpus) -> None:
    """Delete a corpus and its files, unless something uses it or is working on it."""
    with out_of_use(corpus):
        if corpus.team.jobs.filter(state__in=LIVE).exists():
            raise InputError(f"A job is working on '{corpus}'. Cancel it or wait for it first.")
        try:
            discard(corpus)
        except ProtectedError:
            raise InputError(
                f"The corpus '{corpus}' supplies a study's predictors, so it cannot be removed."
            ) from None


def discard(corpus: Corpus) -> None:
    """Delete a corpus with its team and files, without asking who uses it."""
    folder = corpus.folder
    corpus.team.delete()
    shutil.rmtree(folder, ignore_errors=True)


def discard_unfinished(*, corpus_id: int) -> None:
    """Undo an upload whose job failed or was cancelled."""
    if corpus := Corpus.objects.filter(pk=corpus_id, ready=False).first():
        discard(corpus)
