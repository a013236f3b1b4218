"""What the tasks' own sentences share: the items that were judged or lost, and the corpus."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from common.phrasing import counted
from corpora.models import Corpus
from experiments.changes import real_items
from experiments.design.materials import struck_count
from experiments.models import Item, Kind, State, Study
from judgments.models import Answer
from phraselab.corpus.settings import BUILT_IN

# The counter is quick, but leaves out the answers of people who were excluded.
_ANSWERED = Q(answered__gt=0) | Exists(Answer.objects.filter(item=OuterRef("pk")))


def judged_items(study: Study) -> QuerySet[Item]:
    """The real items that anyone answered, whether or not they have since been withdrawn."""
    return study.items.filter(_ANSWERED, kind=Kind.REAL)


def describe_losses(study: Study, material: str, item: str) -> list[str]:
    """What was prepared but struck out, withdrawn or never answered."""
    sentences = []
    if struck := struck_count(study):
        sentences.append(f"Before collection we struck out {counted(struck, material)}.")
    if withdrawn := study.provenance.get("withdrawn"):
        sentences.append(
            f"During collection we withdrew {counted(withdrawn, material)}, "
            "and kept the judgments already given."
        )
    if waiting := real_items(study).filter(~_ANSWERED).count():
        when = "When collection ended" if study.state == State.CLOSED else "At this analysis"
        sentences.append(f"{when}, {counted(waiting, f'further {item}')} had not been judged.")
    return sentences


def describe_corpora(study: Study) -> list[str]:
    """The study's corpus, and the one that its stimuli came from if that was another."""
    made = study.provenance.get("generated", {})
    source = Corpus.objects.filter(name=made.get("corpus"), tokens=made.get("corpus_tokens"))
    corpora = dict.fromkeys(filter(None, [source.first(), study.corpus]))
    return [
        f"The corpus {corpus.name} has {counted(corpus.tokens, 'token')}; {_tagging(corpus)}."
        for corpus in corpora
    ]


def _tagging(corpus: Corpus) -> str:
    if not corpus.summary.get("tagged_here"):
        return "we used the tags and lemmas that came with it"
    name = corpus.reading.get("tagger", BUILT_IN)
    tagger = "Phraselab's built-in English tagger" if name == BUILT_IN else f"spaCy's {name}"
    part = "its plain text" if len(corpus.summary["formats"]) > 1 else "it"
    return f"{part} was tagged and lemmatised by {tagger}"
