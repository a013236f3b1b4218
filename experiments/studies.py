"""Making, finding and configuring studies."""

from collections.abc import Collection, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import F, Model

from accounts.teams import log_change, new_team
from common.writers import short_transaction
from corpora.models import Corpus
from experiments.editing import Outcome, changing, is_frozen, require_editable
from experiments.gold import make_known_items
from experiments.history import record_settings
from experiments.items import follow_changes, is_balanced
from experiments.models import Kind, Study
from experiments.protocol import Protocol
from experiments.task_types.interface import Preset
from experiments.task_types.registry import TASK_TYPES
from experiments.texts import TEXTS
from phraselab.errors import InputError

PRESETS: dict[str, tuple[str, Preset]] = {
    key: (task, preset) for task, kind in TASK_TYPES.items() for key, preset in kind.presets.items()
}


def create_study(
    *,
    slug: str,
    task: str,
    title: str = "",
    owner: Any = None,
    overlap: int | None = None,
    protocol: Mapping[str, Any] | None = None,
    **fields: Any,
) -> Study:
    """An empty draft with its team and protocol. `fields` are any others of Study."""
    if task not in TASK_TYPES:
        raise InputError(f"The task must be one of: {', '.join(TASK_TYPES)}.")
    overlap = TASK_TYPES[task].overlap if overlap is None else overlap
    study = Study(slug=slug, title=title or slug, task=task, overlap=overlap, **fields)
    validate(study, exclude=["team"])
    _check_corpus(study.corpus)
    try:
        with short_transaction():
            study.team = new_team(owner)
            study.save()
            rules = Protocol(study=study, **protocol or {})
            validate(rules)
            rules.save()
            record_settings(study)
            log_change(study.team, owner, "Created the study")
    except IntegrityError:
        raise InputError(f"There is already a study called “{slug}”.") from None
    return study


def create_from_preset(*, preset: str, **fields: Any) -> Study:
    task, chosen = PRESETS[preset]
    provenance = {"preset": preset, "planned_size": chosen.size}
    return create_study(task=task, protocol=chosen.protocol, provenance=provenance, **fields)


def find_study(slug: str) -> Study:
    """For commands, which may reach every study."""
    if study := Study.objects.filter(slug=slug).first():
        return study
    raise InputError(f"There is no study called “{slug}”; `phraselab study list` shows them.")


def validate(instance: Model, exclude: list[str] | None = None) -> None:
    try:
        instance.full_clean(exclude, validate_unique=False)
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        raise InputError(messages[0] if name == "__all__" else f"{name}: {messages[0]}") from None


def update_settings(
    *,
    study: Study,
    values: Mapping[str, Any],
    protocol: Mapping[str, Any],
    texts: Mapping[str, str] | None = None,
) -> Outcome:
    """Change the study and its protocol together. An empty text returns to its default."""
    with changing(study):
        rules = dict(protocol)
        if texts:
            rules["texts"] = {
                key: text
                for key, text in {**study.protocol.texts, **texts}.items()
                if key not in TEXTS or text not in ("", TEXTS[key].default_for(study.task))
            }
        own, notes = _update_study(study, values)
        labels = _labels(study, own) + _labels(study.protocol, _update_protocol(study, rules))
        record_settings(study)
    summary = f"Changed: {'; '.join(labels)}." if labels else "Nothing was changed."
    return Outcome(summary, len(labels), notes)


def update_study(*, study: Study, **values: Any) -> Outcome:
    return update_settings(study=study, values=values, protocol={})


def update_protocol(*, study: Study, **values: Any) -> Outcome:
    return update_settings(study=study, values={}, protocol=values)


def _update_study(study: Study, values: Mapping[str, Any]) -> tuple[Collection[str], list[str]]:
    changed = {name: new for name, new in values.items() if getattr(study, name) != new}
    redesigned = changed.keys() & {"seed", "per_side"}
    if redesigned:
        require_editable(study)
    if changed.get("overlap", study.overlap) < study.overlap and is_frozen(study):
        raise InputError("Real answers exist, so the answers per item can only be raised.")
    flips = _adjective_last(study.corpus) != _adjective_last(values.get("corpus", study.corpus))
    _assign(study, changed)
    if "overlap" in changed:
        study.items.filter(kind=Kind.REAL).update(target=study.overlap)
    if "corpus" in changed:
        _check_corpus(study.corpus)
        study.stimuli.update(predictors={})
    if flips:
        study.stimuli.update(adjective=F("noun"), noun=F("adjective"))
    return changed, follow_changes(study) if redesigned and is_balanced(study) else []


def _update_protocol(study: Study, values: Mapping[str, Any]) -> Collection[str]:
    changed = {name: new for name, new in values.items() if getattr(study.protocol, name) != new}
    if changed:
        _assign(study.protocol, changed)
    if changed.keys() & {"practice_trials", "quiz_trials"}:
        make_known_items(study)
    return changed


def _assign(instance: Model, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        setattr(instance, name, value)
    validate(instance)
    instance.save(update_fields=list(values))


def _labels(instance: Model, names: Collection[str]) -> list[str]:
    return [str(field.verbose_name) for field in instance._meta.fields if field.name in names]


def _check_corpus(corpus: Corpus | None) -> None:
    if corpus and not corpus.ready:
        raise InputError(f"The corpus “{corpus.name}” has not been read yet.")


def _adjective_last(corpus: Corpus | None) -> bool:
    return corpus is not None and corpus.adjective_after_noun
