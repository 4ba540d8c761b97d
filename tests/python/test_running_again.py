"""Each policy's results are its own, so a file gains and loses policies one at a time."""

import h5py
import numpy as np
import pytest
import xarray

import regretta

pytestmark = pytest.mark.filterwarnings("ignore::regretta.StudyWarning")

GAIN = np.array([[0.2, 0.5]])
CE, NOMINAL = {"kind": "ce"}, {"kind": "nominal"}
batches = []  # the name and the size of each batch that a policy below was given


def noisy(name, size=1.0):
    class Noisy(regretta.StepPolicy):
        def start(self, count, rng):
            batches.append((name, count))
            self.rng = rng

        def act(self, t, x):
            return -x @ GAIN.T + size * self.rng.standard_normal((len(x), 1))

    return {"kind": "custom", "custom": Noisy, "name": name}


def sizes_of(name):
    return sorted(count for each, count in batches if each == name)


@pytest.fixture
def run(study):
    def run(*policies, output=None, threads=None, replace=False, shard=(0, 1), **settings):
        batches.clear()
        settings = {"horizons": [8, 40], "trajectories": 100} | settings
        return regretta.run(study | {"study": settings, "policy": policies}, output, threads,
                            replace=replace, shard=shard)
    return run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.h5"


@pytest.mark.parametrize("settings", [
    {"trajectories": 5001}, {"trajectories": 3000, "estimator": "reduced"},
    {"trajectories": 10**6, "relative_stderr": 0.02}], ids=str)
def test_a_policy_has_the_same_bits_in_any_company(run, settings):
    policies = [noisy("a"), {"kind": "ce", "first_epoch": 1, "growth": 1}, {"kind": "fce"},
                {"kind": "dual"}, NOMINAL]
    together = run(*policies, threads=3, **settings)
    own = ["trajectories", "bellman_loss_mean", "bellman_loss_stderr", "bellman_loss_quantile"]
    for place, policy in enumerate(policies):
        alone = run(policy, threads=1, **settings)
        xarray.testing.assert_equal(alone[own], together[own].isel(policy=[place]))


def test_batches_double_up_to_a_cap_and_the_last_is_padded(run):
    results = run(noisy("a"), trajectories=2100)
    assert sizes_of("a") == [16, 16, 32, 64, 128, 256, 512, 1024, 1024]
    assert (results.trajectories == 2100).all()


def test_draws_depend_on_neither_the_count_nor_the_horizons(run):
    few = run(noisy("a"), trajectories=37, horizons=[8], keep_trajectories=True)
    many = run(noisy("a"), trajectories=300, keep_trajectories=True)
    xarray.testing.assert_equal(few.bellman_loss, many.bellman_loss.sel(few.bellman_loss.coords))


@pytest.mark.parametrize("index", [0, 36, 290])
def test_a_trace_is_the_path_of_the_run(run, study, index):
    losses = run(noisy("a"), trajectories=300, keep_trajectories=True).bellman_loss
    trace = regretta.trace(study | {"policy": [noisy("a")]}, index, horizon=40)
    assert trace.loss.sum() == pytest.approx(losses.sel(trajectory=index, horizon=40).item())


def test_a_fresh_run_simulates_nothing_extra(run, out):
    run(noisy("a"), output=out, trajectories=64)
    assert sizes_of("a") == [16, 16, 32]


def test_an_added_policy_is_run_and_the_others_are_only_checked(run, out):
    run(noisy("a"), CE, output=out)
    policies = noisy("b", 2), noisy("a"), NOMINAL, CE
    results = run(*policies, output=out)
    assert (sizes_of("a"), sizes_of("b")) == ([16], [16, 16, 32, 64])
    xarray.testing.assert_equal(results, run(*policies))


def test_reordering_runs_nothing_and_moves_the_baseline(run, out):
    run(noisy("a"), CE, output=out)
    run(CE, noisy("a"), output=out)
    assert sizes_of("a") == [16]
    xarray.testing.assert_equal(regretta.read(out), run(CE, noisy("a")))


@pytest.mark.parametrize("policies, message", [
    ([noisy("b", 3), CE], '"b" differs in its code'),
    ([noisy("b"), CE | {"ridge": 3}], '"ce" differs in ridge'),
    ([CE], '"b" is no longer in the study')])
def test_a_change_is_refused_by_name_and_replaced_on_request(run, out, policies, message):
    run(noisy("a"), noisy("b"), CE, output=out)
    before = out.read_bytes()
    with pytest.raises(regretta.InputError, match=message + ".*replace=True"):
        run(noisy("a"), *policies, output=out)
    assert out.read_bytes() == before
    results = run(noisy("a"), *policies, output=out, replace=True)
    assert sizes_of("a") == [16]
    xarray.testing.assert_equal(results, run(noisy("a"), *policies))


def test_replacing_does_not_reach_to_another_study(run, out):
    run(CE, output=out)
    with pytest.raises(regretta.InputError, match="seed"):
        run(CE, output=out, replace=True, seed=2)


def test_a_late_change_that_no_fingerprint_shows_is_caught_by_the_replay(run, out, tmp_path):
    file = str(tmp_path / "scale.txt")

    class Reading(regretta.StepPolicy):
        def start(self, count, rng):
            self.scale = np.loadtxt(file)

        def act(self, t, x):
            return -x @ GAIN.T * (self.scale if t == 999 else 1)

    policy = {"kind": "custom", "custom": Reading}
    np.savetxt(file, [1])
    run(policy, output=out, horizons=[1000], trajectories=16)
    np.savetxt(file, [1.01])
    with pytest.raises(regretta.InputError, match="no longer gives the same losses"):
        run(policy, output=out, horizons=[1000], trajectories=16)


def test_what_cannot_be_read_is_not_reused(run, out):
    scales = (1.0 for _ in iter(int, 1))
    policy = {"kind": "custom", "custom": lambda: noisy("a", next(scales))["custom"]()}
    with pytest.warns(regretta.StudyWarning, match="cannot resume or reuse"):
        run(policy, output=out, threads=1)
    with pytest.raises(regretta.InputError, match="type generator, so Regretta cannot tell"):
        run(policy, output=out, threads=1)
    with pytest.raises(regretta.InputError, match="its shards could not be merged"):
        run(policy, shard=(0, 2))


def test_a_policy_that_failed_at_once_may_be_mended_without_replace(run, out):
    broken = noisy("a", "no number")
    with pytest.raises(TypeError):
        run(NOMINAL, broken, output=out, threads=1)
    assert regretta.read(out).attrs["complete"] == 0
    xarray.testing.assert_equal(run(NOMINAL, noisy("a"), output=out), run(NOMINAL, noisy("a")))


def test_policies_may_have_different_counts(run, out):
    kept = {"keep_trajectories": True}
    run(CE, output=out, trajectories=1000, **kept)
    results = run(CE, noisy("a"), output=out, trajectories=100, **kept).sel(horizon=40).squeeze()
    assert results.trajectories.values.tolist() == [1000, 100]
    assert results.bellman_loss.notnull().sum("trajectory").values.tolist() == [1000, 100]
    assert results.difference_mean[1] == pytest.approx(np.diff(results.bellman_loss_mean).item())
    assert "100 to 1,000 trajectories" in regretta.summary(regretta.read(out))
    xarray.testing.assert_equal(run(CE, noisy("a"), output=out, trajectories=1500, **kept),
                                run(CE, noisy("a"), trajectories=1500, **kept))


def test_what_is_added_to_the_file_after_a_run_has_read_it_is_kept(run, tmp_path):
    output = tmp_path / "out.h5"
    run(CE, output=output)

    class Editor(regretta.StepPolicy):
        def start(self, count, rng):
            with h5py.File(output, "a") as file:
                file["regret_mean"].attrs["units"] = "J"

        def act(self, t, x):
            return -x @ GAIN.T

    run(CE, {"kind": "custom", "custom": Editor}, output=output, threads=1, trajectories=16)
    with h5py.File(output) as file:
        assert len(file["policy"]) == 2
        assert file["regret_mean"].attrs["units"] == "J"
