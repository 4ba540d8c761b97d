"""The league's scores, its folder, and its tables."""

import io
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose

import regretta

pytestmark = pytest.mark.filterwarnings("ignore::regretta.StudyWarning")

DUAL, GREEDY = {"kind": "dual"}, {"kind": "ce", "name": "greedy", "exploration_std": 0}
SWEEP = {"kind": "ce", "exploration_std": [0.03, 0.04, 0.05, 30]}
FEW = {"systems": ["uav", "laplacian"], "horizon": 500, "trajectories": 128}
SCORES = [f"{overall}{statistic}_ratio{error}" for overall in ("", "overall_")
          for statistic in ("mean", "median") for error in ("", "_stderr")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("league")


@pytest.fixture(scope="module")
def league(folder):
    return regretta.league([DUAL, GREEDY, SWEEP], output=folder, **FEW)


def ratios_in(folder, pattern):
    """By member and trajectory."""
    results = regretta.read(*folder.glob(f"{pattern}-*.h5"))
    return (results.bellman_loss / results.loss_floor).values[:, 0, 0, -1]


def command(*arguments):
    return subprocess.run(["regretta", *arguments], capture_output=True, encoding="utf-8")


def test_a_score_is_the_loss_over_the_floor(league, folder):
    ratios, = ratios_in(folder, "uav-dual")
    dual = league.sel(system="uav", policy="dual")
    assert_allclose([dual.mean_ratio, dual.mean_ratio_stderr, dual.median_ratio],
                    [ratios.mean(), ratios.std(ddof=1) / np.sqrt(128), np.median(ratios)])
    assert_allclose(league.overall_mean_ratio, np.exp(np.log(league.mean_ratio).mean("system")))


def test_a_sweep_is_scored_on_other_trajectories_than_those_that_chose(league, folder):
    for system in FEW["systems"]:
        ratios, sweep = ratios_in(folder, f"{system}-ce"), league.sel(system=system, policy="ce")
        even, odd = ratios[:, ::2], ratios[:, 1::2]
        for name, statistic in (("mean_ratio", np.mean), ("median_ratio", np.median)):
            by_even, by_odd = (statistic(half, axis=1).argmin() for half in (even, odd))
            assert_allclose(sweep[name], statistic([*even[by_odd], *odd[by_even]]))
        best = SWEEP["exploration_std"][ratios.mean(axis=1).argmin()]
        assert sweep.chosen == f"exploration_std={best}"


def test_no_score_depends_on_who_else_entered(league):
    bad = [{"kind": "thompson", "scale": 30}, {"kind": "nominal"}]
    more = regretta.league([*bad, SWEEP, DUAL], **FEW)
    for name in SCORES:
        assert more[name].sel(policy=["dual", "ce"]).equals(league[name].sel(policy=["dual", "ce"]))
    alone = regretta.league(bad[1], **FEW)
    assert alone.mean_ratio.equals(more.mean_ratio.sel(policy=["nominal"]))
    assert_allclose(alone.floor[:, 0], league.floor[:, 0])


def test_twins_are_tied_and_a_worse_entry_is_not():
    league = regretta.league([GREEDY, GREEDY | {"name": "twin"}, {"kind": "nominal"}], **FEW)
    assert league.overall_mean_rank.values.tolist() == [1, 1, 3]
    assert league.overall_median_ties.values.tolist() == ["twin", "greedy", ""]


def test_finished_entries_are_kept_and_a_changed_one_is_run_again(tmp_path):
    def stamps():
        return {path.name: path.stat().st_mtime_ns for path in tmp_path.glob("*-greedy-*.h5")}

    first = regretta.league([GREEDY, SWEEP], output=tmp_path, **FEW)
    kept, changed = stamps(), SWEEP | {"exploration_std": [1, 2]}
    regretta.league(DUAL, output=tmp_path, **FEW)
    again = regretta.league([GREEDY, changed], output=tmp_path, **FEW)
    assert len(kept) == 2 and stamps() == kept
    assert (again.mean_ratio[:, 0] == first.mean_ratio[:, 0]).all()
    assert again.identical(regretta.league([GREEDY, changed], **FEW))
    for other in ({"trajectories": 64}, {"horizon": 100}):
        assert regretta.league(GREEDY, output=tmp_path, **FEW | other).identical(
            regretta.league(GREEDY, **FEW | other))


def test_the_command_prints_the_same_from_the_files(league, folder):
    files = sorted(folder.glob("*.h5"))
    assert command("summary", *files).stdout == regretta.summary(league)
    assert command("summary", "--latex", *files).stdout == regretta.summary(league, latex=True)
    csv = pandas.read_csv(io.StringIO(command("summary", "--csv", *files).stdout))
    assert_allclose(csv.set_index(["system", "policy"]).sort_index()[SCORES],
                    regretta.table(league).sort_index()[SCORES])
    assert "both enter" in command("summary", files[0], files[0]).stderr


def test_files_without_their_trajectories_are_scored_by_member(study, tmp_path):
    study |= {"study": {"horizons": 200, "trajectories": 256, "floor": True}, "policy": SWEEP}
    results = regretta.run(study, tmp_path / "a.h5")
    printed = command("summary", "--league", "--csv", tmp_path / "a.h5").stdout
    csv = pandas.read_csv(io.StringIO(printed))
    assert csv.policy.tolist() == results.policy.values.tolist()
    assert_allclose(csv.mean_ratio_stderr,
                    (results.bellman_loss_stderr / results.loss_floor).values.ravel())
    assert (csv.overall_median_ratio_stderr > 0).all()


def test_a_part_of_a_league_has_its_tables(league):
    assert list(regretta.table(league.sel(policy="dual")).index) == [
        ("uav", "dual"), ("laplacian", "dual")]
    assert "laplacian" not in regretta.summary(league.sel(system="uav"))


def test_the_shipped_rivals_join_on_a_study_of_ones_own(study):
    league = regretta.league(GREEDY | {"name": "mine"}, {"own": study}, 100, 16, rivals=True)
    names = league.policy.values.tolist()
    assert league.system.values.tolist() == ["own"] and names[:2] == ["mine", "dual"]
    assert [name for name in names if league.chosen.sel(policy=name).item()] == [
        f"{kind} tuned" for kind in ("ce", "thompson", "irlqr", "laglq", "ofu")]


def test_mistakes_are_named(study):
    for policies, systems, message in (
            ([DUAL, DUAL], "uav", "Two entries"), (["dual"], "uav", "A policy is a dict"),
            ([], "uav", "at least one policy"), (DUAL, [], "at least one system"),
            (DUAL, "uva", "no example"), (DUAL, study | {"noise": {"law": "uniform"}}, "Fisher")):
        with pytest.raises(regretta.InputError, match=message):
            regretta.league(policies, systems, 10, 16)


def test_the_latex_spells_out_what_pdflatex_lacks(league):
    latex = regretta.summary(league.assign_coords(policy=["ϵℓ₂", "中", "é"]), latex=True)
    assert r"$\epsilon$$\ell$$_2$" in latex and "[U+4E2D]" in latex and "é &" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles_with_any_name(tmp_path):
    names = ["ϵ-greedy, ℓ₂", "[a] * $x_1 & 50% \\end", "Łódź ę 中文 🙂 ς"]
    league = regretta.league([DUAL | {"name": name} for name in names], **FEW)
    (tmp_path / "league.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
        f"{regretta.summary(league, latex=True)}\\end{{document}}", encoding="utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "league.tex"], cwd=tmp_path,
                          capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout


def test_the_gradient_policy_of_the_example_learns():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/gradient_policy.py"))
    league = regretta.league([example["ENTRIES"][0], {"kind": "nominal"}], "laplacian", 2000, 32)
    gradient, held = league.median_ratio.values[0]
    assert gradient < held / 5
