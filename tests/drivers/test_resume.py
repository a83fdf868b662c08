"""Nothing is lost: kills, full disks, damaged logs, and --resume."""

import os
import random
import re
import resource
import signal
import time

from harness import SANITIZED, Case, add_test
from process.test_unruly import limit

# Hangs until the file "go" exists.
GATE = "test -e go || { echo $$ > pid; exec sleep 600; }"


class Resume(Case):
    def cut_short(self, number, *words):
        process = self.start("run", *words)
        self.pid_in("pid")
        process.send_signal(number)
        self.finish(process)
        (self.folder / "pid").unlink()

    def check_covers_the_whole_run(self, number):
        self.tree(
            add_test("fails", "echo fails >> ../ran; false"),
            add_test(
                "setup", "echo setup >> ../ran; sleep 600 & echo $! > server", FIXTURES_SETUP="f"
            ),
            add_test("first", "echo first >> ../ran", FIXTURES_REQUIRED="f"),
            add_test(
                "hangs", f"kill -0 $(cat server) && cd .. && {{ {GATE}; }}", FIXTURES_REQUIRED="f"
            ),
            add_test("cleanup", "kill $(cat server)", FIXTURES_CLEANUP="f"),
            add_test("unselected", "false"),
            at="build",
        )
        self.cut_short(number, "build", "-E", "unselected", "--name=mine")
        self.assertFalse(self.tare("show", code=1).report["run"]["complete"])
        self.cut_short(number, "--resume")
        self.write("go", "")
        self.assertEqual(self.listed("--resume"), ["setup", "hangs", "cleanup"])
        run = self.tare("run", "build", "--resume", "--junit=live.xml", code=1)
        self.assertEqual(run.report["summary"], {"pass": 4, "fail": 1})
        self.assertEqual((run.report["run"]["complete"], run.report["run"]["name"]), (True, "mine"))
        self.assertEqual(self.read("ran").split(), ["fails", "setup", "first", "setup", "setup"])
        again = self.tare("show", "--junit=again.xml", code=1)
        self.assertEqual((again.report, again.out), (run.report, run.out))
        self.assertEqual(self.read("again.xml"), self.read("live.xml"))
        self.assertEqual(len(self.logs()), 1)

    def test_after_an_interrupt(self):
        self.check_covers_the_whole_run(signal.SIGINT)

    def test_after_a_kill(self):
        self.check_covers_the_whole_run(signal.SIGKILL)

    def test_no_failure_is_forgotten_when_a_test_runs_again(self):
        self.tree(
            add_test(
                "retried", f"test -e tried || ! touch tried && {{ {GATE}; }}", FIXTURES_REQUIRED="f"
            ),
            add_test("cleanup", "test -e go", FIXTURES_CLEANUP="f"),
        )
        self.cut_short(signal.SIGTERM, "--retries=1")
        self.write("go", "")
        run = self.tare("run", "--resume", code=1)
        self.assertEqual(run.statuses, {"retried": "flaky", "cleanup": "fail"})
        self.assertIn("before the run was resumed", run.tests["cleanup"]["reason"])

    def test_the_baseline_stays_the_same_run(self):
        self.tree(add_test("gate", GATE), add_test("known", "false"))
        self.tare("run", "-R", "known", code=1)
        self.cut_short(signal.SIGKILL, "--baseline", "last")
        self.write("go", "")
        self.assertEqual(self.tare("run", "--resume", code=0).tests["known"]["change"], "known")

    def test_each_shard_resumes_its_own_run(self):
        self.tree(add_test("a", GATE), add_test("b", GATE))
        for shard in "1/2", "2/2":
            self.cut_short(signal.SIGKILL, ".", "--shard", shard)
        self.write("go", "")
        for shard, name in ("1/2", "a"), ("2/2", "b"):
            run = self.tare("run", ".", "--shard", shard, "--resume", code=0)
            self.assertEqual(run.statuses, {name: "pass"})
        self.assertEqual(len(self.logs()), 2)

    def test_with_nothing_to_resume_the_tests_really_run(self):
        self.tree(add_test("t", "test ! -e broken"), at="build")
        self.assertIn("no run to resume", self.tare("run", "build", "--resume", code=0).err)
        self.write("build/broken", "")
        self.assertIn("is complete; starting anew", self.tare("run", "--resume", code=1).err)

    def test_it_is_not_judged_otherwise_or_less_than_it_was_asked(self):
        self.tree(add_test("gate", GATE))
        self.write("go", "")
        self.tare("run", "--name=good", code=0)
        self.assertNotIn("name", self.tare("run", "--resume", code=0).report["run"])
        (self.folder / "go").unlink()
        self.cut_short(signal.SIGKILL, "--baseline=last")
        for word in "--baseline=good", "--fail-on-missing", "--name=other":
            self.refuses("run", "--resume", word, saying=f"had .*, and this one has {word};")
        self.tree(add_test("gate", GATE), add_test("new", "false"))
        self.refuses("run", "--resume", saying="has tests that the run")
        self.tree(add_test("gate", "true"))
        self.tare("runs", "--prune=1", code=0)
        self.tare("run", "--resume", "--baseline=last", code=0)

    def test_a_job_can_always_pass_it(self):
        self.commit(self.tree(add_test("a", "false"), add_test("b", "true"), at="t"))
        self.tare("run", "t", "--resume", "--stop-on-failure", code=1)
        self.commit(self.tree(add_test("a", "true"), add_test("b", "true"), at="t"))
        self.write(".tare/runs/29990101-000000-000000/log.jsonl", "")
        self.tare("run", "t", "--resume", "--stop-on-failure", code=0)

    def test_an_edit_before_it_makes_the_run_dirty(self):
        self.commit(self.tree(add_test("gate", GATE)) / "CTestTestfile.cmake")
        self.cut_short(signal.SIGKILL)
        self.tree(add_test("gate", "true"))
        self.assertTrue(self.tare("run", "--resume", code=0).report["run"]["dirty"])
        self.assertTrue(self.tare("show", code=0).report["run"]["dirty"])
        self.assertTrue(self.tare("runs", code=0).report["runs"][0]["dirty"])

    def test_what_cannot_be_resumed_is_refused(self):
        self.tree(add_test("gate", GATE), add_test("other", "true"))
        self.commit(self.write("source", "1"))
        process = self.start("run")
        self.pid_in("pid")
        self.refuses("run", "--resume", saying="is still going")
        process.kill()
        self.finish(process)
        store = ["--state-dir", self.folder / ".tare"]
        self.refuses("run", "--resume", *store, cwd="/", saying="was started in .*go there first")
        self.commit(self.write("source", "2"))
        self.refuses("run", "--resume", saying="is of commit .* and this is")
        self.tree(add_test("gate", GATE))
        self.refuses("run", "--resume", saying="has a test other, and the suite no longer does")


class NothingLost(Case):
    def test_killed_at_200_random_moments(self):
        generator = random.Random(5)
        names = [f"t{i}" for i in range(24)]
        # A failure is printed at once, so most results are.
        self.tree(*(add_test(name, f"echo {name}; exit {i % 3}") for i, name in enumerate(names)))
        expected = {name: "fail" if i % 3 else "pass" for i, name in enumerate(names)}
        start = time.monotonic()
        self.tare("run", "-j2", code=1)
        length = time.monotonic() - start
        for kill in range(40 if SANITIZED else 200):
            words = [".", "-j2", "--state-dir", f"store{kill}"]
            process = self.start("run", *words)
            time.sleep(generator.uniform(0, length))
            process.kill()
            printed = re.findall(r"(?m)^(pass|FAIL) .* (t\d+)", self.finish(process).out)
            stored = self.tare("show", *words[2:])
            for status, name in printed:
                self.assertEqual(stored.statuses[name], status.lower())
            run = self.tare("run", *words, "--resume", code=1)
            self.assertEqual((run.statuses, run.report["run"]["complete"]), (expected, True))
            if stored.report and not stored.report["run"]["complete"]:
                kept = {name: test for name, test in stored.tests.items() if "seconds" in test}
                self.assertEqual({name: run.tests[name] for name in kept}, kept)

    def test_a_log_cut_at_any_byte_can_be_resumed(self):
        self.tree(add_test("a", "false"), add_test("b", "true"))
        self.tare("run", code=1)
        (log,) = self.folder.glob(".tare/runs/*/log.jsonl")
        whole = log.read_bytes()
        ends = [match.end() for match in re.finditer(b"\n", whole)]
        for cut in [end + step for end in ends[1:-1] for step in (-1, 0, 1, 20)]:
            log.write_bytes(whole[:cut])
            self.assertEqual(self.tare("show", code=1).err, "")
            self.assertEqual(
                self.tare("run", "--resume", code=1).statuses, {"a": "fail", "b": "pass"}
            )
            self.assertEqual(self.logs()[0][-1]["event"], "end")

    def check_full_disk(self, store, **options):
        self.tree(add_test("t", "true"), at="small")
        self.tree(*(add_test(f"t{i}", "seq 150") for i in range(200)), at="large")
        older = self.tare("run", "small", "--state-dir", store, code=0).report
        words = ["run", "large", "--state-dir", store]
        saying = "cannot write the run's log .*(No space left|too large)"
        self.refuses(*words, report=False, saying=saying, **options)
        self.assertEqual(self.tare("show", "last~1", "--state-dir", store, code=0).report, older)
        self.assertFalse(self.tare("show", "--state-dir", store, code=1).report["run"]["complete"])
        return words

    def test_a_limit_on_file_size(self):
        words = self.check_full_disk("store", preexec_fn=limit(resource.RLIMIT_FSIZE, 30_000))
        self.assertEqual(self.tare(*words, "--resume", code=0).report["summary"], {"pass": 200})

    def test_a_full_disk(self):
        (self.folder / "disk").mkdir()
        if self.call(
            "mount", "-t", "tmpfs", "-o", "size=64k", "none", "disk", check=False
        ).returncode:
            self.skipTest("a small file system cannot be mounted here")
        self.addCleanup(self.call, "umount", "--lazy", "disk")
        words = self.check_full_disk("disk/store")
        self.refuses(*words, report=False, saying="No space left")
        self.assertEqual(len(os.listdir(self.folder / "disk/store/runs")), 2)
        self.tare("show", "--slowest=1", *words[2:], code=0)
        self.call("mount", "-o", "remount,size=4m", "disk")
        self.assertEqual(self.tare(*words, "--resume", code=0).report["summary"], {"pass": 200})

    def test_a_newer_format_is_refused_by_name_and_left_alone(self):
        self.tree(add_test("t", "true"))
        for _ in range(2):
            self.tare("run", code=0)
        log = sorted(self.folder.glob(".tare/runs/*/log.jsonl"))[-1]
        newer = log.read_bytes().replace(b'"format": 1', b'"format": 2')[:-30]
        log.write_bytes(newer)
        saying = f"{log.parent.name}/log.jsonl:1: it has format 2"
        for words in "show", "compare last~1 last", "run --resume", "run --rerun-failed":
            self.refuses(*words.split(), saying=saying)
        self.tare("run", code=0)
        for words in "runs", "show --slowest 1", "runs --prune 0":
            self.assertRegex(self.tare(*words.split(), code=0).err, saying)
        self.assertEqual(log.read_bytes(), newer)

    def test_a_damaged_line_costs_only_its_own_result(self):
        self.tree(add_test("a", "true"), add_test("b", "true"))
        self.tare("run", code=0)
        (log,) = self.folder.glob(".tare/runs/*/log.jsonl")
        text = log.read_text()
        log.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n\r\n").encode())
        self.assertEqual(self.tare("show", code=0).statuses, {"a": "pass", "b": "pass"})
        self.assertEqual(self.tare("runs").report["runs"][0]["state"], "passed")
        log.write_text(text.replace('"id": "a"', '"id": \0\0\0'))
        run = self.refuses("show", saying="log.jsonl:3: a damaged line")
        self.assertEqual(run.statuses, {"a": "not_run", "b": "pass"})

    def test_eight_runs_at_once_all_arrive(self):
        self.tree(*(add_test(f"t{i}", "true") for i in range(50)))
        processes = [self.start("run", f"--name=run{i}") for i in range(8)]
        for process in processes:
            self.finish(process, code=0)
        for process in [self.start("show", "--slowest=1") for _ in range(8)]:
            self.assertEqual(self.finish(process, code=0).report["tests"][0]["runs"], 8)
        runs = self.tare("runs").report["runs"]
        self.assertCountEqual(
            [(run["name"], run["summary"]) for run in runs],
            [(f"run{i}", {"pass": 50}) for i in range(8)],
        )
