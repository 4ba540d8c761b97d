"""Studies as dicts, and their way to the engine's reader."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from . import _core
from ._arrays import real_array, unwrapped
from ._drivers import DriverFactory
from .errors import InputError

PathLike = str | os.PathLike[str]
Study = PathLike | Mapping[str, Any]

_CONFIGS = Path(_core.__file__).with_name("configs")


def load(path: PathLike) -> dict[str, Any]:
    """Read a study file into a dict, which you may edit and run. It is checked when it is used."""
    return tomllib.loads(_core.read_document(path))


def examples() -> list[str]:
    """The names of the studies that come with Regretta."""
    return sorted(path.relative_to(_CONFIGS).with_suffix("").as_posix()
                  for path in _CONFIGS.rglob("*.toml"))


def example(name: str) -> dict[str, Any]:
    """One of the studies that come with Regretta, such as "boeing747" or "comparisons/harmful".

    A name may leave out its folder. If several folders hold that name, the paper's study is meant.
    """
    names = examples()
    for known in (name, f"paper/{name}", *(each for each in names if each.endswith(f"/{name}"))):
        if known in names:
            return load(_CONFIGS / f"{known}.toml")
    raise InputError(f"There is no example {name!r}. The examples are {', '.join(names)}.")


def checked(study: Study, *, system_only: bool = False) -> _core.Study:
    """The study as the engine holds it. A dict goes to the reader as the text of a study file."""
    if isinstance(study, str | os.PathLike):
        return _core.read_study(study, system_only)
    if not isinstance(study, Mapping):
        raise TypeError(f"A study is a path or a dict, and not {type(study).__name__!r}.")
    document = dict(study)
    factories = _take_factories(document)
    samples = _take_samples(document)
    return _core.parse_study(tomli_w.dumps(_plain(document, "")), system_only, factories, samples)


def _take_factories(document: dict[str, Any]) -> dict[int, DriverFactory]:
    """Moves the policies' `custom` keys, which TOML cannot hold, out of the document."""
    tables = document.get("policy")
    tables = [tables] if isinstance(tables, Mapping) else tables
    if not isinstance(tables, list | tuple):
        return {}
    factories = {i: DriverFactory(table, f"policy[{i}].custom") for i, table in enumerate(tables)
                 if isinstance(table, Mapping) and table.get("custom") is not None}
    document["policy"] = [{**table, "custom": None} if i in factories else table
                          for i, table in enumerate(tables)]
    return factories


def _take_samples(document: dict[str, Any]) -> Any:
    """Moves recorded noise, which may be too long for text, out of the document."""
    noise = document.get("noise")
    if not isinstance(noise, Mapping) or isinstance(noise.get("samples"), str | None):
        return None
    samples = real_array("noise.samples", noise["samples"])
    if samples.size == 0 or samples.ndim not in (1, 2):
        return None  # the reader says what is wrong
    document["noise"] = {**noise, "samples": None}
    return samples.reshape(len(samples), -1)


def _plain(value: Any, key: str) -> Any:
    """The value in TOML's types. A key whose value is None is left out."""
    value = unwrapped(key, value)
    if isinstance(value, Mapping):
        return {str(name): _plain(each, f"{key}.{name}" if key else str(name))
                for name, each in value.items() if each is not None}
    if isinstance(value, np.ndarray):
        value = (value.astype(float) if value.dtype.kind == "f" else value).tolist()
    if isinstance(value, list):
        return [_plain(each, f"{key}[{i}]") for i, each in enumerate(value)]
    if isinstance(value, int) and abs(value) >= 2**63:
        raise InputError(f"{key} is {value}, but an integer must be below 2**63 in size.", [key])
    if isinstance(value, int | float | str):
        return value
    raise InputError(f"{key} is {value!r}. A study holds only real numbers, text, True or False, "
                     "and lists, arrays or dicts of those.", [key])
