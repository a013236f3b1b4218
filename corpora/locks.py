"""Keeps a corpus from being removed while a job or a command works on it."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from corpora.models import Corpus
from phraselab.errors import InputError

_LOCK = "in-use.lock"


@contextmanager
def in_use(*corpora: Corpus) -> Iterator[None]:
    """Hold off the removal of corpora. Any number of processes may do so at once."""
    with ExitStack() as held:
        for corpus in corpora:
            removed = InputError(f"The corpus '{corpus}' has been removed.")
            try:
                file = held.enter_context((corpus.folder / _LOCK).open("a"))
            except FileNotFoundError:
                raise removed from None
            fcntl.flock(file, fcntl.LOCK_SH)
            if not (corpus.folder / _LOCK).exists():  # while we waited
                raise removed
        yield


@contextmanager
def out_of_use(corpus: Corpus) -> Iterator[None]:
    """Have a corpus alone, to remove it. It is an error if anything is working on it."""
    corpus.folder.mkdir(parents=True, exist_ok=True)
    with (corpus.folder / _LOCK).open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"A job or a command is working on '{corpus}'. Stop it or wait for it first."
            ) from None
        yield
