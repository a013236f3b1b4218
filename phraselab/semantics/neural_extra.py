"""Whether the `neural` extra is there, found without importing any of it."""

from importlib.util import find_spec

from phraselab.errors import InputError


def is_installed() -> bool:
    """Whether the packages for pretrained models are installed."""
    return all(find_spec(name) for name in ("torch", "transformers", "sentence_transformers"))


def require_extra() -> None:
    """Refuse, saying what to install, unless pretrained models can be used."""
    if not is_installed():
        raise InputError(
            "Pretrained models need the “neural” extra: pip install '.[neural]' in a checkout."
        )
