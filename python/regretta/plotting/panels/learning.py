"""How the estimate and the gain improve: epoch by epoch, or at each horizon."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from ..legend import Entries
from ..marks import draw_by_horizon, draw_series, mark_changes
from ..results import Array
from ..scales import epoch_scale
from ..series import Curve, Series
from ..style import DOTTED, grey
from ..text import horizon_text, number
from ..view import View

# Where K0 is optimal, the first epoch's error is round-off, far below the next one's.
_ROUND_OFF = 1e-12

_LABELS = {"visible_error": ("Visible error", "mean ‖θ − θ*‖, visible part"),
           "parameter_error": ("Parameter error", "mean ‖θ − θ*‖"),
           "gain_error": ("Gain error", "mean ‖K − K*‖"),
           "epoch_loss": ("Loss by epoch", "Bellman loss")}


def with_epochs(view: View) -> list[Curve]:
    """The curves that have more than one epoch on record."""
    if not view.results.holds("epoch_start"):
        return []
    return [curve for curve in view.curves if (curve.read("epoch_start", horizon=-1) > 0).any()]


def learners(view: View) -> list[Curve]:
    """The curves whose policy updates its gain at least once."""
    if not view.results.holds("updates_mean"):
        return with_epochs(view)
    by_epoch = {curve.label for curve in with_epochs(view)}
    return [curve for curve in view.curves
            if curve.label in by_epoch or curve.read("updates_mean", horizon=-1) > 0]


def has_values(view: View, name: str) -> bool:
    return any((series.y > 0).any() for series in _series(view, name))


def has_invisible_error(view: View) -> bool:
    """Whether the visible error says something that the full error does not."""
    def error(curve: Curve, name: str) -> Array:
        return curve.read(f"{name}_error_mean", horizon=-1)

    return _all_have_epochs(view) and any(
        (error(curve, "visible") > 0).any()
        and (error(curve, "parameter") > 1.001 * error(curve, "visible")).any()
        for curve in with_epochs(view))


def draw(axes: Axes, view: View, name: str) -> Entries:
    (title, ylabel), series = _LABELS[name], _series(view, name)
    axes.set(title=title, ylabel=ylabel)
    if not _goes_by_epoch(view, name):
        draw_by_horizon(axes, series, log=True)
        return []
    epoch_scale(axes, min(each.x[1] for each in series), view.horizons[-1])
    draw_series(axes, series, log=True)
    mark_changes(axes, view.results)
    axes.set(title=f"{title}, T = {horizon_text(view.horizons[-1])}",
             xlabel="first step of the epoch")
    return _mark_unestimated(axes, view) if name == "parameter_error" else []


def _all_have_epochs(view: View) -> bool:
    return len(with_epochs(view)) == len(learners(view))


def _goes_by_epoch(view: View, name: str) -> bool:
    """Two of the results are also kept at each horizon, which leaves out no learner."""
    return name not in ("parameter_error", "gain_error") or _all_have_epochs(view)


def _series(view: View, name: str) -> list[Series]:
    if _goes_by_epoch(view, name):
        return [_by_epoch(curve, name) for curve in with_epochs(view)]
    return [curve.series(f"final_{name}_mean") for curve in learners(view)]


def _by_epoch(curve: Curve, name: str) -> Series:
    starts = curve.read("epoch_start", horizon=-1)
    series = curve.series(f"{name}_mean", horizon=-1)
    # The file flags whole cells, not epochs, so a cell that leaps is marked throughout.
    series = replace(series, leapt=np.full(len(starts), series.leapt))
    series = series.part(starts >= 0, curve, starts[starts >= 0])
    if series.y[0] < _ROUND_OFF * series.y[1] < np.inf:
        series.y[0] = 0
    return series


def _mark_unestimated(axes: Axes, view: View) -> Entries:
    """A policy that leaves the invisible part of θ at 0 has that part's norm as its least error."""
    floors = [floor for curve in with_epochs(view) if (floor := _unestimated_norm(curve)) > 0]
    if not floors or not np.allclose(floors, floors[0], atol=0) or axes.get_yscale() != "log":
        return []
    floor = floors[0]
    low, high = axes.get_ylim()
    if floor < low / 2:
        return []
    axes.set_ylim(min(low, floor / 1.05), high)
    line = axes.axhline(floor, color=grey(), linestyle=DOTTED, gid="floor", zorder=1.9)
    return [(line, f"invisible part of θ, {number(floor)}")]


def _unestimated_norm(curve: Curve) -> float:
    """The invisible part of the error if it is the same in every epoch, and otherwise 0."""
    recorded = curve.read("epoch_trajectories", horizon=-1) > 0
    whole, visible = (curve.read(f"{name}_error_rms", horizon=-1)[recorded]
                      for name in ("parameter", "visible"))
    squares = whole**2 - visible**2  # the two parts are orthogonal
    if len(squares) < 2 or not np.allclose(squares, squares[0], rtol=1e-6, atol=0):
        return 0
    return float(np.sqrt(max(squares[0], 0)))
