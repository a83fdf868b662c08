"""`tare bench --metric benchmarks` on a busy machine, beside hyperfine and beside a single run.

In each trial one of a program's 30 Google Benchmarks, drawn anew, does 30% more work. hyperfine can
time only the whole program. The usual practice is to compare one run of each build.
"""

import json
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from load import spin, under_load

BENCHMARKS = 30
THRESHOLD = 1.05
HYPERFINE_RUNS = 5

SOURCE = f"""
#include <benchmark/benchmark.h>
#include <cstdlib>

static long slow;

static void shuffle(benchmark::State &state) {{
    long steps = (1000 + 100 * state.range(0)) * (state.range(0) == slow ? 13 : 10) / 10;
    unsigned long bits = 1;
    for (auto _ : state) {{
        for (long left = steps; left--;) {{
            bits ^= bits << 13, bits ^= bits >> 7, bits ^= bits << 17;
        }}
        benchmark::DoNotOptimize(bits);
    }}
}}
BENCHMARK(shuffle)->DenseRange(0, {BENCHMARKS - 1});

int main(int count, char **words) {{
    slow = atol(words[1]);
    benchmark::Initialize(&count, words);
    benchmark::RunSpecifiedBenchmarks();
}}
"""


def output_of(scratch: Path, *words: str) -> str:
    done = subprocess.run(words, cwd=scratch, capture_output=True, text=True)
    if done.returncode > 1 or not done.stdout:
        raise SystemExit(done.stderr)
    return done.stdout


def by_tare(tare: Path, scratch: Path, commands: list[str]) -> set[str]:
    words = "bench", "--metric=benchmarks", "--json=-", "--commands", *commands
    rows = json.loads(output_of(scratch, str(tare), *words))["comparisons"]
    return {row["metric"].split(":")[1] for row in rows if row["verdict"] == "slower"}


def by_one_run(scratch: Path, commands: list[str]) -> set[str]:
    old, new = (
        json.loads(output_of(scratch, *command.split(), "--benchmark_format=json"))["benchmarks"]
        for command in commands
    )
    return {b["name"] for a, b in zip(old, new) if b["cpu_time"] > THRESHOLD * a["cpu_time"]}


def by_hyperfine(scratch: Path, commands: list[str]) -> set[str]:
    words = "hyperfine", "-N", f"--runs={HYPERFINE_RUNS}", "--export-json=h.json", *commands
    output_of(scratch, *words)
    old, new = (row["mean"] for row in json.loads((scratch / "h.json").read_text())["results"])
    return {"the program"} if new > THRESHOLD * old else set()


def measure_microbenchmarks(tare: Path, scratch: Path, trials: int) -> None:
    scratch = scratch / "microbenchmarks"
    scratch.mkdir()
    (scratch / "shuffle.cc").write_text(SOURCE)
    build = "c++ -O2 shuffle.cc -o shuffle -lbenchmark -pthread"
    subprocess.run(build.split(), cwd=scratch, check=True)
    tools: dict[str, Callable[[list[str]], set[str]]] = {
        "tare": lambda commands: by_tare(tare, scratch, commands),
        "one run of each": lambda commands: by_one_run(scratch, commands),
        "hyperfine": lambda commands: by_hyperfine(scratch, commands),
    }
    outcomes: dict[str, list[tuple[bool, bool, float]]] = {name: [] for name in tools}
    with under_load(spin):
        for slow in random.Random(1).choices(range(BENCHMARKS), k=trials):
            commands = [f"./shuffle {which} --benchmark_min_time=0.005" for which in (-1, slow)]
            for name, tool in tools.items():
                start = time.monotonic()
                alarms = tool(commands)
                seconds = time.monotonic() - start
                outcomes[name].append((alarms == {f"shuffle/{slow}"}, bool(alarms), seconds))
    for name, rows in outcomes.items():
        print(
            f"{name}: it alone was named in {sum(row[0] for row in rows)} of {trials}; some alarm "
            f"in {sum(row[1] for row in rows)}; "
            f"{statistics.median(row[2] for row in rows):.1f} s a trial"
        )
