"""The values that a policy records, in results, files, tables and traces."""

import csv
import io
import subprocess

import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal

import regretta

pytestmark = pytest.mark.filterwarnings("ignore::regretta.StudyWarning")

GAIN = np.array([[0.2, 0.5]])


class Counting(regretta.EpochPolicy):
    def start(self, count, rng):
        return regretta.Action(GAIN, record={"λ": 7, "updates": 0})

    def update(self, data):
        record = {"updates": data.epoch + 1}
        return regretta.Action(GAIN, record=record | {"x_mean": data.x[:, 0]})


class Stepping(regretta.StepPolicy):
    def act(self, t, x):
        return -x @ GAIN.T

    def record(self, t):
        return {"t": t}


def with_policies(study, *policies, **sampling):
    study["study"] |= {"horizons": [10, 11, 50], "trajectories": 37} | sampling
    return study | {"policy": list(policies)}


def counting(**keys):
    return {"kind": "custom", "custom": Counting, "name": "counting"} | keys


NOMINAL, STEPPING = {"kind": "nominal"}, {"kind": "custom", "custom": Stepping, "name": "stepping"}
EVERY_TEN = counting(first_epoch=10, growth=1)


@pytest.mark.parametrize("keys", [{"growth": "determinant"}, {"first_epoch": 3, "growth": 1.5}])
@pytest.mark.parametrize("warmup", [{}, {"warmup": {"steps": 5}}])
def test_a_value_stands_until_it_is_recorded_again(study, keys, warmup):
    results = regretta.run(with_policies(study, counting(**keys, **warmup)))
    assert_array_equal(results.recorded_λ_mean, 7)
    for suffix in ("mean", "stderr"):
        assert_allclose(results[f"recorded_updates_{suffix}"], results[f"updates_{suffix}"], 1e-12)


def test_a_value_is_nan_before_it_appears_and_for_other_policies(study):
    results = regretta.run(with_policies(study, NOMINAL, EVERY_TEN, STEPPING)).squeeze()
    assert_array_equal(np.isfinite(results.recorded_x_mean_mean), [[0, 0, 0], [0, 1, 1], [0, 0, 0]])
    assert_array_equal(results.recorded_t_mean, [[np.nan] * 3, [np.nan] * 3, [10, 11, 50]])
    assert_array_equal(np.isnan(results.excess_cost_quantile).all(axis=(1, 2)), [0, 0, 1])
    assert results.excess_cost_mean[2].isnull().all()


def test_the_mean_and_its_error_are_those_of_the_traces(study):
    study = with_policies(study, NOMINAL, EVERY_TEN, STEPPING, trajectories=5)
    traces = [regretta.trace(study, trajectory=index) for index in range(5)]
    assert traces[0].recorded_x_mean.dims == ("policy", "time")
    assert_array_equal(traces[0].recorded_updates, [[np.nan] * 50, np.arange(50) // 10,
                                                    [np.nan] * 50])
    values = [float(trace.recorded_x_mean[1, -1]) for trace in traces]
    assert_allclose(values, [float(trace.x[1, 40, 0]) for trace in traces], 1e-9)
    last = regretta.run(study).isel(policy=1, horizon=-1)
    assert_allclose(last.recorded_x_mean_mean, np.mean(values), 1e-9)
    assert_allclose(last.recorded_x_mean_stderr, np.std(values, ddof=1) / np.sqrt(5), 1e-9)


def test_values_survive_a_file_an_extension_and_a_merge(study, tmp_path):
    path, merged = tmp_path / "out.h5", tmp_path / "merged.h5"
    regretta.run(with_policies(study, EVERY_TEN), output=path)
    study = with_policies(study, EVERY_TEN, trajectories=5000)
    regretta.run(study, output=path)
    subprocess.run(["regretta", "merge", "-o", merged, path], check=True, capture_output=True)
    straight = regretta.run(study).recorded_x_mean_stderr
    for stored in (regretta.read(merged), xarray.load_dataset(merged)):
        assert_array_equal(stored.recorded_x_mean_stderr, straight)
    assert_array_equal(regretta.table(merged).recorded_updates_mean, [0, 1, 4])
    text = subprocess.check_output(["regretta", "summary", merged, "--csv"], encoding="utf-8")
    assert [row["recorded_λ_mean"] for row in csv.DictReader(io.StringIO(text))] == ["7"] * 3
