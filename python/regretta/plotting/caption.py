"""The caption of a file's panels: what was run, and what a reader must know to trust them."""

import re

import numpy as np

from .results import Results
from .text import number, shortened
from .view import View

_REGIMES = {"bounded": "bounded", "logarithmic": "logarithmic", "sqrt": "√T"}
_LAWS = {"gaussian": "Gaussian", "laplace": "Laplace", "rademacher": "Rademacher",
         "student_t": "Student-t"}
_MOST_TERMS = 3
_MOST_WARNINGS = 6
_ROOM_FOR_WARNINGS = 500  # characters


def caption_of(view: View, has_curves: bool) -> str:
    results = view.results
    if results.is_trace:
        sentences = [_replay_of(view), *_omissions_of(view)]
    else:
        sentences = [sampling_of(results), _regimes_of(results), _truth_of(results),
                     results.attribute("prior_knowledge")]
        if not view.shows_worst and results.size("direction") > 1:
            sentences.append(_definition_of(results, view.curves[0].direction))
        if has_curves:
            sentences += [*_directions_of(view), *_omissions_of(view)]
    return " ".join(filter(None, sentences))


def sampling_of(results: Results) -> str:
    exact = results.read("exact").astype(bool)
    if exact.all():
        return "Every value is exact."
    done = int(results.read("trajectories")[~exact].min())
    count = f"{done:,} {'trajectory' if done == 1 else 'trajectories'}"
    if results.attribute("complete") == "0":
        count = f"Unfinished: {count}"
        if results.attribute("relative_stderr") == "nan":  # otherwise the count is only a cap
            count += f" of {int(results.attribute('trajectories_requested')):,}"
    words = [count]
    if law := results.attribute("law"):
        words.append(f"{_LAWS.get(law, law)} noise")
    if results.attribute("shard") not in ("", "0/1"):
        words.append(f"shard {results.attribute('shard')} alone")
    if results.attribute("estimator") not in ("", "plain"):
        words.append(f"{results.attribute('estimator')} estimator")
    return ", ".join(words) + ("; fixed gains are exact." if exact.any() else ".")


def warnings_of(results: Results) -> list[str]:
    """If they are long, only their first sentences."""
    stored = [line for name in ("result_warnings", "warnings")
              for line in results.attribute(name).splitlines() if line.strip()]
    shown = stored[:_MOST_WARNINGS]
    if sum(map(len, shown)) > _ROOM_FOR_WARNINGS:
        shown = [shortened(re.split(r"(?<=\.) (?=[A-Z])", line)[0], _ROOM_FOR_WARNINGS)
                 for line in shown]
    lines = [f"Warning: {line}" for line in shown]
    if shown != stored:
        lines.append(f"`regretta summary` gives all {len(stored)} warnings in full."
                     if len(stored) > 1 else "`regretta summary` gives the rest.")
    # Format 1 stores no warnings about the results.
    if not results.attribute("result_warnings") and results.holds("diverged"):
        if cells := int(np.count_nonzero(results.read("diverged"))):
            lines.append(f"Warning: Trajectories diverged in {cells:,} cell{'s' * (cells > 1)}.")
    return lines


def _regimes_of(results: Results) -> str:
    nominal, true = (_REGIMES.get(results.attribute(name)) for name in ("regime", "true_regime"))
    if nominal and results.attribute("borderline") == "1":
        nominal += " (borderline)"
    if nominal and results.attribute("truth_given") == "1":  # the regime is then the true plant's
        return f"The regime is {nominal} at the true plant."
    if nominal and nominal == true:
        return f"The regime is {nominal} at both the nominal and the true plant."
    parts = [f"{regime} at the {plant} plant"
             for regime, plant in ((nominal, "nominal"), (true, "true")) if regime]
    return f"The regime is {' and '.join(parts)}." if parts else ""


def _truth_of(results: Results) -> str:
    decay = float(results.attribute("decay") or 0)
    return (f"The true parameter shrinks as T^(−{decay:g})." if decay
            else results.attribute("true_plants"))


def _replay_of(view: View) -> str:
    attribute = view.results.attribute
    if not attribute("trajectory"):
        return ""
    under = view.curves[0].label if len(view.curves) == 1 else "each policy, on the same noise"
    plant = ""
    if (radius := float(attribute("radius") or 0)) > 0:
        plant = f" (radius {number(radius)}, direction {attribute('direction')})"
    return f"Trajectory {attribute('trajectory')} of seed {attribute('seed')}{plant} under {under}."


def _directions_of(view: View) -> list[str]:
    if not view.shows_worst:
        return []
    return [f"Curves follow the worst of {view.results.size('direction'):,} directions at the "
            "longest horizon.",
            *(_definition_of(view.results, direction)
              for direction in sorted({curve.direction for curve in view.curves}))]


def _omissions_of(view: View) -> list[str]:
    sentences = []
    policies = {curve.policy for curve in view.curves}
    if view.best_by:
        sentences.append(f"Each sweep is shown by its member with the least {view.best_by} loss.")
        policies.update(*(sweep.policies for sweep in view.sweeps if policies & {*sweep.policies}))
    for plural, axis, shown in (("policies", "policy", policies),
                                ("radii", "radius", {curve.radius for curve in view.curves})):
        if len(shown) < view.results.size(axis):
            sentences.append(f"Curves show {len(shown)} of {view.results.size(axis):,} {plural}.")
    return sentences


def _definition_of(results: Results, direction: int) -> str:
    """The direction in the parameters' names. Of a long sum, only the largest terms are written."""
    vector = results.read("direction_vector", direction=direction)
    names = results.names("parameter")
    terms = [index for index in np.argsort(-abs(vector), kind="stable")
             if abs(vector[index]) > 1e-12]
    text = ""
    for index in sorted(terms[:_MOST_TERMS]):
        weight = number(abs(vector[index]))
        text += (" − " if text else "−") if vector[index] < 0 else (" + " if text else "")
        text += ("" if weight == "1" else f"{weight} ") + shortened(names[index], 24)
    if len(terms) > _MOST_TERMS:
        text += f" + {len(terms) - _MOST_TERMS:,} more terms"
    return f"Direction {results.read('direction')[direction]} is {text or 0}."
