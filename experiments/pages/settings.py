"""The settings pages, each a group of fields of the study, its protocol or its texts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from experiments.access import PRIVATE_SETTINGS, study_view
from experiments.changes import Outcome, log_outcome, why_locked
from experiments.design.interface import OPTIONAL_SETTINGS, design_of
from experiments.design.options import option_fields
from experiments.languages import LANGUAGES, MODEL_TRANSLATED
from experiments.lifecycle.studies import update_settings
from experiments.models import Study
from experiments.pages.forms import corpus_field, model_field
from experiments.pages.replies import announce
from experiments.pages.studies import form_page
from experiments.protocol import Protocol
from experiments.texts import LONGEST_TEXT, MAIN, PageText, texts_for
from phraselab.errors import InputError


@dataclass(frozen=True)
class SettingsSection:
    """One page of the settings, with the names of the fields that it holds."""

    title: str
    about: str
    study: list[str] = field(default_factory=list)
    protocol: list[str] = field(default_factory=list)
    texts: Callable[[str], bool] = lambda key: False  # which of the texts it has
    options: bool = False  # whether it has the task's own


_SET_BY_LISTS = ("cap", "session_length", "gold_rate")
_TRANSLATIONS = f"Built in: {', '.join(f'{name} ({tag})' for tag, name in LANGUAGES.items())}."
_OF_CONSENT = ("consent", "debrief")
SECTIONS = {
    "general": SettingsSection("General", "", study=["title", "corpus", "seed"]),
    "task": SettingsSection(
        "Task",
        "How this study's questions are made and asked.",
        study=["fixed_sides"],
        options=True,
    ),
    "collection": SettingsSection(
        "Collection",
        "How many answers you want, and how they are shared out among people.",
        study=["overlap", "planned_answers"],
        protocol=Protocol.GROUPS["Workload"],
    ),
    "quality": SettingsSection(
        "Quality",
        "Questions with a known answer train people, admit them, and stop those who guess.",
        protocol=[name for name in Protocol.GROUPS["Quality control"] if name != "pay_excluded"],
    ),
    "screening": SettingsSection(
        "Screening",
        "What people are asked before they start.",
        protocol=Protocol.GROUPS["Screening"],
    ),
    "recruitment": SettingsSection(
        "Recruitment",
        "Where people come from, and the codes that they take back.",
        protocol=Protocol.GROUPS["Recruitment"],
    ),
    "pay": SettingsSection(
        "Pay",
        "Phraselab pays nobody itself: it counts the cost and writes the payment lists.",
        study=["pay_per_answer", "currency"],
        protocol=["pay_excluded"],
    ),
    "consent": SettingsSection(
        "Consent",
        "Each wording that somebody agrees to is kept as a version, with their record.",
        texts=lambda key: key in _OF_CONSENT,
    ),
    "wording": SettingsSection(
        "Wording",
        "Every other word that annotators see. Empty a box to get its default back.",
        protocol=Protocol.GROUPS["Language"],
        texts=lambda key: key not in _OF_CONSENT,
    ),
}


def sections_of(study: Study) -> dict[str, SettingsSection]:
    """The sections of the settings that the study's task has."""
    has_options = design_of(study.task).options is not None
    return {key: each for key, each in SECTIONS.items() if has_options or not each.options}


def _unused_settings(study: Study) -> set[str]:
    design = design_of(study.task)
    unused = set(OPTIONAL_SETTINGS) - set(design.settings)
    if study.corpus_id:  # given by a command or the API, and so to be taken away
        unused.discard("corpus")
    if not design.known_items and not study.protocol.quiz_trials:
        unused |= {"quiz_trials", "failed_quiz_code"}
    return unused.union(_SET_BY_LISTS if study.lists else ())


class SectionForm(forms.Form):
    def __init__(self, *args: Any, request: Any, study: Study, section: SettingsSection) -> None:
        super().__init__(*args)
        self.study, self.section = study, section
        texts = texts_for(study.task, study.protocol.translation)
        self.texts = {key: text for key, text in texts.items() if section.texts(key)}
        unused = _unused_settings(study)
        for name in section.study:
            if name in unused:
                continue
            if name == "corpus":
                self.fields[name] = corpus_field(
                    request.user, study, required=False, empty_label="None"
                )
            else:
                self.fields[name] = model_field(Study, name)
            self.initial[name] = getattr(study, name)
        if study.lists and (overlap := self.fields.get("overlap")):
            overlap.label, overlap.help_text = "Participants per list", "How many finish each list."
        if seed := self.fields.get("seed"):
            seed.help_text = "The same seed, materials and settings give the same design."
        if "pay_per_answer" in section.study:
            self.initial["pay_per_answer"] = f"{study.pay_per_answer.normalize():f}"
        for name in section.protocol:
            if name not in unused and (request.can_edit or name not in PRIVATE_SETTINGS):
                self.fields[name] = model_field(Protocol, name)
                self.initial[name] = getattr(study.protocol, name)
        if "language" in self.fields:
            self.fields["language"].help_text += f" {_TRANSLATIONS} {MODEL_TRANSLATED}"
        self.options = option_fields(study.task) if section.options else {}
        for name, each in self.options.items():
            each.initial = study.options.get(name, each.initial)
            self.fields[name] = each
        self.order_fields(self.options)
        for key, text in self.texts.items():
            self.fields[f"text_{key}"] = _text_field(study, key, text)
        fixed = self.fields.keys() & {"seed", *design_of(study.task).fixed_options}
        self.why_locked = why_locked(study) if fixed else ""
        for name, each in self.fields.items():
            each.disabled = not request.can_edit or (name in fixed and bool(self.why_locked))

    def groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        def heading(each: forms.BoundField) -> str:
            text = self.texts.get(each.name.partition("text_")[2])
            return text.group if text and text.group != MAIN else ""

        return [(name, list(fields)) for name, fields in groupby(self, heading)]

    def save(self) -> Outcome:
        # Browsers send line ends as CRLF, which would make an untouched text look new.
        data = {
            name: value.replace("\r\n", "\n") if isinstance(value, str) else value
            for name, value in self.cleaned_data.items()
        }
        values = {name: data[name] for name in self.section.study if name in data}
        if self.options:
            values["options"] = {name: data[name] for name in self.options}
        return update_settings(
            study=self.study,
            values=values,
            protocol={name: data[name] for name in self.section.protocol if name in data},
            texts={key: data[f"text_{key}"] for key in self.texts},
        )


def _text_field(study: Study, key: str, text: PageText) -> forms.CharField:
    default = text.default
    rows = 12 if text.markdown else 2 if len(default) > 70 else 0
    attributes = {"dir": "auto", "placeholder": study.title if key == "title" else ""}
    return forms.CharField(
        label=key.replace("_", " ").capitalize(),
        required=False,
        max_length=LONGEST_TEXT,
        initial=study.protocol.texts.get(key, default),
        widget=forms.Textarea(attributes | {"rows": rows}) if rows else forms.TextInput(attributes),
        help_text="Markdown: **bold**, [a link](https://example.org), - a list."
        if text.markdown
        else "",
    )


@study_view()
@form_page
def settings(request: HttpRequest, study: Study, name: str) -> HttpResponse:
    """The page of one section of the study's settings."""
    if not (section := sections_of(study).get(name)):
        return redirect("study-settings", study.slug)
    data = [request.POST] if request.method == "POST" else []
    form = SectionForm(*data, request=request, study=study, section=section)
    if form.is_valid():
        try:
            return announce(request, log_outcome(study, request.user, form.save()), request.path)
        except InputError as error:
            form.add_error(None, str(error))
            study.refresh_from_db()
    context = {
        "study": study,
        "form": form,
        "name": name,
        "section": section,
        "versions": study.consent_versions.all(),
    }
    return render(request, "experiments/settings.html", context)


def page_name(section: str) -> str:
    """The URL name of a section of the settings."""
    return "study-settings" if section == "general" else f"study-settings-{section}"
