"""The largest models that are attempted. Each limit is checked before the work that it bounds."""

from phraselab.errors import InputError

MOST_CATEGORIES = 500  # of one predictor
MOST_COEFFICIENTS = 1000
MOST_CELLS = 100_000_000  # of any one matrix: 800 MB


def check_cells(rows: int, columns: int) -> None:
    """Refuses a matrix that is too large to hold."""
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"The model needs {columns:,} columns of {rows:,} rows; the limit is "
            f"{MOST_CELLS:,} cells. Use fewer terms, or fewer rows."
        )
