"""Why a run took so long: what the results record, and what Chromium draws of that."""

import json
import re

from frameworks import FrameworkCase
from harness import add_test
from pages import BrowsedPage, ran, result
from slurm_cluster import start_cluster

TWO_GPUS = {"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}, {"id": "1"}]}]}


def after(name, before, slot, start, seconds, kind="slot", subject=None, **members):
    wait = dict(kind=kind, test=before, **({"subject": subject} if subject else {}))
    return ran(name, slot, start, seconds, wait=wait, **members)


class Timeline(BrowsedPage):
    def run_and_open(self, *words, code=0):
        run = self.tare("run", "--html=r.html", *words, code=code)
        self.open()
        return run

    def show_on(self, slots, tests, devices=(), **run):
        nodes = [dict(host="n", slots=slots, devices=list(devices))]
        self.show([dict(test, host="n") for test in tests], None, run=dict(nodes=nodes, **run))

    def steps(self):
        """What each test of the chain waited for."""
        cells = self.page.each("#timeline tbody tr", "[...it.cells].map((cell) => cell.innerText)")
        return {test: waited for _, test, waited, _ in cells}

    def advice(self):
        return [" ".join(text.split()) for text in self.page.each("#timeline .advice li")]

    def rows(self):
        return self.page.each("#timeline .names text")

    def heights(self, kind):
        """Of the rectangles in a path, in rows."""
        paths = "".join(self.page.each(f"#timeline path.{kind}", "it.getAttribute('d')"))
        return sorted(round(float(height) / 30) for height in re.findall(r"v([\d.]+)", paths))

    def point(self, *keys):
        self.page.evaluate("document.querySelector('#timeline .scroller').focus()")
        self.page.press(*keys)
        return self.text("#timeline .readout")


class Waits(Timeline):
    def test_a_lock_is_named_though_slots_were_free(self):
        self.tree(*(add_test(name, "sleep 0.1", RESOURCE_LOCK="<b>db") for name in "ab"))
        run = self.run_and_open("-j4")
        self.assertEqual(run.tests["b"]["wait"], dict(kind="lock", subject="<b>db", test="a"))
        self.assertEqual(self.steps(), dict(a="nothing", b="the lock <b>db, held by a"))
        self.assertEqual(len(self.rows()), 4)
        self.assertRegex(self.point("ArrowRight", "ArrowRight"), "waited for the lock <b>db")
        self.page.press("Enter")
        self.assertRegex(self.text("dialog"), r"Waited for\s+the lock <b>db, held by a")

    def test_a_wait_before_the_first_test_is_not_lost(self):
        self.show_on(1, [ran("a", 0, 40, 2, wait=dict(kind="load"))], seconds=42)
        self.assertRegex(
            self.text("#timeline .outside"), "only 2 s of .* 42 s.* 40 s.*load to fall"
        )
        self.show_on(1, [ran("a", 0, 0.1, 2)], seconds=2.2)
        self.assertEqual(self.page.each("#timeline .outside"), [])

    def test_a_serial_test_waits_and_is_waited_for(self):
        self.tree(
            add_test("a", "true", COST="3"),
            add_test("b", "true", COST="2", RUN_SERIAL="ON"),
            add_test("c", "true", COST="1"),
        )
        self.assertEqual(self.run_and_open("-j4").tests["b"]["slots"], 4)
        steps = self.steps()
        self.assertEqual(steps["b"], "the end of a, since it runs alone (RUN_SERIAL)")
        self.assertEqual(steps["c"], "b, which runs alone (RUN_SERIAL)")

    def test_fixtures_dependencies_and_retries(self):
        self.tree(
            add_test("up", "true", FIXTURES_SETUP="f"),
            add_test("use", "true", FIXTURES_REQUIRED="f"),
            add_test("down", "true", FIXTURES_CLEANUP="f"),
            add_test("last", "true", DEPENDS="down"),
        )
        self.run_and_open("-j4")
        expected = dict(up="nothing", use="the fixture f, set up by up", last="its dependency down")
        self.assertEqual(self.steps(), dict(expected, down="the users of the fixture f, last use"))
        self.tree(add_test("t", "false"))
        self.run_and_open("--retries=1", code=1)
        self.assertRegex(self.text("#timeline tbody"), "(?s)nothing.*its earlier attempt")

    def test_a_gpu_is_waited_for_and_has_its_row(self):
        self.write("gpus.json", json.dumps(TWO_GPUS))
        self.tree(*(add_test(name, "true", RESOURCE_GROUPS="2,gpus:1") for name in "ab"))
        run = self.run_and_open("-j2", "--resource-spec-file=gpus.json")
        self.assertEqual(run.tests["b"]["devices"], ["gpus 0", "gpus 1"])
        self.assertEqual(self.steps()["b"], "a GPU, freed by a")
        self.assertEqual(self.rows(), ["slot 1", "slot 2", "GPU 0", "GPU 1"])
        self.assertEqual(self.heights("device"), [1] * 4)

    def test_timed_tests_and_the_timing_lock(self):
        timed = 'tare.test { name = "%s", command = { "true" }, budget = { seconds = 999 } }\n'
        self.write("tare.lua", timed % "a" + timed % "b")
        self.run_and_open("-j2")
        self.assertRegex(self.steps()["b"], "^the end of a, since it is timed")
        self.show_on(1, [ran("t", 0, 3, 1, timing_wait=3)])
        self.assertEqual(self.steps(), dict(t="the timing lock, which another run held for 3 s"))
        self.assertEqual(self.heights("delay"), [1])
        self.assertIn("25.0% busy", self.text("#timeline"))

    def test_an_older_run_blames_nothing(self):
        self.show([ran("a", 0, 0, 1), ran("b", 0, 1, 1)], 0)
        self.assertEqual(self.steps()["b"], "not recorded; it started after a")


class Picture(Timeline):
    def test_a_wide_test_is_as_wide_as_its_slots(self):
        self.tree(add_test("wide", "true", PROCESSORS="2"), *(add_test(n, "true") for n in "ab"))
        tests = self.run_and_open("-j2").tests
        self.assertEqual([test.get("slots") for test in tests.values()], [2, None, None])
        self.assertEqual(tests["b"]["wait"], dict(kind="slot", test="wide"))
        for test in tests.values():
            test.update(start=int(test["id"] != "wide"), seconds=1)
        self.show_on(2, tests.values())
        self.assertIn("2 slots, 100.0% busy", self.text("#timeline"))
        self.assertEqual(self.heights("bars"), [1, 1, 2])

    def test_the_chain_is_its_bars_and_the_keys_reach_each_bar(self):
        tests = [ran("mesh", 0, 0, 2), ran("side", 1, 0, 1), after("early", "side", 1, 1, 2)]
        self.show_on(3, [*tests, after("solve", "mesh", 0, 2, 3, "dependency", status="fail")])
        self.assertEqual(list(self.steps()), ["mesh", "solve"])
        self.assertEqual(self.heights("chain"), [1, 1])
        self.point("ArrowRight", "ArrowDown", "ArrowDown", "ArrowRight", "Enter")
        self.assertEqual(self.text("dialog[open] h2"), "early")
        self.page.press("Escape")
        self.page.click("#timeline .bars.bad")
        self.assertEqual(self.text("dialog[open] h2"), "solve")

    def test_a_phone_has_every_column_and_does_not_scroll_sideways(self):
        self.show_on(2, [ran("a" * 99, 0, 0, 2), after("b", "a" * 99, 0, 2, 3, "lock", "x" * 99)])
        for theme in ("light", "dark"):
            self.open(size=(360, 700), theme=theme)
            self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), 360)
            self.assertGreater(min(self.page.each("#timeline td", "it.offsetWidth")), 0)

    def test_the_gpu_cards_have_each_kernel(self):
        kernels = [dict(name=f"<i>k{n}", calls=n, seconds=n) for n in (3, 1)]
        gpu = dict(gpu_seconds=4, kernel_seconds=4, host_copy_seconds=0.5, kernels=kernels)
        self.show([result("t", seconds=9, profiler="nsys", **gpu), result("cpu")], 0, "#test=t")
        self.assertRegex(self.text("#gpu"), r"(?s)4 s of GPU time in 1 test\b.*<i>k3.*75.0%.*<i>k1")
        self.assertRegex(self.text("dialog"), r"(?s)GPU time\s+4 s.*nsys.*<i>k3\s+3 s")


class Advice(Timeline):
    def in_a_row(self, kind, subject=None, **members):
        later = (after(f"t{i}", f"t{i - 1}", 0, i, 1, kind, subject, **members) for i in (1, 2, 3))
        return [ran("t0", 0, 0, 1, **members), *later]

    def test_more_jobs(self):
        self.show_on(1, self.in_a_row("slot"))
        self.assertEqual(self.advice()[0], "More jobs: -j2, given the CPUs saves up to 2 s")

    def test_one_lock_and_not_more_jobs(self):
        self.show_on(4, self.in_a_row("lock", "db", locks=["db"]))
        self.assertEqual(self.advice()[0], "Do without the lock db saves up to 3 s")
        self.show_on(1, self.in_a_row("slot", locks=["db"]))
        self.assertNotIn("More jobs", self.text("#timeline"))

    def test_more_gpus_and_no_serial_tests(self):
        self.show_on(4, self.in_a_row("device", "gpus", devices=["gpus 0"]), ["gpus 0"])
        self.assertEqual(self.advice()[0], "Twice the GPUs saves up to 2 s")
        self.show_on(2, self.in_a_row("serial", slots=2, alone="serial"))
        self.assertEqual(self.advice()[0], "Do without RUN_SERIAL saves up to 2 s")

    def test_one_long_test_saves_no_more_than_the_next_longest_allows(self):
        self.show_on(2, [ran("long", 0, 0, 10), ran("next", 1, 0, 7)])
        self.assertEqual(self.advice(), ["Make long twice as fast saves up to 3 s"])
        self.show_on(2, [ran("long", 0, 0, 10), ran("next", 1, 0, 10)])
        self.assertIn("No single change", self.text("#timeline"))

    def test_batches(self):
        self.show_on(1, self.in_a_row("slot"), batch_saving=3.5)
        self.assertEqual(self.advice()[0], "Start fewer processes: --batch saves up to 3.5 s")


class Batches(Timeline, FrameworkCase):
    def test_a_batch_is_one_process_around_its_cases(self):
        run = self.run_and_open(self.built(), "-j2", "--batch")
        cases = [run.tests[name] for name in self.batched(run)]
        processes = {(case["slot"], case.get("batch_start")) for case in cases}
        self.assertLess(len(processes), len(cases))
        self.assertEqual(len(self.heights("batch")), len(processes))
        self.assertEqual(self.rows(), ["slot 1", "slot 2"])

    def test_a_case_that_is_run_again_alone_waited_for_its_batch(self):
        # Once their times are known the cases make few batches, so none waits for a slot.
        words = ("-j32", "--batch", "--batch-check=0")
        self.tare("run", self.built(), *words, code=0)
        tests = self.tare("run", self.built(), *words, env={"ACTS": "20=fail"}, code=1).tests
        (failed,) = (test for test in tests.values() if test["status"] == "fail")
        self.assertEqual(failed["wait"]["kind"], "batch")


class OnSlurm(Timeline):
    def test_nodes_their_gpus_and_a_test_that_spans_them(self):
        start_cluster(self)
        self.env["SLURM_MPI_TYPE"] = "none"
        self.write(
            "tare.lua",
            """for i = 1, 5 do tare.test { name = "t" .. i, gpus = 1, command = { "true" } } end
            tare.test { name = "wide", ranks = 8, depends = { "t5" }, command = { "true" } }""",
        )
        tests = self.run_and_open("--slurm=-N2 --exclusive --gres=gpu:2").tests
        self.assertEqual((tests["wide"]["nodes"], tests["wide"]["slots"]), (["n1", "n2"], 8))
        self.assertIn("device", [test.get("wait", {}).get("kind") for test in tests.values()])
        rest = ["slot 2", "slot 3", "slot 4", "GPU 0", "GPU 1"]
        self.assertEqual(self.rows(), ["n1 · slot 1", *rest, "n2 · slot 1", *rest])
        self.assertIn("8 slots on 2 nodes", self.text("#timeline"))
        self.assertEqual(self.heights("chained")[-2:], [4, 4])
        self.assertEqual(self.heights("device"), [1] * 5)
