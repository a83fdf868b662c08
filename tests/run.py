"""Runs the tests that go through the binary: all of them, or those named on the command line.

Each test has a folder of its own, and most of them wait more than they work, so several run at
once. A class that sets something up for its tests keeps them together.
"""

import io
import multiprocessing
import os
import signal
import sys
import time
import unittest
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE / "support"))

from harness import SANITIZED  # noqa: E402

# These take long, and nearly all of it in other programs: compilers, Python, a browser. They start
# first, so that the run does not end with them, and the sanitized run leaves them out.
LONG = (
    "suites.test_ctest.GoogleTest",
    "suites.test_headers.GpuVerify.test_accept",
    "suites.test_headers.GpuVerify.test_silent",
    "drivers.test_gvtester.BesideTheOriginal.test_gpuverifys_suite",
    "report.test_html.InBrowser",
    "report.test_page_use",
    "report.test_timeline",
    "cli.test_docs",
    "engine.test_batches.Verdicts.test_each_framework",
    "machine.test_mpi.OtherMpis",
    "measure.test_nvidia",
)

# The sanitized run leaves these out too, unless they are named. They take code that other tests
# reach to a limit of size or time, or through many starts of another program.
SLOW_IF_SANITIZED = (
    "base.test_patterns.CMake.test_random_patterns",
    "base.test_saved_forms.Limits",
    "cli.test_install",
    "cli.test_places",
    "cli.test_twice",
    "drivers.test_bench_benchmarks.Catch2.test_version_2",
    "drivers.test_ci_compilers",
    "drivers.test_gvtester.BesideTheOriginal",
    "engine.test_slurm.Spreading.test_the_gpus_are_found",
    "machine.test_mpi.Srun",
    "measure.test_profiles.Profiles.test_saved_again",
    "process.test_unruly.Output.test_a_gigabyte",
    "report.test_html.Data.test_a_page_does_not_grow",
    "report.test_reports.Files.test_junit_stays_under",
    "report.test_reports.Files.test_time_and_memory",
    "suites.test_headers.GpuVerify",
    "suites.test_project_lua.Limits",
    "tools.",
)


def flatten(suite):
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


def expand(name):
    """The full names for a folder (`store`), a file, or a part of one (`test_flags.Repeats`)."""
    first, dot, rest = name.partition(".")
    paths = sorted([*HERE.glob(f"{first}/test_*.py"), *HERE.glob(f"*/{first}.py")])
    if not paths:
        sys.exit(f"no folder or file of tests is called {first}")
    if dot and (HERE / first).is_dir():
        return [name]
    return [f"{path.parent.name}.{path.stem}{dot}{rest}" for path in paths]


def find_batches(names):
    full_names = [full for name in names or ["test_*"] for full in expand(name)]
    suite = unittest.defaultTestLoader.loadTestsFromNames(full_names)
    batches = {}
    for test in sorted(flatten(suite), key=lambda test: not test.id().startswith(LONG)):
        if SANITIZED and not names and test.id().startswith(LONG + SLOW_IF_SANITIZED):
            continue
        shares = type(test).setUpClass.__func__ is not unittest.TestCase.setUpClass.__func__
        batches.setdefault(type(test) if shares else test.id(), []).append(test)
    return list(batches.values())


def run_batch(index):
    start, text = time.monotonic(), io.StringIO()
    result = unittest.TextTestRunner(stream=text).run(unittest.TestSuite(BATCHES[index]))
    broken = {getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors}
    skipped = [f"skipped {test.id()}: {reason}" for test, reason in result.skipped]
    report = "" if result.wasSuccessful() else text.getvalue()
    return result.testsRun, len(broken), skipped, report, time.monotonic() - start


# A shell's & and nohup leave these ignored, which the tests' programs would inherit. A handler
# that does nothing spares this process just as well, and is not inherited.
for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

BATCHES = find_batches(sys.argv[1:])
WORKERS = int(os.environ.get("TEST_WORKERS", min(8, 2 * len(os.sched_getaffinity(0)))))
NAMES = [batch[0].id() for batch in BATCHES]

total, failed, skips, times = 0, 0, 0, []
with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("fork")) as pool:
    for name, outcome in zip(NAMES, pool.map(run_batch, range(len(BATCHES)))):
        count, broken, skipped, report, seconds = outcome
        total, failed, skips = total + count, failed + broken, skips + len(skipped)
        times.append((seconds, name))
        print(report + "".join(line + "\n" for line in skipped), end="", flush=True)

for seconds, name in sorted(times, reverse=True)[:10]:
    if seconds > 10:
        print(f"{seconds:.0f} s for {name}")
print(f"{total - failed - skips} passed, {failed} failed, {skips} skipped")
sys.exit(failed > 0 or not total)
