"""What the engine calls in place of a user's policy: it checks and shapes what that returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import unwrapped
from ._fingerprint import fingerprint
from .errors import InputError
from .policies import Action, Array, Context, EpochData, EpochPolicy, StepPolicy

ActionArrays = tuple[Array, Array, Array | None, Array | None, dict[str, Array]]


@dataclass
class Driver:
    """Follows one batch with one object of a policy."""

    policy: Any
    rng: np.random.Generator
    count: int
    nx: int
    nu: int
    parameters: int

    def start(self) -> ActionArrays:
        return self._arrays("start", self.policy.start(self.count, self.rng))

    def update(self, *data: Any) -> ActionArrays:
        return self._arrays("update", self.policy.update(EpochData(*data)))

    def inputs(self, u: ArrayLike) -> Array:
        """The engine calls `act` itself, and comes here only with an unusual answer."""
        return self._checked("act", "an input", u, [(self.count, self.nu)])

    def record(self, t: int) -> dict[str, Array]:
        return self._recorded("record", self.policy.record(t))

    def _arrays(self, method: str, action: ArrayLike | Action) -> ActionArrays:
        if not isinstance(action, Action):
            action = Action(action)
        for_each = partial(self._for_each, method)
        gain = for_each("a gain", action.gain, self.nu, self.nx)
        std = for_each("an exploration_std", action.exploration_std)
        estimate = square = None
        if action.estimate is not None:
            estimate = for_each("an estimate", action.estimate, self.parameters)
        if (E := action.exploration) is not None:  # the engine takes a square matrix
            columns = min(np.shape(E)[-1], self.nu) if np.ndim(E) >= 2 else self.nu
            square = np.zeros((self.count, self.nu, self.nu))
            square[..., :columns] = for_each("an exploration", E, self.nu, columns)
        return gain, std, estimate, square, self._recorded(method, action.record)

    def _recorded(self, method: str, values: Mapping[str, ArrayLike] | None) -> dict[str, Array]:
        if not isinstance(values, Mapping | None):
            raise TypeError(f"{type(self.policy).__name__}.{method} recorded a "
                            f"{type(values).__name__}, but recorded values must be a dict from "
                            "names to numbers.")
        return {str(name): self._for_each(method, f"the recorded value {name}", value, kinds="fiub")
                for name, value in (values or {}).items()}

    def _for_each(self, method: str, what: str, value: ArrayLike, *shape: int,
                  kinds: str = "fiu") -> Array:
        """One value for each trajectory, from that or from one for all."""
        whole = (self.count, *shape)
        array = self._checked(method, what, value, [shape, whole], kinds)
        return array if array.shape == whole else np.full(whole, array)

    def _checked(self, method: str, what: str, value: ArrayLike, shapes: list[tuple[int, ...]],
                 kinds: str = "fiu") -> Array:
        name = f"{type(self.policy).__name__}.{method}"
        array: Array = np.asarray(value if type(value) is np.ndarray
                                  else unwrapped(f"What {name} returned", value))
        if array.dtype.kind in kinds and array.shape in shapes:
            return array
        expected = " or ".join(map(str, shapes))
        if array.dtype.kind in kinds:
            raise ValueError(f"{name} returned {what} of shape {array.shape}, but the shape must "
                             f"be {expected}.")
        got = f"an array of {array.dtype}" if array.ndim > 0 else repr(value)
        raise TypeError(f"{name} returned {got}, where {what} of real numbers with the shape "
                        f"{expected} is needed.")


class DriverFactory:
    """Makes a driver for each batch, from the key `custom` of a policy's table."""

    def __init__(self, table: Mapping[str, Any], key: str) -> None:
        self._factory: Callable[..., Any] = table["custom"]
        if not callable(self._factory):
            raise InputError(f"{key} must be a subclass of regretta.EpochPolicy or "
                             "regretta.StepPolicy, or a function that makes one. Each batch needs "
                             f"an object of its own, so it cannot be {self._factory!r}.", [key])
        self.fingerprint = fingerprint(self._factory)
        options = table.get("options")
        self._options = dict(options) if isinstance(options, Mapping) else {}
        # A function shows which of the two kinds it makes only by making one.
        made = self._factory if isinstance(self._factory, type) else type(self._factory(
            **{name: next(iter(np.ravel(value).tolist()), value)
               for name, value in self._options.items()}))
        if not issubclass(made, EpochPolicy | StepPolicy):
            raise InputError(f"{key} makes a {made.__name__}, which is neither a "
                             "regretta.EpochPolicy nor a regretta.StepPolicy.", [key])
        self.each_step = issubclass(made, StepPolicy)

    def __call__(self, options: Mapping[str, float], context: tuple[Any, ...], seed: int,
                 *sizes: int) -> Driver:
        # The engine holds every option as a float. Integers go back to being integers.
        policy = self._factory(**{name: np.asarray(self._options[name]).dtype.type(value).item()
                                  for name, value in options.items()})
        if not hasattr(policy, "context"):  # a policy may be frozen, or use that name itself
            object.__setattr__(policy, "context", Context(*context))
        driver = Driver(policy, np.random.default_rng(seed), *sizes)
        if self.each_step:
            policy.start(driver.count, driver.rng)
        return driver
