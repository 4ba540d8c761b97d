"""Opening a results file or a trace with xarray, which reads only the values that are asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import xarray

from .errors import InputError

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


@contextmanager
def open_dataset(path: Path) -> Iterator[xarray.Dataset]:
    # HDF5 takes no lock on a Python file object. So it reads a file that another program holds, or
    # that lies on a file system without locks.
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
    with stream:
        if stream.read(len(HDF5_SIGNATURE)) != HDF5_SIGNATURE:
            raise InputError(f"{path} is not a results file. `regretta run STUDY.toml` writes one.")
        stream.seek(0)
        with reporting_damage(str(path), "HDF5 cannot open it"):
            # A dataset that the user added may have axes without names.
            dataset = xarray.open_dataset(stream, engine="h5netcdf", decode_cf=False,
                                          phony_dims="sort")
        with dataset:
            yield dataset


@contextmanager
def reporting_damage(name: str, symptom: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # h5py, h5netcdf and xarray report damage under many types
        raise InputError(f"{name} may be truncated or damaged: {symptom}.") from error


def is_trace(dataset: xarray.Dataset) -> bool:
    return "x" in dataset.variables and "bellman_loss_mean" not in dataset.variables


def is_league(dataset: xarray.Dataset) -> bool:
    return "overall_mean_ratio" in dataset.variables
