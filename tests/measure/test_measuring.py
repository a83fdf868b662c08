"""What a test's whole tree of processes costs, and budgets on that."""

import sys

from harness import ROOT, SANITIZED, TARE, Case, add_test


class Trees(Case):
    def megabytes(self, run):
        return {name: test["peak_memory"] / 1e6 for name, test in run.tests.items()}

    def check_peak(self, test_holding_for, wanted, margin):
        """Samples are further apart where they cost more, as on a busy machine, and can miss a
        peak. So one that reads too low is held for longer; one that reads too high never passes."""
        for milliseconds in 500, 3000, 15000:
            self.tree(test_holding_for(milliseconds))
            found = self.megabytes(self.tare("run", code=0))["a"]
            if found >= wanted - margin:
                break
        self.assertAlmostEqual(found, wanted, delta=margin, msg=test_holding_for(milliseconds))

    def test_memory_adds_up_and_shared_pages_count_once(self):
        self.call("cc", ROOT / "tests/support/programs/hold.c", "-o", "hold")
        wanted = {"together": 200, "mapped": 200, "turns": 100, "shared": 100, "copied": 300}
        for how, megabytes in wanted.items():
            self.check_peak(lambda ms: add_test("a", "./hold", how, str(ms)), megabytes, 10)

    def test_programs_that_a_script_starts_add_up(self):
        self.write(
            "hold.py",
            "import os, sys, time\n"
            "block = b'x' * 100_000_000\n"
            "open(sys.argv[1], 'w').close()\n"
            "while not os.path.exists(sys.argv[2]): time.sleep(0.01)\n"
            "time.sleep(int(sys.argv[3]) / 1000)\n",
        )
        hold = f"{sys.executable} hold.py"
        script = "({0} one{1} two{1} {1} &); {0} two{1} one{1} {1}"
        self.check_peak(lambda ms: add_test("a", script.format(hold, ms)), 220, 20)

    def test_a_small_program_reads_as_small(self):
        self.tree(add_test("a", "true", "word"))
        run = self.tare("run", code=0)
        self.assertLess(self.megabytes(run)["a"], 100 if SANITIZED else 5)
        self.assertNotIn("timeline", run.tests["a"])

    def test_what_the_keeper_did_for_one_test_is_not_added_to_the_next(self):
        if SANITIZED:
            self.skipTest("a sanitized keeper grows with every allocation")
        self.tree(
            add_test("first", "true", "word"),
            add_test("pattern", "echo hello", PASS_REGULAR_EXPRESSION="hello"),
            add_test("second", "true", "word"),
            add_test("dotted", "echo hello", PASS_REGULAR_EXPRESSION="h.llo"),
            add_test("fourth", "true", "word"),
            add_test("loud", "seq 900000", FAIL_REGULAR_EXPRESSION="x"),
            add_test("third", "true", "word"),
        )
        peaks = self.megabytes(self.tare("run", "-j1", code=0))
        for name in "second", "third", "fourth":
            self.assertLess(peaks[name], peaks["first"] + 0.5, name)

    def test_ordinary_tests_do_not_wear_out_their_keeper(self):
        if SANITIZED:
            self.skipTest("a sanitized keeper grows with every allocation")
        script = "sleep 0.02; echo $PPID"
        self.tree(*(add_test(f"t{i}", script, SKIP_REGULAR_EXPRESSION="n.") for i in range(10)))
        run = self.tare("run", code=0)
        self.assertEqual(len({test["output"] for test in run.tests.values()}), 1)

    def test_cpu_time_includes_a_process_that_is_left_running(self):
        self.write(
            "burn.py",
            "import time\n"
            "while time.process_time() < 0.3: pass\n"
            "open('burnt', 'w').close()\n"
            "time.sleep(100)\n",
        )
        self.tree(
            add_test("a", f"{sys.executable} burn.py & until [ -e burnt ]; do sleep .1; done")
        )
        self.assertGreaterEqual(self.tare("run", code=0).tests["a"]["cpu_seconds"], 0.3)


def lua_test(name, script, **keys):
    more = "".join(f", {key} = {value}" for key, value in keys.items())
    return f'tare.test {{ name = "{name}", command = {{ "sh", "-c", [[{script}]] }}{more} }}\n'


class Budgets(Case):
    AMPLE = "{ seconds = 1000 }"

    def setUp(self):
        super().setUp()
        # The lock for timed tests lies there, and must not be shared with other runs.
        self.env["TMPDIR"] = str(self.folder)
        self.env.pop("TARE_TIMED_TEST", None)

    def project(self, *tests, at="."):
        self.write(f"{at}/tare.lua", "".join(tests))

    def test_a_missed_budget_is_never_retried(self):
        once = "[ -e {0} ] || {{ touch {0}; {1}; }}"
        self.project(
            lua_test("slow", once.format("slow", "sleep 0.1"), budget="{ seconds = 0.05 }"),
            lua_test(
                "stuck", once.format("stuck", "sleep 99"), budget="{ seconds = 0.1 }", timeout=0.2
            ),
            lua_test("crash", "kill -SEGV $$", budget=self.AMPLE),
            lua_test("flaky", once.format("flaky", "false"), budget=self.AMPLE),
        )
        run = self.tare("run", "--retries", "1", code=1)
        self.assertEqual(
            {name: (test["status"], test["attempts"]) for name, test in run.tests.items()},
            dict(slow=("fail", 1), stuck=("timeout", 1), crash=("fail", 2), flaky=("flaky", 2)),
        )
        self.assertRegex(run.tests["slow"]["reason"], r"tare.lua:1: took \d+ ms, budget 50 ms$")

    def test_a_timed_test_runs_alone(self):
        busy = "touch busy.$$; sleep 0.05; rm busy.$$"
        self.project(
            *(lua_test(f"t{i}", busy) for i in range(6)),
            lua_test("timed", "! ls busy.* && sleep 0.03 && ! ls busy.*", budget=self.AMPLE),
        )
        self.tare("run", "-j8", code=0)

    def test_timed_tests_of_two_runs_take_turns(self):
        holding = "touch ../held; until [ -e ../free ]; do sleep 0.01; done; rm ../held"
        self.project(lua_test("a", holding, budget=self.AMPLE), at="first")
        self.project(lua_test("b", "test ! -e ../held", budget=self.AMPLE, timeout=10), at="second")
        first = self.start("run", "first")
        self.wait_until((self.folder / "held").exists)
        waiting = [self.start("run", "second", "--slow-after", "0.2") for _ in range(2)]
        for process in waiting:
            self.assertTrue(any(b"slow: b" in line for line in process.stdout))
        waiting[0].terminate()
        self.assertEqual(self.finish(waiting[0], code=143).statuses, {"b": "not_run"})
        self.write("free", "")
        self.finish(first, code=0)
        test = self.finish(waiting[1], code=0).tests["b"]
        self.assertRegex(test["notes"][0], "it waited")
        self.assertGreaterEqual(test["start"], test["timing_wait"])

    def test_a_run_inside_a_timed_test_does_not_wait_for_it(self):
        self.project(lua_test("inner", "true", budget=self.AMPLE), at="inner")
        self.project(lua_test("outer", f"{TARE} run inner", budget=self.AMPLE, timeout=60))
        self.tare("run", code=0)

    def test_a_measured_test_has_a_timeline(self):
        script = "import time; b = b'x' * 50_000_000; time.sleep(2); del b; time.sleep(2)"
        self.project(lua_test("a", f'{sys.executable} -c "{script}"', budget='{ memory = "1GB" }'))
        run = self.tare("run", code=0)
        test = run.tests["a"]
        for key in "seconds", "cpu_seconds":
            series = [sample[key] for sample in test["timeline"]]
            self.assertEqual(series, sorted(series))
            self.assertTrue(0 < series[-1] <= test[key])
        memory = [sample["memory"] for sample in test["timeline"]]
        self.assertAlmostEqual(max(memory) - memory[-1], 50e6, delta=15e6)
        self.assertEqual(self.tare("show", code=0).tests, run.tests)
        self.assertRegex(self.tare("show", "--test", "a", code=0).out, "memory [▁-█]+  up to")

    def test_budgets_on_time_are_not_judged_under_an_instrument(self):
        self.project(lua_test("a", "sleep 0.01", budget="{ seconds = 0.001 }"))
        self.tare("run", code=1)
        for words in ("--sanitizer", "address"), ("--debugger", "env"):
            self.assertRegex(self.tare("run", *words, code=0).out, "budgets .*not judged under")
