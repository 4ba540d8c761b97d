"""The optimal regulator of a stack of plants."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import as_columns, as_square, real_array
from .errors import InputError
from .policies import Array


class Regulator(NamedTuple):
    """The optimal feedback u = −Kx, and the solution P of its Riccati equation."""

    K: Array
    P: Array


def lqr(A: ArrayLike, B: ArrayLike, Q: ArrayLike, R: ArrayLike) -> Regulator:
    """Solve the discrete-time regulator of x⁺ = Ax + Bu with the stage cost x'Qx + u'Ru.

    The last two axes of each argument are its matrix, and the leading axes broadcast. As in a
    study, a number is that multiple of the identity, and a flat list is a diagonal or the one
    column of B. K and P are NaN for a plant that has no stabilizing solution, and wherever Q is not
    positive semidefinite or R is not positive definite.
    """
    A, B, Q, R = (real_array(name, M) for name, M in zip("ABQR", (A, B, Q, R)))
    B = as_columns(B, A.shape[-1] if A.ndim else 1)
    if 0 in B.shape[-2:]:
        raise InputError(f"B has shape {B.shape}, but it must be (..., nx, nu).")
    nx, nu = B.shape[-2:]
    A, Q, R = as_square(A, nx), as_square(Q, nx), as_square(R, nu)
    for name, M, n in (("A", A, nx), ("Q", Q, nx), ("R", R, nu)):
        if M.shape[-2:] != (n, n):
            raise InputError(f"{name} has shape {M.shape}, but B's shape {B.shape} calls for "
                             f"(..., {n}, {n}).")
    Q, R = _weight(Q, definite=False), _weight(R, definite=True)
    stack = np.broadcast_shapes(*(M.shape[:-2] for M in (A, B, Q, R)))
    K, P = _core.lqr(math.prod(stack), *(_stacked(M, stack) for M in (A, B, Q, R)))
    return Regulator(K.reshape(*stack, nu, nx), P.reshape(*stack, nx, nx))


def _weight(M: Array, *, definite: bool) -> Array:
    """The symmetric part, which is all that a cost sees, or NaN where it is no valid weight."""
    M = (M + M.swapaxes(-1, -2)) / 2
    try:
        np.linalg.cholesky(M)  # far quicker than eigenvalues, and usually enough
    except np.linalg.LinAlgError:
        values = np.linalg.eigvalsh(np.where(np.isfinite(M), M, 0))
        least, largest = values[..., :1, None], values[..., -1:, None]
        valid = least > 0 if definite else least >= -1e-12 * largest
        if not valid.all():
            return np.where(valid, M, np.nan if definite else _without_negative_round_off(M))
    return M


def _without_negative_round_off(M: Array) -> Array:
    """As in a study, eigenvalues down to −1e-5 at a unit diagonal become 0. Lower ones give NaN."""
    with np.errstate(all="ignore"):
        size = np.sqrt(np.diagonal(M, axis1=-2, axis2=-1))
        sizes = size[..., :, None] * size[..., None, :]
        scaled = np.where(M == 0, 0, M / sizes)
    finite = np.isfinite(scaled)
    values, vectors = np.linalg.eigh(np.where(finite, scaled, 0))
    valid = finite.all(axis=(-2, -1), keepdims=True) & (values[..., :1, None] >= -1e-5)
    raised = vectors * np.maximum(values, 0)[..., None, :] @ vectors.swapaxes(-1, -2)
    return np.where(valid, raised * sizes, np.nan)


def _stacked(M: Array, stack: tuple[int, ...]) -> Array:
    """One matrix for the whole stack, or one for each plant, along a single leading axis."""
    shape = M.shape[-2:]
    return (M if M.ndim == 2 else np.broadcast_to(M, stack + shape)).reshape(-1, *shape)
