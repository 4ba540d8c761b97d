"""Stopping the engine in good order when Python exits, or when a signal would end the process."""

import atexit
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1)

_stops: set[Callable[[], None]] = set()
_exiting = threading.Event()


@contextmanager
def stopped_at_exit(stop: Callable[[], None]) -> Iterator[None]:
    """Calls `stop` if Python exits meanwhile, as it may while a daemon thread runs a study.

    The engine's threads would abort the process if they called into a Python that is half gone.
    """
    _stops.add(stop)
    try:
        _end_thread_if_exiting()
        yield
        _end_thread_if_exiting()
    finally:
        _stops.discard(stop)


@contextmanager
def signals_deferred(on_signal: Callable[[], None]) -> Iterator[None]:
    """A signal that would end the process calls `on_signal`, and ends it after the block.

    The program's own handlers stay as they are. Only the main thread can set a handler.
    """
    taken = [each for each in _SIGNALS
             if _in_main_thread() and signal.getsignal(each) == signal.SIG_DFL]
    received: list[int] = []
    process = os.getpid()

    def restore() -> None:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
            raise SystemExit(128 + received[0])  # a container's first process outlives the signal

    def defer(number: int, _: object) -> None:
        received.append(number)
        if os.getpid() != process:  # a child that was forked meanwhile has nothing to save
            restore()
        on_signal()

    try:
        for each in taken:
            signal.signal(each, defer)
        yield
    finally:
        restore()


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _end_thread_if_exiting() -> None:
    if _exiting.is_set() and not _in_main_thread():
        raise SystemExit


def _stop_all() -> None:
    _exiting.set()
    for stop in _stops.copy():
        stop()


atexit.register(_stop_all)
os.register_at_fork(after_in_child=_stops.clear)
