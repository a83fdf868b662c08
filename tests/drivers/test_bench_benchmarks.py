"""`tare bench --metric benchmarks`, with the real Google Benchmark and Catch2."""

import fcntl
from collections import Counter

from harness import ROOT, Case, add_test

SOURCES = ROOT / "tests/support/benchmarks"
COPY = "benchmark:copy<float, (4)>[a]/iterations:1/manual_time"


class Benchmarks(Case):
    def build(self, name, source, *options):
        program = ROOT / "build/frameworks" / f"benchmarks-{name}"
        program.parent.mkdir(parents=True, exist_ok=True)
        with open(program.with_suffix(".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not program.exists() or program.stat().st_mtime < (SOURCES / source).stat().st_mtime:
                self.call(
                    "c++", "-std=c++17", SOURCES / source, "-o", program, "-pthread", *options
                )
        return program

    def bench(self, *words, code, metric="benchmarks"):
        self.env["TRACE"] = str(self.write("trace", ""))
        run = self.tare("bench", *words, "--metric", metric, code=code, report=True)
        run.rows = {row["metric"]: row for row in run.report["comparisons"]}
        run.slower = [name for name, row in run.rows.items() if row["verdict"] == "slower"]
        run.trace = Counter(self.read("trace").splitlines())
        run.said = run.out + run.err
        return run

    def acts(self, old, new, *words, **options):
        commands = [f"env ACT={act} {self.command}" for act in (old, new)]
        return self.bench("--commands", *commands, *words, **options)


class Google(Benchmarks):
    def setUp(self):
        super().setUp()
        self.require("/usr/include/benchmark/benchmark.h")
        self.command = self.build("google", "google.cc", "-lbenchmark")

    def test_the_slower_one_is_named_and_alone_runs_on(self):
        run = self.acts("", "slow", code=1)
        self.assertEqual(run.slower, [COPY, COPY + ":bytes_per_second"])
        time, rate = (run.rows[name] for name in run.slower)
        self.assertEqual((time["unit"], time["old"], time["ratio"]), ("seconds", 1e-3, 2))
        self.assertEqual(
            (rate["printed_unit"], rate["better"], rate["new"]), ("B/s", "higher", 5e5)
        )
        repeated = run.rows["benchmark:repeated/iterations:1/repeats:3/manual_time"]
        self.assertEqual((repeated["verdict"], repeated["new"], len(run.rows)), ("same", 0.5, 4))
        self.assertLess(repeated["pairs"], time["pairs"])
        self.assertEqual(run.trace["steady"], 2 * (1 + repeated["pairs"]))
        self.assertEqual(run.trace["copy<float, (4)>[a]"], 2 * (1 + time["pairs"]))
        self.assertEqual(list(self.folder.glob(".tare/runs/*/benchmarks*")), [])
        self.assertIn("bytes_per_second (B/s)", self.tare("show", code=1).out)

    def test_all_run_while_another_metric_needs_them(self):
        value = "--value", r"steady:lower=^steady\S* +([0-9.]+)"
        run = self.acts("", "slow", *value, code=1)
        self.assertEqual(run.trace["steady"], 2 * (1 + run.rows[COPY]["pairs"]))

    def test_beside_instructions(self):
        self.require("/usr/bin/valgrind")
        run = self.acts("", "", "--max-pairs", "1", code=0, metric="benchmarks,instructions")
        self.assertLessEqual({COPY, "instructions"}, set(run.rows))

    def test_a_counter_needs_a_direction(self):
        self.assertIn(
            "no direction are not compared: misses;", self.acts("", "misses", code=0).said
        )
        run = self.acts("", "misses", code=1, metric="benchmarks,misses:lower")
        self.assertEqual(run.slower, [COPY + ":misses"])

    def test_waiting_shows_as_wall_time(self):
        self.env["WAITS"] = "1"
        run = self.acts("", "wait", "--max-pairs", "1", code=0)
        self.assertGreaterEqual(run.rows["benchmark:waits/iterations:1:real_time"]["new"], 0.1)
        self.assertLess(run.rows["benchmark:waits/iterations:1"]["new"], 0.1)

    def test_no_fault_passes(self):
        for act, saying in (
            ("error", "the benchmark steady/iterations:1/manual_time fails: no input"),
            ("vanish", 'it has no "benchmark:steady/iterations:1/manual_time", and OLD has'),
            ("exit", "its record from Google Benchmark cannot be read: it is cut short"),
        ):
            self.assertIn(f"in NEW: {saying}", self.acts("", act, code=1).said)
        self.assertIn("in OLD: its record", self.acts("exit", "", code=2).said)
        self.assertIn("in OLD: the benchmark steady", self.acts("error", "", code=0).said)
        self.assertIn("only NEW has benchmark:steady", self.acts("vanish", "", code=0).said)
        self.command = f"{self.command} --benchmark_filter=none"
        self.assertIn("it is empty", self.acts("", "", code=1).said)

    def test_a_test_that_is_not_compared_must_not_err(self):
        both = add_test("both", str(self.command), "--v=0"), add_test("plain", "true")
        self.tree(*both, at="old")
        self.tree(*both, add_test("added", "env", "ACT=error", str(self.command)), at="new")
        run = self.bench("old", "new", code=1)
        self.assertEqual(run.statuses, {"both": "pass", "plain": "skip", "added": "fail"})

    def test_a_script_around_it(self):
        self.command = self.write("run", f'#!/bin/sh\nexec {self.command} "$@"', executable=True)
        self.assertIn("add :google", self.acts("", "slow", code=2).said)
        self.assertIn(COPY, self.acts("", "slow", code=1, metric="benchmarks:google").slower)
        self.command = "true"
        self.assertIn("wrote no record", self.acts("", "", code=1, metric="benchmarks:google").said)


class Catch2(Benchmarks):
    def check(self, program):
        options = "--benchmark-samples 2 --benchmark-no-analysis --benchmark-warmup-time 1"
        self.command = f"{program} -r compact [!benchmark] {options}"
        run = self.acts("", "", "--max-pairs", "1", code=0)
        names = "nap", "naps/twin", "sums, [small]/inner/twin"
        self.assertEqual(sorted(run.rows), [f"benchmark:{name}" for name in names])
        self.assertGreaterEqual(run.rows["benchmark:nap"]["new"], 1e-3)
        self.assertEqual(run.trace, {"sums": 4, "naps": 4})
        test = self.acts("", "error", code=1).tests["command"]
        self.assertIn("the benchmark nap fails: no input", test["reason"])
        self.assertNotIn("--out", test.get("rerun", ""))

    def test_version_2(self):
        self.require("/usr/include/catch2/catch.hpp")
        self.check(self.build("catch2", "catch2.cc"))

    def test_version_3(self):
        prefix = self.conda("catch2=3")
        paths = f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"
        self.check(
            self.build("catch3", "catch2.cc", "-DCATCH3", *paths, "-lCatch2Main", "-lCatch2")
        )


class Nvbench(Benchmarks):
    command = SOURCES / "nvbench"

    def test_each_state_is_compared(self):
        run = self.acts("", "slow", code=1)
        scan = "benchmark:scan Device=0 T=F32"
        self.assertEqual(run.slower, [scan, scan + ":nv/cold/bw/global/bytes_per_second"])
        self.assertEqual((run.rows[scan]["new"], len(run.rows)), (4e-6, 4))
        self.assertLess(run.trace["fill"], run.trace["scan"])

    def test_its_own_choice_of_benchmarks_stays(self):
        self.command = f"{self.command} -b scan"
        run = self.acts("", "slow", "--max-pairs", "2", code=0)
        self.assertEqual(run.trace, {"scan": 6})

    def test_no_fault_passes(self):
        for act, saying in ("error", "out of memory"), ("skip", "OLD has"), ("cut", "cut short"):
            self.assertIn(saying, self.acts("", act, code=1).tests["command"]["reason"])
