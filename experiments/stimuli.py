"""The phrases of a forced-choice study, as rows."""

from collections.abc import Mapping, Sequence

from experiments.bulk import insert_rows
from experiments.editing import batches, check_texts
from experiments.models import MAX_PHRASE_LENGTH, Stimulus, Study


def split_phrase(text: str, *, adjective_last: bool = False) -> tuple[str, str]:
    """The adjective and the noun; both blank unless the phrase has two words."""
    words = text.lower().split()
    if len(words) != 2:
        return "", ""
    return (words[1], words[0]) if adjective_last else (words[0], words[1])


def stimulus_ids(study: Study, texts: Sequence[str]) -> dict[str, int]:
    check_texts(texts, MAX_PHRASE_LENGTH)
    ids: dict[str, int] = {}
    for batch in batches(texts) if study.stimuli.exists() else ():
        ids.update(study.stimuli.filter(text__in=batch).values_list("text", "pk"))
    return ids


def store_uploaded(study: Study, texts: Sequence[str]) -> dict[str, int]:
    if generated := study.provenance.get("generated"):
        study.record(generated=generated | {"added": generated.get("added", 0) + len(texts)})
    return store_stimuli(study, texts, {})


def store_stimuli(
    study: Study, texts: Sequence[str], expected: Mapping[str, float]
) -> dict[str, int]:
    last = study.corpus is not None and study.corpus.adjective_after_noun
    newest = Stimulus.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
    rows = ((text, *split_phrase(text, adjective_last=last), expected.get(text)) for text in texts)
    insert_rows(Stimulus, ["text", "adjective", "noun", "expected_count"], rows, study_id=study.pk)
    return dict(study.stimuli.filter(pk__gt=newest).order_by("pk").values_list("text", "pk"))
