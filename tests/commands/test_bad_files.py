"""Every command that reads a results file says what is wrong with a bad one."""

import os
import random
from pathlib import Path

import h5py
import pytest

from driver import BAD_INPUT, DONE, PATIENCE, edit_study, refused, regretta, run, started

BAD = Path("bad.h5")
COMMANDS = ["summary bad.h5", "summary bad.h5 --csv", "merge -o out.h5 bad.h5",
            "run study.toml -o bad.h5"]


def flip(place):
    contents = bytearray(BAD.read_bytes())
    contents[place] ^= 0x10
    BAD.write_bytes(contents)


def truncate():
    os.truncate(BAD, BAD.stat().st_size // 2)


def corrupt_the_header():
    flip(30)


def corrupt_the_array(name):
    with h5py.File(BAD) as file:
        values = file[name][()].tobytes()
    flip(BAD.read_bytes().index(values) + 20)


def corrupt_a_mean():
    corrupt_the_array("bellman_loss_mean")


def corrupt_the_tallies():
    corrupt_the_array("tallies/lists")


def corrupt_a_name():
    flip(BAD.read_bytes().index(b'"Nominal"]') + 1)


def drop_a_dataset():
    with h5py.File(BAD, "r+") as file:
        del file["regret_mean"]


def reshape_a_dataset():
    with h5py.File(BAD, "r+") as file:
        del file["regret_mean"]
        file["regret_mean"] = [1.0, 2.0]


def replace_with_text():
    BAD.write_text("horizon,loss\n")


def replace_with_foreign_hdf5():
    with h5py.File(BAD, "w") as file:
        file["temperature"] = [1.0, 2.0]


def raise_the_format():
    with h5py.File(BAD, "r+") as file:
        file.attrs.modify("format_version", 4)


@pytest.mark.parametrize("spoil, cause", [
    (truncate, "truncated"),
    (corrupt_the_header, "damaged"),
    (corrupt_a_mean, "damaged"),
    (corrupt_the_tallies, "damaged"),
    (corrupt_a_name, "damaged"),
    (drop_a_dataset, "damaged"),
    (reshape_a_dataset, "damaged"),
    (replace_with_text, "not HDF5"),
    (replace_with_foreign_hdf5, "not written by Regretta"),
    (raise_the_format, "newer"),
])
def test_the_cause_is_given_in_one_line(spoil, cause):
    run(output=BAD)
    spoil()
    for command in COMMANDS:
        [line] = refused(*command.split()).splitlines()
        assert line.startswith("bad.h5: ")
        assert cause in line
        assert "--force" not in line or cause == "not HDF5"


def assert_refused_or_harmless(places):
    table = regretta("summary", BAD, "--csv").stdout
    for place in places:
        flip(place)
        with started("summary", BAD, "--csv") as process:
            out, _ = process.communicate(timeout=PATIENCE)
        assert (process.returncode, out) in [(BAD_INPUT, ""), (DONE, table)], place
        flip(place)


def test_a_flipped_bit_is_refused_or_harmless():
    run(output=BAD)
    used = [place for place, byte in enumerate(BAD.read_bytes()) if byte]
    assert_refused_or_harmless(random.Random(1).sample(used, 100))


def test_damage_to_the_heap_of_text_is_harmless():
    run(output=BAD)
    name = BAD.read_bytes().index(b"Nominal\0")
    assert_refused_or_harmless(range(name - 16, name + 2))


def test_damage_to_a_large_array_or_its_index_is_refused():
    edit_study("seed = 1", "keep_trajectories = true")
    run("--trajectories", 12_000, output=BAD)
    with h5py.File(BAD) as file:
        chunk = file["bellman_loss"].id.get_chunk_info(1).byte_offset
    for place in chunk + 20, BAD.read_bytes().index(chunk.to_bytes(8, "little")) + 1:
        flip(place)
        assert "damaged" in refused("summary", BAD)
        flip(place)
