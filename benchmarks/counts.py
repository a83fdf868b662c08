"""`tare bench --metric instructions --explain` on a busy machine, beside hyperfine.

In each trial one of 20 tests, drawn anew, does 2% more work in one of its four functions. The
threshold is 1%, and hyperfine raises an alarm if its two means are as far apart.
"""

import json
import random
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from load import spin, under_load

TESTS = 20
FUNCTIONS = "assemble", "relax", "restrict_grid", "residual"
STEPS = 200_000
HYPERFINE_RUNS = 10

FUNCTION = """
__attribute__((noipa)) static unsigned long {name}(unsigned long state, int test) {{
    for (long left = test == {test} ? {more} : {steps}; left--;) {{
        state ^= state << 13, state ^= state >> 7, state ^= state << {shift};
    }}
    return state;
}}
"""


def build(tree: Path, slow_test: int, slow_function: str) -> None:
    more = round(STEPS * (1 + 0.02 * len(FUNCTIONS)))
    source = "#include <stdlib.h>\n"
    for shift, name in enumerate(FUNCTIONS, 17):
        test = slow_test if name == slow_function else -1
        source += FUNCTION.format(name=name, test=test, more=more, steps=STEPS, shift=shift)
    calls = "".join(f"state = {name}(state, atoi(words[1])); " for name in FUNCTIONS)
    source += f"int main(int count, char **words) {{ unsigned long state = count; {calls}"
    tree.mkdir(exist_ok=True)
    (tree / "solve.c").write_text(source + "return !state; }\n")
    subprocess.run(["cc", "-O2", "-g", "solve.c", "-o", "solve"], cwd=tree, check=True)
    lines = (f"add_test(t{test} ./solve {test})\n" for test in range(TESTS))
    (tree / "CTestTestfile.cmake").write_text("".join(lines))


@dataclass
class Score:
    catches: int = 0
    false_alarms: int = 0
    seconds: list[float] = field(default_factory=list)

    def add(self, alarms: set[str], slow: str, start: float) -> None:
        self.seconds.append(time.monotonic() - start)
        self.catches += slow in alarms
        self.false_alarms += len(alarms - {slow})

    def describe(self) -> str:
        trials = len(self.seconds)
        return (
            f"caught {self.catches} of {trials}; {self.false_alarms} false alarms in "
            f"{trials * (TESTS - 1)} unchanged tests; {statistics.median(self.seconds):.1f} s a "
            f"trial, at most {max(self.seconds):.1f} s"
        )


def by_tare(tare: Path, scratch: Path) -> tuple[dict[str, str], str]:
    """The first function of each test that is slower, and what counted."""
    words = "bench old new --metric=instructions --threshold=1% --explain --json=-".split()
    done = subprocess.run([str(tare), *words], cwd=scratch, capture_output=True, text=True)
    rows = json.loads(done.stdout or "{}").get("comparisons", [])
    if len(rows) != TESTS or done.returncode > 1:
        raise SystemExit(done.stderr)
    slower = [row for row in rows if row["verdict"] == "slower"]
    firsts = {
        row["id"]: row["functions"][0]["name"] if "functions" in row else "" for row in slower
    }
    return firsts, rows[0]["counter"]


def by_hyperfine(scratch: Path) -> set[str]:
    commands = [f"{side}/solve {test}" for test in range(TESTS) for side in ("old", "new")]
    words = ["hyperfine", "-N", "--warmup=1", f"--runs={HYPERFINE_RUNS}", "--export-json=h.json"]
    subprocess.run([*words, *commands], cwd=scratch, capture_output=True, check=True)
    means = [result["mean"] for result in json.loads((scratch / "h.json").read_text())["results"]]
    return {f"t{test}" for test in range(TESTS) if means[2 * test + 1] > 1.01 * means[2 * test]}


def measure_counts(tare: Path, scratch: Path, trials: int) -> None:
    scratch = scratch / "counts"
    scratch.mkdir()
    generator = random.Random(1)
    ours, theirs, named, counter = Score(), Score(), 0, ""
    build(scratch / "old", -1, "")
    with under_load(spin):
        for _ in range(trials):
            test, function = generator.randrange(TESTS), generator.choice(FUNCTIONS)
            build(scratch / "new", test, function)
            start = time.monotonic()
            firsts, counter = by_tare(tare, scratch)
            ours.add(set(firsts), f"t{test}", start)
            named += firsts.get(f"t{test}") == function
            start = time.monotonic()
            theirs.add(by_hyperfine(scratch), f"t{test}", start)
    print(f"tare, by {counter}: {ours.describe()}")
    print(f"--explain: the changed function came first in {named} of {trials}")
    print(f"hyperfine: {theirs.describe()}")
