"""What differs between a logit model and a Gaussian one."""

from typing import Protocol

import numpy as np
from scipy.special import expit

from phraselab.stats.mixed.structure import Array


class Family(Protocol):
    name: str
    has_dispersion: bool

    def deviance(self, y: Array, eta: Array) -> float: ...

    def residuals(self, y: Array, eta: Array) -> tuple[Array, Array]:
        """y - μ, and the weights dμ/dη."""

    def loglik(self, penalised_deviance: float, rows: int) -> float:
        """The log-likelihood but for -½ log|H|."""


class Binomial:
    name = "binomial"
    has_dispersion = False

    def deviance(self, y: Array, eta: Array) -> float:
        size = np.abs(eta)
        return float(2 * (np.log1p(np.exp(-size)) + (size + eta) / 2 - y * eta).sum())

    def residuals(self, y: Array, eta: Array) -> tuple[Array, Array]:
        mu = expit(eta)
        return y - mu, mu * (1 - mu)

    def loglik(self, penalised_deviance: float, rows: int) -> float:
        return -penalised_deviance / 2


class Gaussian:
    name = "gaussian"
    has_dispersion = True

    def deviance(self, y: Array, eta: Array) -> float:
        return float(np.square(y - eta).sum())

    def residuals(self, y: Array, eta: Array) -> tuple[Array, Array]:
        return y - eta, np.ones(len(y))

    def loglik(self, penalised_deviance: float, rows: int) -> float:
        return float(-rows / 2 * (1 + np.log(2 * np.pi * penalised_deviance / rows)))


FAMILIES: dict[str, Family] = {"binomial": Binomial(), "gaussian": Gaussian()}
