"""Checking the arguments of `plot`, each of which may be one value or several."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import xarray
from matplotlib.axes import Axes

from .._files import open_dataset
from ..errors import InputError
from .catalog import PANELS
from .results import Results, results_of
from .view import STATISTICS, Choice


def panel_names(panels: object) -> list[str]:
    texts = _listed(panels, str, "panels must be the name of a panel")
    names = [name.strip() for text in texts for name in text.split(",")]
    for name in names:
        if name not in PANELS:
            raise InputError(f"{name!r} is not a panel. The panels are {', '.join(PANELS)}.")
    return names


def choice_of(policy: object, radius: object, direction: Any, key: str | None,
              statistic: str | None) -> Choice:
    if not (direction is None or isinstance(direction, Integral)):
        raise InputError(f"direction must be an integer, counted from 0, not {direction!r}.")
    if statistic not in (None, *STATISTICS):
        raise InputError(f"statistic must be 'mean' or 'median', not {statistic!r}.")
    return Choice(_listed(policy, str, "policy must be the name of a policy"),
                  _listed(radius, Real, "radius must be a number"),
                  None if direction is None else int(direction), key, statistic)


def axes_of(ax: object) -> list[Axes]:
    return _listed(ax, Axes, "ax must be a matplotlib Axes")


def open_all(results: object, stack: ExitStack) -> list[Results]:
    """The files among them stay open until the stack closes."""
    if isinstance(results, Mapping) and not isinstance(results, xarray.Dataset):
        opened = open_all(list(results.values()), stack)
        return [replace(each, title=str(title)) for title, each in zip(results, opened)]
    sources = _listed([] if results is None else results, (xarray.Dataset, str, PathLike),
                      "results must be a whole Dataset or the path of a results file")
    return [results_of(source, "the Dataset") if isinstance(source, xarray.Dataset)
            else _open(Path(source), stack) for source in sources]


def _open(path: Path, stack: ExitStack) -> Results:
    return results_of(stack.enter_context(open_dataset(path)), str(path), default_title=path.stem)


def _listed(value: object, kind: Any, rule: str) -> list[Any]:
    """None gives an empty list."""
    if value is None:
        return []
    items: list[Any] = [value]
    if isinstance(value, np.ndarray | xarray.DataArray):
        items = np.ravel(value).tolist()
    elif isinstance(value, Iterable) and not isinstance(value, kind):
        items = list(value)
    if not items:
        raise InputError(f"{rule}, or a list of at least one.")
    if not all(isinstance(item, kind) for item in items):
        raise InputError(f"{rule}, or a list of them. The {type(value).__name__} given is neither.")
    return items
