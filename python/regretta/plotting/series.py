"""A policy on a true plant, and its values along some axis: means, or medians with quartiles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .results import ALL, Array, Index, Results, as_text

# A tail is heavy if it lifts the mean to this many times the median.
_HEAVY_TAIL = 2
# The engine's own threshold for calling a loss zero, as a share of T·J.
ROUND_OFF = 1e-20
_HUGE = 1e150


@dataclass(frozen=True)
class Curve:
    """One policy on one true plant. It keeps its colour and marker in every panel."""

    results: Results
    policy: int
    radius: int
    direction: int
    name: str = ""  # short, for use inside a panel
    label: str = ""  # in full, for the legend
    colour: str = ""
    marker: str = ""

    def read(self, name: str, **at: Index) -> Array:
        here = {"policy": self.policy, "radius": self.radius, "direction": self.direction}
        return self.results.read(name, **(here | at))

    def number(self, name: str) -> float:
        return float(self.read(name))

    def text(self, name: str) -> str:
        return as_text(self.read(name).item())

    def series(self, name: str, **at: Index) -> Series:
        """A variable against the horizon, with its standard error."""
        return Series(self, self.read("horizon", **at).astype(float), self.read(name, **at),
                      self.read(f"{name.removesuffix('_mean')}_stderr", **at),
                      self.read("leapt", **at))

    def loss(self, worst_case: bool = False, **at: Index) -> Series:
        loss = self.series("worst_case_mean" if worst_case else "bellman_loss_mean", **at)
        # A loss of 1e-30 is a zero, and would otherwise flatten the rest of a logarithmic axis.
        floor = ROUND_OFF * loss.x * self.read("average_cost", **at)
        return replace(loss, y=np.where(loss.y <= floor, 0.0, loss.y))

    def quartiles(self, name: str, **at: Index) -> Array:
        """The lower, the median and the upper. Each is NaN where the results hold none."""
        levels = []
        if self.results.holds(f"{name}_quantile") and self.results.holds("quantile"):
            levels = self.read("quantile").tolist()
        return np.array([self.read(f"{name}_quantile", quantile=levels.index(level), **at)
                         if level in levels else np.nan * self.read("bellman_loss_mean", **at)
                         for level in (0.25, 0.5, 0.75)])


@dataclass(frozen=True)
class Series:
    curve: Curve
    x: Array
    y: Array
    stderr: Array
    leapt: Array
    quartiles: tuple[Array, Array] | None = None  # if y is a median
    among_medians: bool = False  # if y is a mean, and the other curves are medians

    @property
    def has_band(self) -> bool:
        if self.quartiles:  # a study may ask for the median without them
            return not any(np.isnan(edge).all() for edge in self.quartiles)
        return bool(np.any(self.stderr > 0))

    @property
    def band(self) -> tuple[Array, Array]:
        if self.quartiles:  # an infinite one must still reach past the end of the axis
            low, high = (np.clip(edge, -_HUGE, _HUGE) for edge in self.quartiles)
            return low, high
        return finite(self.y) - finite(self.stderr), finite(self.y) + finite(self.stderr)

    @property
    def extent(self) -> Array:
        """What a logarithmic axis should span. A band that nears 0 would stretch it without end."""
        y = finite(self.y)
        return np.array([y, *(np.clip(edge, y / 3, y * 3) for edge in self.band)])

    def part(self, points: Array | list[int], curve: Curve, x: Array) -> Series:
        """Some of the means, at the given places and in the look of the given curve."""
        return Series(curve, x, self.y[points], self.stderr[points], self.leapt[points])

    def as_median(self, quartiles: Array) -> Series:
        """Exact values and the reduced estimator have no median, and keep their mean."""
        low, median, high = quartiles
        if np.isnan(median).any():
            return replace(self, among_medians=True)
        return replace(self, y=median, quartiles=(low, high))


@dataclass(frozen=True)
class Losses:
    """Every policy's Bellman loss at one radius and the longest horizon."""

    means: Series
    quartiles: Array
    by_median: bool

    @property
    def values(self) -> Array:
        median = self.quartiles[1]
        return np.where(self.by_median & ~np.isnan(median), median, self.means.y)

    def of(self, policies: list[int], curve: Curve, x: Array) -> Series:
        means = self.means.part(policies, curve, x)
        return means.as_median(self.quartiles[:, policies]) if self.by_median else means


def final_losses(curves: Sequence[Curve], worst_case: bool,
                 statistic: str | None) -> dict[int, Losses]:
    """By radius. Unless the statistic is given, they are medians if some policy's tail is heavy."""
    found, by_median = {}, False
    for radius, curve in {curve.radius: curve for curve in curves}.items():
        means = curve.loss(worst_case, policy=ALL, horizon=-1)
        directions = ALL if worst_case else slice(curve.direction, curve.direction + 1)
        quartiles = curve.quartiles("bellman_loss", policy=ALL, direction=directions,
                                    horizon=-1).max(axis=2)
        median = quartiles[1]
        if statistic is None:
            by_median |= bool(((means.y > _HEAVY_TAIL * median) & (median > 0)).any())
        elif statistic == "median":
            by_median |= not np.isnan(median).all()
        found[radius] = means, quartiles
    return {radius: Losses(*each, by_median) for radius, each in found.items()}


def with_medians(means: Sequence[Series], name: str) -> list[Series]:
    """Replaces each mean by the median of the named variable, where the results have one."""
    series = [mean.as_median(mean.curve.quartiles(name)) for mean in means]
    return series if has_medians(series) else list(means)


def has_medians(series: Sequence[Series]) -> bool:
    return any(each.quartiles for each in series)


def finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, np.nan)


def least(values: Array) -> int:
    """The position of the least value, counting NaN as infinite."""
    return int(np.argmin(np.where(np.isnan(values), np.inf, values)))
