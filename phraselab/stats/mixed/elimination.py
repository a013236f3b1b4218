"""Which effects the exact solver eliminates first: those that meet only in small groups."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from phraselab.stats.mixed.pattern import Pattern
from phraselab.stats.mixed.structure import Array

LARGEST_GROUP = 64


def leading_groups(pattern: Pattern) -> Array:
    """For each effect, a number that it shares with its group, or -1 if it is left for the core.

    The groups come from the largest term, and from any that it is nested in or shares a grouping
    with.
    """
    effects, terms = pattern.effects, pattern.terms
    sizes = [span.stop - span.start for span in effects.spans]
    # At first each level is a group, named after its first effect.
    firsts = effects.starts[[block.start for block in effects.blocks.slices]]
    shifts = effects.starts[:-1] - firsts[effects.blocks.term_of_effect]
    levels = np.arange(effects.size) - effects.each(shifts)
    chosen, groups = set[int](), np.full(effects.size, -1)
    for k in sorted(range(len(terms)), key=lambda k: -sizes[k]):
        trial = chosen | {k}
        links = [link for link in pattern.links[len(terms) :] if {link.first, link.second} <= trial]
        most = sum(len(terms[j].levels) for j in trial) * LARGEST_GROUP / 8
        if sum(link.shape[2] for link in links) > most:
            continue
        labels = levels
        if links:
            ends = [
                np.concatenate([link.of(end)[0, 0] for link in links])
                for end in (pattern.low, pattern.high)
            ]
            graph = sparse.csr_array((np.ones(len(ends[0])), ends), (effects.size,) * 2)
            labels = connected_components(graph, directed=False)[1][levels]
            if np.bincount(labels).max() > LARGEST_GROUP:
                continue
        chosen = trial
        for j in chosen:
            groups[effects.spans[j]] = labels[effects.spans[j]]
    return groups
