"""Changing very many of a study's rows: all or nothing, yet never keeping an answer waiting.

An edit has two halves, each made of short transactions, with the commit point between them.

1. It is prepared. New rows are stored under the negative of the study's id, where no query finds
   them, and every other write is only noted as a step. The study reads as it did before.
2. The steps are carried out in order, and new rows get the study's id. A small edit does that in
   the committing transaction itself.

If the process dies, `finish_abandoned` drops an edit in the first half and completes one in the
second.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import chain
from typing import Any, TypeVarTuple, Unpack

import orjson
from django.apps import apps
from django.db import DatabaseError, connection
from django.db.models import F, Max, Model, QuerySet

from common.writers import short_transaction
from experiments.changes import require_idle
from experiments.models import EditStep, Item, Study, UnfinishedEdit
from experiments.provenance import Provenance
from experiments.storage import bulk
from experiments.storage.bulk import batches
from experiments.storage.locks import FOR_EVER, PATIENCE_SECONDS, StudyBusy, study_lock
from jobs.calls import function_named, name_of
from jobs.run import Run
from phraselab.errors import InputError

ROWS_PER_STEP = 1_000
ROWS_AT_COMMIT = 5_000  # an edit of up to this many is applied in one transaction

Ts = TypeVarTuple("Ts")
_open: ContextVar["Edit | None"] = ContextVar("edit", default=None)


class Edit:
    """What is to happen to a study. Queries see none of it until the `editing` block has ended."""

    def __init__(self, study: Study, run: Run) -> None:
        self.study, self.run = study, run
        self.staging_id = -study.pk
        self.result: Any = None  # JSON for `Run.commit`
        self._fields: set[str] = set()
        self._at_commit: list[Callable[[], object]] = []
        self._steps: list[tuple[str, str]] = []
        self._rows = 0
        self._marked = False

    def insert(
        self,
        model: type[Model],
        names: Sequence[str],
        rows: Iterable[tuple],
        *,
        once_seen: Mapping[str, Any] | None = None,
        **shared: Any,
    ) -> list[int]:
        """Stage rows as `bulk.insert_rows` takes them, and return their ids in order.

        The model's `study` must have no database constraint. The values in `once_seen` are given
        to the rows as they join the study.
        """
        rest = iter(rows)
        if (first := next(rest, None)) is None:
            return []
        self._mark()
        ids = _insert(model, names, chain([first], rest), self.staging_id, shared)
        self.update_ids(model, ids, study_id=self.study.pk, **once_seen or {})
        return ids

    def insert_items(self, names: Sequence[str], rows: Iterable[tuple], **shared: Any) -> list[int]:
        """Stage real items, as `insert` does."""
        wanted = {"target": self.study.overlap}
        if self.study.unseen:
            return self.insert_directly(Item, names, rows, **wanted, **shared)
        # Wanting no answers yet, they stay out of the index that dealing uses: it is slow to write.
        return self.insert(Item, names, rows, once_seen=wanted, target=0, **shared)

    def insert_directly(
        self, model: type[Model], names: Sequence[str], rows: Iterable[tuple], **shared: Any
    ) -> list[int]:
        """Store rows in an unseen study without staging them: it all goes if the edit fails."""
        return _insert(model, names, rows, self.study.pk, shared)

    def with_staged(self, model: type[Model]) -> QuerySet:
        """The study's rows together with those that this edit has staged so far."""
        return model._base_manager.filter(study__in=[self.study.pk, self.staging_id])

    def update(self, rows: QuerySet, **values: Any) -> int:
        """Give JSON `values` to the rows that the query finds now. Returns how many they are."""
        ids = bulk.ids_of(rows)
        self.update_ids(rows.model, ids, **values)
        return len(ids)

    def update_ids(self, model: type[Model], ids: Sequence[int], **values: Any) -> None:
        """Give JSON `values` to the rows with these ids."""
        self.for_batches(_update, ids, model._meta.label, values)

    def update_column(self, model: type[Model], name: str, rows: Sequence[tuple[Any, int]]) -> None:
        """Set one column from (value, id) rows, as `bulk.update_column` takes them."""
        self.for_batches(_update_column, rows, model._meta.label, name)

    def delete(self, rows: QuerySet) -> int:
        """Delete the rows that the query finds now; delete what refers to them first."""
        ids = bulk.ids_of(rows)
        self.for_batches(_delete, ids, rows.model._meta.label)
        return len(ids)

    def for_batches(
        self, function: Callable[[Any, *Ts], object], rows: Sequence, *arguments: *Ts
    ) -> None:
        """Have `function(batch, *arguments)` called for each batch of `rows`, as `later` does."""
        for batch in batches(rows, ROWS_PER_STEP):
            self.later(function, batch, *arguments)
        self._rows += len(rows)

    def later(self, function: Callable[[*Ts], object], *arguments: *Ts) -> None:
        """Have a module's `function(*arguments)` called exactly once, after the earlier steps.

        The arguments are JSON. It runs in a transaction, so it must be quick, and must not refuse.
        """
        self._steps.append((name_of(function), bulk.as_json(arguments)))

    def at_commit(self, function: Callable[[], object]) -> None:
        """Call a quick `function` in the committing transaction. If it raises, nothing changes."""
        self._at_commit.append(function)

    def set(self, **values: Any) -> None:
        """Change fields of the study: at once on this instance, and in the database at commit."""
        for name, value in values.items():
            setattr(self.study, name, value)
        self._fields |= values.keys()

    def record(self, **facts: Unpack[Provenance]) -> None:
        """Add to the record of how the stimuli were made."""
        self.set(provenance={**self.study.provenance, **facts})

    def _mark(self) -> None:
        if not self._marked:
            with short_transaction():
                UnfinishedEdit.objects.create(study=self.study)
            self._marked = True

    def _commit(self) -> None:
        large = self._rows > ROWS_AT_COMMIT
        if large:
            self._mark()
            names, owner = ["function", "arguments"], self.study.pk
            bulk.in_pieces(
                self._steps, lambda some: bulk.insert_rows(EditStep, names, some, edit_id=owner), 4
            )
        marker = UnfinishedEdit.objects.filter(study=self.study)
        with short_transaction():
            self.run.commit(self.result)
            self.study.save(update_fields=self._fields)
            for function in self._at_commit:
                function()
            if large:
                marker.update(committed=True)
            else:
                _take_steps(self._steps)
                bulk.delete_rows(marker)
            Study.with_unseen.filter(pk=self.study.pk).update(edits=F("edits") + 1)
            self.study.touch()


@contextmanager
def editing(study: Study, run: Run | None = None) -> Iterator[Edit]:
    """Prepare an edit in the block, and commit it at the end, which is `run`'s commit point.

    A block inside another joins the outer edit. Do not open a transaction around it, which would
    make one long transaction of the short ones.
    """
    if (outer := _open.get()) and outer.study.pk == study.pk:
        yield outer
        return
    with settled(study, FOR_EVER if run else PATIENCE_SECONDS):
        edit = Edit(study, run or Run())
        token = _open.set(edit)
        try:
            try:
                yield edit
            finally:
                _open.reset(token)
            edit._commit()
        except BaseException:
            if not connection.needs_rollback:
                with suppress(DatabaseError):  # then it is left to `unseen.clear_leftovers`
                    finish_abandoned(study.pk)
                    study.refresh_from_db()
            raise
        edit.run.progress(0.95, "Saving")
        finish_abandoned(study.pk)
        study.refresh_from_db(fields=["revision"])


@contextmanager
def settled(study: Study, patience: float = PATIENCE_SECONDS) -> Iterator[None]:
    """Hold the study's lock, with no edit half done, and with `study` read afresh."""
    with ExitStack() as stack:
        try:
            stack.enter_context(study_lock(study.pk, patience=0))
        except StudyBusy:
            if patience != FOR_EVER:
                require_idle(study)  # a job takes too long to wait for
            stack.enter_context(study_lock(study.pk, patience))
        finish_abandoned(study.pk)
        if not Study.with_unseen.filter(pk=study.pk, unseen=study.unseen).exists():
            raise InputError("The study has been deleted.")
        study.refresh_from_db()
        yield


def finish_abandoned(study_id: int) -> None:
    """Complete the study's unfinished edit if it was committed, else drop it. Hold its lock."""
    marker = UnfinishedEdit.objects.filter(study=study_id)
    if not (edit := marker.first()):
        return
    if edit.committed:
        bulk.in_pieces(bulk.ids_of(edit.steps.all()), _take_stored_steps, 1)
        with short_transaction():
            Study.with_unseen.get(pk=study_id).touch()
    else:
        for relation in Study._meta.related_objects:
            if not getattr(relation.field, "db_constraint", True):
                staged = {relation.field.name: -study_id}
                bulk.delete_in_pieces(relation.field.model._base_manager.filter(**staged))
    bulk.delete_in_pieces(marker)


def _take_stored_steps(ids: list[int]) -> None:
    steps = EditStep.objects.filter(pk__in=ids).order_by("pk")
    _take_steps(list(steps.values_list("function", "arguments")))
    bulk.delete_ids(EditStep, ids)


def _take_steps(steps: Iterable[tuple[str, str]]) -> None:
    for function, arguments in steps:
        function_named(function)(*orjson.loads(arguments))


def _insert(
    model: type[Model], names: Sequence[str], rows: Iterable[tuple], study_id: int, shared: Any
) -> list[int]:
    newest = model._base_manager.aggregate(newest=Max("pk", default=0))["newest"]
    bulk.insert_in_pieces(model, names, rows, study_id=study_id, **shared)
    return bulk.ids_of(model._base_manager.filter(study=study_id, pk__gt=newest))


def _update(ids: list[int], model: str, values: dict[str, Any]) -> None:
    bulk.update_ids(apps.get_model(model), ids, values)


def _update_column(rows: list[tuple[Any, int]], model: str, name: str) -> None:
    bulk.update_column(apps.get_model(model), name, rows)


def _delete(ids: list[int], model: str) -> None:
    bulk.delete_ids(apps.get_model(model), ids)
