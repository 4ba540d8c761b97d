"""lqr, against SciPy and closed forms."""

import numpy as np
import pytest
from scipy.linalg import solve_discrete_are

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
