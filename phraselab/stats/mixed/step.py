"""One step of the search: the best for the quadratic model that leaves Σ a covariance matrix."""

import numpy as np
from scipy.linalg import lapack

from phraselab.stats.mixed.covariance import Blocks
from phraselab.stats.mixed.derivatives import Point, Quadratic
from phraselab.stats.mixed.structure import Array

MOST_ROUNDS = 200
RIDGE = 1e-7  # keeps a step short in directions that the data do not determine


def best_step(point: Point, quadratic: Quadratic) -> Array:
    """Newton's step if that is allowed, and otherwise the best that is."""
    variances, lowest = point.covariance.variances, point.lowest()
    step = _step_within(point, quadratic, np.diag(variances))
    # Only where they bind, since a variance of zero is reached exactly only without them.
    after = variances + step[len(point.beta) :][point.covariance.blocks.diagonal]
    if np.any((after < lowest) & (lowest > 0)):
        return _step_within(point, quadratic, np.diag(variances - lowest))
    return step


def _step_within(point: Point, quadratic: Quadratic, room: Array) -> Array:
    """The best step that takes no more than `room` from Σ."""
    gradient, information, frame = quadratic
    blocks, p = point.covariance.blocks, len(point.beta)
    # The best coefficients follow from the step in σ, so they are solved for first.
    slope, bend = gradient[p:], information[p:, p:]
    if p:
        through = np.linalg.solve(information[:p, :p], np.c_[gradient[:p], information[:p, p:]])
        slope = slope - information[p:, :p] @ through[:, 0]
        bend = bend - information[p:, :p] @ through[:, 1:]
    into = blocks.congruence(frame)
    slope, bend = slope @ into, into.T @ bend @ into
    sizes = np.bincount(blocks.term, np.abs(bend.diagonal())) / np.bincount(blocks.term)
    unit = sizes[blocks.term] ** -0.5
    into, slope, bend = into * unit, slope * unit, bend * unit * unit[:, None]
    bend.flat[:: len(bend) + 1] += RIDGE
    _, newton, failed = lapack.dposv(bend, slope)
    step = into @ newton
    if failed or lapack.dpotrf(room + blocks.matrix(step))[1]:
        corner = np.linalg.solve(into, blocks.vector(room))
        step = into @ _within_cone(blocks, slope, bend, corner) - blocks.vector(room)
    return np.concatenate([through[:, 0] - through[:, 1:] @ step, step]) if p else step


def _within_cone(blocks: Blocks, slope: Array, bend: Array, start: Array) -> Array:
    """Maximises slope'd - d'(bend)d/2 over the d for which start + d is a covariance matrix.

    It returns start + d, found by the alternating direction method of multipliers, which needs
    few rounds because `bend` is near the identity.
    """
    inverse = np.linalg.inv(bend + np.eye(len(bend)))
    pull = inverse @ (slope + bend @ start)
    inside = blocks.nearest_covariance(start + slope)
    outside = start + slope - inside
    for _ in range(MOST_ROUNDS):
        free = pull + inverse @ (inside - outside)
        change = 1.6 * (free - inside)  # over-relaxed
        total = inside + outside + change
        inside = blocks.nearest_covariance(total)
        outside = total - inside
        if change @ change < 1e-4 * np.square(inside - start).sum() + 1e-12:
            break
    return inside
