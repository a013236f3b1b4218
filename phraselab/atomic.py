"""Files that appear only when they are complete. Light enough for the web process to import."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` unless the block fails.

    Its name ends as `path`'s does, since writers choose their compression by that.
    """
    if path.exists() and not path.is_file():  # a pipe or /dev/stdout can only be written to
        yield path
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
