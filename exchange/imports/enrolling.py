"""Giving every name in a file an annotator: one that the study has, or a new one."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from django.db.models import F, Max

from exchange.imports.people import Known, Namesakes, is_storable, require_unchanged
from exchange.imports.reading import ImportedRows
from experiments.storage.bulk import batches, in_pieces, insert_in_pieces, update_column
from experiments.storage.edits import Edit
from judgments.imported import Import
from judgments.models import Annotator, Answer, Decision, Status, new_pseudonym, new_token


class Enrolment:
    """The people who gave an import's `fresh` rows.

    Those who are `leaving` with a replaced import start afresh, since the corrected file may say
    other things of them. They keep their pseudonym, and what a researcher decided about them.
    """

    def __init__(
        self,
        rows: ImportedRows,
        fresh: Sequence[int],
        known: Mapping[str, Known],
        namesakes: Namesakes,
        leaving: Collection[int],
    ) -> None:
        self.rows, self.namesakes = rows, namesakes
        self.names = Counter(map(rows.names.__getitem__, fresh))  # with their answers
        found = {name: known[name] for name in self.names if name in known}
        self.former = {name: each for name, each in found.items() if each.pk in leaving}
        self.known = {name: each for name, each in found.items() if each.pk not in leaving}
        self.new = [name for name in self.names if name not in self.known]
        # A file that excludes all of a person's rows excludes the person. Otherwise the rows are.
        accepted = {rows.names[row] for row in fresh if not rows.excluded[row]}
        self.readmitted = [
            name
            for name, each in self.known.items()
            if each.excluded and each.decided_by == Decision.Maker.FILE and name in accepted
        ]
        self.by_hand = {
            name: each.excluded
            for name, each in self.former.items()
            if each.decided_by == Decision.Maker.RESEARCHER
        }
        self.excluded = {name for name in self.new if self.by_hand.get(name, name not in accepted)}
        self.excluded |= {n for n, each in self.known.items() if each.excluded} - {*self.readmitted}
        self.ids = {name: each.pk for name, each in self.known.items()}
        self.last_trials: dict[int, int] = {}

    def add(self, edit: Edit, record: Import) -> None:
        """Store the new people, who are unseen until `record` is published."""
        insert_in_pieces(
            Annotator,
            ["pseudonym", "platform_id", "fingerprint", "token", "excluded"],
            (self._annotator(name, record) for name in self.new),
            study_id=edit.study.pk,
            imported_id=record.pk,
            platform="",
            status=Status.COMPLETED,
            decided_by_hand=True,  # their own study's rule has already judged them
        )
        added = Annotator._base_manager.filter(study=edit.study, imported=record).order_by("pk")
        self.ids |= zip(self.new, added.values_list("pk", flat=True), strict=True)
        marked = [n for n in self.new if n in self.excluded and n not in self.by_hand]
        insert_in_pieces(
            Decision,
            ["annotator_id"],
            [(self.ids[name],) for name in marked],
            excluded=True,
            made_by=Decision.Maker.FILE,
            user_id=record.user_id,
            reason=f"Marked as excluded, rejected or tainted in {record.file}",
        )
        edit.for_batches(
            _move_decisions, [(self.former[name].pk, self.ids[name]) for name in self.by_hand]
        )
        self._number_the_trials()
        require_unchanged(edit, {each.pk: each.excluded for each in self.known.values()})

    def _annotator(self, name: str, record: Import) -> tuple:
        """Our own pseudonyms are kept. Other ids are private, and get a pseudonym."""
        free = is_storable(name) and name not in self.namesakes.taken
        pseudonym = name if self.rows.ours and free else new_pseudonym()
        platform_id = name if free else f"{name} ({record.number})"
        if self.rows.ours or not is_storable(name):
            platform_id = ""
        fingerprint = self.namesakes.fingerprints[name]
        return pseudonym, platform_id, fingerprint, new_token(), name in self.excluded

    def _number_the_trials(self) -> None:
        """People who joined here may be answering, so numbers are set aside for their rows."""
        self.last_trials = dict.fromkeys(self.ids.values(), 0)
        imported = [each.pk for each in self.known.values() if each.imported]
        for some in batches(imported):
            answers = Answer.objects.filter(annotator__in=some).values_list("annotator")
            self.last_trials |= answers.annotate(Max("number")).order_by()

        def set_aside(names: list[str]) -> None:
            for name in names:
                person = Annotator.objects.filter(pk=self.ids[name])
                person.update(dealt=F("dealt") + self.names[name])
                for (dealt,) in person.values_list("dealt"):
                    self.last_trials[self.ids[name]] = dealt - self.names[name]

        in_pieces([name for name, each in self.known.items() if not each.imported], set_aside, 20)

    def reconsider_exclusions(self, edit: Edit, record: Import) -> None:
        """Someone of whom earlier files had only rejected work counts once some is accepted."""
        for name in self.readmitted:
            edit.later(_readmit, self.ids[name], record.pk)

    def take_over(self, edit: Edit) -> None:
        """Once the people of a replaced import are deleted, their successors get their names."""
        names = [(self.ids[n], each.pseudonym, each.platform_id) for n, each in self.former.items()]
        edit.for_batches(_rename, names)


def _move_decisions(moves: list[tuple[int, int]]) -> None:
    for old, new in moves:
        Decision.objects.filter(annotator=old).update(annotator=new)


def _readmit(annotator: int, record: int) -> None:
    if Annotator.objects.filter(pk=annotator).update(excluded=False, real_answers=0):
        Answer.objects.filter(annotator=annotator).update(rejected=True)
        reason = f"Has accepted answers in {Import.objects.get(pk=record).file}"
        Decision.objects.create(
            annotator_id=annotator, excluded=False, made_by=Decision.Maker.FILE, reason=reason
        )


def _rename(people: list[tuple[int, str, str]]) -> None:
    update_column(Annotator, "pseudonym", ((pseudonym, pk) for pk, pseudonym, _ in people))
    update_column(Annotator, "platform_id", ((platform_id, pk) for pk, _, platform_id in people))
