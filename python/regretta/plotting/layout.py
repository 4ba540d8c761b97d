"""Placing drawings on a new figure. Lengths are in inches, so that type prints at its true size."""

# Older versions of matplotlib have no type hints.
# mypy: allow-subclassing-any

import io
import math
from collections.abc import Sequence
from itertools import count, groupby
from string import ascii_lowercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from .legend import Entries, add_inner_legend, add_legend, curve_entries, mark_entries
from .panels.heatmap import BAR_REACH
from .section import COLUMN_WIDTH, PAGE_WIDTH, Drawing, Section
from .style import font_size, grey, scaled
from .text import fitted, inches_across, keep_plain, width_of, wrapped

_LEFT, _RIGHT, _ABOVE, _BELOW = 0.56, 0.15, 0.24, 0.44
_BELOW_STRIP, _BAR_LABEL = 0.05, 0.08
_EDGE, _LINE = 0.08, 0.125
_FILL = 0.94  # the share of a line that text may take, as small type renders wider than measured
_WARNING_COLOUR = "#C2410C"


class _NotebookFigure(Figure):
    """A notebook shows a plain Figure as a picture only after pyplot has chosen a backend."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=2 * self.dpi)
        return image.getvalue(), {"width": round(self.bbox.width)}


def compose(sections: Sequence[Section], heading: bool = True) -> Figure:
    drawings = [drawing for section in sections for drawing in section.drawings]
    tiles = max(sum(each.shape == "tile" for each in section.drawings) for section in sections)
    columns = 2 if tiles == 4 else min(max(tiles, 1), 3)
    needed = max(each.least_width for each in drawings)
    width = COLUMN_WIDTH if columns == 1 and needed <= COLUMN_WIDTH else max(PAGE_WIDTH, needed)
    page = _Page(scaled(width), columns, lettered=len(drawings) > 1)
    for section in sections:
        if heading:
            page.add_heading(section)
        page.add_drawings(section)
    return page.finish()


class _Page:
    """Fills a figure from the top. Its height is known only at the end, because legends vary."""

    def __init__(self, width: float, columns: int, lettered: bool) -> None:
        # With a height of 1 until the end, a vertical share of the figure is a length in inches.
        self._figure = _NotebookFigure(figsize=(width, 1), layout="none")
        self._width = width
        self._columns = columns
        self._letters = map(_letter, count()) if lettered else None
        self._edge = self._depth = scaled(_EDGE)
        self._tops: dict[Axes, float] = {}
        self._from_top = (self._figure.dpi_scale_trans
                          + ScaledTranslation(0, 1, self._figure.transFigure))

    def add_heading(self, section: Section) -> None:
        room = self._width - 2 * self._edge
        if section.title:
            self._write(fitted(section.title, room, scaled(8.5), "bold"), size=scaled(8.5),
                        weight="bold")
            self._depth += scaled(0.04)
        paragraphs = [(section.caption, grey())]
        paragraphs += [(warning, _WARNING_COLOUR) for warning in section.warnings]
        for paragraph, colour in paragraphs:
            for line in wrapped(paragraph, _FILL * room, scaled(6.5)):
                self._write(line, size=scaled(6.5), color=colour)
        self._depth += scaled(0.02)

    def add_drawings(self, section: Section) -> None:
        rows = self._rows_of(section.drawings)
        panels = [[self._draw(drawing, column, max(each.height for each in row))
                   for column, drawing in enumerate(row)] for row in rows]
        flat = [axes for row in panels for axes in row]
        self._add_legend(curve_entries(section.curves, flat) + mark_entries(flat))
        self._make_room_for_ticks(flat)
        shapes = [row[0].shape for row in rows]
        for shape, following, row in zip(shapes, [*shapes[1:], None], panels):
            above, below = (0, 0.03) if shape == "table" else (_ABOVE, _BELOW)
            if shape == "strip":  # one above another, whatever the widths of their ticks
                row[0].yaxis.set_label_coords(2.4 * self._edge, 0.5, blended_transform_factory(
                    self._figure.dpi_scale_trans, row[0].transAxes))
            if shape == following == "strip":
                row[0].set_xlabel("")
                row[0].tick_params(labelbottom=False)
                below = _BELOW_STRIP
            self._tops |= dict.fromkeys(row, self._depth + scaled(above))
            self._depth += scaled(above + below) + row[0].get_position().height
        self._depth += self._edge

    def finish(self) -> Figure:
        height = self._depth - self._edge
        self._figure.set_figheight(height)
        for axes, top in self._tops.items():
            box = axes.get_position()
            axes.set_position((box.x0, 1 - (top + box.height) / height, box.width,
                               box.height / height))
        keep_plain(self._figure.findobj(Text))
        return self._figure

    def _rows_of(self, drawings: Sequence[Drawing]) -> list[list[Drawing]]:
        rows = []
        for shape, group in groupby(drawings, lambda drawing: drawing.shape):
            run, across = list(group), self._columns if shape == "tile" else 1
            rows += [run[first:first + across] for first in range(0, len(run), across)]
        return rows

    def _draw(self, drawing: Drawing, column: int, height: float) -> Axes:
        slot = self._width / (self._columns if drawing.shape == "tile" else 1)
        left, right = map(scaled, (_EDGE, _EDGE) if drawing.shape == "table" else (_LEFT, _RIGHT))
        axes = self._figure.add_axes(((column * slot + left) / self._width, 0,
                                      (slot - left - right) / self._width, scaled(height)))
        entries = drawing.draw(axes)
        if entries and drawing.shape == "strip":
            add_legend(axes, entries, loc="lower right", bbox_to_anchor=(1, 1), ncol=len(entries),
                       fontsize=scaled(6), frameon=False, borderaxespad=0, columnspacing=1,
                       handlelength=1.3)
        elif entries:
            add_inner_legend(axes, entries)
        for bar in axes.child_axes:
            self._narrow(axes, right=BAR_REACH * inches_across(axes) + _width_of_ticks(bar)
                         + scaled(_BAR_LABEL))
        if self._letters is not None and drawing.shape != "table":
            axes.annotate(next(self._letters), (0, 1), (scaled(-14), 6), xycoords="axes fraction",
                          textcoords="offset points", ha="right", size=scaled(8), weight="bold")
        return axes

    def _make_room_for_ticks(self, panels: Sequence[Axes]) -> None:
        """Widens a column's left margin if its tick labels are long."""
        columns: dict[float, list[Axes]] = {}
        for axes in panels:
            columns.setdefault(axes.get_position().x0, []).append(axes)
        for column in columns.values():
            widest = max(map(_width_of_ticks, column))
            for axes in column:
                self._narrow(axes, left=max(0, widest - scaled(_LEFT - 0.27)))

    def _narrow(self, axes: Axes, left: float = 0, right: float = 0) -> None:
        box = axes.get_position()
        axes.set_position((box.x0 + left / self._width, box.y0,
                           box.width - (left + right) / self._width, box.height))

    def _write(self, line: str, **look: Any) -> None:
        self._figure.text(self._edge, -self._depth, line, transform=self._from_top, va="top",
                          **look)
        self._depth += scaled(_LINE)

    def _add_legend(self, entries: Entries) -> None:
        if not entries:
            return
        size = font_size("legend.fontsize")
        room, handle = self._width - 2 * self._edge, 4 * size / 72
        entries = [(artist, fitted(label, room - handle, size)) for artist, label in entries]
        widths = [width_of(label, size) + handle for _, label in entries]
        # matplotlib fills one column after another, and gives the first ones the spare entries.
        columns = max((columns for columns in range(1, len(entries) + 1)
                       if sum(map(max, np.array_split(widths, columns))) <= _FILL * room),
                      default=1)
        rows = math.ceil(len(entries) / columns)
        add_legend(self._figure, entries, loc="upper left", ncol=columns,
                   bbox_to_anchor=(self._edge, -self._depth), bbox_transform=self._from_top,
                   frameon=False, borderpad=0, borderaxespad=0.2, labelspacing=0.3, handlelength=2,
                   handletextpad=0.5, columnspacing=1.5)
        self._depth += rows * 1.42 * size / 72 + scaled(0.03)


def _width_of_ticks(axes: Axes) -> float:
    labels = axes.yaxis.get_major_formatter().format_ticks(list(axes.get_yticks()))
    return max((width_of(label, font_size("ytick.labelsize")) for label in labels), default=0)


def _letter(index: int) -> str:
    laps, position = divmod(index, len(ascii_lowercase))
    return ascii_lowercase[position] + (str(laps + 1) if laps else "")
