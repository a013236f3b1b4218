"""The built-in tagger: a lexicon's likeliest class, corrected by the neighbours on both sides.

The rules are compiled into one table, so tagging costs a few array look-ups per token.
"""

from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraselab.corpus.english.classes import INFLECTED, TAGS, Can, Class
from phraselab.corpus.english.lexicon import english_lexicon
from phraselab.corpus.tags import Tag
from phraselab.corpus.tokens import Tokens

ANY = " ".join(Class.__members__)
NOUN = "NN NNS"
OBJECT = "ARTICLE DT PRONOUN"
PHRASE_END = "IN TO CC PUNCT EDGE BE HAVE MODAL RELATIVE"
# (before, class, what the word must be able to be, after, new class); later rules win.
RULES = (
    # A verb where only a noun can stand
    ("ARTICLE JJ JJR IN POSSESSIVE", "VB", Can.NOUN, ANY, "NN"),
    ("DT NN VB VBZ VBG VBN", "VB", Can.NOUN, PHRASE_END, "NN"),
    ("ARTICLE JJ JJR IN POSSESSIVE CD", "VBZ", Can.NOUN, ANY, "NNS"),
    (ANY, "VBZ", Can.NOUN, "BE HAVE MODAL", "NNS"),
    ("ARTICLE JJ POSSESSIVE", "VBG VBD VBN", Can.NOUN, PHRASE_END, "NN"),
    ("ARTICLE JJ POSSESSIVE", "VBG", 0, PHRASE_END, "NN"),
    ("ARTICLE JJ", "MODAL", Can.NOUN, ANY, "NN"),
    # A noun or adjective where only a verb can stand
    ("MODAL SUBJECT", "NN JJ", Can.VERB, ANY, "VB"),
    ("NOT", "NN", Can.VERB, ANY, "VB"),
    ("TO", "NN JJ", Can.VERB, f"{OBJECT} RB NNP JJ JJR NNS TO RELATIVE", "VB"),
    ("PRONOUN RB OTHER", "NN", Can.VERB, f"{OBJECT} TO RELATIVE", "VB"),
    ("RELATIVE EDGE CC NNS", "NN", Can.VERB, OBJECT, "VB"),
    ("SUBJECT", "NNS", Can.VERB, ANY, "VBZ"),
    ("PRONOUN RELATIVE RB", "NNS", Can.VERB, f"{OBJECT} TO RELATIVE RB JJ", "VBZ"),
    ("NN NNP DT CC", "NNS", Can.VERB, OBJECT, "VBZ"),
    ("BE", "NN", Can.VERB, OBJECT, "VBG"),
    ("MODAL SUBJECT NOT", "IN", Can.VERB, f"{OBJECT} TO", "VB"),
    # Adjectives
    ("ARTICLE", "JJ", Can.NOUN, "IN EDGE BE HAVE MODAL VBZ POSSESSIVE", "NN"),
    ("DEGREE", "NN VB VBN VBG VBD", Can.ADJ, ANY, "JJ"),
    ("ARTICLE", "VB VBN VBD VBG RB", Can.ADJ, f"{NOUN} JJ", "JJ"),
    ("BE", "NN VB", Can.ADJ, PHRASE_END, "JJ"),
    (ANY, "JJR", 0, "JJ RB", "RB"),
)
CLASSES, FLAGS = len(Class), 8
BLOCK_SENTENCES = 2000  # tagged at a time, so that the temporary arrays stay in cache


@cache
def _rule_table() -> np.ndarray:
    """The corrected class, indexed by (class before, class, `Can` flags, class after)."""
    table = np.empty((CLASSES, CLASSES, FLAGS, CLASSES), np.uint8)
    table[:] = np.arange(CLASSES)[:, None, None]
    for before, own, needs, after, new in RULES:
        befores, owns, afters = ([Class[c] for c in s.split()] for s in (before, own, after))
        flags = [flag for flag in range(FLAGS) if flag & needs == needs]
        table[np.ix_(befores, owns, flags, afters)] = Class[new]
    return table.ravel()


def tag_english(forms: pa.Array, ids: np.ndarray, first: np.ndarray) -> Tokens:
    """Tags the text `forms[ids]`, whose sentences begin where `first` is set."""
    lexicon, words = english_lexicon(), pc.utf8_lower(forms)
    known = (*lexicon.classify(forms), lexicon.possibilities(words))
    cuts = [0, *np.flatnonzero(first)[BLOCK_SENTENCES::BLOCK_SENTENCES], len(ids)]
    blocks = [slice(start, end) for start, end in pairwise(cuts)]
    keys = np.empty_like(ids)  # form and class in one number
    occurs = np.zeros(len(forms) * CLASSES, bool)
    for block in blocks:
        keys[block] = ids[block] * CLASSES + _classes(ids[block], first[block], *known)
        occurs[keys[block].astype(np.intp)] = True
    seen = np.flatnonzero(occurs)
    number = np.empty(len(occurs), np.int32)
    number[seen] = np.arange(len(seen))
    for block in blocks:
        keys[block] = number.take(keys[block])
    form_ids, classes = np.divmod(seen, CLASSES)
    tags = np.array(TAGS, np.uint8)[classes]
    lemmas = words.take(form_ids)
    for tag in (Tag.NOUN, Tag.ADJ, Tag.VERB):
        inflected = pa.array((tags == tag) & np.isin(classes, INFLECTED))
        bases = lexicon.lemmatise(lemmas.filter(inflected), tag)
        lemmas = pc.replace_with_mask(lemmas, inflected, bases)
    return Tokens.of(forms.take(form_ids), lemmas, tags, keys, first)


def _classes(
    ids: np.ndarray, first: np.ndarray, inside: np.ndarray, opening: np.ndarray, flags: np.ndarray
) -> np.ndarray:
    classes = inside.take(ids)
    starts = np.flatnonzero(first)
    # After an opening quotation mark or bracket, a capital still says nothing about the word.
    quoted = starts[(classes[starts] == Class.PUNCT) & (starts + 1 < len(ids))] + 1
    for at in (starts, quoted):
        classes[at] = opening[ids[at]]

    before, after = np.roll(classes, 1), np.roll(classes, -1)
    before[starts] = after[starts - 1] = Class.EDGE
    context = before.astype(np.int32)
    for size, part in ((CLASSES, classes), (FLAGS, flags.take(ids)), (CLASSES, after)):
        context *= size
        context += part
    return _rule_table().take(context)
