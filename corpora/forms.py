"""The forms that upload a corpus and say how it is to be read."""

from importlib.metadata import entry_points
from typing import Any

from django import forms
from django.core.validators import slug_re
from django.utils.text import slugify

from phraselab.corpus.settings import BUILT_IN, FORMATS, IngestSettings
from phraselab.decoding import ENCODINGS


def encoding_menu() -> forms.ChoiceField:
    """The menu by which a form names its file's encoding."""
    return forms.ChoiceField(choices=[("auto", "Recognise it"), *ENCODINGS.items()], required=False)


def installed_taggers() -> list[tuple[str, str]]:
    """The taggers that a web user may choose. spaCy would take any other name for a path."""
    pipelines = sorted(entry_points(group="spacy_models").names)
    return [
        (BUILT_IN, "Built-in (English, fast)"),
        *((name, f"spaCy {name}") for name in pipelines),
    ]


class ReadingForm(forms.Form):
    format = forms.ChoiceField(choices=FORMATS.items(), required=False)
    encoding = encoding_menu()
    columns = forms.CharField(
        required=False,
        max_length=200,
        help_text="Only for a vertical with other columns. In order, such as word,_,lemma,tag",
    )
    tagger = forms.ChoiceField(
        choices=installed_taggers,
        required=False,
        label="Tagger for plain text",
        help_text="Tagged files keep their own tags and lemmas.",
    )
    adjective_after_noun = forms.BooleanField(
        required=False,
        label="Every adjective follows its noun",
        help_text="As in “vino rosso”. Otherwise the order is learnt from the corpus.",
    )
    adjective_tags = forms.CharField(
        required=False,
        max_length=200,
        help_text="Only for a tagset that is not recognised. Patterns such as ADJ* or A.*",
    )
    noun_tags = forms.CharField(
        required=False, max_length=200, help_text="Likewise, for common nouns."
    )

    def settings(self) -> IngestSettings:
        chosen = {name: self.cleaned_data[name] for name in ReadingForm.base_fields}
        return IngestSettings(**{name: value for name, value in chosen.items() if value})


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, file) for file in data or [None]]


class ShortNameField(forms.SlugField):
    """A name for use in links, which may be typed as a title: “My books” becomes my-books."""

    default_error_messages = {"invalid": "Use the letters a to z, digits and hyphens."}

    def to_python(self, value: Any) -> str:
        typed = super().to_python(value) or ""
        return typed if slug_re.match(typed) else slugify(typed) or typed


class UploadForm(ReadingForm):
    name = ShortNameField(
        max_length=50, help_text="A short one, such as bnc-2007. Spaces become hyphens."
    )
    files = ManyFilesField(  # type: ignore[assignment]
        allow_empty_file=True,
        help_text="Plain text, CoNLL-U, verticals or BNC XML; also compressed, or in a zip or tar.",
    )

    def reading_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ReadingForm.base_fields]
