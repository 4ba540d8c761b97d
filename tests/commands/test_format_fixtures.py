"""Every version must open and merge the committed file of each format."""

import csv
import io
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from driver import DATA, arrays, assert_agree, attribute, refused, regretta, run

MORE = ("--trajectories", 6000)
each_format = pytest.mark.parametrize("version", [1, 2, 3])


def copy_fixture(version):
    shutil.copyfile(DATA / f"format-{version}.h5", "old.h5")
    assert attribute("old.h5", "format_version") == version


@each_format
def test_it_opens(version):
    copy_fixture(version)
    assert "A small study" in regretta("summary", "old.h5").stdout
    rows = csv.DictReader(io.StringIO(regretta("summary", "old.h5", "--csv").stdout))
    means = arrays("old.h5")["bellman_loss_mean"]
    assert [float(row["bellman_loss_mean"]) for row in rows] == list(means.flat)


@each_format
def test_a_merge_derives_every_variable_again_and_no_other(version):
    copy_fixture(version)
    regretta("merge", "-o", "once.h5", "old.h5")
    regretta("merge", "-o", "out.h5", "once.h5")
    merged, stored = arrays("out.h5"), arrays("old.h5")
    # These errors are newer than formats 1 and 2, but follow from their tallies.
    errors = {"bellman_loss_quantile_stderr"} | (
        {"realized_regret_quantile_stderr", "updates_stderr"} if version > 1 else set())
    assert merged.keys() == stored.keys() | errors
    # Format 1 took the middle of a quantile's bin, and fitted the exponent in another way.
    earlier = {"bellman_loss_quantile": 0.01, "rate_exponent": 1e-6, "rate_exponent_stderr": 0.1}
    for name, values in stored.items():
        if values.dtype.kind == "f":
            tolerance = earlier.get(name, 1e-9) if version == 1 else 1e-9
            np.testing.assert_allclose(merged[name], values, tolerance, 1e-14, err_msg=name)
        else:
            assert merged[name].tolist() == values.tolist(), name


@pytest.mark.parametrize("name, study", [
    ("format-1.h5", "study.toml"), ("format-1-entries.h5", "entries.toml"),
    ("format-2.h5", "study.toml")])
@pytest.mark.parametrize("options", [(), MORE, ("--replace",)], ids=str)
def test_no_run_builds_on_an_early_format_and_the_refusal_says_why(name, study, options):
    shutil.copyfile(DATA / name, "old.h5")
    regretta("merge", "-o", "merged.h5", "old.h5")
    for output in "old.h5", "merged.h5":
        message = refused("run", DATA / study, "-o", output, *options)
        assert "format 1 or 2, which cannot show that their policies are unchanged" in message
        assert "choose another output" in message and "--force" not in message


def test_format_2_shards_whose_policies_behave_differently_are_not_merged():
    copy_fixture(2)
    with h5py.File("old.h5", "a") as file:
        file["tallies/probe"][0] *= 1.001
    assert "behave differently" in refused("merge", "-o", "out.h5", DATA / "format-2.h5", "old.h5")


def test_a_finished_run_is_shown_again_and_left_alone():
    copy_fixture(3)
    before = Path("old.h5").read_bytes()
    result = run(output="old.h5")
    assert "nothing is left to run" in result.stderr
    assert "A small study" in result.stdout
    assert Path("old.h5").read_bytes() == before


def test_it_is_not_taken_for_another_study():
    copy_fixture(3)
    assert "seed" in refused("run", "study.toml", "-o", "old.h5", "--seed", 2)


def test_format_3_is_extended_and_every_commit_is_recorded():
    copy_fixture(3)
    earlier = attribute("old.h5", "program_commit")
    assert "carries on" in run(*MORE, output="old.h5").stderr
    run(*MORE)
    # The noise is drawn in single precision, whose last bit depends on fused multiply-adds.
    assert_agree("old.h5", "out.h5", tolerance=1e-4)
    commits = attribute("old.h5", "contributing_commits").split()
    assert set(commits) == {earlier, attribute("out.h5", "program_commit")}


def test_a_file_that_lacks_a_tally_is_extended_without_its_results():
    copy_fixture(3)
    with h5py.File("old.h5", "a") as file:
        lists = file["tallies/lists"][()].tobytes().replace(b"updates", b"unknown")
        file["tallies/lists"][:] = np.frombuffer(lists, np.uint8)
    run(*MORE, output="old.h5")
    run(*MORE)
    assert arrays("out.h5").keys() - arrays("old.h5").keys() == {"updates_mean", "updates_stderr"}
