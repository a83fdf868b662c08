"""What makes `tare bench` red or green, beside its verdicts."""

import json
import xml.etree.ElementTree as ElementTree

from harness import add_test
from drivers.test_bench import COST, Bench, costs, counts, prints


class Gate(Bench):
    def marks(self, name="r.xml"):
        cases = ElementTree.parse(self.folder / name).iter("testcase")
        return {
            case.get("name"): [
                mark.tag for mark in case if mark.tag in ("failure", "error", "skipped")
            ]
            for case in cases
        }

    def budgeted(self, side, value):
        self.write(f"{side}/first", counts("a") + prints("$((n == 4 ? 9 : 1))", "stray"))
        self.write(f"{side}/second", prints(value))
        steps = 'When I run `sh first`\nThen I expect "stray" to be less than 5\n'
        self.write(f"{side}/a.feature", f"Feature: F\nScenario: S\n{steps}When I run `sh second`\n")

    def test_a_missed_budget_is_named_and_decides_nothing(self):
        for value, code, verdict in (1, 0, "same"), (10, 1, "slower"):
            self.budgeted("old", 1)
            self.budgeted("new", value)
            for side in "old", "new":
                self.write(f"{side}/a.n", "")
            run = self.compare(code=code)
            self.assertEqual(list(run.verdicts.values()), [verdict])
            for side in "OLD", "NEW":
                self.assertRegex(run.out, f'{side} missed a budget.*"stray" is 9')

    def test_only_a_possible_loss_is_inconclusive_to_the_job(self):
        low, high = costs("low", "$((90 + n % 2 * 11))"), costs("high", "$((99 + n % 2 * 11))")
        self.sides([costs("low", 100), costs("high", 100)], [low, high])
        words = "--max-pairs", "30", "--junit", "r.xml"
        self.compare(*words, "--inconclusive-exit=3", code=3)
        self.assertEqual(self.marks(), {"low": [], "high": ["failure"]})
        self.compare(*words, code=0)
        self.assertEqual(self.marks(), {"low": [], "high": ["skipped"]})
        run = self.compare(*words, "--inconclusive-exit=3", "-R", "low", code=0)
        self.assertEqual(run.verdicts, {"low": "inconclusive"})
        run = self.bench("old", "new", "--metric=cost:higher", *words, "-R", "low", code=0)
        self.assertEqual(self.marks(), {"low": ["skipped"]})

    def test_a_test_that_looks_slower_outlasts_the_time(self):
        stray = costs("stray", "$((n == 2 ? 30 : 1))")
        self.sides(
            [costs(name, 1) for name in ("a", "stray", "same")],
            [costs("a", 30), stray, costs("same", 1)],
        )
        run = self.compare("--max-time", "0.000001", code=1)
        self.assertEqual(run.verdicts["a"], "slower")
        self.assertEqual([run.found[name]["pairs"] for name in ("stray", "same")], [2, 1])
        self.assertIn("a: it looked slower", run.out)

    def test_a_changed_command_is_pointed_out_and_a_changed_place_is_not(self):
        def side(name, cells, threads):
            script = self.folder / name / "solve"
            self.write(f"{name}/solve", f"#!/bin/sh\n{prints(1)}\n", executable=True)
            return [
                add_test("moved", str(script), f"--in={script.parent}", f"/{name}/data/mesh"),
                add_test("cells", str(script), "--cells", cells),
                add_test("threads", str(script), ENVIRONMENT=f"THREADS={threads}"),
            ]

        self.sides(side("old", "4096", "secret1"), side("new", "512", "secret2"))
        run = self.compare("--markdown=m.md", code=0)
        self.assertNotIn("notes", run.found["moved"])
        for text in run.out, self.read("m.md"):
            self.assertRegex(text, "OLD has `./solve --cells 4096`, and NEW `./solve --cells 512`")
            self.assertIn("environment has changed: THREADS", text)
            self.assertNotIn("secret", text)

    def test_fail_on_missing(self):
        self.sides([costs("a", 1), costs("gone", 1)], [costs("a", 1)])
        self.compare(code=0)
        run = self.compare("--fail-on-missing", "--junit=r.xml", code=1)
        self.assertIn("1 missing in NEW", run.out)
        self.assertIn(["error"], self.marks().values())
        self.write("kept.json", json.dumps(run.report))
        for word in "last", "kept.json":
            self.tare("show", word, code=1)
        self.bench("new", "old", *COST, "--fail-on-missing", code=0)
        for gone in costs("gone", 1, DISABLED="ON"), add_test(
            "gone", "exit 7", SKIP_RETURN_CODE="7"
        ):
            self.tree(costs("a", 1), gone, at="new")
            self.compare(code=0)
            run = self.compare("--fail-on-missing", code=1)
            self.assertIn("NEW skips it", run.tests["gone"]["reason"])

    def test_cpu_time_is_suggested_where_only_it_has_settled(self):
        # NEW works far more, and OLD waits in every other run for longer than that takes.
        work = "i=0; while [ $i -lt 10000 ]; do i=$((i + 1)); done"
        waits = "if [ -e odd ]; then rm odd; sleep 0.5; else : > odd; fi"
        self.sides([add_test("a", waits)], [add_test("a", work)])
        run = self.bench("old", "new", "--metric=time", "--max-pairs=12", code=None)
        if run.verdicts["a"] != "inconclusive":
            self.skipTest("the machine is so busy that the wait does not show")
        self.assertRegex(run.out, r"CPU time has settled \(slower.*--metric cpu")
