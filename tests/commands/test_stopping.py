"""A run that is stopped, killed or out of space loses nothing that it had saved."""

import os
import random
import resource
import signal
import time
from pathlib import Path

import h5py
import pytest

from driver import (
    BAD_INPUT, ENDLESS, FAILED, SAVE_ALWAYS, STOPPED, arrays, assert_resumes_to_a_straight_run,
    assert_same_bits, attribute, edit_study, finish, folder_contents, regretta, run, running,
    saved_count, wait_for_file, wait_until, wait_until_computing)

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1]
LOCK = ".out.h5.lock"


def drafts():
    return set(Path().glob(".out.h5.*.part"))


def assert_stopped_cleanly(result):
    assert "stopped early" in result.stderr
    assert attribute("out.h5", "complete") == 0
    assert sorted(os.listdir()) == ["out.h5", "study.toml"]
    regretta("summary", "out.h5")


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_leaves_a_file_that_resumes(number):
    with running(*ENDLESS, *SAVE_ALWAYS) as process:
        wait_for_file("out.h5", process)
        process.send_signal(number)
        assert_stopped_cleanly(finish(process, STOPPED))
    assert saved_count() > 0
    assert_resumes_to_a_straight_run()


def test_the_time_limit_leaves_a_file_that_resumes():
    assert_stopped_cleanly(run(*ENDLESS, "--time-limit", "0.2s", status=STOPPED))
    assert_resumes_to_a_straight_run()


def make_one_epoch_last_for_days():
    edit_study("[64, 128, 256]", f"[{2**46}]")
    edit_study("first_epoch = 16", f"first_epoch = {2**45}")


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_stops_a_very_long_trajectory(number):
    make_one_epoch_last_for_days()
    with running() as process:
        wait_until_computing(process)
        time.sleep(0.1)
        process.send_signal(number)
        assert_stopped_cleanly(finish(process, STOPPED))
    assert saved_count() == 0


def test_the_time_limit_stops_a_very_long_trajectory():
    make_one_epoch_last_for_days()
    result = run("--time-limit", "0.1s", status=STOPPED)
    assert "may save nothing" in result.stderr
    assert_stopped_cleanly(result)


@pytest.mark.parametrize("setting", ["", "keep_trajectories = true", 'estimator = "reduced"'])
def test_extending_gives_the_bits_of_a_straight_run(setting):
    edit_study("seed = 1", setting)
    for threads, count in enumerate([1, 17, 2048, 5001, 9000], start=1):
        run("--trajectories", count, "--threads", threads)
        run("--trajectories", count, "--force", output="straight.h5")
        assert_same_bits("out.h5", "straight.h5")
    assert saved_count() == 9000


def test_extending_gives_the_same_bits_after_the_blocks_have_grown():
    edit_study("[64, 128, 256]", "[2]")
    edit_study("[[1], [-1]]", "[[1]]")
    for threads, count in enumerate([530_000, 1_100_001], start=2):
        run("--trajectories", count, "--threads", threads)
    run("--trajectories", count, "--threads", 1, output="straight.h5")
    assert_same_bits("out.h5", "straight.h5")


def test_kills_never_leave_an_unreadable_file():
    delays = random.Random(1)
    run()
    count = saved_count()
    kills = kills_in_a_save = 0
    while kills < 30 or kills_in_a_save < 10 or count == 1000:
        assert kills < 500
        old_drafts = drafts()
        with running(*ENDLESS, *SAVE_ALWAYS) as process:
            if kills % 3:
                wait_until(lambda: drafts() - old_drafts, process)
            time.sleep(delays.uniform(0, 0.04))
            process.kill()
            finish(process, -signal.SIGKILL)
        kills += 1
        kills_in_a_save += bool(drafts() - old_drafts)
        regretta("summary", "out.h5")
        earlier, count = count, saved_count()
        assert count >= earlier
    assert_resumes_to_a_straight_run()
    assert sorted(os.listdir()) == ["out.h5", "straight.h5", "study.toml"]


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.7])
@pytest.mark.parametrize("options", [("--trajectories", 5000), (*ENDLESS, *SAVE_ALWAYS)],
                         ids=["last save", "checkpoint"])
def test_a_full_disk_leaves_the_checkpoint_intact(share, options):
    run()
    before = folder_contents()
    result = run(*options, status=FAILED, preexec_fn=room_for(int(share * len(before["out.h5"]))))
    assert result.stderr.endswith("File too large. What was saved before is intact.\n")
    assert folder_contents() == before


@pytest.mark.parametrize(
    "command", ["run study.toml", "trace study.toml --trajectory 0", "merge whole.h5"])
def test_a_full_disk_leaves_no_half_written_file(command):
    run(output="whole.h5")
    result = regretta(*command.split(), "-o", "out.h5", status=FAILED, preexec_fn=room_for(4096))
    assert "out.h5: cannot be saved" in result.stderr
    assert sorted(os.listdir()) == ["study.toml", "whole.h5"]


def test_a_reader_keeps_its_file_while_a_run_replaces_it():
    run()
    expected = arrays("out.h5")["bellman_loss_mean"]
    with h5py.File("out.h5", "r") as held:
        run("--trajectories", 5000, *SAVE_ALWAYS)
        assert (held["bellman_loss_mean"][()] == expected).all()
    assert saved_count() == 5000


def test_a_second_writer_is_turned_away():
    with running(*ENDLESS, *SAVE_ALWAYS) as first:
        wait_for_file("out.h5", first)
        for options in (), ("--force",):
            assert "another run is writing" in run(*options, status=BAD_INPUT).stderr
        regretta("summary", "out.h5")
        count = saved_count()
        wait_until(lambda: saved_count() > count, first)
        first.terminate()
        finish(first, STOPPED)
    assert_resumes_to_a_straight_run()


def test_a_file_that_appears_during_a_run_is_not_replaced():
    with running(*ENDLESS, "--threads", 1) as process:
        wait_for_file(LOCK, process)
        wait_until(lambda: len(os.listdir(f"/proc/{process.pid}/task")) > 1, process)
        Path("out.h5").write_text("a thesis")
        process.terminate()
        message = finish(process, FAILED).stderr
    assert Path("out.h5").read_text() == "a thesis"
    (rescued,) = Path().glob("out.*.h5")
    assert rescued.name in message
    regretta("summary", rescued)
