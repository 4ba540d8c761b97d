"""A true plant for each trajectory, and a recording of the noise for each."""

import numpy as np
import pytest

import regretta

pytestmark = pytest.mark.filterwarnings("ignore::regretta.StudyWarning")

A, B = np.array([[0.9, 0.2], [0.0, 0.7]]), np.array([[0.0], [1.0]])
PARAMETERS = [{"A": [[1, 0], [0, 0]], "std": 0.03}, {"B": [0, 1], "std": 0.2}]
POLICIES = [{"kind": "ce", "ridge": 5, "rho_max": np.inf, "exploration_std": 0.1},
            {"kind": "pooled_fce", "ridge": 20, "rho_max": 1}, {"kind": "nominal"}]


class Saturated(regretta.StepPolicy):
    def act(self, t, x):
        return np.clip(-x @ self.context.gain.T, -1, 1)


def study_of(truth, policies=POLICIES, system=None, **settings):
    known = {"A": A, "B": B, "Q": 1, "R": 1, "x0": [2, -1]}
    return {"system": known | (system or {"unknown": "AB"}),
            "truth": truth, "study": {"horizons": [10, 300]} | settings, "policy": policies}


def stack(count, seed=0):
    rng = np.random.default_rng(seed)
    return {"A": A + 0.03 * rng.standard_normal((count, 2, 2)),
            "B": B + 0.1 * rng.standard_normal((count, 2, 1))}


@pytest.mark.parametrize("truth, system", [
    (stack(37), None), ({"B": stack(37)["B"]}, {"parameter": PARAMETERS}),
    ({"theta": 0.05 * np.random.default_rng(1).standard_normal((37, 2))},
     {"parameter": PARAMETERS})])
def test_trajectory_i_meets_plant_i_of_a_stack(truth, system):
    policies = [*POLICIES, {"kind": "custom", "custom": Saturated}]
    study = study_of(truth, policies, system, keep_trajectories=True)
    together = regretta.run(study)
    assert (together.trajectories == 37).all()
    for i in (0, 20, 36):
        one = study_of({key: each[i] for key, each in truth.items()}, policies, system,
                       keep_trajectories=True, trajectories=37)
        for name in ("bellman_loss", "realized_regret"):
            np.testing.assert_allclose(together[name][..., i], regretta.run(one)[name][..., i],
                                       1e-7)
        for name in ("x", "loss", "optimal_gain", "true_parameter"):
            np.testing.assert_allclose(regretta.trace(study, i)[name], regretta.trace(one, i)[name],
                                       1e-6, 1e-10)


def test_a_stack_of_large_plants_gives_each_its_own_loss():
    rng = np.random.default_rng(2)
    As, Bs = 0.1 * rng.standard_normal((18, 30, 30)), rng.standard_normal((30, 2))

    def losses(A):
        return regretta.run({"system": {"Q": 1, "R": 1, "unknown": "AB"},
                             "truth": {"A": A, "B": Bs},
                             "study": {"horizons": 50, "trajectories": 18,
                                       "keep_trajectories": True},
                             "policy": [{"kind": "nominal"}]}).bellman_loss[..., 17]

    np.testing.assert_allclose(losses(As), losses(As[17]), 1e-9)


@pytest.mark.parametrize("name", ["bellman_loss", "cost_regret", "regret", "excess_cost"])
def test_a_held_gains_means_and_errors_are_those_of_the_plants_exact_values(name):
    truth, held = stack(20), [{"kind": "nominal"}]
    each = np.array([regretta.run(study_of({"A": a, "B": b}, held))[f"{name}_mean"]
                     for a, b in zip(truth["A"], truth["B"])])
    together = regretta.run(study_of(truth, held))
    np.testing.assert_allclose(together[f"{name}_mean"], each.mean(axis=0), 1e-8)
    np.testing.assert_allclose(together[f"{name}_stderr"], each.std(axis=0, ddof=1) / 20**0.5, 1e-6)


def test_drawn_plants_have_the_priors_deviations_whatever_the_threads():
    study = study_of({"draw": "prior"}, system={"parameter": PARAMETERS}, trajectories=4000)
    results = regretta.run(study, threads=1)
    assert results.bellman_loss_mean.equals(regretta.run(study, threads=3).bellman_loss_mean)
    # Before its first update, a learner's estimate is 0.
    np.testing.assert_allclose(results.parameter_error_rms[1, 0, 0, 0, 0], np.hypot(0.03, 0.2),
                               0.05)


def test_plants_that_the_first_gain_does_not_stabilize_are_counted():
    As = np.array([0.5, 0.9, 1.9, 2.5, 1.0])[:, None, None]
    results = regretta.run({"system": {"A": 0.9, "B": 1, "Q": 1, "R": 1, "unknown": "A"},
                            "truth": {"A": As}, "study": {"horizons": 5},
                            "policy": [{"kind": "nominal"}]})
    assert results.unstabilized_plants.item() == 2
    assert "2 of" in regretta.summary(results)


def test_a_drawn_plant_without_an_optimal_gain_is_drawn_again():
    system = {"A": [0.8, 0.5], "B": [0, 1], "parameter": [{"A": [1, 0], "std": 0.2}]}
    results = regretta.run(study_of({"draw": "prior"}, [{"kind": "nominal"}], system,
                                    trajectories=20_000))
    share = 0.1587  # of normal draws that pass one deviation, and so put a mode beyond control
    np.testing.assert_allclose(results.redrawn_plants, 20_000 * share / (1 - share), 0.08)
    assert "drawn again" in regretta.summary(results)


def test_a_stack_may_be_written_in_a_file(tmp_path):
    path = tmp_path / "study.toml"
    path.write_text("[system]\nQ = 1\nR = 1\nunknown = 'AB'\n"
                    "[truth]\nA = [[[0.5]], [[0.7]]]\nB = 1\n"
                    "[study]\nhorizons = 9\n[[policy]]\nkind = 'nominal'\n")
    assert regretta.run(path).bellman_loss_mean.equals(
        regretta.run(regretta.load(path)).bellman_loss_mean)
    assert regretta.run(path).trajectories.item() == 2


@pytest.mark.parametrize("truth, settings, cause", [
    (stack(5), {"trajectories": 6}, "stack of 5"),
    ({"A": stack(5)["A"], "B": stack(4)["B"]}, {}, "stack of 4"),
    ({"A": np.zeros((5, 3, 3))}, {}, "has 3 rows"),
    ({"A": np.array([A, A, np.nan * A])}, {}, "entry 2 of its stack"),
    ({"A": np.array([A, [[2, 0], [0, 0.5]]])}, {}, "Plant 1 of the stack has no optimal gain"),
    ({"draw": "prior"}, {}, "needs a prior"),
    (stack(5) | {"change": [{"at": 3, "A": A}]}, {}, "needs one plant"),
])
def test_a_bad_stack_is_refused_with_its_cause(truth, settings, cause):
    with pytest.raises(regretta.InputError, match=cause):
        regretta.run(study_of(truth, **settings))


@pytest.mark.parametrize("nx", [2, 28])
def test_trajectory_i_meets_recording_i(nx):
    samples = np.random.default_rng(3).laplace(size=(19, 300, nx))

    def losses(w):
        return regretta.run({
            "system": {"A": 0.5, "B": np.ones((nx, 1)), "Q": 1, "R": 1, "unknown": "B"},
            "noise": {"law": "recorded", "W": 2, "samples": w},
            "truth": {"B": np.full((nx, 1), 1.1)},
            "study": {"horizons": 300, "trajectories": 19, "keep_trajectories": True},
            "policy": [{"kind": "ce", "name": str(growth), "growth": growth, "ridge": 50}
                       for growth in (2, "determinant")]}).bellman_loss

    for i in (3, 18):
        np.testing.assert_array_equal(losses(samples)[..., i], losses(samples[i])[..., i])


def test_a_recording_with_two_signs_changed_is_another_study(tmp_path):
    def run(w):
        regretta.run(study_of({"A": A}, [{"kind": "nominal"}], trajectories=2)
                     | {"noise": {"law": "recorded", "W": 1, "samples": w}},
                     tmp_path / "out.h5")

    w = np.random.default_rng(0).standard_normal((2, 300, 2))
    run(w)
    w[1, 7] *= -1
    with pytest.raises(regretta.InputError, match="samples"):
        run(w)


def test_a_warm_up_whose_paths_cannot_fit_in_memory_is_refused():
    policy = {"kind": "custom", "custom": Saturated, "warmup": {"steps": 2**40}}
    with pytest.raises(regretta.InputError, match="Shorten warmup.steps"):
        regretta.run(study_of({"A": A}, [policy]))


def test_a_held_gain_on_a_stack_has_its_cost_regret_for_the_realized_one():
    results = regretta.run(study_of(stack(20), [{"kind": "nominal"}]))
    assert np.isfinite(results.realized_regret_mean).all()
    np.testing.assert_array_equal(results.realized_regret_mean, results.cost_regret_mean)


@pytest.mark.parametrize("poles", [[0.5, 1.5], [1.5, 0.5]])
def test_without_a_model_any_unstable_plant_of_a_stack_needs_a_first_gain(poles):
    with pytest.raises(regretta.InputError, match="system.gain is missing"):
        regretta.run({"system": {"Q": 1, "R": 1, "unknown": "AB"}, "study": {"horizons": 9},
                      "truth": {"A": np.reshape(poles, (2, 1, 1)), "B": 1}})


@pytest.mark.parametrize("kind", ["dual", "ce", "pooled_fce"])
def test_default_learners_beat_the_model_of_a_servo_whose_parameters_show_only_faintly(kind):
    def servo(J, k, R, L):
        return ([[0, 1, 0, 0], [0, -0.3, k / J, 0], [0, -k / L, -R / L, 0], [-1, 0, 0, 0]],
                [0, 0, 1 / L, 0])

    model = regretta.linearize(servo, {"J": 1e-4, "k": 0.015, "R": 0.6, "L": 3.5e-4}, dt=1e-3)
    real = regretta.linearize(servo, {"J": 1.3e-4, "k": 0.013, "R": 0.75, "L": 3e-4}, dt=1e-3)
    results = regretta.run({
        "system": model | {"Q": [0, 0, 0, 1], "R": 1}, "noise": {"W": [1e-8, 2.5e-3, 1e-4, 1e-14]},
        "truth": {"A": real["A"], "B": real["B"]}, "policy": [{"kind": kind}, {"kind": "nominal"}],
        "study": {"horizons": 10_000, "trajectories": 256}}).squeeze()
    learner, held = results.bellman_loss_mean.values
    assert learner < held / 4 and results.unstable_trajectories[0] <= 5
