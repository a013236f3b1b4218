import pytest

from phraselab.design.register import propose_register
from phraselab.design.sentence_pool import distinct, is_whole, select_pool
from phraselab.errors import InputError
from tests.phraselab.corpus.reading import read

REGISTER = ["Take", "room", "man", "leave", "good", "time"]
WANTED = [
    "Good men take time.",
    "The man left the room.",
    "Take your time now.",
    "She left the old house quickly.",
]
UNWANTED = [
    "The man left a room.",
    "THE MAN LEFT THE ROOM!",
    "Takes a good time.",
    "Good times to take.",
    "And the good man left.",
    "Men take (good) time.",
    "Men left.",
    "We opened the door.",
    "The stupid man left.",
]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pool")
    (folder / "text.txt").write_text("\n\n".join([*WANTED, *UNWANTED]))
    return read([folder / "text.txt"], folder / "store")


@pytest.fixture(scope="module")
def speeches(corpus_text, tmp_path_factory):
    return read([corpus_text], tmp_path_factory.mktemp("speeches") / "store")


def test_whole_distinct_sentences_come_in_order_of_share(small):
    pool = select_pool(small, REGISTER, size=50)
    assert pool.sentences == WANTED
    assert pool.min_share == 1 / (6 + 2)


def test_too_few_sentences_is_said_plainly(small):
    with pytest.raises(InputError, match="Only 3 whole sentences"):
        select_pool(small, REGISTER, struck=["take your time now"])
    with pytest.raises(InputError, match="No lemma of the register"):
        select_pool(small, ["zebra"])
    with pytest.raises(InputError, match="from 4 to 10,000"):
        select_pool(small, REGISTER, size=10_001)


def test_a_real_corpus_fills_the_pool_by_lowering_the_share(speeches):
    register = propose_register(speeches)
    assert len(set(register)) == 300 and {"make", "take", "good", "way"} <= set(register)
    assert not {"the", "be", "america", "american"} & set(register)
    few, many = (select_pool(speeches, register, size) for size in (50, 400))
    assert many.sentences[:50] == few.sentences and many.min_share < few.min_share
    assert len(distinct(many.sentences)) == 400
    refilled = select_pool(speeches, register, 50, struck=few.sentences[:5]).sentences
    assert len(refilled) == 50 and not set(refilled) & set(few.sentences[:5])


def test_a_corpus_without_capitals_or_stops_still_gives_a_pool(tmp_path):
    lines = [sentence.lower().rstrip(".") for sentence in WANTED]
    (tmp_path / "text.txt").write_text("\n\n".join(lines))
    store = read([tmp_path / "text.txt"], tmp_path / "store")
    assert select_pool(store, REGISTER).sentences == lines
    assert {"man", "take"} <= set(propose_register(store))


@pytest.mark.parametrize(
    "text",
    [
        "Early life and work",
        "he said to her.",
        "The Man Who Left.",
        'Go," he said to me.',
        "No, no, no.",
    ],
)
def test_fragments(text):
    assert not is_whole(text)


def test_an_uploaded_pool_loses_only_repeats_blanks_and_struck_sentences():
    pool = ["A cat.", "a cat", "", "...", "Dogs", "Go home!"]
    assert distinct(pool, without=["go home"]) == ["A cat.", "Dogs"]
