"""What a figure is made of, before it has a place on a page or on the caller's axes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from matplotlib.axes import Axes

from .legend import Entries
from .series import Curve

# A journal's page and column, in inches.
PAGE_WIDTH, COLUMN_WIDTH = 7.0, 3.4


@dataclass(frozen=True)
class Drawing:
    """Fills one pair of axes, and may return legend entries for what only it shows.

    Tiles stand side by side. Strips span the page and share their horizontal axis. A table has no
    margins. Lengths are in inches, at Regretta's own type size.
    """

    draw: Callable[[Axes], Entries | None]
    shape: Literal["tile", "strip", "table"] = "tile"
    height: float = 1.5
    least_width: float = 0
    legend_place: str = "best"  # on the caller's axes


@dataclass(frozen=True)
class Section:
    """Drawings under one heading, with one legend for their curves."""

    title: str
    caption: str
    drawings: Sequence[Drawing]
    curves: Sequence[Curve] = ()
    warnings: Sequence[str] = ()
