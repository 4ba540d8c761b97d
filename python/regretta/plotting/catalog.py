"""Every panel by name: what it needs of the results, and when it is shown by default."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._files import is_league
from ..errors import InputError
from .caption import caption_of, warnings_of
from .legend import Entries
from .panels import (diagram, geometry, growth, league, learning, ranking, readings, regret, sweep,
                     trace)
from .results import Results
from .section import Drawing, Section
from .view import Choice, View, view_of

Test = Callable[[View], object]

# Over a narrower range of horizons the local slope has no room to approach its limit.
_WIDE_RANGE = 2**10


@dataclass(frozen=True)
class Need:
    words: str
    met: Test


@dataclass(frozen=True)
class Panel:
    drawings: Callable[[View], Sequence[Drawing]]
    needs: Sequence[Need] = ()
    by_default: Test = lambda view: True
    for_traces: bool = False
    has_curves: bool = True


def _tile(draw: Callable[[Axes, View], Entries | None],
          **look: Any) -> Callable[[View], Sequence[Drawing]]:
    return lambda view: [Drawing(lambda axes: draw(axes, view), **look)]


def _several(axis: str, plural: str) -> Need:
    return Need(f"two {plural} or more", lambda view: view.results.size(axis) > 1)


def _never(view: View) -> bool:
    return False


def _is_time_axis(view: View) -> bool:
    """Whether the horizons are evenly spaced. The last may cut a step short."""
    return len(view.horizons) >= 5 and bool(np.ptp(np.diff(view.horizons[:-1])) <= 1)


def _is_about_growth(view: View) -> bool:
    return not _is_time_axis(view) and not sweep.swept_keys(view)


def _has_wide_range(view: View) -> bool:
    return bool(view.horizons[-1] >= _WIDE_RANGE * view.horizons[0])


def _is_about_family(view: View) -> bool:
    """With several true plants, a figure is full without the panels about the optimal gain."""
    return _is_about_growth(view) and (
        view.results.size("radius") == view.results.size("direction") == 1)


_HORIZONS = _several("horizon", "horizons")
_DIRECTIONS = _several("direction", "directions")
_LEARNER = Need("a policy that updates its gain", learning.learners)
_EPOCHS = Need("a policy that updates on a timetable of at most 4,096 epochs, or of fewer if there "
               "are over 16 horizons", learning.with_epochs)
_GAIN = Need("a policy that has a gain, in a file from release 0.3 on", readings.with_excess_cost)
_RECORDED = Need("a policy that records values", readings.recorded_names)
_RIVAL = Need("the study's first policy and another from the same run", growth.has_differences)
_PATHS = Need("a true plant other than the nominal one, and at most 4 parameters, 8 states and "
              "8 inputs", lambda view: view.results.holds("gain_path"))
_MIXED = Need("a small family with a visible and a harmless invisible direction",
              lambda view: view.results.holds("interaction"))
_SWEEP = Need("a policy with a list of values for a key", sweep.swept_keys)
_GRID = Need("a policy with lists of values for exactly two keys", sweep.has_grid)

PANELS = {
    "sweep": Panel(sweep.drawings, [_SWEEP]),
    "sweep-map": Panel(sweep.maps, [_GRID], has_curves=False),
    # matplotlib's search for the best place for a legend does not see the bands.
    "regret": Panel(_tile(regret.draw, legend_place="upper left"), by_default=_is_time_axis),
    "excess-cost": Panel(_tile(readings.excess_cost), [_GAIN],
                         lambda view: _is_time_axis(view) and learning.learners(view)),
    "loss": Panel(_tile(growth.loss), by_default=_HORIZONS.met),
    "log": Panel(_tile(partial(growth.fitted, law="log")), [_HORIZONS],
                 lambda view: _is_about_growth(view) and growth.growing_as(view, "log")),
    "sqrt": Panel(_tile(partial(growth.fitted, law="sqrt")), [_HORIZONS],
                  lambda view: _is_about_growth(view) and growth.growing_as(view, "sqrt")),
    "slope": Panel(_tile(growth.local_slope), [_HORIZONS], lambda view: (
        _is_about_growth(view) and _has_wide_range(view) and growth.with_prediction(view))),
    "worst": Panel(_tile(growth.worst_case), [_DIRECTIONS],
                   lambda view: view.shows_worst and _HORIZONS.met(view)),
    "directions": Panel(_tile(ranking.directions), [_DIRECTIONS]),
    "diagram": Panel(diagram.drawings, [_several("radius", "radii"), _HORIZONS],
                     lambda view: view.results.size("radius") >= 3, has_curves=False),
    "policies": Panel(ranking.drawings, by_default=lambda view: (
        len({curve.policy for curve in view.curves}) > 1 or not _HORIZONS.met(view))),
    "league": Panel(lambda view: [], by_default=_never),  # of all the files: see sections_of
    "difference": Panel(_tile(growth.difference), [_RIVAL], _never),
    "visible-error": Panel(_tile(partial(learning.draw, name="visible_error")), [_EPOCHS],
                           lambda view: _is_about_growth(view)
                           and learning.has_invisible_error(view)),
    "parameter-error": Panel(_tile(partial(learning.draw, name="parameter_error")), [_LEARNER],
                             lambda view: not sweep.swept_keys(view)
                             and learning.has_values(view, "parameter_error")),
    "gain-error": Panel(_tile(partial(learning.draw, name="gain_error")), [_LEARNER],
                        partial(learning.has_values, name="gain_error")),
    "epoch-loss": Panel(_tile(partial(learning.draw, name="epoch_loss")), [_EPOCHS], _never),
    "recorded": Panel(readings.recorded, [_RECORDED]),
    "gain-path": Panel(_tile(lambda axes, view: geometry.gain_path(
        axes, geometry.parameters_of(view.results))), [_PATHS], _is_about_family, has_curves=False),
    "interaction": Panel(_tile(lambda axes, view: geometry.interaction(axes, view.results)),
                         [_MIXED], _never, has_curves=False),
    "sensitivity": Panel(_tile(lambda axes, view: geometry.sensitivity(
        axes, geometry.parameters_of(view.results))), [_PATHS],
        lambda view: _is_about_family(view) and view.results.size("parameter") > 1,
        has_curves=False),
    "trace": Panel(trace.drawings, for_traces=True),
    **{f"trace-{part}": Panel(partial(trace.drawings, parts=[part]), by_default=_never,
                              for_traces=True) for part in trace.PARTS},
}


def sections_of(sources: Sequence[Results], names: Sequence[str] = (), choice: Choice = Choice(),
                first_slot: int = 0) -> list[Section]:
    """The league table if it is named, and then each source's panels."""
    if any(is_league(results.dataset) for results in sources):
        if set(names) - {"league"} or not all(is_league(each.dataset) for each in sources):
            raise InputError("A league has only the panel 'league', and takes a figure of its own.")
        return [league.section_of(results.dataset, choice) for results in sources]
    sections = []
    if "league" in names:
        for results in sources:
            _check_kind(results, "league")
        sections.append(league.section_of(league.of_results(sources, choice), choice))
    others = [name for name in names if name != "league"]
    if others or not names:
        sections += [_section_of(view_of(results, choice, first_slot), others)
                     for results in sources]
    return sections


def drawings_of(view: View, names: Sequence[str]) -> list[Drawing]:
    for name in names:
        _check_kind(view.results, name)
        for need in PANELS[name].needs:
            if not need.met(view):
                raise InputError(f"{view.results.name} cannot give the panel {name!r}, "
                                 f"which needs {need.words}.")
    return [drawing for name in names for drawing in PANELS[name].drawings(view)]


def _section_of(view: View, names: Sequence[str]) -> Section:
    names = names or [name for name, panel in PANELS.items()
                      if panel.for_traces == view.results.is_trace
                      and all(need.met(view) for need in panel.needs) and panel.by_default(view)]
    drawings = drawings_of(view, names)
    caption = caption_of(view, has_curves=any(PANELS[name].has_curves for name in names))
    return Section(view.results.title, caption, drawings, view.curves, warnings_of(view.results))


def _check_kind(results: Results, name: str) -> None:
    if PANELS[name].for_traces != results.is_trace:
        kind, command = ("a trace", "run") if results.is_trace else ("a study's results", "trace")
        raise InputError(f"{results.name} holds {kind}, and the panel {name!r} needs the output "
                         f"of `regretta {command}`.")
