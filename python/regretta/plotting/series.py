"""The values of one curve along some axis: means with their errors, or medians with quartiles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .losses import Losses
from .results import ALL, Array
from .view import Curve

_HUGE = 1e150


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


def with_medians(means: Sequence[Series], name: str) -> list[Series]:
    """Replaces each mean by the median of the named variable, where the results have one."""
    series = []
    for mean in means:
        low, median, high = (mean.curve.quantile(name, level) for level in (0.25, 0.5, 0.75))
        series.append(replace(mean, among_medians=True) if np.isnan(median).any()
                      else replace(mean, y=median, quartiles=(low, high)))
    return series if has_medians(series) else list(means)


def has_medians(series: Sequence[Series]) -> bool:
    return any(each.quartiles for each in series)


def final_series(curve: Curve, losses: Losses, by_median: bool, policies: Sequence[int],
                 x: Array) -> Series:
    """The policies' losses at the longest horizon, at the given places."""
    chosen = list(policies)
    mean = Series(curve, x, losses.mean[chosen], losses.stderr[chosen],
                  curve.read("leapt", policy=ALL, horizon=-1)[chosen], among_medians=by_median)
    if not by_median or np.isnan(losses.median[chosen]).any():
        return mean
    low, high = losses.quartiles
    return replace(mean, y=losses.median[chosen], quartiles=(low[chosen], high[chosen]),
                   among_medians=False)


def finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, np.nan)
