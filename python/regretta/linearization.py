"""A physical model as a family of plants."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ._arrays import as_columns, real_array
from .errors import InputError
from .policies import Array

# Central differences of sixth order. At this relative step, their truncation and their rounding are
# both near 1e-13, far below the tolerance at which the analysis calls a parameter invisible.
_STEP = 2.0**-8
_WEIGHTS = {1: 3 / 4, 2: -3 / 20, 3: 1 / 60}
# A derivative below this share of its entry is rounding. The analysis scales each parameter to unit
# size, so it would take the rounding of a parameter that cancels for a real direction.
_ROUND_OFF = 1e-12


def linearize(model: Callable[..., Any], parameters: Mapping[str, float],
              dt: float | None = None) -> dict[str, Any]:
    """The keys A, B and parameter of a study's [system], from a model with named parameters.

    The family is the model's tangent at `parameters`, in relative changes: θ[i] = 0.1 means that
    parameter i is 10% larger.

    Args:
        model: Takes the parameters as keyword arguments, and returns (A, B) or a StateSpace of
            python-control or SciPy.
        parameters: The nominal value of each uncertain parameter.
        dt: If given, the model is continuous, and is sampled at this period under a zero-order
            hold. Otherwise it is in discrete time.
    """
    if dt is not None and not 0 < dt < math.inf:
        raise InputError(f"dt is {dt}, but a sampling period must be positive and finite.")

    plant = _plant(model, parameters, dt)

    def plant_with(name: str, change: float) -> Array:
        return _plant(model, {**parameters, name: parameters[name] * (1 + change)}, dt)

    def derivative(name: str) -> Array:
        if parameters[name] == 0:
            raise InputError(f"The parameter {name} is 0, so it has no relative change. Measure it "
                             "from another origin, so that its nominal value is its scale.")
        differences = [weight * (plant_with(name, k * _STEP) - plant_with(name, -k * _STEP))
                       for k, weight in _WEIGHTS.items()]
        change = np.sum(differences, axis=0) / _STEP
        return np.where(abs(change) > _ROUND_OFF * abs(plant), change, 0)

    changes = {name: derivative(name) for name in parameters}
    if dt is not None:
        plant, changes = _sampled(plant, changes, dt)
    nx = len(plant)
    return {"A": plant[:, :nx], "B": plant[:, nx:],
            "parameter": [{"name": name, "A": change[:, :nx], "B": change[:, nx:]}
                          for name, change in changes.items()]}


def _plant(model: Callable[..., Any], parameters: Mapping[str, float], dt: float | None) -> Array:
    """[A B] at these parameters."""
    result = model(**parameters)
    if hasattr(result, "A"):
        # A continuous model has dt = 0 in python-control, and None in SciPy.
        if hasattr(result, "dt") and bool(result.dt) == (dt is not None):
            raise InputError("The model is already in discrete time, so leave out dt." if result.dt
                             else "The model is continuous, so give the sampling period dt.")
        result = result.A, result.B
    if not (isinstance(result, tuple | list) and len(result) == 2):
        raise InputError(f"The model returned a {type(result).__name__}, but it must return the "
                         "pair (A, B) or a StateSpace, in the states that Q weighs.")
    A, B = result
    A, B = np.atleast_2d(real_array("The model's A", A)), real_array("The model's B", B)
    B = as_columns(B, len(A))
    if A.shape != (len(B), len(B)) or B.ndim != 2:
        raise InputError(f"The model returned an A of shape {A.shape} and a B of shape {B.shape}, "
                         "but they must be (nx, nx) and (nx, nu).")
    plant = np.hstack([A, B])
    if not np.isfinite(plant).all():
        raise InputError(f"The model's A and B are not finite at {dict(parameters)}.")
    return plant


def _sampled(plant: Array, changes: dict[str, Array], dt: float) -> tuple[Array, dict[str, Array]]:
    """[A B] under a zero-order hold is the top of exp(dt [A B; 0 0]), and its changes follow.

    Differences of the sampled plant would lose digits, as a short period brings it close to [I 0].
    """
    from scipy.linalg import expm, expm_frechet

    nx, nz = plant.shape

    def square(top: Array) -> Array:
        return np.vstack([dt * top, np.zeros((nz - nx, nz))])

    return expm(square(plant))[:nx], {
        name: expm_frechet(square(plant), square(change))[1][:nx]
        for name, change in changes.items()}
