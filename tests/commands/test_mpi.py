"""Open MPI's mpirun, with all ranks on this machine."""

import os
import signal

import pytest

from driver import (
    BAD_INPUT, ENDLESS, SAVE_ALWAYS, STOPPED, assert_agree, attribute, edit_study, finish,
    regretta, run, running, saved_count, wait_for_file)


@pytest.fixture(autouse=True)
def shared_memory_only(monkeypatch):
    monkeypatch.setenv("OMPI_MCA_pml", "ob1")
    monkeypatch.setenv("OMPI_MCA_btl", "self,vader")
    monkeypatch.setenv("OMPI_MCA_oob_tcp_if_include", "lo")
    # Without these, mpirun waits seconds after any exit status but 0.
    monkeypatch.setenv("OMPI_MCA_odls_base_sigkill_timeout", "0")
    monkeypatch.setenv("PRTE_MCA_odls_base_sigkill_timeout", "0")


def ranks(count):
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    return ["mpirun", *as_root, "--host", f"localhost:{count}", "--oversubscribe", "-n", count]


def assert_agrees_with_one_process(*options):
    run(*options, output="straight.h5")
    assert_agree("out.h5", "straight.h5")


@pytest.mark.parametrize("count", [2, 4])
def test_ranks_agree_with_one_process(count):
    edit_study("seed = 1", "keep_trajectories = true")
    result = run("--trajectories", 20_001, launcher=ranks(count))
    assert result.stdout.count("A small study") == 1
    assert_agrees_with_one_process("--trajectories", 20_001)


def test_ranks_reach_a_precision_at_the_count_of_one_process():
    edit_study("seed = 1", "relative_stderr = 0.005")
    run(*ENDLESS, launcher=ranks(2))
    assert_agrees_with_one_process(*ENDLESS)


@pytest.mark.parametrize("setting", ["keep_trajectories = true", "relative_stderr = 0.01"])
def test_ranks_add_a_policy_whose_blocks_and_count_differ(setting):
    edit_study("seed = 1", setting)
    run("--trajectories", 3001)
    edit_study('kind = "nominal"', 'kind = "ce"\nfirst_epoch = 1\ngrowth = 1')
    run("--trajectories", 6001, "--replace", launcher=ranks(2))
    assert_agrees_with_one_process("--trajectories", 6001)


def test_a_stopped_job_resumes_on_another_number_of_ranks():
    with running(*ENDLESS, *SAVE_ALWAYS, launcher=ranks(2)) as job:
        wait_for_file("out.h5", job)
        job.send_signal(signal.SIGUSR1)
        finish(job, STOPPED)
    assert attribute("out.h5", "complete") == 0
    count = ("--trajectories", saved_count() + 20_001)
    assert "carries on" in run(*count, launcher=ranks(3)).stderr
    assert_agrees_with_one_process(*count)


def test_the_time_limit_stops_every_rank():
    run(*ENDLESS, "--time-limit", "0.2s", launcher=ranks(2), status=STOPPED)
    assert attribute("out.h5", "complete") == 0


def on_each_task(count, command):
    """Runs a shell command on each task, where $K is the task's rank."""
    script = f'K=$OMPI_COMM_WORLD_RANK; exec {command}'
    return regretta(launcher=[*ranks(count), "sh", "-c", script])


@pytest.mark.parametrize("count, shard", [(2, "$K"), (4, "$((K / 2))")])
def test_tasks_with_different_shards_write_each_of_them(count, shard):
    on_each_task(count, f"regretta run study.toml --trajectories 9000 --shard {shard}/2")
    regretta("merge", "-o", "out.h5", "study.0-of-2.h5", "study.1-of-2.h5")
    assert_agrees_with_one_process("--trajectories", 9000)


def test_tasks_with_different_outputs_are_separate_runs():
    on_each_task(2, "regretta run study.toml --seed $K -o $K.h5")
    assert [int(attribute(f"{k}.h5", "seed")) for k in (0, 1)] == [0, 1]


def test_a_launcher_that_speaks_only_pmix_is_recognized():
    result = on_each_task(2, "env -u OMPI_COMM_WORLD_SIZE regretta run study.toml -o out.h5")
    assert result.stdout.count("A small study") == 1


def test_a_mistake_is_reported_once():
    edit_study("c_rho", "c_roh")
    assert run(launcher=ranks(3), status=BAD_INPUT).stderr.count("study.toml:33:") == 1
    assert os.listdir() == ["study.toml"]
