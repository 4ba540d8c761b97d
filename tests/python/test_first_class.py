"""A policy in NumPy has all that a built-in one has."""

from fractions import Fraction

import numpy as np
import pytest
import sympy

import regretta

pytestmark = pytest.mark.filterwarnings("ignore::regretta.StudyWarning")

GAIN = np.array([[0.2, 0.5]])
TRIGGER = {"growth": "determinant", "ridge": 1e-3}


class Greedy(regretta.EpochPolicy):
    """The twin of ce without exploration, for a study without a model."""

    def start(self, count, rng):
        self.zz, self.xz = 1e-3 * np.eye(sum(self.context.gain.shape)), 0
        return self.context.gain

    def update(self, data):
        self.zz, self.xz, n = self.zz + data.zz, self.xz + data.xz, len(self.context.Q)
        plant = self.xz @ np.linalg.inv(self.zz)
        return regretta.lqr(plant[..., :n], plant[..., n:], self.context.Q, self.context.R).K


def custom(policy, **keys):
    return {"kind": "custom", "custom": policy} | keys


def answering(first, later=None, log=None):
    class Answering(regretta.EpochPolicy):
        def start(self, count, rng):
            return first

        def update(self, data):
            if log is not None:
                log.append(data)
            return first if later is None else later

    return Answering


def without_model(nx, nu, policies, horizons):
    rng = np.random.default_rng(nx)
    A = rng.standard_normal((nx, nx))
    return {"system": {"Q": 1, "R": 1, "unknown": "AB"},
            "truth": {"A": 0.7 * A / max(abs(np.linalg.eigvals(A))),
                      "B": rng.standard_normal((nx, nu)) / np.sqrt(nx)},
            "study": {"horizons": horizons, "trajectories": 21, "keep_trajectories": True},
            "policy": policies}


@pytest.mark.parametrize("nx, nu, keys", [
    (3, 2, TRIGGER | {"min_epoch": 4, "max_epoch": 150}),
    (3, 2, TRIGGER | {"safeguard": {"state_norm": 3.5, "steps": 4}}),
    (2, 1, {"growth": 1.5, "safeguard": {"state_norm": 3, "steps": 2}}),
    (29, 2, TRIGGER | {"min_epoch": 60}),  # in the layout of large plants
])
def test_a_twin_of_ce_has_its_losses_and_its_updates(nx, nu, keys):
    keys = keys | {"warmup": {"steps": 20 * nx, "exploration_std": 1}}
    ce = {"kind": "ce", "exploration_std": 0, "ridge": 1e-3}
    results = regretta.run(without_model(nx, nu, [ce | keys, custom(Greedy, **keys)], [90, 400]))
    for name in ("bellman_loss", "updates_mean", "realized_regret_mean"):
        np.testing.assert_allclose(results[name][1], results[name][0], 1e-7)


def test_on_the_trigger_each_trajectory_has_its_own_steps_and_none_past_the_horizon(study):
    log = []
    study["study"] |= {"horizons": 300, "trajectories": 16}
    regretta.run(study | {"policy": [custom(answering(GAIN, log=log), **TRIGGER)]})
    steps = np.array([data.steps for data in log])
    assert steps.shape[1] == 16 and len(set(steps[-5])) > 1
    assert (steps.sum(axis=0) < 300).all() and (steps[-1] == 0).any()
    assert ((np.diff((steps == 0).astype(int), axis=0)) >= 0).all()
    assert not log[-1].zz[steps[-1] == 0].any()


@pytest.mark.parametrize("ridge", [1e-2, 1e-18, 1e-40])
def test_the_trigger_fires_when_exact_arithmetic_says_so(study, ridge):
    lengths = []

    class Wandering(regretta.EpochPolicy):
        def start(self, count, rng):
            self.rng = rng
            return np.zeros((2, 2))

        def update(self, data):
            lengths.append(data.steps[0])
            return 0.1 * self.rng.standard_normal((2, 2))

    study["system"]["B"] = study["truth"]["B"] = np.array([[0.3, 0], [0.1, 0.5]])
    study["policy"] = [custom(Wandering, growth="determinant", min_epoch=3, ridge=ridge)]
    trace = regretta.trace(study, horizon=120).isel(policy=0)
    V, expected, start = Fraction(ridge) * sympy.eye(4), [], 0
    last = V.det()
    for t, z in enumerate(np.hstack([trace.x, trace.u])[:-1], 1):
        z = sympy.Matrix([Fraction(entry) for entry in z])
        V += z * z.T
        if t - start >= 3 and V.det() > 2 * last:
            expected, start, last = [*expected, t - start], t, V.det()
    assert [length for length in lengths if length > 0] == expected


def test_the_context_holds_the_studys_own_matrices(study):
    seen = []

    class Looking(regretta.StepPolicy):
        def act(self, t, x):
            seen.append(self.context)
            return np.zeros((len(x), 1))

    study |= {"noise": {"W": [2, 3]}, "policy": [custom(Looking)]}
    study["system"] |= {"Q": [1, 4], "R": 5, "x0": [6, 7]}
    regretta.run(study)
    A, B = study["system"]["A"], study["system"]["B"]
    for name, value in {"A": A, "B": B, "Q": np.diag([1, 4]), "R": [[5]], "W": np.diag([2, 3]),
                        "x0": [6, 7], "gain": regretta.lqr(A, B, [1, 4], 5).K}.items():
        np.testing.assert_allclose(getattr(seen[0], name), np.array(value, float), 1e-10)
    regretta.run(without_model(2, 1, [custom(Looking)], 1))
    assert seen[-1].A is None and seen[-1].B is None and not seen[-1].gain.any()


@pytest.mark.parametrize("E", [[[1, 0], [2, 0.5]], [[1], [-3]]])
def test_input_noise_has_the_covariance_that_is_asked_for(E):
    log, E = [], np.array(E)
    policy = answering(regretta.Action(np.zeros((2, 3)), exploration=E), log=log)
    regretta.run(without_model(3, 2, [custom(policy, first_epoch=20_000)], 20_001), threads=1)
    np.testing.assert_allclose(log[0].zz[:, 3:, 3:].mean(axis=0) / 20_000, E @ E.T, 0.02)


def test_a_step_policy_meets_the_warm_up_of_the_others(study):
    log, paths = [], []

    class Watching(regretta.StepPolicy):
        def warm_up(self, x, u):
            paths.append((x, u))

        def act(self, t, x):
            assert t > 0 or (x == [1, 2]).all()
            return -x @ GAIN.T

    warmup = {"steps": 150, "exploration_std": 0.5}
    study["system"]["x0"] = [1, 2]
    study["study"] |= {"horizons": 3, "trajectories": 16}
    regretta.run(study | {"policy": [custom(Watching, name="steps", warmup=warmup),
                                     custom(answering(GAIN, log=log), warmup=warmup)]})
    (x, u), = paths
    z = np.concatenate([x[:, :-1], u], axis=2)
    np.testing.assert_allclose(z.swapaxes(1, 2) @ z, log[0].zz, 1e-10)
    np.testing.assert_allclose(x[:, 1:].swapaxes(1, 2) @ z, log[0].xz, 1e-10)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_gain_that_is_not_finite_is_counted_and_at_the_start_is_an_error(study, bad):
    bad = np.array([[0.1, bad]])
    results = regretta.run(study | {"policy": [custom(answering(GAIN, bad), growth=1)]})
    assert results.riccati_failures.values.ravel().tolist() == [200, 7 * 200]
    with pytest.raises(ValueError, match="first gain"):
        regretta.run(study | {"policy": [custom(answering(bad))]})


@pytest.mark.parametrize("record, fault", [
    ({"a/b": 1}, "only letters"), ({"a": [1, 2, 3]}, "shape"), ([1], "must be a dict")])
def test_a_bad_record_is_named(study, record, fault):
    with pytest.raises((ValueError, TypeError), match=fault):
        regretta.run(study | {"policy": [custom(answering(regretta.Action(GAIN, record=record)))]})
