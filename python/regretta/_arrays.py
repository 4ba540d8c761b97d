"""The one way from users' values to arrays."""

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError
from .policies import Array


def real_array(name: str, value: ArrayLike) -> Array:
    array = np.asarray(value)
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must hold real numbers, but its type is {array.dtype}.")
    return array.astype(float, copy=False)


def as_square(M: Array, n: int) -> Array:
    return M * np.eye(n) if M.ndim == 0 else np.diag(M) if M.ndim == 1 else M


def as_columns(B: Array, nx: int) -> Array:
    return B[:, None] if B.ndim == 1 else as_square(B, nx)
