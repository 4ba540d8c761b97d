"""Policies and directions side by side, at the longest horizon."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..marks import draw_series, loss_scale
from ..results import ALL
from ..scales import linear_scale
from ..section import Drawing
from ..series import Series, final_losses
from ..style import background, grey, line_width, marker_size, scaled
from ..text import fitted, horizon_text, inches_across, number, shortened, width_of, with_error
from ..view import View

_ROW_HEIGHT = 0.22


def drawings(view: View) -> list[Drawing]:
    return [Drawing(partial(_policies, view=view),
                    height=max(Drawing.height, _ROW_HEIGHT * len(view.curves)))]


def _policies(axes: Axes, view: View) -> None:
    losses = final_losses(view.curves, view.shows_worst, view.choice.statistic or "mean")
    points = [losses[curve.radius].of([curve.policy], curve, np.array([row]))
              for row, curve in enumerate(view.curves)]
    loss_scale(axes, "x", [point.extent for point in points], margin=0.1)
    for point in points:
        _label_row(axes, point)
        _draw_point(axes, point)
    axes.set(ylim=(len(points) - 0.6, -0.7), yticks=[],
             title=f"Policies, T = {horizon_text(view.horizons[-1])}",
             xlabel=view.loss_label(losses[view.curves[0].radius].by_median))
    axes.grid(False)
    if not axes.spines["right"].get_visible():
        axes.spines["left"].set_visible(False)


def _label_row(axes: Axes, point: Series) -> None:
    row, loss, size = point.x[0], float(point.y[0]), scaled(6)
    value = "mean " * point.among_medians + with_error(
        loss, 0 if point.quartiles else float(point.stderr[0]))
    if np.isnan(loss):
        value = "not run yet"
    name = fitted(point.curve.name, 0.92 * inches_across(axes) - width_of(value, size), size)
    for text, side, align in ((name, 0, "left"), (value, 1, "right")):
        axes.annotate(text, (side, row), (2 - 4 * side, marker_size(1.45)), size=size, ha=align,
                      xycoords=axes.get_yaxis_transform(), textcoords="offset points",
                      annotation_clip=False)
    axes.axhline(row, color=grey(0.1), linewidth=line_width(0.45), zorder=0.5)


def _draw_point(axes: Axes, point: Series) -> None:
    curve, row, loss, leapt = point.curve, point.x[0], point.y[0], point.leapt[0]
    look: dict[str, Any] = {"color": curve.colour, "markersize": marker_size(1.25),
                            "label": curve.label}
    if 0 < loss <= axes.get_xlim()[1]:
        if point.has_band:
            axes.hlines(row, *point.band, color=curve.colour, linewidth=line_width(0.7),
                        gid="quartiles-bar" if point.quartiles else "band-bar")
        axes.plot(loss, row, curve.marker, gid="leapt" if leapt else "mean",
                  markerfacecolor=background() if leapt else curve.colour, **look)
    elif not np.isnan(loss):
        edge, marker = (1, ">") if loss > 0 else (0, "<")
        axes.plot(edge, row, marker, transform=axes.get_yaxis_transform(), clip_on=False,
                  gid="off-axis", **look)


def directions(axes: Axes, view: View) -> None:
    vectors = view.results.read("direction_vector")
    planar = vectors.shape[1] == 2
    if planar:
        x = np.degrees(np.arctan2(vectors[:, 1], vectors[:, 0])).round(6) % 360
    else:
        x = view.results.read("direction")
    order = np.argsort(x)
    series = [curve.loss(direction=ALL, horizon=-1).part(order, curve, x[order])
              for curve in view.curves]
    draw_series(axes, series, log=True, joined=planar and len(x) >= 12)
    if planar:
        first, second = (shortened(name, 22) for name in view.results.names("parameter"))
        angles = range(0, 361, 90)
        axes.set_xticks(angles, labels=[f"{number(angle)}°" for angle in angles])
        axes.set_xlim(-15, 375)
        if len(first + second) <= 16:
            axes.set_xlabel(f"angle from {first} toward {second}")
        else:
            axes.set_xlabel(f"angle from {first}\ntoward {second}", size=scaled(6.5), labelpad=1)
    else:
        linear_scale(axes, "x")
        axes.locator_params(axis="x", integer=True)
        axes.set(xlim=(x.min() - 0.5, x.max() + 0.5), xlabel="index of the direction")
    axes.set(title=f"Directions, T = {horizon_text(view.horizons[-1])}", ylabel="Bellman loss")
