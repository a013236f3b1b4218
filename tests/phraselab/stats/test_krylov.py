import numpy as np
import pytest

from phraselab.stats.krylov import OutOfSteps, conjugate_gradients


@pytest.fixture
def system():
    random = np.random.default_rng(0)
    matrix = np.corrcoef(random.normal(size=(30, 90)))
    return matrix, random.normal(size=(30, 4)) * [1, 1e3, 1e-3, 0]


def test_each_column_is_solved_whatever_its_size(system):
    matrix, right = system
    run = conjugate_gradients(matrix.__matmul__, right, 1e-18)
    assert run.solution == pytest.approx(np.linalg.solve(matrix, right), rel=1e-5)


def test_the_tolerance_holds_for_the_weighted_residual(system):
    matrix, right = system
    weights = np.geomspace(1, 1e4, 30)
    solution = conjugate_gradients(matrix.__matmul__, right, 0.1, weights).solution
    assert 1e-4 < (weights @ (right - matrix @ solution) ** 2).max() <= 0.1


def test_running_out_of_steps_keeps_what_was_reached(system):
    matrix, right = system
    with pytest.raises(OutOfSteps) as stopped:
        conjugate_gradients(matrix.__matmul__, right, 1e-18, most_steps=3)
    left = np.linalg.norm(right - matrix @ stopped.value.solution)
    assert 0 < left < np.linalg.norm(right) / 2
