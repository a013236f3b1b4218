"""What follows from who met whom, and on which side. Phrases are numbered from 0."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsqr

FEWEST_SWAPS = 10  # answers' worth of evidence on the side bias, below which there is none


def contests(left: np.ndarray, right: np.ndarray, phrases: int) -> sparse.csr_array:
    """A row for each answer, with 1 for its right-hand phrase and -1 for its left-hand one."""
    rows = np.tile(np.arange(len(left), dtype=np.int32), 2)
    signs = np.repeat(np.array([-1, 1], np.float32), len(left))
    columns = np.concatenate([left, right], dtype=np.int32)
    return sparse.csr_array((signs, (rows, columns)), (len(left), phrases))


def linked_groups(left: np.ndarray, right: np.ndarray, phrases: int) -> np.ndarray:
    """Each phrase's group: the phrases that a chain of comparisons joins it to."""
    links = sparse.csr_array((np.ones(len(left)), (left, right)), (phrases, phrases))
    return connected_components(links, directed=False)[1]


def pair_numbers(left: np.ndarray, right: np.ndarray, prompts: pd.Series | None) -> np.ndarray:
    """The same number for the same two phrases under the same prompt, in either order."""
    keys = pd.DataFrame({"low": np.minimum(left, right), "high": np.maximum(left, right)})
    if prompts is not None:
        keys["prompt"] = prompts.fillna("").to_numpy()
    return keys.groupby(list(keys)).ngroup().to_numpy()


def side_evidence(left: np.ndarray, right: np.ndarray, phrases: int) -> np.ndarray | None:
    """The column that carries a side bias: a constant, less what phrases could explain of it.

    It is 1 where sides are balanced and 0 for a pair that never swapped, whose winner may be on
    the left because it is better. None if too little is left to estimate a bias from.
    """
    design, constant = contests(left, right, phrases).astype(float), np.ones(len(left))
    evidence = (constant - design @ lsqr(design, constant, atol=1e-9, btol=1e-9)[0]).round(6)
    return evidence if evidence @ evidence >= FEWEST_SWAPS else None
