"""Measures `tare run --slurm`: on the loopback cluster, and with simulated workers."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SLOTS = 12


def run_tests(tare: Path, scratch: Path, command: str, count: int, **env: str) -> Any:
    """The line that ends the run's log."""
    tree = Path(tempfile.mkdtemp(dir=scratch))
    lines = (f"add_test(t{i} {command})\n" for i in range(count))
    (tree / "CTestTestfile.cmake").write_text("".join(lines))
    words = [str(tare), "run", "-q", "--slurm"]
    subprocess.run(words, cwd=tree, env={**os.environ, **env}, check=True, capture_output=True)
    (log,) = tree.glob(".tare/runs/*/log.jsonl")
    with log.open("rb") as file:
        file.seek(-min(1000, log.stat().st_size), os.SEEK_END)
        return json.loads(file.read().splitlines()[-1])


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def seconds_of(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def in_allocation(tare: Path, scratch: Path, rounds: int) -> None:
    """Both sides are timed from outside, so tare's includes starting and ending its workers."""
    sleeps, noops, steps = [], [], []
    srun = "srun --exact -N1 -n1 -c1 /bin/true"
    for _ in range(rounds):
        start = time.perf_counter()
        run_tests(tare, scratch, "/bin/sleep 0.2", 300)
        sleeps.append((time.perf_counter() - start) / (300 * 0.2 / SLOTS))
        start = time.perf_counter()
        run_tests(tare, scratch, "/bin/true", 1000)
        noops.append(time.perf_counter() - start)
        steps.append(seconds_of("sh", "-c", f"seq 1000 | xargs -P {SLOTS} -I @ {srun}"))
    print(f"300 sleeps of 0.2 s on 3 nodes of 4 CPUs, over the ideal: {spread(sleeps)}")
    print(f"1,000 of /bin/true: tare {spread(noops)} s, an srun each {spread(steps)} s")
    print(f"  times as fast: {spread([step / noop for step, noop in zip(steps, noops)])}")


def on_loopback(build: Path, scratch: Path, rounds: int) -> None:
    script = """ip link set lo up && ip address add 127.0.0.2/8 dev lo && eval "$("$0" up "$1")" &&
        trap '"$0" down "$home"' EXIT && home=$1 && shift && salloc -Q -N3 --exclusive "$@" """
    inner = [sys.executable, __file__, str(build / "tare"), str(rounds)]
    cluster = [str(ROOT / "tools/cluster"), str(scratch / "c")]
    subprocess.run(["unshare", "--net", "sh", "-c", script, *cluster, *inner], check=True)


def simulated(build: Path, scratch: Path, nodes: int = 1000, slots: int = 64) -> None:
    programs = scratch / "bin"
    programs.mkdir()
    (programs / "srun").symlink_to(build / "benchmarks/simulated_worker")
    for name, script in ("scontrol", f"seq -f n%g {nodes}"), ("squeue", "echo RUNNING"):
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    env = {"PATH": f"{programs}:{os.environ['PATH']}"}
    env.update(SLURM_JOB_ID="1", SLURM_JOB_NODELIST=f"n[1-{nodes}]")
    env.update(SLURM_JOB_CPUS_PER_NODE=f"{slots}(x{nodes})")
    waves = 5
    end = run_tests(build / "tare", scratch, "/bin/true", waves * nodes * slots, **env)
    print(
        f"simulated: {end['summary']['pass']} tests of 10 s on {nodes} nodes of {slots} slots "
        f"took {end['seconds']:.1f} s, so the slots were {10 * waves / end['seconds']:.1%} busy"
    )


def measure_cluster(build: Path, scratch: Path, rounds: int) -> None:
    if os.geteuid() == 0:
        on_loopback(build, scratch, rounds)
    else:
        print("The loopback cluster takes root, and is left out.")
    simulated(build, scratch)


def main() -> None:
    """What on_loopback() starts inside the allocation."""
    with tempfile.TemporaryDirectory(prefix="tare-bench-") as scratch:
        in_allocation(Path(sys.argv[1]), Path(scratch), int(sys.argv[2]))


if __name__ == "__main__":
    main()
