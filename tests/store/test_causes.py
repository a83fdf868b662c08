"""The cause of a result: its form in JSON, and how it tells a changed failure from a known one."""

import json

from harness import Case, add_test, by_variable

SCENARIO = """\
Feature: Solver
  Scenario: plate
    When I run `sh first`
    Then the output matches "converged"
    And I expect "rate" to be more than 900
    And I expect "error" to be less than 1
    When I run `sh second`
    Then the output matches "converged"
"""


def printing(word="converged", **values):
    tags = (
        f'<CTestMeasurement name="{name}" type="numeric/double">{value}</CTestMeasurement>'
        for name, value in values.items()
    )
    return f"echo '{word} {''.join(tags)}'\n"


GOOD = printing(rate=1000, error=0)


class Causes(Case):
    def solve(self, name, first, second=GOOD, at="features", above=""):
        self.write(f"{at}/solve.feature", above + SCENARIO)
        self.write(f"{at}/first", first)
        self.write(f"{at}/second", second)
        self.tare("run", at, f"--name={name}", f"--json={name}.json", report=False, code=1)
        return json.loads(self.read(f"{name}.json"))["tests"][0]

    def change(self, old, new):
        report = self.tare("compare", old, new, code=0).report
        return "changed" * len(report["changed"]) + "known" * len(report["known"])

    def test_json_has_the_cause_beside_the_reason(self):
        test = self.solve("slow", printing(rate=500, error=0))
        origin = 'features/solve.feature:5: And I expect "rate" to be more than 900'
        self.assertEqual(test["reason"], f'{origin}: "rate" is 500, budget more than 900')
        expected = {
            "kind": "budget",
            "subject": "measurement rate (floor)",
            "step": 1,
            "origin": origin,
            "actual": '"rate" is 500',
            "expected": "more than 900",
        }
        self.assertEqual(test["cause"], expected)
        self.assertEqual(self.tare("show", "slow", code=1).report["tests"][0]["cause"], expected)

    def test_each_other_failure_is_a_change(self):
        failures = {
            "rate": (printing(rate=500, error=0),),
            "error": (printing(rate=1000, error=5),),
            "both": (printing(rate=500, error=5),),
            "no_rate": (printing(error=0),),
            "diverged": (printing("diverged"),),
            "diverged_later": (GOOD, printing("diverged")),
            "exits": ("exit 1",),
            "exits_later": (GOOD, "exit 1"),
        }
        for name, scripts in failures.items():
            self.solve(name, *scripts)
        for old in failures:
            for new in failures:
                with self.subTest(old=old, new=new):
                    self.assertEqual(self.change(old, new), "known" if old == new else "changed")

    def test_other_figures_lines_and_folders_are_no_change(self):
        self.solve("old", printing(rate=500, error=5))
        self.solve("new", printing(rate=510, error=7), at="other/features", above="# A note.\n")
        self.assertEqual(self.change("old", "new"), "known")
        self.assertEqual(self.change("old.json", "new.json"), "known")

    def test_a_baseline_and_the_summary_on_github_tell_the_change(self):
        self.solve("slow", printing(rate=500, error=0))
        self.write("features/first", printing("diverged"))
        env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(self.write("summary.md", ""))}
        for baseline in "slow", "slow.json":
            run = self.tare("run", "features", "--baseline", baseline, env=env, code=0)
            self.assertEqual(run.report["tests"][0]["change"], "changed")
            self.assertIn("now fail in another way", run.out)
        self.assertIn("now fail in another way", self.read("summary.md"))

    def test_a_result_without_a_cause_is_compared_by_its_reason(self):
        self.solve("slow", printing(rate=500, error=0))
        test = self.solve("diverged", printing("diverged"))
        del test["cause"]
        self.write("bare.json", json.dumps({"format": 1, "tests": [test]}))
        self.assertEqual(self.change("bare.json", "slow"), "known")
        self.assertEqual(self.change("slow", "bare.json"), "known")

    def test_another_checkout_is_no_change(self):
        for name in "one", "the other":
            root = self.folder / name
            self.tree(
                f"add_test(unbuilt [[{root}/solver]])\n",
                "add_test(unknown no-such-solver)\n",
                add_test("needs", "true", REQUIRED_FILES=f"{root}/mesh"),
                add_test("prints", "true", PASS_REGULAR_EXPRESSION=f"wrote {root}/mesh"),
                add_test("other", "true", REQUIRED_FILES=f"{root}/{name[0]}.mesh"),
                at=name,
            )
            self.tare("run", name, code=1)
        report = self.tare("compare", "last~1", "last", code=0).report
        self.assertEqual(report["known"], ["unbuilt", "unknown", "needs", "prints"])
        self.assertEqual(report["changed"], ["other"])

    def test_a_slash_within_a_pattern_or_a_relative_path_starts_no_absolute_path(self):
        for device in "cpu", "gpu":
            self.tree(
                add_test("prints", "true", PASS_REGULAR_EXPRESSION=f".*/{device}/ok"),
                f"add_test(unbuilt ./{device}/solver)\n",
            )
            self.tare("run", code=1)
        report = self.tare("compare", "last~1", "last", code=0).report
        self.assertEqual(report["changed"], ["prints", "unbuilt"])

    def test_measure_gives_the_cause_too(self):
        run = self.tare("measure", "--json", "-", "--", "sh", "-c", "exit 3", code=3)
        report = json.loads(run.out)
        self.assertEqual((report["cause"]["kind"], report["exit_code"]), ("exit_code", 3))

    def test_a_failed_fixture_names_the_test_where_it_began(self):
        self.tree(
            by_variable("mesh", FIXTURES_SETUP="grid"),
            by_variable("license", FIXTURES_SETUP="server"),
            add_test("solve", "true", FIXTURES_REQUIRED="grid;server"),
        )
        cause = self.tare("run", env={"mesh": "false"}, code=1).tests["solve"]["cause"]
        self.assertEqual(
            (cause["kind"], cause["subject"], cause["test"]), ("fixture", "grid", "mesh")
        )
        run = self.tare("run", "--baseline=last", env={"license": "false"}, code=1)
        self.assertEqual(run.tests["solve"]["change"], "changed")

    def test_a_chain_of_setups_names_its_first_failure(self):
        self.tree(
            by_variable("fetch", FIXTURES_SETUP="data"),
            by_variable("mesh", FIXTURES_SETUP="grid", FIXTURES_REQUIRED="data"),
            add_test("solve", "true", FIXTURES_REQUIRED="grid"),
        )
        solve = self.tare("run", env={"fetch": "false"}, code=1).tests["solve"]
        self.assertEqual((solve["cause"]["test"], solve["cause"]["needed"]), ("fetch", "mesh"))
        self.assertEqual(solve["reason"], "its fixture grid was not set up: mesh ended as error")
        run = self.tare("run", "--baseline=last", env={"mesh": "false"})
        self.assertEqual(run.tests["solve"]["change"], "changed")
