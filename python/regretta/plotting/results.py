"""Reading numbers and text from a study's results or a trace."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray
from numpy.typing import NDArray

from .._core import FORMAT_VERSION, axes_of
from .._files import is_league, is_trace, reporting_damage
from ..errors import InputError

Array = NDArray[Any]
Index = int | slice
ALL = slice(None)

# No figure reads these, so runs that differ in x0 may be joined.
_UNREAD = ("start_value", "horizon_offset")


@dataclass(frozen=True)
class Results:
    """Values are read on demand, because a figure needs few of a large study's."""

    dataset: xarray.Dataset
    name: str  # what messages call it
    title: str

    @property
    def is_trace(self) -> bool:
        return is_trace(self.dataset)

    def holds(self, name: str) -> bool:
        return name in self.dataset.variables

    def read(self, name: str, **at: Index) -> Array:
        """The variable at the given positions, on those of the named axes that it has.

        A Dataset that the user has squeezed, transposed or selected from reads like a whole one.
        """
        if not self.holds(name):
            raise InputError(f"{self.name} has no variable {name}, which this figure needs.")
        kept = [axis for axis in axes_of(name, self.is_trace)
                if isinstance(at.get(axis, ALL), slice)]
        with reporting_damage(self.name, f"its {name} cannot be read"):
            part = self.dataset.variables[name].isel(at, missing_dims="ignore")
            return np.asarray(part.set_dims(list(dict.fromkeys([*kept, *part.dims]))).values)

    def recorded(self) -> list[str]:
        """The names under which the policies recorded values of their own."""
        pattern = "recorded_(.+)" if self.is_trace else "recorded_(.+)_mean"
        return sorted(match[1] for name in self.dataset.variables
                      if (match := re.fullmatch(pattern, str(name))))

    def names(self, variable: str) -> list[str]:
        return [as_text(each) for each in self.read(variable)]

    def size(self, axis: str) -> int:
        return int(self.dataset.sizes.get(axis, 1))

    def attribute(self, name: str) -> str:
        """Empty if there is no such attribute."""
        return " ".join(map(as_text, np.ravel(self.dataset.attrs.get(name, [])).tolist()))


def results_of(dataset: xarray.Dataset, name: str, default_title: str = "") -> Results:
    results = Results(dataset, name, default_title)
    version = results.attribute("format_version")
    if version.isdigit() and int(version) > FORMAT_VERSION:
        raise InputError(f"{name} has format {version}, and this version reads formats up to "
                         f"{FORMAT_VERSION}. Use a newer Regretta.")
    if is_league(dataset):
        return results
    if not (results.holds("policy") and (results.holds("bellman_loss_mean") or results.is_trace)):
        raise InputError(f"{name} holds neither the results of a Regretta study nor a trace.")
    for axis in ("policy", "radius", "direction", "horizon", "time"):
        if results.size(axis) == 0:
            raise InputError(f"{name} has nothing to draw, because its {axis} axis is empty.")
    for variable in filter(results.holds, ("bellman_loss_mean", "rate_verdict")):
        for axis in set(dataset[variable].dims) - set(axes_of(variable, False)):
            raise InputError(f"{name} was joined along the axis {axis}, which a figure cannot "
                             "show. Give the runs as a list, to draw one below another.")
    return replace(results, dataset=_without_repeats(dataset, name),
                   title=results.attribute("title") or default_title)


def _without_repeats(dataset: xarray.Dataset, name: str) -> xarray.Dataset:
    """xarray.concat gives the axis `policy` to every variable, even to those of the plant."""
    for variable, values in dataset.data_vars.items():
        if "policy" in values.dims and _is_of_the_plant(str(variable)):
            first = values.variable.isel(policy=0)
            if not values.variable.broadcast_equals(first):
                raise InputError(f"{name} joins runs that differ in {variable}. Give the runs as a "
                                 "list, to draw one below another.")
            dataset = dataset.assign({variable: first})
    return dataset


def _is_of_the_plant(variable: str) -> bool:
    try:
        return variable not in _UNREAD and "policy" not in axes_of(variable, False)
    except IndexError:  # the user has added it
        return False


def as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
