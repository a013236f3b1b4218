"""The settings with which a corpus's files are read. No NumPy here."""

from dataclasses import dataclass

from phraselab.decoding import check_encoding
from phraselab.errors import InputError

FORMATS = {
    "auto": "Recognise from the contents",
    "text": "Plain text",
    "conllu": "CoNLL-U",
    "vertical": "Vertical (WaCky, Sketch Engine)",
    "vertical-tag-lemma": "Vertical: word, tag, lemma",
    "vertical-lemma-tag": "Vertical: word, lemma, tag",
    "bnc": "BNC XML",
}
BUILT_IN = "built-in"


@dataclass(frozen=True)
class IngestSettings:
    """How files are read. A stored corpus carries the settings that made it."""

    format: str = "auto"
    encoding: str = "auto"
    tagger: str = BUILT_IN  # for plain text: the built-in English one, or a spaCy pipeline's name
    adjective_after_noun: bool = False
    # For a tagset that is not recognised: patterns such as "ADJ*", separated by spaces.
    adjective_tags: str = ""
    noun_tags: str = ""
    shard_bytes: int = 40 << 20
    columns: str = ""  # of a file with a token on each line, such as "word,_,lemma,tag"

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise InputError(f"'{self.format}' is not a format. Choose from {', '.join(FORMATS)}.")
        check_encoding(self.encoding)
