"""`tare bench` beside the usual practice: hyperfine's two means, and an alarm if they are 5% apart.

Each compares a program with itself, where an alarm is false, and with 15% more work.
"""

import json
import subprocess
import time
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from load import burst, under_load

STEPS = 4_000_000
HYPERFINE_RUNS = 20


@dataclass
class Contest:
    tare: Path
    scratch: Path

    def compile(self, name: str, *flags: str) -> Path:
        source, program = Path(__file__).with_name("spin.c"), self.scratch / name
        subprocess.run(["cc", "-O2", str(source), "-o", str(program), *flags], check=True)
        return program

    def by_tare(self, commands: list[str], metric: str) -> str:
        """The worst of its verdicts."""
        words = [str(self.tare), "bench", "--commands", *commands, f"--metric={metric}", "--json=-"]
        done = subprocess.run(words, cwd=self.scratch, capture_output=True, text=True)
        rows = json.loads(done.stdout or "{}").get("comparisons")
        if not rows or done.returncode > 1:
            raise SystemExit(done.stderr)
        order = ["slower", "inconclusive", "faster", "same"]
        return str(min((row["verdict"] for row in rows), key=order.index))

    def by_hyperfine(self, commands: list[str]) -> str:
        report = self.scratch / "hyperfine.json"
        words = ["hyperfine", "-N", "--warmup=1", f"--runs={HYPERFINE_RUNS}"]
        subprocess.run(
            [*words, f"--export-json={report}", *commands], capture_output=True, check=True
        )
        old, new = (result["mean"] for result in json.loads(report.read_text())["results"])
        return "slower" if new > 1.05 * old else "faster" if old > 1.05 * new else "same"

    def hold(self, title: str, program: Path, metric: str, count: int) -> None:
        """The two tools take turns, so that they meet the same machine."""
        for case, factor in ("itself", 1), ("15% more", 1.15):
            commands = [f"{program} {STEPS}", f"{program} {round(STEPS * factor)}"]
            verdicts: dict[str, Counter[str]] = {"tare": Counter(), "hyperfine": Counter()}
            seconds = dict.fromkeys(verdicts, 0.0)
            for tool in count * list(verdicts):
                start = time.monotonic()
                verdict = (
                    self.by_tare(commands, metric)
                    if tool == "tare"
                    else self.by_hyperfine(commands)
                )
                seconds[tool] += time.monotonic() - start
                verdicts[tool][verdict] += 1
            for tool, tally in verdicts.items():
                print(
                    f"{title:<8} {case:<9} {tool:<10} {tally['slower']:2} of {count} slower"
                    f"  {tally['faster']:2} faster  {tally['same']:2} same"
                    f"  {tally['inconclusive']:2} inconclusive"
                    f"  {seconds[tool] / count:5.2f} s each",
                    flush=True,
                )


def hold_contests(tare: Path, scratch: Path, rounds: int) -> None:
    contest = Contest(tare, scratch)
    program = contest.compile("spin")
    for title, load in ("quiet", nullcontext()), ("bursty", under_load(burst)):
        with load:
            contest.hold(title, program, "time,memory", 10 * rounds)
    contest.hold("OpenCL", contest.compile("spin-cl", "-DOPENCL", "-lOpenCL"), "gpu", rounds)
