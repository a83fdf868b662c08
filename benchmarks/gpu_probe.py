"""Measures what the OpenCL probe costs a program whose kernels take 1 ms."""

import random
import statistics
import subprocess
from pathlib import Path

LAUNCHES = 5
BATCHES = 30
MANNERS = {"queued": "all enqueued, then one wait", "waited": "a wait after each"}


def own_seconds(*command: str | Path) -> float:
    """The fastest batch, as the program times it, which is the one that other load spared."""
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return min(map(float, output.split()))


def rounds_for_a_millisecond(program: Path) -> int:
    trial = 200_000
    seconds = own_seconds(program, "queued", str(LAUNCHES), str(trial), "200") / LAUNCHES
    return round(trial * 0.001 / seconds)


def median_and_interval(ratios: list[float]) -> str:
    """With the order statistics that hold the median with 95% confidence."""
    ratios = sorted(100 * (ratio - 1) for ratio in ratios)
    outside = max(0, int(len(ratios) / 2 - 0.98 * len(ratios) ** 0.5))
    low, high = ratios[outside], ratios[-1 - outside]
    return f"{statistics.median(ratios):+.2f}% ({low:+.2f}% to {high:+.2f}%)"


def overhead(build: Path, pairs: int) -> None:
    program = build / "tests/support/gpu/opencl_program"
    probe: list[str | Path] = [build / "tare", "measure", "--profiler", "probe"]
    rounds = str(rounds_for_a_millisecond(program))
    order = random.Random(1)
    for manner, words in MANNERS.items():
        command: list[str | Path] = ["--", program, manner, str(LAUNCHES), rounds, str(BATCHES)]
        sides = {"plain": [*probe[:2], *command], "probed": [*probe, *command]}
        ratios, plain = [], []
        for _ in range(pairs):
            seconds = {side: own_seconds(*sides[side]) for side in order.sample(list(sides), 2)}
            ratios.append(seconds["probed"] / seconds["plain"])
            plain.append(seconds["plain"] / LAUNCHES * 1000)
        each = f"{statistics.median(plain):.2f} ms a kernel"
        print(f"{words:<28} {each}, with the probe {median_and_interval(ratios)}", flush=True)
