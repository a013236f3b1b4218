"""What the researcher should be told about how a corpus was read."""

from collections.abc import Collection, Mapping, Sequence

from phraselab.corpus.settings import BUILT_IN, FORMATS, IngestSettings
from phraselab.corpus.tags import Tag
from phraselab.errors import InputError

SKIPPED_SHOWN = 5
FEWEST_FUNCTION_WORDS = 0.15  # English prose has about 0.35


def check_size(tag_counts: Mapping[Tag, int], skipped: Sequence[str]) -> None:
    """Refuse a corpus without words, naming the reason if files were skipped."""
    if not any(count for tag, count in tag_counts.items() if tag != Tag.PUNCT):
        raise InputError(skipped[0] if skipped else "The corpus is empty: it holds no words.")


def reading_notes(
    tag_counts: Mapping[Tag, int],
    formats: Collection[str],
    settings: IngestSettings,
    skipped: Sequence[str],
    undecodable: int = 0,
) -> list[str]:
    """What a researcher should know about how a corpus was read, such as skipped files."""
    notes = [f"Skipped: {reason}" for reason in skipped[:SKIPPED_SHOWN]]
    if len(skipped) > SKIPPED_SHOWN:
        notes.append(f"{len(skipped) - SKIPPED_SHOWN:,} more files were skipped.")
    if undecodable:
        notes.append(f"{undecodable:,} broken characters were stored as \ufffd.")
    if settings.tagger == BUILT_IN and has_plain_text(formats):
        if tag_counts[Tag.OTHER] < FEWEST_FUNCTION_WORDS * sum(tag_counts.values()):
            notes.append(
                "This does not look like English prose, which is all the built-in tagger knows. "
                "For another language, choose a spaCy pipeline or give a tagged corpus."
            )
    elif not (tag_counts[Tag.ADJ] and tag_counts[Tag.NOUN]):
        notes.append(
            "No tag was recognised as an adjective's, or none as a noun's. "
            "Check the column order, or name the adjective and noun tags."
        )
    return notes


def has_plain_text(formats: Collection[str]) -> bool:
    """Whether any of these formats is bare text, which had to be tagged here."""
    return any(name.startswith(FORMATS["text"]) for name in formats)
