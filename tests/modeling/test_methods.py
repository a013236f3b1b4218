"""The methods text and the export's provenance, against the rows of the database."""

import random
import re
from decimal import Decimal
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from corpora.ingesting import add_from_paths
from corpora.spaces.files import space_summary
from exchange.export.provenance import provenance
from exchange.imports.storing import import_judgments
from experiments.changes import log_outcome
from experiments.design.materials import review
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study, update_settings, update_study
from jobs.run import Run
from judgments.erasure import erase
from judgments.models import Answer
from judgments.quality.exclusion import exclude
from modeling.methods.text import methods_text
from modeling.refitting import current_result
from phraselab.semantics.sentences.uploaded import OwnMethod
from phraselab.tables import read_table
from tasks.forced_choice.phrases.drawing import generate_phrases
from tasks.forced_choice.phrases.pairs import add_phrases
from tasks.rank_two.sentences.candidates import add_sets
from tasks.rank_two.sentences.drawing import generate_sets
from tasks.rank_two.sentences.own_methods import add_method
from tests.experiments.conftest import SETS
from tests.support.crowd import Person, always_wrong, careful, open_study
from tests.support.simulated import designed_study

pytestmark = pytest.mark.django_db


@pytest.fixture
def corpus(tmp_path, corpus_text):
    (path := tmp_path / "small.txt").write_text(corpus_text.read_text()[:300_000])
    return add_from_paths(Run(), name="speeches", paths=[path])


def text_of(study):
    return " ".join(methods_text(study, current_result(Run(), study)).values())


def assert_says(text, *claims):
    assert [claim for claim in claims if claim not in text] == [], text


def work(study, count, choose=careful, **joining):
    person = Person(study, **joining)
    person.work(count, choose, response_ms=1)
    return person


def fill(study):
    """Three people share the work, and guess."""
    chance = random.Random(1)
    for _ in range(3):
        work(study, 120, lambda trial: [chance.randrange(2)])


def test_an_early_close_and_withdrawals_count_only_what_was_judged():
    study = designed_study(protocol={"gold_rate": 0})
    set_state(study=study, state="draft")
    review(study=study, action="strike", ids=list(study.stimuli.values_list("pk", flat=True)[:3]))
    set_state(study=study, state="open")
    people = [work(study, count) for count in (9, 8, 7, 6, 5)]
    people[0].post("withdraw")
    erase(annotator=people[1].row)
    exclude(annotator=people[2].row, reason="Told us that they guessed")
    review(study=study, action="withdraw", ids=[study.answers.last().item.left_id])
    set_state(study=study, state="closed")

    pairs = {answer.item for answer in study.answers.all()}
    judged = {phrase for pair in pairs for phrase in pair.options}
    kept = {phrase for answer in Answer.objects.counted(study) for phrase in answer.item.options}
    waiting = set(study.items.filter(kind="real", retired=False)) - pairs
    text = text_of(study)
    assert_says(
        text,
        f"on {len(judged)} phrases in {len(pairs)} pairs",
        "with the aim of balancing the phrases' sides",
        "we struck out 3 phrases",
        "we withdrew 1 phrase",
        f"When collection ended, {len(waiting)} further pairs had not been judged",
        "3 annotators gave 18 judgments",
        "leave out 1 who withdrew their answers and 1 who had their data erased",
        "We excluded 1 annotator by our own decision, removing 7 judgments",
        f"used 11 judgments. They came from 2 annotators and covered {len(kept)} phrases",
    )
    assert "on each side" not in text  # the withdrawal upset that
    counts = provenance(study, None)["counts"]
    assert (counts["judged_items"], counts["counted"]) == (len(pairs), 11)
    assert counts["excluded_by"] == {"researcher": 1}


def test_each_answer_is_cited_with_the_settings_that_it_was_given_under():
    asked = "Age | under 30 | 30 or over\nYour name"
    study = open_study(pairs=400, gold=30, gold_rate=0.2, demographics=asked)
    update_study(study=study, pay_per_answer=Decimal("0.02"))
    work(study, 20, details={"Age": "under 30", "Your name": "Ada Lovelace"})
    work(study, 200, always_wrong)
    early = study.answers.count()
    rules = {"min_accuracy": 0.855, "native_languages": "de"}
    pay = {"pay_per_answer": Decimal("0.05")}
    update_settings(study=study, values=pay, protocol=rules, texts={"question": "Which is odd?"})
    work(study, 200, always_wrong, details={"native_language": "DE"})
    Person(study, details={"native_language": "fr"})
    late = study.answers.count() - early
    update_settings(study=study, values={"pay_per_answer": 9}, protocol={"min_accuracy": 0.99})

    gold = study.answers.filter(gold=True)
    gold_texts = {text for answer in gold for text in answer.item.options}
    text = text_of(study)
    assert_says(
        text,
        f"Pay per answer was 0.02 USD for {early} answers and 0.05 USD for {late} answers.",
        f"3 annotators earned {0.02 * early + 0.05 * late:.2f} USD",
        f"on gold was 70% for {early} answers and 85.5% for {late} answers.",
        "1 annotator for gold accuracy reliably under 70% and 1 annotator for gold accuracy "
        "reliably under 85.5%",
        f"“Which is odd?” for {late} answers",
        "native language (de) for 1 annotator",
        "For native language they reported de (1). For “Age” they reported under 30 (1).",
        "1 who did not pass screening",
        f"{gold.count()} answers to {len({answer.item_id for answer in gold})} hidden gold",
        f"made from {len(gold_texts)} texts that we supplied",
    )
    assert not re.search("99%| 9 USD|Lovelace", text)
    history = provenance(study, None)["settings_history"]
    assert [(each["answers"], each["settings"]["min_accuracy"]) for each in history] == [
        (early, 0.7),
        (late, 0.855),
    ]
    assert study.protocol.completed_code not in str(history)


def test_a_migrated_study_claims_only_what_its_log_proves():
    study = open_study(pairs=400, gold=30, gold_rate=0.2, session_length=150)
    work(study, 200, always_wrong)
    early = study.answers.count()
    log_outcome(study, None, update_study(study=study, pay_per_answer=Decimal("0.05")))
    log_outcome(
        study, None, update_settings(study=study, values={}, protocol={"min_accuracy": 0.8})
    )
    work(study, 4)
    study.settings_versions.all().delete()
    migration = import_module("experiments.migrations.0002_settings_versions")
    migration.first_versions(apps, SimpleNamespace(connection=connection))

    text = text_of(study)
    assert_says(
        text,
        f"Pay per answer was not recorded for {early} answers and 0.05 USD for 4 answers.",
        "reliably under a threshold that was not recorded",
        "A batch was 150 answers.",
    )
    assert "earned" not in text


def test_imported_answers_are_not_put_under_our_terms(tmp_path):
    study = open_study(pairs=20)
    update_study(study=study, pay_per_answer=Decimal("0.02"))
    rows = [f"w{n % 3},odd {n},even {n},odd {n}" for n in range(12)]
    (tmp_path / "pilot.csv").write_text("\n".join(["annotator,left,right,chosen", *rows]))
    import_judgments(study=study, table=read_table(tmp_path / "pilot.csv"))
    text = text_of(study)
    assert_says(text, "3 annotators gave 12 judgments. All of them were collected elsewhere")
    assert not re.search("USD|We recruited|The question was|We supplied", text)

    work(study, 5)
    assert_says(
        text_of(study),
        "4 annotators gave 17 judgments. Of these, 12 judgments by 3 annotators",
        "imported from pilot.csv",
        "We recruited 1 annotator through an open link",
        "1 annotator earned 0.10 USD",
    )
    assert [each["answers"] for each in provenance(study, None)["imports"]] == [12]


def test_an_uploaded_method_and_struck_sentences_are_named():
    study = create_study(slug="ranks", task="rank-two", overlap=3)
    add_sets(study=study, sets=SETS)
    scores = {each.source: {"A sentence of mine.": 1.0, each.options[0]: 0.5} for each in SETS}
    add_method(study=study, method=OwnMethod("my-model", scores, graded=True))
    review(study=study, action="strike", ids=[study.sentences.get(text=SETS[0].source).pk])
    set_state(study=study, state="open")
    for _ in range(3):
        work(study, 100, lambda trial: [0, 1])
    kappa = current_result(Run(), study).analysis["kappa"]["first"]["kappa"]
    assert_says(
        text_of(study),
        f"judged {study.answers.values('item').distinct().count()} source sentences",
        "our own method MY-MODEL",
        "we struck out 1 sentence",
        f"kappa = {kappa:.2f}".replace("-", "−"),
    )


def test_generated_stimuli_are_traced_to_their_corpus(corpus):
    phrases = create_study(slug="phrases", task="forced-choice", corpus=corpus)
    generate_phrases(Run(), phrases, count=20, adjectives=20, nouns=20, veto=[])
    ranks = create_study(slug="ranks", task="rank-two", corpus=corpus)
    generate_sets(Run(), ranks, size=30, keep=0.5, own_pool=False)
    for study, choice in ((phrases, [0]), (ranks, [0, 1])):
        set_state(study=study, state="open")
        work(study, 5, lambda trial, choice=choice: choice)
    origin = f"speeches ({corpus.tokens:,} tokens)"
    assert_says(text_of(phrases), "sampled (seed 1)", origin, "built-in English tagger")
    assert_says(text_of(ranks), "judged 5 source", "pool of 30 sentences", "COMPEXP (", origin)


def test_sentences_have_no_adjectives():
    study = create_study(slug="sentences", task="forced-choice", overlap=3)
    add_phrases(study=study, phrases=[f"The cat sat on {n} mats." for n in range(14)])
    set_state(study=study, state="open")
    fill(study)
    text = text_of(study)
    assert_says(text, "on 14 texts in 70 pairs", "choice of the right-hand text", "split-half")
    assert not re.search("adjective|noun|phrases", text)


def test_the_corpus_its_tagger_and_its_space_are_described(corpus):
    study = create_study(slug="own", task="forced-choice", corpus=corpus, overlap=2)
    adjectives = ("new", "great", "good", "national", "strong", "free")
    nouns = ("year", "world", "nation", "tax", "program", "government")
    add_phrases(study=study, phrases=[f"{a} {n}" for a in adjectives for n in nouns])
    set_state(study=study, state="open")
    fill(study)
    text, space = text_of(study), space_summary(corpus)
    assert_says(
        text,
        f"The corpus speeches has {corpus.tokens:,} tokens",
        "built-in English tagger",
        f"{space['nouns']:,} nouns",
        f"by SVD to {space['dimensions']} dimensions",
    )
    study.corpus = None  # as when it is restored from an archive
    study.save()
    assert "a semantic space that is not stored with the study" in text_of(study)
