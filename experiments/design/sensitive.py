"""Finding the materials that hold certain words, such as sensitive ones."""

import re
from collections.abc import Collection, Iterable

from django.db.models import QuerySet

from corpora.models import reader_of
from experiments.models import Stimulus, Study
from experiments.storage.bulk import id_list
from phraselab.design.sensitive import SENSITIVE_WORDS
from phraselab.errors import InputError
from phraselab.tables.cells import Memo

MAX_LISTED = 5_000
MAX_WORD_LENGTH = 100
_WORD = re.compile(r"[^\W_]+")
_WORD_WITH_JOINS = re.compile(r"[^\W_]+(?:[-'’][^\W_]+)+")


def split_words(text: str) -> list[str]:
    """Words as people list them: by line, space, comma or semicolon."""
    return re.findall(r"[^\s,;]+", text)


def checked_words(words: Iterable[str]) -> list[str]:
    """The distinct words of a researcher's list, in lower case."""
    distinct = list(dict.fromkeys(word.lower() for text in words for word in split_words(text)))
    if len(distinct) > MAX_LISTED or any(len(word) > MAX_WORD_LENGTH for word in distinct):
        raise InputError(
            f"A list holds at most {MAX_LISTED:,} words of up to {MAX_WORD_LENGTH} characters."
        )
    return distinct


def sensitive_words(study: Study) -> list[str]:
    """The study's own list, or the built-in one."""
    return list(SENSITIVE_WORDS) if study.sensitive_words is None else study.sensitive_words


def with_sensitive_words(study: Study, rows: QuerySet) -> QuerySet:
    """Those of the rows that are in use and hold a word on the study's list."""
    ids = ids_with_words(study, rows.filter(struck=False), sensitive_words(study))
    return rows.filter(pk__in=id_list(ids))


def ids_with_words(study: Study, rows: QuerySet, words: Collection[str]) -> list[int]:
    """The rows whose text holds any of the words, alone or as part of a hyphenated one.

    Outside English, a word's inflected forms in the study's corpus count too.
    """
    if not (wanted := {word.lower() for word in words}):
        return []
    forms = wanted | reader_of(study.corpus).forms_of(wanted)
    as_written = Memo(lambda token: _holds(token, wanted)).__getitem__
    in_any_form = Memo(lambda token: _holds(token, forms)).__getitem__
    fields = ["modifier", "head"] if rows.model is Stimulus else []
    return [
        pk
        for pk, text, *lemmas in rows.values_list("pk", "text", *fields)
        if not wanted.isdisjoint(lemmas)
        or any(map(as_written if any(lemmas) else in_any_form, text.lower().split()))
    ]


def _holds(text: str, words: set[str]) -> bool:
    if not words.isdisjoint(text.split()):
        return True
    plain = text.replace(" ", "").isalnum()
    return not (plain or words.isdisjoint(_WORD.findall(text) + _WORD_WITH_JOINS.findall(text)))
