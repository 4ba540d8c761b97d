"""Exit codes, messages, and what a command may write."""

import os
import resource
import shutil
from pathlib import Path

import pytest

from driver import (
    ENDLESS, FAILED, assert_same_bits, attribute, edit_study, folder_contents, refused, regretta,
    run, saved_count)


def test_a_run_prints_its_table_and_leaves_one_file():
    result = regretta("run", "study.toml")
    assert sorted(os.listdir()) == ["study.h5", "study.toml"]
    assert "Bellman loss" in result.stdout
    assert result.stdout == regretta("summary", "study.h5").stdout
    assert result.stderr.strip() == "The results are in study.h5."


def test_a_quiet_run_prints_nothing():
    result = run("--quiet")
    assert (result.stdout, result.stderr) == ("", "")


@pytest.mark.parametrize("arguments, message", [
    ("", "regretta [OPTIONS]"),
    ("walk", "walk"),
    ("run", "study is required"),
    ("run absent.toml", "absent.toml"),
    ("run .", "Is a directory"),
    ("run study.toml --fast", "--fast"),
    ("run study.toml --threads 0", "--threads"),
    ("run study.toml --trajectories 1.5", "--trajectories"),
    ("run study.toml --seed x", "--seed"),
    ("run study.toml --simd mmx", "SIMD target"),
    ("run study.toml --time-limit 90", "90s"),
    ("run study.toml --time-limit=-1s", "90s"),
    ("run study.toml --trajectories nan", "whole number"),
    ("run study.toml --shard 3", "K/N"),
    ("run study.toml --shard 0/2/4", "K/N"),
    ("summary out.h5 --csv --latex", "excludes"),
    ("run study.toml --shard 2/2", "count from 0"),
    ("analyze study.toml --at 1,2", "2 values"),
    ("analyze study.toml --at 1,x", "--at"),
    ("summary absent.h5", "absent.h5"),
    ("merge -o out.h5", "shards is required"),
])
def test_bad_usage_is_explained(arguments, message):
    assert message in refused(*arguments.split())


@pytest.mark.parametrize("text, seed", [("010", 10), ("1e3", 1000), (2**63 - 1, 2**63 - 1)])
def test_a_whole_number_is_read_in_decimal_and_exactly(text, seed):
    regretta("run", "--seed", text, "--shard", "08/09", "study.toml")
    assert int(attribute("study.8-of-9.h5", "seed")) == seed


def test_threads_that_cannot_start_are_a_message():
    def little_memory():
        resource.setrlimit(resource.RLIMIT_STACK, (2**28, 2**28))
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    if b"__asan_init" in Path(shutil.which("regretta")).read_bytes():
        pytest.skip("AddressSanitizer needs more address space than this")
    result = run("--threads", 64, status=FAILED, preexec_fn=little_memory)
    assert "of 64 threads could be started" in result.stderr
    assert os.listdir() == ["study.toml"]


@pytest.mark.parametrize("command", ["run", "analyze"])
@pytest.mark.parametrize("old, new, place, cause", [
    ("B = [[1], [0]]", "B = [[1], [0], [0]]", "study.toml:7:1:", "system.B has 3 rows"),
    ("c_rho", "c_roh", "study.toml:33:", "c_rho"),
    ("W = 0.2", "W = -0.2", "study.toml:16:1:", "noise.W"),
    ("R = 1", "R = [1", "study.toml:", "]"),
])
def test_a_mistake_in_the_study_is_located(command, old, new, place, cause):
    edit_study(old, new)
    message = refused(command, "study.toml")
    assert message.startswith(place)
    assert cause in message


@pytest.mark.parametrize("output", ["absent/out.h5", "study.toml/out.h5", ".", "pipe", "o" * 300])
def test_an_unwritable_output_is_found_before_computing(output):
    os.mkfifo("pipe")
    message = refused("run", "study.toml", "-o", output, "--force", *ENDLESS)
    assert f"{output}: cannot be written" in message


@pytest.mark.parametrize("words", [["rnu", "study.toml"], ["study.toml"]])
def test_a_wrong_command_is_named_beside_the_right_ones(words):
    assert f'no command "{words[0]}". Start with run, analyze' in refused(*words)


def test_a_results_file_in_place_of_the_study_is_recognized():
    run("--trajectories", 16)
    assert "This is a results file" in refused("analyze", "out.h5")


def test_the_study_file_is_never_the_output():
    assert "study file itself" in refused("run", "study.toml", "-o", "./study.toml", "--force")


@pytest.mark.parametrize("contents", [b"", b"a thesis"])
def test_another_file_is_replaced_only_by_force(contents):
    Path("study.h5").write_bytes(contents)
    assert "--force" in refused("run", "study.toml")
    regretta("run", "study.toml", "--force")
    assert saved_count("study.h5") == 1000


@pytest.mark.parametrize("old, new, difference", [
    ("seed = 1", "seed = 2", "seed"),
    ("c_rho = 0.6", "c_rho = 0.5", "c_rho"),
    ("W = 0.2", "W = 0.3", "W"),
])
def test_another_study_is_replaced_only_by_force(old, new, difference):
    regretta("run", "study.toml")
    edit_study(old, new)
    assert difference in refused("run", "study.toml").partition("differs in")[2]
    regretta("run", "study.toml", "--force")
    run()
    assert_same_bits("study.h5", "out.h5")


def test_a_finished_study_is_left_as_it_is():
    run()
    edit_study("seed = 1", "seed = 1  # a new comment")
    before = folder_contents()
    assert "nothing is left to run" in run().stderr
    assert "nothing is left to run" in run("--trajectories", 10).stderr
    assert folder_contents() == before


def test_a_link_to_a_results_file_is_written_through():
    run("--trajectories", 100, output="target.h5")
    os.symlink("target.h5", "out.h5")
    run()
    assert Path("out.h5").is_symlink()
    assert saved_count("target.h5") == 1000


def test_a_link_to_a_file_that_is_yet_to_be_written_is_followed():
    os.symlink("target.h5", "out.h5")
    run()
    assert Path("out.h5").is_symlink()
    assert saved_count("target.h5") == 1000


def test_a_held_gain_that_destabilizes_is_named():
    edit_study('kind = "nominal"', 'kind = "fixed"\ngain = [[-0.6, 0]]')
    assert "u = -Kx" in run().stderr


def test_a_table_that_cannot_be_printed_is_a_failure():
    run()
    with open("/dev/full", "w") as full:
        assert "written" in regretta("summary", "out.h5", stdout=full, status=FAILED).stderr


def test_the_count_cannot_be_raised_past_a_stack_of_plants():
    Path("study.toml").write_text(
        "system = {Q = 1, R = 1, unknown = 'AB'}\ntruth = {A = [[[0.5]], [[0.7]]], B = 1}\n"
        "study = {horizons = 9, trajectories = 1}\n")
    regretta("run", "study.toml", "--trajectories", "2")
    assert "a stack of 2" in refused("run", "study.toml", "--trajectories", "3")
