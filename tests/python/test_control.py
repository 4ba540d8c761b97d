"""lqr and linearize, against SciPy and closed forms."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import signal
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


@pytest.mark.parametrize("dt", [1e-5, 0.3])
def test_linearize_samples_a_continuous_model(dt):
    system = regretta.linearize(lambda tau, gain: (-1 / tau, gain / tau), {"tau": 2, "gain": 3}, dt)
    a = np.exp(-dt / 2)
    tau, gain = system["parameter"]
    assert (tau["name"], gain["name"]) == ("tau", "gain")
    np.testing.assert_allclose(
        np.ravel([system["A"], system["B"], tau["A"], tau["B"], gain["A"], gain["B"]]),
        [a, -3 * np.expm1(-dt / 2), a * dt / 2, -3 * a * dt / 2, 0, -3 * np.expm1(-dt / 2)],
        rtol=1e-11)


def test_linearize_is_exact_enough_for_the_rank_test():
    # Only k / m and c / m enter the free motion, and the input is an acceleration.
    def spring(m, k, c):
        return [[0, 1], [-k / m, -c / m]], [0, 1]

    system = regretta.linearize(spring, {"m": 1.3, "k": 70.0, "c": 0.4}, dt=0.001)
    report = regretta.analyze({"system": system | {"Q": 1, "R": 1}})
    assert report["redundant_dimension"] == 1 and not report["borderline"]


def test_a_parameter_that_cancels_is_redundant():
    def pendulum(m, length):
        inertia = m * length**2
        return [[0, 1], [m * 9.81 * length / inertia, -0.1]], [0, 1.3 * m / inertia]

    system = regretta.linearize(pendulum, {"m": 1.1, "length": 0.37}, dt=0.05)
    assert regretta.analyze({"system": system | {"Q": 1, "R": 1}})["redundant_dimension"] == 1


@pytest.mark.parametrize("model, advice", [
    (lambda a: signal.StateSpace(-a, 1, 1, 0), "give the sampling period"),
    (lambda a: signal.TransferFunction([1], [1, a]), "or a StateSpace"),
    (lambda a: signal.cont2discrete(signal.tf2ss([1], [1, a]), 0.1), r"the pair \(A, B\)")])
def test_linearize_refuses_a_model_that_it_would_misread(model, advice):
    with pytest.raises(regretta.InputError, match=advice):
        regretta.linearize(model, {"a": 0.5})


def test_linearize_reads_the_time_base_of_a_state_space():
    def model(period):
        return lambda a: SimpleNamespace(A=[[a**2]], B=[[1]], dt=period)

    assert regretta.linearize(model(0.1), {"a": 0.5})["parameter"][0]["A"] == pytest.approx(0.5)
    with pytest.raises(regretta.InputError, match="leave out dt"):
        regretta.linearize(model(0.1), {"a": 0.5}, dt=0.1)
    with pytest.raises(regretta.InputError, match="give the sampling period"):
        regretta.linearize(model(0), {"a": 0.5})
    with pytest.raises(regretta.InputError, match="a is 0"):
        regretta.linearize(model(0.1), {"a": 0})
