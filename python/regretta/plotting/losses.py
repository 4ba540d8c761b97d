"""The losses by which policies are compared: means, or medians where the tails are heavy."""

from dataclasses import dataclass

import numpy as np

from .results import ALL, Array, Index, Results

# A tail is heavy if it lifts the mean to this many times the median.
HEAVY_TAIL = 2

# The engine's own threshold for calling a loss zero, as a share of T·J.
ROUND_OFF = 1e-20


@dataclass(frozen=True)
class Losses:
    """Each policy's Bellman loss at the longest horizon. Exact and reduced ones have no median."""

    mean: Array
    stderr: Array
    median: Array
    quartiles: tuple[Array, Array]

    def need_medians(self, statistic: str | None) -> bool:
        """Unless the statistic is given, they do if some policy's tail is heavy."""
        if statistic is None:
            return bool(((self.mean > HEAVY_TAIL * self.median) & (self.median > 0)).any())
        return statistic == "median" and not np.isnan(self.median).all()

    def values(self, by_median: bool) -> Array:
        """A policy that has no median keeps its mean."""
        return np.where(by_median & ~np.isnan(self.median), self.median, self.mean)


def final_losses(results: Results, radius: int, direction: int | None) -> Losses:
    """Without a direction, the worst case over all of them."""
    several = direction is None and results.size("direction") > 1
    mean, stderr = mean_loss(results, "worst_case" if several else "bellman_loss", radius=radius,
                             direction=direction or 0, horizon=-1)
    directions = ALL if direction is None else slice(direction, direction + 1)
    low, median, high = (quantile(results, "bellman_loss", level, radius=radius, horizon=-1,
                                  direction=directions).max(axis=1) for level in (0.25, 0.5, 0.75))
    return Losses(mean, stderr, median, (low, high))


def mean_loss(results: Results, name: str, **at: Index) -> tuple[Array, Array]:
    """The mean and its standard error."""
    mean = results.read(f"{name}_mean", **at)
    # A loss of 1e-30 is a zero, and would otherwise flatten the rest of a logarithmic axis.
    floor = ROUND_OFF * results.read("horizon", **at) * results.read("average_cost", **at)
    return np.where(mean <= floor, 0.0, mean), results.read(f"{name}_stderr", **at)


def quantile(results: Results, name: str, level: float, **at: Index) -> Array:
    """NaN where the results hold none."""
    if results.holds(f"{name}_quantile") and results.holds("quantile"):
        for index in np.flatnonzero(results.read("quantile") == level):
            return results.read(f"{name}_quantile", quantile=int(index), **at)
    return np.full(results.read("bellman_loss_mean", **at).shape, np.nan)


def least(values: Array) -> int:
    """The position of the least value, counting NaN as infinite."""
    return int(np.argmin(np.where(np.isnan(values), np.inf, values)))
