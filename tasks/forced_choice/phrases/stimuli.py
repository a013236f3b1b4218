"""The phrases of a forced-choice study, as rows."""

from collections.abc import Mapping, Sequence

from django.db.models import F, QuerySet

from corpora.models import Corpus
from experiments.changes import check_texts
from experiments.design.stimuli import stage_stimuli, stored_stimuli
from experiments.models import MAX_TEXT_LENGTH, Stimulus, Study
from experiments.storage import bulk
from experiments.storage.edits import Edit

REPLACED = Stimulus.StruckBy.REPLACEMENT


def phrases_of(study: Study) -> QuerySet[Stimulus]:
    """The design's phrases, struck or not, without those of a design that it has replaced."""
    return study.stimuli.exclude(struck_by=REPLACED)


def struck_ids(study: Study) -> set[int]:
    """The ids of the design's phrases that are struck out."""
    return set(phrases_of(study).filter(struck=True).values_list("pk", flat=True))


def split_phrase(text: str, *, adjective_last: bool = False) -> tuple[str, str]:
    """The adjective and the noun; both blank unless the phrase has two words."""
    words = text.lower().split()
    if len(words) != 2:
        return "", ""
    return (words[1], words[0]) if adjective_last else (words[0], words[1])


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
    last = _adjective_last(edit.study.corpus)
    values = ((*split_phrase(text, adjective_last=last), expected.get(text)) for text in texts)
    return stage_stimuli(edit, texts, ["adjective", "noun", "expected_count"], values)


def follow_corpus(edit: Edit, former: Corpus | None) -> None:
    """Forget the predictors of the `former` corpus, and its word order if that has changed."""
    flipped = _adjective_last(former) != _adjective_last(edit.study.corpus)
    edit.for_batches(_forget_corpus, bulk.ids_of(edit.study.stimuli.all()), flipped)


def _adjective_last(corpus: Corpus | None) -> bool:
    return corpus is not None and corpus.adjective_after_noun


def _forget_corpus(ids: list[int], flipped: bool) -> None:
    swap = {"adjective": F("noun"), "noun": F("adjective")} if flipped else {}
    bulk.update_ids(Stimulus, ids, {"predictors": {}, **swap})
