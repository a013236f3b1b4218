"""What the commands that work on a stored corpus share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from corpora.library import find_corpus
from corpora.locks import in_use
from corpora.models import Corpus


def on_corpus(run: Callable[[Any, Corpus], dict[str, Any]]) -> Callable[[Any], dict[str, Any]]:
    """Give a command the corpus that it names, which cannot be removed until it ends."""

    @wraps(run)
    def holding(options: Any) -> dict[str, Any]:
        with in_use(corpus := find_corpus(options.corpus)):
            return run(options, corpus)

    return holding
