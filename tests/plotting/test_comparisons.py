"""The regret curves, sweeps and the league table show the results' own numbers."""

import numpy as np
import pytest
from drawn import assert_fits, edges_of, marks, words_of
from numpy.testing import assert_allclose, assert_array_equal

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


@pytest.fixture
def systems(draw):
    """The same two policies on two systems, where a heavy tail hides FCE's lead on the second."""
    light = draw("one horizon", "loss").file
    light.bellman_loss_mean.values.flat = [2, 8]
    light.bellman_loss_quantile.values[0] = 1.5
    heavy = light.copy(deep=True)
    heavy.bellman_loss_mean.values.flat = [1000, 3]
    return {"Light": light, "Heavy": heavy}


def test_the_league_table_has_medians_just_where_a_tail_is_heavy(systems):
    figure = plot(systems, "league")
    assert texts(figure, "column") == ["Light", "Heavy", "Overall"]
    assert texts(figure, "row") == ["fce", "nominal"]
    assert [float(text) for text in texts(figure, "score")] == [2, 8, 1.5, 3, 1, 2.83]
    assert texts(figure, "detail")[2:4] == ["mean 1,000", "exact mean"]
    assert [text.get_weight() for text in marks(figure.axes[0], "score")] == ["bold", "normal"] * 3
    assert_fits(figure)


def test_the_league_table_can_be_ranked_by_means(systems):
    assert texts(plot(systems, "league", statistic="mean"), "row") == ["nominal", "fce"]


def test_a_policy_that_missed_a_system_comes_last_and_says_so(systems):
    systems["Heavy"] = systems["Heavy"].sel(policy=["nominal"])
    figure = plot(systems, "league")
    assert texts(figure, "row") == ["nominal", "fce"] and "on 1 of 2" in words_of(figure)


def test_a_sweep_has_one_row_in_the_league_table(draw):
    sketch = draw("sweep", "league", statistic="median")
    scores = dict(zip(texts(sketch.figure, "row"), texts(sketch.figure, "score")))
    medians = sketch.file.bellman_loss_quantile[:9, 0, 0, -1].sel(quantile=0.5)
    assert set(scores) == {"ce (best)", "fce (best)", "nominal"}
    assert scores["ce (best)"] == number(float(medians.min()))
