"""Writing a figure without harming what is already on disk."""

import io
import os
from pathlib import Path

from matplotlib.figure import Figure

from .._files import HDF5_SIGNATURE
from ..errors import InputError

# By format. Without a date, the same results give the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    ".pdf": {"CreationDate": None}, ".png": {}, ".svg": {"Date": None}}


def check_target(target: Path) -> None:
    """Refuses a path that cannot, or must not, take a figure."""
    if target.is_file():
        with target.open("rb") as existing:
            if existing.read(len(HDF5_SIGNATURE)) == HDF5_SIGNATURE:
                raise InputError(f"{target} is an HDF5 file, and a figure will not replace it.")
    elif target.exists():
        raise InputError(f"{target} exists and is not a regular file.")
    if target.suffix.lower() not in _METADATA:
        raise InputError(f"{target} must end in .pdf, .png or .svg.")
    folder = target.resolve().parent
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {target}: its folder is missing or read-only.")


def save(figure: Figure, target: Path) -> None:
    """Writes the whole figure or nothing, so that a failure leaves an earlier one intact."""
    suffix = target.suffix.lower()
    image = io.BytesIO()
    figure.savefig(image, format=suffix[1:], metadata=_METADATA[suffix])
    target = target.resolve()
    draft = target.with_name(f".regretta-plot-{os.getpid()}")
    try:
        draft.write_bytes(image.getvalue())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
