"""One trajectory against time: a single policy's entries, or the norms of several policies'."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...errors import InputError
from ..legend import Entries
from ..marks import mark_changes, mark_edge, say_empty
from ..results import Array
from ..scales import linear_scale, log_scale, time_scale
from ..section import PAGE_WIDTH, Drawing
from ..series import Curve, finite
from ..style import DOTTED, colour, line_width
from ..text import shortened
from ..view import View

_MOST_ENTRIES = 6
# A long signal is drawn by its least and greatest value in each of this many stretches.
_STRETCHES = 800
# A norm gets a logarithmic axis if its peak is this many times its typical value.
_WIDE_RANGE = 50


@dataclass(frozen=True)
class Signal:
    variable: str
    title: str
    symbol: str
    truth: str = ""  # the variable that holds the value that it should approach
    true_symbol: str = ""


_SIGNALS = {"states": Signal("x", "State", "x"), "inputs": Signal("u", "Input", "u"),
            "gain": Signal("gain", "Gain", "K", "optimal_gain", "K*"),
            "estimate": Signal("estimate", "Estimate", "θ", "true_parameter", "θ*")}
PARTS = (*_SIGNALS, "loss", "recorded")


def drawings(view: View, parts: Sequence[str] = PARTS) -> list[Drawing]:
    """Leaves out a signal that no policy has, such as the estimate of a fixed gain."""
    of_signal = _norms if len(view.curves) > 1 else _entries
    draws: list[Callable[[Axes], Entries | None]] = [
        partial(of_signal, view=view, signal=signal) for part, signal in _SIGNALS.items()
        if part in parts and _having(view, signal)]
    if "loss" in parts:
        draws.append(partial(_loss, view=view))
    if "recorded" in parts:
        draws += [partial(_recorded, view=view, name=name) for name in view.results.recorded()
                  if _recording(view, name)][:_MOST_ENTRIES]
    if not draws:
        what = "recorded value" if parts[0] == "recorded" else parts[0]
        raise InputError(f"{view.results.name} holds no {what} for these policies.")
    if len(parts) == len(draws) == 1:
        return [Drawing(draws[0], "strip", 1.2)]
    return [Drawing(draw, "strip", 0.8, PAGE_WIDTH) for draw in draws]


def _having(view: View, signal: Signal) -> list[Curve]:
    if not view.results.holds(signal.variable):
        return []
    sample = slice(None, None, max(1, view.results.size("time") // 8))
    return [curve for curve in view.curves
            if not np.isnan(curve.read(signal.variable, time=sample)).all()]


def _values(curve: Curve, variable: str) -> Array:
    """A row for each step."""
    values = curve.read(variable)
    return values.reshape(len(values), -1)


def _truth(view: View, signal: Signal) -> Array | None:
    """A row for each step if the true plant changes, and otherwise just one."""
    if view.results.holds(f"{signal.truth}_path"):
        return view.results.read(f"{signal.truth}_path").reshape(view.results.size("time"), -1)
    if not view.results.holds(signal.truth):
        return None
    return view.results.read(signal.truth).reshape(1, -1)


def _entries(axes: Axes, view: View, signal: Signal) -> Entries:
    curve, = view.curves
    values, truth = _values(curve, signal.variable), _truth(view, signal)
    moves = np.fmax.reduce(finite(values)) - np.fmin.reduce(finite(values))
    shown = sorted(np.argsort(-moves, kind="stable")[:_MOST_ENTRIES])
    names = _entry_names(curve, signal)
    entries: Entries = []
    for slot, entry in enumerate(shown):
        line = _draw_signal(axes, view, values[:, entry], signal.truth != "", color=colour(slot))
        entries.append((line, shortened(names[entry], 14)))
        if truth is not None:
            _draw_signal(axes, view, np.broadcast_to(truth[:, entry], len(values)), smooth=True,
                         color=colour(slot), linestyle=DOTTED, gid="truth")
    linear_scale(axes, "y")
    notes = [f"{len(shown)} of {len(names):,} entries"] * (len(shown) < len(names))
    notes += [f"{signal.true_symbol} dotted"] * (truth is not None)
    _label(axes, view, signal.title + (f" ({'; '.join(notes)})" if notes else ""), signal.symbol)
    return entries if len(names) > 1 else []


def _entry_names(curve: Curve, signal: Signal) -> list[str]:
    if signal.variable == "estimate" and curve.results.holds("parameter"):
        return curve.results.names("parameter")
    shape = curve.read(signal.variable, time=0).shape
    return [f"{signal.symbol}[{','.join(str(each + 1) for each in index)}]"
            for index in np.ndindex(shape)]


def _norms(axes: Axes, view: View, signal: Signal) -> None:
    curves, truth = _having(view, signal), _truth(view, signal)
    with np.errstate(over="ignore", invalid="ignore"):
        norms = [np.linalg.norm(_values(curve, signal.variable) - (0 if truth is None else truth),
                                axis=1) for curve in curves]
    _compare(axes, view, curves, norms, smooth=signal.truth != "", log=truth is not None)
    if truth is None:
        _label(axes, view, signal.title, f"‖{signal.symbol}‖")
    else:
        _label(axes, view, f"Error of the {signal.title.lower()}",
               f"‖{signal.symbol} − {signal.true_symbol}‖")


def _loss(axes: Axes, view: View) -> None:
    with np.errstate(over="ignore", invalid="ignore"):
        totals = [np.cumsum(curve.read("loss")) for curve in view.curves]
    _compare(axes, view, view.curves, totals, smooth=True, log=False)
    whose = f" of {shortened(view.curves[0].name, 40)}" if len(view.curves) == 1 else ""
    _label(axes, view, f"Cumulative loss{whose}", "Bellman loss")


def _recording(view: View, name: str) -> list[Curve]:
    return [curve for curve in view.curves if not np.isnan(curve.read(f"recorded_{name}")).all()]


def _recorded(axes: Axes, view: View, name: str) -> None:
    for curve in _recording(view, name):
        _draw_signal(axes, view, curve.read(f"recorded_{name}"), smooth=True, color=curve.colour,
                     label=curve.label if len(view.curves) > 1 else None)
    linear_scale(axes, "y")
    _label(axes, view, f"Recorded {shortened(name, 40)}", shortened(name, 12))


def _compare(axes: Axes, view: View, curves: Sequence[Curve], signals: Sequence[Array],
             smooth: bool, log: bool) -> None:
    """Draws a signal that is never negative for each policy."""
    positive = [each[np.isfinite(each) & (each > 0)] for each in signals]
    typical = [np.median(each) for each in positive if each.size]
    peak = max(each.max(initial=0) for each in positive)
    if typical and (log or peak > _WIDE_RANGE * min(typical)):
        # A norm that passes near zero would stretch the axis, as would one that overflows.
        floor = min(typical) / (_WIDE_RANGE if smooth else 10)
        log_scale(axes, "y", [each.clip(floor, 1e7 * min(typical)) for each in positive])
    else:
        linear_scale(axes, "y")
    time = view.results.read("time")
    for curve, signal in zip(curves, signals):
        _draw_signal(axes, view, signal, smooth, color=curve.colour,
                     label=curve.label if len(view.curves) > 1 else None)
        ended = np.flatnonzero(np.isfinite(signal[:-1]) & ~np.isfinite(signal[1:]))
        mark_edge(axes, curve, time[ended[:1] + 1], "diverged")
    if axes.get_yscale() == "linear":
        axes.set_ylim(bottom=0)
    if not any(np.isfinite(signal).any() for signal in signals):
        say_empty(axes)


def _draw_signal(axes: Axes, view: View, values: Array, smooth: bool, gid: str = "signal",
                 **look: Any) -> Any:
    kept = _extremes(values)
    line, = axes.plot(view.results.read("time")[kept], finite(values[kept]), gid=gid,
                      linewidth=line_width(0.9 if smooth else 0.45), alpha=1 if smooth else 0.8,
                      drawstyle="steps-post" if smooth else "default", **look)
    return line


def _extremes(values: Array) -> Array:
    """The steps to draw. They include every spike that a full drawing would show."""
    length = math.ceil(len(values) / _STRETCHES)
    stretches = np.pad(values, (0, -len(values) % length), "edge").reshape(-1, length)
    starts = length * np.arange(len(stretches))
    steps = [starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1), [0, len(values)]]
    kept: Array = np.unique(np.minimum(np.concatenate(steps), len(values) - 1))
    return kept


def _label(axes: Axes, view: View, title: str, ylabel: str) -> None:
    time = view.results.read("time")
    time_scale(axes, time[0], time[-1])
    mark_changes(axes, view.results)
    axes.set(title=title, ylabel=ylabel)
