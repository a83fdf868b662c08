"""`tare show --drift`, history by setup, and measurements that moved."""

import json
import random

from harness import Case, add_test

PRINTS = """echo '<CTestMeasurement name="GFLOPS" type="numeric/double">'$RATE'</CTestMeasurement>'
"""


class Drift(Case):
    def store(self, runs, seconds, first=0, rate=None, unit="MB/s", **start):
        """Writes the logs of runs in which each test takes `seconds(name, number)`, with noise."""
        noise = random.Random(first)
        for number in range(first, first + runs):
            run = f"20260101-000000-{number:06}"
            head = dict(format=1, event="start", id=run, suites=["/srv/build"], host="a")
            lines = [{**head, "commit": f"{number:08x}" * 5, "dirty": False, **start}]
            lines.append(dict(event="plan", suite="build", tests=["steady", "steps", "creeps"]))
            for name in lines[1]["tests"]:
                time = seconds(name, number) * noise.gauss(1, 0.01)
                lines.append(dict(event="result", id=name, status="pass", seconds=time, attempts=1))
            if rate:
                value = dict(name="rate", type="numeric/double", value=str(rate(number)))
                lines[2]["measurements"] = [{**value, "better": "higher", "unit": unit}]
            lines.append(dict(event="end", seconds=1, complete=True))
            self.write(f".tare/runs/{run}/log.jsonl", "".join(json.dumps(x) + "\n" for x in lines))

    def test_a_step_and_a_creep_come_with_their_commits(self):
        def seconds(name, run):
            return {"steps": 1.3 if run >= 40 else 1, "creeps": 1.008**run}.get(name, 1)

        self.store(50, seconds)
        run = self.tare("show", "--drift", code=0)
        creep, step = run.report["drift"]
        self.assertEqual((creep["id"], creep["shape"]), ("creeps", "creep"))
        self.assertAlmostEqual(creep["ratio"], 1.48, delta=0.06)
        self.assertEqual((step["id"], step["shape"], step["metric"]), ("steps", "step", "seconds"))
        self.assertAlmostEqual(step["ratio"], 1.3, delta=0.02)
        self.assertEqual(step["since"], "20260101-000000-000040")
        self.assertIn("in the commits 00000027..00000028", run.out)

    def test_a_printed_rate_drifts_only_in_its_bad_direction(self):
        self.store(40, lambda *_: 1, rate=lambda run: 800 if run < 20 else 900)
        self.assertEqual(self.tare("show", "--drift", code=0).report["drift"], [])
        self.store(20, lambda *_: 1, first=40, rate=lambda run: 450)
        (found,) = self.tare("show", "--drift", code=0).report["drift"]
        self.assertEqual((found["metric"], found["since"][-2:]), ("rate", "40"))
        self.assertLess(found["ratio"], 0.6)

    def test_another_unit_is_no_drift(self):
        self.store(20, lambda *_: 1, rate=lambda _: 9000)
        self.store(20, lambda *_: 1, first=20, rate=lambda _: 9, unit="GB/s")
        self.assertEqual(self.tare("show", "--drift", code=0).report["drift"], [])

    def test_another_machine_suite_or_build_is_no_drift(self):
        self.store(20, lambda *_: 1)
        others = dict(host="b", suites=["/srv/other"], build_type="Debug", checker="valgrind")
        for number, (key, value) in enumerate(others.items(), 1):
            self.store(20, lambda *_: 1 + number, first=20 * number, **{key: value})
        report = self.tare("show", "--drift", code=0).report
        self.assertEqual((report["drift"], report["series"], report["short_series"]), ([], 15, 0))
        slowest = self.tare("show", "--slowest", "1", code=0).report["tests"][0]
        self.assertAlmostEqual(slowest["seconds"], 5, delta=0.1)

    def test_too_few_runs_are_not_called_steady(self):
        self.store(6, lambda _, run: 1 + run)
        run = self.tare("show", "--drift", code=0)
        self.assertEqual((run.report["drift"], run.report["short_series"]), ([], 3))
        self.assertRegex(run.out, r"^Too short to judge: 3 series")

    def test_an_empty_store_is_an_error(self):
        self.refuses("show", "--drift", saying="holds no run")


class Setups(Case):
    def test_history_keeps_the_build_types_of_one_tree_apart(self):
        self.tree(add_test("solve", "true"))
        ids = []
        for kind in "Debug", "Release", "Debug", "Release":
            self.write("CMakeCache.txt", f"CMAKE_BUILD_TYPE:STRING={kind}\n")
            ids.append(self.tare("run", code=0).report["run"]["id"])
        history = self.tare("show", "--test", "solve", code=0).report["history"]
        self.assertEqual([row["run"] for row in history], [ids[3], ids[1]])
        self.tare("show", "--html", "r.html", code=0)
        self.assertEqual([run in self.read("r.html") for run in ids], [False, True, False, True])


class Moved(Case):
    def test_compare_and_a_baseline_name_what_moved(self):
        self.tree(add_test("gemm", PRINTS))
        self.tare("run", "--name=old", env={"RATE": "840"}, code=0)
        self.assertNotIn("GFLOPS", self.tare("run", "--baseline=old", env={"RATE": "830"}).out)
        run = self.tare("run", "--baseline=old", env={"RATE": "420"}, code=0)
        self.assertEqual(run.tests["gemm"]["measurements"][0]["baseline"], "840")
        compared = self.tare("compare", "old", "last", code=0)
        for text in run.out, compared.out, self.tare("show", code=0).out:
            self.assertIn("gemm: GFLOPS: 840 -> 420", text)
        (moved,) = compared.report["measurements"]
        self.assertEqual((moved["id"], moved["baseline"], moved["value"]), ("gemm", "840", "420"))
        self.assertEqual(self.tare("compare", "last", "last").report["measurements"], [])
        run = self.tare("run", "--baseline=old", env={"RATE": "nan"}, code=0)
        self.assertIn("gemm: GFLOPS: 840 -> nan", run.out)
