"""Legends for the curves, and for the kinds of mark that a figure uses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .marks import BAND_OPACITY
from .series import Curve
from .style import DASH_DOT, DASHED, background, grey, line_width, marker_size, scaled

Entries = list[tuple[Artist, str]]


def curve_entries(curves: Sequence[Curve], panels: Sequence[Axes]) -> Entries:
    """For those of the curves that the panels show."""
    drawn = {line.get_label() for axes in panels for line in axes.lines}
    return [(Line2D([], [], color=curve.colour,
                    marker="" if curve.results.is_trace else curve.marker), curve.label)
            for curve in curves if curve.label in drawn]


def mark_entries(panels: Sequence[Axes]) -> Entries:
    """For the kinds of mark that the panels use."""
    def point(marker: str, **look: Any) -> Line2D:
        return Line2D([], [], color=grey(), linestyle="", marker=marker, **look)

    used = {artist.get_gid() for axes in panels for artist in axes.get_children()}
    quartiles, error = "quartiles", "± 1 standard error"
    if used & {"quartiles", "quartiles-bar"} and used & {"band", "band-bar"}:
        quartiles = error = "quartiles (medians) or ± 1 standard error (means)"
    band = Patch(color=grey(), alpha=BAND_OPACITY, linewidth=0)
    bar = point("|", markersize=marker_size(2.2))
    known: dict[str, tuple[Artist, str]] = {
        "quartiles-bar": (bar, quartiles),
        "quartiles": (band, quartiles),
        "lone-mean": (Line2D([], [], color=grey(), linestyle=DASHED), "mean (no median is known)"),
        "band-bar": (bar, error),
        "band": (band, error),
        "loss-floor": (Line2D([], [], color=grey(), linestyle=DASH_DOT), "floor"),
        "best-member": (point("o", markersize=marker_size(1.5)),
                        "the sweep's best or chosen member"),
        "others": (Line2D([], [], color=grey(0.35), linewidth=line_width(0.5)),
                   "other values of the other keys"),
        "leapt": (point("o", markerfacecolor=background()), "may use leaping (approximate)"),
        "diverged": (point("^"), "diverged"),
        "above": (point("^", markerfacecolor=background()), "goes off the scale"),
        "zero": (point("v"), "zero"),
    }
    handles = {label: handle for gid, (handle, label) in known.items() if gid in used}
    return [(handle, label) for label, handle in handles.items()]


def add_legend(parent: Axes | Figure, entries: Entries, **placement: Any) -> Legend:
    # matplotlib drops a label that starts with an underscore, so the labels go in afterwards.
    legend = parent.legend([handle for handle, _ in entries], ["-"] * len(entries), **placement)
    for text, (_, label) in zip(legend.get_texts(), entries):
        text.set_text(label)
    return legend


def add_inner_legend(axes: Axes, entries: Entries) -> None:
    """Puts a legend at the top of a panel, and lowers the data to keep clear of it."""
    add_legend(axes, entries, loc="upper left", fontsize=scaled(6), handlelength=1.8,
               labelspacing=0.3, borderaxespad=0.2, frameon=False)
    scale = axes.yaxis.get_transform()
    low, high = scale.transform(np.array(axes.get_ylim()))
    top = low + (high - low) / (1 - min(0.075 * len(entries), 0.6))
    axes.set_ylim(*scale.inverted().transform(np.array([low, top])))
