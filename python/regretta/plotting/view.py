"""Choosing the few curves, out of a study's many, that a figure can show legibly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .losses import Losses, final_losses, least, mean_loss, quantile
from .results import ALL, Array, Index, Results
from .style import MARKERS, colour
from .sweeps import Sweep, sweeps_of
from .text import first_few

STATISTICS = ("mean", "median")

_MOST_POLICIES = 10
_MOST_POLICIES_WITH_WHOLE_SWEEPS = 7
_MOST_CURVES_FOR_RADII = 4


@dataclass(frozen=True)
class Choice:
    """What the user asked to see. Whatever is empty gets its default."""

    policies: Sequence[str] = ()
    radii: Sequence[float] = ()
    direction: int | None = None
    key: str | None = None
    statistic: str | None = None


@dataclass(frozen=True)
class Curve:
    """One policy on one true plant. It keeps its colour and marker in every panel."""

    results: Results
    policy: int
    radius: int
    direction: int
    name: str  # short, for use inside a panel
    label: str  # in full, for the legend
    colour: str
    marker: str

    def read(self, name: str, **at: Index) -> Array:
        return self.results.read(name, **(self._position() | at))

    def number(self, name: str) -> float:
        return float(self.read(name))

    def text(self, name: str) -> str:
        return self.results.text(name, **self._position())

    def loss(self, name: str = "bellman_loss", **at: Index) -> tuple[Array, Array]:
        """The mean and its standard error."""
        return mean_loss(self.results, name, **(self._position() | at))

    def quantile(self, name: str, level: float) -> Array:
        return quantile(self.results, name, level, **self._position())

    def _position(self) -> dict[str, Index]:
        return {"policy": self.policy, "radius": self.radius, "direction": self.direction}


@dataclass(frozen=True)
class View:
    results: Results
    choice: Choice
    curves: Sequence[Curve]
    sweeps: Sequence[Sweep]
    best_by: str  # "mean" or "median" if each sweep is shown by its member with the least of that

    @property
    def horizons(self) -> Array:
        return self.results.read("horizon").astype(float)

    @property
    def shows_worst(self) -> bool:
        """Whether each curve is the worst of several directions."""
        return self.choice.direction is None and self.results.size("direction") > 1

    def final_losses(self, curve: Curve) -> Losses:
        """Of every policy, at the curve's radius."""
        direction = None if self.shows_worst else curve.direction
        return final_losses(self.results, curve.radius, direction)

    def loss_label(self, by_median: bool = False) -> str:
        statistic = "median" if by_median else "mean"
        return f"{'worst-case ' * self.shows_worst}{statistic} Bellman loss"


def view_of(results: Results, choice: Choice = Choice(), first_slot: int = 0) -> View:
    """`first_slot` skips colours and markers that are already in use."""
    sweeps = sweeps_of(results)
    shows_best = (not choice.policies and not results.is_trace
                  and results.size("policy") > max(_MOST_POLICIES_WITH_WHOLE_SWEEPS, len(sweeps)))
    names = results.names("policy")
    best_by = ""
    if shows_best:
        shown, best_by = _best_members(results, sweeps[:_MOST_POLICIES], choice)
    else:
        shown = {policy: names[policy] for policy in _policies(results, sweeps, choice.policies)}
    radii = _radii(results, choice.radii, max(1, _MOST_CURVES_FOR_RADII // len(shown)))
    curves: list[Curve] = []
    for policy, name in shown.items():
        for radius in radii:
            direction = _direction(results, choice.direction, policy, radius)
            plant = ""
            if results.size("radius") > 1:
                plant = f", r = {results.read('radius')[radius]:.3g}"
            label = names[policy] + plant
            if choice.direction is None and results.size("direction") > 1:
                label += f", direction {results.read('direction')[direction]}"
            slot = first_slot + len(curves)
            curves.append(Curve(results, policy, radius, direction, name + plant, label,
                                colour(slot), MARKERS[slot % len(MARKERS)]))
    return View(results, choice, curves, sweeps, best_by)


def _best_members(results: Results, sweeps: Sequence[Sweep],
                  choice: Choice) -> tuple[dict[int, str], str]:
    """The short name of each, by its position, and the statistic that chose them."""
    radius = _radii(results, choice.radii, 1)[-1]
    losses = final_losses(results, radius, None if choice.direction is None
                          else _direction(results, choice.direction, 0, radius))
    by_median = losses.need_medians(choice.statistic)
    values = losses.values(by_median)
    members = {sweep.policies[least(values[sweep.policies])]:
               sweep.name + " (best)" * (len(sweep.policies) > 1) for sweep in sweeps}
    return members, "median" if by_median else "mean"


def _policies(results: Results, sweeps: Sequence[Sweep], wanted: Sequence[str]) -> list[int]:
    names = results.names("policy")
    if not wanted:
        return list(range(min(len(names), _MOST_POLICIES)))
    known = {sweep.name: sweep.policies for sweep in sweeps} | {
        name: [policy] for policy, name in enumerate(names)}
    for name in wanted:
        if name not in known:
            raise InputError(f"{results.name} has no policy {name!r}. "
                             f"It has {first_few([repr(each) for each in known])}.")
    return [policy for name in wanted for policy in known[name]]


def _radii(results: Results, wanted: Sequence[float], most: int) -> list[int]:
    if results.is_trace:
        return [0]
    radii = results.read("radius")
    if not wanted:
        # Evenly spaced in rank, and ending on the largest radius.
        count = min(most, len(radii))
        ranks = [(part + 1) * len(radii) // count - 1 for part in range(count)]
        return [int(index) for index in np.argsort(radii)[ranks]]
    nearest = [int(np.argmin(abs(radii - radius))) for radius in wanted]
    for radius, index in zip(wanted, nearest):
        # Legends give three digits, and what they give must be accepted.
        if not np.isclose(radius, radii[index], rtol=5e-3, atol=0):
            raise InputError(f"{results.name} has no radius {radius:g}. "
                             f"It has {first_few([f'{each:.3g}' for each in radii])}.")
    return list(dict.fromkeys(nearest))


def _direction(results: Results, wanted: int | None, policy: int, radius: int) -> int:
    """The position of the wanted direction, or else of the worst at the longest horizon."""
    if results.is_trace:
        return 0
    if wanted is None:
        return least(-results.read("bellman_loss_mean", policy=policy, radius=radius,
                                   direction=ALL, horizon=-1))
    directions = results.read("direction").tolist()
    if wanted not in directions:
        raise InputError(f"{results.name} has no direction {wanted}. "
                         f"It has {first_few([str(each) for each in directions])}.")
    return int(directions.index(wanted))
