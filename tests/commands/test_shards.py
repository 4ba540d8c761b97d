"""Shards add up to the whole study, and nothing else is merged."""

from pathlib import Path

import pytest

from driver import (
    STOPPED, assert_agree, assert_same_bits, attribute, edit_study, refused, regretta, run,
    saved_count)

COUNT = 10_001


def shard(part, *options, count=COUNT, **keywords):
    regretta("run", "study.toml", "--shard", part, "--trajectories", count, *options, **keywords)
    return f"study.{part.replace('/', '-of-')}.h5"


def shards(parts, count=COUNT):
    return [shard(f"{k}/{parts}", count=count) for k in range(parts)]


def merge(*names, output="out.h5"):
    return regretta("merge", "-o", output, *names)


def merge_refused(*names):
    return refused("merge", "-o", "out.h5", *names)


@pytest.mark.parametrize("setting", ["", "keep_trajectories = true", 'estimator = "reduced"'])
@pytest.mark.parametrize("count", [20, COUNT], ids=["some shards empty", "many blocks"])
def test_merged_shards_agree_with_one_run(setting, count):
    edit_study("seed = 1", setting)
    assert "Bellman loss" in merge(*shards(3, count)).stdout
    run("--trajectories", count, output="straight.h5")
    assert attribute("out.h5", "shard") == "0/1"
    assert_agree("out.h5", "straight.h5")


def test_the_order_of_the_shards_changes_no_bit():
    names = shards(3)
    merge(*names)
    merge(*reversed(names), output="reversed.h5")
    assert_same_bits("out.h5", "reversed.h5")


def test_shards_and_their_sum_can_both_be_extended():
    merge(*shards(2))
    run("--trajectories", 2 * COUNT)
    merge(*shards(2, 2 * COUNT), output="extended_shards.h5")
    run("--trajectories", 2 * COUNT, output="straight.h5")
    assert_agree("out.h5", "straight.h5")
    assert_agree("extended_shards.h5", "straight.h5")


def test_a_gap_is_refused():
    assert "Missing: 1." in merge_refused(shard("0/3"), shard("2/3"))


def test_a_list_of_missing_shards_says_whether_it_is_whole():
    assert "9, 10." in merge_refused(shard("0/11"))
    assert "9, 10 and more." in merge_refused(shard("0/12"))


def test_a_repeat_is_refused():
    names = shards(2)
    assert "repeat" in merge_refused(*names, names[0])


def test_an_unfinished_shard_is_refused():
    stopped = shard("1/2", "--time-limit", "0s", status=STOPPED)
    assert "not finished" in merge_refused(shard("0/2"), stopped)


def test_different_studies_are_refused():
    assert "seed" in merge_refused(shard("0/2"), shard("1/2", "--seed", 2))


def test_different_splits_are_refused():
    assert "different ways" in merge_refused(shard("0/2"), shard("1/3"))


def test_different_counts_are_refused():
    assert "--trajectories" in merge_refused(shard("0/2"), shard("1/2", count=2 * COUNT))


def test_a_shard_does_not_carry_on_from_another():
    assert "holds shard 0/2" in refused("run", "study.toml", "--shard", "1/2", "-o", shard("0/2"))


def test_a_target_precision_is_refused():
    edit_study("seed = 1", "relative_stderr = 0.01")
    assert "relative_stderr" in refused("run", "study.toml", "--shard", "0/2")


def test_a_merge_replaces_a_file_only_by_force():
    names = shards(2)
    Path("out.h5").write_text("a thesis")
    assert "--force" in merge_refused(*names)
    merge(*names, "--force")
    assert saved_count() == COUNT
