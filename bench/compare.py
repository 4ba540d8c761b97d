"""Prints Regretta's speed beside its peers' and the machine's limits, as Markdown tables."""
import argparse
import math
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import in_python
import page
from runners import Cell, Peers, Regretta, megabytes_of, one_core, seconds_of
from studies import (SWEEP, Study, changed, dense, laplacian, paper, slow, uncertain,
                     unknown_entries, with_each_feature, write)

Rows = Iterator[list[str]]  # the first is the heading


def millions(rate: float) -> str:
    return f"{rate / 1e6:,.0f}" if rate >= 1e8 else f"{rate / 1e6:.3g}"


def relative_gap(cell: Cell, reference: Cell) -> str:
    """Between two independent means, in percent."""
    mean, base = float(cell["bellman_loss_mean"]), float(reference["bellman_loss_mean"])
    error = math.hypot(float(cell["bellman_loss_stderr"]), float(reference["bellman_loss_stderr"]))
    return f"{100 * (mean / base - 1):+.2f} ± {100 * error / base:.2f}"


@dataclass
class Bench:
    regretta: Regretta
    peer_python: str
    build: Path

    @cached_property
    def peers(self) -> Peers:
        return Peers(self.peer_python, self.build / "bench", self.regretta.scratch)

    def limits(self) -> tuple[float, float]:
        """Multiply-adds and Gaussian draws a second. They drift, so each row measures its own."""
        target = self.simd_targets[0]
        peak, noise = self.regretta.counters(f"^peak/{target}|^noise/{target}/gaussian").values()
        return peak["multiply_adds"], noise["draws"]

    @cached_property
    def simd_targets(self) -> list[str]:
        """Those of this machine, fastest first."""
        return [name.split("/")[1] for name in self.regretta.counters("^peak/")]

    def against_peers(self, label: str, studies: dict[str, Study]) -> Rows:
        yield [label, "Regretta", "Fastest peer", "Ratio", "Limit", "Share of it"]
        for name, study in studies.items():
            n, horizons = len(study["system"]["A"]), study["study"]["horizons"]
            work = sum(horizons) * (n + n * n // 8) + 50 * n * n * len(horizons)
            count = max(4, int(4e7 * self.regretta.seconds / work))
            peers, ours = self.peers.run(study, count), self.regretta.time(study)
            peak, draws = self.limits()
            error = ours.last("bellman_loss_std") * (1 / count + 1 / ours.trajectories) ** 0.5
            for peer, (_, loss) in peers.items():
                if not abs(loss - ours.last("bellman_loss_mean")) <= 5 * error:
                    sys.exit(f"{name}: {peer}'s mean loss {loss} is not Regretta's.")
            fastest = max(peers, key=lambda peer: peers[peer][0])
            speed = peers[fastest][0]
            shared = max(horizons) / sum(horizons)  # horizons share their noise
            limit = 1 / ((2 * n * n + n * (n + 1) / 2) / peak + shared * n / draws)
            yield [name, millions(ours.steps_per_second), f"{millions(speed)} ({fastest})",
                   f"{ours.steps_per_second / speed:.1f}", millions(limit),
                   f"{ours.steps_per_second / limit:.0%}"]

    def headline(self) -> Rows:
        return self.against_peers("Study (M steps/s)", {
            "Paper, T = 2^9 to 2^14": paper(SWEEP), "Paper, T = 2^20": paper([2**20]),
            "4 states, T = 2^16": dense(4, 2**16), "8 states, T = 2^16": dense(8, 2**16)})

    def states(self) -> Rows:
        sizes = (1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 27, 32, 64)
        return self.against_peers("States", {str(n): dense(n, 2**15) for n in sizes})

    def short(self) -> Rows:
        sizes = (2, 4, 6, 8, 12, 16, 24, 32, 64)
        return self.against_peers("States", {str(n): dense(n, 1024) for n in sizes})

    def updates(self) -> Rows:
        """From the extra time of 64 equal epochs over 2."""
        yield ["States", "An update, µs", "In multiply-adds at the peak, over n³"]
        for n in (2, 4, 8, 16, 24, 32, 64):
            base = dense(n, 64 * 8 * n)
            many, few = (self.regretta.time(changed(base, policy=[
                base["policy"][0] | {"first_epoch": 64 * 8 * n // epochs, "growth": 1}]))
                for epochs in (64, 2))
            peak, _ = self.limits()
            seconds = (many.seconds / many.trajectories - few.seconds / few.trajectories) / 62
            yield [str(n), f"{1e6 * seconds:.3g}", f"{seconds * peak / n**3:.0f}"]

    def horizons(self) -> Rows:
        cases = [(2, k) for k in (6, 9, 12, 18, 24)] + [(6, k) for k in (6, 9, 12)]
        return self.against_peers("States, horizon",
                                  {f"{n}, 2^{k}": dense(n, 2**k) for n, k in cases})

    def parameters(self) -> Rows:
        studies = {f"8, {d} dense": dense(8, 2**15, d) for d in (1, 16, 48)}
        studies |= {f"{n}, all {n * n:,} of A": unknown_entries(n, 2**15) for n in (8, 32)}
        return self.against_peers("States, parameters", studies)

    def trigger(self) -> Rows:
        cases = ((3, 200), (5, 200), (3, 2**15), (10, 2**15))
        yield ["Trajectories a second", *(f"{n} states, T = {T:,}" for n, T in cases)]
        for kind in ("ce", "thompson", "dual", "irlqr", "laglq", "ofu"):
            policy = {"kind": kind, "growth": "determinant", "ridge": 5}
            runs = [self.regretta.time(uncertain(n, T, policy)) for n, T in cases]
            yield [f"`{kind}`", *(f"{run.trajectories / run.seconds:,.0f}" for run in runs)]

    def trigger_steps(self) -> Rows:
        sizes = (3, 6, 12, 24, 40)
        policies: dict[str, Study] = {
            "`fce`": {"kind": "fce"}, "`ce` on a timetable": {"kind": "ce", "growth": 1.25},
            "`ce` on the trigger": {"kind": "ce", "growth": "determinant"},
            "`dual` on the trigger": {"kind": "dual", "growth": "determinant"}}
        yield ["Millions of steps a second, T = 2^17", *(f"{n} states" for n in sizes)]
        for name, policy in policies.items():
            policy = policy | {"warmup": {"steps": 200, "exploration_std": 1}}
            runs = [self.regretta.time(uncertain(n, 2**17, policy)) for n in sizes]
            yield [name, *(millions(run.steps_per_second) for run in runs)]

    def features(self) -> Rows:
        sizes = (3, 12)
        yield ["Time for a step of a cell, as a multiple", *(f"{n} states" for n in sizes)]
        columns = []
        for n in sizes:
            runs: dict[str, tuple[Study, list[str]]] = {
                name: (study, []) for name, study in with_each_feature(n, 2**14).items()}
            plain, _ = next(iter(runs.values()))
            runs |= {f"`--simd {name}`": (plain, ["--simd", name])
                     for name in self.simd_targets[1:]}
            timings = [self.regretta.time(study, *options) for study, options in runs.values()]
            columns.append([timings[0].steps_per_second / run.steps_per_second for run in timings])
        for name, *ratios in zip(runs, *columns):
            yield [name, *(f"{ratio:.2f}" for ratio in ratios)]

    def custom(self) -> Rows:
        yield ["Policy, 4 states, T = 4,096", "M steps/s"]
        study = uncertain(4, 4096, {"kind": "ce", "exploration_std": 0, "growth": 2})
        yield ["Built-in `ce`", millions(self.regretta.time(study).steps_per_second)]
        for name, case in self.regretta.counters("^Custom/").items():
            yield [f"C++, `{name.split('/')[1]}`", millions(case["steps"])]
        for name, policy in in_python.policies_for(study).items():
            seconds = in_python.run_seconds(changed(study, policy=[policy]), 2048)
            yield [f"Python, {name}", millions(2048 * 4096 / seconds)]

    def lqr(self) -> Rows:
        yield ["States", "`regretta.lqr`, µs a plant", "Batched NumPy", "Ratio"]
        for n in (2, 4, 7, 10, 16, 32):
            ours, theirs = in_python.lqr_seconds(n)
            yield [str(n), f"{1e6 * ours:.3g}", f"{1e6 * theirs:.3g}", f"{theirs / ours:.0f}"]

    def estimators(self) -> Rows:
        yield ["Horizon, paper's family", "Estimator", "Gain in precision per second"]
        for k in (14, 20):
            costs = []
            for name, keys, count in (("plain", {}, 2**30 >> k),
                                      ("reduced", {"estimator": "reduced"}, 10**6),
                                      ("plain, leaping after 1,024", {"leap_after": 1024}, 10**5)):
                run = self.regretta.time(changed(paper([2**k]), study=keys), trajectories=count)
                costs.append(run.last("bellman_loss_stderr") ** 2 * run.seconds)
                yield [f"2^{k}", name, f"{costs[0] / costs[-1]:,.0f}"]

    def leap_errors(self, base: Study, policies: list[Study], stepping: int,
                    leaping: int) -> list[str]:
        """For each policy, from that many trajectories with steps and with leaps."""
        study = changed(base, policy=policies)
        stepped = self.regretta.cells(study, stepping)
        leapt = self.regretta.cells(changed(study, study={"leap_after": 1024, "seed": 2}), leaping)
        return list(map(relative_gap, leapt, stepped))

    def leaping(self) -> Rows:
        policies = [{"kind": kind} for kind in ("fce", "pooled_fce", "ce")]
        yield ["Error of a leap, %", *(f"`{policy['kind']}`" for policy in policies)]
        laws: dict[str, Study] = {"Gaussian": {}, "Rademacher": {"law": "rademacher"},
                                  "t, 5 degrees": {"law": "student_t", "degrees": 5}}
        studies = {f"Paper, T = 2^15, {name}": changed(paper([2**15]), noise=law)
                   for name, law in laws.items()} | {"Pole at 0.98, T = 2^18": slow(2**18)}
        for name, base in studies.items():
            study = changed(base, study={"estimator": "reduced"})
            yield [name, *self.leap_errors(study, policies, 40_000, 60_000)]

    def trigger_leaps(self) -> Rows:
        trigger = {"growth": "determinant", "warmup": {"steps": 100, "exploration_std": 1}}
        policies = [{"kind": kind} | trigger for kind in ("ce", "thompson", "dual")]
        yield ["Error of a leap on the trigger, %", *(f"`{policy['kind']}`" for policy in policies)]
        studies = {"Paper, T = 2^15": paper([2**15]), "Laplacian, T = 2^16": laplacian(2**16),
                   "Pole at 0.98, T = 2^19": slow(2**19)}
        for name, study in studies.items():
            count = 2**31 // study["study"]["horizons"][-1]
            yield [name, *self.leap_errors(study, policies, count, count)]

    def cores(self) -> Rows:
        cores = len(os.sched_getaffinity(0))
        yield ["Trajectories, paper's family", "1 thread, s", f"{cores} threads, speed-up",
               f"{cores} MPI ranks, speed-up"]
        mpirun = ["mpirun", "-n", cores] + (["--allow-run-as-root"] if os.geteuid() == 0 else [])
        for count, k in ((4_000_000 * cores, 9), (32 * cores, 27)):
            study = paper([2**k])
            one = self.regretta.time(study, trajectories=count).seconds
            threads = self.regretta.time(study, trajectories=count, threads=cores)
            row = [f"{count:,} of 2^{k} steps", f"{one:.1f}", f"{one / threads.seconds:.2f}"]
            if shutil.which("mpirun") and (self.regretta.programs / "regretta-mpi").exists():
                ranks = self.regretta.time(study, trajectories=count, launcher=mpirun)
                row.append(f"{one / ranks.seconds:.2f}")
            yield row

    def commands(self) -> Rows:
        yield ["Whole process", "ms"]
        program, scratch = self.regretta.programs / "regretta", self.regretta.scratch
        tiny = write(paper([512]), scratch / "tiny.toml")
        sweep = write(paper(SWEEP), scratch / "sweep.toml")
        shards, out = [scratch / f"{k}.h5" for k in range(2)], scratch / "out.h5"
        for k, shard in enumerate(shards):
            seconds_of([program, "run", sweep, "--shard", f"{k}/2", "-o", shard, "--force"])
        large = write(changed(dense(64, 256), policy=[{"kind": "fce"}]), scratch / "large.toml")
        commands: dict[str, list[object]] = {
            "`run`, 20 trajectories at T = 512":
                [program, "run", tiny, "--trajectories", 20, "-o", out, "--force"],
            "`run`, 16 trajectories of 64 states, with default radii":
                [program, "run", large, "--trajectories", 16, "-o", out, "--force"],
            "`trace`, T = 512":
                [program, "trace", tiny, "--trajectory", 0, "-o", scratch / "trace.h5", "--force"],
            "`analyze`": [program, "analyze", tiny],
            "`analyze`, 64 states": [program, "analyze", large],
            "`import regretta` in Python": [sys.executable, "-c", "import regretta"],
            "`merge`, two shards": [program, "merge", "-o", out, "--force", *shards],
            "`summary`": [program, "summary", out],
            "`regretta-plot`":
                [program.with_name("regretta-plot"), out, "-o", scratch / "figure.pdf"]}
        for name, command in commands.items():
            repeats = 3 if seconds_of(command) > 0.1 else 20
            yield [name, f"{1e3 * seconds_of(command, repeats):,.0f}"]
        api = self.regretta.counters("^Paper/20$")["Paper/20"]["real_time"]
        yield ["`Run()` in C++, the paper's study with 20 trajectories", f"{api:.1f}"]
        yield ["`regretta.run` in Python, 20 trajectories at T = 512",
               f"{1e3 * in_python.run_seconds(paper([512]), 20, repeats=20):.1f}"]

    def memory(self) -> Rows:
        yield ["Study, on all cores", "MB"]
        for name, (study, count) in {
                "Paper, 10,000 trajectories": (paper(SWEEP), 10_000),
                "Paper, a million trajectories": (paper(SWEEP), 10**6),
                "1,000 cells": (changed(paper([512]), truth={"directions": 1000}), 256),
                "10,000 cells": (changed(paper([512]), truth={"directions": 10_000}), 256),
                "64 states": (dense(64, 1024), 64)}.items():
            command = self.regretta.command(study, "--trajectories", count)
            yield [name, f"{megabytes_of(command):,.0f}"]


ON_ALL_CORES = (Bench.leaping, Bench.trigger_leaps, Bench.cores, Bench.commands, Bench.memory)
SECTIONS: dict[str, Callable[[Bench], Rows]] = {section.__name__: section for section in (
    Bench.headline, Bench.states, Bench.short, Bench.updates, Bench.horizons, Bench.parameters,
    Bench.trigger_steps, Bench.trigger, Bench.custom, Bench.lqr, Bench.features, Bench.estimators,
    *ON_ALL_CORES)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("sections", nargs="*", default=["headline"], metavar="SECTION",
                        help=f"all, or some of: {', '.join(SECTIONS)}; default: headline")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--peer-python", default=sys.executable, metavar="PYTHON",
                        help="a Python with Numba and JAX")
    parser.add_argument("--seconds", type=float, default=1, help="length of each timed run")
    parser.add_argument("--update", action="store_true",
                        help="also write the tables into docs/performance.md")
    options = parser.parse_args()
    names = list(SECTIONS) if "all" in options.sections else options.sections
    if unknown := set(names) - SECTIONS.keys():
        parser.error(f"there is no section {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        regretta = Regretta(options.build / "bin", Path(scratch), options.seconds)
        bench = Bench(regretta, options.peer_python, options.build)
        for name in names:
            table = ""
            with nullcontext() if SECTIONS[name] in ON_ALL_CORES else one_core():
                for row in SECTIONS[name](bench):
                    line = page.line_of(row, is_heading=not table)
                    print(line, end="", flush=True)
                    table += line
            print()
            if options.update:
                page.replace_table(name, table, page.machine(bench.simd_targets[0]))


if __name__ == "__main__":
    main()
