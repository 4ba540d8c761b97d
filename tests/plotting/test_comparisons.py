"""The regret curves, sweeps and the league table show the results' own numbers."""

import numpy as np
import pytest
from drawn import assert_fits, edges_of, marks
from numpy.testing import assert_allclose, assert_array_equal

import regretta
from regretta.plotting import plot
from regretta.plotting.text import number


def texts(figure, gid):
    return [text.get_text() for text in marks(figure.axes[0], gid)]


def test_a_time_axis_shows_the_median_regret_between_its_quartiles(draw):
    sketch = draw("time axis")
    assert sketch.titles[0] == "Median regret"
    panel = sketch.figure.axes[0]
    quantiles = sketch.file.realized_regret_quantile[0, 0, 0]
    assert_array_equal(marks(panel, "median")[0].get_data(),
                       [sketch.file.horizon, quantiles.sel(quantile=0.5)])
    assert_allclose(edges_of(marks(panel, "quartiles")[0]), quantiles.sel(quantile=[0.25, 0.75]).T)
    assert panel.get_xscale() == "linear"
    assert_fits(sketch.figure)


def test_an_exact_regret_among_medians_is_called_a_mean(draw):
    sketch = draw("time axis", "regret")
    line, = marks(sketch.panel, "lone-mean")
    assert line.get_label() == "nominal"
    assert_allclose(line.get_ydata(), sketch.file.cost_regret_mean.sel(policy="nominal").squeeze())
    assert "mean (no median is known)" in sketch.words


def test_the_mean_regret_has_one_standard_error(draw):
    sketch = draw("time axis", "regret", statistic="mean")
    cells = sketch.file.isel(policy=0).squeeze()
    assert sketch.titles == ["Mean regret"]
    assert_allclose(edges_of(marks(sketch.panel, "band")[0])[1],
                    cells.realized_regret_mean + cells.realized_regret_stderr)


def test_an_unstable_policy_does_not_flatten_the_regret_of_the_others(draw):
    sketch = draw("diverged", "regret", statistic="mean")
    assert sketch.panel.get_ylim()[1] < 1e3
    assert "goes off the scale" in sketch.words


def test_a_nearly_optimal_gain_does_not_push_the_learner_off_the_scale(draw):
    results = draw("one horizon", "loss").file
    results.realized_regret_mean.values.flat = [50, 1e-3]
    assert plot(results, "regret", statistic="mean").axes[0].get_ylim()[1] > 50


def test_an_infinite_quartile_runs_off_the_top_and_leaves_the_median_legible(draw):
    results = draw("time axis", "loss").file.sel(policy=["fce"])
    results.realized_regret_quantile.loc[{"quantile": 0.75}] = np.inf
    panel, = plot(results, "regret").axes
    assert panel.get_ylim()[1] < min(edges_of(marks(panel, "quartiles")[0])[1]) < 1e5


def test_a_learner_without_epochs_has_its_errors_drawn_by_horizon(draw):
    sketch = draw("time axis", "gain-error")
    assert_array_equal([line.get_ydata() for line in marks(sketch.panel, "mean")],
                       sketch.file.final_gain_error_mean[:2, 0, 0])
    assert draw("time axis", "gain-error", policy="fce").titles == ["Gain error"]


def test_a_sweep_passes_through_its_best_member_and_rivals_are_levels(draw):
    sketch = draw("sweep", "sweep", key="exploration_std", statistic="mean")
    last = sketch.file.isel(horizon=-1).squeeze()
    members = last.isel(policy=(last.policy_base == "ce").values)
    best = members.isel(policy=int(np.argmin(members.bellman_loss_mean.values)))
    along = members.isel(policy=(members.policy_first_epoch == best.policy_first_epoch).values)
    along = along.sortby("policy_exploration_std")
    line, = marks(sketch.panel, "mean")
    assert_array_equal(line.get_data(), [along.policy_exploration_std, along.bellman_loss_mean])
    assert sketch.panel.get_xscale() == "log" and len(marks(sketch.panel, "others")) == 2
    levels = {level.get_label(): level.get_ydata()[0] for level in marks(sketch.panel, "level")}
    assert levels["nominal"] == last.bellman_loss_mean.sel(policy="nominal")


def test_a_sweep_with_a_heavy_tail_shows_medians(draw):
    results = draw("sweep", "loss").file
    results.bellman_loss_mean[9] = np.inf
    panel, = plot(results, "sweep", policy="fce").axes
    medians = results.bellman_loss_quantile[9:11, 0, 0, -1].sel(quantile=0.5)
    assert_array_equal(marks(panel, "median")[0].get_ydata(), medians)
    assert panel.get_ylabel() == "median Bellman loss"


def test_the_loss_and_the_policies_show_medians_on_request(draw):
    sketch = draw("identifiable", "loss", "policies", statistic="median")
    medians = sketch.file.bellman_loss_quantile[0, 0, 0].sel(quantile=0.5).values
    assert_array_equal(marks(sketch.figure.axes[0], "median")[0].get_ydata(), medians)
    assert {number(medians[-1]), "mean 15.6", "median Bellman loss"} <= set(sketch.words)


def test_two_policies_that_sweep_a_key_share_its_panel(draw):
    sketch = draw("sweep", "sweep", key="first_epoch", statistic="mean")
    assert len(marks(sketch.panel, "mean")) == 2


def test_a_swept_zero_or_infinity_has_a_place_on_the_axis(draw):
    results = draw("sweep", "loss").file
    values = results.policy_exploration_std
    results["policy_exploration_std"] = values.where(values != 0.01, 0).where(values != 1, np.inf)
    panel, = plot(results, "sweep", key="exploration_std").axes
    assert [label.get_text() for label in panel.get_xticklabels()] == ["0", "0.1", "∞"]


def test_the_other_panels_show_each_sweep_by_its_best_member(draw):
    sketch = draw("sweep", statistic="mean")
    assert sketch.titles[:4] == ["Sweep", "Sweep", "ce (★ best)", "Growth of the loss"]
    best = sketch.file.bellman_loss_mean[:, 0, 0, -1].groupby(sketch.file.policy_base).min()
    assert sorted(line.get_ydata()[-1] for line in marks(sketch.figure.axes[3], "mean")) == sorted(
        best.values)
    assert "its member with the least mean loss" in sketch.heading
    assert_fits(sketch.figure)
    assert len(marks(draw("sweep", "loss", policy="ce").panel, "mean")) == 9


@pytest.mark.filterwarnings("ignore::regretta.StudyWarning")
def test_the_league_table_shows_the_leagues_own_numbers_from_the_best_down(tmp_path):
    entries = [{"kind": "fixed", "name": "$wild$", "gain": -np.eye(3)}, {"kind": "nominal"},
               {"kind": "dual"}]
    league = regretta.league(entries, "laplacian", 2000, 64, tmp_path)
    figure = plot(league, statistic="median")
    assert texts(figure, "column") == ["dual", "nominal", "$wild$"]
    assert texts(figure, "row") == ["overall, mean", "overall, median", "laplacian"]
    assert texts(figure, "score")[6::2] == [f"{league.median_ratio.values[0, 2]:.2f}", "∞"]
    assert [text.get_weight() for text in marks(figure.axes[0], "score")][:2] == ["bold", "normal"]
    assert_fits(figure)
    files = plot(sorted(tmp_path.glob("*.h5")), "league", statistic="median")
    assert texts(files, "score") == texts(figure, "score")


def test_the_league_table_needs_the_floor(draw):
    with pytest.raises(regretta.InputError, match="Add floor = true"):
        draw("sweep", "league")
