"""The tutorial works as written, and so do the studies that the documents rest on."""

import re
import subprocess
import sys
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]


def test_the_tutorial_runs_and_prints_what_it_quotes(tmp_path: Path) -> None:
    tutorial = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    interpreters = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
    printed, quotes = "", 0
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", tutorial, re.M | re.S):
        if language == "toml":
            (tmp_path / "stage.toml").write_text(block, encoding="utf-8")
        elif language in interpreters:
            done = subprocess.run([*interpreters[language], block], cwd=tmp_path,
                                  capture_output=True, encoding="utf-8")
            assert done.returncode == 0 and "warning" not in done.stderr, done.stderr
            printed = done.stdout
        elif language == "text":
            quotes += 1
            assert all(line in printed for line in block.splitlines()), printed
    assert quotes == 5
    assert {"stage.csv", "stage.png", "trace.png"} <= {path.name for path in tmp_path.iterdir()}


def test_the_readmes_example_prints_what_it_quotes() -> None:
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    code, quote = re.findall(r"^```(?:python|text)\n(.*?)^```", readme, re.M | re.S)
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8")
    assert quote in done.stdout and done.stderr == ""


@pytest.mark.parametrize("study", sorted((ROOT / "configs").rglob("*.toml")),
                         ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_shipped_study_runs_without_diverging(study: Path, tmp_path: Path) -> None:
    results = tmp_path / "results.h5"
    subprocess.run(["regretta", "run", study, "--trajectories", "16", "-o", results, "--quiet"],
                   check=True, capture_output=True)
    with h5py.File(results) as file:
        diverged = file["diverged"][()].any(axis=(1, 2, 3))
        if study.parent.name == "benchmarks":
            # With no model, some of the published policies do diverge, and the league says so.
            assert not {"dual", "nominal"} & set(file["policy"].asstr()[()][diverged])
        else:
            failed = file["riccati_failures"][()].any(axis=(1, 2, 3))
            # After 2^26 steps or more, the rules of these two come to refuse every new gain.
            excused = {"irlqr", "laglq"} if study.stem == "long_horizons" else set()
            assert not diverged.any() and set(file["policy"].asstr()[()][failed]) <= excused
