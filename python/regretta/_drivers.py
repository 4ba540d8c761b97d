"""What the engine calls in place of a user's policy: it checks and shapes what that returns."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import unwrapped
from ._core import Batch
from ._fingerprint import fingerprint
from .errors import InputError
from .policies import Action, Array, Context, EpochData, EpochPolicy, StepPolicy

ActionArrays = tuple[Array, Array, Array | None, Array | None, dict[str, Array]]


class _Answers:
    """Checks what one method of a policy returns."""

    def __init__(self, policy: object, method: str, count: int) -> None:
        self._name, self._count = f"{type(policy).__name__}.{method}", count

    def checked(self, what: str, value: ArrayLike, *shapes: tuple[int, ...],
                kinds: str = "fiu") -> Array:
        array: Array = np.asarray(value if type(value) is np.ndarray
                                  else unwrapped(f"What {self._name} returned", value))
        if array.dtype.kind in kinds and array.shape in shapes:
            return array
        expected = " or ".join(map(str, shapes))
        if array.dtype.kind in kinds:
            raise ValueError(f"{self._name} returned {what} of shape {array.shape}, but the shape "
                             f"must be {expected}.")
        got = f"an array of {array.dtype}" if array.ndim > 0 else repr(value)
        raise TypeError(f"{self._name} returned {got}, where {what} of real numbers with the shape "
                        f"{expected} is needed.")

    def for_each(self, what: str, value: ArrayLike, *shape: int, kinds: str = "fiu") -> Array:
        """One value for each trajectory, from that or from one for all."""
        whole = (self._count, *shape)
        array = self.checked(what, value, shape, whole, kinds=kinds)
        return array if array.shape == whole else np.full(whole, array)

    def exploration(self, E: ArrayLike, nu: int) -> Array:
        """The engine takes a square matrix."""
        columns = min(np.shape(E)[-1], nu) if np.ndim(E) >= 2 else nu
        square = np.zeros((self._count, nu, nu))
        square[..., :columns] = self.for_each("an exploration", E, nu, columns)
        return square

    def recorded(self, values: Mapping[str, ArrayLike] | None) -> dict[str, Array]:
        if not isinstance(values, Mapping | None):
            raise TypeError(f"{self._name} recorded a {type(values).__name__}, but recorded values "
                            "must be a dict from names to numbers.")
        return {str(name): self.for_each(f"the recorded value {name}", value, kinds="fiub")
                for name, value in (values or {}).items()}


class EpochDriver:
    def __init__(self, policy: EpochPolicy, batch: Batch, rng: np.random.Generator) -> None:
        self._policy, self._rng = policy, rng
        self._count, self._nx, self._nu = batch.count, batch.states, batch.inputs
        self._parameters = batch.parameters

    def start(self) -> ActionArrays:
        return self._arrays("start", self._policy.start(self._count, self._rng))

    def update(self, *data: Any) -> ActionArrays:
        return self._arrays("update", self._policy.update(EpochData(*data)))

    def _arrays(self, method: str, action: ArrayLike | Action) -> ActionArrays:
        if not isinstance(action, Action):
            action = Action(action)
        answers = _Answers(self._policy, method, self._count)
        estimate, E = action.estimate, action.exploration
        return (answers.for_each("a gain", action.gain, self._nu, self._nx),
                answers.for_each("an exploration_std", action.exploration_std),
                None if estimate is None
                else answers.for_each("an estimate", estimate, self._parameters),
                None if E is None else answers.exploration(E, self._nu),
                answers.recorded(action.record))


class StepDriver:
    def __init__(self, policy: StepPolicy, batch: Batch, rng: np.random.Generator) -> None:
        self._policy, self._shape = policy, (batch.count, batch.inputs)
        self._inputs = _Answers(policy, "act", batch.count)
        self._records = _Answers(policy, "record", batch.count)
        policy.start(batch.count, rng)

    def warm_up(self, x: Array, u: Array) -> None:
        self._policy.warm_up(x, u)

    def act(self, t: int, x: Array) -> Array:
        return self._inputs.checked("an input", self._policy.act(t, x), self._shape)

    def record(self, t: int) -> dict[str, Array]:
        return self._records.recorded(self._policy.record(t))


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

    def __call__(self, batch: Batch, seed: int) -> EpochDriver | StepDriver:
        policy = self._factory(**{name: self._typed(name, value)
                                  for name, value in batch.options.items()})
        if not hasattr(policy, "context"):  # a policy may be frozen, or use that name itself
            object.__setattr__(policy, "context", Context(*batch.context))
        rng = np.random.default_rng(seed)
        return StepDriver(policy, batch, rng) if self.each_step else EpochDriver(policy, batch, rng)

    def _typed(self, name: str, value: float) -> Any:
        """The engine holds every option as a float. Integers go back to being integers."""
        return np.asarray(self._options[name]).dtype.type(value).item()
