"""What users add to a results file survives every save."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray

from driver import (
    ENDLESS, FAILED, SAVE_ALWAYS, STOPPED, assert_resumes_to_a_straight_run, assert_same_bits,
    edit_study, finish, refused, run, running, saved_count, wait_for_file, wait_until)

MORE = ("--trajectories", 5000)
ENGINES = ["h5netcdf", "netcdf4"]


def keep_trajectories():
    edit_study("[study]", "[study]\nkeep_trajectories = true")


def add_a_note():
    with h5py.File("out.h5", "a") as file:
        file.attrs["note"] = "mine"


def test_a_file_that_an_editor_has_open_is_not_extended():
    run()
    with h5py.File("out.h5", "a"):
        message = refused("run", "study.toml", "-o", "out.h5", *MORE)
    assert "open for writing" in message
    assert "--force" not in message
    assert_resumes_to_a_straight_run()


def test_extending_keeps_what_the_user_added():
    run()
    with h5py.File("out.h5", "a") as file:
        file.attrs.update(note="θ", sizes=[1, 2], names=["a", "bc"], nothing=h5py.Empty("f"))
        file.create_dataset("packed", data=np.arange(9000.0), compression="lzf")
        file["policy_notes"] = ["mine", "too"]
        file["tallies/mine"] = 7
        deep = file.create_group("fits", track_order=True).create_group("deep", track_order=True)
        deep.attrs.update({f"a{k}": str(k) for k in range(20)})
        deep["table"] = np.array([(1, 2.5)], dtype=[("n", "i4"), ("x", "f8")])
        deep["sources"] = np.array([file["regret_mean"].ref], dtype=h5py.ref_dtype)
        deep.attrs["source"] = file["horizon"].ref
        file["alias"] = h5py.SoftLink("/regret_mean")
        file["elsewhere"] = h5py.ExternalLink("absent.h5", "/x")
        file["regret_mean"].attrs.update(units="J", long_name="Regret")
        file["horizon"].attrs["units"] = "steps"
    run(*MORE, "--checkpoint-every", "0s")
    with h5py.File("out.h5") as file:
        assert file["trajectories"][()].max() == 5000
        assert file.attrs["note"] == "θ"
        assert [*file.attrs["sizes"], *file.attrs["names"]] == [1, 2, "a", "bc"]
        assert file.attrs["nothing"] == h5py.Empty("f")
        assert file["packed"][-1] == 8999
        assert file["policy_notes"].asstr()[1] == "too"
        assert file["tallies/mine"][()] == 7
        deep = file["fits/deep"]
        assert [deep.attrs[f"a{k}"] for k in range(20)] == [str(k) for k in range(20)]
        assert deep["table"][0].tolist() == (1, 2.5)
        assert file[deep["sources"][0]] == file["regret_mean"]
        assert file[deep.attrs["source"]] == file["horizon"]
        assert file["alias"] == file["regret_mean"]
        assert file.get("elsewhere", getlink=True).filename == "absent.h5"
        assert file["regret_mean"].attrs["units"] == "J"
        assert file["regret_mean"].attrs["long_name"] == "Regret"
        assert file["horizon"].attrs["units"] == "steps"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_variable_that_xarray_appended_keeps_its_axes(engine):
    run()
    mine = xarray.Dataset({"fit": (("horizon", "order"), np.eye(3, 2))}, {"order": [1, 2]})
    mine.to_netcdf("out.h5", mode="a", engine=engine)
    run(*MORE)
    results = xarray.load_dataset("out.h5", engine=engine)
    assert results.fit.sel(horizon=128, order=2) == 1
    assert results.trajectories.max() == 5000
    assert results.regret_mean.dims == ("policy", "radius", "direction", "horizon")


@pytest.mark.parametrize("owner", ["/", "tallies", "horizon", "regret_mean", "tallies/lists"])
def test_a_lone_attribute_is_kept(owner):
    run()
    with h5py.File("out.h5", "a") as file:
        file[owner].attrs["note"] = "mine"
    run(*MORE)
    with h5py.File("out.h5") as file:
        assert file[owner].attrs["note"] == "mine"


def test_text_is_kept_whether_compressed_or_from_xarray():
    run()
    xarray.Dataset({"remark": ("policy", ["a", "θ"])}).to_netcdf("out.h5", mode="a")
    with h5py.File("out.h5", "a") as file:
        file.create_dataset("mine/packed", data=["abc"] * 999, compression="lzf")
    run(*MORE)
    with h5py.File("out.h5") as file:
        assert file["mine/packed"][998] == b"abc"
    for engine in ENGINES:
        assert xarray.load_dataset("out.h5", engine=engine).remark.sel(policy="Nominal") == "θ"


@pytest.mark.parametrize("name", ["regret_mean", "bellman_loss", "trajectory"])
def test_links_references_and_attributes_follow_a_variable_even_if_it_grows(name):
    keep_trajectories()
    run("--trajectories", 40)
    with h5py.File("out.h5", "a") as file:
        file["mine/link"] = file[name]
        file["mine/loop"] = file["mine"]
        file["mine/list"] = np.array([(1, file[name].ref)], [("n", "i4"), ("to", h5py.ref_dtype)])
        file.attrs["source"] = file[name].ref
        file.attrs["part"] = file[name].regionref[:1]
        file[name].attrs.update(units="J", long_name="Mine")
    run("--trajectories", 3000, *SAVE_ALWAYS)
    run(*MORE)
    with h5py.File("out.h5") as file:
        assert file["mine/loop"] == file["mine"]
        assert file["mine/link"] == file[name]
        assert file[file["mine/list"][0]["to"]] == file[file.attrs["source"]] == file[name]
        assert bool(file.attrs["part"]) == (name == "regret_mean")
        assert [file[name].attrs[key] for key in ("units", "long_name")] == ["J", "Mine"]


@pytest.mark.parametrize("writer", ENGINES)
def test_a_variable_keeps_its_labels_when_its_axis_changes(writer):
    keep_trajectories()
    for name, count in ("first", 40), ("second", 70):
        run("--trajectories", count)
        mine = xarray.Dataset({name: (("trajectory", "horizon", "order"), np.ones((count, 3, 2)))})
        mine.to_netcdf("out.h5", mode="a", engine=writer)
    run("--trajectories", 100)
    for engine in ENGINES:
        results = xarray.load_dataset("out.h5", engine=engine)
        assert results.bellman_loss.sizes["trajectory"] == 100
        assert results.first.dims == ("earlier_trajectory", "horizon", "order")
        assert results.second.dims == ("earlier_trajectory_2", "horizon", "order")
        assert results.earlier_trajectory_2.values.tolist() == list(range(70))


def test_a_variable_is_not_put_under_other_labels_of_the_same_number():
    run()
    xarray.Dataset({"score": ("policy", [1, 2])}).to_netcdf("out.h5", mode="a")
    with h5py.File("out.h5", "a") as file:
        file["policy"][:] = ["Nominal", "Gone"]
    run(*MORE)
    for engine in ENGINES:
        results = xarray.load_dataset("out.h5", engine=engine)
        assert results.policy.values.tolist() == ["FCE", "Nominal"]
        assert results.score.sel(earlier_policy="Nominal") == 1


@pytest.mark.parametrize("keep", [False, True])
def test_many_saves_give_the_results_of_one_in_a_file_of_about_its_size(keep):
    if keep:
        keep_trajectories()
    run()
    add_a_note()
    for count in range(2000, 21_000, 2000):
        run("--trajectories", count, *SAVE_ALWAYS)
    run("--trajectories", count, output="straight.h5")
    assert_same_bits("out.h5", "straight.h5")
    assert os.path.getsize("out.h5") < 2 * os.path.getsize("straight.h5")


def opened_between_saves(process):
    opened = []

    def opens():
        try:
            opened.append(h5py.File("out.h5", "a"))
        except BlockingIOError:
            pass
        return opened

    wait_for_file("out.h5", process)
    wait_until(opens, process)
    return opened[0]


def spares():
    return list(Path().glob("out.*.h5"))


def test_an_addition_that_is_open_across_a_save_is_kept():
    with running(*ENDLESS, "--checkpoint-every", "0.05s") as process:
        with opened_between_saves(process) as file:
            file["mine"] = [1]
            wait_until(spares, process)
            process.terminate()
        finish(process, STOPPED)
    assert not spares()
    with h5py.File("out.h5") as file:
        assert file["mine"][0] == 1
    assert saved_count() > 0


def policies_saved():
    with h5py.File("out.h5") as file:
        return file["policy"].asstr()[()].tolist()


@pytest.mark.parametrize("writer", ENGINES)
@pytest.mark.parametrize("sweep_first", [False, True])
def test_policies_and_variables_may_come_and_go(sweep_first, writer):
    plain = Path("study.toml").read_text()
    swept = plain.replace("growth = 2", "growth = [2, 3]")
    Path("study.toml").write_text(swept if sweep_first else plain)
    run(output="other.h5")
    names = xarray.load_dataset("other.h5").policy.values.tolist()
    mine = xarray.Dataset({"score": ("policy", np.arange(len(names)))})
    mine.to_netcdf("other.h5", mode="a", engine=writer)

    Path("study.toml").write_text(plain if sweep_first else swept)
    with running(*ENDLESS, "--checkpoint-every", "0.05s") as process:
        with opened_between_saves(process):
            os.replace("other.h5", "out.h5")
        wait_until(lambda: policies_saved() != names, process)
        process.terminate()
        finish(process, STOPPED)
    for engine in ENGINES:
        results = xarray.load_dataset("out.h5", engine=engine)
        assert results.regret_mean.sizes["policy"] == (2 if sweep_first else 3)
        assert ("policy_growth" in results.coords) != sweep_first
        assert results.score.earlier_policy.values.tolist() == names


def test_an_editor_that_outlasts_the_run_costs_neither_file():
    with running(*ENDLESS, "--checkpoint-every", "0.05s") as process:
        with opened_between_saves(process) as file:
            file["mine"] = [1]
            wait_until(spares, process)
            process.terminate()
            message = finish(process, FAILED).stderr
    [spare] = spares()
    assert spare.name in message
    assert saved_count(spare) > saved_count()
    with h5py.File("out.h5") as file:
        assert file["mine"][0] == 1


def test_an_addition_that_is_damaged_costs_neither_file():
    run()
    with h5py.File("out.h5", "a", libver=("v108", "v108")) as file:
        header = h5py.h5o.get_info(file.create_group("mine").id).addr
    contents = bytearray(Path("out.h5").read_bytes())
    contents[header + 8] ^= 1
    Path("out.h5").write_bytes(contents)
    message = run(*MORE, status=FAILED).stderr
    [aside] = Path().glob("out.*.h5")
    assert aside.name in message
    assert saved_count(aside) == 5000
    assert Path("out.h5").read_bytes() == contents


def test_force_starts_afresh():
    run()
    with h5py.File("out.h5", "a") as file:
        file["mine"] = [1, 2]
    run("--force")
    run(output="straight.h5")
    assert_same_bits("out.h5", "straight.h5")
