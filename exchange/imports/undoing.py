"""Taking an import out of its study again, with the people and items that only it had."""

from typing import Any

from django.db.models import Exists, OuterRef, Subquery
from orjson import loads

from accounts.teams import log_change
from common.phrasing import counted
from exchange.imports.people import require_unchanged
from exchange.imports.records import KEPT, publish, review_flags, standing_import
from experiments.design.materials import remove_items
from experiments.design.own_columns import forget_item_columns
from experiments.models import Study
from experiments.storage.bulk import delete_rows
from experiments.storage.edits import Edit, editing
from experiments.storage.streaming import raw, stream
from jobs.run import Run
from judgments.imported import Import
from judgments.model_answers import ModelAnswer
from judgments.models import Annotator, Answer
from judgments.outside_answers import ItemCounts, Tallies, count_on_items, count_on_people
from phraselab.tables.cells import Memo
from phraselab.tables.memory import without_cycle_collection


@without_cycle_collection()
def undo_import(
    *, study: Study, number: int, user: Any = None, run: Run | None = None
) -> dict[str, Any]:
    """Remove the answers that an import added. Its record stays, marked as undone."""
    with editing(study, run) as edit:
        if run:
            run.progress(0.1, "Finding the answers")
        record = standing_import(study, number)
        removal = Removal(edit, record)
        removal.hide()
        answers = removal.delete()
        forget_item_columns(edit, record.options.get(KEPT, []), removal.staying)
        edit.later(review_flags, study.pk)
        summary = f"Undid {record}, removing {counted(answers, 'answer')}"
        edit.at_commit(lambda: log_change(study.team, user, summary))
        later = study.imports.filter(state=Import.State.IMPORTED, number__gt=number)
        notes = [
            f"Any of them that {each} also had were skipped then. Import that file again to "
            "have them back."
            for each in later
            if each.pk in removal.other_imports
        ]
        if lost := removal.models_lose:
            notes.append(f"With its items went {counted(lost, 'answer')} that models gave to them.")
        edit.result = {"summary": f"{summary}.", "removed": answers, "notes": notes}
    return edit.result


class Removal:
    """The steps by which an edit takes an import away: first `hide`, then `delete`."""

    def __init__(self, edit: Edit, record: Import) -> None:
        self.edit, self.record = edit, record
        self.staying = edit.study.items.all()
        self.models_lose = 0  # answers to the items that go
        others = Answer.objects.filter(annotator=OuterRef("pk")).exclude(imported=record)
        people = Annotator.objects.filter(study=edit.study, imported=record)
        # Somebody who has answers in another import stays, as one of its people.
        self.heirs = dict(people.values_list("pk", Subquery(others.values("imported")[:1])))
        self.leaving = {pk for pk, heir in self.heirs.items() if heir is None}
        self.other_imports = set(self.heirs.values())

    def hide(self, successor: Import | None = None) -> None:
        """Make its answers vanish at once, and those of a `successor` appear."""
        for heir in filter(None, self.other_imports):
            staying = [pk for pk, each in self.heirs.items() if each == heir]
            self.edit.update_ids(Annotator, staying, imported_id=heir)
        self.edit.later(publish, successor.pk if successor else None, self.record.pk)

    def delete(self) -> int:
        """Uncount the answers, and delete them with what only they needed. Returns how many."""
        edit, study = self.edit, self.edit.study
        answers = Answer.objects.filter(study=study, imported=self.record)
        tallies, counts = self._count()
        edit.for_batches(count_on_people, tallies.changes({}, sign=-1))
        removed = edit.delete(answers) + edit.delete(
            ModelAnswer.objects.filter(imported=self.record)
        )
        edit.for_batches(_delete_people, sorted(self.leaving))
        # An item outlives its import while other answers need it, and goes with the last of them.
        undone = study.imports.filter(state=Import.State.UNDONE).values_list("number", flat=True)
        needed = Answer._base_manager.filter(item=OuterRef("pk")).exclude(imported=self.record)
        theirs = study.items.filter(import_number__in=[self.record.number, *undone])
        unneeded = theirs.exclude(Exists(needed))
        self.models_lose = ModelAnswer.objects.filter(study=study, item__in=unneeded).count()
        self.staying = study.items.exclude(pk__in=unneeded)
        remove_items(edit, unneeded)
        for change in counts.changes(sign=-1):
            edit.for_batches(count_on_items, *change)
        return removed

    def _count(self) -> tuple[Tallies, ItemCounts]:
        """What the answers added to the people who stay, and to the items."""
        study, indexes = self.edit.study, Memo(loads)
        tallies, counts = Tallies(study), ItemCounts()
        excluded, seen = dict(study.annotators.values_list("pk", "excluded")), set()
        fields = ("annotator", "item", "gold", "rejected", "response_ms", "impossible_time")
        answers = Answer.objects.filter(study=study, imported=self.record)
        items, orders = [], []
        for row in stream(answers.values_list(*fields, raw("order"), raw("choice"))):
            who, item, gold, rejected, response_ms, impossible, order, choice = row
            seen.add(who)
            if not (gold or rejected or excluded[who]):
                items.append(item)
                orders.append(indexes[order])
            if who not in self.leaving:
                tallies.count(who, item, indexes[order], indexes[choice], response_ms, rejected)
                tallies.people[who].person.impossible_times += impossible
        counts.count(items, orders)
        require_unchanged(self.edit, {who: excluded[who] for who in seen})
        return tallies, counts


def _delete_people(ids: list[int]) -> None:
    delete_rows(Annotator._base_manager.filter(pk__in=ids))
