"""The compiled module, whose sources are in python/bindings. Only the package itself calls it."""

from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xarray import Dataset

_Array: TypeAlias = NDArray[np.float64]
_Path: TypeAlias = str | PathLike[str]

__version__: str
FORMAT_VERSION: int


class Progress:
    stage: str
    done: float
    total: float


class Study:
    def analyze(self, theta: _Array | None, /) -> str:
        ...

    def run(self, output: _Path, threads: int, force: bool, replace: bool, time_limit: float | None,
            checkpoint_every: float, shard: tuple[int, int], simd: str,
            on_warning: Callable[[str], None], on_note: Callable[[str], None],
            on_progress: Callable[[Progress], None]) -> Dataset:
        ...

    def trace(self, trajectory: int, radius: float | None, direction: int, horizon: int | None,
              output: _Path, force: bool) -> Dataset:
        ...

    def stop(self) -> None:
        ...

    def interrupt_policies(self) -> None:
        ...


def read_document(path: _Path, /) -> str:
    ...


def read_study(path: _Path, system_only: bool, /) -> Study:
    ...


def parse_study(text: str, system_only: bool, factories: Mapping[int, Any],
                arrays: Mapping[str, _Array], /) -> Study:
    ...


def axes_of(variable: str, in_trace: bool, /) -> list[str]:
    ...


def read_results(path: _Path, /) -> Dataset:
    ...


def summary(results: Dataset, latex: bool, /) -> str:
    ...


def semidefinite(stack: _Array, /) -> _Array:
    ...


def cost(count: int, A: _Array, B: _Array, K: _Array, Q: _Array, R: _Array, W: _Array, /) -> _Array:
    ...


def lyapunov(count: int, F: _Array, W: _Array, /) -> _Array:
    ...


def league(runs: list[tuple[str, Dataset]], /) -> Dataset:
    ...


def lqr(count: int, A: _Array, B: _Array, Q: _Array, R: _Array, /) -> tuple[_Array, _Array]:
    ...
