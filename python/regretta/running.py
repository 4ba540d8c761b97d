"""Running a study, and replaying one of its trajectories."""

import logging

import xarray

from ._monitor import monitor
from .studies import PathLike, Study, checked

_log = logging.getLogger("regretta")


def run(study: Study, output: PathLike | None = None, threads: int | None = None, *,
        force: bool = False, replace: bool = False, time_limit: float | None = None,
        checkpoint_every: float = 60.0, shard: tuple[int, int] = (0, 1), simd: str | None = None,
        progress: bool | None = None) -> xarray.Dataset:
    """Run a study, and return its results with the names and axes of the results file.

    Args:
        study: The path of a study file, or a dict of the same shape that may hold NumPy arrays.
        output: The results file, which is also the checkpoint. A file of the same study is carried
            on, and only the policies that it lacks are run. By default nothing is written.
        threads: By default, all the cores. The results do not depend on it.
        force: Start afresh, and replace whatever is at `output`.
        replace: Rerun the policies of `output` that have changed, and drop those that the study no
            longer has. Without this, they are refused.
        time_limit: Stop after this many seconds. The attribute `complete` is then 0.
        checkpoint_every: The seconds between saves.
        shard: (k, n) runs part k of n, counted from 0, for `regretta merge` to add up.
        simd: "avx512", "avx2", "neon" or "scalar"; by default the fastest that the machine has.
        progress: Whether to show a progress bar; by default only in a terminal or a notebook.

    Raises:
        InputError: The study or an argument is wrong. Nothing was computed or written.
        Interrupted: Ctrl-C stopped the run. It is a KeyboardInterrupt.
    """
    job = checked(study)
    advice = (f"Run it again with the output {output} to carry on." if output
              else "Give it an `output` to save its work.")
    return monitor(job, lambda report: job.run(
        output=output or "", threads=threads or 0, force=force, replace=replace,
        time_limit=time_limit, checkpoint_every=checkpoint_every, shard=shard, simd=simd or "",
        on_warning=report, on_note=_log.info, on_progress=report),
        progress=progress, if_stopped=f"The run was stopped. {advice}")


def trace(study: Study, trajectory: int = 0, *, radius: float | None = None, direction: int = 0,
          horizon: int | None = None, output: PathLike | None = None,
          force: bool = False) -> xarray.Dataset:
    """Replay one trajectory under each policy, on the noise that `run` gives it.

    Args:
        study: A path or a dict, as for `run`.
        trajectory: Its index, such as the results' `worst_trajectory`.
        radius: The true plant's radius; by default the study's first.
        direction: The index of the true plant's direction.
        horizon: By default the study's last.
        output: A file to write the trace to as well, which `read` reads back.
        force: Replace whatever is at `output`.

    Returns:
        The variables x, u, gain, estimate and loss, with `policy` and `time` as their first axes.
    """
    job = checked(study)
    return monitor(job, lambda _: job.trace(
        trajectory=trajectory, radius=radius, direction=direction, horizon=horizon,
        output=output or "", force=force), progress=False, if_stopped="The trace was stopped.")
