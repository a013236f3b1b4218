"""Scored phrases that a corpus's predictions can be trained on, each set open to one team."""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import orjson
from django.http import Http404

from accounts.models import Role, Team
from common.writers import short_transaction
from corpora.models import Corpus, ScoreSet
from corpora.spaces.files import space_summary, write_record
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
    """The phrases and scores of a table with the columns of FIELDS, without unscored rows."""
    shown = table.numbers("shown") if table.has("shown") else [None] * len(table)
    rows = zip(table.text("phrase"), table.numbers("score"), shown, strict=True)
    return [row for row in rows if row[0] and row[1] is not None]


def folder_of(corpus: Corpus, name: str) -> Path:
    """Where a set's phrases and its model are kept."""
    return corpus.folder / "scores" / name


def save_scores(
    corpus: Corpus,
    name: str,
    title: str,
    rows: Iterable[Judged],
    team_id: int | None = None,
    simulated: bool = False,
) -> None:
    """Store a set of scored phrases, or replace the one of this name.

    Only members of the team, by default the corpus's, can use it or see that it exists.
    """
    rows = list(rows)
    stamp = hashlib.sha256(orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY)).hexdigest()
    about = {"title": title, "phrases": len(rows), "simulated": simulated, "stamp": stamp}
    about["team_id"] = team_id or corpus.team_id
    write_record(folder_of(corpus, name) / "rows.json", rows)
    if not corpus.score_sets.filter(name=name, **about).exists():
        with short_transaction():
            corpus.score_sets.update_or_create(name=name, defaults=about)


def delete_scores(corpus: Corpus, name: str) -> None:
    """Remove a set with its model, if there is one of that name."""
    corpus.score_sets.filter(name=name).delete()
    shutil.rmtree(folder_of(corpus, name), ignore_errors=True)


def delete_scores_of(team_id: int) -> None:
    """Remove every set that belongs to a team, from whichever corpus."""
    for scores in list(ScoreSet.objects.filter(team=team_id).select_related("corpus")):
        delete_scores(scores.corpus, scores.name)


def visible_sets(corpus: Corpus, user: Any) -> list[dict[str, Any]]:
    """The corpus's sets of scores that the user may see.

    `trained` is true if a model fits the present space; `outdated`, if the scores changed since.
    """
    teams = Team.objects.open_to(user, Role.VIEWER)
    shown = ("name", "title", "phrases", "simulated", "team_id")
    built_at = (space_summary(corpus) or {}).get("built_at")
    return [
        {name: getattr(scores, name) for name in shown}
        | {
            "trained": (trained := scores.trained_space == built_at),
            "outdated": trained and scores.trained_stamp != scores.stamp,
            "uploaded": scores.team_id == corpus.team_id,
        }
        for scores in corpus.score_sets.filter(team__in=teams)
    ]


def find_set(corpus: Corpus, user: Any, name: str) -> dict[str, Any]:
    """One of `visible_sets`, by name."""
    for about in visible_sets(corpus, user):
        if about["name"] == name:
            return about
    raise Http404
