"""Upload, preview and column mapping: the step that comes before any table is stored.

    step = upload_step(request, [Field("phrase", "Phrase", position=0)])
    if step.table is not None:
        try:
            add_phrases(step.table.text("phrase", required=True))
        except InputError as error:
            step.fail(error)
        else:
            step.finish()
            return redirect(...)

The page includes "common/_table_upload.html" with `step`, and optionally with `action` (where to
post), `confirm` (the button's words), `hint`, `columns_hint` and `form`
 (more fields, shown with the preview).
The API takes the same in one request, through `TableUploadSerializer`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, ClassVar

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from rest_framework import serializers

from common.side_process import in_side_process
from common.staging import Staged, find_staged, stage
from phraselab.decoding import ENCODINGS, check_encoding
from phraselab.errors import InputError
from phraselab.json_text import parse_json
from phraselab.tables import Table, read_table
from phraselab.tables.mapping import Field, apply_mapping, guess_mapping, names_of, preview
from phraselab.tables.sources import MAX_BYTES, too_large

__all__ = ["Field", "TableUploadSerializer", "UploadStep", "upload_step"]

# From a preview: what each menu offers, and the first choice for each field.
Suggest = Callable[[Table], tuple[list[str], dict[str, str]]]

_SMALL_BYTES = 1_000_000
_WIDE = 10  # columns
_PLAIN = (".csv", ".tsv", ".txt")


@dataclass
class UploadStep:
    """How far a person has come in uploading a table and matching its columns."""

    fields: Sequence[Field]
    prefix: str = "table"  # tells apart several steps on one page
    others: bool = False
    upload: Staged | None = None
    header: bool | None = None
    encoding: str | None = None
    preview: Table | None = None
    row_count: int = 0
    columns: forms.Form | None = None  # a menu for each field
    confirmed: bool = False
    error: str = ""
    mapping: dict[str, str] = field(default_factory=dict)
    encodings: ClassVar = ENCODINGS

    @cached_property
    def table(self) -> Table | None:
        """Once the researcher has confirmed: the whole table, under the fields' names."""
        if not (self.confirmed and self.upload):
            return None
        try:
            return apply_mapping(self.read(), self.fields, self.mapping, others=self.others)
        except InputError as error:
            self.fail(error)
            return None

    @property
    def options(self) -> dict[str, Any]:
        """The arguments with which `read_table` reads the file as it was previewed."""
        return {"header": self.header, "encoding": self.encoding, "expect": names_of(self.fields)}

    def read(self) -> Table:
        """The whole file, under its own column names."""
        assert self.upload
        return _call(read_table, self.upload, **self.options)

    @cached_property
    def shown(self) -> Table:
        """The preview. In a wide file, the columns that we matched come first."""
        assert self.preview and self.columns
        table, matched = self.preview, set(self.columns.initial.values())
        if len(table.columns) <= _WIDE:
            return table

        def is_matched(name: str) -> bool:
            return any(fnmatchcase(name, each.replace("#", "[0-9]*")) for each in matched)

        order = sorted(range(len(table.columns)), key=lambda at: not is_matched(table.columns[at]))
        columns, cells = [table.columns[at] for at in order], [table.cells[at] for at in order]
        return replace(table, columns=columns, cells=cells)

    @property
    def preview_rows(self) -> list[tuple[int, tuple[str, ...]]]:
        return list(zip(self.shown.row_numbers, self.shown.rows, strict=True))

    def fail(self, error: InputError) -> None:
        """Show the error above the preview, where another mapping or file can be tried."""
        self.error = str(error)

    def finish(self) -> None:
        if self.upload:
            self.upload.discard()


def upload_step(
    request: HttpRequest,
    fields: Sequence[Field],
    *,
    prefix: str = "table",
    others: bool = False,
    suggest: Suggest | None = None,
) -> UploadStep:
    """Take a request through uploading, previewing and confirming a table; say where it stands.

    With `others`, unmapped columns stay in the table too.
    """
    step = UploadStep(fields, prefix, others)
    if request.method != "POST" or request.POST.get("upload-step") != prefix:
        return step
    action = request.POST.get("upload-action")
    step.upload = find_staged(request.POST.get("upload-token", ""), user_id=request.user.pk)
    try:
        if file := request.FILES.get("file"):
            step.upload = _stage(file, request.user.pk)
        if action == "cancel":
            step.finish()
            return UploadStep(fields, prefix, others)
        if step.upload is None:
            raise InputError("That upload is no longer here." if action else "Choose a file.")
        if action and not (action == "encoding" and request.POST.get("upload-header-asked")):
            step.header = (request.POST.get("upload-header") == "yes") != (action == "header")
        step.encoding = request.POST.get("upload-encoding") or None
        shown_in = request.POST.get("upload-previewed-as") or None
        if action and step.encoding != shown_in:
            action = None  # nothing is confirmed in an encoding that has not been shown
            try:
                step.preview, step.row_count = _call(preview, step.upload, **step.options)
            except InputError as error:
                step.error, step.encoding = str(error), shown_in
        if step.preview is None:
            step.preview, step.row_count = _call(preview, step.upload, **step.options)
        choices, guess = (suggest or _by_name(fields))(step.preview)
    except InputError as error:
        step.finish()
        return UploadStep(fields, prefix, others, encoding=step.encoding, error=str(error))
    step.columns = forms.Form(
        request.POST if action == "confirm" else None, initial=guess, prefix=prefix
    )
    step.columns.fields.update({item.name: _menu(item, choices) for item in fields})
    if step.columns.is_valid():
        step.confirmed, step.mapping = True, step.columns.cleaned_data
    return step


def _by_name(fields: Sequence[Field]) -> Suggest:
    return lambda table: (table.columns, guess_mapping(table, fields))


def _menu(item: Field, columns: list[str]) -> forms.ChoiceField:
    empty = "Choose a column" if item.required else "Not in this file"
    return forms.ChoiceField(
        label=item.label,
        required=item.required,
        help_text=item.help_text,
        choices=[("", empty), *((name, name[:80]) for name in columns)],
    )


def _stage(file: UploadedFile, user_id: int | None) -> Staged:
    if (file.size or 0) > MAX_BYTES:
        raise too_large(file.name or "The file", f"{MAX_BYTES // 10**6} MB")
    return stage(file, user_id=user_id)


def _call(function: Callable[..., Any], upload: Staged, **arguments: Any) -> Any:
    """Anything but a small text file is read in the side process, so that this one stays small."""
    name = upload.name
    if name.lower().endswith(_PLAIN) and upload.path.stat().st_size < _SMALL_BYTES:
        return function(source=upload.path, name=name, **arguments)
    return in_side_process(function, source=upload.path, name=name, **arguments)


def encoding_field() -> serializers.CharField:
    """The field by which an API call names its file's encoding."""
    about = "Such as windows-1251. By default, recognised."
    return serializers.CharField(
        default="auto", max_length=40, validators=[check_encoding], help_text=about
    )


class TableUploadSerializer(serializers.Serializer):
    """A table sent as multipart form data."""

    file = serializers.FileField(help_text="CSV, TSV, xlsx, Parquet or JSON Lines.")
    columns = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text='Which column is which, as JSON: {"phrase": "item"}. By default, by name.',
    )
    header = serializers.ChoiceField(
        ["auto", "yes", "no"], default="auto", help_text="Whether the first row names the columns."
    )
    encoding = encoding_field()

    def validate_columns(self, text: str) -> dict[str, str]:
        try:
            mapping = parse_json(text or "{}", "columns")
        except InputError:
            mapping = None
        if not isinstance(mapping, dict) or not all(isinstance(c, str) for c in mapping.values()):
            raise serializers.ValidationError('Give a JSON object such as {"phrase": "item"}.')
        return mapping

    @property
    def mapping(self) -> dict[str, str]:
        return self.validated_data.get("columns") or {}

    @property
    def has_header(self) -> bool | None:
        return {"yes": True, "no": False}.get(self.validated_data["header"])

    @property
    def named_encoding(self) -> str:
        return self.validated_data["encoding"]

    def staged(self) -> Staged:
        """The file, kept for a job to read and discard."""
        return _stage(self.validated_data["file"], None)

    def table(self, fields: Sequence[Field], *, others: bool = False) -> Table:
        """After `is_valid`: the table under the fields' names."""
        upload = self.staged()
        try:
            expect = [*names_of(fields), *self.mapping.values()]
            table = _call(
                read_table,
                upload,
                expect=expect,
                header=self.has_header,
                encoding=self.named_encoding,
            )
        finally:
            upload.discard()
        return apply_mapping(table, fields, self.mapping, others=others)
