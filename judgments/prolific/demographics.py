"""Adding what Prolific knows of people to their details: only the columns asked for, by name."""

from collections.abc import Collection
from typing import Any

from accounts.teams import log_change
from common.phrasing import counted, listed
from experiments.models import Study
from experiments.protocol import Platform
from experiments.storage.bulk import in_pieces
from judgments.models import Annotator, Status
from judgments.prolific.connection import connected, listing_for
from phraselab.errors import InputError
from phraselab.tables import Table, read_table

HEADINGS = {  # our name, and those that Prolific's file may have
    "age": ("Age",),
    "sex": ("Sex",),
    "first language": ("First language", "Language"),
    "fluent languages": ("Fluent languages",),
    "country of residence": ("Country of residence", "Current country of residence"),
    "country of birth": ("Country of birth",),
    "nationality": ("Nationality",),
    "ethnicity": ("Ethnicity simplified", "Ethnicity"),
    "student status": ("Student status",),
    "employment status": ("Employment status",),
}
PREFIX = "Prolific: "
_WITHHELD = ("", "CONSENT_REVOKED", "DATA_EXPIRED")


def import_demographics(*, study: Study, user: Any, wanted: Collection[str]) -> str:
    """Replace what was imported before with these facts. Returns what happened, in a sentence."""
    with connected(study, user) as api:
        path = f"studies/{listing_for(study).remote_id}/demographic-export/"
        file = api.send("POST", path, json={"filters": []}).content
    table = read_table(file, "Prolific's export", header=True)
    columns = {name: found for name in wanted if (found := table.find(*HEADINGS[name]))}
    if not columns:
        raise InputError(f"Prolific's export has no {listed(list(wanted))}.")
    facts = _facts(table, columns)
    people = Annotator.objects.enrolled(study).filter(platform=Platform.PROLIFIC)
    people = people.exclude(status=Status.WITHDRAWN)

    def store(ids: list[str]) -> None:
        for person in people.filter(platform_id__in=ids).select_for_update(of=["self"]):
            own = {key: text for key, text in person.details.items() if not key.startswith(PREFIX)}
            person.details = own | facts[person.platform_id]
            person.save(update_fields=["details"])

    known = [who for who in people.values_list("platform_id", flat=True) if who in facts]
    in_pieces(known, store, first=20)
    study.touch()
    with_facts = counted(sum(bool(facts[who]) for who in known), "annotator")
    done = f"Imported {listed(list(columns))} from Prolific for {with_facts}"
    log_change(study.team, user, done)
    lacking = [name for name in wanted if name not in columns]
    return f"{done}. Its export has no {listed(lacking)}." if lacking else f"{done}."


def _facts(table: Table, columns: dict[str, str]) -> dict[str, dict[str, str]]:
    names = [PREFIX + name for name in columns]
    rows = zip(table.text("Participant id"), *map(table.text, columns.values()), strict=True)
    return {
        who: {name: text for name, text in zip(names, row, strict=True) if text not in _WITHHELD}
        for who, *row in rows
    }
