"""What theory says of a family of plants, before any simulation."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import real_array
from .studies import Study, checked


def analyze(study: Study, at: ArrayLike | None = None) -> dict[str, Any]:
    """Say whether a family's regret is bounded, logarithmic or √T, and why.

    Args:
        study: A path or a dict. Only its [system] is needed.
        at: The parameters θ of the plant to analyze; by default the nominal plant, or the true one
            if the study has no model.

    Returns:
        The fields of `regretta analyze --json`, such as "regime", "K" and "invisible_basis", with
        arrays for its lists of numbers.

    Raises:
        InputError: The study has mistakes, or there is no optimal gain at `at`.
    """
    theta = None if at is None else np.ravel(real_array("at", at))
    report: dict[str, Any] = json.loads(
        checked(study, system_only=True).analyze(theta),
        object_hook=lambda fields: {name: _numeric(value) for name, value in fields.items()})
    for name in ("invisible_basis", "redundant_basis"):  # JSON's [] has lost its second axis
        if report[name] is not None and len(report[name]) == 0:
            report[name] = np.empty((0, len(report["parameters"])))
    return report


def _numeric(value: Any) -> Any:
    if isinstance(value, list) and not any(isinstance(each, str | dict) for each in value):
        return np.array(value, dtype=float)
    return value
