"""A made-up language with three genders, three cases and two numbers, as CoNLL-U.

Adjectives follow their nouns, but for two.
"""

import random
from itertools import product

NOUN_ENDINGS = {  # nominative, accusative, genitive; singular, then plural
    "Masc": ["", "", "a", "i", "e", "ov"],
    "Fem": ["a", "u", "y", "y", "y", "ah"],
    "Neut": ["o", "o", "a", "a", "a", "oh"],
}
ADJECTIVE_ENDINGS = {
    "Masc": ["y", "y", "ego", "i", "ie", "ych"],
    "Fem": ["aja", "uju", "oj", "ye", "ye", "ych"],
    "Neut": ["oe", "oe", "ego", "aa", "aa", "ych"],
}
CELLS = list(product(["Sing", "Plur"], ["Nom", "Acc", "Gen"]))
BEFORE = ["dobr", "mal"]
ADJECTIVES = [*BEFORE, *(a + b for a in ("zel", "krat", "sin", "tich") for b in "nkv")]
NOUNS = dict(
    zip(
        [
            a + b
            for a in ("dom", "rek", "ok", "grad", "les", "ut")
            for b in ("ar", "ic", "en", "ul")
        ],
        [*NOUN_ENDINGS] * 8,
        strict=True,
    )
)


def lemmas(adjective, noun):
    return f"{adjective}y", noun + NOUN_ENDINGS[NOUNS[noun]][0]


def words(adjective, noun, cell=0):
    gender = NOUNS[noun]
    return adjective + ADJECTIVE_ENDINGS[gender][cell], noun + NOUN_ENDINGS[gender][cell]


def phrase(adjective, noun, cell=0):
    return " ".join(words(adjective, noun, cell)[:: 1 if adjective in BEFORE else -1])


def attested(adjective, noun):
    return (ADJECTIVES.index(adjective) + list(NOUNS).index(noun) // 3) % 4 == 0


CITED = {phrase(*pair): lemmas(*pair) for pair in product(ADJECTIVES, NOUNS) if not attested(*pair)}


def sentence(*tokens):
    """From (form, lemma, tag, features)."""
    rows = [*tokens, (".", ".", "PUNCT", "_")]
    line = "{}\t{}\t{}\t{}\t_\t{}\t0\tdep\t_\t_\n"
    return "".join(line.format(number, *row) for number, row in enumerate(rows, 1)) + "\n"


def treebank(features=True):
    """Every attested pair in every cell, but most often in the genitive."""
    chance, sentences = random.Random(0), []
    pairs = [pair for pair in product(ADJECTIVES, NOUNS) if attested(*pair)]
    for pair, cell in product(pairs, [0, 1, 2, 2, 2, 3, 4, 5]):
        number, case = CELLS[cell]
        listed = f"Case={case}|Gender={NOUNS[pair[1]]}|Number={number}" if features else "_"
        tokens = list(
            zip(words(*pair, cell), lemmas(*pair), ("ADJ", "NOUN"), [listed] * 2, strict=True)
        )
        verb = f"vid{chance.choice('aeiou')}t"
        opening = [(verb, verb, "VERB", "_"), *[("za", "za", "ADP", "_")] * (case != "Nom")]
        sentences.append(sentence(*opening, *tokens[:: 1 if pair[0] in BEFORE else -1]))
    chance.shuffle(sentences)
    return "".join(sentences)
