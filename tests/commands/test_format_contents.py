"""What a results file and a trace file hold, however the run was carried out."""

import pytest
import xarray

from driver import arrays, edit_study, refused, regretta, run


def test_a_swept_key_is_a_coordinate_that_survives_a_merge():
    edit_study("c_rho = 0.6", "c_rho = [0.6, 0.9]")
    run(output="shard.h5")
    regretta("merge", "-o", "out.h5", "shard.h5")
    results = xarray.load_dataset("out.h5")
    assert results.bellman_loss_mean.policy_c_rho.fillna(-1).values.tolist() == [0.6, 0.9, -1]
    assert results.policy_base.values.tolist() == ["FCE", "FCE", "Nominal"]


def test_the_worst_trajectory_is_found_across_threads_resumes_and_shards():
    edit_study("seed = 1", "keep_trajectories = true")
    for k in 0, 1:
        for threads, count in (1, 3001), (2, 9001):
            run("--shard", f"{k}/2", "--trajectories", count, "--threads", threads, output=k)
    regretta("merge", "-o", "out.h5", 1, 0)
    merged = arrays("out.h5")
    assert (merged["worst_trajectory"] == merged["bellman_loss"].argmax(axis=-1)).all()


def test_other_quantiles_need_no_new_trajectories():
    run(output="old.h5")
    edit_study("seed = 1", "quantiles = [0.999, 0.3]")
    assert "nothing is left to run" in run(output="old.h5").stderr
    run()
    assert arrays("old.h5")["quantile"].tolist() == [0.3, 0.999]
    xarray.testing.assert_equal(xarray.load_dataset("old.h5"), xarray.load_dataset("out.h5"))


@pytest.mark.parametrize("levels, cause", [("[50, 95]", "between 0 and 1"), ("[]", "empty")])
def test_quantiles_that_are_no_levels_are_refused(levels, cause):
    edit_study("seed = 1", f"quantiles = {levels}")
    assert cause in refused("run", "study.toml", "-o", "out.h5")


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_a_trace_has_labelled_axes(engine):
    regretta("trace", "study.toml", "--trajectory", 3, "-o", "trace.h5")
    trace = xarray.load_dataset("trace.h5", engine=engine)
    assert trace.gain.sizes == {"policy": 2, "time": 256, "input": 1, "state": 2}
    assert trace.attrs["trajectory"] == 3


@pytest.mark.parametrize("command", [
    "summary trace.h5", "merge -o out.h5 trace.h5", "run study.toml -o trace.h5"])
def test_a_trace_is_not_taken_for_results(command):
    regretta("trace", "study.toml", "--trajectory", 3, "-o", "trace.h5")
    message = refused(*command.split())
    assert "this is a trace file" in message
    assert "--force" not in message
