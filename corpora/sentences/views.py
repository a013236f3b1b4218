"""The page that compares two sentences."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.models import Role
from common.forms import cleaned
from common.side_process import warm_up
from corpora import side_calls
from corpora.access import corpus_view
from corpora.models import Corpus
from corpora.sentences import actions
from phraselab.errors import InputError

EXAMPLES = [
    ("He went into the room", "She entered the house"),
    ("We must reduce the cost", "We need to cut spending"),
    ("The people chose the government", "The government chose the people"),
]


class TextField(forms.CharField):
    def __init__(self, label: str) -> None:
        super().__init__(label=label, max_length=actions.LONGEST_TEXT)

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            actions.check_length(value[: actions.LONGEST_TEXT])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class PairForm(forms.Form):
    left = TextField("One sentence")
    right = TextField("Another")


@require_safe
@corpus_view()
def compare(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    """The page that takes two texts and shows how similar they are."""
    form = PairForm(request.GET if {"left", "right"} & request.GET.keys() else None)
    indexed, result = actions.is_indexed(corpus), None
    if indexed and form.is_valid():
        result = actions.compare_pair(corpus=corpus, **form.cleaned_data)
    else:
        warm_up(side_calls.load_sentence_measures)
    editable = Corpus.objects.visible_to(request.user, Role.EDITOR).filter(pk=corpus.pk)
    context = {
        "corpus": corpus,
        "form": form,
        "indexed": indexed,
        "may_index": not indexed and editable.exists(),
        "result": result,
        "texts": [result["left"], result["right"]] if result else [],
        "examples": EXAMPLES,
    }
    return render(request, "corpora/sentences/compare.html", context)


@require_POST
@corpus_view(Role.EDITOR)
def index(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    """Start building the sentence index; the pair that was sent is compared afterwards."""
    pair = cleaned(PairForm, request)
    return redirect(actions.start_indexing(corpus=corpus, user=request.user, then=pair))
