"""How the loss grows with the horizon."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..._differences import starts_at_baseline
from ..legend import Entries
from ..marks import draw_by_horizon, draw_series, loss_scale
from ..results import ALL, Array
from ..scales import linear_scale
from ..series import Curve, has_medians, with_medians
from ..style import DASH_DOT, DASHED, DOTTED, grey, line_width
from ..text import number, shortened, with_error
from ..view import View

_MOST_SLOPES_QUOTED = 4
_NEAR = 0.1  # of a growth exponent to a law's, where the file gives no verdict


def growing_as(view: View, law: str) -> list[Curve]:
    """The curves that an axis of ln T ("log") or of √T ("sqrt") comes near to straightening."""
    def nearest_law(curve: Curve) -> str | None:
        verdict, exponent = curve.text("rate_verdict"), curve.number("rate_exponent")
        if verdict != "undecided":
            return {"logarithmic": "log", "sqrt": "sqrt"}.get(verdict)
        if abs(exponent) < _NEAR or np.isfinite(curve.number("predicted_slope")):
            return "log"
        return "sqrt" if abs(exponent - 0.5) < _NEAR else None

    return [curve for curve in view.curves if nearest_law(curve) == law]


def with_prediction(view: View) -> list[Curve]:
    return [curve for curve in view.curves if np.isfinite(curve.number("predicted_slope"))]


def has_differences(view: View) -> bool:
    """They are taken from a run's first policy, which a selection or a join may have changed."""
    return any(curve.policy for curve in view.curves) and starts_at_baseline(view.results.dataset)


def loss(axes: Axes, view: View) -> None:
    series = [curve.loss() for curve in view.curves]
    if view.choice.statistic == "median":
        series = with_medians(series, "bellman_loss")
    draw_by_horizon(axes, series, log=True)
    if not has_medians(series):
        _draw_floors(axes, view.curves, view.horizons)
    axes.set(title="Growth of the loss",
             ylabel=f"{'median' if has_medians(series) else 'mean'} Bellman loss")


def local_slope(axes: Axes, view: View) -> Entries:
    curves = with_prediction(view) or growing_as(view, "log") or view.curves
    draw_by_horizon(axes, [curve.series("local_slope") for curve in curves], log=False)
    limits: Entries = []
    for curve in with_prediction(view):
        limit = curve.number("predicted_slope")
        line, = axes.plot(view.horizons[[0, -1]], [limit, limit], color=curve.colour,
                          linestyle=DOTTED, gid="prediction")
        limits.append((line, f"predicted limit {number(limit)}"))
    axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
    axes.set(title="Local slope", ylabel="Δ loss / Δ ln T")
    return _quoted(limits)


def worst_case(axes: Axes, view: View) -> None:
    draw_by_horizon(axes, [replace(curve.loss(worst_case=True),
                                   leapt=curve.read("leapt", direction=ALL).any(axis=0))
                           for curve in view.curves], log=True)
    axes.set(title="Worst direction at each T", ylabel="Bellman loss, cross-fitted")


def difference(axes: Axes, view: View) -> None:
    axes.axhline(0, color=grey(), linewidth=line_width(0.5))
    draw_by_horizon(axes, [replace(curve.series("difference_mean"),
                                   leapt=curve.read("leapt") | curve.read("leapt", policy=0))
                           for curve in view.curves if curve.policy != 0], log=False)
    first = shortened(view.results.names("policy")[0], 18)
    axes.set(title="Paired difference", ylabel=f"loss minus {first}'s")


def _draw_floors(axes: Axes, curves: Sequence[Curve], x: Array) -> None:
    """A floor that all the curves share is grey, and any other has its curve's colour."""
    floors = [(curve.read("loss_floor"), curve.colour) for curve in curves
              if curve.results.holds("loss_floor") and (curve.read("loss_floor") > 0).any()]
    if len(floors) == len(curves) and len({floor.tobytes() for floor, _ in floors}) == 1:
        floors = [(floors[0][0], grey())]
    for floor, colour in floors:
        axes.plot(x, floor, color=colour, linestyle=DASH_DOT, linewidth=line_width(0.8),
                  marker="_" if len(x) == 1 else "", gid="loss-floor", zorder=1.8)
    if floors and axes.get_yscale() == "log":
        loss_scale(axes, "y", [np.asarray(line.get_ydata(), float) for line in axes.lines
                               if line.get_gid() in ("mean", "loss-floor")])


def fitted(axes: Axes, view: View, law: str) -> Entries:
    """The loss against ln T or √T, with the straight lines that were fitted to it."""
    curves = growing_as(view, law) or view.curves
    xlabel, x = ("ln T", np.log(view.horizons)) if law == "log" else ("√T", np.sqrt(view.horizons))
    series = [replace(curve.loss(), x=x) for curve in curves]
    draw_series(axes, series, log=False)
    _draw_floors(axes, curves, x)
    ends = x[[0, -1]]
    slopes: Entries = []
    for each in series:
        curve = each.curve
        slope = curve.number(f"{law}_slope")
        if not (np.isfinite(slope) and each.y.any()):
            continue
        # The fit replaces the line through the means, which would hide it.
        next(line for line in axes.lines[::-1] if line.get_label() == curve.label).set_linestyle("")
        line, = axes.plot(ends, curve.number(f"{law}_intercept") + slope * ends, color=curve.colour,
                          linewidth=line_width(0.8), linestyle=DASHED, gid="fit", zorder=1.9)
        stderr = curve.number(f"{law}_slope_stderr")
        slopes.append((line, f"fit, slope {with_error(slope, stderr)}"))
        limit = curve.number("predicted_slope")
        if law == "log" and np.isfinite(limit):
            # Theory gives no intercept, so the line passes through the last mean.
            line, = axes.plot(ends, each.y[-1] + limit * (ends - x[-1]), color=curve.colour,
                              linestyle=DOTTED, gid="prediction", zorder=1.9)
            slopes.append((line, f"predicted limit of slope {number(limit)}"))
    room = 0.05 * (x[-1] - x[0]) or 0.5
    axes.set(xlim=(x[0] - room, x[-1] + room), title=f"Loss against {xlabel}", xlabel=xlabel,
             ylabel="Bellman loss")
    linear_scale(axes, "x")
    if not any(each.y.any() for each in series):
        axes.set(ylim=(-0.25, 1), yticks=[0])
    return _quoted(slopes)


def _quoted(slopes: Entries) -> Entries:
    """Gives each slope's value if there is room, and else only what each kind of line means."""
    if len(slopes) > _MOST_SLOPES_QUOTED:
        drawn = {line.get_gid() for line, _ in slopes}
        slopes = [(Line2D([], [], color=grey(), linestyle=style), label) for gid, style, label in (
            ("fit", DASHED, "fit"), ("prediction", DOTTED, "predicted limit of slope"))
            if gid in drawn]
    return slopes
