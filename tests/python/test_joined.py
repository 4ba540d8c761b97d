"""Results that were joined from several runs give right differences, or a refusal."""

import numpy as np
import pytest
import xarray

import regretta

POLICIES = [{"kind": "ce", "growth": 2}, {"kind": "nominal"}, {"kind": "thompson", "growth": 4}]


def joined(study, data_vars):
    parts = [regretta.run(study | {"policy": each}) for each in (POLICIES[:2], POLICIES[2:])]
    return xarray.concat(parts, "policy", data_vars=data_vars, join="outer")


@pytest.mark.parametrize("data_vars", ["minimal", "all"])
def test_the_table_of_joined_runs_has_the_differences_of_one_run(study, data_vars):
    table = regretta.table(joined(study, data_vars))
    whole = regretta.table(regretta.run(study | {"policy": POLICIES}))
    np.testing.assert_allclose(table.difference_mean, whole.difference_mean, rtol=1e-9)
    np.testing.assert_array_equal(table.difference_stderr[:4], whole.difference_stderr[:4])
    assert table.difference_stderr[4:].isna().all()


@pytest.mark.parametrize("data_vars", ["minimal", "all"])
def test_joined_runs_are_drawn_but_not_as_pairs(study, data_vars):
    results = joined(study, data_vars)
    assert regretta.plot(results, "loss").axes[0].lines
    with pytest.raises(regretta.InputError, match="same run"):
        regretta.plot(results, "difference")
    with pytest.raises(regretta.InputError, match="one run's whole results"):
        regretta.summary(results)


def test_joined_runs_are_drawn_only_if_they_share_their_plants():
    def run(kind, radius):
        return regretta.run(regretta.example("identifiable") | {
            "truth": {"theta": [radius, 0]}, "policy": [{"kind": kind}],
            "study": {"horizons": [64, 128], "trajectories": 16}}).assign_coords(radius=[1])

    first = run("fce", 0.05)
    same, other = (xarray.concat([first, run("ce", radius)], "policy", data_vars="all")
                   for radius in (0.05, 0.02))
    assert regretta.plot(same, "gain-path").axes[0].lines
    with pytest.raises(regretta.InputError, match="runs that differ"):
        regretta.plot(other)


def test_a_selection_keeps_the_differences_from_the_first_policy_of_its_run(study):
    results = regretta.run(study | {"policy": POLICIES})
    assert regretta.table(results.isel(policy=[1, 2])).equals(regretta.table(results)[2:])


def test_runs_may_be_joined_along_a_new_axis(study):
    parts = [regretta.run(study | {"study": study["study"] | {"seed": seed}}) for seed in (1, 2)]
    results = xarray.concat(parts, "repeat", data_vars="all")
    assert regretta.table(results).loc[1].equals(regretta.table(parts[1]))
    with pytest.raises(regretta.InputError, match="axis repeat"):
        regretta.plot(results)
    with pytest.raises(regretta.InputError, match="one run's whole results"):
        regretta.summary(results)


def test_a_summary_refuses_results_with_gaps(study):
    with pytest.raises(regretta.InputError, match="gaps"):
        regretta.summary(regretta.run(study).reindex(horizon=[64, 128, 256]))


def test_runs_from_different_starts_are_joined_and_drawn(study):
    distant = study | {"system": study["system"] | {"x0": [3, 0]}, "policy": POLICIES[2]}
    runs = [regretta.run(study | {"policy": POLICIES[0]}), regretta.run(distant)]
    results = xarray.concat(runs, "policy", data_vars="all", join="outer")
    results["mine"] = results.bellman_loss_mean * 2
    labels = {line.get_label() for line in regretta.plot(results, "loss").axes[0].lines}
    assert {"ce", "thompson"} <= labels
