"""Making a study from an archive. Anyone may upload one, so its content is checked."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.db import models
from orjson import loads

from accounts.teams import log_change
from common.staging import scratch
from exchange.archive.parts import KIND, RESULT, VERSION, Part, parts_of, schema, travelling_fields
from exchange.archive.upgrading import upgrade_archive
from exchange.dump import load_rows, reading_zip, row_progress
from exchange.results import adopt_result
from experiments.lifecycle.unseen import building
from experiments.models import Item, State, Stimulus, Study
from experiments.protocol import Protocol
from experiments.storage.bulk import insert_in_pieces
from experiments.storage.streaming import stream
from jobs.run import Run
from judgments.assignment.pool import recount_turned
from judgments.model_answers import ModelAnswer
from judgments.models import Annotator, Answer, Flag, new_token
from judgments.retention.models import Retention, is_period
from judgments.task_interface import answering, is_sound
from modeling.ethics.models import Registration, read_facts
from phraselab.errors import InputError
from phraselab.nesting import check_nesting
from phraselab.tables.cells import Memo
from phraselab.tables.memory import without_cycle_collection

MAX_BYTES = 10_000_000_000  # once unpacked

Batch = dict[str, Sequence[Any]]


@without_cycle_collection()
def restore_study(
    *, path: Path, name: str = "", slug: str = "", owner: Any = None, run: Run | None = None
) -> Study:
    """A new study with the archive's content, under its own short name unless `slug` is given."""
    name, run = name or path.name, run or Run()
    with reading_zip(path, name, KIND, VERSION) as (file, manifest):
        if sum(member.file_size for member in file.infolist()) > MAX_BYTES:
            raise InputError(f"{name} unpacks to more than {MAX_BYTES // 10**9} GB.")
        slug = slug or manifest["study"]["slug"]
        if Study.objects.filter(slug=slug).exists():
            raise InputError(
                f"There is already a study called “{slug}”. Give this one another short name."
            )
        if manifest.get("migrations") == schema(manifest["study"]["task"]):
            return _restore(file, manifest, name, slug, owner, run)
    run.progress(0, "Upgrading the archive")
    with scratch() as folder:
        upgraded = upgrade_archive(path, name, Path(folder))
        with reading_zip(upgraded, name, KIND, VERSION) as (file, manifest):
            return _restore(file, manifest, name, slug, owner, run)


def _restore(file: ZipFile, manifest: Any, name: str, slug: str, owner: Any, run: Run) -> Study:
    fields = _travelled(Study, manifest["study"]) | {"slug": slug}
    if fields["state"] == State.OPEN:  # two copies must not collect at once by accident
        fields["state"] = State.PAUSED
    _require(isinstance(fields["provenance"], dict), "wrong provenance")
    protocol = _travelled(Protocol, manifest["protocol"])
    with building(run, {"slug": slug}, owner=owner, protocol=protocol, **fields) as study:
        Study.with_unseen.filter(pk=study.pk).update(created_at=fields["created_at"])
        study.refresh_from_db()
        # The archive brings its own history.
        study.team.changes.all().delete()
        study.settings_versions.all().delete()
        report = row_progress(run.progress, sum(manifest["rows"].values()), "Restoring the study")
        loader = _Loader(study, file, report)
        for part in parts_of(study.task):
            if count := manifest["rows"].get(part.model._meta.label_lower):
                _require(loader.load(part) == count, "rows are missing")
        recount_turned(study)
        log_change(study.team, owner, f"Restored the study from {name}")
        # Another release analyses afresh, since its results may have another shape.
        if RESULT in file.namelist() and manifest["phraselab"] == version("phraselab"):
            adopt_result(study, loads(check_nesting(file.read(RESULT))))
    return study


def _travelled(model: Any, values: dict[str, Any]) -> dict[str, Any]:
    names = [field.name for field in travelling_fields(model) if not field.primary_key]
    return {name: values[name] for name in names}


class _Loader:
    """Rows get new ids in their old order, on which the analysis depends."""

    def __init__(self, study: Study, file: ZipFile, report: Callable[[int], None]) -> None:
        self.study, self.file, self.report = study, file, report
        self.new_ids: dict[Any, dict[int | None, int | None]] = {}
        self.option_counts: dict[int, int] = {}
        self.fits = Memo(self._fits)

    def load(self, part: Part) -> int:
        model = part.model
        old_ids: list[int] = []
        fields = {field.attname: field for field in travelling_fields(model)}
        owners = {"study_id": self.study.pk, "team_id": self.study.team_id}
        for batch in load_rows(self.file, model, self.report):
            for name, values in batch.items():
                _check_values(fields[name], values)
            self._check_and_complete(model, batch)
            old_ids += batch.pop("id")
            for name in batch.keys() & fields.keys():
                if fields[name].is_relation:
                    new = self.new_ids.get(fields[name].related_model, {None: None})
                    batch[name] = list(map(new.__getitem__, batch[name]))
            insert_in_pieces(model, list(batch), zip(*batch.values(), strict=True), **owners)
        if model not in (Answer, ModelAnswer):
            stored = stream(part.rows(self.study).order_by("pk").values_list("pk"))
            pairs = zip(old_ids, (pk for (pk,) in stored), strict=True)
            self.new_ids[model] = {None: None, **dict(pairs)}
        return len(old_ids)

    def _check_and_complete(self, model: Any, batch: Batch) -> None:
        if model is Item:
            batch["taken"] = batch["answered"]  # leases stay behind
            columns = (batch[name] for name in ("id", "options", "methods", "correct"))
            for pk, options, methods, correct in zip(*columns, strict=True):
                self.option_counts[pk] = self._count_options(loads(options), methods, correct)
        elif model in (Answer, ModelAnswer):
            counts = map(self.option_counts.__getitem__, batch["item_id"])
            answers = zip(counts, batch["order"], batch["choice"], strict=True)
            _require(all(map(self.fits.__getitem__, answers)), "an answer does not fit its item")
        elif model is Annotator:
            batch["token"] = [new_token() for _ in batch["id"]]
            flags = {flag for text in batch["flags"] for flag in loads(text)}
            _require(flags <= set(Flag.values), "unknown flags")
        elif model is Registration:
            for document in batch["document"]:
                read_facts(document)
        elif model is Retention:
            _require(all(map(is_period, batch["days"])), "wrong retention period")
        elif model is Stimulus:
            texts = {*batch["predictors"], *batch["uploaded"]}
            kinds = {type(value) for text in texts for value in loads(text).values()}
            _require(kinds <= {int, float, type(None)}, "a predictor is not a number")

    def _count_options(self, options: Any, methods: str, correct: int | None) -> int:
        count = len(options)
        sound = isinstance(options, list) and set(map(type, options)) == {str}
        sound &= count in answering(self.study.task).OPTIONS
        sound &= methods == "[]" or len(loads(methods)) == count
        _require(sound and (correct or 0) < count, "an item has wrong options")
        return count

    def _fits(self, answer: tuple[int, str, str]) -> bool:
        indexes, order, choice = list(range(answer[0])), loads(answer[1]), loads(answer[2])
        return (
            all(type(index) is int for index in order + choice)
            and (
                sorted(order) == indexes or (not order and len(choice) > 1)
            )  # an import may lack it
            and is_sound(answering(self.study.task), choice, len(indexes))
        )


def _check_values(field: Any, values: Sequence[Any]) -> None:
    if isinstance(field, models.JSONField) and field.default in (dict, list):
        sound = all(isinstance(loads(text), field.default) for text in set(values))
        _require(sound, f"wrong values in {field.name}")
    elif field.choices:
        _require(set(values) <= {"", *dict(field.choices)}, f"wrong values in {field.name}")


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)
