"""The pages that list, upload, show and remove corpora."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.models import Role
from common.forms import bound
from common.listing import Listing
from common.side_process import warm_up
from corpora import library, side_calls
from corpora.access import corpus_view
from corpora.forms import ReadingForm, UploadForm
from corpora.models import Corpus
from phraselab.errors import InputError

SORTS = {"name": "name", "tokens": "tokens", "added": "created_at"}


def corpus_list(request: HttpRequest) -> HttpResponse:
    """The page of the corpora that the user may see."""
    corpora = Corpus.objects.visible_to(request.user).defer("summary")
    listing = Listing(request, corpora, search=["name"], sorts=SORTS)
    return render(request, "corpora/list.html", {"listing": listing})


def new(request: HttpRequest) -> HttpResponse:
    """The page that uploads a corpus's files."""
    warm_up(side_calls.load_preview)
    form = bound(UploadForm, request)
    if form.is_valid():
        name, files = form.cleaned_data["name"], form.cleaned_data["files"]
        try:
            corpus = library.upload_corpus(
                name=name, files=files, settings=form.settings(), owner=request.user
            )
            return redirect("corpus-preview", corpus.name)
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "corpora/new.html", {"form": form})


@corpus_view(Role.EDITOR, ready=False)
def preview(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    """The page that shows how the uploaded files will be read, and starts the reading."""
    if not library.awaits_confirmation(corpus):
        return redirect(corpus)
    form = bound(ReadingForm, request, initial=corpus.reading)
    if form.is_valid():
        try:
            library.change_reading(corpus=corpus, settings=form.settings())
            if "start" in request.POST:
                return redirect(library.start_reading(corpus=corpus, user=request.user))
            return redirect("corpus-preview", corpus.name)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"form": form, "preview": library.preview_upload(corpus)}
    return render(request, "corpora/preview.html", context | _about(request, corpus))


@corpus_view(Role.VIEWER, ready=False)
def detail(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    """A corpus's own page."""
    context = {"job": library.adding_job(corpus), "waiting": library.awaits_confirmation(corpus)}
    return render(request, "corpora/detail.html", context | _about(request, corpus))


@require_POST
@corpus_view(Role.OWNER, ready=False)
def remove(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    """Remove a corpus, or say why that cannot be done."""
    try:
        library.remove_corpus(corpus=corpus)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(corpus)
    messages.success(request, f"Removed the corpus {corpus}.")
    return redirect("corpus-list")


def _about(request: HttpRequest, corpus: Corpus) -> dict[str, Any]:
    role = corpus.team.role_of(request.user) or Role.VIEWER
    return {"corpus": corpus, "can_edit": role >= Role.EDITOR, "can_remove": role >= Role.OWNER}
