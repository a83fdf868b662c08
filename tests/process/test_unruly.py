"""Tests that misbehave, and runs that are cut short."""

import os
import resource
import select
import signal
import stat
import subprocess
import sys
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from harness import SANITIZED, TARE, Case, add_test, is_alive


def sleeper(name, prefix="", trap=""):
    """Shell code that starts a process in the background, and waits until it has said its id."""
    return (
        f"{prefix} sh -c '{trap} echo $$ > {name}; exec sleep 600' &\n"
        f"until test -s {name}; do sleep 0.01; done\n"
    )


def limit(which, value):
    return lambda: resource.setrlimit(which, (value, value))


DEAF = 'trap "" TERM;'
# A test starts its clock by printing "ready", so that a slow machine does not cut it short.
SOON = dict(TIMEOUT_AFTER_MATCH="0.2;ready")


class Leftovers(Case):
    def test_a_child_that_holds_the_output_does_not_hold_up_the_test(self):
        # The child says its id while it is still a shell.
        renamed = "until grep -qx sleep /proc/$!/comm; do sleep 0.01; done; "
        self.tree(add_test("t", sleeper("child") + renamed + "echo done"))
        run = self.tare("run", code=0)
        pid = self.pid_in("child")
        self.assertEqual(run.tests["t"]["output"], "done\n")
        self.assertRegex(" ".join(run.tests["t"]["leftovers"]), rf"\Asleep \({pid}\)\Z")
        self.assertIn(f"sleep ({pid})", run.out)
        self.assertFalse(is_alive(pid))

    def test_late_output_can_still_fail_a_test(self):
        self.tree(add_test("t", "(sleep 0.2; echo ERROR) &", FAIL_REGULAR_EXPRESSION="ERROR"))
        self.assertEqual(self.tare("run", code=1).statuses, {"t": "fail"})

    def test_a_daemon_lives_until_the_run_ends(self):
        chatter = "setsid sh -c 'head -c 5000000 /dev/zero; touch unblocked' &"
        self.tree(
            add_test("server", sleeper("daemon", "setsid", DEAF) + chatter, FIXTURES_SETUP="f"),
            add_test("hangs", "echo ready; sleep 600", DEPENDS="server", **SOON),
            add_test(
                "client",
                "until test -e unblocked; do sleep 0.01; done; kill -0 $(cat daemon)",
                FIXTURES_REQUIRED="f",
                DEPENDS="hangs",
                TIMEOUT=60,
            ),
        )
        run = self.tare("run", code=1)
        self.assertEqual(run.statuses, {"server": "pass", "hangs": "timeout", "client": "pass"})
        self.assertFalse(is_alive(self.pid_in("daemon")))

    def test_many_leftovers_use_up_no_descriptors(self):
        self.tree(*(add_test(f"t{i}", "sleep 600 >&- 2>&- &") for i in range(80)))
        run = self.tare("run", "-j4", preexec_fn=limit(resource.RLIMIT_NOFILE, 48), code=0)
        pids = [int(test["leftovers"][0].split("(")[1][:-1]) for test in run.tests.values()]
        self.assertEqual([pid for pid in pids if is_alive(pid)], [])


class TimeLimits(Case):
    def test_sigkill_follows_sigterm(self):
        script = "trap 'echo asked' TERM; echo $$ > self; echo ready; while :; do sleep 0.05; done"
        self.tree(add_test("t", script, **SOON))
        test = self.tare("run", code=1).tests["t"]
        self.assertEqual(test["status"], "timeout")
        self.assertIn("asked", test["output"])
        self.assertFalse(is_alive(self.pid_in("self")))

    def check_all_it_started_is_gone(self, env):
        names = ["grouped", "own_session", "orphan", "stopped"]
        script = (
            sleeper("grouped")
            + sleeper("own_session", "setsid", DEAF)
            + f"({sleeper('orphan', 'setsid', DEAF)})\n"
            + sleeper("stopped")
            + "kill -STOP $(cat stopped); until test -s neighbour; do sleep 0.01; done\n"
            + "echo ready; sleep 600"
        )
        gone = "; ".join(f"! kill -0 $(cat {name}) || exit 1" for name in names)
        waits = "until test -e checked; do sleep 0.01; done; kill -0 $(cat neighbour)"
        self.tree(
            add_test("hangs", script, **SOON),
            add_test("beside", f"({sleeper('neighbour', 'setsid')})\n{waits}"),
            add_test("after", f"trap 'touch checked' EXIT; {gone}", DEPENDS="hangs"),
        )
        run = self.tare("run", "-j2", env=env, code=1)
        self.assertEqual(run.statuses, {"hangs": "timeout", "beside": "pass", "after": "pass"})
        self.assertNotIn("leftovers", run.tests["hangs"])

    def test_all_it_started_is_gone_and_nothing_else(self):
        self.check_all_it_started_is_gone({})

    def test_the_same_without_lists_of_children(self):
        self.check_all_it_started_is_gone({"TARE_SCAN_PROC": "1"})

    def test_a_test_that_kills_or_stops_its_parent(self):
        self.tree(
            add_test("kills", sleeper("child", "setsid") + "kill -KILL $PPID; sleep 600"),
            add_test("stops", "kill -STOP $PPID"),
            add_test("kills_its_group", "kill -KILL 0"),
        )
        run = self.tare("run", code=1)
        self.assertEqual(list(run.statuses.values()), ["error", "pass", "fail"])
        self.assertFalse(is_alive(self.pid_in("child")))


class Output(Case):
    def test_a_gigabyte_is_searched_and_kept_in_little_memory(self):
        half = "yes 0123456789abcde | head -c 500000000"
        script = f"echo first; {half}; echo needle; {half}; echo last"
        self.tree(add_test("t", script, FAIL_REGULAR_EXPRESSION="absent;^first.*needle\n0"))
        # The peak of tare and of every process that it waited for, taken from a small parent.
        measure = "import os,sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"  # noqa: E501
        output = self.call(sys.executable, "-c", measure, TARE, "run").stdout
        test = self.logs()[0][-2]
        self.assertIn("matches the fail pattern", test["reason"])
        self.assertTrue(test["output"].endswith("last\n"))
        kept = next(self.folder.glob(f".tare/runs/*/{test['output_file']}"))
        self.assertEqual((kept.stat().st_size, test["output_bytes"]), (1_000_000_018,) * 2)
        if not SANITIZED:
            self.assertLess(int(output.split()[-1]) * 1024, 64e6)

    def test_only_long_output_takes_a_file_and_not_a_huge_pass(self):
        self.tree(
            add_test("huge_pass", "seq 1000000"),
            add_test("long_fail", r"seq 100000; printf 'a\r\nb'", PASS_REGULAR_EXPRESSION="c"),
            add_test("short_fail", "echo why; false"),
        )
        tests = self.tare("run", code=1).tests
        kept = Path(tests["long_fail"]["output_file"])
        numbers = "".join(f"{number + 1}\n" for number in range(100000))
        self.assertEqual(kept.read_bytes().decode(), numbers + "a\r\nb")
        self.assertEqual({path.name for path in kept.parent.iterdir()}, {kept.name, "log.jsonl"})
        self.assertEqual(tests["short_fail"]["output"], "why\n")

    def test_past_the_limit_it_is_stopped_and_fails(self):
        self.tree(
            add_test("endless", "yes", WILL_FAIL=1, PASS_REGULAR_EXPRESSION="y"),
            add_test("ends", "head -c 10001 /dev/zero"),
            add_test("fits", "head -c 10000 /dev/zero"),
        )
        run = self.tare("run", "--max-output", "10KB", code=1)
        self.assertEqual(run.statuses, {"endless": "fail", "ends": "fail", "fits": "pass"})
        self.assertIn("output limit", run.tests["endless"]["reason"])

    def test_output_that_cannot_be_held_stops_the_run(self):
        self.tree(add_test("t", "seq 1000000; echo bad", FAIL_REGULAR_EXPRESSION="bad"))
        run = self.tare("run", preexec_fn=limit(resource.RLIMIT_FSIZE, 200_000), code=2)
        self.assertRegex(run.tests["t"]["reason"], "cannot hold its output .*too large")

    def test_any_bytes_in_output_and_names_stay_text(self):
        noise = b"\0 \xff\xc3 \x1b[2J \x1b]0;title\x07 \xc2\x9b \xef\xbf\xbf ]]> <a b='&\"'> \r."
        name = noise.replace(b"\0", b"\n").decode(errors="surrogateescape")
        self.write("noise", noise)
        self.tree(
            add_test(name, "cat noise; false"), add_test(name.replace("\udcff", "\udcfe"), "true")
        )
        run = self.tare("run", "--junit", "r.xml", code=1)
        self.assertEqual(len(run.tests), 2)
        test = run.report["tests"][0]
        self.assertEqual(test["output"], noise.decode(errors="replace"))
        self.assertEqual(Path(test["output_file"]).read_bytes(), noise)
        case = ElementTree.parse(self.folder / "r.xml").find("testsuite/testcase")
        self.assertIn("]]> <a b='&\"'>", case.get("name"))
        self.assertIn("]]> <a b='&\"'>", case.find("system-out").text)
        shown = run.out + self.tare("list", "-v", report=False).out
        self.assertNotRegex(shown, "[\0-\x09\x0b-\x1f\x7f-\x9f]")

    def test_a_pattern_that_backtracks_without_end_is_an_error(self):
        script = f"echo {'a' * 60}cb"
        self.tree(
            add_test("judged", script, FAIL_REGULAR_EXPRESSION="(a|aa)+(a|aa)+b"),
            add_test("clock", script + "; sleep 600", TIMEOUT_AFTER_MATCH="1;(a|aa)+(a|aa)+b"),
        )
        for test in self.tare("run", "-j2", code=1).tests.values():
            self.assertEqual(test["status"], "error")
            self.assertIn("backtracks", test["reason"])


class Surroundings(Case):
    def test_standard_input_is_at_its_end(self):
        self.tree(add_test("t", "cat"))
        reader, writer = os.pipe()
        os.write(writer, b"not for the test\n")
        run = self.tare("run", stdin=reader, code=0)
        os.close(reader)
        os.close(writer)
        self.assertEqual(run.tests["t"]["output"], "")

    def test_a_test_inherits_no_ignored_signal_and_no_descriptor(self):
        def spoil():
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

        self.tree(
            add_test("signals", "grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"),
            add_test("descriptors", "ls", "/proc/self/fd"),
        )
        with open(os.devnull) as extra:
            tests = self.tare("run", preexec_fn=spoil, pass_fds=[extra.fileno()], code=0).tests
        masks = [int(word, 16) & 0x7FFFFFFF for word in tests["signals"]["output"].split()[1::2]]
        self.assertEqual(masks, [0, 0])
        self.assertEqual(tests["descriptors"]["output"].split(), ["0", "1", "2", "3"])

    def test_a_thousand_jobs(self):
        # Each test waits for a shared lock, which comes only when all of them have started.
        count = 200 if SANITIZED else 1000
        gate = f"exec 9> gate; flock 9; touch held; until test $(ls | grep -c ^up) = {count}; do sleep 0.1; done"  # noqa: E501
        self.tree(
            add_test(
                "gate", f"({gate}) & until test -e held; do sleep 0.01; done", FIXTURES_SETUP="f"
            ),
            *(
                add_test(f"t{i}", f": > up{i}; exec flock -s gate true", FIXTURES_REQUIRED="f")
                for i in range(count)
            ),
        )
        if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 1100:
            self.skipTest("the hard limit on descriptors is too low")
        run = self.tare("run", "-j", "1000", code=0)
        self.assertEqual((run.report["summary"], run.err), ({"pass": count + 1}, ""))

    def test_jobs_are_lowered_to_the_descriptor_limit(self):
        self.tree(*(add_test(f"t{i}", "sleep 0.2") for i in range(100)))
        run = self.tare("run", "-j1000", preexec_fn=limit(resource.RLIMIT_NOFILE, 64), code=0)
        self.assertIn("-j is lowered to 32", run.err)
        self.assertEqual(run.report["summary"], {"pass": 100})

    def test_two_runs_at_once_in_one_folder(self):
        script = (
            "touch $ME; until test -e $OTHER; do sleep 0.01; done; yes $ME | head -99999; false"
        )
        self.tree(add_test("t", sleeper("$ME.pid") + script))
        pairs = [{"ME": "one", "OTHER": "two"}, {"ME": "two", "OTHER": "one"}]
        processes = [self.start("run", env=pair) for pair in pairs]
        for pair, process in zip(pairs, processes):
            test = self.finish(process, code=1).tests["t"]
            self.assertEqual(Path(test["output_file"]).read_text(), f"{pair['ME']}\n" * 99999)
        self.assertEqual([log[-1]["event"] for log in self.logs()], ["end", "end"])

    def test_a_cycle_is_named(self):
        self.tree(add_test("a", "touch ran", DEPENDS="b"), add_test("b", "touch ran", DEPENDS="a"))
        self.refuses("run", saying="cycle.*a -> b -> a")
        self.assertFalse((self.folder / "ran").exists())


class Interrupts(Case):
    def begin(self, cleanup="touch cleaned", **options):
        self.write("CTestCustom.cmake", 'set(CTEST_CUSTOM_POST_TEST "touch post")')
        self.tree(
            add_test("setup", sleeper("daemon", "setsid"), FIXTURES_SETUP="used"),
            add_test(
                "hangs", sleeper("child", "setsid", DEAF) + "sleep 600", FIXTURES_REQUIRED="used"
            ),
            add_test("waits", "touch ran", FIXTURES_REQUIRED="used"),
            add_test("cleanup", cleanup, FIXTURES_CLEANUP="used"),
            add_test("unused_setup", "touch ran", FIXTURES_SETUP="unused"),
            add_test("unused_cleanup", "touch ran", FIXTURES_CLEANUP="unused"),
        )
        process = self.start("run", "--junit", "r.xml", **options)
        self.pids = [self.pid_in("daemon"), self.pid_in("child")]
        return process

    def check_stops_tidily(self, number):
        process = self.begin()
        process.send_signal(number)
        run = self.finish(process, code=128 + number)
        ran = {"setup": "pass", "cleanup": "pass"}
        self.assertEqual(run.statuses, {**dict.fromkeys(run.tests, "not_run"), **ran})
        self.assertEqual(run.report["summary"], {"pass": 2, "not_run": 4})
        self.assertFalse(run.report["run"]["complete"])
        self.assertEqual(ElementTree.parse(self.folder / "r.xml").getroot().get("errors"), "4")
        made = [name for name in ("ran", "cleaned", "post") if (self.folder / name).exists()]
        self.assertEqual(made, ["cleaned", "post"])
        self.assertFalse(any(map(is_alive, self.pids)))

    def test_sigint(self):
        self.check_stops_tidily(signal.SIGINT)

    def test_sigterm(self):
        self.check_stops_tidily(signal.SIGTERM)

    def test_a_signal_gets_through_while_the_output_is_blocked(self):
        self.tree(
            add_test("loud", "until test -s child; do sleep 0.01; done; seq 200000"),
            add_test("long", sleeper("child") + "wait", FIXTURES_REQUIRED="f"),
            add_test("cleanup", "true", FIXTURES_CLEANUP="f"),
        )
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        process = self.start("run", "-j2", "-v", stdout=writer)
        self.wait_until(lambda: not select.select([], [writer], [], 0)[1])
        os.close(writer)
        process.terminate()
        run = self.finish(process, code=143)
        self.assertEqual(run.statuses, {"loud": "pass", "long": "not_run", "cleanup": "pass"})

    def test_a_clean_up_gets_the_fixtures_that_it_needs(self):
        self.tree(
            add_test("user", sleeper("child") + "wait", FIXTURES_REQUIRED="server"),
            add_test("log_in", "true", FIXTURES_SETUP="login"),
            add_test("stop_server", "true", FIXTURES_CLEANUP="server", FIXTURES_REQUIRED="login"),
            add_test("log_out", "true", FIXTURES_CLEANUP="login"),
        )
        process = self.start("run")
        self.pid_in("child")
        process.terminate()
        self.assertEqual(self.finish(process, 143).report["summary"], {"pass": 3, "not_run": 1})

    def test_a_second_signal_skips_the_clean_ups(self):
        process = self.begin(cleanup=sleeper("cleaner", trap=DEAF) + "sleep 600")
        process.send_signal(signal.SIGINT)
        self.pids.append(self.pid_in("cleaner"))
        time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        run = self.finish(process, code=130)
        self.assertEqual(run.statuses["cleanup"], "not_run")
        self.assertFalse((self.folder / "post").exists() or any(map(is_alive, self.pids)))

    def test_after_sigkill_no_process_survives_and_results_are_logged(self):
        process = self.begin(start_new_session=True)
        os.killpg(process.pid, signal.SIGKILL)
        self.finish(process, code=-signal.SIGKILL)
        self.wait_until(lambda: not any(map(is_alive, self.pids)))
        start, plan, result = self.logs()[0]
        self.assertEqual((start["format"], len(plan["tests"])), (1, 6))
        self.assertEqual((result["id"], result["status"]), ("setup", "pass"))

    def test_a_signal_while_ctest_evaluates_the_tree(self):
        script = self.write("slow.sh", f"echo $$ > {self.folder}/slow; exec sleep 600")
        self.tree(f"execute_process(COMMAND sh {script})\n", add_test("t", "true"))
        process = self.start("run", env={"TMPDIR": str(self.folder)})
        pid = self.pid_in("slow")
        process.terminate()
        self.finish(process, code=143)
        self.assertFalse(is_alive(pid) or list(self.folder.glob("tare-*")))


class NothingSelected(Case):
    def test_the_filter_that_matched_nothing_is_named(self):
        self.tree(add_test("a", "true", LABELS="fast"), add_test("b", "true", LABELS="slow"))
        self.write("none", "# nothing\n")
        self.write("all", "a\nb\n")
        for words, named in (
            ("-R nope -L fast", "-R 'nope'"),
            ("-R a -L slow", "-L 'slow'"),
            ("-E .", "-E '.'"),
            ("-LE s", "-LE 's'"),
            ("--from-file none", "--from-file 'none'"),
            ("--ignore-file all", "--ignore-file 'all'"),
            ("--shard 1/2 -R nope", "-R 'nope'"),
        ):
            for command in "run", "list":
                self.refuses(command, *words.split(), saying=f"no test is selected: {named}")
        self.refuses("run", "--tool", "true", "--match", "zz", saying="--match 'zz'")
        self.refuses("run", self.tree("", at="empty"), saying="no tests in")


class UnwritableReports(Case):
    def setUp(self):
        super().setUp()
        self.tree(add_test("t", "touch ran; rm -rf doomed"))

    def test_what_can_be_known_is_said_before_any_test(self):
        for flag in "--json", "--junit":
            self.refuses("run", flag, "absent/r", saying="absent/r: No such file")
            self.refuses("run", flag, "/dev/full", saying="/dev/full: No space left")
            self.refuses("run", flag, ".", saying="Is a directory")
        full = limit(resource.RLIMIT_FSIZE, 0)
        self.refuses("run", preexec_fn=full, saying="report1?[0-9].json: File too large")
        self.refuses("run", "--json", "r", "--junit", "./r", saying="both go to r")
        self.refuses("run", "--state-dir", "/dev/null/x", saying="Not a directory|File exists")
        self.assertFalse((self.folder / "ran").exists())
        self.assertTrue(stat.S_ISCHR(os.stat("/dev/full").st_mode))
        self.assertEqual(list(self.folder.glob(".tare-report*")), [])

    def test_a_later_failure_is_exit_2_and_spares_the_other_reports(self):
        (self.folder / "doomed").mkdir()
        run = self.refuses("run", "--junit", "doomed/r.xml", saying="doomed/r.xml: No such file")
        self.assertEqual(run.statuses, {"t": "pass"})

    def test_a_log_that_cannot_grow_stops_the_run(self):
        self.tree(*(add_test(f"t{i}", "seq 100") for i in range(200)))
        small = limit(resource.RLIMIT_FSIZE, 20_000)
        run = self.refuses(
            "run", report=False, preexec_fn=small, saying="log.jsonl: File too large"
        )
        self.assertRegex(run.out, r"FAILED: 200 tests .* not_run")

    def test_a_terminal_report_that_cannot_be_written(self):
        with open("/dev/full", "w") as full:
            self.refuses("run", stdout=full, saying="standard output: No space left")

    def test_a_pipe_is_written_to_and_a_link_is_followed(self):
        os.mkfifo(self.folder / "pipe")
        os.symlink("real.xml", self.folder / "link")
        process = self.start("run", "--json", "pipe", "--junit", "link")
        self.assertIn('"status": "pass"', self.call("cat", "pipe", stdin=subprocess.DEVNULL).stdout)
        self.finish(process, code=0)
        self.assertTrue((self.folder / "pipe").is_fifo() and (self.folder / "link").is_symlink())
        self.assertIn("<testcase", self.read("real.xml"))
