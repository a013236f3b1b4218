"""The word lists that phrases are generated from, and the words that are too sensitive to use."""

from collections.abc import Iterable, Sequence
from typing import Any

from common.phrasing import counted
from experiments.changes import Outcome, require_editable, strike_summary
from experiments.design.sensitive import checked_words, ids_with_words, sensitive_words
from experiments.models import Stimulus, Study
from experiments.storage.bulk import id_list
from experiments.storage.edits import Edit, editing
from phraselab.errors import InputError
from tasks.forced_choice.models import Word
from tasks.forced_choice.phrases.pairs import strike_phrases
from tasks.forced_choice.phrases.stimuli import phrases_of

_WORD_FIELDS = ("text", "frequency", "sensitive", "struck")


def set_sensitive_words(*, study: Study, words: Iterable[str] | None) -> Outcome:
    """Replace the list, or with None return to the built-in one.

    Phrases with a newly listed word are struck out.
    """
    with editing(study) as edit:
        require_editable(study)
        before = set(sensitive_words(study))
        edit.set(sensitive_words=None if words is None else sorted(checked_words(words)))
        listed = set(sensitive_words(study))
        marked = [
            pk for pk, text in study.words.values_list("pk", "text") if text.lower() in listed
        ]
        edit.update(study.words.filter(sensitive=True), sensitive=False)
        edit.update_ids(Word, marked, sensitive=True)
        notes = _strike(edit, ids_with_words(study, phrases_of(study), listed - before), True)
    return Outcome(f"Saved a sensitive list of {counted(len(listed), 'word')}.", len(listed), notes)


def review_words(*, study: Study, action: str, ids: Sequence[int]) -> Outcome:
    """Strike words out or restore them, and with them the phrases that they are in.

    A phrase that was struck by hand, or holds another word that is out, stays struck.
    """
    if not ids:
        raise InputError("Choose at least one word first.")
    struck = action != "restore"
    with editing(study) as edit:
        require_editable(study)
        chosen = study.words.filter(pk__in=id_list(ids), struck=not struck)
        changed = set(chosen.values_list("text", flat=True))
        # A word on both lists goes from both, as it does when phrases are generated.
        edit.update(study.words.filter(text__in=chosen.values("text")), struck=struck)
        if struck:
            phrases = ids_with_words(study, phrases_of(study), changed)
        else:
            by_words = study.stimuli.filter(struck_by=Stimulus.StruckBy.WORD)
            out = {*struck_words(study)} - changed | {*sensitive_words(study)}
            back, staying = ({*ids_with_words(study, by_words, each)} for each in (changed, out))
            phrases = [*back - staying]
        notes = _strike(edit, phrases, struck)
    return Outcome(strike_summary(struck, len(changed), "word"), len(changed), notes)


def struck_words(study: Study) -> list[str]:
    """The listed words that are struck out."""
    return list(study.words.filter(struck=True).values_list("text", flat=True))


def store_word_lists(edit: Edit, lists: dict[str, Any]) -> int:
    """Take the corpus's lists. A struck word that they lack is kept, in case it comes back."""
    rows = [
        (role, *(word[key] for key in _WORD_FIELDS))
        for role in Word.Role.values
        for word in lists[f"{role}s"]
    ]
    listed, words = {row[:2] for row in rows}, edit.study.words
    absent = [word.pk for word in words.filter(struck=True) if (word.role, word.text) not in listed]
    edit.delete(words.exclude(pk__in=id_list(absent)))
    return len(edit.insert(Word, ["role", *_WORD_FIELDS], rows))


def _strike(edit: Edit, ids: Sequence[int], struck: bool) -> list[str]:
    count, notes = strike_phrases(edit, ids, struck, by=Stimulus.StruckBy.WORD)
    return [strike_summary(struck, count, "phrase"), *notes] if count else []
