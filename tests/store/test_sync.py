"""The log gets onto the disk while the run goes and at its end, as strace sees it."""

import re
import shutil
import subprocess

from harness import PATIENCE, TARE, Case, add_test

WAITS = "while ! test -e go; do sleep 0.02; done"
CALL = re.compile(r"^(\d+) +(write|fdatasync|fsync)\(\d+<([^>]*)>", re.MULTILINE)


class Sync(Case):
    def setUp(self):
        super().setUp()
        self.strace = self.require(shutil.which("strace") or "/usr/bin/strace")
        if self.call(self.strace, "true", check=False).returncode:
            self.skipTest("this machine does not allow tracing")
        # The leak check traces too, and a process can have only one tracer.
        self.env["ASAN_OPTIONS"] += ":detect_leaks=0"

    def trace(self, *words, fault=None):
        options = ["-f", "-y", "-o", self.write("trace", ""), "-e", "trace=write,fdatasync,fsync"]
        process = subprocess.Popen(
            [self.strace, *options, *(["-e", f"inject={fault}"] if fault else []), TARE, *words],
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(self.write, "go", "")
        return process

    def end(self, process, code):
        output = process.communicate(timeout=PATIENCE)[0]
        self.assertEqual(process.returncode, code, output)
        return output

    def calls(self):
        return CALL.findall(self.read("trace"))

    def log_calls(self):
        return [(thread, call) for thread, call, path in self.calls() if path.endswith(".jsonl")]

    def is_synced(self):
        calls = [call for _, call in self.log_calls()]
        return "write" in calls and calls[-1] == "fdatasync"

    def test_results_are_synced_by_another_thread_while_the_run_goes_and_at_its_end(self):
        self.tree(add_test("first", "true"), add_test("waits", WAITS, DEPENDS="first"))
        process = self.trace("run")
        self.wait_until(self.is_synced)
        writers = {thread for thread, call in self.log_calls() if call == "write"}
        syncers = {thread for thread, call in self.log_calls() if call == "fdatasync"}
        self.assertFalse(writers & syncers)
        self.write("go", "")
        self.end(process, 0)
        self.assertTrue(self.is_synced())
        self.assertEqual(self.logs()[0][-1]["event"], "end")
        (run,) = (self.folder / ".tare/runs").iterdir()
        folders = [path for _, call, path in self.calls() if call == "fsync"]
        self.assertEqual(folders, [str(folder) for folder in [run, *run.parents][:4]])

    def test_a_resumed_run_is_synced(self):
        self.tree(add_test("waits", "echo $$ > pid; " + WAITS))
        killed = self.start("run")
        self.pid_in("pid")
        killed.kill()
        killed.wait()
        self.write("go", "")
        self.end(self.trace("run", "--resume"), 0)
        self.assertTrue(self.is_synced())

    def test_a_failed_sync_stops_the_run(self):
        self.tree(add_test("waits", WAITS))
        for call in "fdatasync", "fsync":
            output = self.end(self.trace("run", fault=f"{call}:error=EIO"), 2)
            self.assertRegex(output, "cannot sync the run's log .*: Input/output error")

    def test_a_failed_last_sync_fails_a_run_that_passed(self):
        self.tree(add_test("t", "true"))
        # The first sync is held up until the run is over.
        output = self.end(self.trace("run", fault="fdatasync:error=ENOSPC:delay_enter=1s"), 2)
        self.assertRegex(output, "cannot sync the run's log .*: No space left")

    def test_a_file_system_that_cannot_sync_is_no_failure(self):
        self.tree(add_test("t", "true"))
        self.end(self.trace("run", fault="fdatasync,fsync:error=EINVAL"), 0)
        self.assertIn("EINVAL", self.read("trace"))
