"""The observed information at the optimum, over the directions in which the parameters can move.

A singular Σ keeps its rank: its live variances can change and its axes can turn, as they can in
lme4's Cholesky factor. So a parameter is free unless both of its axes have no variance.
"""

import math

import numpy as np
from scipy.linalg import solve_triangular

from phraselab.progress import Progress
from phraselab.stats.mixed.derivatives import Point
from phraselab.stats.mixed.structure import Array

RIDGE = 1e-3  # gives a length to directions that the data do not determine
UNMEASURED_SHARE = 0.05  # of a direction; the error that it leaves in a variance is its square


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


class Information:
    """Over the free parameters: the point's approximation, put right where it has been measured.

    Directions are measured in standard errors, by the triangular `root` of that approximation.
    """

    def __init__(self, point: Point, difference_step: float) -> None:
        self.point, self.difference_step = point, difference_step
        self.free = np.flatnonzero(free_parameters(point))
        self.gradient, approximation, _ = point.quadratic()
        among_free = np.ix_(self.free, self.free)
        self.boundary = boundary_information(point, self.gradient)[among_free]
        self.matrix = approximation[among_free] + self.boundary
        metric = approximation[among_free]
        ridge = RIDGE * metric.diagonal() + np.abs(self.boundary.diagonal())
        self.root = np.linalg.cholesky(metric + np.diag(ridge)).T
        self.measured = np.empty((len(self.free), 0))  # orthonormal, after `root`

    def measure(self, directions: Array, progress: Progress) -> bool:
        """Takes a difference of gradients for whatever in these directions is still unmeasured."""
        wanted = np.linalg.qr(self.root @ directions)[0]
        new, shares, _ = np.linalg.svd(wanted - self.measured @ (self.measured.T @ wanted), False)
        new = new[:, shares > UNMEASURED_SHARE]
        for done, along in enumerate(new.T):
            progress(done / new.shape[1], "Working out standard errors")
            direction, image = solve_triangular(self.root, along), along @ self.root
            error = self._times(direction) - self.matrix @ direction
            change = np.outer(error - image * (error @ direction) / 2, image)
            self.matrix += change + change.T
        self.measured = np.c_[self.measured, new]
        return bool(new.size)

    def _times(self, direction: Array) -> Array:
        """The observed information times a direction that is one standard error long."""
        p, covariance = len(self.point.beta), self.point.covariance
        step = np.zeros(len(self.gradient))
        step[self.free] = direction
        # Of the two ways to go, the one that keeps the smallest variances clear of zero.
        growth = step[p:][covariance.blocks.diagonal] @ (1 / covariance.variances)
        length = math.copysign(self.difference_step, growth)
        near = self.point.moved(length * step)
        there = near.gradient()
        turn = covariance.blocks.congruence(covariance.rotation.T @ near.covariance.rotation)
        change = self.gradient - np.concatenate([there[:p], turn @ there[p:]])
        return change[self.free] / length + self.boundary @ direction


def inverse_where_determined(information: Array) -> Array:
    """The inverse, but for directions that the data do not determine, which count as known."""
    unit = np.abs(information.diagonal()) ** -0.5
    values, vectors = np.linalg.eigh(information * unit * unit[:, None])
    kept = values > 1e-5
    vectors = vectors[:, kept] * unit[:, None]
    return vectors / values[kept] @ vectors.T
