"""Reading a corpus's files into its store, for the upload's job and for the command."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from corpora import library
from corpora.locks import in_use
from corpora.models import Corpus
from jobs.run import Run
from phraselab.corpus.checks import has_plain_text
from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.ingest import ingest
from phraselab.corpus.layout import GUTENBERG
from phraselab.corpus.settings import IngestSettings
from phraselab.corpus.store import TokenStore
from phraselab.corpus.tags import Tag
from phraselab.errors import InputError
from phraselab.storage import is_written

FEWEST_TOKENS = 25  # of bare text; a sample of any other format may be added, to see it read
COMMONEST_SHOWN = 24


def open_store(corpus: Corpus) -> TokenStore:
    """The corpus's stored tokens. Its phrase reader is saved for the web process, if need be."""
    store = TokenStore.open(corpus.store_folder)
    if not (corpus.reader_file.exists() or grammar_of(store).english):
        grammar_of(store).reader.save(corpus.reader_file)
    return store


def read_uploaded(run: Run, corpus: Corpus) -> None:
    """Read a corpus's uploaded files into its store, unless an earlier attempt has done so."""
    if not is_written(corpus.store_folder):
        _read(run, corpus, library.uploaded_files(corpus))
    _summarise(corpus)


def add_from_paths(
    run: Run,
    *,
    name: str,
    paths: Sequence[Path | str],
    settings: IngestSettings | None = None,
    owner: Any = None,
) -> Corpus:
    """Add a corpus from files on this machine: for commands, never for web users.

    Run again after a kill, it goes on where it stopped.
    """
    settings = settings or IngestSettings()
    corpus = Corpus.objects.filter(name=name, ready=False).first()
    if not corpus or corpus.upload_folder.exists():
        corpus = library.create_corpus(name=name, settings=settings, owner=owner)
    try:
        with in_use(corpus), FileLock(corpus.folder / "adding.lock", blocking=False):
            corpus.reading = asdict(settings)
            _read(run, corpus, paths)
            corpus.ready = True
            _summarise(corpus)
    except Timeout:
        raise InputError(f"Another command is adding the corpus '{name}'.") from None
    except InputError:
        library.discard(corpus)
        raise
    return corpus


def _read(run: Run, corpus: Corpus, paths: Sequence[Path | str]) -> None:
    corpus.reader_file.unlink(missing_ok=True)
    ingest(paths, corpus.store_folder, IngestSettings(**corpus.reading), run.progress, run.spread)


def _summarise(corpus: Corpus) -> None:
    store = open_store(corpus)
    meta, lemmas = store.arrays.meta, store.lemmas
    unmarked = [name for name in meta["formats"] if not name.endswith(GUTENBERG)]
    if store.tokens < FEWEST_TOKENS and has_plain_text(unmarked):
        raise InputError(
            f"The corpus is too small: it has {store.tokens} tokens, and needs {FEWEST_TOKENS} to "
            "be stored and some thousands to be of use."
        )
    corpus.tokens, corpus.sentences = store.tokens, store.sentences
    corpus.summary = {"formats": meta["formats"], "notes": meta["notes"], "words": len(store.words)}
    corpus.summary["tagged_here"] = has_plain_text(meta["formats"])
    for name, tag in (("adjectives", Tag.ADJ), ("nouns", Tag.NOUN)):
        ids = lemmas.with_tag(tag)[:COMMONEST_SHOWN]
        corpus.summary[name] = [{"text": lemmas[i], "count": int(lemmas.counts[i])} for i in ids]
    corpus.save()
