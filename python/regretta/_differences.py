"""Differences between policies, in results that the user may have joined from several runs."""

import numpy as np
import xarray


def is_joined(dataset: xarray.Dataset) -> bool:
    """Whether the differences are taken from more than one first policy."""
    if "policy" not in dataset.difference_mean.dims:
        return False
    # A selection may have dropped the first policy, which shifts all the differences alike.
    shift = dataset.difference_mean.isel(policy=0, drop=True).fillna(0)
    return bool(_is_wrong(dataset, shift).any())


def starts_at_baseline(dataset: xarray.Dataset) -> bool:
    """Whether every difference is taken from the policy that comes first in this Dataset."""
    return "policy" in dataset.difference_mean.dims and not _is_wrong(dataset).any()


def rebased(dataset: xarray.Dataset) -> xarray.Dataset:
    """With differences from the first policy. One that was not paired with it has no error."""
    return dataset.assign(difference_mean=_from_first(dataset),
                          difference_stderr=dataset.difference_stderr.where(~_is_wrong(dataset)))


def _from_first(dataset: xarray.Dataset) -> xarray.DataArray:
    return dataset.bellman_loss_mean - dataset.bellman_loss_mean.isel(policy=0, drop=True)


def _is_wrong(dataset: xarray.Dataset, shift: xarray.DataArray | float = 0) -> xarray.DataArray:
    stored, right = dataset.difference_mean - shift, _from_first(dataset)
    round_off = 1e-9 * (abs(dataset.bellman_loss_mean) + abs(right) + abs(shift))
    close = np.isfinite(round_off) & (abs(stored - right) <= round_off)
    return stored.notnull() & (stored != right) & ~close
