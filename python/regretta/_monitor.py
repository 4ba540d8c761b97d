"""The engine works on another thread, so that the caller's can report on it and stop it."""

import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import xarray

from . import _core
from ._progress import ProgressBar
from ._shutdown import signals_deferred, stopped_at_exit
from .errors import Interrupted, StudyWarning

Event = str | _core.Progress  # a warning, or how far the work has come
Report = Callable[[Event], None]


def monitor(job: _core.Study, work: Callable[[Report], Any], *, progress: bool | None,
            if_stopped: str) -> xarray.Dataset:
    """Calls work(report), passes on what it reports, and turns a signal into an orderly stop."""
    events: SimpleQueue[Event | None] = SimpleQueue()
    # The future exists before its thread does, as Ctrl-C may come while that is being started.
    future: Future[Any] = Future()
    future.add_done_callback(lambda _: events.put(None))
    with (signals_deferred(lambda: events.put(None)), stopped_at_exit(lambda: _stop(job, future)),
          closing(ProgressBar(progress)) as bar):
        try:
            Thread(target=_run_job, args=(future, work, events.put), name="regretta").start()
            while (event := _next_event(events)) is not None:
                if isinstance(event, str):
                    warnings.warn(event, StudyWarning, stacklevel=3)
                else:
                    bar.show(event)
        except KeyboardInterrupt:
            _stop(job, future)
            error = Interrupted(if_stopped)
            error.results = _results_so_far(future)
            raise error from None
        finally:  # after another signal, or a warning that the caller has made an error
            _stop(job, future)
    if (failure := future.exception()) is not None:
        raise failure  # result() would add two frames of its own to a policy's traceback
    return future.result()


def _run_job(future: Future[Any], work: Callable[[Report], Any], report: Report) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work(report))
        except BaseException as error:
            future.set_exception(error)


def _next_event(events: SimpleQueue[Event | None]) -> Event | None:
    while True:
        try:
            # If Ctrl-C is delivered to another thread, only the timeout lets this one notice it.
            return events.get(timeout=0.1)
        except Empty:
            pass


def _stop(job: _core.Study, future: Future[Any]) -> None:
    """Asks the engine to save and return, and interrupts any policy that keeps it waiting."""
    job.stop()
    if not future.cancel():
        while wait([future], timeout=0.4).not_done:
            job.interrupt_policies()


def _results_so_far(future: Future[Any]) -> xarray.Dataset | None:
    if future.cancelled() or isinstance(future.exception(), KeyboardInterrupt):
        return None
    results = future.result()
    return results if results.variables else None
