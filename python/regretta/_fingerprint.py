"""A digest of a policy's code and of the values that it reads, by which a run tells an edit.

It is the same in every process, and ignores line numbers, comments and the names of files. The code
of installed libraries enters by its name alone.
"""

import copyreg
import dis
import hashlib
import importlib.machinery
import importlib.util
import inspect
import sys
import sysconfig
import threading
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

_ATOMS = (type(None), type(...), bool, float, complex, str, bytes)
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_GLOBAL_LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
_CLOSURE_LOADS = {"LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF"}
_ATTRIBUTE_LOADS = {"LOAD_ATTR", "LOAD_METHOD"}
_CONSTANT_LOADS = {"LOAD_CONST", "LOAD_SMALL_INT"}
_HEAP_TYPE = 1 << 9  # the flag of a class that was made at run time


class _Unreadable(Exception):
    """Its text names something whose changes a digest would miss."""


def fingerprint(factory: Any) -> tuple[str, str]:
    """The digest of what makes a policy, or else what that depends on that cannot be read."""
    try:
        return _Digester(getattr(factory, "func", factory)).digest(factory).hex(), ""
    except _Unreadable as error:
        return "", str(error)
    except RecursionError:
        return "", "values that are nested too deeply"


class _Digester:
    def __init__(self, factory: Any) -> None:
        # The policy's own package is the user's code, even if it is installed.
        self._own_package = str(getattr(factory, "__module__", "")).partition(".")[0]
        self._open: dict[int, int] = {}  # the depth of each value that is being read
        self._done: dict[int, tuple[Any, bytes]] = {}  # holds each value, so that no id is reused

    def digest(self, value: Any) -> bytes:
        if type(value) in _ATOMS:
            return _hash(repr(value).encode())
        if type(value) is int:
            return _hash(hex(value).encode())
        if id(value) in self._open:
            return _hash(f"back {len(self._open) - self._open[id(value)]}".encode())
        if id(value) not in self._done:
            self._open[id(value)] = len(self._open)
            parts = [self.digest(part) for part in self._parts(value)]
            del self._open[id(value)]
            if type(value) in (set, frozenset):
                parts.sort()
            self._done[id(value)] = value, _hash(b"".join(parts))
        return self._done[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        """The simpler values that make up this one."""
        kind = type(value)
        if kind in (tuple, list, set, frozenset):
            return [kind.__name__, *value]
        if kind in (dict, MappingProxyType):
            return ["dict", *value.keys(), *value.values()]
        if kind is np.ndarray:
            data = value.tolist() if value.dtype.hasobject else _hash(value.tobytes())
            return ["array", str(value.dtype), value.shape, data]
        if kind in _LOCKS:
            return ["lock"]
        if isinstance(value, ModuleType):
            return self._module_parts(value)
        if name := self._library_name(value):
            return ["library", name]
        if isinstance(value, CodeType):
            return _code_parts(value)
        if isinstance(value, FunctionType):
            return self._function_parts(value)
        if isinstance(value, MethodType):
            return ["method", value.__func__, value.__self__]
        if isinstance(value, type):
            _require_source(sys.modules.get(value.__module__))
            return ["class", kind, value.__bases__, _members(value)]
        if isinstance(value, property):
            return [kind, value.fget, value.fset]
        # A library's decorator, such as staticmethod or a cache, is as good as what it wraps.
        if self._library_name(kind) and hasattr(value, "__wrapped__"):
            return [kind, value.__wrapped__]
        return self._pickled_parts(value)

    def _module_parts(self, module: ModuleType) -> list[Any]:
        if self._is_library(module.__name__):
            return ["library", module.__name__]
        _require_source(module)
        return ["module", _members(module)]

    def _function_parts(self, function: FunctionType) -> list[Any]:
        scope = function.__globals__
        own = not self._is_library(scope.get("__name__", ""))
        if not own and hasattr(function, "__wrapped__"):  # its closure may change with each call
            return ["decorated", function.__code__.co_name, vars(function)]
        parts = ["function", function.__code__, function.__defaults__, function.__kwdefaults__,
                 vars(function)]
        closure = {}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            try:
                closure[name] = cell.cell_contents
            except ValueError:  # it is not assigned yet
                pass
        for steps in _instructions(function.__code__):
            for i, step in enumerate(steps):
                if step.opname in _CLOSURE_LOADS and step.argval in closure:
                    parts.append(self._value_read(closure[step.argval], steps[i + 1:]))
                elif own and step.opname in _GLOBAL_LOADS and step.argval in scope:
                    parts.append(self._value_read(scope[step.argval], steps[i + 1:]))
                elif own and step.opname in _GLOBAL_LOADS and step.argval in ("eval", "exec",
                                                                              "globals"):
                    raise _Unreadable(f"a call of {step.argval}()")
                elif own and step.opname == "IMPORT_NAME":
                    level, names = steps[i - 2].argval, steps[i - 1].argval
                    parts.append(self._imported(step.argval, scope, names, level))
        return parts

    def _value_read(self, value: Any, steps: list[dis.Instruction]) -> Any:
        """The part of a value that the next steps read, as in `args.gain` or `study["system"]`.

        The rest may well change between runs, as a shard's number or a list of policies does.
        """
        step, name = steps[0], steps[0].argval
        if step.opname in _ATTRIBUTE_LOADS:
            if type(value) in (list, set, deque) and name in ("append", "add", "extend"):
                return None  # a log is written, and not read
            if isinstance(value, ModuleType) and self._is_library(value.__name__):
                return value
            stored = {} if isinstance(value, type) else getattr(value, "__dict__", {})
            if name in stored and inspect.getattr_static(value, name, None) is stored[name]:
                return self._value_read(stored[name], steps[1:])
        elif (step.opname in _CONSTANT_LOADS and type(value) is dict and name in value
              and (steps[1].opname == "BINARY_SUBSCR" or steps[1].argrepr == "[]")):
            return self._value_read(value[name], steps[2:])
        return value

    def _imported(self, name: str, scope: dict[str, Any], names: Any, level: int) -> Any:
        """The module of an import statement inside a function, if it is the user's."""
        if level == 0 and self._is_library(name):
            return None
        try:
            return __import__(name, scope, None, names, level)
        except ImportError:
            return None

    def _pickled_parts(self, value: Any) -> list[Any]:
        kind = type(value)
        try:
            reducer = copyreg.dispatch_table.get(kind)
            recipe = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:
            raise _Unreadable(f"an object of the type {kind.__name__}") from None
        if isinstance(recipe, str):  # the name of a global
            module = getattr(value, "__module__", None) or kind.__module__
            if not self._is_library(module):
                raise _Unreadable(f"the object {module}.{recipe}")
            return ["library", recipe]
        return ["object", *(list(part) if isinstance(part, Iterator) else part for part in recipe)]

    def _library_name(self, value: Any) -> str:
        """The full name of a library's class or function; otherwise empty."""
        if not isinstance(value, type | FunctionType) or not self._is_library(value.__module__):
            return ""
        found: Any = sys.modules.get(value.__module__)
        for name in value.__qualname__.split("."):
            found = getattr(found, name, None)
        compiled = isinstance(value, type) and not value.__flags__ & _HEAP_TYPE
        return f"{value.__module__}.{value.__qualname__}" if found is value or compiled else ""

    def _is_library(self, module: str | None) -> bool:
        package = (module or "").partition(".")[0]
        if package in ("regretta", "builtins", "functools"):
            return True
        if package in ("", "__main__", self._own_package):
            return False
        try:
            spec = importlib.util.find_spec(package)
        except ValueError:  # it was made in memory
            return False
        if spec is None or spec.origin in ("built-in", "frozen"):
            return spec is not None
        place = Path(spec.origin or [*(spec.submodule_search_locations or ()), ""][0])
        return (bool({"site-packages", "dist-packages"} & set(place.parts))
                or place.is_relative_to(sysconfig.get_path("stdlib")))


def _hash(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()


def _require_source(module: ModuleType | None) -> None:
    file = getattr(module, "__file__", None) or ""
    if file.endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES)):
        raise _Unreadable(f"the compiled module {Path(file).name}")


def _members(owner: Any) -> dict[str, Any]:
    """Those of a class or a module, without Python's own notes, such as __doc__ and __file__."""
    return {name: member for name, member in sorted(vars(owner).items())
            if name != "_abc_impl" and (not name.endswith("__")
                                        or isinstance(member, FunctionType | classmethod
                                                      | staticmethod))}


def _steps(code: CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]


def _instructions(code: CodeType) -> Iterator[list[dis.Instruction]]:
    """Those of the code, and then those of each function, class or comprehension inside it."""
    yield _steps(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _code_parts(code: CodeType) -> list[Any]:
    parts = ["code", code.co_argcount, code.co_kwonlyargcount, code.co_varnames,
             code.co_exceptiontable]
    steps = _steps(code)
    for step, following in zip(steps, [*steps[1:], steps[-1]]):
        if following.argval == "__firstlineno__":
            continue
        if step.opcode in dis.hasconst:
            parts += [step.opname, code.co_consts[step.arg or 0]]
        else:
            parts += [step.opname, step.argrepr or step.arg]
    return parts
