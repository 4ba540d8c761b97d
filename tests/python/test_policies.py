"""Policies written in NumPy."""

import functools
import gc
import runpy
import traceback
import weakref
from pathlib import Path

import numpy as np
import pytest
import xarray

import regretta

pytestmark = pytest.mark.filterwarnings("ignore::regretta.StudyWarning")

GAIN = np.array([[0.2, 0.5]])


class HeldEpochs(regretta.EpochPolicy):
    def start(self, count, rng):
        return GAIN

    def update(self, data):
        return np.full((1, 2), np.nan)


class HeldSteps(regretta.StepPolicy):
    def __init__(self, scale=1.0):
        self.gain = scale * GAIN

    def act(self, t, x):
        return -x @ self.gain.T


class RandomEpochs(regretta.EpochPolicy):
    def start(self, count, rng):
        self.count, self.rng = count, rng
        return GAIN

    def update(self, data):
        return regretta.Action(GAIN + 0.05 * self.rng.standard_normal((self.count, 1, 2)),
                               exploration_std=self.rng.random(self.count))


class RandomSteps(HeldSteps):
    def start(self, count, rng):
        self.rng = rng

    def act(self, t, x):
        return super().act(t, x) + self.rng.standard_normal((len(x), 1))


def custom(factory, **keys):
    return {"kind": "custom", "custom": factory, **keys}


def losses(study, *policies):
    return regretta.run(study | {"policy": policies}).bellman_loss.values


def test_both_kinds_see_the_common_noise(study):
    fixed, epochs, steps = losses(study, {"kind": "fixed", "gain": GAIN},
                                  custom(HeldEpochs, name="e"), custom(HeldSteps, name="s"))
    assert fixed.std(axis=-1).min() > 0
    np.testing.assert_allclose(epochs, fixed, rtol=1e-9)
    np.testing.assert_allclose(steps, fixed, rtol=1e-9)


def test_greedy_control_in_numpy_is_the_built_in_one(study):
    nominal = np.hstack([study["system"]["A"], study["system"]["B"]])

    class Greedy(regretta.EpochPolicy):
        def start(self, count, rng):
            self.zz, self.xz = 50 * np.eye(3), 50 * nominal
            return regretta.lqr(nominal[:, :2], nominal[:, 2:], 1, 1).K

        def update(self, data):
            self.zz, self.xz = self.zz + data.zz, self.xz + data.xz
            estimate = np.linalg.solve(self.zz, self.xz.swapaxes(1, 2)).swapaxes(1, 2)
            return regretta.lqr(estimate[..., :2], estimate[..., 2:], 1, 1).K

    epochs = {"first_epoch": 16, "growth": 2}
    built_in, own = losses(study, {"kind": "ce", "exploration_std": 0, "ridge": 50, **epochs},
                           custom(Greedy, **epochs))
    np.testing.assert_allclose(own, built_in, rtol=1e-6)


def test_an_estimate_feeds_the_error(study):
    study["truth"] = {"theta": [0.03, 0, 0, 0, 0, 0]}

    class Guess(HeldEpochs):
        def update(self, data):
            return regretta.Action(GAIN, estimate=[0, 0.04, 0, 0, 0, 0])

    results = regretta.run(study | {"policy": custom(Guess, first_epoch=8)})
    np.testing.assert_allclose(results.final_parameter_error_mean, 0.05)


@pytest.mark.parametrize("policy", [RandomEpochs, RandomSteps])
def test_random_policies_repeat_at_any_thread_count_and_after_a_resume(study, policy, tmp_path):
    study |= {"study": {"horizons": [24], "trajectories": 9000}, "policy": [custom(policy)]}
    alone = regretta.run(study, threads=1)
    xarray.testing.assert_equal(regretta.run(study, threads=3), alone)
    regretta.run(study | {"study": {"horizons": [24], "trajectories": 5000}}, tmp_path / "out.h5")
    xarray.testing.assert_equal(regretta.run(study, tmp_path / "out.h5"), alone)


def test_a_file_is_not_carried_on_with_a_changed_policy(study, tmp_path):
    regretta.run(study | {"policy": [custom(HeldSteps)]}, tmp_path / "out.h5")
    with pytest.raises(regretta.InputError, match="changed"):
        regretta.run(study | {"policy": [custom(RandomSteps)]}, tmp_path / "out.h5")


def test_the_generator_follows_the_seed(study):
    draws = []

    class Drawing(HeldSteps):
        def start(self, count, rng):
            draws.append(rng.random())

    for seed in (1, 1, 2):
        regretta.run(study | {"study": {"horizons": [2], "trajectories": 1, "seed": seed},
                              "policy": [custom(Drawing)]})
    assert len(set(draws)) == 2


def test_options_are_swept_and_keep_their_types(study):
    seen = set()

    def make(scale, window):
        seen.add((scale, type(window)))
        return HeldSteps(scale)

    swept = losses(study, custom(make, options={"scale": np.array([0.5, 1.0]), "window": 3}))
    assert seen == {(0.5, int), (1.0, int)}
    halved = losses(study, custom(functools.partial(HeldSteps, 0.5)))
    np.testing.assert_array_equal(swept[:1], halved)


def test_arrays_that_a_policy_keeps_stay_as_they_were(study):
    kept = []

    class Epochs(HeldEpochs):
        def update(self, data):
            kept.extend((each, each.copy()) for each in (data.zz, data.xz, data.xx, data.x))
            return GAIN

    class Steps(HeldSteps):
        def act(self, t, x):
            kept.append((x, x.copy()))
            return super().act(t, x)

    losses(study, custom(Epochs, name="e", first_epoch=8), custom(Steps, name="s"))
    assert len(kept) > 256 and all(np.array_equal(*pair) for pair in kept)


@pytest.mark.parametrize("recast", [np.float32, np.int64, np.ndarray.tolist,
                                    lambda u: np.hstack([u, 0 * u])[:, :1]])
def test_inputs_may_have_any_real_type_and_layout(study, recast):
    class Rounded(HeldSteps):
        def act(self, t, x):
            return super().act(t, x).round()

    class Recast(Rounded):
        def act(self, t, x):
            return recast(super().act(t, x))

    plain, other = losses(study, custom(Rounded, name="plain"), custom(Recast, name="other"))
    np.testing.assert_array_equal(other, plain)


def test_the_engine_lets_go_of_every_policy(study):
    made = []

    def make():
        policy = HeldEpochs()
        made.append(weakref.ref(policy))
        return policy

    losses(study, custom(make))
    gc.collect()
    assert made and all(each() is None for each in made)


def test_an_exception_comes_back_with_its_traceback(study):
    class Failing(HeldEpochs):
        def update(self, data):
            return 1 // (data.steps - data.steps)

    with pytest.raises(ZeroDivisionError) as caught:
        losses(study, custom(Failing, first_epoch=8))
    assert "data.steps - data.steps" in traceback.extract_tb(caught.tb)[-1].line


@pytest.mark.parametrize("base, method, value, error, message", [
    (HeldEpochs, "start", GAIN.T, ValueError, r"Bad.start .* \(2, 1\).* \(1, 2\) or \(16, 1, 2\)"),
    (HeldEpochs, "update", None, TypeError, r"Bad.update returned None"),
    (HeldEpochs, "update", 1j * GAIN, TypeError, r"Bad.update .* complex"),
    (HeldEpochs, "update", regretta.Action(GAIN, estimate=[1]), ValueError, r"\(1,\).* \(6,\)"),
    (HeldSteps, "act", np.zeros(8), ValueError, r"Bad.act .* \(8,\).* \(16, 1\)"),
    (HeldSteps, "act", np.zeros((16, 2)), ValueError, r"Bad.act .* \(16, 2\).* \(16, 1\)"),
    (HeldSteps, "act", np.zeros((16, 1), complex), TypeError, r"Bad.act .* complex"),
    (HeldSteps, "act", np.ma.masked_all((16, 1)), regretta.InputError, r"Bad.act .* masked"),
])
def test_a_wrong_return_names_the_method_and_shapes(study, base, method, value, error, message):
    study["study"]["trajectories"] = 8
    with pytest.raises(error, match=message):
        losses(study, custom(type("Bad", (base,), {method: lambda *_: value})))


@pytest.mark.parametrize("factory", [None, HeldSteps(), dict, lambda: 1])
def test_what_makes_no_policy_is_refused_by_key(study, factory):
    with pytest.raises(regretta.InputError) as caught:
        losses(study, {"kind": "nominal"}, custom(factory))
    assert caught.value.keys == ("policy[1].custom",)


def test_the_example_of_wang_and_janson_has_the_loss_of_their_code():
    # Feicheng-Wang/LQAC_code at 2ad11e3 gives 142.7 ± 6.7 over 200 trajectories.
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/new_policies.py"))
    results = regretta.run(example["STUDY"] | {"study": {"horizons": [200], "trajectories": 1000},
                                               "policy": [custom(example["WangJanson"])]})
    error = np.hypot(6.7, results.bellman_loss_stderr.item())
    assert error < 8 and abs(results.bellman_loss_mean.item() - 142.7) < 3 * error
