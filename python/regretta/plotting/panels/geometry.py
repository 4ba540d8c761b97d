"""The paper's Figure 1: how the optimal gain moves with the parameters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from ..legend import Entries
from ..results import Array, Results
from ..scales import linear_scale, log_scale
from ..style import DASH_DOT, DASHED, DOTTED, grey, scaled
from ..text import fitted, inches_across, number, on_two_lines

# A parameter is not a policy, so it takes none of the policies' colours.
_COLOURS = {"visible": "#332288", "harmless": "#44AA99", "harmful": "#882255",
            "redundant": "#777777"}
_DASHES = ("-", DASHED, DOTTED, DASH_DOT)


@dataclass(frozen=True)
class Parameter:
    name: str
    role: str
    sensitivity: float
    gains: Array  # the optimal gain at each offset
    offsets: Array


def parameters_of(results: Results) -> list[Parameter]:
    return [Parameter(*each, results.read("offset")) for each in zip(
        results.names("parameter"), results.names("parameter_role"),
        results.read("gain_sensitivity"), results.read("gain_path"))]


def gain_path(axes: Axes, parameters: Sequence[Parameter]) -> Entries:
    """Draws the entry of K that moves the most."""
    movement = sum(np.nan_to_num(abs(each.gains - each.gains[len(each.gains) // 2])).max(axis=0)
                   for each in parameters)
    row, column = np.unravel_index(np.argmax(movement), np.shape(movement))
    entries: Entries = []
    for parameter, dashes in zip(parameters, _DASHES):
        line, = axes.plot(parameter.offsets, parameter.gains[:, row, column], linestyle=dashes,
                          color=_COLOURS[parameter.role], gid="path")
        name = fitted(parameter.name, inches_across(axes) - scaled(0.7), scaled(6))
        entries.append((line, f"{name}: {parameter.role}"))
    linear_scale(axes, "x")
    linear_scale(axes, "y")
    axes.set(title="Optimal gain", xlabel="offset of the parameter",
             ylabel=f"K[{row + 1},{column + 1}]")
    return entries


def interaction(axes: Axes, results: Results) -> Entries:
    step, change, leading = map(results.read, ("step", "interaction", "interaction_leading"))
    points, = axes.plot(step, change, "o", color=_COLOURS["visible"], gid="interaction")
    line, = axes.plot(step, leading, color=grey(), linestyle=DASHED, gid="leading", zorder=1.9)
    log_scale(axes, "x", [step])
    log_scale(axes, "y", [change, leading])
    axes.set(title="Visible with invisible", xlabel="size h of both changes",
             ylabel="‖K(h, h) − K(h, 0)‖")
    return [(points, "exact"), (line, f"leading term {number(leading[0] / step[0] ** 2)} h²")]


def sensitivity(axes: Axes, parameters: Sequence[Parameter]) -> None:
    norms = [each.sensitivity for each in parameters]
    bars = axes.bar(range(len(norms)), norms, width=0.6,
                    color=[_COLOURS[each.role] for each in parameters])
    # Where the derivative vanishes, the file holds round-off. Elsewhere a small one is real.
    axes.bar_label(bars, ["0" if each.role in ("harmless", "redundant") else number(norm)
                          for each, norm in zip(parameters, norms)], padding=2, size=scaled(6.5))
    room, size = inches_across(axes) / len(norms), scaled(6.5 if len(norms) < 4 else 5.5)
    axes.set_xticks(range(len(norms)), size=size, labels=[
        f"{on_two_lines(each.name, room, size)}\n{each.role}" for each in parameters])
    linear_scale(axes, "y")
    axes.xaxis.grid(False)
    axes.set(title="Sensitivity of the gain", ylabel="‖DK₀‖", ylim=(0, 1.15 * max(norms) or 1))
