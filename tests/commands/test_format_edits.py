"""A results file may be edited with other tools, and is replaced safely."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import xarray

from driver import attribute, edit_study, refused, regretta, run, saved_count

MORE = ("--trajectories", 5000)


@pytest.mark.parametrize("edit", ["pass", "file['mine'] = [1, 2]; file.flush()"])
def test_a_file_whose_editor_died_opens_and_resumes(edit):
    run()
    script = f"import h5py, os; file = h5py.File('out.h5', 'a'); {edit}; os._exit(0)"
    subprocess.run([sys.executable, "-c", script], check=True)
    regretta("summary", "out.h5")
    run(*MORE)
    assert saved_count() == 5000


def test_a_copy_that_xarray_wrote_is_not_called_damaged():
    run()
    xarray.load_dataset("out.h5").to_netcdf("copy.h5")
    assert "needs the original" in refused("summary", "copy.h5")


def test_a_chain_of_links_is_followed_to_a_file_that_is_yet_to_be_written():
    os.mkdir("scratch")
    os.symlink("scratch/link.h5", "out.h5")
    os.symlink("../scratch/last.h5", "scratch/link.h5")
    os.symlink("real.h5", "scratch/last.h5")
    run()
    run(*MORE)
    assert all(map(os.path.islink, ["out.h5", "scratch/link.h5", "scratch/last.h5"]))
    assert saved_count("scratch/real.h5") == 5000


def test_a_loop_of_links_is_refused():
    os.symlink("out.h5", "out.h5")
    assert "symbolic links" in refused("run", "study.toml", "-o", "out.h5")


def test_a_draft_from_another_machine_is_removed_only_when_it_is_old():
    fresh, old = (Path(f".out.h5.00000000{k:08x}.part") for k in range(2))
    of_another_output = Path(".out.h5.1.0000000000000000.part")
    for draft in fresh, old, of_another_output:
        draft.write_text("half a save")
    for draft in old, of_another_output:
        os.utime(draft, (time.time() - 25 * 3600,) * 2)
    run()
    assert set(Path().glob(".*")) == {fresh, of_another_output}


def test_a_finished_file_takes_a_new_title():
    run()
    edit_study("A small study", "Renamed")
    assert "nothing is left to run" in run().stderr
    assert attribute("out.h5", "title") == "Renamed"


def test_a_tighter_precision_at_the_cap_is_reported_as_missed():
    edit_study("seed = 1", "relative_stderr = 0.5")
    assert "relative_stderr" not in run().stderr
    edit_study("relative_stderr = 0.5", "relative_stderr = 0.001")
    message = run().stderr
    assert "miss the precision of relative_stderr = 0.001" in message
    assert "nothing is left" not in message
    assert "relative_stderr" in attribute("out.h5", "result_warnings")
