"""The league table: every entry's loss on each system, as a multiple of the floor."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from ... import _core
from ..._files import reporting_damage
from ...errors import InputError
from ...results import whole_league
from ..results import Results
from ..section import PAGE_WIDTH, Drawing, Section
from ..style import colour, grey, line_width, scaled, tint
from ..text import fitted, horizon_text, inches_across, on_two_lines, power, width_of
from ..view import Choice, view_of

# The shading of a cell fades out at this many times the floor.
_FADED = 4

# In inches, at Regretta's own type size.
_HEADER, _ROW, _OVERALL_ROW, _COLUMN, _MOST_FOR_NAMES = 0.3, 0.25, 0.37, 0.45, 1.6


def of_results(sources: Sequence[Results], choice: Choice) -> xarray.Dataset:
    runs = []
    for results in sources:
        dataset = results.dataset.assign_attrs(title=results.title)
        if choice.radii:
            dataset = dataset.isel(radius=sorted({curve.radius for curve in view_of(
                results, Choice(radii=choice.radii)).curves}))
        if choice.direction is not None:
            view = view_of(results, Choice(direction=choice.direction))
            dataset = dataset.isel(direction=[view.curves[0].direction])
        with reporting_damage(results.name, "its values cannot be read"):
            runs.append((results.name, dataset.isel(horizon=[-1], missing_dims="ignore").load()))
    return _core.league(runs)


def section_of(league: xarray.Dataset, choice: Choice) -> Section:
    league, statistic = whole_league(league), choice.statistic or "mean"
    for name in set(choice.policies) - set(league.policy.values):
        raise InputError(f"The league has no entry {name!r}.")
    league = league.sel(policy=list(dict.fromkeys(choice.policies)) or slice(None))
    league = league.sortby([f"overall_{statistic}_ratio", "overall_median_ratio"])
    names = min(max(width_of(name, 7) for name in ["overall, median", *league.system.values]) + 0.1,
                _MOST_FOR_NAMES)
    height = _HEADER + 2 * _OVERALL_ROW + _ROW * league.sizes["system"]
    width = names + _COLUMN * league.sizes["policy"] + 0.16
    draw = partial(_draw, league=league, statistic=statistic, names=names, height=height)
    counts = league.scored_trajectories.values
    caption = (f"At T = {_range(league.system_horizon.values)}, over {_range(counts[counts > 0])} "
               "trajectories; ± is one standard error. Overall is the geometric mean. A rank is "
               "one more than the number of entries that are better by two standard errors, and "
               f"rank 1 is bold. The shading fades out at {_FADED} times the floor.")
    if np.isinf(league[f"{statistic}_ratio"]).any():
        caption += " ∞ means that a trajectory diverged."
    title = (f"The {statistic} Bellman loss as a multiple of the floor" if width > PAGE_WIDTH / 2
             else "League table")
    return Section(title, caption, [Drawing(draw, "table", height, width)])


def _range(values: Any) -> str:
    ends = [min(values, default=0), max(values, default=0)]
    return " to ".join(dict.fromkeys(map(horizon_text, ends)))


def _texts(value: float, error: float) -> tuple[str, str]:
    """Three digits are all that the floor has. Past 100,000 only the size matters."""
    if not value < 1e5:
        return ("–" if math.isnan(value) else "∞" if math.isinf(value)
                else power(10, round(math.log10(value)))), ""
    places = 2 if value < 9.995 else 1 if value < 99.95 else 0
    return f"{value:,.{places}f}", f"± {max(error, 10**-places):,.{places}f}" if error > 0 else ""


def _draw(axes: Axes, league: xarray.Dataset, statistic: str, names: float, height: float) -> None:
    """The coordinates are inches at Regretta's own type size, from the top left."""
    count = league.sizes["policy"]
    # On small axes the type shrinks, so that the table still fits.
    unit = min(scaled(1), inches_across(axes) / (names + _COLUMN * count),
               axes.bbox.height / axes.figure.dpi / height)
    width = inches_across(axes) / unit
    step = (width - names) / count
    axes.set(xlim=(0, width), ylim=(height, 0), xticks=[], yticks=[], frame_on=False)

    def write(x: float, y: float, text: str, size: float, ha: str = "center", **look: Any) -> None:
        axes.text(x, y, text, size=unit * size, ha=ha, va="center", **look)

    def write_row(top: float, depth: float, label: str, scores: xarray.Dataset, name: str) -> None:
        write(0.03, top + depth / 2, fitted(label, names - 0.06, 7), 7, "left", gid="row")
        parts = (scores[f"{name}_{part}"].values for part in ("ratio", "ratio_stderr", "rank"))
        for slot, (value, stderr, rank) in enumerate(zip(*parts)):
            x, (text, error) = names + step * (slot + 0.5), _texts(value, stderr)
            write(x, top + 0.085, text, 7.5, gid="score", weight="bold" if rank == 1 else "normal")
            write(x, top + 0.19, error, 6, color=grey(), gid="error")
            if depth == _OVERALL_ROW and rank > 0:
                write(x, top + 0.295, f"rank {rank}", 6, gid="rank")
            if value < _FADED:
                shade = tint(colour(0), 0.42 * (1 - math.log(max(value, 1), _FADED)) ** 1.5)
                axes.add_patch(Rectangle((x - step / 2 + 0.01, top + 0.008), step - 0.02,
                                         depth - 0.016, facecolor=shade, linewidth=0))

    for slot, name in enumerate(league.policy.values):
        size = 7 * max(min(1, (step - 0.03) / width_of("\n".join(name.split()) or " ", 7)), 0.8)
        write(names + step * (slot + 0.5), _HEADER / 2, on_two_lines(name, step - 0.02, size), size,
              gid="column")
    for index, each in enumerate(("mean", "median")):
        write_row(_HEADER + index * _OVERALL_ROW, _OVERALL_ROW, f"overall, {each}", league,
                  f"overall_{each}")
    first = _HEADER + 2 * _OVERALL_ROW
    for index, system in enumerate(league.system.values):
        write_row(first + index * _ROW, _ROW, system, league.isel(system=index), statistic)
    axes.hlines([0, _HEADER, first, height], 0, width, color=grey(1), clip_on=False,
                linewidths=[line_width(factor) for factor in (0.7, 0.4, 0.4, 0.7)])
