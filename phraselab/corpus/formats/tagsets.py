"""Given tags as coarse ones. One table serves UD, Penn, TreeTagger (English, French, German,
Italian, Spanish, Dutch), CLAWS 5 and 7, STTS, EAGLES and MULTEXT-East."""

import re
from fnmatch import fnmatchcase

from phraselab.corpus.settings import IngestSettings
from phraselab.corpus.tags import Tag

_PATTERNS = {
    Tag.PROPN: r"PROPN|NNPS?|NP.*|NE|NAM|Np.*|nounprop",
    Tag.NOUN: r"NOUN|NOM|NN.*|NC.*|Nc.*|N|SUBST|noun.*",
    Tag.ADJ: r"ADJ.*|JJ.*|AJ[0CS]|A[QO].*|A[fgsp][a-z-]+|A|adj.*",
    Tag.NUM: r"NUM.*|CD|CARD|CRD|MC.*",
    Tag.OTHER: r"AUX.*|MD|VM0?|V[AM](FIN|INF|PP|IMP)|VER2.*",
    Tag.VERB: r"V.*|verb.*",
    Tag.ADV: r"ADV.*|RB[RS]?|AV0|RR.*|RG|Rg.*|adv.*",
    Tag.PUNCT: r"PUN.*|SENT|SYM|PON|PU[LRQ]|\$.*",
}
_ANY_TAG = re.compile("|".join(_PATTERNS.values()))
_CODE = re.compile(r"[A-Z$][A-Z\d$.,(-]*(:\S+)?|(N[cp][mfn]|V[ma][ipn]|A[fgp]p)\S*")


def coarse_tag(given: str, settings: IngestSettings) -> Tag:
    """The coarse tag for a given one, by the user's patterns or else by the table."""
    own = {Tag.ADJ: settings.adjective_tags, Tag.NOUN: settings.noun_tags}
    for tag, patterns in own.items():
        if any(fnmatchcase(given, pattern) for pattern in patterns.split()):
            return tag
    likeliest = given.split("-")[0]  # the BNC writes a doubtful tag as AJ0-NN1
    for tag, pattern in _PATTERNS.items():
        if re.fullmatch(pattern, likeliest) and not own.get(tag):
            return tag
    return Tag.OTHER


def is_known_tag(cell: str) -> bool:
    """Whether a cell is written like a tag, and is one of those that we know."""
    return bool(_CODE.fullmatch(cell) and _ANY_TAG.fullmatch(cell))
