"""A true plant that changes in time, and learners that forget."""

import numpy as np
import pytest

import regretta

pytestmark = pytest.mark.filterwarnings("ignore::regretta.StudyWarning")

A, B = np.array([[0.9, 0.2], [0.0, 0.7]]), np.array([[0.0], [1.0]])
LATER, X0, W = np.array([[1.0, 0.3], [0.0, 0.5]]), np.array([3.0, -1.0]), np.diag([1, 0.3])
CHANGES = [{"at": 3, "B": 0.8 * B}, {"at": 100, "B": 1.5 * B}, {"at": 300, "ramp": 100, "A": LATER}]
HORIZONS = np.array([1, 3, 50, 99, 100, 101, 250, 400])


def plants(steps=400):
    t = np.arange(steps)[:, None, None]
    return A + np.clip((t - 200) / 100, 0, 1) * (LATER - A), np.select(
        [t < 3, t < 100], [B, 0.8 * B], 1.5 * B)


def riccati(As, Bs, P):
    """K_t, S_t and P_t, where P is the cost-to-go after the last step."""
    Ks, Ss, Ps = [], [], [P]
    for a, b in zip(As[::-1], Bs[::-1]):
        Ss.insert(0, np.eye(1) + b.T @ Ps[0] @ b)
        Ks.insert(0, np.linalg.solve(Ss[0], b.T @ Ps[0] @ a))
        Ps.insert(0, np.eye(2) + a.T @ Ps[0] @ (a - b @ Ks[0]))
    return np.array(Ks), np.array(Ss), np.array(Ps)


KS, SS, PS = riccati(*plants(), regretta.lqr(LATER, 1.5 * B, 1, 1).P)


def study_of(policies, changes=CHANGES, **settings):
    return {"system": {"A": A, "B": B, "Q": 1, "R": 1, "x0": X0, "unknown": "AB"},
            "noise": {"W": W},
            "truth": {"A": A, "change": changes}, "policy": policies,
            "study": {"horizons": HORIZONS, "trajectories": 20} | settings}


class Knowing(regretta.StepPolicy):
    def act(self, t, x):
        return -x @ KS[t].T


def test_a_held_gain_has_its_exact_losses():
    K, X, losses, costs = np.array([[0.3, 0.4]]), np.outer(X0, X0), [], []
    for a, b, best, S in zip(*plants(), KS, SS):
        losses.append(np.sum((K - best).T @ S @ (K - best) * X))
        costs.append(np.sum((np.eye(2) + K.T @ K) * X))
        X = (a - b @ K) @ X @ (a - b @ K).T + W
    cost = np.cumsum(costs)[HORIZONS - 1]
    finite = [riccati(*plants(T), np.zeros((2, 2)))[2] for T in HORIZONS]
    a, b = (each[HORIZONS - 1] for each in plants())
    expected = {
        "bellman_loss": np.cumsum(losses)[HORIZONS - 1],
        "cost_regret": cost - np.cumsum(np.sum(PS[1:] * W, (1, 2)))[HORIZONS - 1],
        "regret": cost - [X0 @ P[0] @ X0 + np.sum(P[1:] * W) for P in finite],
        "final_gain_error": np.linalg.norm(K - KS[HORIZONS - 1], axis=(1, 2)),
        "excess_cost": (regretta.cost(a, b, K, 1, 1, W)
                        - np.sum(regretta.lqr(a, b, 1, 1).P * W, (1, 2)))}
    results = regretta.run(study_of([{"kind": "fixed", "gain": K}])).squeeze()
    assert results.exact.all()
    for name, values in expected.items():
        np.testing.assert_allclose(results[f"{name}_mean"], values, 1e-8, err_msg=name)


def test_the_best_policy_loses_nothing():
    results = regretta.run(study_of([{"kind": "custom", "custom": Knowing}]))
    assert results.bellman_loss_mean.max() < 1e-15


@pytest.mark.parametrize("keys", [
    {"growth": 2, "first_epoch": 25}, {"growth": "determinant", "forgetting": 0.99},
    {"growth": 1, "first_epoch": 50, "safeguard": {"state_norm": 4, "steps": 3}}])
def test_a_learners_path_follows_the_plant_in_force(keys):
    noise = np.random.default_rng(0).standard_normal((400, 2))
    study = study_of([{"kind": "ce", "ridge": 30, "exploration_std": 0.2} | keys],
                     keep_trajectories=True)
    study["noise"] |= {"law": "recorded", "samples": noise}
    path, results = regretta.trace(study, 18).isel(policy=0), regretta.run(study).squeeze()
    (As, Bs), x, u = plants(), path.x.values[..., None], path.u.values[..., None]
    np.testing.assert_allclose(x[1:, :, 0], (As @ x + Bs @ u)[:-1, :, 0] + noise[:-1], 1e-9, 1e-12)
    np.testing.assert_allclose(path.optimal_gain_path, KS, 1e-9)
    loss = (SS * (u + KS @ x)**2).ravel()
    regret = np.sum(x**2, (1, 2)) + u.ravel()**2 - np.sum(PS[1:] * W, (1, 2))
    np.testing.assert_allclose(path.loss, loss, 1e-6, 1e-12)
    np.testing.assert_allclose(results.bellman_loss[:, 18], np.cumsum(loss)[HORIZONS - 1], 1e-8)
    np.testing.assert_allclose(results.realized_regret[:, 18], np.cumsum(regret)[HORIZONS - 1],
                               1e-8)


def test_the_mean_realized_regret_is_the_cost_regret():
    results = regretta.run(study_of([{"kind": "ce", "ridge": 30, "growth": 2}], trajectories=4000))
    gap = abs(results.realized_regret_mean - results.cost_regret_mean)
    assert (gap <= 5 * (results.realized_regret_stderr + results.cost_regret_stderr) + 1e-9).all()


@pytest.mark.parametrize("nx", [2, 12, 29])
@pytest.mark.parametrize("growth", [2, "determinant"])
def test_a_void_change_does_nothing_and_a_real_one_agrees_with_its_trace(nx, growth):
    rng = np.random.default_rng(nx)
    a, b = 0.5 * rng.standard_normal((nx, nx)) / np.sqrt(nx), rng.standard_normal((nx, 1))

    def study(changes):
        return {"system": {"A": a, "B": b, "Q": 1, "R": 1, "unknown": "B"},
                "truth": {"B": 1.1 * b, "change": changes},
                "study": {"horizons": 500, "trajectories": 5, "keep_trajectories": True},
                "policy": [{"kind": "ce", "ridge": 50, "growth": growth, "exploration_std": 0.1}]}

    same, real = ([{"at": 201, "ramp": 40, "B": scale * b}] for scale in (1.1, 0.9))
    np.testing.assert_allclose(regretta.run(study(same)).bellman_loss,
                               regretta.run(study(None)).bellman_loss, 1e-9)
    np.testing.assert_allclose(regretta.run(study(real)).bellman_loss[..., 4].item(),
                               regretta.trace(study(real), 4).loss.sum(), 1e-9)


def test_epochs_after_the_last_change_are_leapt():
    study = study_of([{"kind": "ce", "ridge": 30, "growth": 2, "exploration_std": 0.5}],
                     [{"at": 3000, "B": 1.5 * B}], horizons=2**16, trajectories=400)
    stepped = regretta.run(study)
    study["study"]["leap_after"] = 1024
    leapt = regretta.run(study)
    assert leapt.leapt.all()
    np.testing.assert_allclose(leapt.bellman_loss_mean, stepped.bellman_loss_mean, 0.03)


def test_a_gain_that_a_change_makes_unstable_is_counted():
    results = regretta.run(study_of([{"kind": "ce", "first_epoch": 1000}],
                                    [{"at": 60, "B": 5 * B}]))
    assert results.unstable_trajectories.values.ravel().tolist() == [0] * 3 + [20] * 5


class Forgetful(regretta.EpochPolicy):
    def start(self, count, rng):
        self.zz = self.xz = 0
        return self.context.gain

    def update(self, data):
        kept = np.reshape(0.99**data.steps, (-1, 1, 1))
        self.zz, self.xz = kept * self.zz + data.zz, kept * self.xz + data.xz
        plant = (self.xz + 20 * np.hstack([A, B])) @ np.linalg.inv(self.zz + 20 * np.eye(3))
        return regretta.lqr(plant[..., :2], plant[..., 2:], 1, 1).K


@pytest.mark.parametrize("keys, own", [
    ({"growth": 1}, {}), ({"growth": "determinant"}, {"ridge": 20, "forgetting": 0.99})])
def test_forgetting_discounts_the_data_and_keeps_the_prior(keys, own):
    ce = {"kind": "ce", "exploration_std": 0, "ridge": 20, "forgetting": 0.99}
    results = regretta.run(study_of([ce | keys,
                                     {"kind": "custom", "custom": Forgetful} | keys | own]))
    np.testing.assert_allclose(results.bellman_loss_mean[1], results.bellman_loss_mean[0], 1e-7)


@pytest.mark.parametrize("kind", ["dual", "ce", "thompson", "pooled_fce", "irlqr", "laglq", "ofu"])
def test_a_learner_that_forgets_keeps_updating_and_follows_a_jump(kind):
    policy = {"kind": kind, "forgetting": [1, 0.999]}
    study = study_of([policy], [{"at": 20_000, "A": LATER}], horizons=40_000, trajectories=32)
    # Under feedback alone, this change of A would look just like one of B.
    study["system"]["uncertainty"] = {"A": 0.2, "B": 0.001}
    results = regretta.run(study).squeeze()
    keeps, forgets = results.excess_cost_quantile.sel(quantile=0.5).values
    assert forgets < keeps / 2


@pytest.mark.parametrize("changes, cause", [
    ([{"at": 5, "A": [[2, 0], [0, 0.5]]}], r"truth.change\[0\] has no optimal gain"),
    ([{"at": 9, "B": B}, {"at": 5, "A": A}], "in order of time"),
    ([{"at": 9, "B": B}, {"at": 12, "ramp": 4, "A": A}], "before the last change ends"),
    ([{"at": 9, "ramp": 10, "B": B}], "before the start"),
    ([{"at": 9}], "changes nothing"),
    ([{"at": 2**45, "ramp": 2**44, "B": 2 * B}], "memory"),
])
def test_a_bad_schedule_is_refused_with_its_cause(changes, cause):
    with pytest.raises(regretta.InputError, match=cause):
        regretta.run(study_of([{"kind": "nominal"}], changes))


def test_a_learner_that_forgets_keeps_updating_after_a_burst():
    study = study_of([{"kind": "ce", "forgetting": 0.9}])
    study["system"]["x0"] = [1e6, 1e6]
    updates = regretta.run(study).updates_mean.squeeze()
    assert updates[-1] >= HORIZONS[-1] // 10 - 1


def test_figures_mark_each_jump_and_ramp():
    study = study_of([{"kind": "ce"}])
    for drawn, panel in ((regretta.run(study), "loss"), (regretta.trace(study, 0), "trace-gain"),
                         (regretta.trace(study, 0), "trace-estimate")):
        axes, = regretta.plot(drawn, panel).axes
        assert sum(mark.get_gid() == "change" for mark in axes.get_children()) == len(CHANGES)
        # A jump at a round time lies on a line of the grid, which must not hide it.
        assert all(line.get_zorder() > axes.xaxis.get_zorder() for line in axes.lines)


@pytest.mark.parametrize("kind", ["dual", "ce"])
def test_a_learner_that_forgets_explores_by_its_memory_and_not_by_its_age(kind):
    study = study_of([{"kind": kind, "forgetting": 0.995}], [], trajectories=64,
                     horizons=[2000, 6000, 36_000, 40_000])
    early, _, late = np.diff(regretta.run(study).bellman_loss_mean.squeeze())
    assert late == pytest.approx(early, rel=0.2)
