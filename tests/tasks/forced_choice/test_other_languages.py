import pytest

from corpora.ingesting import add_from_paths
from experiments.design.materials import review
from experiments.lifecycle.studies import create_study, update_study
from jobs.run import Run
from tasks.forced_choice.methods import describe_design
from tasks.forced_choice.phrases.drawing import generate_phrases
from tasks.forced_choice.phrases.pairs import add_phrases
from tasks.forced_choice.phrases.words import review_words, set_sensitive_words
from tests.support.inflecting import CITED, phrase, treebank


@pytest.fixture
def inflecting(researcher, tmp_path):
    (path := tmp_path / "made-up.conllu").write_text(treebank(), encoding="utf-8")
    return add_from_paths(Run(), name="made-up", paths=[path], owner=researcher)


@pytest.fixture
def generated(inflecting, researcher):
    study = create_study(slug="forms", task="forced-choice", corpus=inflecting, owner=researcher)
    generate(study)
    return study


def generate(study):
    generate_phrases(Run(), study, count=500, adjectives=50, nouns=50, veto=[])


def lemmas(study, **filters):
    rows = study.stimuli.filter(**filters).values_list("text", "modifier", "head")
    return {text: (adjective, noun) for text, adjective, noun in rows}


def having(word):
    return {text: pair for text, pair in CITED.items() if word in pair}


def test_phrases_have_their_lemmas_and_the_methods_say_how(generated):
    assert lemmas(generated) == CITED
    assert "agree by its morphological features; we left out 0" in describe_design(generated)


def test_a_word_takes_its_inflected_phrases_with_it(generated):
    ids = list(generated.words.filter(text="zelny").values_list("pk", flat=True))
    review_words(study=generated, action="strike", ids=ids)
    assert lemmas(generated, struck=True) == having("zelny")
    review_words(study=generated, action="restore", ids=ids)
    set_sensitive_words(study=generated, words=["maly"])
    assert lemmas(generated, struck=True) == having("maly")
    generate(generated)
    assert lemmas(generated, struck=False).keys() == CITED.keys() - having("maly").keys()


def test_a_struck_phrase_is_not_drawn_in_another_form(generated):
    add_phrases(study=generated, phrases=[plural := phrase("zeln", "domic", 3)])
    review(study=generated, action="strike", ids=[generated.stimuli.get(text=plural).pk])
    generate(generated)
    assert CITED.keys() - lemmas(generated).keys() == {phrase("zeln", "domic")}


def test_lemmas_come_with_a_corpus_and_outlast_it(empty, inflecting):
    add_phrases(study=empty, phrases=list(CITED))
    for corpus in (inflecting, None):
        update_study(study=empty, corpus=corpus)
        assert lemmas(empty) == CITED


def test_an_older_corpus_gets_its_reader_when_phrases_are_drawn(generated, client, researcher):
    generated.corpus.reader_file.unlink()
    generate(generated)
    assert lemmas(generated) == CITED
    client.force_login(researcher)
    page = client.get(generated.corpus.get_absolute_url())
    assert "follows the noun, with 2 exceptions" in page.text
