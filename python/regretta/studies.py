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
from .policies import Array

PathLike = str | os.PathLike[str]
Study = PathLike | Mapping[str, Any]

_MOST_PARAMETERS = 64 * 128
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
    arrays = _take_arrays(document)
    return _core.parse_study(tomli_w.dumps(_plain(document, "")), system_only, factories, arrays)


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


def _take_arrays(document: dict[str, Any]) -> dict[str, Array]:
    """Moves recorded noise and stacks, which may be too long for text, out of the document."""
    arrays = {}
    for name, key in (("noise", "samples"), ("truth", "A"), ("truth", "B"), ("truth", "theta")):
        table = document.get(name)
        if not isinstance(table, Mapping) or isinstance(table.get(key), str | None):
            continue
        try:
            array = real_array(f"{name}.{key}", table[key])
        except InputError:
            if name == "noise":
                raise
            continue  # it is reported with the study's other mistakes
        if array.ndim > 3:
            raise InputError(f"{name}.{key} has {array.ndim} axes, but even a stack has only 3.",
                             [f"{name}.{key}"])
        if key == "samples" and array.ndim == 1:
            array = array[:, None]
        if key == "theta" and array.ndim == 2 and len(array) > _MOST_PARAMETERS:
            array = array[:, None]  # it cannot be one θ in a column
        if array.size > 0 and (array.ndim == 3 or (key == "samples" and array.ndim == 2)):
            arrays[key], document[name] = array, {**table, key: None}
    return arrays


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
