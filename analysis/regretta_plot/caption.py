"""The heading of a file's panels: what was run, and what a reader must know to trust them."""

from .results import Results
from .view import View

_REGIMES = {"bounded": "bounded", "logarithmic": "logarithmic", "sqrt": "√T"}
_LAWS = {"gaussian": "Gaussian", "laplace": "Laplace", "rademacher": "Rademacher",
         "student_t": "Student-t"}


def title_of(results: Results) -> str:
    return results.attribute("title") or results.path.stem


def note_of(view: View, has_curves: bool) -> str:
    results = view.results
    sentences = [sampling_of(results)]
    regime = _REGIMES.get(results.attribute("regime"))
    if regime:
        doubt = ", borderline" if int(results.attribute("borderline")) else ""
        sentences.append(f"Regime by the theorem: {regime}{doubt}.")
    decay = float(results.attribute("decay"))
    sentences.append(f"The truth shrinks as T^(−{decay:g})." if decay else "The truth is fixed.")
    if not view.shows_worst and results.size("direction") > 1:
        sentences.append(f"Direction {view.curves[0].direction}.")
    if not has_curves:
        return " ".join(sentences)
    if view.shows_worst:
        sentences.append(f"Curves follow the worst of {results.size('direction'):,} directions "
                         "at the longest horizon.")
    for plural, axis, shown in (("policies", "policy", {each.policy for each in view.curves}),
                                ("radii", "radius", {each.radius for each in view.curves})):
        if len(shown) < results.size(axis):
            sentences.append(f"Curves show {len(shown)} of {results.size(axis):,} {plural}.")
    return " ".join(sentences)


def sampling_of(results: Results) -> str:
    exact = results.read("exact").astype(bool)
    if exact.all():
        return "Every value is exact."
    done = int(results.read("trajectories")[~exact].min())
    count = f"{done:,} {'trajectory' if done == 1 else 'trajectories'}"
    if not int(results.attribute("complete")):
        count = f"UNFINISHED: {count} of {int(results.attribute('trajectories_requested')):,}"
    law = results.attribute("law")
    words = [count, f"{_LAWS.get(law, law)} noise"]
    if results.attribute("shard") != "0/1":
        words.append(f"shard {results.attribute('shard')} alone")
    if results.attribute("estimator") != "plain":
        words.append(f"{results.attribute('estimator')} estimator")
    return ", ".join(words) + ("; fixed gains are exact." if exact.any() else ".")
