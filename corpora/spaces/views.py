"""The pages on a corpus's space and its quality."""

from dataclasses import fields
from datetime import datetime
from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from accounts.access import require_role
from accounts.models import Role
from common.charts import Spec
from common.forms import bound, cleaned
from corpora.access import corpus_view
from corpora.models import Corpus
from corpora.spaces import actions, files
from corpora.spaces.forms import FileForm, SettingsForm
from phraselab.decoding import ENCODINGS
from phraselab.semantics.measures import COMPOSITIONS
from phraselab.semantics.settings import COUNTING, SpaceSettings


def about(request: HttpRequest, corpus: Corpus) -> dict[str, Any]:
    """What all three pages show. Only editors may post to them."""
    role = require_role(
        request.user, corpus.team, Role.EDITOR if request.method == "POST" else Role.VIEWER
    )
    return {
        "corpus": corpus,
        "space": files.space_summary(corpus),
        "job": actions.replacing_job(corpus),
        "encodings": ENCODINGS,
        "can_edit": role >= Role.EDITOR,
    }


@corpus_view()
def space(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    """The page that describes the space, and builds it with other settings."""
    context = about(request, corpus)
    summary = context["space"]
    form = bound(SettingsForm, request, initial=summary and summary["asked"])
    if form.is_valid():
        return redirect(
            actions.start_build(corpus=corpus, user=request.user, settings=form.settings())
        )
    if summary:
        export = files.export_path(corpus, summary)
        context |= {
            "built_at": datetime.fromisoformat(summary["built_at"]),
            "used": _settings_used(summary),
            "export_bytes": export.stat().st_size if export.exists() else 0,
            "trials": [
                trial | {"label": COMPOSITIONS[trial["model"]]}
                for trial in summary["tuning"]
                if trial["chosen"] or not trial["settings"]
            ],
            "tuning_charts": _tuning_charts(summary["tuning"]),
        }
    return render(request, "corpora/spaces/space.html", context | {"form": form})


def _settings_used(summary: dict[str, Any]) -> list[tuple[str, Any]]:
    hidden = ["adjectives", "nouns", "phrases", "columns", "dimensions", "tune"]
    hidden += COUNTING if summary["source"] else ()
    return [
        (setting.metadata["label"], summary["settings"][setting.name])
        for setting in fields(SpaceSettings)
        if setting.name not in hidden
    ]


def _tuning_charts(trials: list[dict[str, Any]]) -> dict[str, Spec]:
    def chart(model: str, setting: str, title: str, **more: Any) -> Spec:
        tried = [t["settings"] | {"cosine": t["cosine"]} for t in trials if t["model"] == model]
        axis = {"type": "quantitative", "scale": {"zero": False}}
        x = axis | {"field": setting, "title": title, "axis": {"tickCount": 5}}
        y = axis | {"field": "cosine", "title": "Mean cosine"}
        mark = {"type": "line", "point": True}
        return {"data": {"values": tried}, "mark": mark, "encoding": {"x": x, "y": y, **more}}

    towards = {"field": "towards", "legend": {"labelExpr": "'Towards the ' + datum.label"}}
    charts = {
        "Tuning of addition": chart("add", "adjective_weight", "Adjective weight in addition"),
        "Tuning of dilation": chart("dil", "stretch", "λ in dilation", color=towards),
    }
    return charts if trials else {}


@require_POST
@corpus_view(Role.EDITOR)
def import_space(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    """Start replacing the space with uploaded vectors."""
    sent = cleaned(FileForm, request)
    return redirect(actions.start_import(corpus=corpus, user=request.user, **sent))


@require_POST
@corpus_view(Role.EDITOR)
def export_space(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    """Start preparing the space's vectors for download."""
    return redirect(actions.start_export(corpus=corpus, user=request.user))


@require_GET
@corpus_view()
def download_space(request: HttpRequest, corpus: Corpus) -> FileResponse:
    """Send the exported vectors."""
    return files.exported_file(corpus)


@corpus_view()
def quality(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    """The page of the space's evaluations, which also takes a new set of judgments."""
    context = about(request, corpus)
    if request.method == "POST":
        sent = cleaned(FileForm, request)
        return redirect(actions.start_evaluation(corpus=corpus, user=request.user, **sent))
    context["evaluations"] = files.evaluations(corpus)
    return render(request, "corpora/spaces/quality.html", context)


@require_POST
@corpus_view(Role.EDITOR)
def remove_evaluation(request: HttpRequest, corpus: Corpus, key: str) -> HttpResponse:
    """Remove an evaluation set."""
    actions.remove_evaluation(corpus=corpus, user=request.user, name=key)
    return redirect("corpus-quality", corpus.name)
