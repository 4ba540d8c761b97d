"""The studies that are timed, in the plain form of the study file that the peers read too."""
import random
from pathlib import Path
from typing import Any

import tomli_w

Study = dict[str, Any]
Matrix = list[list[float]]

SWEEP = [2**k for k in range(9, 15)]


def identity(n: int, diagonal: float = 1.0, elsewhere: float = 0.0) -> Matrix:
    return [[diagonal if i == j else elsewhere for j in range(n)] for i in range(n)]


def with_fce(system: Study, noise: Matrix, direction: list[float], radius: float,
             horizons: list[int]) -> Study:
    # The peers invert the Gram matrix, so the first epoch has to be long enough for that.
    policy = {"kind": "fce", "first_epoch": max(32, 4 * len(noise)), "c_rho": 1.2 * radius,
              "rho_max": 0.45 * radius, "matrix_radius": 0.75}
    return {"system": system, "noise": {"W": noise}, "study": {"horizons": horizons},
            "truth": {"directions": [direction], "radius": radius, "decay": 0.25},
            "policy": [policy]}


def paper(horizons: list[int]) -> Study:
    """The identifiable family of section 6.4."""
    system = {"A": [[0.6, 0], [0, 0]], "B": [[1], [0]], "Q": [[0.82, 0], [0, 1]], "R": [[1]],
              "parameter": [{"A": [[1, 0], [0.5, 0]]}, {"A": [[0, 0], [0.3, 0]], "B": [[0], [1]]}]}
    return with_fce(system, identity(2, 0.2), [0.8, 0.6], 1.0, horizons)


def dense(states: int, horizon: int, parameters: int = 4) -> Study:
    """A random plant with half as many inputs as states, dense parameters and correlated noise."""
    inputs, draws = (states + 1) // 2, random.Random(1000 * states + parameters)

    def matrix(cols: int, scale: float) -> Matrix:
        return [[round(draws.gauss(0, scale), 4) for _ in range(cols)] for _ in range(states)]

    system = {"A": matrix(states, 0.9 / states**0.5), "B": matrix(inputs, 1),
              "Q": identity(states), "R": identity(inputs),
              "parameter": [{"A": matrix(states, 0.4 / states), "B": matrix(inputs, 0.4 / states)}
                            for _ in range(parameters)]}
    direction = [draws.gauss(0, 1) for _ in range(parameters)]
    return with_fce(system, identity(states, 0.25, 0.05), direction, 0.5, [horizon])


def unknown_entries(states: int, horizon: int) -> Study:
    """The same plant with every entry of A unknown."""
    study = dense(states, horizon)
    entries = [(i, j) for i in range(states) for j in range(states)]
    study["system"]["parameter"] = [
        {"A": [[int((i, j) == entry) for j in range(states)] for i in range(states)]}
        for entry in entries]
    study["truth"]["directions"] = [[(-1) ** (i * j) for i, j in entries]]
    return study


def laplacian(horizon: int) -> Study:
    """The plant of Dean et al. (2018), with all 18 entries unknown, under `ce`."""
    plant = [[1.01, 0.01, 0], [0.01, 1.01, 0.01], [0, 0.01, 1.01]]
    return {"system": {"A": plant, "B": identity(3), "Q": 10, "R": 1, "unknown": "AB"},
            "truth": {"directions": 1, "radius": 0, "decay": 0}, "study": {"horizons": [horizon]},
            "policy": [{"kind": "ce"}]}


def uncertain(states: int, horizon: int, policy: Study) -> Study:
    """A random plant with all of A and B unknown, whose truth is 5% off."""
    system = dense(states, horizon)["system"]
    del system["parameter"]
    truth = {key: [[0.95 * entry for entry in row] for row in system[key]] for key in "AB"}
    return {"system": system | {"unknown": "AB"}, "noise": {}, "truth": truth,
            "study": {"horizons": [horizon]}, "policy": [policy]}


def slow(horizon: int) -> Study:
    """A scalar plant whose optimal loop has its pole at 0.98."""
    return {"system": {"A": 0.995, "B": 0.1, "Q": 1, "R": 25, "unknown": "A"}, "noise": {},
            "truth": {"directions": 1, "radius": 0.04, "decay": 0.25},
            "study": {"horizons": [horizon]}}


def changed(base: Study, **tables: Any) -> Study:
    """With more keys in some tables, or with other policies."""
    return base | {name: keys if name == "policy" else base[name] | keys
                   for name, keys in tables.items()}


def with_each_feature(states: int, horizon: int) -> dict[str, Study]:
    """A plain study, and then that study with one feature at a time."""
    ce = {"kind": "ce", "growth": 2, "exploration_std": 0, "ridge": 100, "rho_max": 0.1}
    plain = changed(dense(states, horizon), truth={"radius": 0.05, "decay": 0}, policy=[ce])
    singular = identity(states, 0.25)
    singular[0][0] = 0
    theta, jump = {"theta": [0.025] * 4}, {"at": horizon // 3, "theta": [-0.025] * 4}
    drift = jump | {"at": horizon, "ramp": horizon - 1}
    with_std = [parameter | {"std": 0.025} for parameter in plain["system"]["parameter"]]
    every_64th = list(range(64, horizon + 1, 64))
    return {
        "`ce` on a timetable": plain,
        "Exploration": changed(plain, policy=[ce | {"exploration_std": 0.1}]),
        "A safeguard": changed(plain, policy=[ce | {"safeguard": {"state_norm": 9, "steps": 10}}]),
        "Forgetting": changed(plain, policy=[ce | {"forgetting": 0.9999}]),
        "A sweep of eight values": changed(plain, policy=[ce | {"ridge": list(range(101, 109))}]),
        "100 directions": changed(plain, truth={"directions": 100}),
        "Read at 256 horizons": changed(plain, study={"horizons": every_64th}),
        "The floor": changed(plain, study={"floor": True}),
        "A plant for each trajectory":
            changed(plain, system={"parameter": with_std}) | {"truth": {"draw": "prior"}},
        "One jump of the plant": plain | {"truth": theta | {"change": [jump]}},
        "A ramp throughout": plain | {"truth": theta | {"change": [drift]}},
        "A singular W": changed(plain, noise={"W": singular}),
        "Uniform noise": changed(plain, noise={"law": "uniform"}),
        "Student's t": changed(plain, noise={"law": "student_t", "degrees": 5})}


def write(study: Study, path: Path) -> Path:
    path.write_text(tomli_w.dumps(study))
    return path
