"""The steps that draw phrases from a corpus. Each imports NumPy only as it runs."""

from typing import Any

from common.phrasing import counted
from corpora.models import Corpus
from experiments.changes import Outcome, require_editable
from experiments.design.generation import corpus_of
from experiments.design.gold import add_proposals
from experiments.design.sensitive import sensitive_words
from experiments.models import Gold, Study
from experiments.provenance import without_files
from experiments.storage.edits import editing
from jobs.run import Run
from phraselab.design.phrase_settings import PhraseSettings
from phraselab.errors import InputError
from tasks.forced_choice.phrases.pairs import replace_phrases
from tasks.forced_choice.phrases.predictors import own_predictors, record_predictors
from tasks.forced_choice.phrases.stimuli import phrases_of
from tasks.forced_choice.phrases.words import store_word_lists, struck_words


def make_word_lists(run: Run, study: Study, *, adjectives: int, nouns: int) -> Outcome:
    """List the corpus's most frequent adjectives and nouns."""
    from corpora import unattested

    with editing(study) as edit:
        settings = _phrase_settings(study, adjectives=adjectives, nouns=nouns)
        lists = unattested.word_lists(run, corpus_of(study), settings)
        count = store_word_lists(edit, lists)
    return Outcome(f"Listed {counted(count, 'word')}.", count, lists["notes"])


def generate_phrases(
    run: Run,
    study: Study,
    *,
    count: int,
    adjectives: int,
    nouns: int,
    veto: list[str],
    seed: int | None = None,
) -> Outcome:
    """Draw unattested phrases in place of the present ones. A `seed` becomes the study's."""
    from corpora import unattested

    corpus, others = corpus_of(study), list(Corpus.objects.filter(name__in=veto))
    if len(others) < len(set(veto)):
        raise InputError("One of the veto corpora has been deleted.")
    with editing(study) as edit:
        require_editable(study)
        edit.set(seed=study.seed if seed is None else seed)
        settings = _phrase_settings(study, count=count, adjectives=adjectives, nouns=nouns)
        made = unattested.generate(run.within(0, 0.7), corpus, settings, others)
        expected = {phrase["phrase"]: phrase["expected_count"] for phrase in made["phrases"]}
        run.progress(0.7, "Pairing the phrases")
        store_word_lists(edit, made)
        notes = [*made["notes"], *replace_phrases(edit, expected)]
        if own_predictors(study):
            notes.append("Upload your own predictors again for the new phrases.")
        generated = {
            "corpus": corpus.name,
            "corpus_tokens": corpus.tokens,
            "count": count,
            "adjectives": adjectives,
            "nouns": nouns,
            "adjectives_listed": len(made["adjectives"]),
            "nouns_listed": len(made["nouns"]),
            "seed": study.seed,
            "veto": veto,
            "available": made["available"],
            "vetoed": made["vetoed"],
            "agreement": made["agreement"],
            "without_forms": made["without_forms"],
            "notes": made["notes"],
        }
        edit.set(provenance=without_files(study.provenance, "phrases", "pairs", "predictors"))
        edit.record(generated=generated)
        record_predictors(edit, [])
    return Outcome(f"Generated {counted(len(expected), 'phrase')}.", len(expected), notes)


def propose_gold_phrases(run: Run, study: Study, count: int) -> Outcome:
    """Propose acceptable and deviant phrases that the study has not had or been offered."""
    from corpora import unattested

    avoid = [*struck_words(study), *study.gold.values_list("text", flat=True)]
    avoid += study.stimuli.values_list("text", flat=True)
    made = unattested.propose_gold(
        run, corpus_of(study), count, study.seed, avoid, sensitive_words(study)
    )
    gold = [
        Gold(text=each["phrase"], label=each["label"], approved=False, origin=Gold.Origin.PROPOSED)
        for each in made["proposals"]
    ]
    outcome = add_proposals(study, gold)
    outcome.notes += made["notes"]
    return outcome


def _phrase_settings(study: Study, **sizes: Any) -> PhraseSettings:
    struck = [
        *struck_words(study),
        *phrases_of(study).filter(struck=True).values_list("text", flat=True),
        *study.gold.filter(approved=True).values_list("text", flat=True),
    ]
    return PhraseSettings(seed=study.seed, struck=struck, sensitive=sensitive_words(study), **sizes)
