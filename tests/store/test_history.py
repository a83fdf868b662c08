"""Stored runs: listing, replaying, merging, and questions across them."""

import json
import shutil
import xml.etree.ElementTree as ElementTree

from harness import ROOT, Case, add_test, by_variable
from report.test_reports import EVERY_STATUS


class Runs(Case):
    def test_a_run_records_where_it_came_from(self):
        self.tree(add_test("t", "true"))
        commit = self.commit("CTestTestfile.cmake")
        run = self.tare("run", "--name", "first one", "-R", "t", code=0).report["run"]
        expected = dict(name="first one", commit=commit, branch="trunk", dirty=False)
        self.assertEqual({key: run[key] for key in expected}, expected)
        self.assertEqual(run["command"][-4:], ["--name", "first one", "-R", "t"])
        self.tree(add_test("t", "true "))
        self.call("git", "checkout", "-q", "--detach")
        run = self.tare("run", code=0).report["run"]
        self.assertEqual((run["dirty"], "branch" in run), (True, False))
        self.assertRegex(
            self.tare("runs").out, rf"passed .* {commit[:8]}\+ +1 pass\n.*name: first one"
        )

    def test_a_run_is_found_by_id_name_or_age(self):
        self.tree(add_test("t", "true"))
        ids = [
            self.tare("run", *name).report["run"]["id"] for name in (["--name=a"], ["--name=a"], [])
        ]
        for word, index in ("last", 2), ("last~2", 0), ("a", 1), (ids[0], 0), ("report2.json", 1):
            self.assertEqual(self.tare("show", word, code=0).report["run"]["id"], ids[index])
        self.assertEqual([run["id"] for run in self.tare("runs").report["runs"]], ids[::-1])
        self.refuses("show", "last~3", saying="no run last~3: .* holds 3 runs")
        self.refuses("show", "nonesuch", saying="no file nonesuch, and no run")
        for name in "last", "a/b", ids[0]:
            self.refuses("run", "--name", name, saying="choose another name")

    def test_pruning_keeps_the_newest_the_named_and_the_running(self):
        self.tree(add_test("t", 'seq 9999; test -z "$WAIT" || { echo $$ > pid; exec sleep 600; }'))
        running = self.start("run", env={"WAIT": "1"})
        self.pid_in("pid")
        names = [], ["--name=old"], [], [], []
        ids = [self.tare("run", *name, code=0).report["run"]["id"] for name in names]
        self.assertIn("Deleted 2 runs, and kept 4", self.tare("runs", "--prune", "2", code=0).out)
        runs = self.tare("runs").report["runs"]
        self.assertEqual([run["id"] for run in runs[:3]], [ids[4], ids[3], ids[1]])
        self.assertEqual(runs[3]["state"], "running")
        self.assertEqual(len(list((self.folder / ".tare/runs").iterdir())), 4)
        running.kill()
        running.wait()
        self.assertEqual(self.tare("runs").report["runs"][3]["state"], "incomplete")


class Replays(Case):
    def test_a_replay_equals_the_live_run(self):
        self.write("noise", b"\0 \xff \x1b[2J ]]>" * 3000)
        self.write("CTestCustom.cmake", 'set(CTEST_CUSTOM_PRE_TEST "echo hello")')
        odd = add_test("odd \udcff\n", "cat noise; sleep 600 &", PASS_REGULAR_EXPRESSION="\udcfe")
        self.tree(*EVERY_STATUS, odd, add_test("signal", "kill -40 $$"))
        for options in [], ["-v"], ["-q"]:
            (self.folder / "seen").unlink(missing_ok=True)
            live = self.tare("run", "--retries=1", "-j3", "--junit=live.xml", *options, code=1)
            source = f"report{self.reports}.json"
            for words in [], [source]:
                again = self.tare("show", *words, "--junit=again.xml", *options, code=1)
                self.assertEqual(self.read(f"report{self.reports}.json"), self.read(source))
                self.assertEqual(self.read("again.xml"), self.read("live.xml"))
                if not words:
                    self.assertEqual(again.out, live.out)

    def test_a_report_as_people_save_it_and_with_only_the_fixed_members(self):
        tests = [{"id": "größe", "status": "fail", "reason": "why"}, {"id": "b", "status": "pass"}]
        text = json.dumps({"format": 1, "tests": tests}, indent=2, ensure_ascii=False)
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            self.write("r.json", text.replace("\n", "\r\n").encode(encoding))
            run = self.tare("show", "r.json", "--junit=r.xml", code=1)
            self.assertEqual(run.statuses, {"größe": "fail", "b": "pass"})
            self.assertNotIn("seconds", run.tests["b"])

    def test_a_bad_report_is_refused_with_its_place(self):
        for text, saying in (
            ('{"format": 1,\n"tests": [', "r.json:2: not a JSON report"),
            ("", "r.json:1: not a JSON report"),
            ('{"format": 2, "tests": []}', "has format 2.*use a newer tare"),
            ('{"tests": []}', '"format" must be given'),
            ('{"format": 1, "tests": [{"id": "a"}]}', r'tests\[0\]: "status" must be'),
            ('{"format": 1, "tests": [{"id": "a", "status": "pass", "seconds": "1"}]}', "seconds"),
            ("[" * 100_000, "not a JSON report"),
        ):
            self.write("r.json", text)
            self.refuses("show", "r.json", saying=saying)

    def test_the_sample_of_format_1_opens_whole(self):
        shutil.copytree(ROOT / "tests/samples/format-1", self.folder / ".tare")
        run = self.tare("show", "sample", code=1)
        self.assertEqual(
            {name: (test["status"], test["attempts"]) for name, test in run.tests.items()},
            {
                "setup": ("pass", 2),
                "passes": ("pass", 1),
                "flaky": ("flaky", 2),
                "fails": ("fail", 2),
                "skips": ("skip", 0),
                "interrupted": ("pass", 2),
                "cleanup": ("pass", 2),
            },
        )
        self.assertTrue(run.report["run"]["complete"])
        self.assertEqual(run.tests["fails"]["exit_code"], 3)
        self.assertRegex(self.tare("show", "--test", "fails", code=0).out, r"\| 1\n(?s:.*)\| 300\n")

    def test_the_samples_of_a_build_and_a_bench_keep_every_member(self):
        shutil.copytree(ROOT / "tests/samples/format-1", self.folder / ".tare")
        logs = {log[0]["name"]: log for log in self.logs()}
        for name, code in ("sample-ci", 0), ("sample-bench", 1):
            report = self.tare("show", name, "--html=r.html", "--junit=r.xml", code=code).report
            folder = self.folder / ".tare/runs" / report["run"]["id"]
            report = json.loads(json.dumps(report).replace(f"{folder}/", ""))
            report["planned"] = [report["run"]]
            lists = dict(
                result="tests", stage="stages", comparison="comparisons", planned="planned"
            )
            for event, member in lists.items():
                stored = [line for line in logs[name] if line["event"] == event]
                self.assertEqual(len(report.get(member, [])), len(stored))
                for line, shown in zip(stored, report.get(member, [])):
                    self.assertEqual({key: shown.get(key, event) for key in line}, line)


class Shards(Case):
    def setUp(self):
        super().setUp()
        self.tree(*(add_test(f"t{i}", f"test {i} != $BAD") for i in range(8)))
        self.env["BAD"] = "none"
        for k in 1, 2, 3:
            self.tare("run", f"--shard={k}/3", "--json", f"{k}.json", code=0)

    def test_they_merge_into_one_report(self):
        run = self.tare("show", "3.json", "last~2", "2.json", "--junit=r.xml", code=0)
        self.assertEqual(
            (run.report["summary"], run.report["run"]["complete"]), ({"pass": 8}, True)
        )
        self.assertEqual(len(ElementTree.parse(self.folder / "r.xml").findall(".//testcase")), 8)

    def test_a_lone_one_is_not_all_of_them(self):
        self.tare("show", "1.json", code=0)
        self.refuses("show", "--all-shards", "1.json", saying="shards 2/3 to 3/3 are missing")
        self.tare("show", "--all-shards", "1.json", "2.json", "3.json", code=0)
        self.tare("run", code=0)
        self.tare("show", "--all-shards", code=0)

    def test_a_missing_one_is_not_green(self):
        run = self.refuses(
            "show", "1.json", "3.json", "--junit=r.xml", saying="shard 2/3 is missing"
        )
        self.assertFalse(run.report["run"]["complete"])
        self.assertIn("shard 2/3 is missing", self.read("r.xml"))

    def test_of_a_doubled_one_the_failure_is_kept(self):
        self.tare("run", "--shard=1/3", env={"BAD": "0"}, code=1)
        for twins in ("1.json", "last"), ("last", "1.json"):
            run = self.refuses("show", *twins, "2.json", "3.json", saying="shard 1/3 is doubled")
            self.assertEqual(run.report["summary"], {"pass": 7, "fail": 1})

    def test_one_of_another_selection_is_named(self):
        for words in ["--shard=3/3", "-E", "t7"], ["--shard=3/4"]:
            self.tare("run", *words, code=0)
            self.refuses("show", "1.json", "2.json", "last", saying="not shards of one selection")


class Questions(Case):
    def ask(self, *words):
        return self.tare("show", *words, code=0)

    def test_one_tests_output_attempts_and_history(self):
        script = "seq 20000; echo >> count; sleep 0.$(wc -l < count); test $(wc -l < count) != 3"
        self.tree(add_test("t", script), add_test("other", "true"))
        for _ in range(3):
            self.tare("run", "--retries=1", code=0)
        self.tare("run", "-R", "other", code=0)
        run = self.ask("--test", "t")
        self.assertEqual((run.out.count("| 1\n"), run.out.count("| 20000\n")), (2, 2))
        self.assertRegex(run.out, r"retry .*\(attempt 1\)(?s:.*)flaky(?s:.*)time  [▁-█]{3} ")
        self.assertEqual(
            [row["status"] for row in run.report["history"]], ["flaky", "pass", "pass"]
        )
        self.assertEqual(self.ask("last~2", "--test", "t").statuses, {"t": "pass"})
        self.refuses("show", "--test", "othre", saying=r"did you mean other\?")

    def test_the_slowest_across_runs(self):
        seconds = {"quick": 0.1, "slow": 0.6, "a": 0.3}
        self.tree(*(add_test(name, "true") for name in seconds))
        self.tare("run", "-j3", code=0)
        self.tare("run", "-E", "slow", code=0)
        # On a busy machine any test may be the slowest, so the stored times are chosen here.
        for path, records in zip(sorted(self.folder.glob(".tare/runs/*/log.jsonl")), self.logs()):
            for record in records:
                if record.get("id") in seconds:
                    record["seconds"] = seconds[record["id"]]
            path.write_text("".join(json.dumps(record) + "\n" for record in records))
        tests = self.ask("--slowest", "2").tests
        self.assertEqual(
            [(name, test["runs"]) for name, test in tests.items()], [("slow", 1), ("a", 2)]
        )

    def test_flaky_is_a_change_of_verdict_on_one_clean_commit(self):
        names = "coin", "regressed", "edited", "steady"
        self.tree(*map(by_variable, names), add_test("retried", "rm seen || ! touch seen"))
        self.commit("CTestTestfile.cmake")
        self.tare("run", "-E", "retried")
        self.tare("run", "-E", "retried", env={"coin": "false"})
        self.assertEqual(list(self.ask("--flaky").tests), ["coin"])
        self.commit(self.write("source", "1"))
        self.tare("run", "--retries=1", env={"regressed": "false"})
        self.write("source", "2")
        self.tare("run", "-R", "edited", env={"edited": "false"})
        run = self.ask("--flaky")
        counts = {name: (test["passed"], test["failed"]) for name, test in run.tests.items()}
        self.assertEqual(counts, {"coin": (1, 1), "retried": (1, 1)})
        self.assertIn("1 of 4 runs had no commit, or changes", run.err)
        self.tare("runs", "--prune=3", code=0)
        self.assertEqual(list(self.ask("--flaky").tests), ["retried"])

    def test_a_damaged_or_deleted_index_is_rebuilt(self):
        self.tree(*(add_test(f"test{i}", "true") for i in range(200)))
        self.tare("run", "-j2", code=0)
        expected = self.ask("--slowest=200").tests
        index = self.folder / ".tare/cache/index.sqlite"
        whole = index.read_bytes()
        for content in b"", b"junk" * 999, whole[:5000], whole.replace(b"test1", b"tost1"), None:
            index.unlink() if content is None else index.write_bytes(content)
            self.assertEqual(self.ask("--slowest=200").tests, expected)
            self.assertIn(b"test199", index.read_bytes())
        shutil.rmtree(index.parent)
        self.write(".tare/cache", "no folder can be made here")
        self.assertEqual(self.ask("--slowest=200").tests, expected)
