"""The observed information at the optimum, over the directions in which the parameters can move.

A singular Σ keeps its rank: its live variances can change and its axes can turn, as they can in
lme4's Cholesky factor. So a parameter is free unless both of its axes have no variance.
"""

import numpy as np

from phraselab.progress import Progress
from phraselab.stats.mixed.derivatives import Point
from phraselab.stats.mixed.structure import Array


def free_parameters(point: Point) -> Array:
    """For each parameter, whether it is free."""
    blocks, live = point.covariance.blocks, point.covariance.live
    return np.concatenate([np.ones(len(point.beta), bool), live[blocks.row] | live[blocks.column]])


def boundary_information(point: Point, gradient: Array) -> Array:
    """What the curve of the boundary adds.

    Turning a live axis a by t towards an empty one puts a variance of t²/(2 s_a) on the latter,
    where the gradient is not zero.
    """
    p, covariance = len(point.beta), point.covariance
    blocks, live = covariance.blocks, covariance.live
    extra = np.zeros((len(gradient),) * 2)
    turning = np.flatnonzero(live[blocks.row] != live[blocks.column])
    if len(turning):
        # Within a block, the variances rise, so the live axis is the later.
        axis, empty = blocks.row[turning], blocks.column[turning]
        slope = blocks.matrix(gradient[p:])[np.ix_(empty, empty)]
        bend = -slope * (axis[:, None] == axis) / covariance.variances[axis]
        extra[np.ix_(p + turning, p + turning)] = bend
    return extra


def measured_information(
    point: Point, measured: Array, difference_step: float, progress: Progress
) -> Array:
    """The point's own approximation, with the `measured` rows from differences of gradients."""
    p, (gradient, information, _) = len(point.beta), point.quadratic()
    covariance, boundary = point.covariance, boundary_information(point, gradient)
    lengths = difference_step / np.sqrt(information.diagonal() + np.abs(boundary.diagonal()))
    information = information.copy()
    for done, k in enumerate(places := np.flatnonzero(measured)):
        progress(done / len(places), "Working out standard errors")
        step = np.zeros(len(gradient))
        step[k] = lengths[k]
        near = point.moved(step)
        there = near.gradient()
        turn = covariance.blocks.congruence(covariance.rotation.T @ near.covariance.rotation)
        information[k] = (gradient - np.concatenate([there[:p], turn @ there[p:]])) / step[k]
        information[~measured, k] = information[k, ~measured]
    return (information + information.T) / 2 + boundary


def inverse_where_determined(information: Array) -> Array:
    """The inverse, but for directions that the data do not determine, which count as known."""
    unit = np.abs(information.diagonal()) ** -0.5
    values, vectors = np.linalg.eigh(information * unit * unit[:, None])
    kept = values > 1e-5
    vectors = vectors[:, kept] * unit[:, None]
    return vectors / values[kept] @ vectors.T
