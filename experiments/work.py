"""The steps that read a corpus. They load NumPy, so only workers and commands import this."""

from typing import Any

from corpora import phrases_work
from corpora.models import Corpus
from corpora.sentences import work as sentences_work
from corpora.work import open_store
from experiments.bulk import delete_rows
from experiments.candidates import clear_sets, replace_sets, shown_sets, store_sentences
from experiments.editing import Outcome, changing, counted, require_editable
from experiments.generation import corpus_of
from experiments.gold import add_gold, make_known_items
from experiments.items import real_items, replace_phrases
from experiments.methods import own_methods
from experiments.models import Gold, Study
from experiments.predictors import own_predictors
from experiments.task_types.rank_two import as_gold
from experiments.words import sensitive_words, store_word_lists, struck_words
from jobs.run import Run
from phraselab.design.candidate_sets import LARGEST_POOL
from phraselab.design.gold_sentences import propose_gold
from phraselab.design.phrase_settings import PhraseSettings
from phraselab.design.sentence_pool import select_pool
from phraselab.errors import InputError


def make_word_lists(run: Run, study: Study, *, adjectives: int, nouns: int) -> Outcome:
    settings = _phrase_settings(study, adjectives=adjectives, nouns=nouns)
    lists = phrases_work.word_lists(run, corpus_of(study), settings)
    with changing(study):
        count = store_word_lists(study, lists)
    return Outcome(f"Listed {counted(count, 'word')}.", count, lists["notes"])


def generate_phrases(
    run: Run, study: Study, *, count: int, adjectives: int, nouns: int, veto: list[str]
) -> Outcome:
    corpus, others = corpus_of(study), list(Corpus.objects.filter(name__in=veto))
    if len(others) < len(set(veto)):
        raise InputError("One of the veto corpora has been deleted.")
    settings = _phrase_settings(study, count=count, adjectives=adjectives, nouns=nouns)
    made = phrases_work.generate(run.within(0, 0.7), corpus, settings, others)
    expected = {phrase["phrase"]: phrase["expected_count"] for phrase in made["phrases"]}
    run.progress(0.7, "Pairing the phrases")
    with changing(study):
        require_editable(study)
        store_word_lists(study, made)
        notes = [*made["notes"], *replace_phrases(study, expected)]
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
            "notes": made["notes"],
        }
        study.record(generated=generated, own_predictors=[])
    return Outcome(f"Generated {counted(len(expected), 'phrase')}.", len(expected), notes)


def propose_gold_phrases(run: Run, study: Study, *, count: int) -> Outcome:
    avoid = [*struck_words(study), *study.gold.values_list("text", flat=True)]
    avoid += study.stimuli.values_list("text", flat=True)
    made = phrases_work.propose_gold(
        run, corpus_of(study), count, study.seed, avoid, sensitive_words(study)
    )
    gold = [
        Gold(text=each["phrase"], label=each["label"], approved=False, origin=Gold.Origin.PROPOSED)
        for each in made["proposals"]
    ]
    outcome = add_gold(study=study, gold=gold)
    outcome.notes += made["notes"]
    return outcome


def propose_register(run: Run, study: Study, *, size: int) -> Outcome:
    study.register = sentences_work.propose_register(run, corpus_of(study), size)
    study.save(update_fields=["register"])
    count = len(study.register)
    return Outcome(f"Proposed a register of {counted(count, 'word')}.", count)


def generate_sets(run: Run, study: Study, *, size: int, keep: float, own_pool: bool) -> Outcome:
    corpus = corpus_of(study)
    texts = study.sentences.order_by("pk").values_list("text", flat=True)
    made = sentences_work.generate(
        run.within(0, 0.95),
        corpus,
        register=study.register or None,
        pool=list(texts.filter(struck=False)) if own_pool else None,
        size=size,
        keep=keep,
        seed=study.seed,
        struck=list(texts.filter(struck=True)),
        own_methods=own_methods(study),
    )
    run.progress(0.95, "Storing the candidate sets")
    with changing(study):
        require_editable(study)
        if not own_pool:
            clear_sets(study)
            delete_rows(study.sentences.filter(struck=False))
            study.register = made.register
            study.save(update_fields=["register"])
        store_sentences(study, made.pool)
        replace_sets(study, made.sets)
        facts = {"size": size, "own_pool": own_pool}
        study.record(generated=made.provenance | facts)
        make_known_items(study)
    count = real_items(study).count()
    summary = f"Made {counted(count, 'candidate set')} from {counted(len(made.pool), 'sentence')}."
    return Outcome(summary, count, made.provenance["notes"])


def propose_paraphrases(run: Run, study: Study, *, count: int) -> Outcome:
    texts = study.sentences.order_by("pk").values_list("text", flat=True)
    pool = list(texts.filter(struck=False)[:LARGEST_POOL])
    known = set(study.gold.values_list("source", flat=True))
    if study.corpus and study.register:  # few sentences can be reworded, so look beyond the pool
        size = min(len(pool) + 20 * (count + len(known)), LARGEST_POOL)
        store, struck = open_store(study.corpus), texts.filter(struck=True)
        pool += select_pool(store, study.register, size, struck, run.progress).sentences
    proposed = propose_gold(shown_sets(study), count + len(known), study.seed, pool)
    gold = [as_gold(each) for each in proposed if each.source not in known][:count]
    if not gold:
        raise InputError("No further sentence can be reworded by rule. Upload paraphrases instead.")
    for each in gold:
        each.approved, each.origin = False, Gold.Origin.PROPOSED
    outcome = add_gold(study=study, gold=gold)
    if len(gold) < count:
        outcome.notes.append("No more can be reworded by rule; you can upload further paraphrases.")
    return outcome


def _phrase_settings(study: Study, **sizes: Any) -> PhraseSettings:
    struck = [
        *struck_words(study),
        *study.stimuli.filter(struck=True).values_list("text", flat=True),
    ]
    return PhraseSettings(seed=study.seed, struck=struck, sensitive=sensitive_words(study), **sizes)
