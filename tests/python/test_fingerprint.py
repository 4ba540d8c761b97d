"""A fingerprint changes with a policy's code and the values that it reads, and with little else."""

import os
import subprocess
import sys

import pytest

from regretta._fingerprint import fingerprint

SOURCE = """
import argparse, dataclasses, enum, functools, logging, threading
import numpy as np
import regretta

GAIN = np.array([[0.25, 0.5]])
WORDS = {"alpha", "beta", "gamma"}
UNUSED = 100
history = [200]
log, lock = logging.getLogger("mine"), threading.Lock()
args = argparse.Namespace(rate=0.125, shard=300)
study = {"system": {"R": 1.5}, "trajectories": 400}

class Mode(enum.Enum):
    FAST = 11

@dataclasses.dataclass
class Settings:
    margin: float = 12.0
    seen: list = dataclasses.field(default_factory=list)

@functools.cache
def cached(n):
    return 13 if n == 0 else cached(n - 1)

@np.errstate(over="ignore")
def helper(x, shift=14, *, scale=15):
    return sum(each * 16 for each in x) + shift * scale

class Base(regretta.StepPolicy):
    limit = 17

    @property
    def bound(self):
        return 18

    @staticmethod
    def clip(x):
        return np.minimum(x, 19)

def make(size):
    class Mine(Base):
        def __init__(self, weight):
            super().__init__()

        def act(self, t, x):
            '''The first docstring.'''
            with lock:
                history.append(t)
                log.debug("%s", t in {"one", "two", "three"})
            return (GAIN, WORDS, size, args.rate, study["system"]["R"], Mode.FAST, Settings(),
                    cached(2), helper(x), np.linalg.solve, t + 20)
    return Mine

factory = functools.partial(make(21), weight=22)
"""


def of(source):
    scope = {"__name__": "__main__"}
    exec(source, scope)
    return fingerprint(scope["factory"])


def edited(old, new):
    assert SOURCE.count(old) == 1
    return SOURCE.replace(old, new)


@pytest.mark.parametrize("old, new", [
    ("0.25,", "0.26,"), ("beta", "delta"), ("0.125", "0.5"), ("1.5", "2.5"), ("t + 20", "t - 20"),
    ("linalg.solve", "linalg.lstsq"), ("[[0.25, 0.5]]", "[[0.25], [0.5]]"),
    ("t + 20", "t + 23"), ("= 12.0", "= 23.0"), *((str(n), "23") for n in (11, *range(13, 20))),
    ("make(21)", "make(23)"), ("weight=22", "weight=23")])
def test_every_edit_changes_it(old, new):
    before, after = of(SOURCE), of(edited(old, new))
    assert before[0] and after[0] and before != after


@pytest.mark.parametrize("old, new", [
    ("100", "101"), ("200", "201"), ("300", "301"), ("400", "401"), ("first", "second"),
    ("import numpy", "\n\n# A comment.\nimport numpy"), ("    class Mine", "\n\n    class Mine"),
    ("weight=22)", "weight=22)\nfactory().act(0, [1])")])
def test_what_the_code_does_not_read_leaves_it_alone(old, new):
    assert of(edited(old, new)) == of(SOURCE)


def in_a_process(folder, source, seed=0):
    script = folder / "script.py"
    script.write_text(source + "\nfrom regretta._fingerprint import fingerprint"
                               "\nprint(*fingerprint(factory))")
    environment = os.environ | {"PYTHONHASHSEED": str(seed), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.check_output([sys.executable, script], env=environment, text=True).strip()


def test_it_is_the_same_in_every_process(tmp_path):
    assert {in_a_process(tmp_path, SOURCE, seed) for seed in (1, 2)} == {of(SOURCE)[0]}


@pytest.mark.parametrize("source", [
    "import mine\ndef factory(): return mine.gain()",
    "def factory():\n    from mine import gain\n    return gain()"])
def test_it_follows_the_users_other_modules(tmp_path, source):
    digests = set()
    for value in 1, 2:
        (tmp_path / "mine.py").write_text(f"VALUE = {value}\ndef gain(): return VALUE")
        digests.add(in_a_process(tmp_path, source))
    assert len(digests) == 2


@pytest.mark.parametrize("source, named", [
    ("values = (n for n in range(3))\ndef factory(): return next(values)", "generator"),
    ("def factory(): return globals()['gain']", "globals()")])
def test_it_names_what_it_cannot_read(source, named):
    digest, unreadable = of(source)
    assert not digest and named in unreadable
