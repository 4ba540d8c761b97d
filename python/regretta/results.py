"""Results as an xarray.Dataset, and the tables that follow from them."""

import os
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas
import xarray

from . import _core
from ._differences import is_joined, rebased, starts_at_baseline
from ._files import is_league, is_trace, open_dataset, reporting_damage
from .errors import InputError
from .studies import PathLike

Results: TypeAlias = xarray.Dataset | PathLike

_CELL = ("policy", "radius", "direction", "horizon")


class Text(str):
    """Text that a notebook shows as it would print."""

    def __repr__(self) -> str:
        return str(self)


def read(path: PathLike) -> xarray.Dataset:
    """Read a results file or a trace into memory, and check it for damage."""
    try:
        return _core.read_results(path)
    except InputError:  # the engine reads only the results of a run
        with open_dataset(Path(path)) as dataset:
            if not is_trace(dataset):
                raise
            with reporting_damage(str(path), "its values cannot be read"):
                return dataset.load()


def summary(results: Results, *, latex: bool = False) -> str:
    """The report that `regretta summary` prints, for a run's results, their file or a league.

    With `latex`, it is a table for a paper, which needs the package booktabs.
    """
    dataset = _dataset(results)
    if is_league(dataset):
        dataset = whole_league(dataset)
    else:
        _require_whole(dataset)
    return Text(_core.summary(dataset, latex))


def table(results: Results) -> pandas.DataFrame:
    """A row for each policy, radius, direction and horizon, with every result that is one value.

    If runs were joined along `policy`, the differences are taken anew from the first policy. Those
    between runs have no standard error. A league has a row for each system and entry.
    """
    dataset = _dataset(results)
    if is_league(dataset):
        return whole_league(dataset).to_dataframe(["system", "policy"])
    if is_trace(dataset):
        raise InputError("A trace has no cells. For a table of one of its variables, use a call "
                         "such as trace.x.to_dataframe().")
    # An axis that a selection has dropped comes back, so that the index always names the cell.
    dataset = dataset.expand_dims(
        [axis for axis in _CELL if axis in dataset.coords and axis not in dataset.dims])
    if {"difference_mean", "difference_stderr", "bellman_loss_mean"} <= set(dataset):
        dataset = rebased(dataset) if is_joined(dataset) else dataset
    # Runs may also have been joined along an axis of the user's own.
    own = [axis for axis in dataset.get("bellman_loss_mean", xarray.DataArray()).dims
           if axis not in _CELL]
    axes = [*own, *(axis for axis in _CELL if axis in dataset.dims)]
    names = [name for name, each in dataset.data_vars.items() if set(each.dims) <= set(axes)]
    return dataset[names].to_dataframe(axes)


def whole_league(league: xarray.Dataset) -> xarray.Dataset:
    """Restores an axis that a selection has dropped."""
    for axis in {"system", "policy"} - set(league.dims):
        along = [name for name in map(str, league.data_vars)
                 if not name.startswith("overall_" if axis == "system" else "system_")]
        league = league.drop_vars([*along, axis]).merge(league[along].expand_dims(axis))
    return league.transpose("system", "policy", ...)


def _dataset(results: Results) -> xarray.Dataset:
    return read(results) if isinstance(results, str | os.PathLike) else results


def _require_whole(dataset: xarray.Dataset) -> None:
    """The report refers to the first policy, and to directions by their position."""
    if not (all(dataset.sizes.get(axis, 0) > 0 for axis in _CELL)
            and np.array_equal(dataset.direction, range(dataset.sizes["direction"]))
            and {"difference_mean", "bellman_loss_mean"} <= set(dataset)
            and starts_at_baseline(dataset)):
        raise InputError("A summary needs one run's whole results. For joined results or a part of "
                         "them, use regretta.table.")
