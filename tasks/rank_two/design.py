"""The files, gold and presets of a rank-two study."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence

from common.phrasing import quoted
from experiments.changes import Outcome, check_texts, real_items
from experiments.design.interface import Preset, TaskDesign, Upload
from experiments.models import MAX_TEXT_LENGTH, Gold, Item, Study
from experiments.storage.copying import Ids, copy_rows
from phraselab.design.candidate_sets import FEWEST_OPTIONS, LARGEST_POOL, MOST_OPTIONS, read_sets
from phraselab.design.gold_sentences import GoldSet, hide_paraphrase
from phraselab.errors import InputError
from phraselab.semantics.sentences.uploaded import read_method
from phraselab.tables import Table
from phraselab.tables.mapping import Field
from tasks.rank_two.sentences import candidates
from tasks.rank_two.sentences.drawing import as_gold, judged_sources, propose_paraphrases
from tasks.rank_two.sentences.own_columns import read_columns
from tasks.rank_two.sentences.own_methods import add_method, method_names

_NO_SETS = "Make the candidate sets first: gold is hidden among their sentences."


def _store_sentences(study: Study, table: Table, name: str) -> Outcome:
    if len(table) > LARGEST_POOL:
        raise InputError(f"A pool holds at most {LARGEST_POOL:,} sentences, not {len(table):,}.")
    sentences, columns = table.text("sentence", required=True), read_columns(table, "sentence")
    return candidates.add_sentences(study=study, sentences=sentences, columns=columns)


def _store_sets(study: Study, table: Table, name: str) -> Outcome:
    sets = read_sets(table)
    return candidates.add_sets(study=study, sets=sets, columns=read_columns(table, "source"))


def _store_method(study: Study, table: Table, name: str) -> Outcome:
    return add_method(study=study, method=read_method(name, table))


def _read_gold(study: Study, table: Table) -> list[Gold]:
    """A paraphrase a row; or, with a column `correct`, every candidate of each source."""
    sources, texts = table.text("source", required=True), table.text("paraphrase", required=True)
    check_texts([*sources, *texts], MAX_TEXT_LENGTH)
    marks = table.flags("correct") if table.has("correct") else [True] * len(table)
    options: dict[str, dict[str, bool]] = defaultdict(dict)
    for row, (source, text, correct) in enumerate(zip(sources, texts, marks, strict=True)):
        if text == source:
            raise table.error(row, "a sentence cannot be its own paraphrase.")
        options[source][text] = correct
    sets, gold = candidates.shown_sets(study), []
    for source, marked in options.items():
        if (paraphrases := sum(marked.values())) != 1:
            problem = f"{quoted(source)} has {paraphrases} paraphrases, and needs exactly one."
            raise table.error(sources.index(source), problem)
        listed = list(marked)
        if FEWEST_OPTIONS <= len(listed) <= MOST_OPTIONS:
            gold.append(as_gold(GoldSet(source, listed, list(marked.values()).index(True))))
        elif len(listed) > 1:
            problem = f"{quoted(source)} needs from {FEWEST_OPTIONS} to {MOST_OPTIONS} candidates."
            raise table.error(sources.index(source), problem)
        elif sets:
            gold.append(as_gold(hide_paraphrase(source, listed[0], sets, study.seed)))
        else:
            raise InputError("Add candidate sets first: paraphrases hide among their sentences.")
    return gold


def _known_items(
    study: Study, gold: Sequence[Gold], training: int, struck: Collection[str]
) -> tuple[list[Item], list[Item]]:
    draw, known = random.Random(study.seed), []
    for each in gold:
        options = [text for text in each.distractors if text not in struck]
        if len(options) + 1 >= FEWEST_OPTIONS:
            correct = draw.randrange(len(options) + 1)
            options.insert(correct, each.text)
            known.append(Item(source=each.source, options=options, correct=correct))
    spare = min(training, len(known) // 2)
    return known[:spare], known[spare:]


def _copy_materials(original: Study, study: Study) -> dict[str, Ids]:
    copy_rows(original.own_methods.all(), study, "name scores graded")
    sentences = copy_rows(original.sentences.all(), study, "text digest struck columns")
    links = {"source_id": sentences, "sentence_id": sentences}
    copy_rows(original.candidates.all(), study, "source_id sentence_id variant methods", links)
    return {}


DESIGN = TaskDesign(
    item_name="candidate set",
    material_name="sentence",
    overlap=5,
    presets={
        "washtell": Preset(
            "Rank two, as in Washtell",
            "People pick the two sentences closest to a third. A pool of 1,000 sentences, "
            "two candidates from each measure and two at random; the better half is kept.",
            size=1_000,
        ),
        "rank-two-pilot": Preset(
            "Rank two, a small pilot",
            "The same task for a class or a trial run: a pool of 120 sentences, in sessions of "
            "30 answers after 2 practice trials.",
            size=120,
            protocol={"session_length": 30, "practice_trials": 2},
        ),
    },
    uploads={
        "sets": Upload(
            "Upload candidate sets",
            "One candidate a row, with its source and the methods that chose it.",
            [
                Field("source", "Source"),
                Field("candidate", "Candidate"),
                Field("methods", "Methods", False, ["method"], help_text="Joined by +"),
            ],
            _store_sets,
        ),
        "sentences": Upload(
            "Upload a sentence pool",
            "One sentence a row. The measures then choose candidates among them.",
            [Field("sentence", "Sentence", position=0)],
            _store_sentences,
            page="study-pool",
        ),
        "method": Upload(
            "Add your own method",
            "Its scores or its choices for the study's sentences. Its two best candidates join "
            "each set, and it gets a row in the results.",
            [
                Field("source", "Source"),
                Field("candidate", "Candidate"),
                Field("score", "Score", False, help_text="Without scores, list the best first."),
            ],
            _store_method,
            named=True,
            lasting=True,
        ),
        "similarities": Upload(
            "Add your own similarity measure",
            "Scores for pairs of the study's sentences, which hold in both directions.",
            [Field("left", "One sentence"), Field("right", "The other"), Field("score", "Score")],
            _store_method,
            named=True,
            lasting=True,
        ),
    },
    gold_about="One row for each source, with its paraphrase. We hide it among unrelated "
    "sentences; to choose those yourself, give each a row, and mark the paraphrase as correct.",
    gold_fields=[
        Field("source", "Source"),
        Field("paraphrase", "Paraphrase or candidate", aliases=["candidate"]),
        Field("correct", "Correct", False, help_text="true for the paraphrase, else false"),
    ],
    read_gold=_read_gold,
    why_no_proposals=lambda study: "" if real_items(study).exists() else _NO_SETS,
    propose_gold=propose_paraphrases,
    known_items=_known_items,
    judged=judged_sources,
    materials=lambda study: study.sentences.all(),
    strike=candidates.strike_sentences,
    withdraw=candidates.withdraw_sentences,
    clear=candidates.clear_sentences,
    forget=candidates.forget_sets,
    copy_materials=_copy_materials,
    materials_page="study-pool",
    facts=lambda study: {"own_methods": method_names(study)},
    tabs=[
        ("study-design", "Candidate sets"),
        ("study-pool", "Sentence pool"),
        ("study-register", "Register"),
    ],
    settings=["corpus"],
)
