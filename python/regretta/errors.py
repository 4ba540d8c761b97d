"""What Regretta raises and warns of."""

from collections.abc import Iterable

import xarray


class InputError(ValueError):
    """Bad input, found before anything was computed or written.

    `keys` holds the paths of the study's keys at fault, such as "policy[0].growth".
    """

    def __init__(self, message: str, keys: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.keys = tuple(keys)


class StudyWarning(UserWarning):
    """The study ran, but its design or its results call for care."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run, which saved its work if it had an `output`.

    `results` holds what was done by then. It is None for a trace, or if the run was still
    starting.
    """

    results: xarray.Dataset | None = None
