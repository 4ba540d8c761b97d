"""A physical model as a family of plants."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ._arrays import as_columns, real_array
from .errors import InputError
from .policies import Array

# Central differences of sixth order. At the first relative step, their truncation and their
# rounding are both near 1e-13 on an ordinary model. The shorter steps check it, and take over near
# a singularity. Their ratio is no power of two, at which rounding errors would repeat.
_STEPS = 2.0**-8 / 5.3 ** np.arange(8)
_WEIGHTS = {1: 3 / 4, 2: -3 / 20, 3: 1 / 60}
# A derivative below this share of its entry is rounding. The analysis scales each parameter to unit
# size, so it would take the rounding of a parameter that cancels for a real direction.
_ROUND_OFF = 1e-12
# The largest error that is accepted, as a share of the entry or its derivative. Single precision
# cannot get below about 1e-5.
_TOLERANCE = 1e-7


def linearize(model: Callable[..., Any], parameters: Mapping[str, float],
              dt: float | bool | None = None,
              std: Mapping[str, float] | None = None) -> dict[str, Any]:
    """The keys A, B and parameter of a study's [system], from a model with named parameters.

    The family is the model's tangent at `parameters`, in relative changes: θ[i] = 0.1 means that
    parameter i is 10% larger.

    Args:
        model: Takes the parameters as keyword arguments, and returns (A, B), (A, B, C, D), the
            result of scipy.signal.cont2discrete, or a StateSpace of python-control or SciPy.
        parameters: The nominal value of each uncertain parameter.
        dt: If it is a number, the model is continuous, and is sampled at this period under a
            zero-order hold. With None or True, the model is in discrete time.
        std: The standard deviation of every parameter, in its own units. 0 means known.

    Raises:
        InputError: Among other causes, differences at several step sizes do not agree, as when the
            model computes in single precision.
    """
    dt = _period(dt)
    # Indexing by () gives a number, or the whole array if the parameter is one.
    nominal = {name: real_array(f"The parameter {name}", value)[()]
               for name, value in parameters.items()}
    plant = _plant(model, nominal, dt)

    def derivative(name: str) -> Array:
        if not nominal[name].any():
            raise InputError(f"The parameter {name} is 0, so it has no relative change. Measure it "
                             "from another origin, so that its nominal value is its scale.")
        return _derivative(name, plant, lambda change: _plant(
            model, {**nominal, name: nominal[name] * (1 + change)}, dt))

    changes = {name: derivative(name) for name in nominal}
    if dt is not None:
        plant, changes = _sampled(plant, changes, dt)
    nx = len(plant)
    priors = {} if std is None else _relative_deviations(std, nominal)
    return {"A": plant[:, :nx], "B": plant[:, nx:],
            "parameter": [{"name": name, "A": change[:, :nx], "B": change[:, nx:]}
                          | ({"std": priors[name]} if priors else {})
                          for name, change in changes.items()]}


def _relative_deviations(std: Mapping[str, float], nominal: Mapping[str, Any]) -> dict[str, float]:
    """The deviations of θ, which holds relative changes."""
    if not hasattr(std, "keys") or set(std.keys()) != set(nominal):
        raise InputError(f"std must be a dict with the keys {', '.join(nominal)}: one standard "
                         "deviation for each parameter. 0 means that it is known.")
    shares = {}
    for name, value in nominal.items():
        deviation = real_array(f"The std of {name}", std[name])
        if deviation.shape != value.shape or not (np.isfinite(deviation) & (deviation >= 0)).all():
            raise InputError(f"The std of {name} must be finite, at least 0, and of the same shape "
                             "as that parameter.")
        shares[name] = float(np.linalg.norm(deviation) / np.linalg.norm(value))
    return shares


def _period(dt: float | bool | None) -> float | None:
    """True is python-control's word for discrete time with no stated period."""
    if dt is None or dt is True or dt is np.True_:
        return None
    period = real_array("dt", dt)
    if period.size != 1 or not 0 < period.item() < math.inf:
        raise InputError(f"dt is {dt}, but a sampling period must be positive and finite.")
    return float(period.item())


def _derivative(name: str, plant: Array, plant_at: Callable[[float], Array]) -> Array:
    """The derivative of plant_at at 0, with each entry from the step that suits it best."""
    with np.errstate(all="ignore"):
        slopes = np.array([_slope(plant_at, step, plant.shape) for step in _STEPS])
        errors = _errors(slopes)
    # The longest step that is right to round-off, or else the best one.
    best = np.maximum(errors, 10 * _ROUND_OFF * abs(plant)).argmin(axis=0)[None]
    slope, error = (np.take_along_axis(each, best, axis=0)[0] for each in (slopes, errors))
    # An entry that should be zero may hold nothing but the round-off of larger ones.
    allowed = np.maximum(_TOLERANCE * np.maximum(abs(plant), abs(slope)),
                         10 * _ROUND_OFF * abs(plant).max())
    if not (error <= allowed).all():
        raise InputError(
            f"The model's derivative in {name} changes with the step size, so it cannot be "
            "trusted. The model must compute in double precision, and not in float32 or with "
            f"rounded numbers. It must also be defined and smooth around this value of {name}.")
    return np.where(abs(slope) > np.maximum(_ROUND_OFF * abs(plant), 2 * error), slope, 0)


def _slope(plant_at: Callable[[float], Array], step: float, shape: tuple[int, ...]) -> Array:
    """NaN if the step leaves the range in which the model is defined."""
    try:
        return np.asarray(sum(weight * (plant_at(k * step) - plant_at(-k * step))
                              for k, weight in _WEIGHTS.items()) / step)
    except (ArithmeticError, ValueError, AssertionError):
        return np.full(shape, np.nan)


def _errors(slopes: Array) -> Array:
    """The error of the slope at each step but the last two, which serve only as checks.

    It is the gap to the next slope. Two slopes may agree by chance, so the gaps between shorter
    steps count too, scaled as rounding is: in inverse proportion to the step.
    """
    gaps = np.nan_to_num(abs(np.diff(slopes, axis=0)), nan=np.inf, posinf=np.inf)
    steps = _STEPS[:-1, None, None]
    errors = np.maximum.accumulate((gaps * steps)[::-1], axis=0)[::-1] / steps
    # An entry that moves at a long step and not at all at a short one may have run out of digits.
    stalled = (slopes == 0) & np.logical_or.accumulate(abs(slopes) > 0, axis=0)
    return np.where(stalled[:-2], np.inf, errors[:-1])


def _plant(model: Callable[..., Any], parameters: Mapping[str, Any], dt: float | None) -> Array:
    """[A B] at these parameters."""
    result = model(**{name: value if value.ndim else float(value)
                      for name, value in parameters.items()})
    discrete = None
    if hasattr(result, "A") and hasattr(result, "B"):
        # A continuous model has dt = 0 in python-control, and None in SciPy.
        discrete = bool(result.dt) if hasattr(result, "dt") else None
        result = result.A, result.B
    elif (isinstance(result, tuple | list) and len(result) in (4, 5)
          and real_array("The model's A", result[0]).ndim == 2):  # and not zeros, poles and gain
        discrete = True if len(result) == 5 else None
        result = result[:2]
    if discrete == (dt is not None):
        raise InputError("The model is already in discrete time, so leave out dt." if discrete
                         else "The model is continuous, so give the sampling period dt.")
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
        raise InputError("The model's A and B are not finite at the nominal parameters.")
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
