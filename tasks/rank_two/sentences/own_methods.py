"""A researcher's own similarity methods, competing with the built-in ones in a rank-two study."""

from heapq import nlargest
from operator import itemgetter

from common.phrasing import counted
from experiments.changes import Outcome, require_editable
from experiments.models import Study
from experiments.storage.bulk import as_json
from experiments.storage.edits import editing
from phraselab.design.candidate_sets import CandidateSet
from phraselab.errors import InputError
from phraselab.semantics.sentences.uploaded import OwnMethod
from tasks.rank_two.models import Method
from tasks.rank_two.sentences.candidates import replace_sets, stored_sets, struck_sentences

PICKS = 2  # as for the built-in measures
REMEMBERED = 25  # enough to choose again after the pool changes


def add_method(*, study: Study, method: OwnMethod) -> Outcome:
    """Add the method's two best candidates to every set. A method of that name is replaced."""
    best = {
        source: nlargest(
            REMEMBERED, [pick for pick in row.items() if pick[0] != source], key=itemgetter(1)
        )
        for source, row in method.scores.items()
    }
    with editing(study) as edit:
        require_editable(study)
        sets = [_without(each, method.name) for each in stored_sets(study.candidates.all())]
        covered = sum(bool(best.get(each.source)) for each in sets)
        if sets and not covered:
            raise InputError(
                "None of the file's sentences is a source in this study. "
                "Download the sentences, and keep their spelling exactly."
            )
        edit.delete(study.own_methods.filter(name=method.name))
        row = (method.name, as_json(best), method.graded)
        edit.insert(Method, ["name", "scores", "graded"], [row])
        struck = struck_sentences(study)
        merged = []
        for each in sets:
            picks = [text for text, _ in best.get(each.source, []) if text not in struck][:PICKS]
            old = zip(each.options, each.methods, strict=True)
            new = [(text, [method.name]) for text in picks]
            merged.append(CandidateSet.merge(each.source, [*old, *new]))
        replace_sets(edit, merged)
    notes = []
    if not sets:
        notes.append("It will take part when the candidate sets are made.")
    elif covered < len(sets):
        notes.append(f"It has no candidates for {counted(len(sets) - covered, 'source')}.")
    return Outcome(f"Added the method “{method.name}”.", covered, notes)


def remove_method(*, study: Study, name: str) -> Outcome:
    """Remove the method, and the candidates that it alone chose."""
    with editing(study) as edit:
        require_editable(study)
        if name not in method_names(study):
            raise InputError("This study has no uploaded method of that name.")
        edit.delete(study.own_methods.filter(name=name))
        sets = [_without(each, name) for each in stored_sets(study.candidates.all())]
        replace_sets(edit, [each for each in sets if len(each.options) >= 2])
    return Outcome(f"Removed the method “{name}”.", 1)


def method_names(study: Study) -> list[str]:
    """The names of the uploaded methods."""
    return list(study.own_methods.order_by("pk").values_list("name", flat=True))


def own_methods(study: Study) -> list[OwnMethod]:
    """The uploaded methods, ready to choose candidates."""
    return [
        OwnMethod(each.name, {text: dict(row) for text, row in each.scores.items()}, each.graded)
        for each in study.own_methods.order_by("pk")
    ]


def _without(each: CandidateSet, name: str) -> CandidateSet:
    """The set as if the method had never chosen."""
    kept = (
        (text, [method for method in methods if method != name])
        for text, methods in zip(each.options, each.methods, strict=True)
        if methods != [name]
    )
    return CandidateSet.merge(each.source, kept)
