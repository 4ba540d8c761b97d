"""The loss at the longest horizon against the values of swept keys."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ...errors import InputError
from ..marks import BAND_OPACITY, draw_one, loss_scale, mark_edge
from ..results import Array
from ..scales import linear_scale, log_scale, rank_scale, tick_at
from ..section import Drawing
from ..series import Curve, Losses, Series, final_losses, finite, least
from ..style import DASH_DOT, DASHED, background, grey, line_width, marker_size
from ..text import first_few, horizon_text, shortened
from ..view import Sweep, View
from .heatmap import draw_heatmap, mark_cells


@dataclass(frozen=True)
class Shown:
    """A sweep at one radius, with those of its members that the figure has curves for."""

    sweep: Sweep
    curves: list[Curve]
    losses: Losses

    @property
    def best(self) -> Curve:
        return self.curves[least(self.losses.values[[curve.policy for curve in self.curves]])]


def swept_keys(view: View) -> list[str]:
    return list(dict.fromkeys(key for sweep in _sweeps(view) for key in sweep.values))


def has_grid(view: View) -> bool:
    return any(len(sweep.values) == 2 for sweep in _sweeps(view))


def drawings(view: View) -> list[Drawing]:
    keys, wanted = swept_keys(view), view.choice.key
    if wanted is not None and wanted not in keys:
        raise InputError(f"{view.results.name} does not sweep the key {wanted!r}. "
                         f"It sweeps {first_few(keys)}.")
    return [Drawing(partial(_against_key, view=view, key=key))
            for key in keys if wanted in (None, key)]


def maps(view: View) -> list[Drawing]:
    return [Drawing(partial(_map, view=view, shown=shown))
            for shown in _shown(view) if len(shown.sweep.values) == 2]


def _sweeps(view: View) -> list[Sweep]:
    return [sweep for sweep in view.sweeps
            if any(curve.policy in sweep.policies for curve in view.curves)]


def _shown(view: View) -> list[Shown]:
    losses = final_losses(view.curves, view.shows_worst, view.choice.statistic)
    return [Shown(sweep, [curve for curve in view.curves
                          if curve.policy in sweep.policies and curve.radius == radius],
                  losses[radius]) for sweep in _sweeps(view) for radius in losses]


def _against_key(axes: Axes, view: View, key: str) -> None:
    everything = _shown(view)
    swept = [shown for shown in everything if key in shown.sweep.values]
    values = np.unique(np.concatenate([shown.sweep.values[key] for shown in swept]))
    scale = _key_scale(axes, values)
    places = [scale[np.searchsorted(values, shown.sweep.values[key])] for shown in swept]
    lines = [_lines(shown, key, x) for shown, x in zip(swept, places)]
    levels = [shown.losses.of([shown.best.policy], shown.best, scale[:1])
              for shown in everything if key not in shown.sweep.values]
    loss_scale(axes, "y", [point for series in [main for main, *_ in lines] + levels
                           for point in series.extent.T])
    for level in levels:
        _draw_level(axes, level)
    for shown, x, (main, *others) in zip(swept, places, lines):
        for other in others:
            axes.plot(other.x, finite(other.y), color=other.curve.colour, alpha=0.3,
                      linewidth=line_width(0.5), gid="others", zorder=1.8)
        draw_one(axes, main)
        _mark_members(axes, shown, x)
    axes.set(title=f"Sweep, T = {horizon_text(view.horizons[-1])}", xlabel=key,
             ylabel=view.loss_label(swept[0].losses.by_median))


def _key_scale(axes: Axes, values: Array) -> Array:
    """Chooses the scale that spreads the values most evenly, and returns their places on it."""
    def unevenness(places: Array) -> float:
        return float(np.diff(places).max() / np.ptp(places))

    if np.isfinite(values).all():
        if values[0] > 0 and unevenness(np.log(values)) < unevenness(values):
            log_scale(axes, "x", [values])
            tick_at(axes, values)
            return values
        if np.diff(values).min() > 0.01 * np.ptp(values):
            linear_scale(axes, "x")
            axes.set_xlim(values[0] - 0.06 * np.ptp(values), values[-1] + 0.06 * np.ptp(values))
            tick_at(axes, values)
            return values
    rank_scale(axes, "x", values)
    return np.arange(len(values))


def _lines(shown: Shown, key: str, x: Array) -> list[Series]:
    """One along `key` for each combination of the other keys, with the best member's first."""
    sweep, best = shown.sweep, shown.best
    lines: dict[tuple[float, ...], list[int]] = {}
    for member in np.argsort(sweep.values[key], kind="stable"):
        rest = tuple(values[member] for other, values in sweep.values.items() if other != key)
        lines.setdefault(rest, []).append(int(member))
    # Where the members have colours of their own, the line through them takes none.
    look = best if len(shown.curves) == 1 else replace(best, colour=grey(), marker=".", label="")
    return [shown.losses.of([sweep.policies[member] for member in line], look, x[line])
            for line in sorted(lines.values(),
                               key=lambda line: sweep.policies.index(best.policy) not in line)]


def _mark_members(axes: Axes, shown: Shown, x: Array) -> None:
    alone, values = len(shown.curves) == 1, finite(shown.losses.values)
    for curve in shown.curves:
        axes.plot(x[shown.sweep.policies.index(curve.policy)], values[curve.policy], curve.marker,
                  color=curve.colour, markersize=marker_size(1.7), zorder=2.5,
                  markeredgecolor=background(), gid="best-member" if alone else "member",
                  label=None if alone else curve.label)


def _draw_level(axes: Axes, level: Series) -> None:
    """A policy that does not sweep the key, as a horizontal line."""
    curve, loss = level.curve, level.y[0]
    bottom, top = axes.get_ylim()
    inside = bottom <= loss <= top
    axes.plot([0, 1], [loss if inside else np.nan] * 2, color=curve.colour, label=curve.label,
              linestyle=DASHED if level.among_medians else DASH_DOT, linewidth=line_width(0.8),
              marker=curve.marker, markevery=[1], transform=axes.get_yaxis_transform(),
              clip_on=False, gid="lone-mean" if level.among_medians else "level", zorder=1.9)
    (low,), (high,) = level.band
    if inside and low < high:
        axes.axhspan(low, high, color=curve.colour, alpha=BAND_OPACITY / 2, linewidth=0,
                     gid="quartiles" if level.quartiles else "band")
    elif not inside and not np.isnan(loss):
        gid = "zero" if loss == 0 else "diverged" if np.isinf(loss) else "above"
        mark_edge(axes, curve, np.array(axes.get_xlim()[1:]), gid, top=loss > 0)


def _map(axes: Axes, view: View, shown: Shown) -> None:
    sweep = shown.sweep
    (across, columns), (up, rows) = (np.unique(values, return_inverse=True)
                                     for values in sweep.values.values())
    values = shown.losses.values[sweep.policies]
    loss = np.full((len(up), len(across)), np.nan)
    loss[rows, columns] = values
    x = np.arange(len(across))
    draw_heatmap(axes, x, np.arange(len(x) + 1) - 0.5, loss, list(values),
                 view.loss_label(shown.losses.by_median))
    mark_cells(axes, x, np.isfinite(loss) & (loss == values[least(values)]), "best", size=2.2,
               marker="*", markerfacecolor="white")
    rank_scale(axes, "x", across)
    rank_scale(axes, "y", up)
    xlabel, ylabel = sweep.values
    plant = f", r = {shown.best.read('radius'):.3g}" if view.results.size("radius") > 1 else ""
    axes.set(title=f"{shortened(sweep.name, 16)}{plant} (★ best)", xlabel=xlabel, ylabel=ylabel)
