"""What stood at each horizon: the cost of the gain in force, and a policy's own values."""

from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ..marks import draw_by_horizon
from ..section import Drawing
from ..series import ROUND_OFF, Series, finite, has_medians, with_medians
from ..text import shortened
from ..view import View

_MOST_RECORDED = 12
# Positive values get a logarithmic axis if the largest is this many times the least.
_WIDE_RANGE = 50


def with_excess_cost(view: View) -> list[Series]:
    return _means(view, "excess_cost")


def excess_cost(axes: Axes, view: View) -> None:
    """By default the median, as one unstable gain makes the mean infinite."""
    series = with_excess_cost(view)
    if view.choice.statistic != "mean":
        series = with_medians(series, "excess_cost")
    series = [replace(each, y=np.where(each.y <= ROUND_OFF * each.curve.read("average_cost"),
                                       0.0, each.y)) for each in series]
    draw_by_horizon(axes, series, log=True)
    axes.set(title="Excess cost of the gain",
             ylabel=f"{'median' if has_medians(series) else 'mean'} J(K) − J")


def recorded_names(view: View) -> list[str]:
    """Of the values that some curve in view has."""
    return [name for name in view.results.recorded() if _means(view, f"recorded_{name}")]


def recorded(view: View) -> list[Drawing]:
    return [Drawing(partial(_recorded, view=view, name=name))
            for name in recorded_names(view)[:_MOST_RECORDED]]


def _recorded(axes: Axes, view: View, name: str) -> None:
    series = _means(view, f"recorded_{name}")
    values = finite(np.concatenate([each.y for each in series]))
    least, greatest = np.fmin.reduce(values), np.fmax.reduce(values)
    draw_by_horizon(axes, series, log=bool(0 < _WIDE_RANGE * least < greatest))
    axes.set(title=f"Recorded {shortened(name, 24)}", ylabel=f"mean {shortened(name, 24)}")


def _means(view: View, name: str) -> list[Series]:
    """Leaves out the curves that have no value at any horizon."""
    if not view.results.holds(f"{name}_mean"):
        return []
    series = [curve.series(f"{name}_mean") for curve in view.curves]
    return [each for each in series if not np.isnan(each.y).all()]
