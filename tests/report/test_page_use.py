"""Finding one's way in the HTML report, and what it shows of causes, settings and measurements."""

import json

from browser import NEXT_FRAME
from harness import add_test
from pages import BrowsedPage, result


class Use(BrowsedPage):
    def back(self):
        change = "new Promise((done) => addEventListener('hashchange', () => done()))"
        self.page.evaluate(f"history.back(); {change}.then(() => {NEXT_FRAME})")

    def test_back_returns_to_the_same_row_and_position(self):
        self.show([result(f"t{i}", seconds=1) for i in range(300)], 0, "#show=pass")
        self.page.click("#tests table + div button")
        self.page.click("#tests tr:nth-child(150) a")
        place = "[scrollY, document.querySelectorAll('#tests tbody tr').length]"
        before = self.page.evaluate(place)
        self.assertGreater(before[0], 3000)
        self.page.press("j", "j")
        self.back()
        self.assertEqual((self.page.evaluate(place), self.page.each("dialog[open]")), (before, []))
        self.assertEqual(self.page.evaluate("document.activeElement.innerText"), "t149")
        self.page.evaluate(f"document.querySelector('nav a').click(); {NEXT_FRAME}")
        self.page.evaluate("document.querySelector('#tests .chip').click()")
        self.back()
        self.assertEqual(self.page.evaluate(place), before)

    def test_one_filter_has_every_failure_and_fixes_are_on_the_first_screen(self):
        statuses = "pass xfail flaky skip fail timeout error not_run".split()
        old = self.made_up("old.json", [result("pass", "fail")])
        new = self.made_up("new.json", [result(status, status) for status in statuses])
        self.tare("compare", old, new, "--html=r.html", code=1)
        self.open()
        self.assertIn("1 fixed", self.text("header"))
        self.assertEqual(self.names("#broke .fixed"), ["pass"])
        self.page.click("#tests .chip[value=failing]")
        self.assertEqual(self.names(), statuses[4:])

    def test_a_green_verdict_over_a_failure_says_why(self):
        self.tree(add_test("t", "false"))
        self.tare("run", "--html=r.html", code=1)
        self.open()
        self.assertNotIn("excused", self.text("header"))
        self.tare("run", "--baseline=last", "--html=r.html", code=0)
        self.open()
        self.assertRegex(
            self.text("header"), r"PASSED\s+1 of 1 test failed.*excused by the baseline"
        )

    def test_a_phone_can_show_every_column(self):
        self.show([result("t", seconds=1, cpu_seconds=1, peak_memory=1 << 20)], 0)
        self.assertEqual(self.page.each(".all-columns", "it.offsetWidth").count(0), 1)
        self.open(size=(360, 700))
        self.assertIn(0, self.page.each("#tests td", "it.offsetWidth"))
        self.page.click("#tests .all-columns")
        self.assertNotIn(0, self.page.each("#tests td", "it.offsetWidth"))
        self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), 360)

    def test_causes_and_ignored_settings(self):
        self.tree(
            add_test("up", "false", FIXTURES_SETUP="mesh"),
            add_test("use", "true", FIXTURES_REQUIRED="mesh"),
        )
        report = self.tare("run", code=1).report
        report["run"]["ignored"] = [dict(setting="TestLoad", place="x.tcl:3", reason="not done")]
        self.show(report["tests"], 1, "#test=use", run=report["run"])
        self.assertRegex(self.text("dialog dl"), r"Cause\s+fixture mesh\s+Began in\s+up")
        self.assertIn("TestLoad at x.tcl:3: not done", self.text("#ignored"))
        self.assertRegex(self.text("header"), r"Ignored\s+1 setting")

    def test_a_bench_names_the_benchmark_inside_a_program(self):
        words = "--commands", "true", "true", "--metric=time", "--max-pairs=1"
        report = self.tare("bench", *words, code=0, report=True).report
        report["comparisons"][0].update(metric="benchmark:copy<float>/64", old=1e-3, new=2e-3)
        self.tare("show", self.write("kept.json", json.dumps(report)), "--html=r.html", code=0)
        self.open()
        self.assertRegex(self.text("#bench tbody"), r"(?s)copy<float>/64.*1 ms\s+2 ms")

    def test_a_figure_that_became_nan_has_moved_and_is_not_better(self):
        def run(name, value):
            error = dict(name="error", type="numeric/double", value=value, better="lower")
            return self.made_up(name, [result("t", measurements=[error])])

        self.tare("compare", run("a.json", "0.5"), run("b.json", "nan"), "--html=r.html", code=0)
        self.open()
        self.assertRegex(self.text("#moved"), r"error: 0.5 → nan\s+no number$")

    def test_measurements_that_moved_their_history_and_drift_with_its_commits(self):
        for number in range(41):
            run = f"20260101-000000-{number:06}"
            rate = 400 if number == 40 else 800 + number * 7 % 5
            values = [
                dict(name="rate", type="numeric/double", value=str(rate), better="higher"),
                dict(name="size", type="numeric/double", value="3"),
            ]
            seconds = (1.5 if number >= 20 else 1) + number * 7 % 5 / 1000
            start = dict(format=1, event="start", id=run, suites=["/srv/b"], host="a", dirty=False)
            lines = [
                dict(start, commit=f"{number:08x}" * 5),
                dict(event="plan", suite="b", tests=["t"]),
                result("t", event="result", seconds=seconds, attempts=1, measurements=values),
                dict(event="end", seconds=1, complete=True),
            ]
            self.write(f".tare/runs/{run}/log.jsonl", "".join(json.dumps(x) + "\n" for x in lines))
        self.tare("show", "--html=r.html", code=0)
        self.open()
        self.assertRegex(self.text("#moved"), r"(?s)\(1\).*rate: 803 → 400.*−50% worse")
        self.assertRegex(self.text("#drift"), r"(?s)step.*1 s → 1.5 s.*commits 00000013..00000014")
        self.page.click("#moved a")
        self.assertEqual(len(self.page.each("dialog .history svg")), 2)
        self.assertIn("in 41 runs", self.labels()[0])
