"""Each panel shows the file's own numbers."""

from contextlib import ExitStack

import numpy as np
import pytest
from drawn import Draw, Run, assert_fits, edges_of, marks, slope_of, words_of
from numpy.testing import assert_allclose, assert_array_equal

from regretta.plotting.arguments import open_all
from regretta.plotting.layout import compose
from regretta.plotting.paper import paper_sections


def test_bands_reach_one_standard_error_and_exact_curves_have_none(draw: Draw) -> None:
    sketch = draw("identifiable", "loss")
    mean = sketch.file.bellman_loss_mean.values[:, 0, 0]
    stderr = sketch.file.bellman_loss_stderr.values[0, 0, 0]
    assert_array_equal([line.get_ydata() for line in marks(sketch.panel, "mean")], mean)
    band, = marks(sketch.panel, "band")
    assert_allclose(edges_of(band), [mean[0] - stderr, mean[0] + stderr])


@pytest.mark.parametrize("law, policy, scale", [("log", 0, np.log), ("sqrt", 1, np.sqrt)])
def test_a_straight_line_is_the_files_fit_for_the_policy_that_follows_it(
        draw: Draw, law: str, policy: int, scale: np.ufunc) -> None:
    sketch = draw("identifiable", law)
    file = sketch.file.isel(policy=policy).squeeze()
    means, = marks(sketch.panel, "mean")
    assert_allclose(means.get_data(), [scale(file.horizon), file.bellman_loss_mean])
    x, y = marks(sketch.panel, "fit")[0].get_data()
    assert_allclose(y, float(file[f"{law}_intercept"]) + float(file[f"{law}_slope"]) * x)


def test_the_predicted_slope_is_drawn_and_called_a_limit(draw: Draw) -> None:
    sketch = draw("identifiable", "log")
    line, = marks(sketch.panel, "prediction")
    assert slope_of(line) == pytest.approx(0.33118, abs=1e-5)
    assert "predicted limit of slope 0.331" in sketch.words


def test_the_local_slope_stands_against_its_limit(draw: Draw) -> None:
    sketch = draw("leapt", "slope")
    slopes, = marks(sketch.panel, "mean")
    assert_array_equal(slopes.get_ydata(), sketch.file.local_slope[0, 0, 0])
    assert_allclose(marks(sketch.panel, "prediction")[0].get_ydata(), 0.33118, atol=1e-5)


@pytest.mark.parametrize("panel", ["visible-error", "parameter-error", "gain-error", "epoch-loss"])
def test_epochs_are_those_of_the_learner_at_the_longest_horizon(draw: Draw, panel: str) -> None:
    sketch = draw("identifiable", panel)
    line, = marks(sketch.panel, "mean")
    assert_array_equal(line.get_xdata(), 32 * (2 ** np.arange(10) - 1))
    means = sketch.file[f"{panel.replace('-', '_')}_mean"]
    assert_array_equal(line.get_ydata(), means[0, 0, 0, -1])


def test_a_policy_that_leaves_the_invisible_part_alone_has_a_floor(draw: Draw) -> None:
    sketch = draw("sweep", "parameter-error", policy="fce")
    assert_allclose(marks(sketch.panel, "floor")[0].get_ydata(), 0.1)
    assert not marks(draw("sweep", "parameter-error", policy="ce").panel, "floor")


def test_differences_are_the_paired_ones(draw: Draw) -> None:
    sketch = draw("identifiable", "difference")
    file = sketch.file.isel(policy=1).squeeze()
    assert_allclose(edges_of(marks(sketch.panel, "band")[0])[1],
                    file.difference_mean + file.difference_stderr)


def test_directions_in_a_plane_go_by_their_angle(draw: Draw) -> None:
    sketch = draw("10,000 cells", "directions", policy="nominal", radius=0.3)
    angles, loss = marks(sketch.panel, "mean")[0].get_data()
    assert_allclose(angles, 3.6 * np.arange(100))
    assert angles[np.nanargmax(loss)] < 10
    assert np.nanmax(loss) == sketch.file.bellman_loss_mean[1, 0, :, -1].max()
    # Along nu the nominal gain is optimal.
    assert_allclose(marks(sketch.panel, "zero")[0].get_xdata(), [90, 270])


def test_curves_follow_the_worst_direction_unless_one_is_chosen(draw: Draw) -> None:
    for chosen in (None, 60):
        sketch = draw("10,000 cells", "loss", policy="fce", radius=0.3, direction=chosen)
        loss = sketch.file.bellman_loss_mean.values[0, 0]
        assert_array_equal(marks(sketch.panel, "mean")[0].get_ydata(),
                           loss[chosen or loss[:, -1].argmax()])


def test_worst_cases_are_the_cross_fitted_ones(draw: Draw) -> None:
    sketch = draw("10,000 cells", "worst", "policies", radius=0.1)
    worst = sketch.file.worst_case_mean.sel(radius=0.1).values
    by_horizon, side_by_side = (marks(axes, "mean") for axes in sketch.figure.axes)
    assert_array_equal([line.get_ydata() for line in by_horizon], worst)
    assert_array_equal([point.get_xdata()[0] for point in side_by_side], worst[:, -1])


def test_diagrams_sort_the_radii_and_share_one_scale(draw: Draw) -> None:
    sketch = draw("10,000 cells", "diagram")
    fce, nominal = (marks(axes, "heatmap")[0] for axes in sketch.figure.axes)
    assert_array_equal(fce.get_array().reshape(10, 5),
                       sketch.file.worst_case_mean[0].sortby("radius"))
    assert_fits(sketch.figure)
    assert fce.get_clim() == nominal.get_clim()
    assert_array_equal(marks(sketch.figure.axes[1], "zero")[0].get_ydata(), [0] * 5)
    horizons, rows = marks(sketch.figure.axes[0], "boundary")[0].get_data()
    row_of_a_tenth = 5
    assert np.interp(100, horizons, rows) == pytest.approx(row_of_a_tenth, abs=0.02)


def test_the_papers_figures_show_its_closed_forms(run: Run) -> None:
    with ExitStack() as stack:
        files = open_all([run("harmless"), run("identifiable"), run("harmful")], stack)
        figure = compose(paper_sections(files))
        harmful_loss = files[-1].read("bellman_loss_mean").ravel()
    paths, mixed, bars, log, sqrt, zero, _, full, _ = figure.axes
    flat, moving = marks(paths, "path")
    assert_allclose(flat.get_ydata(), 0.3)
    assert slope_of(moving) == pytest.approx(0.15, rel=0.05)
    h, leading = marks(mixed, "leading")[0].get_data()
    assert_allclose(leading, h**2 / 4, rtol=1e-4)
    assert marks(mixed, "interaction")[0].get_ydata()[0] == pytest.approx(leading[0], rel=0.01)
    assert_allclose([bar.get_height() for bar in bars.patches], [0, 0.15, 109 / 182], atol=1e-12)
    assert [line.get_label() for line in marks(log, "mean")] == ["FCE"]
    assert_array_equal(marks(sqrt, "mean")[0].get_ydata(), harmful_loss)
    assert_array_equal(marks(zero, "mean")[0].get_ydata(), [0] * 6)
    assert_allclose(marks(full, "floor")[0].get_ydata(), 0.6 / 16384**0.25)
    assert "invisible part of θ, 0.053" in words_of(full)
