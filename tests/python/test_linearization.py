"""linearize, against closed forms."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import signal

import regretta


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
