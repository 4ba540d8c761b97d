"""Studies as paths and as dicts, their mistakes, and the results that come back."""

import json
import os
import pickle
import re
import subprocess
import warnings
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray

import regretta

pytestmark = pytest.mark.filterwarnings("ignore::regretta.StudyWarning")

TEXT = """\ufefftitle = 'μ and "ν"'
[system]
A = "[0.9 0.2; 0 0.7]"
B = [0, 1]
Q = 1
R = 1
unknown = "A"
[truth]
theta = [0.02, 0, 0, \N{MINUS SIGN}0.03]
[study]
horizons = { from = 64, to = 256 }
trajectories = 100
[[policy]]
kind = "fce"
first_epoch = [8, 16]
[[policy]]
kind = "nominal"
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "study.toml").write_text(TEXT)
    return tmp_path / "study.toml"


def command(*arguments):
    return subprocess.run(["regretta", *arguments], check=True, capture_output=True,
                          text=True).stdout


def test_a_path_and_its_dict_give_the_file_of_the_command(path, tmp_path):
    printed = command("run", path, "-o", tmp_path / "out.h5")
    stored = xarray.load_dataset(tmp_path / "out.h5", engine="h5netcdf")
    results = regretta.run(path)
    xarray.testing.assert_equal(results, stored)
    assert results.attrs.keys() == stored.attrs.keys()
    assert results.regret_mean.attrs == stored.regret_mean.attrs
    xarray.testing.assert_identical(regretta.read(tmp_path / "out.h5"), results)
    xarray.testing.assert_equal(regretta.run(regretta.load(path)), results)
    for source in (results, stored, tmp_path / "out.h5"):
        assert repr(regretta.summary(source)) == printed
    latex = command("summary", "--latex", tmp_path / "out.h5")
    assert regretta.summary(results, latex=True) == latex


def test_arrays_reach_the_engine_with_every_bit(study):
    A = np.random.default_rng(1).uniform(-0.4, 0.4, (2, 2))
    study["system"] |= {"A": np.asfortranarray(A), "R": np.float32(2), "x0": None}
    study["study"] |= {"horizons": 2 ** np.arange(3, 5), "trajectories": np.int64(16)}
    study["truth"] = {"theta": xarray.DataArray(A.ravel().tolist() + [0, 0]) / 8}
    results = regretta.run(study)
    assert results.horizon.values.tolist() == [8, 16]
    report = regretta.analyze(study)
    np.testing.assert_allclose(report["F"] + study["system"]["B"] @ report["K"], A, atol=1e-16)


def test_recorded_noise_is_the_same_as_an_array_and_as_a_list(study):
    samples = np.random.default_rng(2).standard_normal((256, 2))
    study["study"]["trajectories"] = 1
    array, listed = (regretta.run(study | {"noise": {"law": "recorded", "samples": each}})
                     for each in (samples, samples.tolist()))
    xarray.testing.assert_equal(array, listed)


def test_recorded_noise_sets_its_own_level_and_has_no_expected_regret(study):
    samples = 0.1 * np.random.default_rng(2).standard_normal((4000, 2))
    best = {"kind": "fixed", "gain": regretta.lqr(**study["truth"], Q=1, R=1).K}
    results = regretta.run(study | {"noise": {"law": "recorded", "samples": samples},
                                    "study": {"horizons": 4000, "trajectories": 1},
                                    "policy": [best]})
    assert abs(results.realized_regret_mean) < 0.2 * 4000 * results.average_cost
    assert results.regret_mean.isnull() and results.cost_regret_mean.isnull()
    assert regretta.summary(results).count("regret") == 1


def test_mistakes_in_a_dict_name_their_keys_and_no_line(study):
    study["system"]["R"] = -1
    study["policy"][0]["grwoth"] = 2
    with pytest.raises(ValueError, match="system.R") as caught:
        regretta.run(study)
    assert set(caught.value.keys) == {"system.R", "policy[0].grwoth"}
    assert not any(line[0] in ":0123456789" for line in str(caught.value).splitlines())
    assert pickle.loads(pickle.dumps(caught.value)).keys == caught.value.keys


def test_mistakes_in_a_file_have_their_line(path):
    path.write_text(TEXT.replace("R = 1", "R = -1"))
    with pytest.raises(regretta.InputError, match=r"study\.toml:6:"):
        regretta.run(path)
    path.write_text("[system\n")
    with pytest.raises(regretta.InputError, match=r"study\.toml:1:"):
        regretta.load(path)


@pytest.mark.parametrize("value", [np.eye(2) * 1j, {1, 2}, 10**30, np.full((2, 2), np.nan)])
def test_a_value_that_is_no_real_matrix_is_refused_by_key(study, value):
    study["system"]["Q"] = value
    with pytest.raises(regretta.InputError, match=r"system\.Q"):
        regretta.run(study)


def test_analyze_gives_the_json_of_the_command_with_arrays(path):
    expected = json.loads(command("analyze", path, "--json", "--at", "0.01,0,0,0"))
    report = regretta.analyze(path, at=[0.01, 0, 0, 0])
    assert report.keys() == expected.keys()
    assert report["parameters"] == expected["parameters"]
    assert report["K"].shape == (1, 2) and report["K"].tolist() == expected["K"]
    with pytest.raises(regretta.InputError):
        regretta.analyze(path, at=[0.01])


def test_a_trace_adds_up_to_its_trajectory(study):
    path = regretta.trace(study, trajectory=37)
    assert path.x.dims == ("policy", "time", "state")
    loss = regretta.run(study).bellman_loss.sel(policy="ce", horizon=256, trajectory=37)
    assert path.loss.sel(policy="ce").sum() == pytest.approx(loss.item(), rel=1e-9)


def test_a_trace_is_read_back_unless_it_is_damaged(study, tmp_path):
    path = tmp_path / "trace.h5"
    trace = regretta.trace(study, output=path)
    xarray.testing.assert_equal(regretta.read(path), trace)
    with pytest.raises(regretta.InputError, match="no cells"):
        regretta.table(path)
    path.write_bytes(path.read_bytes().replace(trace.x[0, 9].values.tobytes(), bytes(16)))
    with pytest.raises(regretta.InputError, match="damaged"):
        regretta.read(path)


def test_a_trace_does_not_replace_its_study_file(tmp_path):
    path = tmp_path / "study.toml"
    text = "system = {A = 0.5, B = 1, Q = 1, R = 1, unknown = 'A'}\npolicy = [{kind = 'nominal'}]\n"
    path.write_text(text + "truth = {A = 0.6}\nstudy = {horizons = 8}")
    with pytest.raises(regretta.InputError, match="study file itself"):
        regretta.trace(path, output=path, force=True)
    assert path.read_text().startswith(text)


def test_the_table_has_a_row_for_each_cell(study):
    results = regretta.run(study)
    table = regretta.table(results)
    assert table.index.names == ["policy", "radius", "direction", "horizon"]
    assert table.regret_mean.tolist() == results.regret_mean.values.ravel().tolist()
    assert len(regretta.table(results.sel(policy="ce"))) == 2
    assert regretta.table(results.sel(policy="ce", horizon=64, direction=0)).equals(table[:1])


def test_a_summary_refuses_a_part_that_it_would_mislabel(study):
    results = regretta.run(study)
    for part in (results.sel(policy="ce"), results.isel(policy=[1]), results.isel(horizon=[]),
                 results.transpose(), regretta.trace(study)):
        with pytest.raises(regretta.InputError, match="whole results"):
            regretta.summary(part)


def test_examples_go_by_their_short_names():
    assert regretta.example("boeing747") == regretta.example("benchmarks/boeing747")
    assert regretta.example("harmful") == regretta.example("paper/harmful")
    assert all("system" in regretta.example(name) for name in regretta.examples())
    with pytest.raises(regretta.InputError, match="benchmarks/uav"):
        regretta.example("../uav")


@pytest.mark.filterwarnings("ignore::regretta.StudyWarning")
def test_dual_refuses_a_gain_so_large_that_round_off_hides_its_risk():
    # Trajectory 240 meets an estimate that only a gain of 10^6 would stabilize.
    study = regretta.example("cartpole_fast") | {
        "policy": [{"kind": "dual"}], "study": {"horizons": [200], "trajectories": 256}}
    assert regretta.run(study).bellman_loss_mean.item() < 1e6


def test_a_run_is_extended_while_h5py_and_xarray_hold_its_file(study, tmp_path):
    output = tmp_path / "out.h5"
    regretta.run(study, output)
    with h5py.File(output) as file, xarray.open_dataset(output, engine="h5netcdf"):
        study["study"]["trajectories"] = 400
        extended = regretta.run(study, output)
        assert file["trajectories"][...].max() == 200
    xarray.testing.assert_equal(extended, regretta.run(study))


def test_warnings_point_at_the_caller_and_may_be_errors(study, capfd):
    study["study"] |= {"trajectories": 10**12, "keep_trajectories": False}
    with pytest.warns(regretta.StudyWarning, match="stopped") as caught:
        assert regretta.run(study, time_limit=0.05).complete == 0
    assert {os.path.basename(each.filename) for each in caught} == {"test_studies.py"}
    with warnings.catch_warnings(action="error"), pytest.raises(regretta.StudyWarning):
        regretta.run(study, time_limit=0.05)
    assert capfd.readouterr() == ("", "")


def test_the_code_of_the_manual_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["results"].complete == 1 and (tmp_path / "identifiable.png").exists()
