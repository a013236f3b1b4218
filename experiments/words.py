"""The word lists that phrases are generated from, and the words that are too sensitive to use."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from experiments.editing import Outcome, changing, counted, require_editable
from experiments.items import strike_phrases
from experiments.models import Stimulus, Study, Word
from phraselab.design.phrase_settings import folded
from phraselab.design.sensitive import SENSITIVE_WORDS
from phraselab.errors import InputError

MAX_LISTED = 5_000
MAX_WORD_LENGTH = 100
_WORD_FIELDS = ("text", "frequency", "sensitive", "struck")


def split_words(text: str) -> list[str]:
    """Words as people list them: by line, space, comma or semicolon."""
    return re.findall(r"[^\s,;]+", text)


def checked_words(words: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(word.lower() for text in words for word in split_words(text)))
    if len(distinct) > MAX_LISTED or any(len(word) > MAX_WORD_LENGTH for word in distinct):
        raise InputError(
            f"A list holds at most {MAX_LISTED:,} words of up to {MAX_WORD_LENGTH} characters."
        )
    return distinct


def sensitive_words(study: Study) -> list[str]:
    return list(SENSITIVE_WORDS) if study.sensitive_words is None else study.sensitive_words


def sensitive_phrases(study: Study) -> QuerySet[Stimulus]:
    return _phrases_with(study, sensitive_words(study))


def set_sensitive_words(*, study: Study, words: Iterable[str] | None) -> Outcome:
    """Replace the list, or with None return to the built-in one.

    Phrases with a newly listed word are struck out.
    """
    with changing(study):
        require_editable(study)
        before = set(sensitive_words(study))
        study.sensitive_words = None if words is None else sorted(checked_words(words))
        study.save(update_fields=["sensitive_words"])
        listed = set(sensitive_words(study))
        marked = [
            pk for pk, text in study.words.values_list("pk", "text") if text.lower() in listed
        ]
        study.words.update(sensitive=False)
        study.words.filter(pk__in=marked).update(sensitive=True)
        notes = _strike(study, _phrases_with(study, listed - before), struck=True)
    return Outcome(f"Saved a sensitive list of {counted(len(listed), 'word')}.", len(listed), notes)


def review_words(*, study: Study, action: str, ids: Sequence[int]) -> Outcome:
    """Strike words out or restore them, and with them the phrases that they are in."""
    if not ids:
        raise InputError("Choose at least one word first.")
    struck = action != "restore"
    with changing(study):
        require_editable(study)
        chosen = study.words.filter(pk__in=ids, struck=not struck)
        changed = set(chosen.values_list("text", flat=True))
        # A word on both lists goes from both, as it does when phrases are generated.
        study.words.filter(text__in=changed).update(struck=struck)
        phrases = _phrases_with(study, folded(changed))
        if not struck:
            out = folded([*struck_words(study), *sensitive_words(study)])
            phrases = phrases.exclude(adjective__in=out).exclude(noun__in=out)
        notes = _strike(study, phrases, struck=struck)
    verb = "Struck out" if struck else "Restored"
    return Outcome(f"{verb} {counted(len(changed), 'word')}.", len(changed), notes)


def struck_words(study: Study) -> list[str]:
    return list(study.words.filter(struck=True).values_list("text", flat=True))


def store_word_lists(study: Study, lists: dict[str, Any]) -> int:
    """Take the corpus's lists. A struck word that they lack is kept, in case it comes back."""
    words = [
        Word(study=study, role=role, **{key: word[key] for key in _WORD_FIELDS})
        for role in Word.Role.values
        for word in lists[f"{role}s"]
    ]
    listed = {(word.role, word.text) for word in words}
    absent = [
        word for word in study.words.filter(struck=True) if (word.role, word.text) not in listed
    ]
    study.words.exclude(pk__in=[word.pk for word in absent]).delete()
    Word.objects.bulk_create(words, batch_size=1000)
    return len(words)


def _phrases_with(study: Study, words: Collection[str]) -> QuerySet[Stimulus]:
    return study.stimuli.filter(Q(adjective__in=words) | Q(noun__in=words))


def _strike(study: Study, phrases: QuerySet[Stimulus], *, struck: bool) -> list[str]:
    ids = list(phrases.filter(struck=not struck).values_list("pk", flat=True))
    if not ids:
        return []
    outcome = strike_phrases(study=study, ids=ids, struck=struck)
    return [outcome.summary, *outcome.notes]
