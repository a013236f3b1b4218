"""The data folder and the secret key that an installation makes for itself."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def prepare_home() -> Path:
    """Return the data folder, making it first if it does not exist."""
    home = Path(os.environ.get("PHRASELAB_HOME") or user_data_path("phraselab"))
    home = home.expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "run").mkdir(exist_ok=True)
    return home


def secret_key(home: Path, name: str = "secret-key") -> str:
    """The installation's secret key, which the first call makes and stores."""
    path = home / name
    with FileLock(home / "run" / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
