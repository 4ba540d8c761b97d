"""The floor, from the study's key to the summary and the figure."""

import numpy as np
import pytest

import regretta


def with_floor(study, **tables):
    return study | {"study": study["study"] | {"floor": True}} | tables


def test_under_the_shrinking_truth_the_slope_tends_to_half_the_efficient_one():
    study = regretta.example("identifiable") | {
        "study": {"horizons": [2**49, 2**50], "floor": True}, "policy": [{"kind": "nominal"}]}
    floor = regretta.run(study).loss_floor.values.ravel()
    assert np.diff(floor) / np.log(2) == pytest.approx(0.114778 / 2, rel=0.01)


@pytest.mark.filterwarnings("ignore")
def test_only_a_warmup_moves_a_policys_floor(study):
    study["system"]["uncertainty"] = 0.2
    policies = [{"kind": "nominal"}, {"kind": "ce", "ridge": 1e-3, "rho_max": 5},
                {"kind": "dual", "warmup": {}}]
    held, tuned, warmed = regretta.run(with_floor(study, policy=policies)).loss_floor.values
    assert (held == tuned).all() and (0 < warmed).all() and (warmed < held).all()


def test_the_summary_and_the_figure_show_the_floor(study):
    results = regretta.run(with_floor(study))
    floor = results.loss_floor.values[0, 0, 0]
    multiple = results.bellman_loss_mean.values[0, 0, 0, -1] / floor[-1]
    for latex in (False, True):
        assert f"{multiple:#.3g}" in regretta.summary(results, latex=latex)
    axes, = regretta.plot(results, "loss").axes
    line, = (line for line in axes.lines if line.get_gid() == "loss-floor")
    assert (line.get_ydata() == floor).all() and axes.get_ylim()[0] < floor[0]


@pytest.mark.parametrize("tables, reason", [
    ({"noise": {"law": "uniform"}}, "There is no floor, as this law"),
    ({"noise": {"W": [1, 0]}}, "There is no floor, as noise with a singular W"),
    ({"system": {"Q": np.eye(2), "R": 1, "unknown": "AB"},
      "policy": [{"kind": "ce", "warmup": {}}, {"kind": "dual"}]},
     "There is no floor for dual, as with neither a prior nor a warm-up")])
@pytest.mark.filterwarnings("ignore")
def test_the_summary_says_why_there_is_no_floor(study, tables, reason):
    results = regretta.run(with_floor(study, **tables))
    assert np.isnan(results.loss_floor[-1]).all() and reason in regretta.summary(results)


def test_a_finished_file_gains_its_floor_without_new_trajectories(study, tmp_path):
    path = tmp_path / "results.h5"
    before = regretta.run(study, path)
    after = regretta.run(with_floor(study), path, time_limit=0)
    assert "loss_floor" not in before and after.complete == 1
    assert after.bellman_loss.equals(before.bellman_loss)
    assert regretta.read(path).loss_floor.equals(regretta.run(with_floor(study)).loss_floor)


@pytest.mark.parametrize("states, message", [(40, "32 states and inputs"), (20, "256 uncertain")])
def test_a_plant_past_the_limits_is_refused(states, message):
    A = 0.5 * np.eye(states) + 0.01
    study = {"system": {"A": A, "B": np.ones(states), "Q": 1, "R": 1, "unknown": "AB",
                        "uncertainty": 0.1},
             "noise": {"W": np.eye(states) + 0.1}, "truth": {"A": 0.9 * A},
             "study": {"horizons": 10, "floor": True}, "policy": [{"kind": "nominal"}]}
    with pytest.raises(regretta.InputError, match=message):
        regretta.run(study)
