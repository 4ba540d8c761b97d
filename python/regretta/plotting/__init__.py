"""Figures from Regretta's results. Importing this package does not import matplotlib."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy.typing import NDArray
    from xarray import Dataset

    Source: TypeAlias = Dataset | str | PathLike[str]

__all__ = ["plot"]


def plot(results: Source | Sequence[Source] | Mapping[str, Source],
         panels: str | Sequence[str] | None = None,
         ax: Axes | Sequence[Axes] | NDArray[Any] | None = None, *,
         policy: str | Sequence[str] | None = None,
         radius: float | Sequence[float] | None = None,
         direction: int | None = None,
         key: str | None = None,
         statistic: Literal["mean", "median"] | None = None,
         heading: bool = True) -> Figure:
    """Draws results or a trace in the current matplotlib style, and returns the figure.

    Args:
        results: A Dataset from `run`, `trace` or `league`, or the path of a file. A list of these
            is drawn one below another, and a dict gives each a title.
        panels: The names of the panels to draw, such as "regret", "loss", "policies", "sweep",
            "league" or "trace". By default, those that suit the results.
        ax: The axes to draw on, one for each panel. By default, a new figure is made, which pyplot
            does not manage. A notebook shows it, and `savefig` writes it.
        policy: The policies to show, by name. The name of a sweep stands for all of its members.
        radius: The radii to show.
        direction: The direction to show. By default, each policy's worst.
        key: The swept key that "sweep" draws. By default, it has a panel for each.
        statistic: What "regret", "loss", "policies", the sweeps and "league" show.
        heading: Whether a new figure has a title and a caption.

    Raises:
        ValueError: If an argument is wrong, a file cannot be read, or the results cannot give a
            panel.
    """
    from contextlib import ExitStack

    from . import arguments
    from .catalog import sections_of
    from .embed import curves_on, draw_on
    from .layout import compose

    names = arguments.panel_names(panels)
    choice = arguments.choice_of(policy, radius, direction, key, statistic)
    targets = arguments.axes_of(ax)
    with ExitStack() as stack:
        sources = arguments.open_all(results, stack)
        if not targets:
            return compose(sections_of(sources, names, choice), heading)
        sections = sections_of(sources, names, choice, first_slot=curves_on(targets[0]))
        return draw_on(targets, sections, every_panel=bool(names))
