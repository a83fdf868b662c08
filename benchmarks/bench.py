"""Measures tare beside its peers. `./dev bench [PART...]` builds what it needs and runs this."""

import argparse
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from binding import binding_trees
from batches import measure_batches
from bisection import measure_bisection
from cluster import measure_cluster
from counts import measure_counts
from dropin import dropin_commands
from gpu_probe import overhead
from microbenchmarks import measure_microbenchmarks
from page import measure_page
from regressions import hold_contests

Command = Sequence[str | Path]

LIT_CONFIG = """\
import lit.Test, lit.formats, lit.util

class Programs(lit.formats.TestFormat):
    def getTestsInDirectory(self, suite, path, lit_config, local_config):
        for number in range({count}):
            yield lit.Test.Test(suite, path + (f"t{{number}}",), local_config)

    def execute(self, test, lit_config):
        out, err, code = lit.util.executeCommand(["/bin/true"])
        return lit.Test.Result(lit.Test.FAIL if code else lit.Test.PASS, out + err)
"""


@dataclass
class Bench:
    tare: Path
    floor: Path
    scratch: Path
    rounds: int

    def tree(self, name: str, lines: list[str]) -> Path:
        folder = self.scratch / name
        folder.mkdir(exist_ok=True)
        (folder / "CTestTestfile.cmake").write_text("\n".join(lines) + "\n")
        return folder

    def plain_tree(self, count: int) -> Path:
        return self.tree(f"plain{count}", [f'add_test(t{i} "/bin/true")' for i in range(count)])

    def gtest_tree(self, count: int) -> Path:
        """The files that gtest_discover_tests writes, with /bin/true as the program."""
        folder = self.scratch / f"gtest{count}"
        listing = folder / "unit[1]_tests.cmake"
        self.tree(folder.name, [f'if(EXISTS "{listing}")', f'  include("{listing}")', "endif()"])
        names = [f"SolverSuite{i // 50}.ConvergesOnCase{i}" for i in range(count)]
        with listing.open("w") as file:
            for name in names:
                file.write(
                    f"add_test([=[{name}]=]  /bin/true [==[--gtest_filter={name}]==]"
                    " --gtest_also_run_disabled_tests)\n"
                    f"set_tests_properties([=[{name}]=]  PROPERTIES WORKING_DIRECTORY {folder}"
                    " SKIP_REGULAR_EXPRESSION [==[\\[  SKIPPED \\]]==])\n"
                )
            file.write(f"set(  unit_TESTS {' '.join(names)})\n")
        return folder

    def lit_suite(self, count: int) -> Path:
        """A format that starts the program directly, which spares lit its shell and its files."""
        folder = self.scratch / f"lit{count}"
        folder.mkdir()
        (folder / "programs.py").write_text(LIT_CONFIG.format(count=count))
        (folder / "lit.cfg").write_text(
            f"import sys\nsys.path.insert(0, {str(folder)!r})\nimport programs\n"
            "config.name = 'bench'\nconfig.test_format = programs.Programs()\n"
        )
        return folder

    def run_tare(self, tree: Path, *options: str | Path) -> Command:
        return [self.tare, "run", tree, "--state-dir", tree / "state", *options]

    def run_floor(self, count: int) -> Command:
        return [self.floor, str(count), "2", "/bin/true"]

    def seconds(self, command: Command) -> float:
        with (self.scratch / "output").open("w") as output:
            start = time.perf_counter()
            subprocess.run(command, stdout=output, stderr=output, check=True)
            return time.perf_counter() - start

    def in_turns(self, commands: dict[str, Command], rounds: int) -> dict[str, list[float]]:
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(rounds):
            for name, command in commands.items():
                times[name].append(self.seconds(command))
        return times


def ratio(over: list[float], under: list[float]) -> str:
    """The median of the rounds' ratios, and their range."""
    ratios = [top / bottom for top, bottom in zip(over, under)]
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def find_lit() -> Command:
    found = sorted(Path("/usr/lib").glob("llvm-*/build/utils/lit/lit.py"))
    if found:
        return [sys.executable, found[-1]]
    return [shutil.which("lit") or sys.exit("bench: lit is missing; install llvm-14-tools")]


def peers(bench: Bench) -> None:
    """Tests of /bin/true at -j2, beside the floor, lit and ctest."""
    for count in (1_000, 10_000):
        tree = bench.plain_tree(count)
        commands: dict[str, Command] = {
            "floor": bench.run_floor(count),
            "tare": bench.run_tare(tree, "-j2"),
            "lit": [*find_lit(), "-j2", bench.lit_suite(count)],
            "ctest": ["ctest", "--test-dir", tree, "-j2"],
        }
        times = bench.in_turns(commands, bench.rounds)
        for name, seconds in times.items():
            print(
                f"{count:>7} tests  {name:<6} {statistics.median(seconds):7.2f} s"
                f"   over the floor {ratio(seconds, times['floor'])}"
                f"   over tare {ratio(seconds, times['tare'])}"
            )


def batches(bench: Bench) -> None:
    """GoogleTest suites under --batch at -j2, and how many times as fast that is as ctest -j2."""
    measure_batches(bench.tare, bench.scratch / "batches", bench.rounds)


def dropin(bench: Bench) -> None:
    """10,000 tests of /bin/true at -j2 under tare ctest, beside tare run and ctest."""
    times = bench.in_turns(dropin_commands(bench.tare, bench.plain_tree(10_000)), bench.rounds)
    for name, seconds in times.items():
        print(
            f"{name:<11} {statistics.median(seconds):7.2f} s"
            f"   over tare run {ratio(seconds, times['tare run'])}"
            f"   over tare ctest {ratio(seconds, times['tare ctest'])}"
        )


def own_memory(command: Command) -> float:
    """The peak of the runner and its helper processes together, in MB."""
    peaks: dict[int, int] = {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            family = [process.pid]
            try:
                for pid in family:
                    status = Path(f"/proc/{pid}/status").read_text()
                    peaks[pid] = int(status.split("VmHWM:")[1].split()[0])
                    if "test-keeper" not in status:
                        children = Path(f"/proc/{pid}/task/{pid}/children").read_text()
                        family += [int(child) for child in children.split()]
            except (OSError, IndexError):
                pass  # It ended while it was being read.
            time.sleep(0.005)
    if process.returncode:
        sys.exit("bench: tare failed")
    return sum(peaks.values()) * 1024 / 1e6


def scale(bench: Bench) -> None:
    """Time per test at 100,000 tests over that at 10,000, and memory with both reports."""
    for kind, make in (("plain", bench.plain_tree), ("gtest", bench.gtest_tree)):
        large = bench.run_tare(make(100_000), "-j2")
        commands = {
            "floor": bench.run_floor(10_000),
            "small": bench.run_tare(make(10_000), "-j2"),
            "large": large,
        }
        times = bench.in_turns(commands, min(bench.rounds, 3))
        per_ten_thousand = [seconds / 10 for seconds in times["large"]]
        reports: Command = ["--json", bench.scratch / "r.json", "--junit", bench.scratch / "r.xml"]
        print(
            f"{kind}: 10,000 over the floor {ratio(times['small'], times['floor'])}"
            f"   per test at 100,000 over 10,000 {ratio(per_ten_thousand, times['small'])}"
            f"   memory at 100,000 {own_memory([*large, *reports]):.0f} MB"
        )


def startup(bench: Bench) -> None:
    """tare --version beside /bin/true."""
    times = bench.in_turns({"tare": [bench.tare, "--version"], "true": ["/bin/true"]}, 500)
    tare, true = (statistics.median(times[name]) * 1000 for name in ("tare", "true"))
    print(f"tare --version {tare:.2f} ms   /bin/true {true:.2f} ms   more by {tare - true:.2f} ms")


def packing(bench: Bench) -> None:
    """200 sleeps of log-normal lengths at -j8: the run's length over the tests' total over 8."""
    for seed in range(min(bench.rounds, 3)):
        generator = random.Random(seed)
        lengths = [generator.lognormvariate(math.log(0.15), 1) for _ in range(200)]
        while max(lengths) > sum(lengths) / 8 / 2:
            lengths = [min(length, 0.99 * sum(lengths) / 8 / 2) for length in lengths]
        lines = [f"add_test(t{i} /bin/sleep {length:.3f})" for i, length in enumerate(lengths)]
        report = bench.scratch / "r.json"
        command = bench.run_tare(bench.tree(f"packing{seed}", lines), "-j8", "--json", report)
        figures = []
        for history in ("without", "with"):
            seconds = bench.seconds(command)
            total = sum(test["seconds"] for test in json.loads(report.read_text())["tests"])
            figures.append(f"{history} past durations {seconds / (total / 8):.3f}")
        print(f"seed {seed}: " + "   ".join(figures))


def binding(bench: Bench) -> None:
    """CPU-bound tests that each bind one OpenMP thread, or one rank from a script, at -j2."""
    for name, lines in binding_trees(bench.scratch).items():
        tree = bench.tree(name, lines)
        commands: dict[str, Command] = {
            "ctest": ["ctest", "--test-dir", tree, "-j2"],
            "tare run": bench.run_tare(tree, "-j2"),
            "tare ctest": [bench.tare, "ctest", "--test-dir", tree, "-j2"],
        }
        times = bench.in_turns(commands, bench.rounds)
        for runner, seconds in times.items():
            print(
                f"{name:<7} {runner:<11} {statistics.median(seconds):6.2f} s"
                f"   times as fast as ctest {ratio(times['ctest'], seconds)}"
            )


def history(bench: Bench) -> None:
    """A store of 1,000 runs of 1,000 tests: questions, and a new run beside an empty store's."""
    generator = random.Random(0)
    tree = bench.plain_tree(1_000)
    store = bench.scratch / "history"
    bench.seconds([bench.tare, "run", tree, "-j2", "--state-dir", store])
    (real,) = store.glob("runs/*")
    events = [json.loads(line) for line in (real / "log.jsonl").read_text().splitlines()]
    for number in range(999):
        folder = store / f"runs/20200101-000000-{number:06}"
        folder.mkdir()
        events[0].update(id=folder.name, commit=f"{number // 4:040x}", dirty=False)
        for event in events[2:-1]:
            event["status"] = "fail" if generator.random() < 0.01 else "pass"
            event["seconds"] = round(generator.lognormvariate(0, 1), 6)
        (folder / "log.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))

    def ask(*words: str | Path) -> Command:
        return [bench.tare, *words, "--state-dir", store]

    print(
        f"first question, which builds the index {bench.seconds(ask('show', '--slowest=1')):.1f} s"
    )
    questions = ["show --slowest=10", "show --flaky", "show --test=t500", "runs"]
    commands = {question: ask(*question.split()) for question in questions}
    for question, seconds in bench.in_turns(commands, bench.rounds).items():
        print(f"{question:<18} {statistics.median(seconds):.3f} s")
    one = bench.plain_tree(1)
    times = bench.in_turns({"full": ask("run", one), "empty": bench.run_tare(one)}, 50)
    print(
        f"a run of one test, over the same in an empty store {ratio(times['full'], times['empty'])}"
    )


def measured_tests(bench: Bench, commands: Sequence[Command]) -> list[dict[str, Any]]:
    """The results of the commands, run one at a time as tests with a budget."""
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    with (folder / "tare.lua").open("w") as file:
        for number, command in enumerate(commands):
            words = ", ".join(f"[[{word}]]" for word in command)
            file.write(
                f'tare.test {{ name = "t{number}", command = {{ {words} }},'
                " budget = { seconds = 1000 } }\n"
            )
    bench.seconds(bench.run_tare(folder, "-j1", "--json", folder / "r.json"))
    return list(json.loads((folder / "r.json").read_text())["tests"])


def beside_hyperfine(bench: Bench, command: list[str], runs: int) -> None:
    ours, theirs = [], []
    report = bench.scratch / "hyperfine.json"
    for _ in range(bench.rounds):
        ours += [test["seconds"] for test in measured_tests(bench, [command] * runs)]
        bench.seconds(
            ["hyperfine", "-N", f"--runs={runs}", f"--export-json={report}", " ".join(command)]
        )
        theirs += json.loads(report.read_text())["results"][0]["times"]
    tare, hyperfine = (1000 * statistics.median(times) for times in (ours, theirs))
    print(
        f"{' '.join(command):<16} tare {tare:8.3f} ms   hyperfine {hyperfine:8.3f} ms"
        f"   more by {tare - hyperfine:+.3f} ms"
    )


def sampling_cost(bench: Bench, name: str, script: str) -> None:
    """The test's parent is its keeper, whose time on a CPU the kernel counts in nanoseconds."""
    clock = "read ns rest </proc/$PPID/schedstat; echo $ns"
    (test,) = measured_tests(bench, [["sh", "-c", f"{clock}; {script}; {clock}"]])
    start, end = (int(line) for line in test["output"].split())
    print(
        f"sampling {name:<26} {(end - start) / 1e7 / test['seconds']:.2f}% of a core"
        f"   {len(test['timeline'])} samples kept of {test['seconds']:.1f} s"
    )


def measuring(bench: Bench) -> None:
    """Wall time beside hyperfine, the peak memory of trees, and what the sampling costs."""
    beside_hyperfine(bench, ["/bin/true"], 100)
    beside_hyperfine(bench, ["/bin/sleep", "0.02"], 20)
    beside_hyperfine(bench, ["/bin/sleep", "0.5"], 2)
    hold = bench.scratch / "hold"
    bench.seconds(
        ["cc", Path(__file__).parent.parent / "tests/support/programs/hold.c", "-o", hold]
    )
    cases = [("/bin/true", "a few", ["/bin/true"])] + [
        (f"{how} for {milliseconds} ms", str(truth), [str(hold), how, str(milliseconds)])
        for how, truth in dict(together=200, mapped=200, turns=100, shared=100, copied=300).items()
        for milliseconds in (50, 200)
    ]
    for name, truth, command in cases:
        tests = measured_tests(bench, [command] * 2 * bench.rounds)
        peaks = [test["peak_memory"] / 1e6 for test in tests]
        print(f"{name:<20} truly {truth:>5} MB   read as {min(peaks):.0f} to {max(peaks):.0f} MB")
    sampling_cost(bench, "2 processes", "sleep 5")
    sampling_cost(bench, "65 processes", "for i in $(seq 64); do sleep 5 & done; wait")
    sampling_cost(bench, "3 forks that share 100 MB", f"{hold} shared 5000")
    sampling_cost(
        bench, "forks that come and go", f"for i in $(seq 20); do {hold} copied 100; done"
    )


def gpu(bench: Bench) -> None:
    """what the OpenCL probe adds to kernels of 1 ms; medians of pairs, with 95% intervals"""
    overhead(bench.tare.parent, 12 * bench.rounds)


def decisions(bench: Bench) -> None:
    """the verdicts of `tare bench` on simulated noise"""
    simulate(bench, "unit_sequential")


def drift(bench: Bench) -> None:
    """`show --drift` on simulated histories of 1,000 tests and 100 runs, with noise of 3%"""
    simulate(bench, "unit_drift")


def simulate(bench: Bench, program: str) -> None:
    simulation = bench.tare.parent / "tests" / program
    done = subprocess.run([simulation, "--full"], stdout=subprocess.PIPE, text=True, check=True)
    print("\n".join(line for line in done.stdout.splitlines() if not line.startswith("[")))


def regressions(bench: Bench) -> None:
    """false alarms and catches of `tare bench`, beside hyperfine's means 5% apart"""
    hold_contests(bench.tare, bench.scratch, bench.rounds)


def counts(bench: Bench) -> None:
    """2% more work in one of 20 tests, by instructions and by hyperfine, on a busy machine"""
    measure_counts(bench.tare, bench.scratch, 4 * bench.rounds)


def microbenchmarks(bench: Bench) -> None:
    """30% more work in one of 30 Google Benchmarks, on a busy machine"""
    measure_microbenchmarks(bench.tare, bench.scratch, 2 * bench.rounds)


def bisect(bench: Bench) -> None:
    """`tare bisect` on 64 commits, of which 3 do not build and one adds 5%, on a busy machine"""
    measure_bisection(bench.tare, bench.scratch, bench.rounds)


def page(bench: Bench) -> None:
    """The HTML report of 10,000 tests, with ten earlier runs, in Chromium."""
    measure_page(bench.tare, bench.scratch, bench.rounds)


def slurm(bench: Bench) -> None:
    """--slurm on the loopback cluster, beside an srun for each test; and with simulated workers."""
    measure_cluster(bench.tare.parent, bench.scratch, bench.rounds)


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (
        peers,
        dropin,
        batches,
        scale,
        startup,
        packing,
        binding,
        history,
        measuring,
        gpu,
        page,
        slurm,
        decisions,
        drift,
        regressions,
        bisect,
        counts,
        microbenchmarks,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    for name in arguments.parts:
        if name not in PARTS:
            parser.error(f"there is no part {name}; choose from {', '.join(PARTS)}")
    build = arguments.build.resolve()
    print(f"{len(os.sched_getaffinity(0))} CPUs. Ratios are medians of rounds, with their range.")
    with tempfile.TemporaryDirectory(prefix="tare-bench-") as scratch:
        bench = Bench(build / "tare", build / "benchmarks/floor", Path(scratch), arguments.rounds)
        for name in arguments.parts or PARTS:
            print(f"\n{name}: {PARTS[name].__doc__}", flush=True)
            PARTS[name](bench)


if __name__ == "__main__":
    main()
