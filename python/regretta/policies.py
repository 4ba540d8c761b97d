"""Policies written in NumPy. One object follows a batch of trajectories, which lie along axis 0."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Context:
    """What the study tells every learner. The arrays are yours to keep.

    Attributes:
        A, B: The model, or None if the study has none.
        Q, R: The costs of the state and the input.
        W: The covariance of the noise.
        gain: The first gain: system.gain, or else the model's optimal gain.
        x0: The first state.
    """

    A: Array | None
    B: Array | None
    Q: Array
    R: Array
    W: Array
    gain: Array
    x0: Array


@dataclass(frozen=True, eq=False)
class Action:
    """u = −gain · x + (exploration_std · I + exploration) η for a whole epoch.

    η is standard normal. Each field holds one value for the whole batch, or one for each
    trajectory.

    Attributes:
        gain: (nu, nx) or (count, nu, nx). A trajectory whose gain is not finite keeps its last one,
            which counts among the `riccati_failures`.
        exploration_std: A number, or (count,).
        estimate: θ̂, of shape (parameters,) or (count, parameters). It only feeds the error curves.
        exploration: E, for input noise of covariance E E'. It has the shape (nu, k) or
            (count, nu, k), where k is at most nu.
        record: Values for the results, each a number or (count,). They come back as
            `recorded_NAME_mean`, and stand until they are recorded again.
    """

    gain: ArrayLike
    exploration_std: ArrayLike = 0.0
    estimate: ArrayLike | None = None
    exploration: ArrayLike | None = None
    record: Mapping[str, ArrayLike] | None = None


@dataclass(frozen=True, eq=False)
class EpochData:
    """What the batch showed during one epoch, with z = (x, u). The arrays are yours to keep.

    Attributes:
        epoch: The epoch's index, from 0; −1 for the warm-up.
        steps: Its length. On the trigger it has the shape (count,). It is 0 in a trajectory that
            has passed the last horizon, and so are the sums.
        zz: Σ z[t] z[t]', of shape (count, nx + nu, nx + nu).
        xz: Σ x[t+1] z[t]', of shape (count, nx, nx + nu).
        xx: Σ x[t+1] x[t+1]', of shape (count, nx, nx).
        x: The state that the next epoch starts from, of shape (count, nx).
    """

    epoch: int
    steps: int | NDArray[np.int64]
    zz: Array
    xz: Array
    xx: Array
    x: Array


class EpochPolicy(ABC):
    """Holds one linear feedback through each epoch, and chooses the next from the epoch's sums.

    The steps run in the engine. In a study, write {"kind": "custom", "custom": MyPolicy}; the keys
    first_epoch, growth, min_epoch, max_epoch, warmup and safeguard work as for a built-in learner,
    and `options` holds its constructor's arguments. `self.context` is there from `start` on.
    """

    context: Context

    @abstractmethod
    def start(self, count: int, rng: np.random.Generator) -> ArrayLike | Action:
        """Return the first epoch's gain or Action, for `count` trajectories.

        Draw any random numbers from `rng`, so that the results repeat at any number of threads.
        """

    @abstractmethod
    def update(self, data: EpochData) -> ArrayLike | Action:
        """Return the next epoch's gain or Action."""


class StepPolicy(ABC):
    """Sees the state at every step, and chooses any input.

    In a study, write {"kind": "custom", "custom": MyPolicy}; the key `options` holds its
    constructor's arguments. `self.context` is there from `start` on.
    """

    context: Context

    def start(self, count: int, rng: np.random.Generator) -> None:
        """Prepare for `count` trajectories.

        Draw any random numbers from `rng`, so that the results repeat at any number of threads.
        """

    def warm_up(self, x: Array, u: Array) -> None:
        """Learn from the `warmup`: x is (count, steps + 1, nx), and u is (count, steps, nu)."""

    def record(self, t: int) -> Mapping[str, ArrayLike]:
        """Return values for the results at the horizon t, each a number or (count,).

        A trace calls this after every step, so it must not change the policy.
        """
        return {}

    @abstractmethod
    def act(self, t: int, x: Array) -> ArrayLike:
        """Return the inputs (count, nu) at step t. x is (count, nx), and is yours to keep."""
