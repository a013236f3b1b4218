"""The coarse parts of speech that a stored corpus keeps, whatever tagset it came with."""

from enum import IntEnum


class Tag(IntEnum):
    NOUN = 0  # common nouns only
    ADJ = 1
    VERB = 2
    ADV = 3
    PROPN = 4
    OTHER = 5  # function words
    NUM = 6
    PUNCT = 7


CONTENT_TAGS = (Tag.NOUN, Tag.ADJ, Tag.VERB, Tag.ADV)
