"""The optimal regulator, the cost of a gain and the stationary covariance, on stacks of plants."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import as_columns, as_square, real_array
from .errors import InputError
from .policies import Array

_T = TypeVar("_T")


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
    B = _inputs(A, B)
    nx, nu = B.shape[-2:]
    A, Q, R = (_matrix(name, M, n, n, f"B's shape {B.shape}")
               for name, M, n in (("A", A, nx), ("Q", Q, nx), ("R", R, nu)))
    stack, (K, P) = _on_stack(_core.lqr, A, B, _weight(Q, definite=False),
                              _weight(R, definite=True))
    return Regulator(K.reshape(*stack, nu, nx), P.reshape(*stack, nx, nx))


def cost(A: ArrayLike, B: ArrayLike, K: ArrayLike, Q: ArrayLike, R: ArrayLike,
         W: ArrayLike) -> Array:
    """The long-run mean of x'Qx + u'Ru under u = −Kx, for x⁺ = Ax + Bu + w with cov(w) = W.

    The arguments are read and broadcast as those of `lqr` are, and a flat K is the one row of a
    plant with one input. The cost is infinite where A − BK is not stable, and NaN where an argument
    holds a NaN.
    """
    B, K = _inputs(A, B), real_array("K", K)
    nx, nu = B.shape[-2:]
    if K.ndim == 1 and nu == 1:
        K = K[None]
    A, K, Q, R, W = (_matrix(name, M, rows, cols, f"B's shape {B.shape}") for name, M, rows, cols in
                     (("A", A, nx, nx), ("K", K, nu, nx), ("Q", Q, nx, nx), ("R", R, nu, nu),
                      ("W", W, nx, nx)))
    stack, costs = _on_stack(_core.cost, A, B, K, Q, R, W)
    return costs.reshape(stack)[()]


def lyapunov(F: ArrayLike, W: ArrayLike) -> Array:
    """The stationary covariance X = F X F' + W of x⁺ = Fx + w with cov(w) = W.

    The arguments are read and broadcast as those of `lqr` are, and only the symmetric part of W
    counts. X is NaN where F is not stable.
    """
    F, W = real_array("F", F), real_array("W", W)
    name, sized = ("F", F) if F.ndim else ("W", W)
    nx = sized.shape[-1] if sized.ndim else 1
    if nx == 0:
        raise InputError(f"{name} has shape {sized.shape}, but it must be (..., nx, nx).")
    reason = f"the last axis of {name}"
    stack, X = _on_stack(_core.lyapunov, _matrix("F", F, nx, nx, reason),
                         _matrix("W", W, nx, nx, reason))
    return X.reshape(*stack, nx, nx)


def _weight(M: Array, *, definite: bool) -> Array:
    """The symmetric part, which is all that a cost sees, or NaN where it is no valid weight."""
    M = (M + M.swapaxes(-1, -2)) / 2
    try:
        np.linalg.cholesky(M)  # far quicker than eigenvalues, and usually enough
    except np.linalg.LinAlgError:
        values = np.linalg.eigvalsh(np.where(np.isfinite(M), M, 0))
        least, largest = values[..., 0], values[..., -1]
        invalid = least <= 0 if definite else least < -1e-12 * largest
        M[invalid] = np.nan if definite else _core.semidefinite(M[invalid])
    return M


def _inputs(A: ArrayLike, B: ArrayLike) -> Array:
    """B as a stack of matrices, whose shape sets those of the other arguments."""
    A = real_array("A", A)
    B = as_columns(real_array("B", B), A.shape[-1] if A.ndim else 1)
    if 0 in B.shape[-2:]:
        raise InputError(f"B has shape {B.shape}, but it must be (..., nx, nu).")
    return B


def _matrix(name: str, value: ArrayLike, rows: int, cols: int, reason: str) -> Array:
    M = as_square(real_array(name, value), rows)
    if M.shape[-2:] != (rows, cols):
        raise InputError(f"{name} has shape {M.shape}, but {reason} calls for "
                         f"(..., {rows}, {cols}).")
    return M


def _on_stack(solve: Callable[..., _T], *matrices: Array) -> tuple[tuple[int, ...], _T]:
    """The shape to which the leading axes broadcast, and what `solve` gives along them."""
    try:
        stack = np.broadcast_shapes(*(M.shape[:-2] for M in matrices))
    except ValueError:
        raise InputError(f"The arguments have the shapes {[M.shape for M in matrices]}, whose "
                         "leading axes do not broadcast.") from None
    # A single matrix is shared by the whole stack, and is not copied for each plant.
    flat = ((M if M.ndim == 2 else np.broadcast_to(M, stack + M.shape[-2:]))
            .reshape(-1, *M.shape[-2:]) for M in matrices)
    return stack, solve(math.prod(stack), *flat)
