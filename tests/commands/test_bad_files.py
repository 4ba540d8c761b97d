"""Every command that reads a results file says what is wrong with a bad one."""

import os
import random
from pathlib import Path

import h5py
import pytest

from driver import BAD_INPUT, DONE, PATIENCE, refused, regretta, run, started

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


def corrupt_a_mean():
    with h5py.File(BAD) as file:
        place = file["bellman_loss_mean"].id.get_chunk_info(0).byte_offset
    flip(place)


def corrupt_the_tallies():
    with h5py.File(BAD) as file:
        place = file["tallies/whole"].id.get_chunk_info(0).byte_offset
    flip(place + 20)


def corrupt_a_name():
    flip(BAD.read_bytes().index(b"Nominal\0"))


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
        file.attrs.modify("format_version", 2)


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


def test_a_flipped_bit_is_refused_or_harmless():
    run(output=BAD)
    table = regretta("summary", BAD, "--csv").stdout
    used = [place for place, byte in enumerate(BAD.read_bytes()) if byte]
    for place in random.Random(1).sample(used, 100):
        flip(place)
        with started("summary", BAD, "--csv") as process:
            out, _ = process.communicate(timeout=PATIENCE)
        assert (process.returncode, out) in [(BAD_INPUT, ""), (DONE, table)], place
        flip(place)
