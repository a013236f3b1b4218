"""The science of Phraselab as a plain library: no Django, no Celery."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from phraselab.stats.mixed import fit

__all__ = ["fit"]


def __getattr__(name: str) -> Any:
    # On demand, because the web process imports this package and must stay free of NumPy.
    if name == "fit":
        from phraselab.stats.mixed import fit

        return fit
    raise AttributeError(f"module 'phraselab' has no attribute {name!r}")
