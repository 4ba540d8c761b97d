"""Regretta's own style, and the colours and sizes that panels take from the style in force."""

from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.colors import to_hex, to_rgb, to_rgba
from matplotlib.font_manager import FontProperties

# Markers tell curves apart in grey print. Triangles are kept for values off the axis.
MARKERS = ("o", "s", "D", "P", "X", "p", "d", "*", "h", "x", "+")
DASHED, DOTTED, DASH_DOT = (0, (4, 2)), (0, (1, 1.3)), (0, (5, 1.5, 1, 1.5))
FONT = "DejaVu Sans"  # ships with matplotlib, and has every symbol that the panels use

# Okabe and Ito's palette without its yellow, which is faint on white, and then three of Tol's.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000",
            "#882255", "#999933", "#332288")

_FONT_SIZES = {"font.size": 7, "axes.labelsize": 7, "axes.titlesize": 7.5, "legend.fontsize": 6.5,
               "xtick.labelsize": 6.5, "ytick.labelsize": 6.5}
_SETTINGS: Any = {
    **_FONT_SIZES,
    "font.family": FONT,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "path",
    "svg.hashsalt": "regretta",
    "savefig.dpi": 200,
    "axes.prop_cycle": f"cycler(color={list(_COLOURS)})",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.labelpad": 3,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#EBEBEB",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.2,
    "lines.markeredgewidth": 0.7,
    "legend.frameon": False,
    "legend.labelspacing": 0.3,
    "legend.handletextpad": 0.5,
    "legend.borderaxespad": 0.2,
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in (
        ("major.size", 2.5), ("major.width", 0.6), ("major.pad", 2))},
}


def regretta_style() -> Any:
    """A context that applies the style over matplotlib's defaults, whatever matplotlibrc says."""
    return matplotlib.style.context(_SETTINGS, after_reset=True)


def font_size(setting: str) -> float:
    """In points, though the setting may be a word such as "large"."""
    return float(FontProperties(size=_setting(setting)).get_size_in_points())


def scaled(length: float) -> float:
    """Enlarges a length that suits Regretta's type sizes to suit those in force."""
    return length * max(font_size(setting) / size for setting, size in _FONT_SIZES.items())


def line_width(factor: float) -> float:
    return factor * float(_setting("lines.linewidth"))


def marker_size(factor: float) -> float:
    return factor * float(_setting("lines.markersize"))


def colour(slot: int) -> str:
    cycle = _setting("axes.prop_cycle").by_key().get("color", _COLOURS)
    return str(to_hex(cycle[slot % len(cycle)]))


def background() -> str:
    face = to_rgba(_setting("axes.facecolor"))
    return str(to_hex(face)) if face[3] else "white"


def tint(full: Any, strength: float) -> str:
    """A colour between the background and the given one."""
    mix = strength * np.array(to_rgb(full)) + (1 - strength) * np.array(to_rgb(background()))
    return str(to_hex(tuple(mix)))


def grey(strength: float = 0.67) -> str:
    return tint(_setting("text.color"), strength)


def _setting(name: Any) -> Any:
    return matplotlib.rcParams[name]
