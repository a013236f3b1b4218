"""Whole studies that nobody sees while they are built or removed, in short transactions."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from django.db import DatabaseError, connection

from common.writers import short_transaction
from corpora.spaces.score_sets import delete_scores_of
from experiments.lifecycle.studies import create_study
from experiments.models import Study, UnfinishedEdit
from experiments.storage.bulk import delete_in_pieces, delete_rows
from experiments.storage.edits import finish_abandoned
from experiments.storage.locks import StudyBusy, study_lock
from jobs.run import Run


@contextmanager
def building(run: Run | None = None, result: Any = None, **fields: Any) -> Iterator[Study]:
    """A new study, as `create_study` makes it, that is first seen when the block has ended.

    That is `run`'s commit point, with `result`. Fill it through `bulk.insert_in_pieces` or edits.
    If the block fails, the study is removed.
    """
    for leftover in Study.with_unseen.filter(unseen=True, slug=fields["slug"]):
        _clear(leftover.pk)
    with ExitStack() as stack:
        with short_transaction():  # locked before `clear_leftovers` can find it
            study = create_study(unseen=True, **fields)
            stack.enter_context(study_lock(study.pk))
        try:
            yield study
            with short_transaction():
                (run or Run()).commit(result)
                Study.with_unseen.filter(pk=study.pk).update(unseen=False)
            study.unseen = False
        except BaseException:
            if not connection.needs_rollback:
                with suppress(DatabaseError):  # then it is left to `clear_leftovers`
                    remove_unseen(study.pk)
            raise


def remove_unseen(study_id: int) -> None:
    """Delete an unseen study with its rows, team and files. Hold its lock."""
    rows = Study.with_unseen.filter(pk=study_id, unseen=True)
    if not (study := rows.first()):
        return
    finish_abandoned(study_id)
    shutil.rmtree(study.folder, ignore_errors=True)
    delete_scores_of(study.team_id)
    for relation in Study._meta.related_objects:
        if relation.one_to_many:
            field = relation.field
            delete_in_pieces(field.model._base_manager.filter(**{field.name: study_id}))
    with short_transaction():
        delete_rows(rows)
        study.team.delete()


def clear_leftovers() -> None:
    """Deal with what killed processes left: unseen studies and unfinished edits."""
    unseen = Study.with_unseen.filter(unseen=True).values_list("pk", flat=True)
    for study_id in {*unseen, *UnfinishedEdit.objects.values_list("pk", flat=True)}:
        _clear(study_id)


def _clear(study_id: int) -> None:
    with suppress(StudyBusy), study_lock(study_id, patience=0):
        finish_abandoned(study_id)
        remove_unseen(study_id)
