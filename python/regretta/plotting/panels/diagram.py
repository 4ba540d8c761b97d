"""Proposition 1's (r, T) diagram: one policy's loss over the radius and the horizon."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from ..results import ALL, Array
from ..scales import horizon_scale, rank_scale
from ..section import Drawing
from ..series import Curve
from ..style import scaled
from ..text import shortened
from ..view import View
from .heatmap import draw_heatmap, mark_cells


def drawings(view: View) -> list[Drawing]:
    by_policy = {curve.policy: curve for curve in view.curves}
    return [Drawing(partial(_diagram, view=view, curve=curve)) for curve in by_policy.values()]


def _diagram(axes: Axes, view: View, curve: Curve) -> None:
    radii = view.results.read("radius")
    order = np.argsort(radii)
    radii, horizons = radii[order], view.horizons
    grid = curve.loss(view.shows_worst, radius=ALL)
    # All the policies share one scale, so that their diagrams compare.
    draw_heatmap(axes, horizons, _edges(horizons), grid.y[order],
                 [each.loss(view.shows_worst, radius=ALL).y for each in view.curves],
                 view.loss_label())
    mark_cells(axes, horizons, grid.leapt[order], "leapt", size=0.55, marker="o",
               markerfacecolor="white")
    _draw_boundaries(axes, radii, horizons, float(view.results.attribute("decay") or 0))
    horizon_scale(axes, horizons)
    rank_scale(axes, "y", radii)
    axes.set(xlim=_edges(horizons)[[0, -1]], ylabel="radius r",
             title=shortened(view.results.names("policy")[curve.policy], 16) + " over r and T")


def _edges(horizons: Array) -> Array:
    logs = np.log(horizons)
    middles = (logs[1:] + logs[:-1]) / 2
    edges: Array = np.exp([2 * logs[0] - middles[0], *middles, 2 * logs[-1] - middles[-1]])
    return edges


def _draw_boundaries(axes: Axes, radii: Array, horizons: Array, decay: float) -> None:
    """Where the terms of (10) take over: learning pays from T‖θ‖² = 1, and the part of θ that is
    not estimated costs from T‖θ‖⁴ = 1."""
    rows = np.flatnonzero(radii > 0)
    if len(rows) < 2:
        return
    along = np.geomspace(horizons[0], horizons[-1], 200)
    outline = [withStroke(linewidth=1.6, foreground="black")]
    for order, label in ((2, "T‖θ‖² = 1"), (4, "T‖θ‖⁴ = 1")):
        height = np.interp((decay - 1 / order) * np.log(along), np.log(radii[rows]), rows,
                           left=np.nan, right=np.nan)
        inside = np.flatnonzero(np.isfinite(height))
        if len(inside) < len(along) / 5:
            continue
        axes.plot(along, height, color="white", linewidth=0.8, path_effects=outline, gid="boundary")
        middle = inside[len(inside) // 2]
        axes.text(along[middle], height[middle], label, size=scaled(5.5), ha="center", va="center",
                  color="black", bbox={"facecolor": "white", "linewidth": 0, "pad": 1})
