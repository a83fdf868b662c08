"""Printed figures as measurements: --value, `values` in tare.lua, and the built-in step."""

from harness import Case, add_test

TRIAD = r"^Triad: +(\S+)$"


def measured(test):
    return [tuple(row.values()) for row in test.get("measurements", [])]


class Run(Case):
    def test_each_match_is_a_measurement(self):
        self.tree(
            add_test("stream", r"printf 'Copy: 1\r\nTriad:  800.5\r\nTriad: n/a'"),
            add_test("long", "echo Triad: 7; seq 100000"),
            add_test("other", "true"),
        )
        words = "--value", f"triad [MB/s]:higher={TRIAD}", "--value", r"copy=Copy: (\d)"
        run = self.tare("run", *words, "--value", "lost=Add: (.)", code=0)
        self.assertEqual(
            measured(run.tests["stream"]),
            [
                ("triad", "numeric/double", "800.5", "MB/s", "higher"),
                ("triad", "text/string", "n/a", "MB/s", "higher"),
                ("copy", "numeric/double", "1"),
            ],
        )
        self.assertEqual(measured(run.tests["long"])[0][2], "7")
        self.assertEqual(measured(run.tests["other"]), [])
        self.assertEqual((run.out + run.err).count("no test has the measurement"), 1)
        self.assertIn("triad = 800.5 MB/s", self.tare("show", "--test", "stream", code=0).out)

    def test_a_pattern_that_can_match_nothing_ends(self):
        self.tree(add_test("a", "echo é1é22"))
        run = self.tare("run", "--value", r"n=(\d*)", code=0)
        self.assertEqual([row[2] for row in measured(run.tests["a"])], ["1", "22"])

    def test_bad_values(self):
        self.tree(add_test("a", "true"))
        for value, saying in (
            (r"a=\d+", "has no group"),
            (r"a=(?:\d+)", "has no group"),
            ("a=(", "bad pattern"),
            ("=(.)", "no name"),
            ("(.)", "not NAME=REGEX"),
        ):
            self.refuses("run", "--value", value, saying=f"--value: .*{saying}")
        self.refuses("ci", "--value", "a=b", saying="has no group")


class Suites(Case):
    def project(
        self, command, value=f"{{ regex = [[{TRIAD}]], unit = 'MB/s', better = 'higher' }}"
    ):
        self.write(
            "tare.lua",
            f"tare.test {{ name = 'stream', command = '{command}',\n"
            f"  values = {{ triad = {value} }},\n"
            "  budget = { values = { triad = { above = 500 } } } }\n",
        )

    def test_a_budget_judges_it(self):
        self.project("echo Triad: 800")
        self.assertEqual(measured(self.tare("run", code=0).tests["stream"])[0][3], "MB/s")
        self.project("echo Triad: 400")
        self.assertIn('"triad" is 400', self.tare("run", code=1).out)
        self.project("echo Sum: 600")
        self.assertRegex(self.tare("run", code=1).out, "no measurement.*\n(.*\n)*.*nothing matches")
        self.tare("run", "--value", r"triad=Sum: (\d+)", code=0)

    def test_bad_declarations(self):
        for value, saying in (
            ("'Triad'", "has no group"),
            ("{ unit = 's' }", "regex"),
            ("{ regex = '(.)', better = 'more' }", '"higher" or "lower"'),
            ("{ regex = '(.)', units = 's' }", "did you mean unit"),
        ):
            self.project("true", value)
            self.refuses("run", saying=f"tare.lua:[12]: .*{saying}")

    def test_a_suite_gives_them_to_its_tests(self):
        self.tree(add_test("stream", "echo Triad: 5"), at="build")
        self.write("tare.lua", f"tare.suite {{ 'build', values = {{ triad = [[{TRIAD}]] }} }}")
        run = self.tare("run", code=0)
        self.assertEqual(measured(run.tests["stream"]), [("triad", "numeric/double", "5")])

    def test_the_built_in_step(self):
        def scenario(name, figure, step):
            return (
                f"Scenario: {name}\nWhen I run `echo Triad: {figure}`\nAnd I measure {step}\n"
                'Then I expect "triad" to be more than 500\n'
            )

        whole = f'"triad" in "MB/s" with "{TRIAD}", where higher is better'
        self.write(
            "a.feature",
            "Feature: STREAM\n"
            + scenario("fast", 800, whole)
            + scenario("slow", 400, f'"triad" with "{TRIAD}"'),
        )
        run = self.tare("run", "a.feature", code=1)
        self.assertEqual(run.statuses, {"a.feature::fast": "pass", "a.feature::slow": "fail"})
        self.assertEqual(measured(run.tests["a.feature::fast"])[0][2:], ("800", "MB/s", "higher"))
        self.write("a.feature", "Feature: STREAM\n" + scenario("bad", 800, '"triad" with "T"'))
        run = self.tare("run", "a.feature")
        self.assertNotEqual(run.code, 0)
        self.assertRegex(run.out + run.err, "a.feature:4: .*has no group")


class Bench(Case):
    def bench(self, old, new, *words, code):
        run = self.tare(
            "bench", "--commands", f"echo {old}", f"echo {new}", *words, code=code, report=True
        )
        run.rows = {row["metric"]: row for row in (run.report or {}).get("comparisons", [])}
        run.verdicts = {name: row["verdict"] for name, row in run.rows.items()}
        return run

    def test_a_value_is_compared(self):
        value = "--value", f"triad[MB/s]:higher={TRIAD}"
        run = self.bench("Triad: 800", "Triad: 400", *value, "--metric", "triad", code=1)
        self.assertEqual(run.verdicts, {"triad": "slower"})
        self.assertIn("triad (MB/s)", run.out)
        run = self.bench("Triad: 800", "Triad: 400", *value, "--max-pairs", "1", code=0)
        self.assertEqual(sorted(run.rows), ["peak_memory", "seconds", "triad"])

    def test_a_missing_value_is_no_pass(self):
        words = "--value", f"triad={TRIAD}", "--metric", "triad:higher"
        self.assertIn("and OLD has", self.bench("Triad: 800", "nothing", *words, code=1).out)
        self.assertIn("nothing was compared", self.bench("a", "b", *words, code=2).err)
        self.assertIn("which way", self.bench("a", "b", *words[:2], code=2).err)

    def sides(self, old, new):
        """Two suites, each with a steady figure, and with one given as (text, unit)."""
        for side, (text, unit) in ("old", old), ("new", new):
            self.write(
                f"{side}/tare.lua",
                "".join(
                    f"tare.test {{ name = '{name}', command = 'echo {figure}', values = {{ rate = "
                    f"{{ regex = '(.+)', better = 'higher', unit = '{unit}' }} }} }}\n"
                    for name, figure in (("steady", 1), ("odd", text))
                ),
            )

    def test_a_figure_that_cannot_be_compared_is_no_pass(self):
        for old, new, saying in (
            (("1,900", "MB/s"), ("1,100", "MB/s"), 'odd: the measurement "rate" is "1,100"'),
            (("-9", "MB/s"), ("-90", "MB/s"), 'odd: the measurement "rate" is "-90"'),
            (("2", "GB/s"), ("900", "MB/s"), "in GB/s in OLD and in MB/s in NEW"),
        ):
            self.sides(old, new)
            for metric in "values", "rate:higher":
                run = self.tare("bench", "old", "new", "--metric", metric, "--max-pairs=1", code=2)
                self.assertIn(saying, run.err)

    def test_all_values_with_a_direction(self):
        for side, figure in ("old", 800), ("new", 400):
            self.write(
                f"{side}/tare.lua",
                f"tare.test {{ name = 'a', command = 'echo {figure}', values = {{ plain = '(.+)',"
                "rate = { regex = '(.+)', better = 'higher' },"
                "cost = { regex = '(.+)', better = 'lower' } } }",
            )
        run = self.tare("bench", "old", "new", "--metric", "values", code=1, report=True)
        verdicts = {row["metric"]: row["verdict"] for row in run.report["comparisons"]}
        self.assertEqual(verdicts, {"rate": "slower", "cost": "faster"})

    def test_each_metric_has_its_threshold_and_a_name_may_hold_commas(self):
        names = "copy<float, 4>", "a, b", "c"
        words = [f"--value={name}=(.+)" for name in names]
        words += "--metric", r"copy<float, 4>:lower, a\, b:lower,c:lower", "--threshold", "20%"
        words += "--threshold", "a, b=1%", "--threshold", "c=2"
        run = self.bench(100, 110, *words, code=1)
        self.assertEqual(run.verdicts, dict(zip(names, ("same", "slower", "slower"))))
        self.assertEqual([run.rows[name].get("threshold") for name in names], [None, 0.01, 0.02])
        self.assertNotIn("ignored", run.err)
        self.assertIn("a, b [threshold 1%]", self.tare("show", code=1).out)
        self.assertIn("not among", self.bench(1, 1, "--threshold", "cpu=1%", code=2).err)
        self.assertIn("50% or 0.5%", self.bench(1, 1, "--threshold", "time=0.5", code=2).err)
