"""The command's outputs, and its refusals."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import h5py
import pytest
from drawn import Run
from studies import ROOT

from regretta.plotting.catalog import PANELS
from regretta.plotting.cli import main

Refusal = Callable[..., str]


@pytest.fixture
def results(run: Run, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A results file, alone in the current folder."""
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copy(run("harmful"), "study.h5"))


@pytest.fixture
def refusal(results: Path, capsys: pytest.CaptureFixture[str]) -> Refusal:
    def contents() -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in Path().iterdir()}

    def message_for(*arguments: str) -> str:
        before = contents()
        assert main(arguments) == 2
        assert contents() == before
        output = capsys.readouterr()
        assert output.out == "" and output.err.count("\n") == 1
        return output.err

    return message_for


def test_the_default_is_a_pdf_with_its_fonts_embedded(results: Path) -> None:
    assert main(["study.h5"]) == 0
    pdf = Path("study.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


@pytest.mark.parametrize("name, start", [
    ("a.pdf", b"%PDF"), ("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml")])
def test_each_format_is_reproducible(results: Path, name: str, start: bytes) -> None:
    images = []
    for _ in range(2):
        assert main(["study.h5", "--panels", "sqrt", "-o", name]) == 0
        images.append(Path(name).read_bytes())
    assert images[0].startswith(start) and images[0] == images[1]


def test_the_users_matplotlib_settings_change_nothing(results: Path) -> None:
    assert main(["study.h5", "-o", "plain.png"]) == 0
    Path("settings").write_text("text.usetex: True\naxes.facecolor: black\n")
    subprocess.run([sys.executable, "-m", "regretta.plotting", "study.h5", "-o", "set.png"],
                   check=True, env=os.environ | {"MATPLOTLIBRC": "settings"})
    assert Path("set.png").read_bytes() == Path("plain.png").read_bytes()


def test_a_missing_truncated_or_foreign_file_is_refused(results: Path, refusal: Refusal) -> None:
    Path("cut.h5").write_bytes(results.read_bytes()[:20000])
    Path("text.h5").write_text("[system]\n")
    with h5py.File("other.h5", "w") as file:
        file["x"] = [1, 2]
    assert "cannot read none.h5" in refusal("study.h5", "none.h5")
    assert "cut.h5 may be truncated or damaged" in refusal("cut.h5")
    assert "text.h5 is not a results file" in refusal("text.h5")
    assert "holds neither" in refusal("other.h5")


def test_a_newer_format_is_refused(results: Path, refusal: Refusal) -> None:
    with h5py.File(results, "r+") as file:
        file.attrs["format_version"] = 99
    assert "has format 99" in refusal("study.h5")


def test_a_missing_variable_is_named(results: Path, refusal: Refusal) -> None:
    with h5py.File(results, "r+") as file:
        del file["sqrt_slope"]
    assert "has no variable sqrt_slope" in refusal("study.h5")


def test_overwritten_bytes_are_noticed(results: Path, refusal: Refusal) -> None:
    with h5py.File(results) as file:
        header = h5py.h5o.get_info(file["bellman_loss_stderr"].id).addr
    with results.open("r+b") as raw:
        raw.seek(header)
        raw.write(b"\xff" * 64)
    assert "truncated or damaged" in refusal("study.h5")


def test_a_file_is_read_while_an_editor_locks_it_and_after_that_dies(results: Path) -> None:
    script = "import h5py; file = h5py.File('study.h5', 'a'); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as editor:
        editor.stdout.readline()
        assert main(["study.h5", "--panels", "loss"]) == 0
        editor.kill()
    assert main(["study.h5", "--panels", "loss"]) == 0


def test_what_the_user_added_to_a_file_does_no_harm(results: Path) -> None:
    with h5py.File(results, "a") as file:
        file["notes"] = [[1.0, 2, 3], [4, 5, 6]]
        file["policy_ratings"] = [1.0, 2, 3]
        file.create_group("mine")["x"] = [1]
    assert main(["study.h5", "--panels", "loss"]) == 0


def test_a_file_of_format_1_gives_its_panels(results: Path) -> None:
    released = str(ROOT / "tests/commands/data/format-1.h5")
    assert main([released]) == 0
    assert main([released, "--panels", "regret,difference,epoch-loss"]) == 0


def test_a_heading_that_is_left_out_is_printed(results: Path, capsys) -> None:
    assert main(["study.h5", "--panels", "loss", "--no-heading"]) == 0
    assert "The regime is √T at" in capsys.readouterr().out


def test_a_changed_number_is_never_drawn(results: Path, refusal: Refusal) -> None:
    with h5py.File(results) as file:
        longest = file["bellman_loss_mean"][0, 0, 0, -1]
    results.write_bytes(results.read_bytes().replace(longest.tobytes(), (2 * longest).tobytes()))
    assert "truncated or damaged" in refusal("study.h5")


def test_a_figure_never_replaces_results(results: Path, refusal: Refusal) -> None:
    shutil.copy(results, "renamed.png")
    Path("link.pdf").symlink_to(results)
    for target in ("study.h5", "renamed.png", "link.pdf"):
        assert "will not replace it" in refusal("study.h5", "-o", target)


@pytest.mark.parametrize("options, cause", [
    ("-o figure.jpg", "must end in .pdf, .png or .svg"),
    ("-o nowhere/figure.png", "its folder is missing"),
    ("--panels diagram", "needs two radii or more"),
    ("--policy FCE", "It has 'Nominal'."),
    ("--radius 2", "has no radius 2. It has 1."),
    ("--direction 1", "has no direction 1. It has 0."),
    ("--panels trace", "needs the output of `regretta trace`"),
    ("--panels sweep", "a list of values"),
    ("--panels los", "The panels are"),
    ("--panels regret --statistic median", "give only its mean"),
    ("--paper", "needs three files"),
])
def test_an_impossible_request_says_why(refusal: Refusal, options: str, cause: str) -> None:
    assert cause in refusal("study.h5", *options.split())


def test_the_manual_lists_every_panel() -> None:
    manual = (ROOT / "docs/plotting.md").read_text(encoding="utf-8")
    table = manual[manual.index("## Panels"):manual.index("### Means")]
    assert set(PANELS) == set(re.findall(r"^\| `([\w-]+)` \|", table, re.M))
