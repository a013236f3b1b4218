"""The British National Corpus's XML edition, streamed as a vertical."""

from collections.abc import Iterator
from typing import IO

from lxml import etree

from phraselab.errors import InputError


def bnc_sentences(stream: IO[bytes], name: str) -> Iterator[str]:
    """Each sentence as lines of word, C5 tag and headword. `pos` would hide proper nouns."""
    sentences = etree.iterparse(stream, tag="{*}s", resolve_entities=False, no_network=True)
    try:
        for _, sentence in sentences:
            if next(sentence.iterancestors("{*}teiHeader"), None) is None:
                yield "".join(map(_line, sentence.iter("{*}w", "{*}c"))) + "</s>\n"
            _discard(sentence)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is not well-formed XML: {error.msg}.") from None


def _line(word: etree._Element) -> str:
    fields = (word.text or "", word.get("c5", ""), word.get("hw", ""))
    form, tag, lemma = (" ".join(field.split()) for field in fields)
    glue = "" if fields[0][-1:].isspace() or (word.tail or "")[:1].isspace() else "<g/>\n"
    return f"{form}\t{tag}\t{lemma}\n{glue}" if form else ""


def _discard(sentence: etree._Element) -> None:
    """Frees what has been read, so that a file of any size takes little memory."""
    sentence.clear()
    for element in (sentence, *sentence.iterancestors()):
        while element.getparent() is not None and element.getprevious() is not None:
            del element.getparent()[0]
