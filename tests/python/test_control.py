"""lqr, against SciPy and closed forms."""

import numpy as np
import pytest
from scipy.linalg import solve_discrete_are, solve_discrete_lyapunov

import regretta


def test_lqr_broadcasts_and_agrees_with_scipy():
    rng = np.random.default_rng(1)
    A, B = rng.normal(0, 0.6, (7, 1, 3, 3)), rng.standard_normal((2, 3)).T
    Q, R = np.diag([1, 2, 3]), np.multiply.outer([0.1, 1, 10], np.eye(2))
    K, P = regretta.lqr(A, B, Q, R)
    assert K.shape == (7, 3, 2, 3) and P.shape == (7, 3, 3, 3)
    for i, j in np.ndindex(7, 3):
        X = solve_discrete_are(A[i, 0], B, Q, R[j])
        np.testing.assert_allclose(P[i, j], X, rtol=1e-9)
        np.testing.assert_allclose((R[j] + B.T @ X @ B) @ K[i, j], B.T @ X @ A[i, 0], rtol=1e-9)


def test_lqr_solves_a_very_unstable_plant_as_analyze_does():
    wild, B = np.random.default_rng(0).standard_normal((2, 16, 16))
    plant = {"A": 4 * wild / max(abs(np.linalg.eigvals(wild))), "B": B[:, :1], "Q": 1, "R": 1}
    np.testing.assert_allclose(regretta.lqr(**plant).K, regretta.analyze({"system": plant})["K"],
                               rtol=1e-9)


def test_lyapunov_broadcasts_and_agrees_with_scipy():
    rng = np.random.default_rng(2)
    F, root = rng.uniform(-0.3, 0.3, (70, 1, 3, 3)), rng.standard_normal((2, 3, 2))
    W = root @ root.swapaxes(-1, -2)
    X = regretta.lyapunov(F, W)
    assert X.shape == (70, 2, 3, 3)
    for i, j in np.ndindex(70, 2):
        np.testing.assert_allclose(X[i, j], solve_discrete_lyapunov(F[i, 0], W[j]), atol=1e-13)


def test_lyapunov_is_nan_unless_the_loop_is_stable():
    F = np.reshape([0.5, 1, -3, np.nan, np.inf], (-1, 1, 1))
    np.testing.assert_allclose(regretta.lyapunov(F, 3).ravel(), [4] + 4 * [np.nan])
    np.testing.assert_allclose(regretta.lyapunov(0.5, [3, 6]), np.diag([4, 8]))


def test_lyapunov_keeps_its_digits_far_from_normal():
    # A Jordan block at a, sheared by a matrix that rounds nothing.
    a, T = 1 - 2.0**-14, np.array([[1, 0], [1, 1]])
    g = 1 / (1 - a * a)
    X = np.array([[(1 + a * a) * g**3, a * g * g], [a * g * g, g]])
    np.testing.assert_allclose(regretta.lyapunov([[a - 1, 1], [-1, a + 1]], [0, 1]), T @ X @ T.T,
                               rtol=1e-10)


def test_cost_is_least_at_the_optimal_gain():
    rng = np.random.default_rng(3)
    A, B, W = rng.normal(0, 0.5, (3, 3)), rng.standard_normal((3, 2)), np.diag([1, 0, 2])
    K, P = regretta.lqr(A, B, [1, 2, 3], 0.5)
    best = regretta.cost(A, B, K, [1, 2, 3], 0.5, W)
    assert isinstance(best, float) and best == pytest.approx(np.trace(P @ W), rel=1e-12)
    # J(K + D) − J(K) = tr(D'SD Σ), with the covariance Σ under K + D.
    D = rng.normal(0, 0.01, (20, 2, 3))
    S, Sigma = 0.5 * np.eye(2) + B.T @ P @ B, regretta.lyapunov(A - B @ (K + D), W)
    np.testing.assert_allclose(regretta.cost(A, B, K + D, [1, 2, 3], 0.5, W) - best,
                               np.einsum("kai,ab,kbj,kji->k", D, S, D, Sigma), rtol=1e-7)


def test_cost_is_infinite_for_an_unstable_gain_and_nan_for_no_gain():
    K = np.reshape([1.5, 1, 0, np.nan], (-1, 1, 1))
    np.testing.assert_allclose(regretta.cost(2, 1, K, 1, 1, 3), [13, np.inf, np.inf, np.nan])
    assert regretta.cost([0.5, 0], [1, 0], [0.5, 0], 1, 4, 1) == 3


def test_cost_refuses_a_gain_of_the_wrong_shape():
    with pytest.raises(regretta.InputError, match=r"K has shape \(2, 1\).*1, 2"):
        regretta.cost(np.eye(2), np.ones((2, 1)), np.ones((2, 1)), 1, 1, 1)
    with pytest.raises(regretta.InputError, match="do not broadcast"):
        regretta.cost(np.ones((2, 1, 1)), 1, np.ones((3, 1, 1)), 1, 1, 1)


def test_lqr_is_nan_only_where_there_is_no_solution():
    A, B = (np.reshape(each, (-1, 1, 1)) for each in ([1, 2, np.nan, 1], [1, 0, 1, 1]))
    regulator = regretta.lqr(A, B, 1, 1)
    golden = (1 + np.sqrt(5)) / 2
    np.testing.assert_allclose(regulator.P.ravel(), [golden, np.nan, np.nan, golden])
    np.testing.assert_allclose(regulator.K.ravel(), [1 / golden, np.nan, np.nan, 1 / golden])


def test_lqr_is_nan_where_the_cost_is_not_convex():
    Q, R = (np.reshape(each, (-1, 1, 1)) for each in ([-10, 0, np.nan, 0], [1, -1, 1, 1]))
    np.testing.assert_allclose(regretta.lqr(2, 1, Q, R).P.ravel(), [np.nan, np.nan, np.nan, 3])
    assert np.isfinite(regretta.lqr([0.9, 0.5], [1, 2], np.outer([0.1, 3], [0.1, 3]), 1).K).all()


def test_lqr_reads_numbers_and_flat_lists_as_a_study_does():
    K = regretta.lqr(np.diag([0.9, 0.5]), [[1], [2]], np.diag([3, 4]), [[5]]).K
    np.testing.assert_array_equal(regretta.lqr([0.9, 0.5], [1, 2], [3, 4], 5).K, K)


def test_lqr_takes_an_empty_stack_and_refuses_wrong_shapes():
    assert regretta.lqr(np.zeros((0, 2, 2)), np.ones((2, 1)), 1, 1).K.shape == (0, 1, 2)
    with pytest.raises(regretta.InputError, match=r"R has shape \(2, 2\).*1, 1"):
        regretta.lqr(np.eye(2), np.ones((2, 1)), 1, np.eye(2))
