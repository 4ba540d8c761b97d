"""Every kind of file gets panels that suit it, and nothing in it is hidden or misdrawn."""

import numpy as np
import pytest
from drawn import Draw, Sketch, assert_fits, marks
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.testing import assert_array_equal
from studies import AWKWARD_NAMES

from regretta.plotting import plot
from regretta.plotting.text import number

ERRORS = ["Visible error", "Parameter error", "Gain error"]
FAMILY = ["Optimal gain", "Sensitivity of the gain"]
LOSS, LOG, SQRT = "Growth of the loss", "Loss against ln T", "Loss against √T"


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("study, included, excluded", [
    ("identifiable", [LOSS, LOG, SQRT, "Policies", *ERRORS, *FAMILY], ["Local slope"]),
    ("harmful", [LOSS, SQRT], [LOG, "Policies", *ERRORS]),
    ("harmless", [LOSS], [LOG, SQRT]),
    ("leapt", ["Local slope"], []),
    ("diverged", [LOSS, "Policies"], []),
    ("unscaled", FAMILY, ERRORS),
    ("one horizon", ["Policies", *ERRORS], [LOSS, LOG, SQRT]),
    ("unfinished", [LOSS, "Policies"], ERRORS),
    ("10,000 cells", ["Directions", "fce over r and T", "nominal over r and T"], FAMILY),
])
def test_the_panels_suit_the_file_and_fit_the_page(
        draw: Draw, study: str, included: list[str], excluded: list[str]) -> None:
    sketch = draw(study)
    assert set(included) <= set(sketch.titles)
    assert not set(excluded) & set(sketch.titles)
    assert_fits(sketch.figure)


def test_just_the_leapt_cells_are_hollow(draw: Draw) -> None:
    sketch = draw("leapt", "loss")
    hollow, = marks(sketch.panel, "leapt")
    assert_array_equal(hollow.get_xdata(), sketch.file.horizon[2:])
    assert "may use leaping (approximate)" in sketch.words
    assert "may use leaping (approximate)" not in draw("identifiable", "loss").words


def test_infinite_means_are_marked_at_the_edge(draw: Draw) -> None:
    sketch = draw("diverged", "loss", "policies")
    infinite = np.isinf(sketch.file.bellman_loss_mean.values[1, 0, 0])
    assert 0 < infinite.sum() < infinite.size
    assert_array_equal(marks(sketch.figure.axes[0], "diverged")[0].get_xdata(),
                       sketch.file.horizon[infinite])
    assert {"diverged", "∞"} <= set(sketch.words)


def test_a_zero_loss_is_drawn_at_zero(draw: Draw) -> None:
    panel = draw("harmless", "loss").panel
    assert panel.get_yscale() == "linear"
    assert_array_equal(marks(panel, "mean")[0].get_ydata(), [0] * 6)


def test_a_lone_mean_gets_a_bar(draw: Draw) -> None:
    sketch = draw("one horizon", "loss")
    (_, low), (_, high) = marks(sketch.panel, "band-bar")[0].get_segments()[0]
    assert high - low == pytest.approx(2 * sketch.file.bellman_loss_stderr.values[0, 0, 0, 0])


@pytest.mark.parametrize("study, caveat", [
    ("unfinished", "Unfinished: 0 trajectories of 64"),
    ("shard", "shard 1/2 alone"),
    ("harmful", "Every value is exact."),
    ("many policies", "Curves show 10 of 12 policies."),
    ("10,000 cells", "Curves show 2 of 10 radii."),
])
def test_the_heading_says_what_the_curves_rest_on(draw: Draw, study: str, caveat: str) -> None:
    assert caveat in draw(study, "loss").heading


def test_a_run_for_a_precision_does_not_quote_its_cap(draw: Draw) -> None:
    results = draw("unfinished", "loss").file.assign_attrs(relative_stderr=0.01,
                                                           trajectories_requested=2**50)
    assert "Unfinished: 0 trajectories," in Sketch(plot(results, "loss"), results).heading


def test_the_heading_tells_of_warnings_and_divergence(draw: Draw) -> None:
    sketch = draw("warned", "loss")
    assert f"Warning: {sketch.file.warnings[:40]}" in sketch.heading
    assert "diverged" in sketch.heading
    assert "Warning" not in draw("harmless", "loss").heading


@pytest.mark.parametrize("regime, sentence", [
    ("logarithmic", "The regime is logarithmic at both the nominal and the true plant."),
    ("sqrt", "The regime is logarithmic at the nominal plant and √T at the true plant.")])
def test_the_heading_gives_both_regimes_and_what_is_stored(draw, regime, sentence):
    results = draw("one horizon", "loss").file.assign_attrs(
        true_regime=regime, prior_knowledge="They knew $A$.", warnings="Of the plan.",
        result_warnings="Of the results. " + "Advice follows. " * 40)
    heading = Sketch(plot(results, "loss"), results).heading
    assert f"{sentence} They knew $A$. Warning: Of the results. Warning: Of the plan." in heading


def test_the_regime_of_a_plant_given_as_matrices_is_not_called_nominal(draw):
    results = draw("harmful", "loss").file.assign_attrs(truth_given=1)
    assert "The regime is √T at the true plant." in Sketch(plot(results, "loss"), results).heading


def test_the_heading_defines_each_direction_that_is_named(draw: Draw) -> None:
    chosen = draw("10,000 cells", "loss", direction=60)
    assert "Direction 60 is −0.809 mu − 0.588 nu." in chosen.heading
    worst = draw("10,000 cells", "loss")
    named = {word.rpartition(" ")[2] for word in worst.words if ", direction " in word}
    assert named and all(f"Direction {index} is " in worst.heading for index in named)


def test_a_small_sensitivity_is_not_called_zero(draw: Draw) -> None:
    sketch = draw("unscaled", "sensitivity")
    small, large = sketch.file.gain_sensitivity.values
    assert 0 < small < 1e-12 * large
    assert [text.get_text() for text in sketch.panel.texts] == [number(small), number(large)]
    assert draw("identifiable", "sensitivity").panel.texts[1].get_text() == "0"


def test_names_that_fit_are_whole(draw: Draw) -> None:
    words = draw("unscaled", "gain-path", "sensitivity").words
    assert {"soil coupling (W/K): visible", "soil coupling (W/K)\nvisible"} <= set(words)


def test_names_stay_text(draw: Draw) -> None:
    sketch = draw("names", "loss", "gain-path")
    FigureCanvasAgg(sketch.figure).draw()  # either name with a $ is an error as mathematics
    assert {*AWKWARD_NAMES, "_$mu^$: visible"} <= set(sketch.words)


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
def test_results_with_no_finite_value_are_drawn(draw):
    sketch = draw("warned", "regret", "loss", "policies", statistic="mean")
    assert "diverged" in sketch.words
    assert_fits(sketch.figure)
