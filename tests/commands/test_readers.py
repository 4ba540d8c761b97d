"""Other people's tools open a results file, with its axes labelled."""

import subprocess

import h5py
import pytest
import xarray

from driver import arrays, edit_study, run

CELL = ("policy", "radius", "direction", "horizon")


@pytest.fixture(autouse=True, params=["finished", "kept", "empty", "no epochs"])
def results(request, folder_with_a_study):
    edit_study('"FCE"', '"θ-FCE"')
    if request.param == "kept":
        edit_study("seed = 1", "keep_trajectories = true")
    if request.param == "no epochs":
        edit_study('"fce"', '"pooled_fce"')
        edit_study("first_epoch = 16\ngrowth = 2", 'growth = "determinant"')
        edit_study("matrix_radius = 0.75", "")
    if request.param == "empty":
        run("--time-limit", "0s", status=3)
    else:
        run()


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def test_h5py_finds_a_scale_on_every_axis():
    with h5py.File("out.h5") as file:
        assert [axis[0].name for axis in file["regret_mean"].dims] == [f"/{a}" for a in CELL]
        for name, item in file.items():
            if isinstance(item, h5py.Dataset) and not h5py.h5ds.is_scale(item.id):
                assert tuple(len(axis[0]) for axis in item.dims) == item.shape, name


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_selects_by_label(engine):
    stored = arrays("out.h5")
    results = xarray.load_dataset("out.h5", engine=engine)
    assert set(results.variables) == set(stored)
    assert results.bellman_loss_mean.dims == CELL
    assert results.epoch_loss_mean.dims == (*CELL, "epoch")
    assert results.theta.dims == (*CELL[1:], "parameter")
    assert list(results.policy.values) == ["θ-FCE", "Nominal"]
    cell = results.sel(policy="Nominal", radius=0.1, direction=1, horizon=128)
    assert cell.bellman_loss_mean == stored["bellman_loss_mean"][1, 0, 1, 1] > 0
    assert cell.theta.sel(parameter="mu") == -0.1
    assert results.attrs["format_version"] == 3
    assert results.attrs["regime"] == "logarithmic"


def test_h5dump_reads_everything():
    assert 'DATASET "bellman_loss_mean"' in output_of("h5dump", "out.h5")


def test_ncdump_names_the_axes():
    text = output_of("ncdump", "out.h5")
    assert "double bellman_loss_mean(policy, radius, direction, horizon)" in text
    assert "horizon = 64, 128, 256 ;" in text
    assert "phony" not in text
