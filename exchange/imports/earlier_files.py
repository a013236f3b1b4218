"""Whether a file is one that was imported before, or a correction of one."""

from exchange.imports.digests import WHOLE, differences
from exchange.imports.options import Unclear
from exchange.imports.people import Namesakes
from exchange.imports.reading import ImportedRows
from judgments.imported import Import


def compare_files(
    rows: ImportedRows, earlier: list[Import], names: Namesakes, told: str, notes: list[str]
) -> str:
    """Ask about a file that looks like a correction. Returns what is known of its people."""
    for record in earlier:
        same = not differences(record.digests, rows.digests)
        if same and (record.file == rows.file or (not told and rows.lasting_ids)):
            notes.append(f"This file has been imported before, as {record}.")
            if told == "new":
                notes.append("If these are other people's answers, give the file another name.")
            return "same"
    for record in earlier:
        differ = differences(record.digests, rows.digests)
        if record.digests.get(WHOLE) == rows.digests[WHOLE]:
            # Unless it is another question of the same rows, the answers would be doubled.
            if differ and not rows.task_columns.isdisjoint(record.columns.values()):
                question = f"{rows.file} was read in another way for {record}. Replace that import?"
                raise Unclear(question, replace=record.number)
        elif WHOLE in record.digests:
            if len(differ) == 1 and not told:
                raise Unclear(
                    f"{rows.file} equals {record} except in its {_part(*differ)}. Does it correct "
                    "that import, or are these other people's answers?",
                    replace=record.number,
                    people="new",
                )
        elif told != "new" and _may_hide_people(record, rows, names):
            raise Unclear(
                f"The people of {record} cannot be matched with those of {rows.file}. Does this "
                "file take that import's place, or are these other people?",
                replace=record.number,
                people="new",
            )
    return told


def _part(name: str) -> str:
    return name if name == "questions" else f"column for “{name}”"


def _may_hide_people(record: Import, rows: ImportedRows, names: Namesakes) -> bool:
    """An import from before there were records kept no digests, and its archive no ids."""
    theirs = [person for person in names.everyone if person.imported == record.pk]
    matched = {person for people in names.people.values() for person in people}
    alike = record.file == rows.file or record.answers == len(rows.answered)
    nameless = not all(person.fingerprint for person in theirs)
    return bool(theirs) and matched.isdisjoint(theirs) and (alike or nameless)
