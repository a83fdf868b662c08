"""What the reports say, in files, in a pipe and on a terminal."""

import fcntl
import json
import os
import pty
import re
import select
import struct
import sys
import termios
import xml.etree.ElementTree as ElementTree

from harness import PATIENCE, SANITIZED, Case, add_test

EVERY_STATUS = [
    add_test("passes", "echo fine"),
    add_test("expected", "false", WILL_FAIL=1),
    add_test("flaky", "test -e seen || { touch seen; echo first try; false; }"),
    add_test("skips", "exit 7", SKIP_RETURN_CODE=7),
    add_test("fails", "echo why; exit 3"),
    add_test("hangs", "sleep 600", TIMEOUT=0.1),
    add_test("missing", "/absent", "x"),
]


class Files(Case):
    def test_json(self):
        self.tree(*EVERY_STATUS)
        run = self.tare("run", "--retries=1", "-j4", "-E", "none", code=1)
        statuses = ["pass", "xfail", "flaky", "skip", "fail", "timeout", "error"]
        self.assertEqual(list(run.statuses.values()), statuses)
        self.assertEqual(run.report["summary"], dict.fromkeys(statuses, 1))
        self.assertEqual((run.report["format"], run.report["run"]["complete"]), (1, True))
        self.assertEqual(run.report["run"]["selection"], ["-E", "none"])
        self.assertRegex(run.report["run"]["started"], r"\A\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ\Z")
        fails = run.tests["fails"]
        self.assertEqual((fails["exit_code"], fails["output"]), (3, "why\n"))
        self.assertEqual(fails["host"], os.uname().nodename)
        measures = {"seconds", "cpu_seconds", "peak_memory"}
        self.assertLessEqual(measures, set(run.tests["hangs"]))
        self.assertFalse((measures | {"exit_code"}) & set(run.tests["missing"]))

    def test_time_and_memory_are_the_tests_own(self):
        busy = "import time\nheld = b'x' * 100_000_000\nwhile time.process_time() < 0.3: pass"
        self.tree(
            add_test("busy", "sh", "-c", '"$0" -c "$1"; true', sys.executable, busy),
            add_test("loud", "seq 5000000", FAIL_REGULAR_EXPRESSION="1.*x"),
            add_test("idle", "sleep", "0.3"),
            *(add_test(f"filler{i}", "true", DISABLED=1) for i in range(50_000)),
        )
        tests = self.tare("run", "-q").tests
        self.assertGreaterEqual(tests["busy"]["cpu_seconds"], 0.29)
        self.assertTrue(100e6 < tests["busy"]["peak_memory"] < 150e6)
        self.assertGreaterEqual(tests["idle"]["seconds"], 0.3)
        self.assertLess(tests["idle"]["cpu_seconds"], tests["busy"]["cpu_seconds"])
        if not SANITIZED:
            self.assertLess(tests["idle"]["peak_memory"], 5e6)

    def test_junit(self):
        self.tree(*EVERY_STATUS, at="one")
        self.tree(add_test("other", "true"), at="two")
        self.tare("run", "one", "two", "--retries=1", "-j4", "--output-junit", "r.xml", code=1)
        root = ElementTree.parse(self.folder / "r.xml").getroot()
        counts = [
            [element.get(key) for key in ("name", "tests", "failures", "errors", "skipped")]
            for element in (root, *root)
        ]
        self.assertEqual(
            counts,
            [
                ["tare", "8", "2", "1", "1"],
                ["one", "7", "2", "1", "1"],
                ["two", "1", "0", "0", "0"],
            ],
        )
        self.assertEqual(
            {case.get("name"): [child.tag for child in case] for case in root[0]},
            {
                "passes": ["system-out"],
                "expected": [],
                "flaky": ["flakyFailure"],
                "skips": ["skipped"],
                "fails": ["failure", "flakyFailure", "system-out"],
                "hangs": ["failure", "flakyFailure"],
                "missing": ["error"],
            },
        )
        self.assertEqual(root.find(".//failure").get("message"), "exit code 3, expected 0")

    def test_junit_stays_under_gitlabs_limit(self):
        kinds = ("fail", "é&&&&&&&"), ("fail", "&&&&&&&\n"), ("pass", "&\n")
        tests = [
            {"id": f"t{i}", "status": status, "output": text * 1200 + f"end {i}"}
            for i, (status, text) in enumerate(kinds * 400)
        ]
        tests.append({"id": "short", "status": "fail", "output": "all of it"})
        self.write("run.json", json.dumps({"format": 1, "run": {"id": "r"}, "tests": tests}))
        self.tare("show", "run.json", "-q", "--junit", "r.xml")
        self.assertLess(29e6, (self.folder / "r.xml").stat().st_size)
        self.assertLess((self.folder / "r.xml").stat().st_size, 30e6)
        root = ElementTree.parse(self.folder / "r.xml")
        self.assertEqual(len(root.findall(".//failure")), 801)
        outputs = [case.findtext("system-out") for case in root.iter("testcase")]
        self.assertEqual((len(outputs), outputs[-1]), (1201, "all of it"))
        self.assertRegex(outputs[0], r"^\[shortened.*\n[é&]{5000,}end 0$")
        self.assertRegex(outputs[1], r"^\[shortened.*\n(&{7}\n)+end 1$")
        self.assertRegex(outputs[2], r"^\[shortened.*\n.{0,9}$")

    def test_a_report_on_standard_output_moves_the_rest_to_standard_error(self):
        self.tree(add_test("t", "true"))
        for path in "-", "/dev/stdout":
            run = self.tare("run", "--json", path, code=0)
            self.assertEqual(json.loads(run.out)["summary"], {"pass": 1})
            self.assertIn("PASSED", run.err)


class Pipe(Case):
    def test_plain_lines(self):
        self.tree(*EVERY_STATUS)
        out = self.tare("run", code=1).out
        self.assertNotRegex(out, "[\r\x1b]")
        self.assertRegex(out, r"(?m)^pass .* passes$")
        self.assertRegex(out, r"(?m)^FAIL .* fails: exit code 3, expected 0\n +\| why\n +rerun: ")
        self.assertRegex(out, r"FAILED: 7 tests in .*: 1 pass, 1 xfail, 1 skip, 2 fail, 1 timeout")
        self.assertNotIn("fine", out)

    def test_quiet_verbose_and_colour(self):
        self.tree(add_test("passes", "seq 50000"), add_test("fails", "echo why; false"))
        quiet = self.tare("run", "-q").out
        self.assertTrue("why" in quiet and "passes" not in quiet)
        numbers = re.findall(r"(?m)^ +\| (\d+)$", self.tare("run", "-v").out)
        self.assertEqual(numbers, [str(number + 1) for number in range(50000)])
        self.assertIn("\x1b[", self.tare("run", "--color=always", env={"NO_COLOR": "1"}).out)

    def test_the_rerun_command_repeats_the_failure(self):
        script = 'printf "%s|" "$PWD" "$A" "${HOME-unset}" "$@"; cat ready; exit 5'
        command = ["sh", "-c", script, "sh", "it's", "", "$x\n\x1b\udcff"]
        properties = dict(ENVIRONMENT="A=b c;HOME", WORKING_DIRECTORY="dö x")
        self.write("dö x/ready", "")
        self.tree(
            add_test("alone", *command, **properties),
            add_test("setup", "touch made", FIXTURES_SETUP="f"),
            add_test("user (1)", "rm made && exit 6", FIXTURES_REQUIRED="f"),
        )
        run = self.tare("run", code=1)
        alone, user = re.findall(r"rerun: (.*)", run.out)
        again = self.call("bash", "-c", alone, check=False)
        self.assertEqual((again.returncode, again.stdout), (5, run.tests["alone"]["output"]))
        self.assertRegex(self.call("bash", "-c", user, check=False).stdout, "2 tests,(?s:.*)code 6")


class Terminal(Case):
    def open_terminal(self, *words, env=None):
        self.keyboard, device = pty.openpty()
        self.addCleanup(os.close, self.keyboard)
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 70, 0, 0))
        self.shown = ""
        process = self.start(
            *words,
            env={"TERM": "xterm", **(env or {})},
            **dict.fromkeys(("stdin", "stdout", "stderr"), device),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(device)
        return process

    def expect(self, pattern):
        while not re.search(pattern, self.shown):
            self.assertTrue(select.select([self.keyboard], [], [], PATIENCE)[0], self.shown)
            try:
                self.shown += os.read(self.keyboard, 65536).decode(errors="replace")
            except OSError:
                self.fail(f"no {pattern} in {self.shown!r}")

    def test_progress_a_slow_note_a_failure_at_once_and_ctrl_c(self):
        self.tree(
            add_test("fails", "echo why; false"),
            add_test("long" + "g" * 80, "sleep 600"),
            add_test("waits", "true"),
        )
        process = self.open_terminal("run", "--slow-after", "0.2")
        self.expect(r"\x1b\[1;31mFAIL(?s:.*)why(?s:.*)rerun")
        self.expect(r"\[1/3\] 1 failed, \d+ s, about \d+ s left; running longg+")
        self.expect("slow: longg+ has been running for")
        os.write(self.keyboard, b"\x03")
        self.expect("INTERRUPTED by SIGINT.*\n")
        self.finish(process, code=130)
        self.assertLess(max(map(len, re.findall(r"\[1/3\][^\r^]*", self.shown))), 70)

    def test_no_color_means_no_escape_code(self):
        self.tree(add_test("t", "sleep 0.3; false"))
        process = self.open_terminal("run", env={"NO_COLOR": "1"})
        self.expect("FAILED.*\n")
        self.finish(process, code=1)
        self.assertNotIn("\x1b", self.shown)

    def test_the_debugger_has_the_terminal_and_no_time_limit(self):
        self.write(
            "debugger",
            "#!/bin/sh\ntrap 'echo caught' INT\necho \"(debug $A $(cat made))\" > /dev/tty\n"
            'until read -r line; do :; done\necho "got $line"\nexec "$@"\n',
            executable=True,
        )
        self.tree(
            add_test("setup", "echo up > made", FIXTURES_SETUP="f"),
            add_test("user", "sleep 0.1", FIXTURES_REQUIRED="f", ENVIRONMENT="A=1", TIMEOUT=0.01),
            add_test("cleanup", "rm made", FIXTURES_CLEANUP="f"),
            add_test("other", "false"),
        )
        self.refuses("run", "--debugger", "./debugger", saying=r"2 are selected \(user, other\)")
        process = self.open_terminal("run", "-R", "user", "--debugger", "./debugger")
        self.expect(r"\(debug 1 up\)")
        os.write(self.keyboard, b"\x03")
        os.write(self.keyboard, b"go\n")
        self.expect("caught(?s:.*)got go(?s:.*)debugger's exit code alone(?s:.*)PASSED")
        self.assertEqual(self.finish(process, code=0).report["summary"], {"pass": 3})
