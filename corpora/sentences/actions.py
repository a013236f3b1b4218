"""What the page and the API ask of a corpus's sentence measures."""

from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from common.side_process import sideline
from corpora.models import Corpus
from jobs.models import Job
from jobs.queue import enqueue
from phraselab.corpus.tokenizer import tokenize
from phraselab.errors import InputError

COMPARE = "phraselab.semantics.sentences.compare.describe_stored_pair"
LONGEST_TEXT = 1000  # characters
MOST_TOKENS = 100


def is_indexed(corpus: Corpus) -> bool:
    return corpus.sentence_folder.is_dir()  # it appears only once it is complete


def start_indexing(*, corpus: Corpus, user: Any, then: dict[str, str] | None = None) -> Job:
    """`then` is a pair to compare as soon as the index is ready."""
    url = reverse("corpus-sentences", args=[corpus.name]) + (f"?{urlencode(then)}" if then else "")
    return enqueue(
        "corpora.sentences.computing.build_index",
        title=f"Indexing the sentences of {corpus}",
        team=corpus.team,
        user=user,
        key=f"sentence-index-{corpus.pk}",
        arguments={"corpus_id": corpus.pk, "url": url},
    )


def check_length(text: str) -> None:
    if (tokens := len(tokenize(text))) > MOST_TOKENS:
        raise InputError(
            f"A text can have {MOST_TOKENS} words and marks here, not {tokens}. "
            "The command “sentences compare” takes longer ones."
        )


def compare_pair(*, corpus: Corpus, left: str, right: str) -> dict[str, Any]:
    check_length(left)
    check_length(right)
    if not is_indexed(corpus):
        raise InputError("This corpus has no sentence index yet. An editor can build it.")
    return sideline(COMPARE, folder=corpus.sentence_folder, left=left, right=right)
