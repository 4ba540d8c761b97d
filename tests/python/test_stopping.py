"""Signals, the end of Python, the GIL and the progress bar."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import regretta

pytestmark = pytest.mark.filterwarnings("ignore::regretta.StudyWarning")


@pytest.fixture
def endless(study):
    return study | {"study": {"horizons": [64], "trajectories": 10**12}}


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    """A shell's background jobs start with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def test_ctrl_c_saves_the_work_and_hands_it_over(endless, tmp_path):
    output = tmp_path / "out.h5"

    # This thread could not get here if the engine held the GIL.
    def press_after_a_checkpoint():
        while not output.exists() or regretta.read(output).trajectories.max() == 0:
            time.sleep(0.01)
        press_ctrl_c()

    threading.Thread(target=press_after_a_checkpoint, daemon=True).start()
    with pytest.raises(KeyboardInterrupt, match="carry on") as caught:
        regretta.run(endless, output, checkpoint_every=0.01, time_limit=60)
    saved = regretta.read(output)
    assert saved.complete == 0 and saved.trajectories.max() > 0
    assert caught.value.results.equals(saved)


def test_ctrl_c_cuts_short_a_policy_that_never_returns_and_keeps_its_finished_batches(study):
    outlasted = []

    class Stuck(regretta.StepPolicy):
        def act(self, t, x):
            if len(x) == 16:
                return 0 * x[:, :1]
            press_ctrl_c()
            deadline = time.monotonic() + 60
            while time.monotonic() < deadline:
                time.sleep(0.01)
            outlasted.append(t)

    changes = {"study": {"horizons": [8], "trajectories": 64},
               "policy": [{"kind": "custom", "custom": Stuck}]}
    with pytest.raises(regretta.Interrupted) as caught:
        regretta.run(study | changes, threads=1)
    assert not outlasted and caught.value.results.complete == 0
    assert caught.value.results.trajectories.max() == 32


ENDLESS_SCRIPT = """
import os, signal, sys, threading, time
import regretta

study = regretta.example("identifiable")
study["study"] = {"horizons": [64], "trajectories": 10**12}

def run():
    regretta.run(study, "out.h5", threads=1, checkpoint_every=1000, progress=True)

def wait_for_progress():
    while "tqdm" not in sys.modules:
        time.sleep(0.01)

def start(target):
    threading.Thread(target=target, daemon=True).start()
"""


@pytest.mark.parametrize("ending, status", [
    ("start(lambda: (wait_for_progress(), os.kill(os.getpid(), signal.SIGTERM))); run()",
     -signal.SIGTERM),
    ("start(lambda: [run() for _ in range(9)]); wait_for_progress()", 0)])
def test_a_run_is_saved_when_its_process_ends(ending, status, tmp_path):
    script = f"import os; os.chdir({str(tmp_path)!r})" + ENDLESS_SCRIPT + ending
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == status
    assert regretta.read(tmp_path / "out.h5").trajectories.max() > 0


def test_python_may_exit_while_a_daemon_thread_is_in_the_engine():
    ending = "start(lambda: [regretta.lqr([0.5] * 60, 1, 1, 1) for _ in range(10**9)])"
    subprocess.run([sys.executable, "-c", f"{ENDLESS_SCRIPT}{ending}; time.sleep(0.2)"],
                   timeout=60, check=True)


def test_two_threads_may_make_the_first_arrays_of_a_process():
    script = """
import builtins, time, regretta

def slow_import(name, *rest, plain=builtins.__import__, **keys):
    time.sleep(0.1 * name.endswith("core.multiarray"))
    return plain(name, *rest, **keys)

class Idle(regretta.StepPolicy):
    def act(self, t, x):
        return 0 * x

builtins.__import__ = slow_import
regretta.run({"system": {"A": 0.5, "B": 1, "Q": 1, "R": 1, "unknown": "A"}, "truth": {"A": 0.6},
              "study": {"horizons": 8, "trajectories": 100},
              "policy": [{"kind": "custom", "custom": Idle}]}, threads=2)
"""
    subprocess.run([sys.executable, "-c", script], timeout=30, check=True)


def test_a_run_leaves_the_handlers_of_signals_as_they_were(study):
    before = signal.getsignal(signal.SIGTERM)
    regretta.run(study)
    assert signal.getsignal(signal.SIGTERM) == before


def test_numpy_is_loaded_before_the_compiled_module():
    log = subprocess.run([sys.executable, "-X", "importtime", "-c", "import regretta"],
                         capture_output=True, text=True, check=True).stderr
    assert log.index(" numpy\n") < log.index(" regretta._core\n")


@pytest.mark.parametrize("terminal", [False, True])
def test_the_bar_shows_only_in_a_terminal(endless, terminal, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    regretta.run(endless, time_limit=0.6, threads=1)
    assert ("trajectories/s" in capsys.readouterr().err) == terminal
