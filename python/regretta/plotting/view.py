"""Choosing the few curves, out of a study's many, that a figure can show legibly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from .results import ALL, Array, Results
from .series import Curve, final_losses, least
from .style import MARKERS, colour
from .text import first_few

STATISTICS = ("mean", "median")

_MOST_POLICIES = 10
_MOST_WITH_WHOLE_SWEEPS = 7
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
class Sweep:
    """The policies that came from one [[policy]] table. Without a list there is one, and no key."""

    name: str
    policies: list[int]
    values: dict[str, Array]  # of each key that varies, in the order of `policies`


@dataclass(frozen=True)
class View:
    results: Results
    choice: Choice
    sweeps: Sequence[Sweep]
    curves: Sequence[Curve] = ()
    best_by: str = ""  # "mean" or "median", if each sweep is shown by its best member

    @property
    def horizons(self) -> Array:
        return self.results.read("horizon").astype(float)

    @property
    def shows_worst(self) -> bool:
        """Whether each curve is the worst of several directions."""
        return self.choice.direction is None and self.results.size("direction") > 1

    def loss_label(self, by_median: bool = False) -> str:
        statistic = "median" if by_median else "mean"
        return f"{'worst-case ' * self.shows_worst}{statistic} Bellman loss"


def view_of(results: Results, choice: Choice = Choice(), first_slot: int = 0) -> View:
    """`first_slot` skips colours and markers that are already in use."""
    view = View(results, choice, _sweeps_of(results))
    shows_best = (not choice.policies and not results.is_trace
                  and results.size("policy") > max(_MOST_WITH_WHOLE_SWEEPS, len(view.sweeps)))
    names = results.names("policy")
    best_by = ""
    if shows_best:
        shown, best_by = _best_members(view)
    else:
        shown = {policy: names[policy] for policy in _policies(view)}
    radii = _radii(results, choice.radii, max(1, _MOST_CURVES_FOR_RADII // len(shown)))
    curves: list[Curve] = []
    for policy, name in shown.items():
        for radius in radii:
            direction = _direction(results, choice.direction, policy, radius)
            plant = ""
            if results.size("radius") > 1:
                plant = f", r = {results.read('radius')[radius]:.3g}"
            label = names[policy] + plant
            if view.shows_worst:
                label += f", direction {results.read('direction')[direction]}"
            slot = first_slot + len(curves)
            curves.append(Curve(results, policy, radius, direction, name + plant, label,
                                colour(slot), MARKERS[slot % len(MARKERS)]))
    return replace(view, curves=curves, best_by=best_by)


def _sweeps_of(results: Results) -> list[Sweep]:
    bases = results.names("policy_base" if results.holds("policy_base") else "policy")
    keys = {str(name).removeprefix("policy_"): results.read(str(name))
            for name, variable in results.dataset.variables.items()
            if str(name).startswith("policy_") and variable.dtype.kind == "f"
            and variable.dims == ("policy",)}
    sweeps = []
    for base in dict.fromkeys(bases):
        policies = [policy for policy, name in enumerate(bases) if name == base]
        varying = {key: values[policies] for key, values in keys.items()
                   if not np.isnan(values[policies]).any() and len(set(values[policies])) > 1}
        sweeps.append(Sweep(base, policies, varying))
    return sweeps


def _best_members(view: View) -> tuple[dict[int, str], str]:
    """The short name of each, by its position, and the statistic that chose them."""
    results, choice = view.results, view.choice
    radius = _radii(results, choice.radii, 1)[-1]
    curve = Curve(results, 0, radius, _direction(results, choice.direction, 0, radius))
    losses = final_losses([curve], view.shows_worst, choice.statistic)[radius]
    members = {sweep.policies[least(losses.values[sweep.policies])]:
               sweep.name + " (best)" * (len(sweep.policies) > 1)
               for sweep in view.sweeps[:_MOST_POLICIES]}
    return members, "median" if losses.by_median else "mean"


def _policies(view: View) -> list[int]:
    results, wanted = view.results, view.choice.policies
    names = results.names("policy")
    if not wanted:
        return list(range(min(len(names), _MOST_POLICIES)))
    known = {sweep.name: sweep.policies for sweep in view.sweeps} | {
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
