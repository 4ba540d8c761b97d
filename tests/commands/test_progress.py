import contextlib
import fcntl
import os
import pty
import re
import select
import struct
import termios

import pytest

from driver import ENDLESS, PATIENCE, STOPPED, finish, run, running

CLEAR_LINE = "\r\x1b[K"


@contextlib.contextmanager
def terminal(columns):
    screen, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    try:
        yield screen, device
    finally:
        os.close(screen)
        os.close(device)


def read_until(screen, pattern):
    text = b""
    while not re.search(pattern, text):
        assert select.select([screen], [], [], PATIENCE)[0]
        text += os.read(screen, 4096)
    return text.decode()


def screen_of_a_stopped_run(columns, awaited):
    with terminal(columns) as (screen, device), running(*ENDLESS, stderr=device) as process:
        text = read_until(screen, awaited)
        process.terminate()
        assert "\x1b" not in finish(process, STOPPED).stdout
        return text + read_until(screen, b"The results are in")


def test_the_bar_shows_the_time_left_and_is_wiped():
    *_, bar, after = screen_of_a_stopped_run(100, b"left").split(CLEAR_LINE)
    assert re.fullmatch(r"\[ +\] +0% +[\d,]+ of 100,000,000,000 trajectories, .+ left", bar)
    assert after.startswith("warning: The run stopped early")


@pytest.mark.parametrize("columns", [20, 70])
def test_the_bar_fits_the_terminal(columns):
    bars = screen_of_a_stopped_run(columns, b"%").split(CLEAR_LINE)[1:-1]
    assert 0 < max(map(len, bars)) < columns


def test_a_quiet_run_shows_no_bar():
    with terminal(80) as (screen, device):
        run(*ENDLESS, "--time-limit", "0.5s", "--quiet", stderr=device, status=STOPPED)
        assert read_until(screen, b"\n").startswith("warning: The run stopped early")


def test_a_log_gets_no_bar():
    assert "%" not in run(*ENDLESS, "--time-limit", "0.5s", status=STOPPED).stderr
