"""The phrases of a forced-choice study, as rows."""

from collections.abc import Mapping, Sequence

from django.db.models import QuerySet

from corpora.models import Corpus, reader_of
from experiments.changes import check_texts
from experiments.design.stimuli import stage_stimuli, stored_stimuli
from experiments.models import MAX_TEXT_LENGTH, Stimulus, Study
from experiments.storage.edits import Edit
from tasks.forced_choice.models import WORDS

REPLACED = Stimulus.StruckBy.REPLACEMENT
_NO_WORDS = ("", "")  # of a phrase that is not two words


def phrases_of(study: Study) -> QuerySet[Stimulus]:
    """The design's phrases, struck or not, without those of a design that it has replaced."""
    return study.stimuli.exclude(struck_by=REPLACED)


def struck_ids(study: Study) -> set[int]:
    """The ids of the design's phrases that are struck out."""
    return set(phrases_of(study).filter(struck=True).values_list("pk", flat=True))


def phrase_ids(edit: Edit, texts: Sequence[str]) -> dict[str, int]:
    """The id of each of the researcher's texts, staging those that the study lacks."""
    study = edit.study
    check_texts(texts, MAX_TEXT_LENGTH)
    stored = stored_stimuli(study, texts)
    ids = {text: pk for text, pk, _ in stored}
    revived = [pk for _, pk, why in stored if why == REPLACED]
    edit.update_ids(Stimulus, revived, struck=False, struck_by="")
    new = [text for text in texts if text not in ids]
    if (generated := study.provenance.get("generated")) and (added := len(new) + len(revived)):
        edit.record(generated=generated | {"added": generated.get("added", 0) + added})
    return ids | stage_phrases(edit, new, {})


def stage_phrases(
    edit: Edit, texts: Sequence[str], expected: Mapping[str, float]
) -> dict[str, int]:
    """Stage phrases that are new to the study, and return their ids."""
    reader = reader_of(edit.study.corpus)
    values = ((*(reader.split(text) or _NO_WORDS), expected.get(text)) for text in texts)
    return stage_stimuli(edit, texts, [*WORDS, "expected_count"], values)


def follow_corpus(edit: Edit, former: Corpus | None) -> None:
    """Forget the predictors of the `former` corpus, and read the phrases as the new one does.

    A phrase whose words only the former corpus knows keeps its lemmas.
    """
    old, new = reader_of(former), reader_of(edit.study.corpus)
    edit.update(edit.study.stimuli.all(), predictors={})
    if old == new:
        return
    changed = [
        (*lemmas, pk)
        for pk, text, *stored in edit.study.stimuli.values_list("pk", "text", *WORDS)
        if (lemmas := new.split(text)) and list(lemmas) != stored
        if new.knows(text) or not old.knows(text)
    ]
    for place, name in enumerate(WORDS):
        edit.update_column(Stimulus, name, [(lemmas[place], pk) for *lemmas, pk in changed])
