"""The word classes that the built-in tagger reasons with: Penn tags, some merged, some split."""

from enum import IntEnum, IntFlag

from phraselab.corpus.tags import Tag


class Class(IntEnum):
    NN = 0
    NNS = 1
    NNP = 2
    JJ = 3
    JJR = 4  # comparative or superlative
    RB = 5
    VB = 6
    VBZ = 7
    VBD = 8
    VBN = 9
    VBG = 10
    CD = 11
    ARTICLE = 12  # or another word that must open a noun phrase
    DT = 13  # may also stand alone: this, some, her
    IN = 14
    TO = 15
    MODAL = 16
    NOT = 17
    BE = 18
    HAVE = 19
    DO = 20
    SUBJECT = 21
    PRONOUN = 22
    RELATIVE = 23
    CC = 24
    POSSESSIVE = 25
    DEGREE = 26
    OTHER = 27
    PUNCT = 28
    EDGE = 29  # beyond the sentence


class Can(IntFlag):
    NOUN = 1
    VERB = 2
    ADJ = 4


def _by_word(groups: dict[Class, str]) -> dict[str, Class]:
    return {word: word_class for word_class, words in groups.items() for word in words.split()}


CLASS_OF_PENN = _by_word(
    {
        Class.NN: "NN",
        Class.NNS: "NNS",
        Class.NNP: "NNP NNPS NP",
        Class.JJ: "JJ",
        Class.JJR: "JJR JJS",
        Class.RB: "RB RBR RBS",
        Class.VB: "VB VBP",
        Class.VBZ: "VBZ",
        Class.VBD: "VBD",
        Class.VBN: "VBN",
        Class.VBG: "VBG",
        Class.CD: "CD",
        Class.DT: "DT PDT",
        Class.ARTICLE: "PRP$ WP$",
        Class.IN: "IN RP",
        Class.TO: "TO",
        Class.MODAL: "MD",
        Class.PRONOUN: "PRP EX",
        Class.RELATIVE: "WDT WP",
        Class.CC: "CC",
        Class.POSSESSIVE: "POS",
        Class.OTHER: "WRB UH FW LS",
    }
)
CLOSED_WORDS = _by_word(
    {
        Class.ARTICLE: "a an the every no",
        Class.DT: "her",
        Class.MODAL: "'ll 'd wo cannot",
        Class.NOT: "not n't never",
        Class.BE: "am is are was were be been being 'm 're",
        Class.HAVE: "have has had having 've",
        Class.DO: "do does did",
        Class.SUBJECT: "i I we they he she",
        Class.PRONOUN: "something anything nothing everything someone anyone everyone somebody "
        "anybody nobody everybody none yours mine hers ours theirs",
        Class.RELATIVE: "that which who",
        Class.POSSESSIVE: "'s",
        Class.DEGREE: "very too quite extremely",
        Class.OTHER: "please etc. e.g. i.e. yes",
        Class.PUNCT: "% ' \" $ & # @ * / = +",
    }
)
_TAG_OF_CLASS = {
    Tag.NOUN: (Class.NN, Class.NNS),
    Tag.PROPN: (Class.NNP,),
    Tag.ADJ: (Class.JJ, Class.JJR),
    Tag.ADV: (Class.RB, Class.DEGREE),
    Tag.VERB: (
        *(Class.VB, Class.VBZ, Class.VBD, Class.VBN, Class.VBG),
        *(Class.BE, Class.HAVE, Class.DO),
    ),
    Tag.NUM: (Class.CD,),
    Tag.PUNCT: (Class.PUNCT,),
}
TAGS = [next((t for t, found in _TAG_OF_CLASS.items() if c in found), Tag.OTHER) for c in Class]
INFLECTED = (Class.NNS, Class.JJR, *(c for c in _TAG_OF_CLASS[Tag.VERB] if c != Class.VB))
