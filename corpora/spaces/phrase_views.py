"""The page on which a researcher types a phrase, scores a list or trains a prediction."""

from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from accounts.models import Role
from common.table_upload import upload_step
from corpora.access import corpus_view
from corpora.models import Corpus
from corpora.spaces import actions, files, score_sets
from corpora.spaces.views import about
from phraselab.errors import InputError
from phraselab.semantics.measures import (
    COMPOSITIONS,
    CUES,
    LABELS,
    MEANINGS,
    PREDICTORS,
    WHOLE_NUMBERS,
)


@corpus_view()
def phrase(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    """The page that looks up a phrase, and takes lists to score or to train on."""
    context = about(request, corpus)
    uploads = {
        "listed": ([score_sets.PHRASE], actions.start_scoring),
        "judged": (score_sets.FIELDS, actions.add_scores),
    }
    for prefix, (fields, start) in uploads.items():
        step = context[prefix] = upload_step(request, fields, prefix=prefix)
        if step.table is not None:
            try:
                job = start(corpus=corpus, user=request.user, table=step.table)
            except InputError as error:
                step.fail(error)
            else:
                step.finish()
                return redirect(job)

    context["text"] = text = request.GET.get("q", "").strip()
    if text and context["space"]:
        try:
            context |= _laid_out(actions.look_up(corpus=corpus, user=request.user, text=text))
        except InputError as error:
            context["error"] = str(error)
    token = request.GET.get("scored", "")
    context["scored"] = token if len(token) == 32 and set(token) <= set("0123456789abcdef") else ""
    context["score_sets"] = score_sets.visible_sets(corpus, request.user)
    context["examples"] = _examples(corpus)
    return render(request, "corpora/spaces/phrase.html", context)


def _laid_out(found: dict[str, Any]) -> dict[str, Any]:
    values = {predictor["name"]: predictor for predictor in found["predictors"]}
    return {
        "found": found,
        "words": [found["adjective"], found["noun"]],
        "word_measures": [
            values[name]
            | {"label": LABELS[name], "meaning": MEANINGS[name], "whole": name in WHOLE_NUMBERS}
            for name in PREDICTORS
            if name in MEANINGS
        ],
        "cues": [(label, MEANINGS[cue]) for cue, label in CUES.items()],
        "compositions": [
            {
                "model": model,
                "title": title,
                "measures": [
                    values[f"{cue}_{model}"] | {"label": label} for cue, label in CUES.items()
                ],
                "neighbours": found["neighbours"].get(model, []),
            }
            for model, title in COMPOSITIONS.items()
        ],
    }


def _examples(corpus: Corpus) -> list[str]:
    """Pairs of common words to start from. The very commonest adjectives say little."""
    adjectives, nouns = (corpus.summary.get(name, [])[-4:] for name in ("adjectives", "nouns"))
    pairs = zip(adjectives, nouns, strict=False)
    order = corpus.phrase_reader.order
    return [" ".join(order.arrange(a["text"], a["text"], n["text"])) for a, n in pairs]


@require_GET
@corpus_view()
def download_scored(request: HttpRequest, corpus: Corpus, token: str) -> FileResponse:
    """Send a list of phrases with their predictors."""
    return files.scored_file(corpus, token)


@require_POST
@corpus_view(Role.EDITOR)
def train(request: HttpRequest, corpus: Corpus, key: str) -> HttpResponse:
    """Start training a prediction on a set of scores."""
    return redirect(actions.start_training(corpus=corpus, user=request.user, name=key))


@require_POST
@corpus_view(Role.EDITOR)
def remove_scores(request: HttpRequest, corpus: Corpus, key: str) -> HttpResponse:
    """Remove an uploaded set of scores."""
    actions.remove_scores(corpus=corpus, user=request.user, name=key)
    return redirect("corpus-phrase", corpus.name)
