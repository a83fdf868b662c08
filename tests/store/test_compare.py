"""`tare compare`, --baseline and --rerun-failed."""

import json
import xml.etree.ElementTree as ElementTree

from harness import Case, add_test, by_variable

# Each test's script in the old run and in the new; None where it is not there.
STORY = {
    "steady": ("true", "true"),
    "broke": ("true", "false"),
    "now_skips": ("true", "exit 77"),
    "was_skipped": ("exit 77", "false"),
    "fixed": ("false", "true"),
    "known": ("exit 3", "exit 3"),
    "other_code": ("exit 3", "exit 4"),
    "hidden": ("false", "exit 77"),
    "gone": ("true", None),
    "added": (None, "true"),
    "added_failing": (None, "false"),
}
BROKE = ["broke", "now_skips", "was_skipped", "added_failing"]


class Story(Case):
    def write_side(self, side):
        scripts = {name: pair[side] for name, pair in STORY.items() if pair[side]}
        self.tree(*(add_test(*test, SKIP_RETURN_CODE=77) for test in scripts.items()))

    def setUp(self):
        super().setUp()
        self.write_side(0)
        self.tare("run", "--name=baseline", "--json=old.json", report=False, code=1)
        self.write_side(1)

    def test_compare(self):
        self.tare("run", code=1)
        for old in "baseline", "old.json":
            run = self.tare("compare", old, "last", code=1)
            expected = {
                "broke": BROKE,
                "fixed": ["fixed"],
                "new": ["added", "added_failing"],
                "missing": ["gone"],
                "changed": ["other_code"],
                "known": ["known"],
                "skipped": ["hidden"],
            }
            self.assertEqual({key: run.report[key] for key in expected}, expected)
        self.assertIn("other_code: fail (exit code 3, expected 0) -> fail (exit code 4", run.out)
        self.tare("compare", "last", "last", code=0)

    def test_a_missing_test_fails_only_if_asked(self):
        words = ["-E", "broke|skip|added_f", "--baseline", "baseline"]
        self.assertEqual(self.tare("run", *words, code=0).report["run"]["missing"], ["gone"])
        self.tare("compare", "baseline", "last", code=0)
        self.tare("compare", "baseline", "last", "--fail-on-missing", code=1)
        self.tare("run", *words, "--fail-on-missing", "--junit=r.xml", code=1)
        self.assertIn("gone is missing", self.read("r.xml"))
        self.tare("show", code=1)
        self.tare("run", "-R", "steady", "--baseline=baseline", "--fail-on-missing", code=0)

    def test_a_baseline_fails_only_what_is_worse(self):
        run = self.tare("run", "--baseline", "old.json", "--junit=r.xml", code=1)
        self.assertEqual(
            [name for name in run.tests if run.tests[name].get("change") == "broke"], BROKE
        )
        self.assertEqual((run.statuses["known"], run.tests["known"]["change"]), ("fail", "known"))
        self.assertRegex(run.out, r"Known failures, as in the baseline:\n  fail +known")
        red = ElementTree.parse(self.folder / "r.xml").findall(".//testcase[failure]")
        self.assertEqual([case.get("name") for case in red], BROKE)
        self.assertEqual(self.tare("show", code=1).out, run.out)
        self.tare(
            "run", "-R", "known|fixed|steady", "--baseline=baseline", "--stop-on-failure", code=0
        )
        self.refuses("run", "--baseline=basline", saying=r"did you mean baseline\?")


class Matching(Case):
    def report(self, name, *tests):
        self.write(name, json.dumps({"format": 1, "tests": tests}))

    def test_an_address_in_a_googletest_name_is_ignored(self):
        for name, address in ("a.json", "0x11"), ("b.json", "0x22"):
            ids = [f"S.T/{i}  # GetParam() = {address}" for i in range(2)]
            self.report(name, {"id": ids[0], "status": "fail"}, {"id": ids[1], "status": "pass"})
        report = self.tare("compare", "a.json", "b.json", "--fail-on-missing", code=0).report
        self.assertEqual((report["new"], len(report["known"])), ([], 1))

    def test_a_test_that_never_ran_is_no_known_failure(self):
        self.report("old.json", {"id": "t", "status": "not_run"})
        self.tree(add_test("t", "false"))
        self.tare("run", "--baseline=old.json", code=1)

    def test_what_never_ran_in_either_run_is_not_known_to_be_no_worse(self):
        self.tree(add_test("first", "false"), add_test("second", "true"))
        for _ in range(2):
            self.tare("run", "--stop-on-failure", code=1)
        self.assertEqual(self.tare("compare", "last~1", "last", code=1).report["broke"], ["second"])

    def test_a_merge_that_lacks_a_shard_is_not_known_to_be_no_worse(self):
        self.tree(*(add_test(f"t{i}", "true") for i in range(6)))
        self.tare("run", "--name=base", code=0)
        self.tare("run", "--shard=1/3", code=0)
        self.tare("run", "--shard=2/3", code=0)
        self.tare("show", "last~1", "last", "--json", "merged.json", code=2)
        self.assertIn("UNKNOWN", self.refuses("compare", "base", "merged.json", saying="3/3").out)

    def test_the_largest_changes_of_cost_are_marked_as_single_samples(self):
        def side(name, seconds, memory):
            costs = enumerate(zip(seconds, memory))
            self.report(
                name,
                *(dict(id=f"t{i}", status="pass", seconds=s, peak_memory=m) for i, (s, m) in costs),
            )

        side("a.json", [1] * 7 + [100], [10**8] * 8)
        side("b.json", [2, 9, 0.2, 4, 5, 3, 1.5, 105], [10**8] * 7 + [3 * 10**8])
        run = self.tare("compare", "a.json", "b.json", code=0)
        self.assertEqual(
            [row["id"] for row in run.report["seconds"]], ["t1", "t4", "t3", "t5", "t0"]
        )
        self.assertEqual(
            run.report["peak_memory"], [{"id": "t7", "old": 10**8, "new": 3 * 10**8}]
        )
        self.assertEqual(run.out.count("single samples"), 2)


class RerunFailed(Case):
    def test_it_runs_what_failed_last_with_its_fixtures(self):
        self.tree(
            add_test("setup", "true", FIXTURES_SETUP="f"),
            by_variable("user", FIXTURES_REQUIRED="f"),
            by_variable("alone"),
            by_variable("fine"),
            add_test("cleanup", "true", FIXTURES_CLEANUP="f"),
            at="build",
        )
        self.refuses("run", "build", "--rerun-failed", saying="holds no run")
        self.tare("run", "build", env={"user": "false", "alone": "false"}, code=1)
        self.assertEqual(self.listed("--rerun-failed"), ["setup", "user", "alone", "cleanup"])
        self.tare("run", self.tree(add_test("elsewhere", "true"), at="other"), code=0)
        run = self.tare("run", "build", "--rerun-failed", env={"alone": "false"}, code=1)
        self.assertEqual(list(run.tests), ["setup", "user", "alone", "cleanup"])
        self.assertEqual(self.tare("run", "--rerun-failed", code=0).statuses, {"alone": "pass"})
        self.refuses("run", "--rerun-failed", saying="no test that failed in the run")

    def test_a_header_suite_keeps_its_tool_and_its_listed_files(self):
        self.write("suite/a.misc", "//pass\n//\n")
        self.write("suite/odd.c", "//xfail:1\n//\n")
        self.write("list", "a.misc\nodd.c\n")
        self.tare("run", "suite", "--tool=true", "--from-file=list", code=1)
        for _ in range(2):
            self.assertEqual(self.tare("run", "--rerun-failed", code=1).statuses, {"odd.c": "fail"})
