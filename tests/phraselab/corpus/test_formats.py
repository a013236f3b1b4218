import lzma
import re

import pytest

from harness import tagger_accuracy
from phraselab.corpus.concordance import concordance
from phraselab.corpus.formats.column_roles import conllu_columns
from phraselab.corpus.formats.tagsets import coarse_tag
from phraselab.corpus.layout import read_tokens
from phraselab.corpus.preview import preview
from phraselab.corpus.settings import IngestSettings
from phraselab.corpus.tokenizer import normalise
from phraselab.errors import InputError
from phraselab.semantics.sentences.index import SentenceIndex
from tests.phraselab.corpus.reading import read, tagged, texts

# form, lemma, UD, TreeTagger, C5, lempos suffix
ROWS = [
    ("Older", "old", "ADJ", "JJR", "AJC-NN1", "j"),
    ("cafés", "café", "NOUN", "NNS", "NN2", "n"),
    ("faced", "face", "VERB", "VVD", "VVD", "v"),
    ("Rome", "rome", "PROPN", "NP", "NP0", "n"),
    (".", ".", "PUNCT", "SENT", "PUN", "x"),
]
EXPECTED = [[row[:3] for row in ROWS]] * 2


def lines(template):
    return "".join(template.format(*row, n=n) + "\n" for n, row in enumerate(ROWS, 1))


CONLLU = (
    "# text = Older cafés faced Rome.\n1-2\tOldercafés\t_\t_\t_\t_\t_\t_\t_\t_\n"
    + lines("{n}\t{0}\t{1}\t{2}\t_\t_\t0\tdep\t_\t_")
    + "5.1\tfaced\tface\tVERB\t_\t_\t_\t_\t_\t_\n\n"
)
BNC = (
    '<?xml version="1.0" encoding="UTF-8"?><bncDoc xml:id="A00"><teiHeader><s><w c5="NN1" hw="x">'
    "x </w></s></teiHeader><wtext><p>"
    + (
        '<s n="1"><mw c5="AV0">' + lines('<w c5="{4}" hw="{1}" pos="SUBST">{0} </w>') + "</mw></s>"
    ).replace('<w c5="PUN" hw="." pos="SUBST">. </w>', '<c c5="PUN">.</c>')
    * 2
    + "</p></wtext></bncDoc>"
)
FILES = {
    "conllu": CONLLU * 2,
    "conllu without UPOS": (lines("{n}\t{0}\t{1}\t_\t{3}\t_\t0\tdep\t_\t_") + "\n") * 2,
    "word, lemma, tag": '<text id="a&b">\n'
    + ("<s>\n" + lines("{0}\t{1}\t{3}\t{n}\t0\tP") + "</s>\n") * 2,
    "word, tag, lemma": ("<s>\n" + lines("{0}\t{3}\t{1}") + "</s>\n") * 2,
    "lempos without <s>": "<doc>\n" + lines("{0}\t{3}\t{1}-{5}\n<g/>") * 2 + "</doc>",
    "bnc": BNC,
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("shard_bytes", [1 << 20, 400])
def test_every_format_gives_the_same_corpus(stored, name, shard_bytes):
    assert tagged(stored(FILES[name], shard_bytes=shard_bytes)) == EXPECTED


def test_latin_1_with_unknown_lemmas_and_crlf(stored):
    text = "<s>\nCafés\tNNS\t<unknown>\n12\tCD\t@card@\n<\tSYM\t<unknown>\nare\tVBP\tbe\n</s>\n"
    assert tagged(stored(text.replace("\n", "\r\n").encode("latin-1"))) == [
        [
            ("Cafés", "cafés", "NOUN"),
            ("12", "12", "NUM"),
            ("<", "<", "PUNCT"),
            ("are", "be", "VERB"),
        ]
    ]


def test_tab_separated_prose_is_plain_text(stored):
    assert texts(stored("1\tThe dog ran.\n2\tA cat sat.\n")) == ["1 The dog ran .", "2 A cat sat ."]


@pytest.mark.parametrize(
    ("coarse", "given"),
    [
        ("NOUN", "NN NNS NN1 NN1-VVB NOM NOUN NCFS000 Ncmsn"),
        ("PROPN", "NP NPS NNP NP0 NE NAM NPR PROPN NP00000"),
        ("ADJ", "JJ JJS AJ0 ADJA ADJD ADJ AQ0MS0 Afpmsn"),
        ("VERB", "VVD VBZ VVFIN VER:pres VERB VMIP3S0"),
        ("OTHER", "AT0 ART APPR ADP AUX DT MD VM0"),
    ],
)
def test_tagsets(coarse, given):
    assert {coarse_tag(tag, IngestSettings()).name for tag in given.split()} == {coarse}


def test_an_unknown_tagset_is_flagged_and_can_be_named(stored):
    text = "wino\tsubst:sg\twino\nczerwone\tprzym:sg\tczerwony\n"
    assert "name the adjective and noun tags" in stored(text).arrays.meta["notes"][0]
    store = stored(text, adjective_tags="przym*", noun_tags="subst*")
    assert [tag for _, _, tag in tagged(store)[0]] == ["NOUN", "ADJ"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (BNC[:-30], {}, "not well-formed XML"),
        ("<!DOCTYPE html><html><p>Some words</p></html>", {}, "XML or HTML"),
        ("Just some words.", {"format": "conllu"}, "not in the chosen format"),
    ],
)
def test_unreadable_files_are_named(stored, content, options, cause):
    with pytest.raises(InputError, match=cause):
        stored(content, **options)


def test_xml_entities_cannot_read_other_files(stored, tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    entity = f'<!DOCTYPE bncDoc [<!ENTITY e SYSTEM "{secret.as_uri()}">]><bncDoc'
    store = stored(BNC.replace("<bncDoc", entity).replace("Rome ", "Rome&e;"))
    assert tagged(store) == EXPECTED


def test_the_preview_shows_what_will_be_stored(tmp_path):
    (tmp_path / "a.vert").write_text(FILES["word, tag, lemma"], encoding="utf-8")
    (tmp_path / "b.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    shown = preview([tmp_path])
    (document,) = shown["documents"]
    assert document["format"] == "Vertical: word, tag, lemma"
    assert [[tuple(token.values()) for token in s] for s in document["sentences"]] == EXPECTED
    assert "b.png is a binary file" in shown["notes"][0]


@pytest.mark.parametrize(
    ("name", "tokens", "sentences"),
    [
        ("ukwac-parsed.vert", 7492, 282),
        ("sketchengine-treetagger-lempos.vert", 24, 3),
        ("ewt-dev.conllu.xz", 25147, 2001),
    ],
)
def test_real_samples(shared_data, tmp_path, name, tokens, sentences):
    store = read([shared_data / "formats" / name], tmp_path / "store")
    assert (store.tokens, store.sentences) == (tokens, sentences)


def test_the_tagger_beats_the_bare_lexicon_on_ewt(shared_data):
    sentences = tagger_accuracy.treebank(shared_data)
    tags = tagger_accuracy.built_in(sentences)
    assert tagger_accuracy.f1(sentences, tags, "ADJ") > 85
    assert tagger_accuracy.f1(sentences, tags, "NOUN") > 87


def token_lines(*rows):
    return "".join("\t".join(row.split("|")) + "\n" for row in rows)


SPANISH = token_lines(
    "1|¿|¿|PUNCT|_|_|0|dep|_|SpaceAfter=No",
    "2|Vas|ir|VERB|_|_|0|dep|_|_",
    "3-4|al|_|_|_|_|_|_|_|_",
    "3|a|a|ADP|_|_|0|dep|_|_",
    "4|el|el|DET|_|_|0|dep|_|_",
    "5|mar|mar|NOUN|_|_|0|dep|_|_",
    "6|a|a|ADP|_|_|0|dep|_|_",
    "7-8|verlo|_|_|_|_|_|_|_|SpaceAfter=No",
    "7|ver|ver|VERB|_|_|0|dep|_|_",
    "8|lo|él|PRON|_|_|0|dep|_|_",
    "9|?|?|PUNCT|_|_|0|dep|_|_",
    "",
)


@pytest.mark.parametrize("shard_bytes", [1 << 20, 400])
def test_sentences_are_shown_as_written_and_found_again(stored, tmp_path, shard_bytes):
    store = stored(SPANISH * 3, shard_bytes=shard_bytes)
    lines = ["".join(line.values()) for line in concordance(store, "mar")]
    assert lines == ["¿Vas al mar a verlo?"] * 3
    assert preview([tmp_path / "corpus.txt"])["documents"][0]["written"] == lines
    (typed,) = SentenceIndex.ensure(store).encode(lines[:1])
    assert store.words.texts(typed.ids) == ["vas", "a", "el", "mar", "a", "ver", "lo"]


def test_a_verticals_glue_is_kept(stored):
    store = stored(token_lines("<s>", "L'|DET|le", "<g/>", "eau|NOM|eau", "!|SENT|!", "</s>"))
    assert concordance(store, "eau") == [{"before": "L'", "match": "eau", "after": " !"}]
    assert SentenceIndex.ensure(store).encode(["L'eau !"])[0].ids == [0, 1]


def test_stops_end_sentences_whatever_their_tag(stored):
    rows = ["Go|go|VERB", "!|!|Z", "”|”|Z", "Rest|rest|VERB", ".|.|Z", "Why|why|ADV", "?|?|Z"]
    assert texts(stored(token_lines(*rows))) == ["Go ! ”", "Rest .", "Why ?"]


@pytest.mark.parametrize("mark", ["-", "--", "_", "?", "<UNKNOWN>", "__UNDEF__"])
def test_a_mark_for_no_lemma_is_not_a_lemma(stored, mark):
    store = stored(token_lines("big|big|JJ", f"Ohms|{mark}|NNS", "hum|hum|VVP"))
    assert tagged(store)[0][1] == ("Ohms", "ohms", "NOUN")


@pytest.mark.parametrize(
    ("declared", "template"),
    [
        ("# global.columns = ID FORM HEAD UPOS LEMMA", "{n}\t{0}\t0\t{2}\t{1}"),
        ("# global.columns = FORM LEMMA UPOS XPOS", "{0}\t{1}\t_\t{3}"),
        ("<!-- #vrt positional-attributes: word ref lemma pos -->", "{0}\t{n}\t{1}\t{3}"),
    ],
)
def test_columns_that_the_file_names(stored, declared, template):
    assert tagged(stored(f"{declared}\n" + (lines(template) + "\n") * 2)) == EXPECTED


@pytest.mark.parametrize(
    ("template", "columns"),
    [
        ("{0}\t{0}\t{1}\t{3}", "word,_,lemma,tag"),
        ("{0}\t{0}\t{3}\t{1}", "word,_,tag,lemma"),
        ("{0}\ta b\t{n}\t{1}\t{2}", "word,,,lemma,pos"),
        ("{0}\t{n}\t{3}\t{1}", "word,_,tag,lemma"),
        ("{n}\t{0}\t{1}\t{2}", "id word lemma tag"),
        ("{n}\t{0}\t{1}\t{1}\t{3}\t{3}\t_", "id,word,lemma,_,tag"),
    ],
)
def test_columns_in_other_places_are_asked_for(stored, template, columns):
    text = (lines(template) + "\n") * 2
    with pytest.raises(InputError, match="--columns"):
        stored(text)
    assert tagged(stored(text, columns=columns)) == EXPECTED


def test_words_may_hold_spaces(stored):
    rows = ["1|sinh viên|sinh viên|NOUN|_|_|0|dep|_|_", "2|chăm chỉ|chăm chỉ|ADJ|_|_|0|dep|_|_"]
    expected = [[("sinh viên", "sinh viên", "NOUN"), ("chăm chỉ", "chăm chỉ", "ADJ")]]
    assert tagged(stored(token_lines(*rows))) == expected
    assert tagged(stored(token_lines(*(row[2:-14] for row in rows)))) == expected


@pytest.mark.parametrize("shard_bytes", [1 << 20, 150])
def test_gutenbergs_notices_are_left_out(stored, shard_bytes):
    book = (
        "Terms apply.\n\n*** START OF THIS PROJECT GUTENBERG EBOOK ON\nBEES ***\n\nBees hum.\n\n"
        "End of Project Gutenberg's On Bees\n\n*** END OF THIS PROJECT GUTENBERG EBOOK ***\n"
        "More terms apply.\n"
    )
    assert texts(stored(book * 2, shard_bytes=shard_bytes)) == ["Bees hum ."] * 2


@pytest.mark.parametrize(
    "text",
    [
        "<TEI><text><p>Bees hum.</p></text></TEI>",
        '<doc id="1">\nBees hum.\nAnts march.\n</doc>',
        '{"text": "Bees hum."}\n',
        "Bees/NNS hum/VBP all/DT day/NN ./.",
        "Bees NNS B-NP\nhum VBP B-VP\nall DT B-NP\nday NN I-NP\n",
    ],
)
def test_markup_is_not_read_as_prose_unasked(stored, text):
    with pytest.raises(InputError, match="--format text"):
        stored(text)
    assert stored(text, format="text").tokens > 4


def test_another_encoding_is_read_and_named(stored):
    store = stored("Тёплый закон и громкая мысль.".encode("cp1251"))
    assert texts(store) == ["Тёплый закон и громкая мысль ."]
    assert "Windows-1251, which gives “Тёплый”" in store.arrays.meta["notes"][0]


@pytest.mark.parametrize("name", ["french-gsd", "german-gsd", "ewt-dev"])
def test_a_treebanks_sentences_match_its_own_texts(shared_data, name):
    text = lzma.decompress((shared_data / "formats" / f"{name}.conllu.xz").read_bytes()).decode()
    text = text[: text.index("\n\n", 200_000)]
    tokens = read_tokens(text.encode(), conllu_columns(text.splitlines(), name), IngestSettings())
    expected = re.findall("# text = (.*)", normalise(text).replace("\xa0", " "))
    assert [tokens.written(n) for n in range(len(expected))] == expected
