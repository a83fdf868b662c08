"""The HTML report: the data that tare puts in it, and what Chromium makes of that."""

import json
import re
import sys

from harness import add_test, by_variable
from pages import BrowsedPage, Page, ran, result

HOSTILE = (
    "</script><!--<script>window.hacked = 1</script><img src=x onerror='hacked=1'>{{data}}&amp;"
)


class Data(Page):
    def test_a_replay_gives_the_same_page_even_after_later_runs(self):
        self.tree(by_variable("a"), by_variable("b", DEPENDS="a"), add_test("c", "seq 999; false"))
        self.tare("run", code=1)
        first = self.run_with_page("-j2", "--retries=1", env={"a": "false"}, code=1)
        self.tare("run", code=1)
        self.tare("show", first, "--html=again.html", code=1)
        self.assertEqual(self.read("again.html"), self.read("r.html"))
        head, tests = self.data()
        self.assertEqual((head["verdict"], len(head["history"]["runs"])), ("FAILED", 1))
        self.assertEqual(tests["b"]["waited_for"], "a")
        self.assertEqual(tests["c"]["output"].split(), [str(n) for n in range(1, 1000)])

    def test_it_compares_with_the_last_run_of_the_same_tests(self):
        self.tree(by_variable("a"), by_variable("b"), by_variable("c"), at="one")
        self.tree(by_variable("a"), at="other")
        whole = self.run_with_page("one", env={"b": "false"}, code=1)
        self.assertEqual(self.data()[0]["reference"], {})
        self.tare("run", "one", "-R", "c", code=0)
        self.tare("run", "other", code=0)
        self.tare("run", "one", "--wrap=env", code=0)
        self.tare("run", "one", "--stop-on-failure", env={"a": "false"}, code=1)
        self.run_with_page("one", env={"a": "false"}, code=1)
        reference = self.data()[0]["reference"]
        self.assertEqual((reference["kind"], reference["id"]), ("previous", whole))
        self.assertEqual(
            [old.get("change") for old in reference["tests"]], ["broke", "fixed", None]
        )

    def test_a_baseline_comes_first_and_may_be_gone_later(self):
        self.tree(by_variable("a"))
        self.tare("run", "--json=base.json", env={"a": "false"}, code=1)
        self.tare("run", code=0)
        self.run_with_page("--baseline=base.json", env={"a": "false"}, code=0)
        head, tests = self.data()
        self.assertEqual((head["verdict"], head["reference"]["kind"]), ("PASSED", "baseline"))
        self.assertEqual(head["reference"]["tests"][0]["status"], "fail")
        (self.folder / "base.json").unlink()
        self.tare("show", "--html=r.html", code=0)
        head, tests = self.data()
        self.assertIn("base.json", head["reference"]["trouble"])
        self.assertEqual(tests["a"]["change"], "known")

    def test_a_resumed_run_and_merged_shards_have_each_test_once(self):
        self.tree(by_variable("a"), by_variable("b"), by_variable("c"))
        self.tare("run", "--stop-on-failure", env={"b": "false"}, code=1)
        self.run_with_page("--resume", code=1)
        self.tare("show", "--html=again.html", code=1)
        self.assertEqual(self.read("again.html"), self.read("r.html"))
        for shard in ("2/2", "1/2"):
            self.tare("run", "--shard", shard, code=0)
        self.tare("show", "last", "last~1", "--html=r.html", code=0)
        head, tests = self.data()
        self.assertEqual((sorted(tests), len(head["history"]["runs"])), (["a", "b", "c"], 1))

    def test_a_test_tells_what_it_waited_for_through_fixtures(self):
        self.tree(
            add_test("up1", "true", FIXTURES_SETUP="f"),
            add_test("up2", "true", FIXTURES_SETUP="f", DEPENDS="up1"),
            add_test("use", "true", FIXTURES_REQUIRED="f"),
            add_test("down", "true", FIXTURES_CLEANUP="f"),
            add_test("free", "true"),
        )
        tests = self.tare("run", "-j3", code=0).tests
        waits = {name: test.get("waited_for") for name, test in tests.items()}
        self.assertEqual(waits, dict(up1=None, up2="up1", use="up2", down="use", free=None))

    def test_a_budget_is_kept_where_it_fits_the_whole_test(self):
        limit = "Then I expect it to take less than 9 minutes\n"
        self.write(
            "t.feature",
            f"Feature: f\nScenario: one\nWhen I run `true` 3 times\n{limit}"
            f"Scenario: two\nWhen I run `true`\nAnd I run `true`\n{limit}",
        )
        run = self.tare("run", "t.feature", code=0)
        budgets = [test.get("budget") for test in run.tests.values()]
        self.assertEqual(budgets, [dict(seconds=540, runs=3), None])
        self.assertEqual(self.tare("show", code=0).report, run.report)

    def test_a_page_does_not_grow_with_all_that_is_printed(self):
        line = "é" * 30 + "\n"
        tests = [result(f"t{i}", seconds=1, output=line * 200 + "end\n") for i in range(2000)]
        tests.append(result("bad", "fail", seconds=1, output=line * 200))
        self.tare(
            "show", self.made_up("r.json", tests), "--html=r.html", "-q", code=1, report=False
        )
        self.assertLess((self.folder / "r.html").stat().st_size, 18 << 20)
        tests = self.data()[1]
        self.assertTrue(tests["t0"]["output_cut"])
        self.assertRegex(tests["t0"]["output"], f"^({line})+end\n$")
        self.assertEqual(tests["bad"]["output"], line * 200)

    def test_an_earlier_green_report_does_not_outlast_a_refusal(self):
        self.tree(add_test("a", "true"))
        files = "--html=r.html", "--junit=r.xml", "--json=r.json"
        for words in "run -R none", "ci nowhere", "bench . nowhere", "show none":
            self.tare("run", *files, code=0, report=False)
            kept = self.read("r.json")
            self.tare(*words.split(), *files, code=2, report=False)
            self.assertEqual(self.data()[0]["verdict"], "INCOMPLETE", words)
            self.assertRegex(self.read("r.xml"), "(?s)<error.*(none|nowhere)")
            self.assertEqual(self.read("r.json"), kept)

    def test_a_refusal_spares_other_files_and_tells_no_secret(self):
        self.tree(add_test("a", "true"))
        self.tare("run", "--json", "base.json", "--junit=r.xml", code=0)
        self.write("mine.html", "<html>")
        names = "base.json", "mine.html", "r.xml"
        before = [self.read(name) for name in names]
        self.tare("compare", "--html", "base.json", "last", code=2)
        self.tare("run", "nowhere", "--html=mine.html", code=2)
        self.tare("show", "r.xml", "--junit=r.xml", code=2)
        self.assertEqual([self.read(name) for name in names], before)
        address = "http://me:SECRET@127.0.0.1/submit.php?token=SECRET"
        run = self.tare("ci", "--submit", address, "--junit=r.xml", "--html=no/r.html", code=2)
        self.assertIn("<error", self.read("r.xml"))
        self.assertNotIn("SECRET", self.read("r.xml") + run.out + run.err)

    def test_an_unfinished_or_partly_failed_build_is_not_no_worse(self):
        old = self.made_up("old.json", [result("a")])
        killed = self.made_up("killed.json", [], run=dict(complete=False))
        self.refuses("compare", old, killed, "--html=r.html", saying="is not complete, so")
        self.assertEqual(self.data()[0]["verdict"], "INCOMPLETE")
        for stage, code in ("coverage", 1), ("after", 1), ("submit", 0):
            stages = [result(stage, "fail", stage=stage)]
            new = self.made_up("new.json", [result("a")], stages=stages)
            self.tare("compare", old, new, code=code)

    def test_a_baseline_that_the_run_replaces_is_still_compared_with(self):
        self.tree(by_variable("a"))
        self.tare("run", "--json", "b.json", code=0)
        words = "--baseline=b.json", "--json", "b.json", "--html=r.html"
        self.assertIn("replaces the baseline", self.tare("run", *words, env={"a": "false"}).err)
        self.assertEqual(self.data()[0]["reference"]["tests"][0]["status"], "pass")
        self.assertIn("ids start at", self.tare("run", "x=.", "--baseline=b.json").err)

    def test_a_baseline_that_has_been_replaced_is_not_compared_with(self):
        self.tree(add_test("a", "true"))
        self.tare("run", "--json", "b.json", code=0)
        judged = self.run_with_page("--baseline=b.json", code=0)
        self.assertIn("tests", self.data()[0]["reference"])
        self.tare("run", "--json", "b.json", code=0)
        self.tare("show", judged, "--html=r.html", code=0)
        self.assertIn("replaced since", self.data()[0]["reference"]["trouble"])

    def test_standard_output_and_places_that_will_not_do(self):
        self.tree(add_test("a", "touch ran"))
        self.refuses("run", "--html=no/r.html", saying="no/r.html")
        self.refuses("run", "--html=r", "--json=r", report=False, saying="--json and --html")
        self.assertFalse((self.folder / "ran").exists())
        run = self.tare("run", "--html", "-", code=0)
        self.assertRegex(run.out, r"(?s)^<!DOCTYPE html>.*<h1>PASSED: 1 pass</h1>.*</html>\n$")
        self.refuses("show", "--flaky", "--html=r.html", saying="--html is for a whole run")
        self.refuses("compare", "last", "last", "--html=/dev/full", saying="/dev/full")


class InBrowser(BrowsedPage):
    def test_the_first_screen_has_the_verdict_and_what_broke_or_got_slower(self):
        seconds = dict(slow=(1, 3), bit=(1, 1.05), tiny=(0.001, 0.005), quick=(2, 1), more=(1, 1.5))
        old, new = ([result(n, seconds=s[i]) for n, s in seconds.items()] for i in (0, 1))
        old += [result("broke"), result("known", "fail"), result("fixed", "fail"), result("gone")]
        new += [result("known", "fail"), result("fixed"), result("fresh", "timeout")]
        new += [result("broke", "fail", reason="exit code 3", output="1\n2\n3\ndiverged\n")]
        files = self.made_up("old.json", old), self.made_up("new.json", new)
        self.tare("compare", *files, "--html=r.html", code=1)
        self.open()
        self.assertRegex(self.text("header"), "WORSE\n+3 of 9 tests failed · 2 newly broke")
        self.assertEqual(self.names("#broke"), ["fresh", "broke", "known", "fixed"])
        self.assertRegex(self.text("#broke"), "(?s)exit code 3.*diverged.*1 fixed.*1 test missing")
        self.assertEqual(self.names("#slower"), ["slow", "more"])
        self.assertRegex(self.text("#slower"), r"(?s)single samples.*1 s → 3 s.*\+200%")
        bottoms = self.page.each("#broke, #slower", "it.getBoundingClientRect().bottom")
        self.assertLess(max(bottoms), 800)
        self.assertEqual(self.page.requests, [(self.folder / "r.html").as_uri()])
        self.tare("compare", files[1], files[1], "--html=r.html", code=0)
        self.open()
        self.assertRegex(self.text("header"), "NO WORSE\n+3 of 9 tests failed · as before")

    def test_a_failure_for_another_cause_is_not_said_to_be_as_before(self):
        self.tree(by_variable("a", PASS_REGULAR_EXPRESSION="done", FAIL_REGULAR_EXPRESSION="nan"))
        self.tare("run", code=1)
        self.run_with_page(env={"a": "echo nan"}, code=1)
        self.open()
        self.assertRegex(self.text("header"), "1 of 1 test failed · 1 in another way than before")

    def test_an_old_failure_and_an_unfinished_run_are_not_hidden(self):
        self.tree(by_variable("a"), by_variable("b"))
        self.tare("run", env={"a": "false"}, code=1)
        self.run_with_page("--stop-on-failure", env={"a": "false"}, code=1)
        self.open()
        self.assertRegex(self.text("#broke"), r"(?s)Still failing \(1\).*1 test did not run")
        self.show([result("a")], 1, run=dict(complete=False))
        self.assertIn("INCOMPLETE", self.text("h1"))
        self.show([result("a")], 2, run=dict(problems=["the disk is full"]))
        self.assertRegex(self.text("header, #problems"), "(?s)FAILED.*the disk is full")

    def test_the_headline_says_what_the_verdict_leaves_open(self):
        self.show([result("a", "skip"), result("b", "skip")], 0, run=dict(shard="1/3"))
        self.assertRegex(self.text("header"), "PASSED\n+2 tests · 2 skipped · shard 1 of 3")
        self.show([], 1, run=dict(complete=False))
        self.assertRegex(self.text("header"), "did not reach its end · no tests ran")
        self.tare("run", "nowhere", "--html=r.html", code=2)
        self.open()
        self.assertRegex(self.text("header, #problems"), "(?s)INCOMPLETE.*nowhere")

    def test_causes_come_before_their_consequences(self):
        users = (add_test(f"u{i}", "true", FIXTURES_REQUIRED="f") for i in range(5))
        self.tree(add_test("up", "false", FIXTURES_SETUP="f"), *users, add_test("z", "false"))
        self.run_with_page(code=1)
        self.open()
        self.assertEqual(self.names("#broke"), ["up", "z", "u0", "u1"])

    def test_gpu_time_can_be_what_got_slower(self):
        for day, seconds in (1, 0.003), (2, 0.009):
            run = f"2026010{day}-000000-000000"
            costs = dict(seconds=1, gpu_seconds=seconds, kernel_seconds=seconds, profiler="nsys")
            events = [
                dict(format=1, event="start", id=run, suites=["/s"]),
                dict(event="plan", suite="s", tests=["t"]),
                result("t", event="result", suite="s", **costs),
                dict(event="end", complete=True),
            ]
            self.write(f".tare/runs/{run}/log.jsonl", "".join(json.dumps(e) + "\n" for e in events))
        self.tare("show", "--html=r.html", code=0)
        self.open("#test=t")
        self.assertIn("GPU time 3 ms → 9 ms", self.text("#slower"))
        self.assertIn("GPU time: 3 ms to 9 ms in 2 runs", self.labels())

    def test_names_and_output_stay_text(self):
        self.write("out", HOSTILE.encode() + b"\n\x1b[31mred\x1b(B\x1b[0m \x00 \xff \xe2\x80\xae\n")
        name = HOSTILE + " #?=+%41 ü"
        self.tree(add_test(name, "cat out; false", LABELS=HOSTILE), add_test("__proto__", "true"))
        self.run_with_page("--name=<i>", code=1)
        self.open()
        self.assertEqual(self.names(), [name, "__proto__"])
        self.page.click("#tests a.name")
        self.open(self.page.evaluate("location.hash"))
        self.assertEqual(self.text("dialog[open] h2"), name)
        self.assertEqual(self.page.each("dialog pre")[0], HOSTILE + "\nred \\x00 \ufffd \\u202e")
        self.assertEqual(self.page.each("img, i, script", "it.tagName"), ["SCRIPT"] * 2)
        self.assertIsNone(self.page.evaluate("window.hacked"))
        with self.assertRaisesRegex(RuntimeError, "TrustedHTML"):
            self.page.evaluate("document.body.innerHTML = '<b>'")
        self.page.complaints.clear()

    def test_search_filter_and_sort_by_keyboard(self):
        tests = [result(f"t{i}", seconds=i % 7, labels=[f"l{i % 2}"]) for i in range(300)]
        tests[250].update(status="fail", reason="Diverged", output="needle\n", rerun="./t 250")
        tests[12].update(status="flaky", attempts=2, seconds=9)
        tests[12]["earlier_attempts"] = [result("t12", "timeout", seconds=5, output="stuck\n")]
        self.show(tests, 1)
        self.assertEqual(self.names(), ["t250", "t12"] + [f"t{i}" for i in range(19) if i != 12])
        self.page.press("/", *"diverg")
        self.assertEqual(self.names(), ["t250"])
        self.page.press("Enter")
        self.assertEqual(self.text("dialog[open] h2"), "t250")
        self.open("#q=needle")
        self.assertEqual(self.names(), [])
        self.page.press("/", "Tab", " ")
        self.assertEqual(self.names(), ["t250"])
        self.assertEqual(self.page.evaluate("location.hash"), "#q=needle&in=output")

        self.open("#label=l1&show=pass&sort=-test")
        self.assertEqual(self.names()[:3], ["t299", "t297", "t295"])
        self.assertEqual(self.text("#tests [role=status]"), "150 of 300 tests")
        self.page.click("#tests table + div button")
        self.assertEqual(len(self.names()), 150)

        self.open()
        self.page.click("#tests th.number button")
        self.assertEqual(self.names()[:3], ["t12", "t6", "t13"])
        self.page.press("Tab", "Enter")
        self.assertRegex(self.text("dialog[open]"), "(?s)t12.*1 earlier attempt.*timeout.*stuck")
        self.page.press("j", "j", "k")
        self.assertEqual(self.page.evaluate("location.hash"), "#test=t6")
        self.page.press("Escape")
        self.assertEqual(self.page.each("dialog[open]"), [])
        self.assertEqual(self.page.evaluate("document.activeElement.innerText"), "t6")
        self.page.click("#tests .chip[value=fail]")
        self.page.press("j")
        self.assertRegex(self.text("dialog[open]"), r"(?s)Diverged.*needle.*\./t 250")

    def test_a_measured_test_has_its_history_its_budget_and_its_samples(self):
        command = json.dumps([sys.executable, "-Sc", "import time; time.sleep(0.3)"])[1:-1]
        budget = 'budget = { seconds = 240, memory = "900MB" }'
        self.write("tare.lua", f'tare.test {{ name = "t", command = {{ {command} }}, {budget} }}')
        for _ in range(3):
            self.run_with_page(code=0)
        self.open("#test=t")
        expected = "Time: .* in 3 runs; budget 4 min|Peak memory: .* in 3 runs; budget 900 MB|"
        expected += "CPU cores in use: at most .*|Memory: at most .* MiB; budget 900 MB"
        self.assertRegex("|".join(self.labels()), expected.replace("|", r"\|"))
        self.assertEqual(len(self.page.each("dialog .dot")), 6)
        self.assertEqual(len(self.page.each("dialog .limit")), 3)

    def test_a_trend_has_only_runs_of_the_same_suite_and_build_type(self):
        for at in ("one", "other"):
            self.tree(add_test("t", "true"), at=at)
        for at, kind in [("one", "Debug"), ("other", "Release"), *[("one", "Release")] * 3]:
            self.write(f"{at}/CMakeCache.txt", f"CMAKE_BUILD_TYPE:STRING={kind}\n")
            self.run_with_page(at, code=0)
        self.open("#test=t")
        self.assertRegex(self.labels()[0], "Time: .* in 3 runs")

    def test_a_rerun_command_with_a_fixture_names_its_folder(self):
        up = add_test("up", "true", FIXTURES_SETUP="f")
        self.tree(up, add_test("t", "false", FIXTURES_REQUIRED="f"), at="build")
        self.run_with_page("build", code=1)
        self.open("#test=t")
        self.assertRegex(self.text("dialog"), rf"\(cd {self.folder} && \S*tare run build .*-R ")

    def test_gpu_time_by_kernel(self):
        def timed(name, **seconds):
            kernels = [dict(name=key, calls=2, seconds=value) for key, value in seconds.items()]
            total = sum(seconds.values())
            return result(name, seconds=9, gpu_seconds=total, kernel_seconds=total, kernels=kernels)

        self.show([timed("a", blur=3, add=1), timed("b", add=4)], 0, "#test=a")
        self.assertRegex(self.text("dialog tbody"), r"(?s)blur\s+3 s\s+75.0%\s+2\s+add\s+1 s")
        self.assertRegex(
            self.text("#gpu tbody"), r"(?s)add\s+in 2 tests, most in b\s+5 s\s+62.5%\s+4"
        )

    def test_a_bench_has_its_intervals(self):
        tag = '<DartMeasurement name="cost" type="numeric/double">%d</DartMeasurement>'
        for side, cost in dict(old=100, new=150).items():
            tests = (add_test(name, "echo", tag % n) for name, n in dict(even=7, up=cost).items())
            self.tree(*tests, at=side)
        self.tare("bench", "old", "new", "--metric=cost:lower", "--html=r.html", code=1)
        self.open()
        self.assertRegex(self.text("header"), "FAILED\n+1 slower, 1 same")
        self.assertRegex(
            self.text("#bench tbody"), r"(?s)slower up cost.*\+50% to \+50%.*same even"
        )
        self.assertIn("Change is within", self.page.each("#bench th"))
        self.assertIn("in which the true change lies", self.text("#bench"))
        centres = self.page.each(
            "#bench .dot, #bench .band", "it.getBBox().x + it.getBBox().width / 2"
        )
        self.assertGreater(centres[1], centres[0] + 50)
        self.assertAlmostEqual(centres[3], centres[2], delta=1)
        self.tare("show", "--html=again.html", code=1)
        self.assertEqual(self.read("again.html"), self.read("r.html"))

    def test_a_bench_has_its_functions_and_notes(self):
        words = "--commands", "true", "true", "--metric=time", "--max-pairs=1"
        report = self.tare("bench", *words, code=0, report=True).report
        function = dict(name=HOSTILE, file="a.c", line=7, old=2e6, new=3e9)
        report["comparisons"][0].update(functions=[function], notes=["<b>odd"], counter="valgrind")
        self.write("kept.json", json.dumps(report))
        self.tare("show", "kept.json", "--html=r.html", code=0)
        self.open()
        for text in f"function {HOSTILE} (a.c:7): 2M → 3G", "<b>odd", "counted by valgrind":
            self.assertIn(text, self.text("#bench"))

    def test_a_failed_build_has_its_errors_by_file(self):
        self.write("src/log", "a.c:1:1: warning: odd <b>\nb.c:7:2: error: no x\n  7 | x++;\n")
        self.write(
            "src/CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\n"
            "add_custom_target(x ALL COMMAND cat ${CMAKE_SOURCE_DIR}/log COMMAND false)\n",
        )
        self.tare("ci", "src", "--build-dir=b", "--html=r.html", code=1)
        self.open()
        self.assertRegex(self.text("header"), "FAILED\n+the stage build did not succeed")
        expected = r"(?s)b\.c 1 error.*error: no x.*x\+\+;.*a\.c 1 warning.*odd <b>"
        self.assertRegex(self.text("header + #build"), expected)

    def test_coverage_by_file(self):
        files = [dict(path="a.c", lines=10, covered=1), dict(path="b.c", lines=9990, covered=9900)]
        self.show([result("t")], 0, stages=[result("coverage", stage="coverage", coverage=files)])
        self.assertRegex(
            self.text("#coverage"), r"(?s)99.0% of 10,000 lines.*b\.c.*90.*a\.c\s+10.0%"
        )

    def test_light_and_dark_are_legible_and_fit_a_phone(self):
        statuses = "pass xfail flaky skip fail timeout error not_run".split()
        tests = [ran(s * 60, 0, i, 1, status=s, reason="x" * 500) for i, s in enumerate(statuses)]
        self.show(tests, 1)
        marks = {text.split()[0] for text in self.page.each("#tests .badge")}
        self.assertEqual(len(marks), len(statuses) - 1)
        grounds = []
        for theme in ("light", "dark"):
            self.open(size=(360, 700), theme=theme)
            self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), 360)
            style = "[getComputedStyle(it).color, getComputedStyle(it).backgroundColor]"
            ((text, ground),) = self.page.each("#tests", style)
            others = self.page.each("#tests a, #tests .reason", "getComputedStyle(it).color")
            pairs = self.page.each(".badge", style) + [(one, ground) for one in [text, *others]]
            self.assertGreaterEqual(min(contrast(*pair) for pair in pairs), 4.5)
            grounds.append(luminance(ground))
        self.assertGreater(grounds[0], 10 * grounds[1])


def luminance(colour):
    """As WCAG defines it, of a computed "rgb(r, g, b)"."""
    shares = [int(number) / 255 for number in re.findall(r"\d+", colour)[:3]]
    linear = [x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in shares]
    return sum(weight * x for weight, x in zip((0.2126, 0.7152, 0.0722), linear))


def contrast(one, other):
    darker, lighter = sorted([luminance(one), luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)
