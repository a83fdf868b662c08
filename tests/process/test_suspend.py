"""Ctrl-Z stops the tests with tare, and their clocks."""

import os
import signal
import time
from pathlib import Path

from harness import Case, add_test, is_alive

WAITS = "setsid sleep 600 & echo $! > child; echo $$ > pid; until test -e go; do sleep 0.02; done"


def is_stopped(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "T"


class Suspend(Case):
    def suspended(self, **properties):
        self.tree(add_test("t", WAITS, **properties))
        # A shell's job has a group of its own. In an orphaned one the kernel drops the signal.
        process = self.start("run", preexec_fn=lambda: os.setpgid(0, 0))
        pids = self.pid_in("pid"), self.pid_in("child")
        self.stop(process, pids[1])
        return process, pids

    def stop(self, process, pid):
        process.send_signal(signal.SIGTSTP)
        self.wait_until(lambda: is_stopped(process.pid) and is_stopped(pid))

    def test_the_time_of_a_stop_does_not_count(self):
        began = time.monotonic()
        process, (_, child) = self.suspended(TIMEOUT=2)
        self.write("go", "")
        time.sleep(2.1)
        process.send_signal(signal.SIGCONT)
        run = self.finish(process, 0)
        awake = time.monotonic() - began - 2.1
        self.assertLess(run.tests["t"]["seconds"], awake)
        self.assertLess(run.report["run"]["seconds"], awake)
        self.assertFalse(is_alive(child))

    def test_it_can_be_stopped_again_and_then_interrupted(self):
        process, pids = self.suspended()
        process.send_signal(signal.SIGCONT)
        self.wait_until(lambda: not is_stopped(pids[1]))
        self.stop(process, pids[1])
        process.send_signal(signal.SIGTERM)
        process.send_signal(signal.SIGCONT)
        self.finish(process, 128 + signal.SIGTERM)
        self.assertFalse(any(map(is_alive, pids)))

    def test_no_test_outlives_a_tare_that_is_killed_while_stopped(self):
        process, pids = self.suspended()
        process.kill()
        self.wait_until(lambda: not any(map(is_alive, pids)))
