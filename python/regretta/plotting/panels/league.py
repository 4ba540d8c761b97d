"""The league table: every policy's loss on each of several systems."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from ...errors import InputError
from ..caption import sampling_of, warnings_of
from ..losses import HEAVY_TAIL, Losses, least
from ..results import Results
from ..section import Drawing, Section, page_width
from ..style import colour, grey, line_width, scaled, tint
from ..sweeps import sweeps_of
from ..text import (fitted, horizon_text, inches_across, number, on_two_lines, width_of, with_error,
                    wrapped)
from ..view import Choice, Curve, View, view_of

# The shading of a cell fades out at this many times the best loss.
_FADED = 4

# In inches, at Regretta's own type size.
_HEADER, _ROW, _NOTE_LINE, _COLUMN, _MOST_FOR_NAMES = 0.46, 0.26, 0.115, 0.62, 1.4


@dataclass(frozen=True)
class Score:
    value: float
    text: str
    detail: str


@dataclass(frozen=True)
class Column:
    title: str
    subtitle: str
    scores: dict[str, Score]  # by the name of the row
    has_medians: bool

    def ratio(self, row: str) -> float:
        """To the best loss in the column. It is NaN if the policy has no value here."""
        if row not in self.scores:
            return math.nan
        values = np.array([score.value for score in self.scores.values()])
        value, best = self.scores[row].value, float(values[least(values)])
        if not math.isfinite(value):
            return value
        return 1.0 if value == best else value / best if best > 0 else math.inf


def section_of(sources: Sequence[Results], choice: Choice) -> Section:
    columns = [column for results in sources for column in _columns_of(results, choice)]
    rows = list(dict.fromkeys(row for column in columns for row in column.scores))
    known = {name for results in sources for name in _names_in(results)}
    for name in choice.policies:
        if name not in known:
            raise InputError(f"None of the results has a policy {name!r}.")
    rows.sort(key=lambda row: (-len(_ratios(columns, row)), _overall(columns, row)))
    names = min(max(width_of(row, 7) for row in ["policy", *rows]) + 0.12, _MOST_FOR_NAMES)
    width = names + _COLUMN * (len(columns) + (len(columns) > 1)) + 0.16
    note = _note(columns, choice)
    lines = len(wrapped(note, page_width(width) - 0.3, 6))
    drawing = Drawing(partial(_draw, columns=columns, rows=rows, names=names, note=note), "table",
                      _HEADER + _ROW * len(rows) + _NOTE_LINE * lines + 0.08, width)
    return Section("League table", _caption(sources, choice), [drawing],
                   warnings=_warnings(sources))


def _names_in(results: Results) -> list[str]:
    return [*results.names("policy"), *(sweep.name for sweep in sweeps_of(results))]


def _columns_of(results: Results, choice: Choice) -> list[Column]:
    """One for each chosen radius. A sweep has one row, unless its members are asked for."""
    wanted = [name for name in choice.policies or results.names("policy")
              if name in _names_in(results)]
    if not wanted:
        return []
    radii = choice.radii or [results.read("radius").max()]
    return [_column(view_of(results, replace(choice, policies=wanted, radii=[radius])), choice)
            for radius in radii]


def _column(view: View, choice: Choice) -> Column:
    results = view.results
    losses = view.final_losses(view.curves[0])
    by_median = losses.need_medians(choice.statistic)
    scores = {curve.policy: _score(curve, losses, by_median) for curve in view.curves}
    names = results.names("policy")
    rows = {}
    for sweep in view.sweeps:
        members = [policy for policy in sweep.policies if policy in scores]
        if len(members) > 1 and not any(names[policy] in choice.policies for policy in members):
            best = members[least(np.array([scores[policy].value for policy in members]))]
            rows[f"{sweep.name} (best)"] = scores[best]
        else:
            rows |= {names[policy]: scores[policy] for policy in members}
    subtitle = f"{'median' if by_median else 'mean'}\nT = {horizon_text(view.horizons[-1])}"
    title = results.title or "results"
    if results.size("radius") > 1:
        title += f", r = {view.curves[0].read('radius'):.3g}"
    return Column(title, subtitle, rows, by_median)


def _score(curve: Curve, losses: Losses, by_median: bool) -> Score:
    mean, stderr, median = (float(each[curve.policy])
                            for each in (losses.mean, losses.stderr, losses.median))
    if by_median and not math.isnan(median):
        diverged = int(curve.read("diverged", horizon=-1))
        return Score(median, number(median),
                     f"{diverged:,} diverged" if diverged else f"mean {number(mean)}")
    if math.isnan(mean):
        return Score(mean, "–", "not run yet")
    text, _, error = with_error(mean, stderr).partition(" ")
    if curve.read("exact", horizon=-1):
        return Score(mean, text, "exact mean" if by_median else "exact")
    return Score(mean, text, "diverged" if math.isinf(mean) else f"{'mean ' * by_median}{error}")


def _ratios(columns: Sequence[Column], row: str) -> list[float]:
    """In the columns where the row has a value."""
    return [ratio for column in columns if not math.isnan(ratio := column.ratio(row))]


def _overall(columns: Sequence[Column], row: str) -> float:
    ratios = _ratios(columns, row)
    return math.exp(sum(map(math.log, ratios)) / len(ratios)) if ratios else math.nan


def _note(columns: Sequence[Column], choice: Choice) -> str:
    sentences = ["Bellman loss at the horizon T. The best in each column is bold, and the shading "
                 f"fades out at {_FADED} times the best."]
    if any("±" in score.detail for column in columns for score in column.scores.values()):
        sentences.append("± is one standard error.")
    if choice.statistic is None and any(column.has_medians for column in columns):
        sentences.append("A column has medians if some policy's mean is more than "
                         f"{HEAVY_TAIL} times its median.")
    if len(columns) > 1:
        sentences.append("Overall is the geometric mean of the ratios to the best.")
    return " ".join(sentences)


def _caption(sources: Sequence[Results], choice: Choice) -> str:
    """Says once what all the files share, and names the files otherwise."""
    sentences = []
    for descriptions in zip(*([sampling_of(results), _directions_of(results, choice),
                               results.attribute("prior_knowledge")] for results in sources)):
        titles: dict[str, list[str]] = {}
        for results, description in zip(sources, descriptions):
            titles.setdefault(description, []).append(results.title)
        sentences += [sentence if len(titles) == 1 else f"{', '.join(names)}: {sentence}"
                      for sentence, names in titles.items() if sentence]
    return " ".join(sentences)


def _directions_of(results: Results, choice: Choice) -> str:
    count = results.size("direction")
    if count == 1:
        return ""
    if choice.direction is not None:
        return f"Each loss is that of direction {choice.direction}."
    return f"Each loss is the worst of {count:,} directions."


def _warnings(sources: Sequence[Results]) -> list[str]:
    if len(sources) == 1:
        return warnings_of(sources[0])
    titles = [results.title for results in sources if warnings_of(results)]
    which = "each of these studies" if len(titles) == len(sources) else ", ".join(titles)
    return [f"`regretta summary` gives warnings for {which}."] if titles else []


def _overall_score(columns: Sequence[Column], row: str) -> Score:
    value, count = _overall(columns, row), len(_ratios(columns, row))
    text = "–" if count == 0 else f"{value:.2f}" if value < 10 else number(value)
    return Score(value, text, f"on {count} of {len(columns)}" * (0 < count < len(columns)))


def _draw(axes: Axes, columns: Sequence[Column], rows: Sequence[str], names: float,
          note: str) -> None:
    """The coordinates are inches at Regretta's own type size, from the top left."""
    slots = len(columns) + (len(columns) > 1)
    bottom = _HEADER + _ROW * len(rows)
    # On small axes the type shrinks, so that the table still fits.
    unit = min(scaled(1), inches_across(axes) / (names + _COLUMN * slots),
               axes.bbox.height / axes.figure.dpi / (bottom + _NOTE_LINE))
    width = inches_across(axes) / unit
    step = (width - names) / slots
    lines = wrapped(note, width - 0.05, 6)
    axes.set(xlim=(0, width), ylim=(bottom + _NOTE_LINE * len(lines) + 0.08, 0), xticks=[],
             yticks=[], frame_on=False)

    def write(x: float, y: float, text: str, size: float, ha: str = "center", **look: Any) -> None:
        axes.text(x, y, text, size=unit * size, ha=ha, va="center", **look)

    def write_header(slot: int, title: str, subtitle: str) -> None:
        x = names + step * (slot + 0.5)
        write(x, 0.14, on_two_lines(title, step - 0.04, 6.5), 6.5, gid="column")
        write(x, 0.35, subtitle, 5.5, color=grey())

    def write_score(slot: int, top: float, score: Score, best: bool) -> None:
        x = names + step * (slot + 0.5)
        write(x, top + (0.09 if score.detail else _ROW / 2), score.text, 7, gid="score",
              weight="bold" if best else "normal")
        write(x, top + 0.195, score.detail, 5.2, color=grey(), gid="detail")

    tops = {row: _HEADER + _ROW * index for index, row in enumerate(rows)}
    for row, top in tops.items():
        write(0.03, top + _ROW / 2, fitted(row, names - 0.06, 7), 7, "left", gid="row")
    for slot, column in enumerate(columns):
        write_header(slot, column.title, column.subtitle)
        for row, top in tops.items():
            ratio = column.ratio(row)
            write_score(slot, top, column.scores.get(row, Score(math.nan, "–", "")), ratio == 1)
            if ratio < _FADED:
                shade = tint(colour(0), 0.3 * (1 - math.log(ratio, _FADED)) ** 2)
                axes.add_patch(Rectangle((names + step * slot + 0.015, top + 0.012), step - 0.03,
                                         _ROW - 0.024, facecolor=shade, linewidth=0))
    if slots > len(columns):
        write_header(len(columns), "Overall", "ratio to\nthe best")
        for row, top in tops.items():
            score = _overall_score(columns, row)
            write_score(len(columns), top, score, row == rows[0] and score.value < math.inf)
    axes.hlines([0, _HEADER, bottom], 0, width, color=grey(1), clip_on=False,
                linewidths=[line_width(factor) for factor in (0.7, 0.4, 0.7)])
    for index, line in enumerate(lines):
        write(0, bottom + 0.11 + _NOTE_LINE * index, line, 6, "left", color=grey())
