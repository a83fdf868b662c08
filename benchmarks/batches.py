"""Measures --batch beside ctest, on GoogleTest suites that gtest_discover_tests registers."""

import json
import os
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

SAMPLES = "/usr/src/googletest/googletest/samples"

SUITES = {
    "shared": "300 cases, one OpenCL context",
    "many": "3,000 of them",
    "ranks": "100 cases under mpiexec -n 2",
    "faulty": "the 300, 3 fail and 1 crashes",
    "trivial": "10,000 trivial cases",
    "slow": "100 cases of 200 ms",
    "solitary": "300 that fail in a batch",
    "failing": "300 that always fail",
    "own": "100, each its own context",
    "samples": "GoogleTest's samples",
}
# Little or nothing can be won here, so tare without --batch is measured too.
WITHOUT_GAIN = ("slow", "solitary", "failing", "own", "samples")

MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    # Else both ranks of each of two tests would be bound to the same cores, and spin there.
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}


def timed(*command: str | Path) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, env=os.environ | MPI, capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout


def cmake(*words: str | Path) -> None:
    subprocess.run(["cmake", *words], env=os.environ | MPI, check=True, stdout=subprocess.DEVNULL)


def build_suites(folder: Path) -> None:
    cmake("-GNinja", "-S", Path(__file__).with_suffix(""), "-B", folder, f"-DSAMPLES={SAMPLES}")
    cmake("--build", folder)


def run_tare(tare: Path, tree: Path, failures: set[str], *options: str) -> float:
    """A figure counts only if the same tests failed as under ctest."""
    state = ("--state-dir", tree / "state")
    seconds, _ = timed(tare, "run", tree, "-j2", *state, *options)
    tests = json.loads(timed(tare, "show", "last", *state, "--json", "-")[1])["tests"]
    failed = {test["id"] for test in tests if test["status"] != "pass"}
    if failed != failures:
        raise RuntimeError(f"{tree.name}: ctest and tare differ on {sorted(failed ^ failures)}")
    return seconds


def times_as_fast(peer: float, own: list[float]) -> str:
    return f"{peer / statistics.median(own):.1f} x ({peer / max(own):.1f} to {peer / min(own):.1f})"


def measure_suite(tare: Path, tree: Path, rounds: int) -> None:
    # PoCL keeps a kernel that it has compiled, so the first run of all is not like the others.
    timed("ctest", "--test-dir", tree, "-I", "1,2")
    ctest, output = timed("ctest", "--test-dir", tree, "-j2")
    failures = set(re.findall(r"^\s+\d+ - (.*) \([\w ]+\)$", output, re.MULTILINE))
    first, later, plain = [], [], []
    for _ in range(rounds):
        shutil.rmtree(tree / "state", ignore_errors=True)
        first.append(run_tare(tare, tree, failures, "--batch"))
        later.append(run_tare(tare, tree, failures, "--batch"))
        if tree.name in WITHOUT_GAIN:
            plain.append(run_tare(tare, tree, failures))
    line = (
        f"{SUITES[tree.name]:<31} ctest {ctest:7.2f} s, --batch {statistics.median(first):6.2f} s:"
    )
    print(f"{line} {times_as_fast(ctest, first)}, with history {times_as_fast(ctest, later)}")
    if plain:
        cost = [statistics.median(b / p for b, p in zip(it, plain)) for it in (first, later)]
        print(
            f"{'':<31} takes {cost[0]:.2f} of the time without --batch, with history {cost[1]:.2f}"
        )


def measure_batches(tare: Path, folder: Path, rounds: int) -> None:
    """ctest runs each suite once, since that takes minutes."""
    build_suites(folder)
    for name in SUITES:
        measure_suite(tare, folder / name, rounds)
