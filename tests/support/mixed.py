"""Simulated crossed data, and independent ways to fit it: a dense Laplace likelihood, and lme4."""

import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit


def crossed(rows=600, levels=(30, 12), sds=(0.8, 0.5), slope_sd=0.0, seed=0):
    """A binary `y`, a Gaussian `v` and an ordinal `rating`. `x` has an effect of 0.5, `z` none."""
    random = np.random.default_rng(seed)
    g, h = (random.integers(count, size=rows) for count in levels)
    x, z = random.normal(size=(2, rows))
    eta = 0.2 + (0.5 + random.normal(0, slope_sd, levels[0])[g]) * x
    eta += random.normal(0, sds[0], levels[0])[g] + random.normal(0, sds[1], levels[1])[h]
    table = pd.DataFrame(
        {
            "y": (random.random(rows) < expit(eta)).astype(int),
            "v": eta + random.normal(size=rows),
            "x": x,
            "z": z,
            "g": g,
            "h": h,
            "rival": random.integers(levels[0], size=rows),
            "kind": random.choice(["a", "b", "c"], rows),
            "flag": random.random(rows) < 0.5,
        }
    )
    return table.assign(rating=np.digitize(eta + random.logistic(size=rows), [-1.5, -0.2, 0.5, 2]))


def indicators(codes, levels=None):
    codes = np.asarray(codes)
    return (codes[:, None] == (np.unique(codes) if levels is None else levels)).astype(float)


def dense_logit(y, x, blocks):
    """(log-likelihood, coefficients, standard deviations), with one block of Z for each term."""
    y, x = np.asarray(y, float), np.asarray(x, float)

    def deviance(parameters):
        beta, sds = np.split(parameters, [x.shape[1]])
        z = np.hstack([sd * block for sd, block in zip(sds, blocks, strict=True)])
        u = np.zeros(z.shape[1])
        for _ in range(7):
            eta = x @ beta + z @ u
            mu = expit(eta)
            hessian = z.T @ (z * (mu * (1 - mu))[:, None]) + np.eye(len(u))
            u = u + np.linalg.solve(hessian, z.T @ (y - mu) - u)
        return 2 * (np.logaddexp(0, eta) - y * eta).sum() + u @ u + np.linalg.slogdet(hessian)[1]

    best = minimize(deviance, np.r_[np.zeros(x.shape[1]), np.full(len(blocks), 0.5)], tol=1e-3)
    return -best.fun / 2, best.x[: x.shape[1]], np.abs(best.x[x.shape[1] :])


def run_r(script, folder):
    """What a script that uses lme4 prints. Without R the test is skipped, except in CI."""
    probe = ["Rscript", "-e", "quit(status = !nzchar(system.file(package = 'lme4')))"]
    if not shutil.which("Rscript") or subprocess.run(probe).returncode:
        outcome = pytest.fail if os.environ.get("CI") else pytest.skip
        outcome("This comparison needs Rscript on PATH, with lme4.")
    done = subprocess.run(["Rscript", script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
