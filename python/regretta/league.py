"""The league: policies on several systems, scored as multiples of the floor."""

import hashlib
import json
import re
import warnings
from collections.abc import Iterable, Mapping
from os import PathLike as OsPathLike
from pathlib import Path
from typing import Any

import numpy as np
import xarray

from . import _core
from .errors import InputError, StudyWarning
from .running import run
from .studies import PathLike, Study, checked, example, examples, load

Policy = Mapping[str, Any]

_HELD = ("nominal", "fixed")  # these take no warm-up

# The key that is tuned for each rival, and its grid, in the units of _System.units. Each grid
# starts where the rival is greedy, and ends past its best on the benchmark systems.
_GRIDS = {
    "ce": ("exploration_std", (0, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)),
    "thompson": ("scale", (0, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.55, 0.75, 1, 1.5)),
    "irlqr": ("g1", (0, 1e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)),
    "laglq": ("beta", (1e-4, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1, 2, 4)),
    "ofu": ("ellipsoid", (0, 1e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 10, 100)),
}


def league(policies: Policy | Iterable[Policy] | None = None,
           systems: Study | Iterable[Study] | Mapping[str, Study] | None = None,
           horizon: int = 100_000, trajectories: int | None = None,
           output: PathLike | None = None, threads: int | None = None, *,
           rivals: bool = False) -> xarray.Dataset:
    """Run policies on several systems, and score each as a multiple of the floor.

    Args:
        policies: The entries, each written as in a study. A sweep is one entry, which is tuned for
            each system. By default the shipped entries: `dual`, and its rivals untuned and tuned.
        systems: Names of benchmark systems, or studies, or a dict of studies by name. By default,
            all the benchmark systems. Every learner gets the first `warmup` of a study's policies.
        horizon: The horizon at which the losses are read.
        trajectories: By default, each study's own number.
        output: A folder, in which finished entries are kept. Only new or changed ones are run.
        threads: By default, all the cores. The scores do not depend on it.
        rivals: Whether the shipped entries join `policies`.

    Returns:
        `mean_ratio` and `median_ratio` by system and policy, their geometric means
        `overall_mean_ratio` and `overall_median_ratio`, each with `_stderr`, and the ranks.
        `summary`, `table` and `plot` take it.

    Raises:
        InputError: An entry is wrong, or a system has no floor.
    """
    own = _listed([] if policies is None else policies)
    fields = [_System(name, study, horizon, trajectories, threads)
              for name, study in _named(systems).items()]
    entries = [_by_name([*own, *(system.shipped() if rivals or policies is None else [])])
               for system in fields]
    for system, by_name in zip(fields, entries):  # a mistake should not wait for minutes of work
        checked(system.study | {"policy": [system.entered(each) for each in by_name.values()]})
    if output is not None:
        Path(output).mkdir(parents=True, exist_ok=True)

    runs = []
    for system, by_name in zip(fields, entries):
        for name, policy in by_name.items():
            with warnings.catch_warnings():
                # The shipped entries and the grids hold poor settings on purpose.
                if not any(policy is each for each in own) or _is_sweep(policy):
                    warnings.simplefilter("ignore", StudyWarning)
                runs.append((system.name, system.results(name, policy, output, threads)))
    return _core.league(runs)


class _System:
    def __init__(self, name: str, given: Mapping[str, Any], horizon: int, trajectories: int | None,
                 threads: int | None) -> None:
        self.name = name
        sampling = {key: value for key, value in given.get("study", {}).items()
                    if key in ("trajectories", "seed", "leap_after")}
        sampling |= {"horizons": [horizon], "floor": True, "keep_trajectories": True}
        if trajectories is not None:
            sampling["trajectories"] = trajectories
        self.study: dict[str, Any] = {**given, "title": name, "study": sampling, "policy": None}
        self.warmup: Any = next((each["warmup"] for each in _listed(given.get("policy") or [])
                                 if each.get("warmup") is not None), None)
        # One trajectory of a learner gives the floor and the resolved settings.
        single = {"study": sampling | {"trajectories": 1}, "policy": self.entered({"kind": "dual"})}
        with warnings.catch_warnings(action="ignore", category=StudyWarning):
            self.probe = run(self.study | single, threads=threads, progress=False)
        _core.league([(name, self.probe)])  # refuses a system without a floor

    def entered(self, policy: Policy) -> Policy:
        return policy if policy.get("kind") in _HELD else {**policy, "warmup": self.warmup}

    def units(self) -> dict[str, float]:
        """The size that each tuned key has by nature on this system."""
        settings = json.loads(self.probe.settings)
        W, R = np.array(settings["noise"]["W"]), np.array(settings["system"]["R"])
        J = float(self.probe.average_cost.mean())
        # LagLQ's ellipsoid has the radius beta/√penalty, and its penalty is 10,000.
        return {"exploration_std": (self.warmup or {}).get("exploration_std")
                or np.sqrt(0.2 * J / np.trace(R)),
                "scale": 1, "g1": J, "beta": 100 * np.sqrt(np.trace(W) / len(W)),
                "ellipsoid": np.trace(W) * (len(W) + len(R))}

    def shipped(self) -> list[Policy]:
        """Every rival is on the trigger. The optimistic ones need all of A and B to be unknown."""
        kinds = list(_GRIDS) if self.study["system"].get("unknown") == "AB" else ["ce", "thompson"]
        trigger, units = {"growth": "determinant"}, self.units()
        entries: list[Policy] = [
            {"kind": "dual"}, {"kind": "ce", "name": "greedy", "exploration_std": 0, **trigger}]
        for kind in kinds:
            key, grid = _GRIDS[kind]
            tuned = {key: [float(f"{step * units[key]:.2g}") for step in grid]}
            entries += [{"kind": kind, **trigger},
                        {"kind": kind, "name": f"{kind} tuned", **trigger, **tuned,
                         "g2": 0 if kind == "irlqr" else None}]
        return entries

    def results(self, name: str, policy: Policy, folder: PathLike | None,
                threads: int | None) -> xarray.Dataset:
        path = None if folder is None else Path(folder) / self._file_name(name)
        results = run(self.study | {"policy": self.entered(policy)}, path, threads, replace=True)
        # A held gain has no warm-up and so no floor, and a file may hold more trajectories than
        # are asked for now.
        results["loss_floor"].values[:] = self.probe.loss_floor.values
        return results.isel(trajectory=slice(self.study["study"].get("trajectories")))

    def _file_name(self, entry: str) -> str:
        """The digest gives another horizon or an edited system a file of its own."""
        settings = json.loads(self.probe.settings) | {"policy": entry, "title": self.name}
        digest = hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:8]
        words = [re.sub(r"[^A-Za-z0-9]+", "_", text)[:40] for text in (self.name, entry)]
        return f"{'-'.join(words)}-{digest}.h5"


def _listed(policies: Policy | Iterable[Policy]) -> list[Policy]:
    listed = [policies] if isinstance(policies, Mapping) else list(policies)
    for policy in listed:
        if not isinstance(policy, Mapping):
            raise InputError('A policy is a dict as in a study, such as {"kind": "dual"} or '
                             f'{{"kind": "custom", "custom": MyPolicy}}, and not {policy!r}.')
    return listed


def _is_sweep(policy: Policy) -> bool:
    return any(_is_sweep(value) if isinstance(value, Mapping)
               else key != "gain" and isinstance(value, list | tuple | range | np.ndarray)
               for key, value in policy.items())


def _by_name(policies: list[Policy]) -> dict[str, Policy]:
    if not policies:
        raise InputError("A league needs at least one policy.")
    named: dict[str, Policy] = {}
    for policy in policies:
        name = str(policy.get("name") or policy.get("kind"))
        if name in named:
            raise InputError(f'Two entries are called "{name}". Give one of them a `name`.')
        named[name] = policy
    return named


def _named(systems: Any) -> dict[str, Mapping[str, Any]]:
    if systems is None:
        systems = [Path(name).name for name in examples() if name.startswith("benchmarks/")]
    if isinstance(systems, Mapping) and "system" not in systems:
        return {str(name): _study(each) for name, each in systems.items()}
    named: dict[str, Mapping[str, Any]] = {}
    for each in [systems] if isinstance(systems, str | OsPathLike | Mapping) else systems:
        name = (each.get("title") or f"system {len(named) + 1}" if isinstance(each, Mapping)
                else Path(each).name.removesuffix(".toml"))
        if name in named:
            raise InputError(f'Two systems are called "{name}". Give them as a dict, by name.')
        named[name] = _study(each)
    return named


def _study(system: Study) -> Mapping[str, Any]:
    if isinstance(system, Mapping):
        return system
    return example(system) if isinstance(system, str) and not Path(system).suffix else load(system)
