"""The panels of the excess cost and of recorded values, and figures under chosen quantiles."""

import numpy as np
import pytest
from drawn import assert_fits, marks
from numpy.testing import assert_array_equal

import regretta
from regretta.plotting import plot


def test_the_excess_cost_is_a_median_unless_the_mean_is_asked_for(draw):
    sketch = draw("time axis", "excess-cost")
    assert_array_equal([line.get_ydata() for line in marks(sketch.panel, "median")],
                       sketch.file.excess_cost_quantile.sel(quantile=0.5)[:, 0, 0])
    means = marks(draw("time axis", "excess-cost", statistic="mean").panel, "mean")
    assert_array_equal(means[0].get_ydata(), sketch.file.excess_cost_mean[0, 0, 0])


def test_an_unstable_gain_is_marked_on_the_edge(draw):
    assert marks(draw("diverged", "excess-cost").panel, "diverged")


def test_a_median_without_quartiles_has_no_band(draw):
    sketch = draw("quantiles [0.5]", statistic="median")
    assert "Median regret" in sketch.titles
    assert not any("quartiles" in word for word in sketch.words)


def test_without_the_median_every_panel_shows_means(draw):
    sketch = draw("quantiles [0.25, 0.999]")
    assert {"Mean regret", "Excess cost of the gain"} <= set(sketch.titles)
    assert not any("median" in word.lower() for word in sketch.words)


def test_each_recorded_value_has_a_panel_with_the_policies_that_have_it(run):
    results = regretta.read(run("time axis"))
    for name in ("gap", "gap_mean"):
        for suffix in ("mean", "stderr"):
            results[f"recorded_{name}_{suffix}"] = results[f"regret_{suffix}"].where(
                (results.policy == "ce") & (results.horizon > 100))
    figure = plot(results, ["recorded"])
    assert [axes.get_ylabel() for axes in figure.axes] == ["mean gap", "mean gap_mean"]
    line, = marks(figure.axes[0], "mean")
    assert_array_equal(line.get_ydata(), results.recorded_gap_mean[1, 0, 0])
    assert_fits(figure)
    with pytest.raises(regretta.InputError, match="a policy that records values"):
        plot(results, ["recorded"], policy="fce")


def test_a_trace_shows_a_recorded_value_under_the_other_signals(run):
    trace = regretta.trace(run("one horizon").with_suffix(".toml"), trajectory=3, horizon=500)
    trace["recorded_gap_mean"] = -np.sqrt(trace.loss).where(trace.policy == "fce")
    line, = marks(plot(trace).axes[-1], "signal")
    assert_array_equal(line.get_ydata(), trace.recorded_gap_mean[0])
