"""`tare bench --metric instructions` and `--explain`, under the real valgrind."""

import json
import os
import shutil
from pathlib import Path

from harness import add_test
from slurm_cluster import OPEN_MPI, require_programs
from drivers.test_bench import COST, Bench, counts, prints

PROGRAMS = Path(__file__).resolve().parent.parent / "support/programs"
COUNT = "--metric", "instructions", "--counter", "valgrind"


class Counted(Bench):
    def setUp(self):
        super().setUp()
        self.work = str(self.folder / "work")
        self.call("cc", "-g", "-pthread", str(PROGRAMS / "work.c"), "-o", self.work)

    def works(self, name, *words, **properties):
        return add_test(name, self.work, *map(str, words), **properties)

    def stand_in(self):
        source = str(PROGRAMS / "counter_stand_in.c")
        self.call("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", "counter.so", "-ldl")
        options = self.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return {"LD_PRELOAD": str(self.folder / "counter.so"), "ASAN_OPTIONS": options}


class Valgrind(Counted):
    def test_threads_and_processes_are_each_counted_once(self):
        ways = "here", "thread", "fork", "exec"
        self.sides(*([self.works(how, how, n, 1000) for how in ways] for n in (1000, 2000)))
        run = self.bench("old", "new", *COUNT, "--max-pairs", "1", code=0)
        here = run.found["here"]
        for row in run.found.values():
            self.assertAlmostEqual(row["old"] / here["old"], 1, delta=0.03)
            self.assertAlmostEqual(row["ratio"], 1.5, delta=0.03)
        self.assertEqual(run.report["run"]["jobs"] > 1, len(os.sched_getaffinity(0)) > 1)

    def test_a_small_loss_settles_in_three_pairs_and_names_its_function(self):
        # No time limit is meant for a program that runs under valgrind.
        same = self.works("same", "here", 100, 100, TIMEOUT="0.2")
        self.sides(*([self.works("a", "here", n, 3000), same] for n in (1000, 1080)))
        words = "--threshold=1%", "--explain", "--markdown=0.md", "--html=r.html"
        run = self.bench("old", "new", *COUNT, *words, code=1)
        self.assertEqual(run.verdicts, {"a": "slower", "same": "same"})
        row = run.found["a"]
        self.assertEqual((row["pairs"], run.found["same"]["pairs"]), (3, 2))
        self.assertEqual((row["metric"], row["counter"]), ("instructions", "valgrind"))
        (function,) = row["functions"]
        self.assertEqual((function["name"], function["file"]), ("relax", f"{PROGRAMS}/work.c"))
        self.assertIn("left--", (PROGRAMS / "work.c").read_text().split("\n")[function["line"] - 1])
        self.assertAlmostEqual(function["new"] / function["old"], 1.08, places=3)
        self.assertNotIn("functions", run.found["same"])
        for text in run.out, self.read("0.md"):
            self.assertRegex(text, r"relax \(.*work.c:\d+\)`?: .* M instructions, \+8.0%")
        for text in run.out, self.read("0.md"), self.read("r.html"):
            self.assertIn("counted by valgrind. A count does not see caches", text)
        self.write("kept.json", json.dumps(run.report))
        for word in "last", "kept.json":
            self.tare("show", word, "--markdown=1.md", code=1)
            self.assertEqual(self.read("1.md"), self.read("0.md"))
        self.assertEqual([path.name for path in self.folder.glob(".tare/runs/*/*")], ["log.jsonl"])

    def test_ranks_are_counted_and_their_launcher_is_not(self):
        require_programs(self, "mpirun")
        self.use_loopback_only()
        ranks = add_test("ranks", "mpirun", "-np", "2", self.work, "here", "1000", "0")
        tests = [ranks, self.works("one", "here", 1000, 0)]
        self.sides(tests, tests)
        run = self.bench("old", "new", *COUNT, "--max-pairs", "1", code=0, env=OPEN_MPI)
        self.assertAlmostEqual(run.found["ranks"]["new"] / run.found["one"]["new"], 2, delta=0.05)

    def test_other_metrics_get_runs_of_their_own(self):
        plain = 'case "$LD_PRELOAD" in *vgpreload*) ;; *) ' + prints(5) + "; esac"
        self.sides([add_test("a", plain)], [add_test("a", plain)])
        rows = self.compare(*COUNT, code=0).report["comparisons"]
        found = {row["metric"]: (row["verdict"], row["pairs"]) for row in rows}
        self.assertEqual(found, {"cost": ("same", 9), "instructions": ("same", 2)})

    def test_a_loss_by_another_metric_is_profiled_once(self):
        def side(cost, steps):
            work = f"{self.work} here {steps} 100; "
            crash = 'case "$LD_PRELOAD" in *vgpreload*) exit 3; esac; '
            return [
                add_test("busy", work + prints(cost)),
                add_test("idle", prints(cost)),
                add_test("odd", crash + prints(cost)),
            ]

        self.sides(side(1, 100), side(2, 900))
        run = self.compare("--explain", code=1)
        self.assertEqual(set(run.verdicts.values()), {"slower"})
        self.assertEqual(run.found["busy"]["functions"][0]["name"], "relax")
        self.assertIn("look also at caches", run.found["idle"]["notes"][0])
        self.assertRegex(run.found["odd"]["notes"][0], "not profiled: .* under valgrind")

    def test_a_count_that_is_cut_short_or_absent_is_no_pass(self):
        for text, saying in ("totals: 12", "it is cut short"), ("", "no process left a count"):
            self.write(
                "bin/valgrind",
                "#!/bin/sh\nfor word; do case $word in --callgrind-out-file=*)\n"
                f"printf '{text}' > ${{word#*=}}; esac; done\n",
                executable=True,
            )
            path = {"PATH": f"{self.folder}/bin:{self.env['PATH']}"}
            run = self.bench("--commands", "true", "true", *COUNT, code=1, env=path)
            self.assertIn(saying, run.tests["command"]["reason"])


class Hardware(Counted):
    def test_children_are_counted_and_the_program_ends_as_it_would(self):
        def side(doublings):
            fill = f"awk 'BEGIN {{ s = 1; for (i = 0; i < {doublings}; i++) s = s s }}'; "
            return [add_test("a", counts("a") + fill + "exit 3", WILL_FAIL="ON")]

        env = self.stand_in()
        self.sides(side(1), side(22))
        words = "old", "new", "--metric", "instructions", "--counter", "hardware"
        words += "--threshold", "20%"
        run = self.bench(*words, code=None, env=env)
        if "is forbidden" in run.err:
            self.skipTest("perf_event_open is forbidden here")
        self.assertEqual((run.code, run.verdicts), (1, {"a": "slower"}))
        self.assertIn("counted by the hardware's counters", run.out)
        self.tree(add_test("a", "kill -SEGV $$"), at="new")
        self.assertIn("SIGSEGV", self.bench(*words, code=1, env=env).tests["a"]["reason"])

    def test_with_neither_counters_nor_valgrind_it_says_so(self):
        env = self.stand_in()
        words = "bench", "--commands", shutil.which("true"), shutil.which("true")
        for counter, saying in ("none", "no hardware counter"), ("forbidden", "paranoid"):
            bare = dict(env, COUNTER=counter, PATH="/nowhere")
            self.refuses(*words, *COUNT[:2], saying=f"{saying}.*package valgrind", env=bare)
        self.refuses(*words, "--explain", saying="--explain: .*valgrind", env=bare)
        self.refuses(*words, *COUNT[:3], "hardware", saying="--counter: .*paranoid", env=bare)
        self.refuses(*words, *COUNT[:3], "perf", saying="not hardware or valgrind")
        self.refuses(*words, *COST, "--count-jobs=2", saying="is for --metric instructions")
