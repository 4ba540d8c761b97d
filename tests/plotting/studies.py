"""Small studies, by name: the text of each, and then its options for `regretta run`."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
AWKWARD_NAMES = ("_first", r"$\frac{ or $5")


def _paper(name: str) -> str:
    return (ROOT / "configs/paper" / f"{name}.toml").read_text(encoding="utf-8")


def _study(truth: str, sampling: str, *policies: str) -> str:
    family = _paper("identifiable").partition("[truth]")[0]
    tables = "".join(f"[[policy]]\n{policy}\n" for policy in policies)
    return f"{family}[truth]\n{truth}\n[study]\n{sampling}\n{tables}"


_FCE, _NOMINAL = 'kind = "fce"', 'kind = "nominal"'
_SHRINKING = "directions = [[0.8, 0.6]]\nradius = 1\ndecay = 0.25"
_FIXED = "theta = [0.1, 0.1]"
_SHORT = "horizons = { from = 64, to = 4096 }\ntrajectories = 64"
# Its parameters differ in effect by 15 orders of magnitude.
_UNSCALED = """
system = { A = [0.5, 0.5], B = [1, 1], Q = 1, R = 1, parameter = [
    { name = "soil coupling (W/K)", A = [1e-6, 0] }, { name = "leakage", A = [0, 1e9] }] }
truth = { theta = [2e5, 0] }
study = { horizons = [64, 128], trajectories = 16 }
policy = { kind = "nominal" }
"""

STUDIES: dict[str, tuple[str, ...]] = {
    "identifiable": (_paper("identifiable"), "--trajectories", "512"),
    "harmful": (_paper("harmful"),),
    "harmless": (_paper("harmless"),),
    "shard": (_paper("identifiable"), "--trajectories", "4096", "--shard", "1/2"),
    "leapt": (_study(_SHRINKING, "horizons = { from = 512, to = 1073741824, factor = 8 }\n"
                     "trajectories = 64\nleap_after = 4096", _FCE, _NOMINAL),),
    "diverged": (_study(_FIXED, _SHORT, _FCE, 'kind = "fixed"\ngain = [-0.6, 0]'),),
    "one horizon": (_study(_FIXED, "horizons = 1000\ntrajectories = 64", _FCE, _NOMINAL),),
    # No machine finishes a trajectory of this length, so the file is the same on all of them.
    "unfinished": (_study(_FIXED, "horizons = [1e13, 2e13]\ntrajectories = 64", _FCE, _NOMINAL),
                   "--time-limit", "0.1s"),
    "10,000 cells": (_study(
        "radius = [0.3, 0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.25]\n"
        "directions = 100\ndecay = 0", "horizons = { from = 32, to = 512 }\ntrajectories = 32",
        _FCE, _NOMINAL),),
    "time axis": (_study(_FIXED, "horizons = { from = 10, to = 2000, step = 10 }\n"
                         "trajectories = 64", _FCE, 'kind = "ce"\ngrowth = "determinant"',
                         _NOMINAL),),
    "sweep": (_study(_FIXED, "horizons = [256, 512]\ntrajectories = 32",
                     'kind = "ce"\nexploration_std = [1, 0.01, 0.1]\nfirst_epoch = [8, 16, 32]',
                     f"{_FCE}\nfirst_epoch = [8, 64]", _NOMINAL),),
    **{f"quantiles {levels}": (_study(
        _FIXED, "horizons = { from = 50, to = 300, step = 50 }\ntrajectories = 32\n"
        f"quantiles = {levels}", f"{_FCE}\nfirst_epoch = [8, 64]", _NOMINAL),)
       for levels in ([0.5], [0.25, 0.999])},
    "unscaled": (_UNSCALED,),
    "warned": (_study("theta = [3, 0]", "horizons = 4096\ntrajectories = 16", _FCE),),
    "many policies": (_study(_FIXED, _SHORT, *(
        f'kind = "fixed"\nname = "gain {k}"\ngain = [{k / 20}, 0]' for k in range(12))),),
    "names": (_study(_FIXED, _SHORT, *(f"{_FCE}\nname = '{name}'" for name in AWKWARD_NAMES))
              .replace('"mu"', "'_$mu^$'"),),
}
