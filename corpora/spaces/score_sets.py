"""Phrase scores that predictions can be trained on: an uploaded table's or a study's.

They are files in the corpus's folder, since studies live in an app above this one.
"""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import orjson
from django.http import Http404

from accounts.models import Role, Team
from corpora.models import Corpus
from corpora.spaces.files import read_record, space_summary, write_record
from phraselab.tables import Table
from phraselab.tables.mapping import Field

Judged = tuple[str, float, float | None]  # phrase, score, times shown
PHRASE = Field("phrase", "Phrase", aliases=["item"], position=0)
FIELDS = [
    PHRASE,
    Field("score", "Score", help_text="On any scale."),
    Field("shown", "Times shown", required=False, help_text="More answers count for more."),
]


def judged_rows(table: Table) -> list[Judged]:
    """From a table under the names of FIELDS. Rows without a score are left out."""
    shown = table.numbers("shown") if table.has("shown") else [None] * len(table)
    rows = zip(table.text("phrase"), table.numbers("score"), shown, strict=True)
    return [row for row in rows if row[0] and row[1] is not None]


def folder_of(corpus: Corpus, name: str) -> Path:
    return corpus.folder / "scores" / name


def save_scores(
    corpus: Corpus,
    name: str,
    title: str,
    rows: Iterable[Judged],
    team_id: int | None = None,
    simulated: bool = False,
) -> None:
    """Only members of the team, by default the corpus's, can use them or see that they exist."""
    rows = list(rows)
    stamp = hashlib.sha256(orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY)).hexdigest()
    write_record(folder_of(corpus, name) / "rows.json", rows)
    about = {"name": name, "title": title, "phrases": len(rows), "simulated": simulated}
    about |= {"team_id": team_id or corpus.team_id, "stamp": stamp}
    write_record(folder_of(corpus, name) / "about.json", about)


def delete_scores(corpus: Corpus, name: str) -> None:
    shutil.rmtree(folder_of(corpus, name), ignore_errors=True)


def visible_sets(corpus: Corpus, user: Any) -> list[dict[str, Any]]:
    """`trained` is true if a model fits the present space; `outdated`, if scores changed since."""
    sets = list(filter(None, map(read_record, (corpus.folder / "scores").glob("*/about.json"))))
    if not sets:
        return []
    teams = Team.objects.open_to(user, Role.VIEWER).filter(pk__in=[s["team_id"] for s in sets])
    allowed = set(teams.values_list("pk", flat=True))
    built_at = (space_summary(corpus) or {}).get("built_at")
    for about in sets:
        model = read_record(folder_of(corpus, about["name"]) / "trained.json")
        about["trained"] = bool(model) and model["built_at"] == built_at
        about["outdated"] = about["trained"] and model["stamp"] != about["stamp"]
        about["uploaded"] = about["team_id"] == corpus.team_id
    return sorted((s for s in sets if s["team_id"] in allowed), key=lambda s: s["title"])


def find_set(corpus: Corpus, user: Any, name: str) -> dict[str, Any]:
    for about in visible_sets(corpus, user):
        if about["name"] == name:
            return about
    raise Http404
