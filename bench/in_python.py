"""What is timed inside Python: policies written in NumPy, and stacks of regulators."""
import timeit
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import regretta
from numpy.typing import NDArray

from studies import Study, changed

Array = NDArray[np.float64]


def seconds_in(call: Callable[[], object], repeats: int = 3) -> float:
    return min(timeit.repeat(call, number=1, repeat=repeats))


def policies_for(study: Study) -> dict[str, Study]:
    """Greedy least squares on all of A and B, and a fixed gain whose input saturates."""
    A, B = (np.array(study["system"][key], dtype=float) for key in "AB")
    n, m = B.shape
    nominal = regretta.lqr(A, B, 1, 1).K

    class Greedy(regretta.EpochPolicy):
        def start(self, count: int, rng: np.random.Generator) -> Any:
            self.zz, self.xz = 100 * np.eye(n + m), 100 * np.hstack([A, B])
            return nominal

        def update(self, data: Any) -> Any:
            self.zz, self.xz = self.zz + data.zz, self.xz + data.xz
            estimate = self.xz @ np.linalg.inv(self.zz)
            return regretta.lqr(estimate[..., :n], estimate[..., n:], 1, 1).K

    class Saturated(regretta.StepPolicy):
        def act(self, t: int, x: Array) -> Any:
            return np.clip(-x @ nominal.T, -3, 3)

    return {"`EpochPolicy`": {"kind": "custom", "custom": Greedy},
            "`StepPolicy`": {"kind": "custom", "custom": Saturated}}


def run_seconds(study: Study, trajectories: int, repeats: int = 3) -> float:
    sized = changed(study, study={"trajectories": trajectories})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", regretta.StudyWarning)
        return seconds_in(lambda: regretta.run(sized, threads=1, progress=False), repeats)


def numpy_lqr(A: Array, B: Array) -> Array:
    """The gains for Q = I and R = I, by the same doubling in batched NumPy."""
    n, m = B.shape[1:]
    Bt = B.swapaxes(1, 2)
    E, G, P = A, B @ Bt, np.broadcast_to(np.eye(n), A.shape)
    solved, live = np.empty_like(A), np.arange(len(A))
    while live.size > 0:
        X, Et = np.linalg.solve(np.eye(n) + G @ P, np.concatenate([E, G], 2)), E.swapaxes(1, 2)
        E, G, P = E @ X[..., :n], G + E @ X[..., n:] @ Et, P + Et @ P @ X[..., :n]
        going = np.abs(E).max(axis=(1, 2)) > 1e-8
        solved[live[~going]] = P[~going]
        E, G, P, live = E[going], G[going], P[going], live[going]
    P = solved
    return np.asarray(np.linalg.solve(np.eye(m) + Bt @ P @ B, Bt @ P @ A), dtype=float)


def lqr_seconds(states: int) -> tuple[float, float]:
    """For one random plant of a stack: Regretta's time, and NumPy's."""
    count, rng = max(32, 16384 // states**2), np.random.default_rng(states)
    A = rng.normal(size=(count, states, states)) / states**0.5
    B = rng.normal(size=(count, states, (states + 1) // 2))
    if not np.allclose(regretta.lqr(A, B, 1, 1).K, numpy_lqr(A, B), rtol=1e-5, atol=1e-5):
        raise SystemExit(f"At {states} states, NumPy's gains are not Regretta's.")
    return (seconds_in(lambda: regretta.lqr(A, B, 1, 1)) / count,
            seconds_in(lambda: numpy_lqr(A, B)) / count)
