"""What the corpus pages have the side process compute. Only that process imports NumPy."""

from pathlib import Path
from typing import Any

from phraselab.corpus.settings import IngestSettings


def preview(paths: list[Path], settings: IngestSettings) -> dict[str, Any]:
    """How the first pages of these files would be read."""
    from phraselab.corpus.preview import preview

    return preview(paths, settings)


def compare_sentences(folder: Path, left: str, right: str) -> dict[str, Any]:
    """Two sentences' similarity by each measure of the index in `folder`."""
    from phraselab.semantics.sentences.compare import describe_stored_pair

    return describe_stored_pair(folder, left, right)


def look_up_phrase(
    store_folder: Path, space_folder: Path, built_at: str, text: str, models: dict[str, Path]
) -> dict[str, Any]:
    """A phrase's predictors and neighbours, and the score that each of `models` predicts."""
    from corpora.spaces.typed_phrase import look_up

    return look_up(store_folder, space_folder, built_at, text, models)


def load_preview() -> None:
    """Import what `preview` needs."""
    import phraselab.corpus.preview  # noqa: F401


def load_sentence_measures() -> None:
    """Import what `compare_sentences` needs."""
    import phraselab.semantics.sentences.compare  # noqa: F401
