"""Making, finding and configuring studies."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import Model

from accounts.teams import log_change, new_team
from common.writers import short_transaction
from corpora.models import Corpus
from experiments.changes import Outcome, changing, is_frozen, require_editable
from experiments.design.gold import make_known_items
from experiments.design.interface import Preset, design_of
from experiments.design.options import checked_options, option_fields
from experiments.history import record_settings
from experiments.models import Kind, Study
from experiments.protocol import Protocol
from experiments.registry import all_tasks
from experiments.storage.edits import Edit, editing, settled
from experiments.storage.locks import StudyBusy
from experiments.texts import texts_for
from phraselab.errors import InputError

# The settings that stored items or materials follow.
_OF_THE_DESIGN = {"seed", "overlap", "corpus", "options", "practice_trials", "quiz_trials"}


def create_study(
    *,
    slug: str,
    task: str,
    title: str = "",
    owner: Any = None,
    overlap: int | None = None,
    protocol: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    **fields: Any,
) -> Study:
    """An empty draft with its team and protocol. `fields` are any others of Study.

    With the `creation_key` of an existing study, that one is returned instead.
    """
    usual = design_of(task).overlap
    overlap = usual if overlap is None else overlap
    study = Study(slug=slug, title=title or slug, task=task, overlap=overlap, **fields)
    study.options = checked_options(task, {}, options or {})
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
        if earlier := None if study.unseen else made_before(study.creation_key):
            return earlier
        raise _taken(slug) from None
    return study


def made_before(creation_key: str | None) -> Study | None:
    """The study that an earlier sending of the same form made."""
    return Study.objects.filter(creation_key=creation_key).first() if creation_key else None


def require_free_slug(slug: str) -> None:
    """Refuse a short name that a study has."""
    if Study.objects.filter(slug=slug).exists():
        raise _taken(slug)


def _taken(slug: str) -> InputError:
    return InputError(f"There is already a study called “{slug}”.")


def presets() -> dict[str, tuple[str, Preset]]:
    """Every task's presets by key, each with its task."""
    return {
        key: (task, each) for task in all_tasks() for key, each in design_of(task).presets.items()
    }


def create_from_preset(*, preset: str, language: str = "", **fields: Any) -> Study:
    """An empty draft with a preset's task and protocol."""
    task, chosen = presets()[preset]
    provenance = {"preset": preset, "planned_size": chosen.size}
    fields["options"] = chosen.options | fields.get("options", {})
    protocol = chosen.protocol | {"language": language or "en"}
    return create_study(task=task, protocol=protocol, provenance=provenance, **fields)


def find_study(slug: str) -> Study:
    """The study with this short name, for commands, which may reach every study."""
    if study := Study.objects.filter(slug=slug).first():
        with suppress(StudyBusy), settled(study, patience=0):  # a killed command may have left work
            pass
        return study
    raise InputError(f"There is no study called “{slug}”; `phraselab study list` shows them.")


def validate(instance: Model, exclude: list[str] | None = None) -> None:
    """Check a study or protocol, and refuse with its first fault."""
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
    """Change the study and its protocol together.

    An empty text returns to its default. `values["options"]` need only hold those that change.
    """
    notes: list[str] = []
    before = study.options
    if study.lists and "session_length" in _changes(study.protocol, protocol):
        raise InputError("Each person answers one whole list, which sets the session length.")
    if "options" in values:
        values = {**values, "options": checked_options(study.task, before, values["options"])}
    if _OF_THE_DESIGN.isdisjoint([*_changes(study, values), *_changes(study.protocol, protocol)]):
        with changing(study):  # it need not wait for a long change to the design
            own, rules = _assign(study, _others(values), _others(protocol), texts)
            _save(study, own, rules)
    else:
        with editing(study) as edit:
            former = {name: getattr(study, name) for name in _changes(study, values)}
            own, rules = _assign(study, values, protocol, texts)
            notes = _follow_settings(edit, former, rules)
            edit.at_commit(lambda: _save(study, own, rules))
    labels = _labels(study, set(own) - {"options"}) + _labels(study.protocol, rules)
    labels += [
        str(field.label or name).lower()
        for name, field in option_fields(study.task).items()
        if study.options.get(name) != before.get(name)
    ]
    summary = f"Changed: {'; '.join(labels)}." if labels else "Nothing was changed."
    return Outcome(summary, len(labels), notes)


def update_study(*, study: Study, **values: Any) -> Outcome:
    """Change fields of the study itself."""
    return update_settings(study=study, values=values, protocol={})


def _follow_settings(edit: Edit, former: Mapping[str, Any], rules: list[str]) -> list[str]:
    """Bring the items into line with the study's changed fields and the protocol's `rules`."""
    study = edit.study
    options, fixed = former.get("options", study.options), design_of(study.task).fixed_options
    if "seed" in former or any(options[n] != study.options[n] for n in fixed):
        require_editable(study)
    if "corpus" in former:
        _check_corpus(study.corpus)
    if "overlap" in former:
        if study.overlap < former["overlap"] and is_frozen(study):
            raise InputError("Real answers exist, so the answers per item can only be raised.")
        edit.update(study.items.filter(kind=Kind.REAL), target=study.overlap)
    if {"practice_trials", "quiz_trials"}.intersection(rules):
        make_known_items(edit)
    return design_of(study.task).follow_settings(edit, former)


def _assign(
    study: Study,
    values: Mapping[str, Any],
    protocol: Mapping[str, Any],
    texts: Mapping[str, str] | None,
) -> tuple[list[str], list[str]]:
    """Set and check new values, without saving. Returns which differ, of study and protocol."""
    rules = dict(protocol)
    if texts:
        # As they were before this change: a form sends those back along with a new language.
        usual = texts_for(study.task, study.protocol.translation)
        rules["texts"] = {
            key: text
            for key, text in {**study.protocol.texts, **texts}.items()
            if text and (key not in usual or text != usual[key].default)
        }
    own, changed_rules = _changes(study, values), _changes(study.protocol, rules)
    for instance, changes in ((study, own), (study.protocol, changed_rules)):
        for name, value in changes.items():
            setattr(instance, name, value)
        if changes:
            validate(instance)
    return list(own), list(changed_rules)


def _save(study: Study, own: list[str], rules: list[str]) -> None:
    study.save(update_fields=own)
    study.protocol.save(update_fields=rules)
    record_settings(study)


def _changes(instance: Model, values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: new for name, new in values.items() if getattr(instance, name) != new}


def _others(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in _OF_THE_DESIGN}


def _labels(instance: Model, names: Collection[str]) -> list[str]:
    return [str(field.verbose_name) for field in instance._meta.fields if field.name in names]


def _check_corpus(corpus: Corpus | None) -> None:
    if corpus and not corpus.ready:
        raise InputError(f"The corpus “{corpus.name}” has not been read yet.")
