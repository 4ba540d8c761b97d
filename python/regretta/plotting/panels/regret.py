"""The regret against linear time, as most papers plot it."""

import numpy as np
from matplotlib.axes import Axes

from ...errors import InputError
from ..marks import draw_series, mark_changes, peak_of, without_outliers
from ..results import Array
from ..scales import time_scale
from ..series import Curve, Series, finite, has_medians, with_medians
from ..style import grey, line_width
from ..view import View

# A curve this many times higher than the next is left to run off the top.
_OUTLIER_RATIO = 5
_MOST_SKEW = 3


def draw(axes: Axes, view: View) -> None:
    series = [_mean(curve) for curve in view.curves]
    if view.choice.statistic != "mean":
        series = with_medians(series, "realized_regret")
    if view.choice.statistic == "median" and not has_medians(series):
        raise InputError(f"{view.results.name} has no median of the realized regret. Exact values, "
                         "the reduced estimator and files of format 1 give only its mean, and so "
                         "does a study whose quantiles lack 0.5.")
    time_scale(axes, 0, view.horizons[-1])
    if float(view.results.attribute("decay") or 0):  # each horizon has a plant of its own
        axes.set_xlabel("horizon T")
    if axes.get_yscale() == "linear":
        _set_limits(axes, series)
    draw_series(axes, series, log=False)
    mark_changes(axes, view.results)
    axes.set(title="Median regret" if has_medians(series) else "Mean regret",
             ylabel="regret (total cost − t·J)")


def _mean(curve: Curve) -> Series:
    """The cost regret is the realized regret's expectation, and every file has it."""
    name = "realized_regret_mean"
    is_known = curve.results.holds(name) and not np.isnan(curve.read(name)).any()
    return curve.series(name if is_known else "cost_regret_mean")


def _span(series: Series) -> Array:
    """Leaves out most of an upper quartile that a heavy tail has carried far from the median."""
    y, (low, high) = finite(series.y), series.band
    return np.array([y, np.minimum(low, y), np.minimum(high, y + _MOST_SKEW * (y - low))])


def _set_limits(axes: Axes, series: list[Series]) -> None:
    groups = [_span(each) for each in series]
    # A fixed gain's regret can be far below every learner's, and must not push them all off.
    simulated = [peak_of(group) for group, each in zip(groups, series)
                 if not each.curve.read("exact").all()]
    groups = without_outliers(groups, _OUTLIER_RATIO, floor=min(simulated, default=0))
    shown = np.nan_to_num(groups)
    low, high = shown.min(initial=0), shown.max(initial=0)
    room = 0.05 * (high - low) or 1
    axes.set_ylim(low - room * (low < 0 or high == 0), high + room)
    if low < 0:
        axes.axhline(0, color=grey(0.4), linewidth=line_width(0.5), zorder=1)
