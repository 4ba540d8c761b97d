"""The progress bar of a run, in a terminal or a notebook."""

import math
import sys
import warnings
from typing import Any

from . import _core


class ProgressBar:
    """Appears at the first report, so that a short run shows none and never imports tqdm."""

    def __init__(self, visible: bool | None) -> None:
        if visible is None:
            visible = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._visible = visible
        self._bar: Any = None
        self._stage = ""

    def show(self, progress: _core.Progress) -> None:
        if not self._visible:
            return
        scale = 100 if progress.stage else 1  # planning reports a share
        done, total = math.floor(scale * progress.done), math.ceil(scale * progress.total)
        if self._bar is None or progress.stage != self._stage:
            self.close()
            self._bar, self._stage = _new_bar(progress.stage, done, total), progress.stage
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _new_bar(stage: str, done: int, total: int) -> Any:
    # A notebook without widgets gets the text bar, which is no reason for a warning.
    with warnings.catch_warnings(action="ignore"):
        from tqdm.auto import tqdm
    return tqdm(desc=f"Planning {stage}" if stage else None, unit="%" if stage else " trajectories",
                initial=done, total=total, unit_scale=True, miniters=0, leave=False)
