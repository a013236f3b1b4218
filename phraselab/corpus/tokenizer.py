"""Raw English text as tokens. No token spans white space."""

import re
import unicodedata

# These keep their full stop, which therefore ends no sentence.
ABBREVIATIONS = (
    "Mr|Mrs|Ms|Messrs|Mme|Mlle|Dr|Prof|Rev|Hon|St|Mt|Ft|Jr|Sr|Gen|Col|Capt|Lt|Sgt|Maj|Adm|Gov|Sen|"
    "Rep|Pres|Inc|Ltd|Co|Corp|Bros|Ave|Dept|Fig|Vol|vol|pp|vs|cf|viz|ca|al|approx|etc|Ph\\.D|"
    "Jan|Feb|Aug|Sept|Oct|Nov|Dec"
)
_CLITIC = r"(?i:s|re|ve|ll|d|m)\b"
_LETTERS = r"(?:[^\W_]++[\u0300-\u036f]*+)++"  # an underscore marks italics in old e-texts
TOKEN = re.compile(
    rf"""
      [\n,;:"()] | [A-Za-z]++(?=[\s,;")])  # the commonest cases first, for speed
    | (?:https?://|www\.)\S*[\w/]
    | (?:[A-Za-z]\.){{2,}} | (?:{ABBREVIATIONS}|[A-HJ-Z])\.(?!\.)
    | \d+(?:[.,:]\d+)+
    | [A-Za-z]+(?=(?i:n't)\b) | (?i:n't)\b | '{_CLITIC}
    | {_LETTERS}(?:(?:-|'(?!{_CLITIC})){_LETTERS})*
    | \.{{2,}} | -{{2,}} | [!?]+
    | \S
    """,
    re.VERBOSE,
)
_PLAIN = {"’": "'", "‐": "-", "‑": "-"} | dict.fromkeys("\x00\x1a\u00ad\u200b\u2060\ufeff", "")


def normalise(text: str) -> str:
    """One spelling for accents, apostrophes and hyphens, without invisible characters."""
    for fancy, plain in _PLAIN.items():
        text = text.replace(fancy, plain)
    return unicodedata.normalize("NFC", text)


def tokenize(text: str) -> list[str]:
    """The tokens that a plain-text corpus would hold for `text`, in their own case."""
    return TOKEN.findall(normalise(" ".join(text.split())))


_NO_SPACE_BEFORE = re.compile(rf"[,;:%)\]}}”»…]|[.!?]+|(?i:n't)|'{_CLITIC}|'")


def spaced(tokens: list[str]) -> list[str]:
    """Each token with the space that print would put before it."""
    result, glued, quoting = [], True, False
    for token in tokens:
        closes_quote = token == '"' and quoting
        joins = glued or closes_quote or token == "—" or _NO_SPACE_BEFORE.fullmatch(token)
        result.append(token if joins else f" {token}")
        quoting ^= token == '"'
        glued = token in ("(", "[", "{", "“", "‘", "«", "$", "£", "—") or (token == '"' and quoting)
    return result
