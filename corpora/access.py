"""Finds the corpus that a page or API address names, and checks the user's role."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from rest_framework.generics import GenericAPIView

from accounts.access import get_shared
from accounts.models import Role
from corpora.library import require_ready
from corpora.models import Corpus

View = Callable[..., HttpResponseBase]


def corpus_view(role: Role = Role.VIEWER, *, ready: bool = True) -> Callable[[View], View]:
    """A view decorator that checks the role, and passes `corpus` in place of the URL's `name`.

    Until the corpus is read, its pages lead to its overview.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, name: str, **arguments: Any) -> HttpResponseBase:
            corpus = get_shared(request.user, Corpus, role, name=name)
            if ready and not corpus.ready:
                return redirect(corpus)
            return view(request, corpus, **arguments)

        return checked

    return decorate


class CorpusAPIView(GenericAPIView):
    """For URLs under corpora/<slug:name>/."""

    def corpus(self, role: Role = Role.VIEWER, *, ready: bool = True) -> Corpus:
        corpus = get_shared(self.request.user, Corpus, role, name=self.kwargs["name"])
        return require_ready(corpus) if ready else corpus
