"""What the page and the API ask of a corpus's sentence measures."""

from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from common.side_process import in_side_process
from corpora import side_calls
from corpora.models import Corpus
from jobs.calls import Call
from jobs.models import Job
from jobs.queue import enqueue
from jobs.run import Run
from phraselab.corpus.tokenizer import tokenize
from phraselab.errors import InputError

LONGEST_TEXT = 1000  # characters
MOST_TOKENS = 100


def is_indexed(corpus: Corpus) -> bool:
    """Whether the corpus has the index that comparing sentences needs."""
    return corpus.sentence_folder.is_dir()  # it appears only once it is complete


def start_indexing(*, corpus: Corpus, user: Any, then: dict[str, str] | None = None) -> Job:
    """Queue the building of the sentence index. `then` is a pair to compare once it is ready."""
    url = reverse("corpus-sentences", args=[corpus.name]) + (f"?{urlencode(then)}" if then else "")
    return enqueue(
        Call(build_index, corpus_id=corpus.pk, url=url),
        title=f"Indexing the sentences of {corpus}",
        team=corpus.team,
        user=user,
        key=f"sentence-index-{corpus.pk}",
    )


def build_index(run: Run, *, corpus_id: int, url: str) -> dict[str, Any]:
    """The job that indexes a corpus's sentences, and then leads to `url`."""
    from corpora.sentences.computing import ensure_index
    from phraselab.semantics.sentences.compare import describe_pair

    index = ensure_index(run.within(0, 0.7), Corpus.objects.get(pk=corpus_id))
    run.progress(0.7, "Compiling the measures")  # here, so that no page waits for it
    describe_pair(index, index.words[0], "a first pair")
    return {"url": url}


def check_length(text: str) -> None:
    """Refuse a text that is too long to compare while a page waits."""
    if (tokens := len(tokenize(text))) > MOST_TOKENS:
        raise InputError(
            f"A text can have {MOST_TOKENS} words and marks here, not {tokens}. "
            "The command “sentences compare” takes longer ones."
        )


def compare_pair(*, corpus: Corpus, left: str, right: str) -> dict[str, Any]:
    """How similar two texts are, by each of the corpus's measures."""
    check_length(left)
    check_length(right)
    if not is_indexed(corpus):
        raise InputError("This corpus has no sentence index yet. An editor can build it.")
    return in_side_process(side_calls.compare_sentences, corpus.sentence_folder, left, right)
