"""Prints Regretta's speed beside its peers' and the machine's limits, as Markdown tables."""
import argparse
import math
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from runners import Cell, Peers, Regretta, one_core, seconds_of
from studies import SWEEP, Study, changed, dense, laplacian, paper, slow, unknown_entries, write

PLOT = Path(__file__).resolve().parents[1] / "analysis/regretta-plot"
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

    @cached_property
    def limits(self) -> tuple[float, float]:
        """Multiply-adds and Gaussian draws a second, on the fastest target."""
        cases = list(self.regretta.counters("^peak/|^noise/.*/gaussian").values())
        return cases[0]["multiply_adds"], cases[1]["draws"]

    def against_peers(self, label: str, studies: dict[str, Study]) -> Rows:
        yield [label, "Regretta", "Fastest peer", "Ratio", "Multiply-add limit", "Noise limit"]
        for name, study in studies.items():
            n, horizons = len(study["system"]["A"]), study["study"]["horizons"]
            work = sum(horizons) * (n + n * n // 8) + 50 * n * n * len(horizons)
            count = max(4, int(4e7 * self.regretta.seconds / work))
            with one_core():
                peers, ours = self.peers.run(study, count), self.regretta.time(study)
                peak, draws = self.limits
            error = ours.last("bellman_loss_std") * (1 / count + 1 / ours.trajectories) ** 0.5
            for peer, (_, loss) in peers.items():
                if not abs(loss - ours.last("bellman_loss_mean")) <= 5 * error:
                    sys.exit(f"{name}: {peer}'s mean loss {loss} is not Regretta's.")
            fastest = max(peers, key=lambda peer: peers[peer][0])
            speed = peers[fastest][0]
            yield [name, millions(ours.steps_per_second), f"{millions(speed)} ({fastest})",
                   f"{ours.steps_per_second / speed:.1f}",
                   millions(peak / (2 * n * n + n * (n + 1) / 2)),
                   millions(draws / n * sum(horizons) / max(horizons))]

    def against_first(self, label: str, runs: dict[str, tuple[Study, list[str]]]) -> Rows:
        yield [label, "M steps/s", "Share of the first row"]
        speeds: list[float] = []
        for name, (study, options) in runs.items():
            with one_core():
                speeds.append(self.regretta.time(study, *options).steps_per_second)
            yield [name, millions(speeds[-1]), f"{speeds[-1] / speeds[0]:.2f}"]

    def headline(self) -> Rows:
        return self.against_peers("Study (M steps/s)", {
            "Paper, T = 2^9 to 2^14": paper(SWEEP), "Paper, T = 2^20": paper([2**20]),
            "4 states, T = 2^16": dense(4, 2**16), "8 states, T = 2^16": dense(8, 2**16)})

    def states(self) -> Rows:
        sizes = (1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64)
        return self.against_peers("States", {str(n): dense(n, 2**15) for n in sizes})

    def horizons(self) -> Rows:
        cases = [(2, k) for k in (6, 9, 12, 18, 24)] + [(6, k) for k in (6, 9, 12)]
        return self.against_peers("States, horizon",
                                  {f"{n}, 2^{k}": dense(n, 2**k) for n, k in cases})

    def parameters(self) -> Rows:
        studies = {f"8, {d} dense": dense(8, 2**15, d) for d in (1, 16, 48)}
        studies |= {f"{n}, all {n * n:,} of A": unknown_entries(n, 2**15) for n in (8, 32)}
        return self.against_peers("States, parameters", studies)

    def policies(self) -> Rows:
        return self.against_first("Policy, paper's family, T = 2^20", {
            kind: (changed(paper([2**20]), policy=[{"kind": kind}]), [])
            for kind in ("fce", "pooled_fce", "ce", "thompson")})

    def exploration(self) -> Rows:
        return self.against_first("3 states", {
            f"{name}, T = {horizon:,}": (study, []) for horizon in (100_000, 1000)
            for name, study in (("FCE", dense(3, horizon)),
                                ("`ce`, Laplacian", laplacian(horizon)))})

    def laws(self) -> Rows:
        names = ("gaussian", "uniform", "laplace", "rademacher")
        laws: list[Study] = [{"law": name} for name in names]
        return self.against_first("Noise, paper's family, T = 2^20", {
            noise["law"]: (changed(paper([2**20]), noise=noise), [])
            for noise in [*laws, {"law": "student_t", "degrees": 5}]})

    def targets(self) -> Rows:
        names = [name.split("/")[1] for name in self.regretta.counters("^peak/")]
        return self.against_first("Target, 4 states",
                                  {name: (dense(4, 2**15), ["--simd", name]) for name in names})

    def cells(self) -> Rows:
        return self.against_first("Cells, paper's family, T = 2^11", {
            f"{count:,}": (changed(paper([2**11]), truth={"directions": count}), [])
            for count in (1, 100, 10_000)})

    def estimators(self) -> Rows:
        yield ["Horizon, paper's family", "Estimator", "Gain in precision per second"]
        for k in (14, 20):
            costs = []
            for name, keys, count in (("plain", {}, 2**30 >> k),
                                      ("reduced", {"estimator": "reduced"}, 10**6),
                                      ("plain, leaping after 1,024", {"leap_after": 1024}, 10**5)):
                with one_core():
                    run = self.regretta.time(changed(paper([2**k]), study=keys), trajectories=count)
                costs.append(run.last("bellman_loss_stderr") ** 2 * run.seconds)
                yield [f"2^{k}", name, f"{costs[0] / costs[-1]:,.0f}"]

    def leaping(self) -> Rows:
        kinds, cores = ("fce", "pooled_fce", "ce"), len(os.sched_getaffinity(0))
        yield ["Error of a leap, %", "`leap_after`", *(f"`{kind}`" for kind in kinds)]
        laws: dict[str, Study] = {"Gaussian": {}, "Rademacher": {"law": "rademacher"},
                                  "t, 5 degrees": {"law": "student_t", "degrees": 5}}
        studies = {f"Paper, T = 2^15, {name}": changed(paper([2**15]), noise=law)
                   for name, law in laws.items()} | {"Pole at 0.98, T = 2^18": slow(2**18)}
        for name, base in studies.items():
            study = changed(base, policy=[{"kind": kind} for kind in kinds],
                            study={"estimator": "reduced"})
            stepped = self.regretta.once(study, 40_000, cores)
            for after in (256, 1024) if "Paper" in name else (1024,):
                leapt = self.regretta.once(changed(study, study={"leap_after": after, "seed": 2}),
                                           60_000, cores)
                yield [name, f"{after:,}", *map(relative_gap, leapt, stepped)]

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
        commands: dict[str, list[object]] = {
            "`run`, 20 trajectories at T = 512":
                [program, "run", tiny, "--trajectories", 20, "-o", out, "--force"],
            "`analyze`": [program, "analyze", tiny],
            "`merge`, two shards": [program, "merge", "-o", out, "--force", *shards],
            "`summary`": [program, "summary", out],
            "`regretta-plot`": [PLOT, out, "-o", scratch / "figure.pdf"]}
        for name, command in commands.items():
            yield [name, f"{1e3 * seconds_of(command, 3 if 'plot' in name else 20):,.0f}"]
        api = self.regretta.counters("^Paper/20$")["Paper/20"]["real_time"]
        yield ["`Run()` in C++, the paper's study with 20 trajectories", f"{api:.1f}"]


SECTIONS: dict[str, Callable[[Bench], Rows]] = {section.__name__: section for section in (
    Bench.headline, Bench.states, Bench.horizons, Bench.parameters, Bench.policies,
    Bench.exploration, Bench.laws, Bench.targets, Bench.cells, Bench.estimators, Bench.leaping,
    Bench.cores, Bench.commands)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("sections", nargs="*", default=["headline"], metavar="SECTION",
                        help=f"all, or some of: {', '.join(SECTIONS)}; default: headline")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--peer-python", default=sys.executable, metavar="PYTHON",
                        help="a Python with Numba and JAX")
    parser.add_argument("--seconds", type=float, default=1, help="length of each timed run")
    options = parser.parse_args()
    names = list(SECTIONS) if "all" in options.sections else options.sections
    if unknown := set(names) - SECTIONS.keys():
        parser.error(f"there is no section {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        regretta = Regretta(options.build / "bin", Path(scratch), options.seconds)
        bench = Bench(regretta, options.peer_python, options.build)
        for name in names:
            for index, row in enumerate(SECTIONS[name](bench)):
                print("|", " | ".join(row), "|", flush=True)
                if index == 0:
                    print("|---" * len(row) + "|")
            print()


if __name__ == "__main__":
    main()
