"""`tare bisect` by instructions, on histories whose slow and broken commits are drawn by seed."""

import json
import random
import subprocess
import time
from pathlib import Path

from load import spin, under_load

COMMITS = 64
PROJECT = """cmake_minimum_required(VERSION 3.16)
project(solve C)
enable_testing()
add_executable(solve solve.c)
add_test(NAME solve COMMAND solve)
"""
SOURCE = """/* Revision {number} */
int main(void) {{
    for (volatile long i = 0; i < {steps}; i++) {{}}
    return 0{end}
}}
"""


def make_history(folder: Path, slow: int, broken: list[int]) -> list[str]:
    def git(*words: str) -> str:
        identity = "-c", "user.name=tare", "-c", "user.email=tare@example.org"
        return subprocess.check_output(["git", *identity, *words], cwd=folder, text=True)

    folder.mkdir()
    git("init", "-q")
    (folder / "CMakeLists.txt").write_text(PROJECT)
    for number in range(COMMITS + 1):
        steps = 2_100_000 if number >= slow else 2_000_000
        end = "" if number in broken else ";"
        (folder / "solve.c").write_text(SOURCE.format(number=number, steps=steps, end=end))
        git("add", ".")
        git("commit", "-qm", f"Revision {number}")
    return git("rev-list", "--reverse", "HEAD").split()


def bisect_once(tare: Path, folder: Path, seed: int) -> None:
    """The broken commits lie in the search's way. Beside the slow one they would hide it."""
    slow = random.Random(seed).choice([n for n in range(1, COMMITS) if not 31 <= n <= 34])
    commits = make_history(folder, slow, [31, 32, 33])
    words = [commits[0], "HEAD", "--metric=instructions", "--threshold=2%", "--build-type=Release"]
    start = time.monotonic()
    done = subprocess.run([tare, "bisect", *words, "--json=-"], cwd=folder, capture_output=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr.decode())
    answer = json.loads(done.stdout)
    named = "named" if answer.get("first_bad") == commits[slow] else "NOT named"
    print(
        f"commit {slow:2}: {named}, {answer['builds']} builds, {len(answer['skipped'])} skipped,"
        f" {time.monotonic() - start:.0f} s",
        flush=True,
    )


def measure_bisection(tare: Path, scratch: Path, rounds: int) -> None:
    with under_load(spin):
        for seed in range(rounds):
            bisect_once(tare, scratch / f"history{seed}", seed)
