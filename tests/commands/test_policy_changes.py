"""Policies are added, changed and dropped one at a time, however the run is carried out."""

import re
import signal
from pathlib import Path

import h5py

from driver import (
    ENDLESS, SAVE_ALWAYS, STOPPED, arrays, assert_agree, assert_same_bits, edit_study, finish,
    refused, regretta, run, running, saved_count, wait_until)

ADD = '[[policy]]\nkind = "fce"', '[[policy]]\nkind = "ce"\n\n[[policy]]\nkind = "fce"'


def counts():
    return arrays("out.h5")["trajectories"].max(axis=(1, 2, 3)).tolist()


def assert_is_a_straight_run(*options):
    run(*options, "--force", output="straight.h5")
    assert_same_bits("out.h5", "straight.h5")


def test_a_policy_is_added_changed_and_dropped():
    run()
    edit_study(*ADD)
    assert 'lacks only the results of "ce"' in run().stderr
    assert_is_a_straight_run()
    edit_study("c_rho = 0.6", "c_rho = 0.7")
    message = refused("run", "study.toml", "-o", "out.h5")
    assert '"FCE" differs in c_rho (0.6 against 0.7)' in message
    assert 'lacks only the results of "FCE"' in run("--replace").stderr
    assert_is_a_straight_run()
    edit_study(*reversed(ADD))
    assert '"ce" is no longer in the study' in refused("run", "study.toml", "-o", "out.h5")
    assert 'The results of "ce" are dropped' in run("--replace").stderr
    assert_is_a_straight_run()


def test_a_wider_sweep_runs_only_its_new_members():
    edit_study("c_rho = 0.6", "c_rho = [0.6, 0.8]")
    run()
    edit_study("[0.6, 0.8]", "[0.6, 0.7, 0.8]")
    assert 'lacks only the results of "FCE (c_rho=0.7)"' in run().stderr
    assert_is_a_straight_run()


def test_an_added_policy_may_be_stopped_and_resumed():
    run("--trajectories", 20_001)
    edit_study(*ADD)
    with running(*ENDLESS, *SAVE_ALWAYS) as process:
        wait_until(lambda: len(counts()) == 3, process)
        process.send_signal(signal.SIGINT)
        finish(process, STOPPED)
    assert counts()[1] >= 20_001
    count = ("--trajectories", saved_count() + 3000)
    run(*count)
    assert_is_a_straight_run(*count)


def scale_a_first_loss(path, factor):
    with h5py.File(path, "a") as file:
        lists = file["tallies/lists"][()]
        # Each number that is not a small count takes the byte 0x80 and then its own eight.
        loss = re.search(rb"first_losses.*?(?:\x80(.{8})){12}", lists.tobytes(), re.DOTALL)
        lists[slice(*loss.span(1))].view(float)[0] *= factor
        file["tallies/lists"][:] = lists


def test_a_built_in_policy_is_reused_only_if_its_losses_agree_to_round_off():
    run()
    scale_a_first_loss("out.h5", 1 + 1e-10)
    assert "nothing is left" in run().stderr
    scale_a_first_loss("out.h5", 1 + 1e-6)
    message = refused("run", "study.toml", "-o", "out.h5")
    assert '"FCE" no longer gives the same losses' in message
    run("--replace")
    assert_is_a_straight_run()


def test_each_policy_stops_at_its_own_precision():
    edit_study("seed = 1", "relative_stderr = 0.006")
    run(*ENDLESS)
    alone = counts()[0]
    edit_study(*ADD)
    run(*ENDLESS)
    assert counts()[1] == alone != counts()[0]
    results = arrays("out.h5")
    assert (results["bellman_loss_stderr"] <= 0.006 * results["bellman_loss_mean"]).all()
    assert_is_a_straight_run(*ENDLESS)


def shard(k, *options):
    run("--shard", f"{k}/2", "--trajectories", 5001, *options, output=f"{k}.h5")


def test_shards_gain_a_policy_and_merge_in_any_order_of_policies():
    edit_study("seed = 1", "keep_trajectories = true")
    shard(0)
    shard(1)
    study = Path("study.toml").read_text()
    Path("study.toml").write_text(study + '\n[[policy]]\nkind = "ce"\n')
    shard(1)
    assert '"ce" is only in 1.h5' in refused("merge", "-o", "out.h5", "0.h5", "1.h5")
    Path("study.toml").write_text(study.replace(*ADD))
    shard(0)
    regretta("merge", "-o", "out.h5", "1.h5", "0.h5")
    run("--trajectories", 5001, output="straight.h5")
    assert_agree("out.h5", "straight.h5")
    assert "nothing is left" in run("--trajectories", 5001).stderr


def test_a_shard_keeps_the_trajectories_of_policies_whose_blocks_differ():
    edit_study("seed = 1", "keep_trajectories = true")
    edit_study(ADD[0], ADD[1].replace('"ce"', '"ce"\nfirst_epoch = 1\ngrowth = 1'))
    shard(1)
    results = arrays("1.h5")
    kept = results["bellman_loss"] == results["bellman_loss"]
    assert (kept.sum(axis=-1) == results["trajectories"]).all()
    assert not kept[0].all() and not kept[1].all()


def test_shards_whose_policies_behaved_differently_are_not_merged():
    shard(0)
    shard(1)
    scale_a_first_loss("1.h5", 1 + 1e-10)
    regretta("merge", "-o", "fine.h5", "0.h5", "1.h5")
    scale_a_first_loss("1.h5", 1 + 1e-6)
    assert '"FCE" behaves differently' in refused("merge", "-o", "out.h5", "0.h5", "1.h5")
    assert '"FCE" no longer gives' in refused("run", "study.toml", "-o", "1.h5", "--shard", "1/2")
