"""The steps that read a corpus. They load NumPy, so only workers and commands import this."""

from typing import Any

from corpora import phrases_work
from corpora.models import Corpus
from corpora.sentences import work as sentences_work
from corpora.work import open_store
from experiments.candidates import replace_sets, shown_sets
from experiments.editing import Outcome, counted, plain, require_editable
from experiments.edits import editing
from experiments.generation import corpus_of
from experiments.gold import add_gold, make_known_items
from experiments.items import replace_phrases
from experiments.methods import own_methods
from experiments.models import Gold, Study
from experiments.predictors import own_predictors
from experiments.provenance import without_files
from experiments.sensitive import sensitive_words
from experiments.stimuli import phrases_of
from experiments.task_types.rank_two import as_gold, judged_sources
from experiments.words import store_word_lists, struck_words
from jobs.run import Run
from phraselab.design.candidate_sets import LARGEST_POOL
from phraselab.design.gold_sentences import propose_gold
from phraselab.design.phrase_settings import PhraseSettings
from phraselab.design.sentence_pool import select_pool
from phraselab.errors import InputError


def make_word_lists(run: Run, study: Study, *, adjectives: int, nouns: int) -> Outcome:
    """List the corpus's most frequent adjectives and nouns."""
    with editing(study) as edit:
        settings = _phrase_settings(study, adjectives=adjectives, nouns=nouns)
        lists = phrases_work.word_lists(run, corpus_of(study), settings)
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
    corpus, others = corpus_of(study), list(Corpus.objects.filter(name__in=veto))
    if len(others) < len(set(veto)):
        raise InputError("One of the veto corpora has been deleted.")
    with editing(study) as edit:
        require_editable(study)
        edit.set(seed=study.seed if seed is None else seed)
        settings = _phrase_settings(study, count=count, adjectives=adjectives, nouns=nouns)
        made = phrases_work.generate(run.within(0, 0.7), corpus, settings, others)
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
            "notes": made["notes"],
        }
        edit.set(provenance=without_files(study.provenance, "phrases", "pairs", "predictors"))
        edit.record(generated=generated, own_predictors=[])
    return Outcome(f"Generated {counted(len(expected), 'phrase')}.", len(expected), notes)


def propose_gold_phrases(run: Run, study: Study, *, count: int) -> Outcome:
    """Propose acceptable and deviant phrases that the study has not had or been offered."""
    avoid = [*struck_words(study), *study.gold.values_list("text", flat=True)]
    avoid += study.stimuli.values_list("text", flat=True)
    made = phrases_work.propose_gold(
        run, corpus_of(study), count, study.seed, avoid, sensitive_words(study)
    )
    gold = [
        Gold(text=each["phrase"], label=each["label"], approved=False, origin=Gold.Origin.PROPOSED)
        for each in made["proposals"]
    ]
    outcome = _propose(study, gold)
    outcome.notes += made["notes"]
    return outcome


def propose_register(run: Run, study: Study, *, size: int) -> Outcome:
    """Replace the register with one drawn from the corpus."""
    with editing(study) as edit:
        edit.set(register=sentences_work.propose_register(run, corpus_of(study), size))
    count = len(study.register)
    return Outcome(f"Proposed a register of {counted(count, 'word')}.", count)


def generate_sets(
    run: Run, study: Study, *, size: int, keep: float, own_pool: bool, seed: int | None = None
) -> Outcome:
    """Make candidate sets in place of the present ones. A `seed` becomes the study's."""
    corpus = corpus_of(study)
    texts = study.sentences.order_by("pk").values_list("text", flat=True)
    with editing(study) as edit:
        require_editable(study)
        edit.set(seed=study.seed if seed is None else seed)
        made = sentences_work.generate(
            run.within(0, 0.9),
            corpus,
            register=study.register or None,
            pool=list(texts.filter(struck=False)) if own_pool else None,
            size=size,
            keep=keep,
            seed=study.seed,
            struck=list(texts.filter(struck=True)),
            own_methods=own_methods(study),
        )
        run.progress(0.9, "Storing the candidate sets")
        require_editable(study)
        gold = {plain(each.source) for each in study.gold.filter(approved=True)}
        sets = [each for each in made.sets if plain(each.source) not in gold]
        notes = list(made.provenance["notes"])
        if left_out := len(made.sets) - len(sets):
            notes.append(f"Left out {counted(left_out, 'set')} whose source is gold.")
        count = replace_sets(edit, sets, None if own_pool else made.pool)
        replaced = ["sets"] if own_pool else ["sets", "sentences"]
        edit.set(provenance=without_files(study.provenance, *replaced))
        if not own_pool:
            edit.set(register=made.register)
        edit.record(generated=made.provenance | {"size": size, "own_pool": own_pool})
        make_known_items(edit)
    summary = f"Made {counted(count, 'candidate set')} from {counted(len(made.pool), 'sentence')}."
    return Outcome(summary, count, notes)


def propose_paraphrases(run: Run, study: Study, *, count: int) -> Outcome:
    """Propose reworded sentences that are no source of the study and were not offered before."""
    texts = study.sentences.order_by("pk").values_list("text", flat=True)
    pool = list(texts.filter(struck=False)[:LARGEST_POOL])
    known = set(study.gold.values_list("source", flat=True))
    if study.corpus and study.register:  # few sentences can be reworded, so look beyond the pool
        size = min(len(pool) + 20 * (count + len(known)), LARGEST_POOL)
        store, struck = open_store(study.corpus), texts.filter(struck=True)
        pool += select_pool(store, study.register, size, struck, run.progress).sentences
    proposed = propose_gold(shown_sets(study), count + len(known), study.seed, pool)
    taken = set(map(plain, [*known, *judged_sources(study)]))
    gold = [as_gold(each) for each in proposed if plain(each.source) not in taken][:count]
    if not gold:
        raise InputError("No further sentence can be reworded by rule. Upload paraphrases instead.")
    for each in gold:
        each.approved, each.origin = False, Gold.Origin.PROPOSED
    outcome = _propose(study, gold)
    if len(gold) < count:
        outcome.notes.append("No more can be reworded by rule; you can upload further paraphrases.")
    return outcome


def _propose(study: Study, gold: list[Gold]) -> Outcome:
    with editing(study) as edit:
        if study.corpus:
            edit.record(gold_corpus=study.corpus.name)
        return add_gold(study=study, gold=gold)


def _phrase_settings(study: Study, **sizes: Any) -> PhraseSettings:
    struck = [
        *struck_words(study),
        *phrases_of(study).filter(struck=True).values_list("text", flat=True),
        *study.gold.filter(approved=True).values_list("text", flat=True),
    ]
    return PhraseSettings(seed=study.seed, struck=struck, sensitive=sensitive_words(study), **sizes)
