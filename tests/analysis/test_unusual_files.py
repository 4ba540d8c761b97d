"""Every kind of file gets panels that suit it, and nothing in it is hidden or misdrawn."""

from itertools import pairwise

import numpy as np
import pytest
from drawn import Draw, marks
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.testing import assert_array_equal
from studies import AWKWARD_NAMES

from regretta_plot.style import styled

ERRORS = ["Visible parameter", "Full parameter", "Gain"]
FAMILY = ["Optimal gain", "Visible with invisible", "Sensitivity of the gain"]
LOSS, LOG, SQRT = "Growth of the loss", "Loss against ln T", "Loss against √T"


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("study, included, excluded", [
    ("identifiable", [LOSS, LOG, SQRT, "Policies", *ERRORS, *FAMILY], ["Local slope"]),
    ("harmful", [LOSS, SQRT], [LOG, "Policies", *ERRORS]),
    ("harmless", [LOSS], [LOG, SQRT]),
    ("leapt", ["Local slope"], []),
    ("diverged", [LOSS, "Policies"], []),
    ("one horizon", ["Policies", *ERRORS], [LOSS, LOG, SQRT]),
    ("unfinished", [LOSS, "Policies"], ERRORS),
    ("10,000 cells", ["Directions", "fce over r and T", "nominal over r and T"], FAMILY),
])
def test_the_panels_suit_the_file_and_fit_the_page(
        draw: Draw, study: str, included: list[str], excluded: list[str]) -> None:
    sketch = draw(study)
    assert set(included) <= set(sketch.titles)
    assert not set(excluded) & set(sketch.titles)
    with styled():
        renderer = FigureCanvasAgg(sketch.figure).get_renderer()
        ink, page = sketch.figure.get_tightbbox(renderer), sketch.figure.bbox_inches
        assert page.contains(*ink.min) and page.contains(*ink.max)
        for axes in sketch.figure.axes:
            ticks = [label.get_window_extent(renderer) for label in axes.get_xticklabels()]
            assert not any(left.overlaps(right) for left, right in pairwise(ticks))


def test_just_the_leapt_cells_are_hollow(draw: Draw) -> None:
    sketch = draw("leapt", "loss")
    hollow, = marks(sketch.panel, "leapt")
    assert_array_equal(hollow.get_xdata(), sketch.file.horizon[2:])
    assert "leapt (approximate)" in sketch.words
    assert "leapt (approximate)" not in draw("identifiable", "loss").words


def test_infinite_means_are_marked_at_the_edge(draw: Draw) -> None:
    sketch = draw("diverged", "loss", "policies")
    infinite = np.isinf(sketch.file.bellman_loss_mean.values[1, 0, 0])
    assert 0 < infinite.sum() < infinite.size
    assert_array_equal(marks(sketch.figure.axes[0], "diverged")[0].get_xdata(),
                       sketch.file.horizon[infinite])
    assert {"diverged (infinite mean)", "∞"} <= set(sketch.words)


def test_a_zero_loss_is_drawn_at_zero(draw: Draw) -> None:
    panel = draw("harmless", "loss").panel
    assert panel.get_yscale() == "linear"
    assert_array_equal(marks(panel, "mean")[0].get_ydata(), [0] * 6)


def test_a_lone_mean_gets_a_bar(draw: Draw) -> None:
    sketch = draw("one horizon", "loss")
    (_, low), (_, high) = marks(sketch.panel, "bar")[0].get_segments()[0]
    assert high - low == pytest.approx(4 * sketch.file.bellman_loss_stderr.values[0, 0, 0, 0])


@pytest.mark.parametrize("study, caveat", [
    ("unfinished", "UNFINISHED: 0 trajectories of 64"),
    ("shard", "shard 1/2 alone"),
    ("harmful", "Every value is exact."),
    ("many policies", "Curves show 7 of 9 policies."),
    ("10,000 cells", "Curves show 2 of 10 radii."),
])
def test_the_heading_says_what_the_curves_rest_on(draw: Draw, study: str, caveat: str) -> None:
    assert caveat in " ".join(text.get_text() for text in draw(study, "loss").figure.texts)


def test_names_stay_text(draw: Draw) -> None:
    sketch = draw("names", "loss", "gain-path")
    with styled():
        FigureCanvasAgg(sketch.figure).draw()  # either name with a $ is an error as mathematics
    assert {*AWKWARD_NAMES, "_$mu^$: visible"} <= set(sketch.words)
