"""Drawing curves with their bands, and the marks for values that an axis cannot show.

Every artist has a `gid` that says what it is, from which the legend is built.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .results import Array, Results
from .scales import horizon_scale, linear_scale, log_scale
from .series import Curve, Series, finite
from .style import DASHED, background, grey, line_width, marker_size

BAND_OPACITY = 0.2

_MOST_CHANGES = 50  # more are shown as one band
_LOG_OUTLIER_RATIO = 1e10
_MOST_MARKERS = 40
_MARKERS_WHEN_CROWDED = 6


def peak_of(values: Array) -> float:
    return float(np.nanmax(abs(finite(values)), initial=0))


def without_outliers(groups: Sequence[Array], ratio: float = _LOG_OUTLIER_RATIO,
                     floor: float = 0) -> list[Array]:
    """Cuts the groups down at the first gap of `ratio` in the upper half of their peaks.

    An unstable policy's loss can be a hundred orders of magnitude above the others, and would
    flatten them. Nothing is cut below `floor`.
    """
    peaks = sorted(filter(None, map(peak_of, groups)))
    highest = next((low for low, high in pairwise(peaks[(len(peaks) - 1) // 2:])
                    if low >= floor and high / ratio > low), np.inf)
    return [np.where(abs(group) <= highest, finite(group), np.nan) for group in groups]


def loss_scale(axes: Axes, which: str, groups: Sequence[Array], margin: float = 0.07) -> None:
    log_scale(axes, which, without_outliers(groups), margin)


def draw_series(axes: Axes, series: Sequence[Series], *, log: bool, joined: bool = True) -> None:
    """Draws each with its band, on a vertical axis that spans them."""
    if log:
        loss_scale(axes, "y", [each.extent for each in series])
    else:
        linear_scale(axes, "y")
    # Quartile bands are wide, so many of them would add up to a dark patch that hides the curves.
    opacity = BAND_OPACITY * 2 / max(sum(bool(each.quartiles) for each in series), 2)
    for index, each in enumerate(series):
        draw_one(axes, each, joined, stagger=index / len(series), opacity=opacity)
    if all(np.isnan(each.y).all() for each in series):
        say_empty(axes)


def draw_by_horizon(axes: Axes, series: Sequence[Series], *, log: bool) -> None:
    horizon_scale(axes, series[0].x)
    draw_series(axes, series, log=log)
    mark_changes(axes, series[0].curve.results)


def draw_one(axes: Axes, series: Series, joined: bool = True, stagger: float = 0,
             opacity: float = BAND_OPACITY) -> None:
    """On a crowded curve only a few points get markers, shifted by `stagger` of their spacing."""
    curve, x = series.curve, series.x
    zero = (series.y == 0) & (axes.get_yscale() == "log")
    y = np.where(zero, np.nan, finite(series.y))
    above = y > (np.inf if axes.get_autoscaley_on() else axes.get_ylim()[1])
    if series.has_band:
        gid = "quartiles" if series.quartiles else "band"
        band = _near_view(axes, np.array(series.band))
        if joined and np.isfinite(y).sum() > 1:
            axes.fill_between(x, *band, where=~above, color=curve.colour, alpha=opacity,
                              linewidth=0, gid=gid)
        else:
            axes.vlines(x, *band, color=curve.colour, linewidth=line_width(0.7),
                        gid=f"{gid}-bar")
    marked = _marked(axes, x, stagger) if joined else np.full(len(x), True)
    size = marker_size(0.5 if marked.sum() > _MOST_MARKERS else 0.8 if len(x) > 16 else 1)
    look: dict[str, Any] = {"color": curve.colour, "marker": curve.marker, "markersize": size}
    axes.plot(x, y, linestyle="" if not joined else DASHED if series.among_medians else "-",
              markevery=marked.tolist(), label=curve.label, **look,
              gid="median" if series.quartiles else "lone-mean" if series.among_medians else "mean")
    leapt = series.leapt.astype(bool) & np.isfinite(y) & marked
    if leapt.any():
        axes.plot(x[leapt], y[leapt], linestyle="", markerfacecolor=background(), gid="leapt",
                  **look)
    mark_edge(axes, curve, x[_thinned(np.isposinf(series.y), marked)], "diverged")
    mark_edge(axes, curve, x[_thinned(np.isneginf(series.y), marked)], "diverged", top=False)
    mark_edge(axes, curve, x[_thinned(zero, marked)], "zero", top=False)
    mark_edge(axes, curve, x[above][:1], "above")


def mark_edge(axes: Axes, curve: Curve, x: Array, gid: str, top: bool = True) -> None:
    if len(x):
        axes.plot(x, np.full(len(x), int(top)), "v" if gid == "zero" else "^", color=curve.colour,
                  markerfacecolor=background() if gid == "above" else curve.colour, gid=gid,
                  markersize=marker_size(1.25), transform=axes.get_xaxis_transform(), clip_on=False)


def mark_changes(axes: Axes, results: Results) -> None:
    """On an axis of time, a line for each jump of the true plant and a band for each ramp."""
    if not results.holds("change"):
        return
    ends = results.read("change")
    starts = ends - results.read("change_ramp")
    if len(ends) > _MOST_CHANGES:
        starts, ends = starts[:1], ends[-1:]
    limits = axes.get_xlim()
    for start, end in zip(starts, ends):
        if start == end:
            axes.axvline(end, color=grey(0.5), linewidth=line_width(0.5), zorder=1.6, gid="change")
        else:
            axes.axvspan(max(start, limits[0]), end, color=grey(0.5), alpha=0.15, linewidth=0,
                         zorder=0.5, gid="change")
    axes.set_xlim(limits)


def say_empty(axes: Axes) -> None:
    axes.text(0.5, 0.5, "no finite values", transform=axes.transAxes, ha="center", color=grey())
    axes.set_yticks([])


def _near_view(axes: Axes, values: Array) -> Array:
    """PDF viewers fail on a filled shape whose corners lie astronomically far off the page."""
    if axes.get_autoscaley_on() or axes.get_yscale() != "linear":
        return values
    reach = 100 * np.abs(axes.get_ylim()).max()
    near: Array = values.clip(-reach, reach)
    return near


def _marked(axes: Axes, x: Array, stagger: float) -> Array:
    """Which points get markers. They are evenly spaced on the horizontal scale in force."""
    if len(x) <= _MOST_MARKERS:
        return np.full(len(x), True)
    along = np.ravel(axes.xaxis.get_transform().transform(x.astype(float)))
    shares = (np.arange(_MARKERS_WHEN_CROWDED) + 1 - stagger) / _MARKERS_WHEN_CROWDED
    targets = along[0] + shares * (along[-1] - along[0])
    return np.isin(np.arange(len(x)), abs(along[:, None] - targets).argmin(axis=0))


def _thinned(where: Array, marked: Array) -> Array:
    """Those with markers, and the first of each unbroken run."""
    thinned: Array = where & (marked | ~np.r_[False, where[:-1]])
    return thinned
