"""Static files as text, for documents that must need nothing else."""

import re
from base64 import b64encode
from pathlib import Path
from posixpath import dirname, join, normpath

from django.contrib.staticfiles import finders

_IMPORT = re.compile(r'(?<=from ")\.[^"]+')


def static_text(name: str) -> str:
    """The content of a static file."""
    return Path(str(finders.find(name))).read_text(encoding="utf-8")


def script_address(name: str) -> str:
    """A script as a `data:` address that holds the scripts it imports."""
    source = _IMPORT.sub(
        lambda path: script_address(normpath(join(dirname(name), path[0]))), static_text(name)
    )
    return f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
