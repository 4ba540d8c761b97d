"""Regret studies in adaptive LQR.

    import regretta

    results = regretta.run(regretta.example("identifiable"))
    print(regretta.summary(results))
    regretta.plot(results)

A study is the path of a study file, or a dict of the same shape whose values may be NumPy arrays.
Results are an xarray.Dataset. Subclass EpochPolicy or StepPolicy to try a policy of your own.
"""

# NumPy comes before the compiled module. In a conda environment it loads that environment's C++
# library, where the module might load the system's, which is too old for matplotlib.
import numpy as _numpy  # noqa: F401

from ._core import __version__
from .analysis import analyze
from .control import Regulator, cost, lqr, lyapunov
from .errors import InputError, Interrupted, StudyWarning
from .league import league
from .linearization import linearize
from .plotting import plot
from .policies import Action, Context, EpochData, EpochPolicy, StepPolicy
from .results import read, summary, table
from .running import run, trace
from .studies import example, examples, load

__all__ = [
    "Action",
    "Context",
    "EpochData",
    "EpochPolicy",
    "InputError",
    "Interrupted",
    "Regulator",
    "StepPolicy",
    "StudyWarning",
    "__version__",
    "analyze",
    "cost",
    "example",
    "examples",
    "league",
    "linearize",
    "load",
    "lqr",
    "lyapunov",
    "plot",
    "read",
    "run",
    "summary",
    "table",
    "trace",
]
