import pytest

from phraselab.corpus.grammar import grammar_of
from phraselab.design.agreement.inflector import Inflector
from phraselab.design.gold_phrases import propose_gold
from phraselab.design.unattested import PhraseSettings, generate_phrases
from phraselab.semantics.build import build_space
from phraselab.semantics.evidence import gather_evidence
from phraselab.semantics.explore import describe_phrase
from phraselab.semantics.extra_words import ExtraWords
from phraselab.semantics.word2vec import export_space, import_space
from tests.phraselab.corpus.reading import one_worker, read
from tests.support.inflecting import CITED, phrase, sentence, treebank


@pytest.fixture
def stored(tmp_path):
    def store(text, **settings):
        (path := tmp_path / "a.conllu").write_text(text, encoding="utf-8")
        return read([path], tmp_path / "store", **settings)

    return store


def drawn(store, **settings):
    made = generate_phrases(store, PhraseSettings(**settings))
    return {each.phrase: (each.adjective, each.noun) for each in made.phrases}


@pytest.mark.parametrize("features", [True, False])
def test_every_unattested_pair_is_cited_in_its_adjectives_order(stored, features):
    store = stored(treebank(features), shard_bytes=20_000)
    assert store.shard_count > 2
    assert drawn(store) == CITED
    assert ("no features" in " ".join(generate_phrases(store).notes)) != features
    assert {text: grammar_of(store).reader.split(text) for text in CITED} == CITED


def test_the_override_puts_every_adjective_last(stored):
    made = drawn(stored(treebank(), adjective_after_noun=True))
    assert made and made.items() < CITED.items() and "dobry" not in {a for a, _ in made.values()}


def test_the_other_order_and_any_form_count_as_occurring_or_struck(stored):
    turned = sentence(("domen", "domen", "X", "_"), ("malego", "maly", "X", "_"))
    turned += sentence(("domenoh", "domeno", "X", "_"), ("malych", "maly", "X", "_"))
    made = drawn(stored(treebank() + turned), struck=[phrase("zeln", "domic", 5)])
    assert CITED.keys() - made.keys() == {phrase("mal", "domen"), phrase("zeln", "domic")}


def test_pairs_without_a_citation_form_are_left_out_and_counted(stored):
    listed = "Case=Gen|Gender=Masc|Number=Sing"
    oblique = sentence(("domara", "domar", "NOUN", listed), ("novego", "novy", "ADJ", listed))
    made = generate_phrases(stored(treebank() + oblique * 3))
    assert {each.phrase for each in made.phrases} == CITED.keys()
    assert made.without_forms == 23 and any("23 pairs were left out" in n for n in made.notes)


def test_the_form_is_that_without_a_determiner_and_nouns_keep_capitals(stored):
    listed, text = "Case=Nom|Gender=Masc|Number=Sing", ""
    article = ("der", "der", "DET", f"{listed}|Definite=Def|PronType=Art")
    for adjective, noun, bare in (("groß", "Mann", 2), ("alt", "Hund", 2), ("neu", "Baum", 0)):
        head, adverb = (noun, noun, "NOUN", listed), ("sehr", "sehr", "ADV", "_")
        text += sentence(article, adverb, (f"{adjective}e", adjective, "ADJ", listed), head) * 5
        text += sentence((f"{adjective}er".title(), adjective, "ADJ", listed), head) * bare
        text += sentence(head, (adjective, adjective, "ADJ", "Degree=Pos")) * 8  # a predicate
    assert set(drawn(stored(text))) == {"großer Hund", "großer Baum", "alter Mann", "alter Baum"}


def test_a_form_that_depends_on_the_next_word_stays_before_its_letters(stored):
    listed = "Gender=Masc|Number=Sing"
    seen = ["nouvel nouveau ami", "nouveau nouveau parc", "beau beau pont", "petit petit arbre"]
    store = stored(
        "".join(
            sentence((form, lemma, "ADJ", listed), (noun, noun, "NOUN", listed))
            for form, lemma, noun in map(str.split, seen)
        )
    )
    inflector = Inflector(store, ["nouveau", "beau", "petit"], ["arbre", "parc", "pont"])
    assert inflector.phrase("nouveau", "arbre") == "nouvel arbre"
    assert inflector.phrase("nouveau", "pont") == "nouveau pont"
    assert inflector.known().tolist() == [[True] * 3, [False, True, True], [True] * 3]


def test_gold_is_cited_and_avoided_in_any_form(stored):
    listed = "Case=Gen|Gender=Fem|Number=Sing"
    often = sentence(("dobroj", "dobry", "ADJ", listed), ("domicy", "domica", "NOUN", listed))
    rare = sentence(("bely", "bely", "ADJ", "_"), ("kot", "kot", "NOUN", "_"))
    store = stored(treebank() + often * 5 + rare * 3)
    proposals = propose_gold(store, count=5).proposals
    deviant = [each.phrase for each in proposals if each.label == "deviant"]
    assert len(deviant) == 5 and set(deviant) < CITED.keys()
    turned = " ".join(CITED[deviant[0]])
    again = propose_gold(store, count=5, avoid=[turned]).proposals
    assert deviant[0] not in {each.phrase for each in again}


def test_the_space_reads_inflected_phrases_in_both_orders(stored, tmp_path):
    store = stored(treebank())
    space = build_space(store, tmp_path / "space", spread=one_worker)
    labels = {space.label(len(space.words) + at) for at in range(len(space.phrases))}
    assert {"dobry domar", "domar zelvy"} < labels
    texts = [phrase("mal", "domic", 2), phrase("zeln", "domic", 5), "maly domica", "domica zelny"]
    evidence, profiles = gather_evidence(space, store, texts)
    assert evidence["adjective"].tolist() == ["maly", "zelny"] * 2
    assert evidence["cosine_add"].notna().all() and evidence[:2].set_axis(texts[2:]).equals(
        evidence[2:]
    )
    assert (profiles.describe(["maly", "zelny"], ["domica"] * 2)["adjective variety"] == 6).all()
    assert describe_phrase(space, store, texts[0])["noun"]["lemma"] == "domica"
    row = space.rows["noun"]["domica"]
    assert ExtraWords(store, ["domica"], "noun").pairings.nnz == space.family[row] == 4
    export_space(space, tmp_path / "space.txt")
    imported = import_space(store, tmp_path / "space.txt", tmp_path / "imported")
    assert len(imported.phrases) == len(space.phrases)
