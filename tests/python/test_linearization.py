"""linearize, against closed forms."""

import math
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


def test_deviations_in_the_parameters_own_units_become_relative():
    def lag(tau, gain):
        return -1 / tau, gain / tau

    system = regretta.linearize(lag, {"tau": 2, "gain": -4}, 0.1, std={"gain": 1, "tau": 0})
    assert [parameter["std"] for parameter in system["parameter"]] == [0, 0.25]
    for std in ({"tau": 1}, {"tau": 1, "gain": -1}, 0.1):
        with pytest.raises(regretta.InputError, match="std"):
            regretta.linearize(lag, {"tau": 2, "gain": -4}, 0.1, std=std)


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
    (lambda a: signal.cont2discrete(([1], [1, a]), 0.1), r"the pair \(A, B\)"),
    (lambda a: signal.cont2discrete(([-1], [-a], 1), 0.1), r"the pair \(A, B\)")])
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


def slope(function, k):
    system = regretta.linearize(lambda k: (0.5, [function(k)]), {"k": k})
    return system["parameter"][0]["B"].item()


@pytest.mark.parametrize("k", [0.5, 0.9, 0.99, 0.995, 0.9999, 256 / 257, 1.002])
def test_linearize_is_right_near_a_pole(k):
    assert slope(lambda k: 1 / (1 - k * k), k) == pytest.approx(2 * (k / (1 - k * k))**2, rel=1e-8)


@pytest.mark.parametrize("root", [math.sqrt, np.sqrt, lambda x: x**0.5])
def test_linearize_is_right_near_the_edge_of_the_domain(root):
    assert slope(lambda k: root(1 - k), 0.999) == pytest.approx(-0.999 / 2 / 0.001**0.5, rel=1e-8)


def test_linearize_is_right_near_a_kink_and_on_a_fast_wave():
    assert slope(lambda k: abs(k - 1), 1.001) == pytest.approx(1.001, rel=1e-9)
    assert slope(math.sin, 1000) == pytest.approx(1000 * math.cos(1000), rel=1e-8)


@pytest.mark.parametrize("function", [
    lambda k: np.float32(1 / k), lambda k: 1.7 * float(np.float32(k))**2,
    lambda k: np.float32(1 + 1e-4 * k), lambda k: round(k * k, 6)])
def test_linearize_refuses_a_model_with_few_digits(function):
    for k in np.random.default_rng(1).uniform(0.2, 3, 20):
        with pytest.raises(regretta.InputError, match="in k .* double precision"):
            slope(function, k)


def test_single_precision_is_taken_where_it_does_no_harm():
    system = regretta.linearize(lambda k: (np.float32([[0.3]]), [1 / k]), {"k": np.float32(4)})
    assert system["parameter"][0]["B"] == pytest.approx(-0.25, rel=1e-11)


def test_round_off_in_an_entry_that_should_be_zero_is_no_derivative():
    M = np.random.default_rng(1).standard_normal((6, 6))
    system = regretta.linearize(lambda m: (np.linalg.solve(m * M, m * M), np.ones(6)), {"m": 0.7})
    assert not system["parameter"][0]["A"].any()


def test_true_as_the_period_means_discrete_time():
    assert regretta.linearize(lambda k: (k, 1), {"k": 0.5}, dt=True)["A"] == 0.5


def test_linearize_takes_the_tuples_of_scipy():
    def lag(a):
        return tuple(np.array([[each]]) for each in (-a, 1.0, 1.0, 0.0))

    def sampled(a):
        return signal.cont2discrete(lag(a), 0.1)

    for model, dt in ((lag, 0.1), (sampled, None)):
        change = regretta.linearize(model, {"a": 2}, dt)["parameter"][0]["A"]
        assert change == pytest.approx(-0.2 * np.exp(-0.2), rel=1e-10)
    with pytest.raises(regretta.InputError, match="leave out dt"):
        regretta.linearize(sampled, {"a": 2}, 0.1)
