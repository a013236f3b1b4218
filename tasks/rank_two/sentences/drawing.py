"""The steps that draw sentences from a corpus. Each imports NumPy only as it runs."""

from collections.abc import Iterable

from common.phrasing import counted, plain
from experiments.changes import Outcome, require_editable
from experiments.design.generation import corpus_of
from experiments.design.gold import add_proposals, make_known_items
from experiments.models import Gold, Study
from experiments.provenance import without_files
from experiments.storage.edits import editing
from jobs.run import Run
from phraselab.design.candidate_sets import LARGEST_POOL
from phraselab.design.gold_sentences import GoldSet, propose_gold
from phraselab.errors import InputError
from tasks.rank_two.models import PARAPHRASE, register_of
from tasks.rank_two.sentences.candidates import replace_sets, shown_sets, sources
from tasks.rank_two.sentences.own_methods import own_methods


def propose_register(run: Run, study: Study, *, size: int) -> Outcome:
    """Replace the register with one drawn from the corpus."""
    from corpora.sentences import computing

    with editing(study) as edit:
        edit.set(options={"register": computing.propose_register(run, corpus_of(study), size)})
    count = len(register_of(study))
    return Outcome(f"Proposed a register of {counted(count, 'word')}.", count)


def generate_sets(
    run: Run, study: Study, *, size: int, keep: float, own_pool: bool, seed: int | None = None
) -> Outcome:
    """Make candidate sets in place of the present ones. A `seed` becomes the study's."""
    from corpora.sentences import computing

    corpus = corpus_of(study)
    texts = study.sentences.order_by("pk").values_list("text", flat=True)
    with editing(study) as edit:
        require_editable(study)
        edit.set(seed=study.seed if seed is None else seed)
        made = computing.generate(
            run.within(0, 0.9),
            corpus,
            register=register_of(study) or None,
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
            edit.set(options={"register": made.register})
        edit.record(generated=made.provenance | {"size": size, "own_pool": own_pool})
        make_known_items(edit)
    summary = f"Made {counted(count, 'candidate set')} from {counted(len(made.pool), 'sentence')}."
    return Outcome(summary, count, notes)


def propose_paraphrases(run: Run, study: Study, count: int) -> Outcome:
    """Propose reworded sentences that are no source of the study and were not offered before."""
    from corpora.ingesting import open_store
    from phraselab.design.sentence_pool import select_pool

    texts = study.sentences.order_by("pk").values_list("text", flat=True)
    pool = list(texts.filter(struck=False)[:LARGEST_POOL])
    known = set(study.gold.values_list("source", flat=True))
    if study.corpus and register_of(study):  # few can be reworded, so look beyond the pool
        size = min(len(pool) + 20 * (count + len(known)), LARGEST_POOL)
        store, struck = open_store(study.corpus), texts.filter(struck=True)
        pool += select_pool(store, register_of(study), size, struck, run.progress).sentences
    proposed = propose_gold(shown_sets(study), count + len(known), study.seed, pool)
    taken = set(map(plain, [*known, *judged_sources(study)]))
    gold = [as_gold(each) for each in proposed if plain(each.source) not in taken][:count]
    if not gold:
        raise InputError("No further sentence can be reworded by rule. Upload paraphrases instead.")
    for each in gold:
        each.approved, each.origin = False, Gold.Origin.PROPOSED
    outcome = add_proposals(study, gold)
    if len(gold) < count:
        outcome.notes.append("No more can be reworded by rule; you can upload further paraphrases.")
    return outcome


def as_gold(gold_set: GoldSet) -> Gold:
    """Unsaved gold from a paraphrase that is hidden among other sentences."""
    others = [text for place, text in enumerate(gold_set.options) if place != gold_set.correct]
    text = gold_set.options[gold_set.correct]
    return Gold(source=gold_set.source, text=text, label=PARAPHRASE, distractors=others)


def judged_sources(study: Study) -> Iterable[str]:
    """The sources of the study's sets."""
    return sources(study).values_list("text", flat=True)
