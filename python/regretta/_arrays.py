"""The one way from users' values to arrays."""

import inspect
import math
from contextlib import suppress
from numbers import Integral
from typing import Any

import numpy as np
import pandas
import xarray
from numpy.typing import ArrayLike

from .errors import InputError
from .policies import Array

_MOST_SPARSE_ENTRIES = 10**8


def unwrapped(name: str, value: Any) -> Any:
    """Other libraries' arrays and numbers as NumPy's and Python's, also within lists.

    Anything else is left as it is. `name` is what a refusal calls the value.
    """
    if type(value) in (float, int, bool, str) or (type(value) is np.ndarray
                                                  and value.dtype != object):
        return value
    if _has_units(value):
        raise InputError(f"{name} is a quantity with units, and Regretta would drop them. Convert "
                         "everything to one system of units, and give the plain numbers.", [name])
    if isinstance(value, list | tuple | range):
        return [unwrapped(f"{name}[{i}]", each) for i, each in enumerate(value)]
    if hasattr(type(value), "todense"):
        if math.prod(value.shape) > _MOST_SPARSE_ENTRIES:
            raise InputError(f"{name} has shape {value.shape}, which is too large.", [name])
        value = value.todense()
    if hasattr(value, "__array__"):
        array = np.asanyarray(value)
        if np.any(getattr(array, "mask", False)):
            raise InputError(f"{name} is a masked array, and Regretta cannot skip its masked "
                             "entries. Fill them in or remove them.", [name])
        array = np.asarray(array)
        return unwrapped(name, array.tolist()) if array.dtype == object else array
    if hasattr(value, "__float__"):
        with suppress(TypeError):  # such as a SymPy expression with a free symbol
            return int(value) if isinstance(value, Integral) else float(value)
    return value


def _has_units(value: Any) -> bool:
    if isinstance(value, xarray.DataArray):
        return _has_units(value.data)
    if isinstance(value, pandas.DataFrame | pandas.Series):
        return any(map(_has_units, pandas.DataFrame(value).dtypes))
    # A static look-up does not mistake a column or a label of that name for the attribute.
    return any(inspect.getattr_static(value, name, None) is not None
               and getattr(value, name) is not None for name in ("unit", "units"))


def real_array(name: str, value: ArrayLike) -> Array:
    value = unwrapped(name, value)
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths, or is a stack of unlike shapes.",
                         [name]) from None
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must hold real numbers, but its type is {array.dtype}.", [name])
    return array.astype(float, copy=False)


def as_square(M: Array, n: int) -> Array:
    return M * np.eye(n) if M.ndim == 0 else np.diag(M) if M.ndim == 1 else M


def as_columns(B: Array, nx: int) -> Array:
    return B[:, None] if B.ndim == 1 else as_square(B, nx)
