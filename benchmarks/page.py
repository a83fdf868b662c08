"""How long the HTML report takes to write and to open. It is a part of bench.py."""

import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests/support"))

from browser import Browser, find_chromium  # noqa: E402

TESTS = 10_000
EARLIER_RUNS = 10
FILE_LENGTHS = [10_000] + [500] * 180


def store_sources(run: Path, edition: int) -> dict[str, object]:
    """Made-up counts, in which every 50th line differs by edition. Returns their stage."""
    files, rows = [], []
    for number, length in enumerate(FILE_LENGTHS):
        path = f"src/solver{number}.cpp"
        source = [
            f"    if (residual[{i}] < {0 if i % 50 else edition}) cells[i] += flux(i, {number});"
            for i in range(length)
        ]
        counts = [-1 if i % 3 == 1 else i % 7 * 1000 for i in range(length)]
        starts = range(1, length, 21)
        functions = [dict(name=f"step{i}(Mesh&)", line=i, calls=counts[i - 1]) for i in starts]
        branches = [[i, [counts[i - 1], i % 2]] for i in range(1, length, 6)]
        files.append(
            dict(path=path, counts=counts, functions=functions, branches=branches, source=source)
        )
        lines = length - counts.count(-1)
        rows.append(dict(path=path, lines=lines, covered=lines - counts.count(0)))
    (run / "coverage.jsonl").write_text("".join(json.dumps(file) + "\n" for file in files))
    kept = dict(role="coverage", name="coverage.jsonl", file="coverage.jsonl")
    stage = dict(event="stage", stage="coverage", id="coverage", status="pass")
    return dict(stage, coverage=rows, attachments=[kept])


def store_runs(tare: Path, folder: Path, lines: int) -> None:
    """One real run, in which every hundredth test fails, and earlier ones made from its log."""
    generator = random.Random(0)
    folder.mkdir()
    (folder / "out").write_text(
        "".join(f"iteration {i:4}: <residual> {'.' * 52}\n" for i in range(lines))
    )
    (folder / "CTestTestfile.cmake").write_text(
        "".join(
            f"add_test(Solver{i // 50}.Case{i} /bin/cat out {'' if i % 100 else 'missing'})\n"
            for i in range(TESTS)
        )
    )
    subprocess.run([tare, "run", "-j2"], cwd=folder, stdout=subprocess.DEVNULL)
    (log,) = folder.glob(".tare/runs/*/log.jsonl")
    events = [json.loads(line) for line in log.read_text().splitlines()]
    events.insert(-1, store_sources(log.parent, 1))
    log.write_text("".join(json.dumps(event) + "\n" for event in events))
    for number in range(EARLIER_RUNS):
        events[0]["id"] = f"20200101-000000-{number:06}"
        for event in events:
            if event["event"] == "result":
                event.update(status="pass", output="", seconds=generator.uniform(0.001, 0.002))
        earlier = log.parent.parent / events[0]["id"]
        earlier.mkdir()
        store_sources(earlier, 2)
        (earlier / log.name).write_text("".join(json.dumps(event) + "\n" for event in events))


def seconds_to_write(tare: Path, folder: Path, option: str) -> float:
    start = time.perf_counter()
    done = subprocess.run([tare, "show", "-q", option], cwd=folder, stdout=subprocess.DEVNULL)
    if done.returncode != 1:
        sys.exit("bench: tare show did not replay the failed run")
    return time.perf_counter() - start


def open_page(path: Path) -> tuple[float, float, float, float]:
    """In a new browser: seconds and CPU time until it is drawn, then for a search and a file."""
    browser = Browser(find_chromium() or sys.exit("bench: chromium is missing"))
    try:
        time.sleep(4)  # Chromium is busy with its own start for a while.
        browser.send("Performance.enable")
        opening = browser.open(path)
        metrics = browser.send("Performance.getMetrics")["metrics"]
        cpu = next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")
        if browser.complaints or browser.each("#tests [role=status]") != [f"{TESTS:,} tests"]:
            sys.exit(f"bench: the page is broken: {browser.complaints}")
        browser.press("/", "Tab", " ", "/")
        start = time.perf_counter()
        browser.press("q")
        searched = time.perf_counter()
        browser.click("#coverage tbody a")
        listing = time.perf_counter() - searched
        if browser.evaluate("document.querySelectorAll('.line').length") != FILE_LENGTHS[0]:
            sys.exit(f"bench: the source view is broken: {browser.complaints}")
        return opening, cpu, searched - start, listing
    finally:
        browser.close()


def measure_page(tare: Path, scratch: Path, rounds: int) -> None:
    print(f"with {sum(FILE_LENGTHS):,} lines of source; the target is to open within 2 s")
    for lines in (5, 200):
        folder = scratch / f"page{lines}"
        store_runs(tare, folder, lines)
        first = seconds_to_write(tare, folder, "--html=r.html")
        html, as_json = (
            statistics.median(seconds_to_write(tare, folder, option) for _ in range(rounds))
            for option in ("--html=r.html", "--json=r.json")
        )
        samples = [open_page(folder / "r.html") for _ in range(rounds)]
        opening, cpu, searching, listing = zip(*samples)
        print(
            f"{lines:>3} lines a test  {(folder / 'r.html').stat().st_size / 1e6:.1f} MB"
            f"   opens in {statistics.median(opening):.2f} s (at most {max(opening):.2f})"
            f"   CPU of its main thread {statistics.median(cpu):.2f} s"
            f"   a search {statistics.median(searching):.2f} s"
            f"   a file of {FILE_LENGTHS[0]:,} lines {statistics.median(listing):.2f} s"
            f"   show --html {html:.2f} s ({first:.2f} with no index yet), --json {as_json:.2f} s"
        )
