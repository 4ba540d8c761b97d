"""How the estimate and the gain improve: epoch by epoch, or at each horizon."""

import numpy as np
from matplotlib.axes import Axes

from ..legend import Entries
from ..marks import draw_series
from ..results import Array
from ..scales import epoch_scale, horizon_scale
from ..series import Series
from ..style import DOTTED, grey
from ..text import horizon_text, number
from ..view import Curve, View

# Where K0 is optimal, the first epoch's error is round-off, far below the next one's.
_ROUND_OFF = 1e-12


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
    return any((series.y > 0).any() for series in _errors(view, name))


def has_invisible_error(view: View) -> bool:
    """Whether the visible error says something that the full error does not."""
    def error(curve: Curve, name: str) -> Array:
        return curve.read(f"{name}_error_mean", horizon=-1)

    return _all_have_epochs(view) and any(
        (error(curve, "visible") > 0).any()
        and (error(curve, "parameter") > 1.001 * error(curve, "visible")).any()
        for curve in with_epochs(view))


def visible_error(axes: Axes, view: View) -> None:
    _draw_by_epoch(axes, view, "visible_error", "Visible error", "mean ‖θ − θ*‖, visible part")


def parameter_error(axes: Axes, view: View) -> Entries:
    _draw_error(axes, view, "parameter_error", "Parameter error", "mean ‖θ − θ*‖")
    return _mark_unestimated(axes, view) if _all_have_epochs(view) else []


def gain_error(axes: Axes, view: View) -> None:
    _draw_error(axes, view, "gain_error", "Gain error", "mean ‖K − K*‖")


def epoch_loss(axes: Axes, view: View) -> None:
    _draw_by_epoch(axes, view, "epoch_loss", "Loss by epoch", "Bellman loss")


def _all_have_epochs(view: View) -> bool:
    return len(with_epochs(view)) == len(learners(view))


def _errors(view: View, name: str) -> list[Series]:
    """By epoch, unless that would leave out a learner. Then they are those at each horizon."""
    if _all_have_epochs(view):
        return _by_epoch(view, name)
    return [Series(curve, view.horizons, curve.read(f"final_{name}_mean"),
                   curve.read(f"final_{name}_stderr"), curve.read("leapt"))
            for curve in learners(view)]


def _by_epoch(view: View, name: str) -> list[Series]:
    series = []
    for curve in with_epochs(view):
        starts = curve.read("epoch_start", horizon=-1)
        recorded = starts >= 0
        # The file flags whole cells, not epochs, so a cell that leaps is marked throughout.
        leapt = np.full(recorded.sum(), curve.read("leapt", horizon=-1))
        mean = curve.read(f"{name}_mean", horizon=-1)[recorded]
        if mean[0] < _ROUND_OFF * mean[1] < np.inf:
            mean[0] = 0
        stderr = curve.read(f"{name}_stderr", horizon=-1)[recorded]
        series.append(Series(curve, starts[recorded], mean, stderr, leapt))
    return series


def _draw_error(axes: Axes, view: View, name: str, title: str, ylabel: str) -> None:
    if _all_have_epochs(view):
        _draw_by_epoch(axes, view, name, title, ylabel)
    else:
        horizon_scale(axes, view.horizons)
        draw_series(axes, _errors(view, name), log=True)
        axes.set(title=title, ylabel=ylabel)


def _draw_by_epoch(axes: Axes, view: View, name: str, title: str, ylabel: str) -> None:
    series = _by_epoch(view, name)
    epoch_scale(axes, min(each.x[1] for each in series), view.horizons[-1])
    draw_series(axes, series, log=True)
    axes.set(title=f"{title}, T = {horizon_text(view.horizons[-1])}", ylabel=ylabel,
             xlabel="first step of the epoch")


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
