"""Times Regretta as a whole process, and each peer's inner loop, on the same study."""
import csv
import io
import json
import os
import subprocess
import sys
import timeit
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from studies import Study, write

PEERS = Path(__file__).resolve().parent / "peers"
Cell = dict[str, str]  # a row of `regretta summary --csv`


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def output_of(command: Sequence[object]) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


def seconds_of(command: Sequence[object], repeats: int = 1) -> float:
    """The shortest of several runs, as other work on the machine can only add time."""
    return min(timeit.repeat(lambda: output_of(command), number=1, repeat=repeats))


def megabytes_of(command: Sequence[object]) -> float:
    """The peak resident size. A child's count starts from its parent's, so a small one forks it."""
    report = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
              "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
    return int(output_of([sys.executable, "-S", "-c", report, *command]).split()[-1]) / 1024


@dataclass
class Timing:
    trajectories: int
    seconds: float
    cells: list[Cell]

    @property
    def steps_per_second(self) -> float:
        """Only a truth that shrinks with T is simulated anew for each horizon."""
        steps = {(cell["policy"], *(cell[key] for key in cell if key.startswith("theta_"))):
                 int(cell["horizon"]) for cell in self.cells}
        return sum(steps.values()) * self.trajectories / self.seconds

    def last(self, column: str) -> float:
        return float(self.cells[-1][column])


@dataclass
class Regretta:
    programs: Path
    scratch: Path
    seconds: float  # how long a timed run should take

    def command(self, study: Study, *options: object) -> list[object]:
        return [self.programs / "regretta", "run", write(study, self.scratch / "study.toml"),
                "-o", self.scratch / "study.h5", "--force", "--quiet", *options]

    def time(self, study: Study, *options: object, trajectories: int = 0, threads: int = 1,
             launcher: Sequence[object] = ()) -> Timing:
        """Without a count, it takes the one that fills the time. Start-up is always included."""
        run = [*launcher, *self.command(study, "--threads", threads, *options), "--trajectories"]
        count = trajectories or 16
        first = seconds = seconds_of([*run, count])
        while not trajectories and seconds < max(0.7 * self.seconds, min(5 * first, 8)):
            count *= min(16, max(2, int(self.seconds / seconds)))
            seconds = seconds_of([*run, count])
        if seconds < 8:
            seconds = min(seconds, seconds_of([*run, count], 2))
        return Timing(count, seconds, self._cells())

    def cells(self, study: Study, trajectories: int) -> list[Cell]:
        output_of(self.command(study, "--trajectories", trajectories))
        return self._cells()

    def _cells(self) -> list[Cell]:
        results = self.scratch / "study.h5"
        table = output_of([self.programs / "regretta", "summary", results, "--csv"])
        return list(csv.DictReader(io.StringIO(table)))

    def counters(self, pattern: str) -> dict[str, dict[str, float]]:
        """The Google Benchmark cases whose names match, in the order in which they ran."""
        report = output_of([self.programs / "regretta_bench", f"--benchmark_filter={pattern}",
                            "--benchmark_format=json"])
        return {case["name"]: case for case in json.loads(report)["benchmarks"]}


class Peers:
    """Each peer stays alive between studies, so that it compiles as little as it can."""

    def __init__(self, python: str, builds: Path, scratch: Path) -> None:
        self._builds, self._scratch = builds, scratch
        self._scripts: dict[str, list[object]] = {}
        self._running: dict[str, subprocess.Popen[str]] = {}
        for name, module in (("Numba", "numba"), ("JAX", "jax")):
            probe = subprocess.run([python, "-c", f"import scipy, {module}"], capture_output=True)
            if probe.returncode == 0:
                self._scripts[name] = [python, "-B", PEERS / f"fce_{module}.py"]
            else:
                print(f"{name} is left out, as {python} lacks it. See bench/environment.yml.")

    def run(self, study: Study, trajectories: int) -> dict[str, tuple[float, float]]:
        """Each peer's steps a second, and its mean loss at the last horizon."""
        path, plant = write(study, self._scratch / "peer.toml"), study["system"]["B"]
        commands = {"Eigen": [self._eigen(len(plant), len(plant[0]))]} | self._scripts
        return {name: self._ask(command, f"{trajectories} {path}")
                for name, command in commands.items()}

    def _ask(self, command: Sequence[object], line: str) -> tuple[float, float]:
        words = [str(word) for word in command]
        if words[-1] not in self._running:
            self._running[words[-1]] = subprocess.Popen(
                words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        peer = self._running[words[-1]]
        assert peer.stdin and peer.stdout
        print(line, file=peer.stdin, flush=True)
        speed, loss = map(float, peer.stdout.readline().split())
        return speed, loss

    def _eigen(self, states: int, inputs: int) -> Path:
        source, program = PEERS / "fce_eigen.cc", self._builds / f"fce_eigen_{states}_{inputs}"
        if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
            flags = output_of(["pkg-config", "--cflags", "--libs", "eigen3", "tomlplusplus"])
            output_of([os.environ.get("CXX", "c++"), "-std=c++20", "-O3", "-march=native", "-w",
                       "-DNDEBUG", f"-DNX={states}", f"-DNU={inputs}", source, "-o", program,
                       *flags.split()])
        return program
