"""`tare ctest`: what the comparison with the real ctest on random trees does not reach."""

import json
import os
import pty
import re
import signal
import subprocess
import time

from harness import TARE, Case, add_test, by_variable, is_alive

ONE_AT_A_TIME = "mkdir busy && sleep 0.05 && rmdir busy"
MEETS = "touch $0; until test -e a -a -e b; do sleep 0.01; done"


def results_of(run):
    return re.findall(r"Test +#\d+: (\S+) \.+[ *]*(\w+)", run.out)


class Words(Case):
    def test_slips_exit_with_1_and_run_nothing(self):
        self.tree(add_test("a", "touch ran"))
        for words, saying in {
            ("--output-on-failur",): "Unknown argument.*--output-on-failure",
            ("-L", "-j4"): "-L: it needs a value",
            ("-R", "("): "-R: ",
            ("-jx",): "-j: ",
            ("--repeat", "until-pass:2", "--repeat-until-fail", "2"): "At most one",
            ("--stop-time", "soon"): "not a time of day",
            ("--test-load", "high"): "--test-load: ",
            ("--no-tests=maybe",): "not error or ignore",
            ("--resume",): "-F",
            ("--test-dir", "absent"): "no folder",
            ("-T", "test", "--", "x"): "cannot be used",
            ("--test-command", "true"): "--build-and-test",
        }.items():
            with self.subTest(words):
                self.assertRegex(self.tare("ctest", *words, code=1).err, saying)
        self.assertFalse((self.folder / "ran").exists())

    def test_every_flag_of_the_real_ctest_is_known(self):
        usage = self.call(self.conda("cmake=4.4") / "bin/ctest", "--help").stdout
        flags = set(re.findall(r"(?m)(?:^  |, ?)(--?[A-Za-z][\w.-]*)", usage))
        self.assertGreater(len(flags), 100)
        for flag in sorted(flag for flag in flags if not flag.startswith("--help-")):
            with self.subTest(flag):
                self.assertNotIn("Unknown argument", self.tare("ctest", "-N", flag).err)

    def test_spellings_of_3_25(self):
        self.tree(add_test("a-x", "true"), add_test("b", "true"), add_test("c", "true"))
        run = self.tare("ctest", "-U", "-R", "-x", "-I", "3,3", "-W", "5", code=0)
        self.assertEqual(results_of(run), [("a-x", "Passed"), ("c", "Passed")])

    def test_words_without_effect_are_named(self):
        self.tree(add_test("a", "true"))
        run = self.tare("ctest", "stray", "--test-timeout", "5", "-R", "b", "-R", "a", code=0)
        self.assertRegex(run.err, '(?s)"b" is ignored.*no effect here: stray --test-timeout 5')
        run = self.tare("ctest", "-N", "--html", "r.html", "--schedule-random-seed", "1", code=0)
        self.assertIn("no effect here: --schedule-random-seed 1 --html r.html", run.err)

    def test_variables(self):
        self.tree(add_test("a", "echo drift; exit 1"))
        self.assertNotIn("drift", self.tare("ctest", env={"CTEST_OUTPUT_ON_FAILURE": "off"}).out)
        self.assertIn("drift", self.tare("ctest", env={"CTEST_OUTPUT_ON_FAILURE": "2"}).out)
        self.tare("ctest", "-R", "b", env={"CTEST_NO_TESTS_ACTION": "error"}, code=8)
        run = self.tare("ctest", "-R", "b", env={"CTEST_NO_TESTS_ACTION": "ignore"}, code=0)
        self.assertEqual(run.err, "")
        self.tree(*(add_test(name, "sh", "-c", MEETS, name, TIMEOUT="60") for name in "ab"))
        self.tare("ctest", env={"CTEST_PARALLEL_LEVEL": ""}, code=0)

    def test_a_folder_that_is_no_tree(self):
        self.tree(add_test("a", "true"), at="build")
        self.assertIn("No test configuration file found", self.tare("ctest", code=1).err)
        self.assertRegex(self.tare("ctest", "-j2", code=0).err, "(?s)No tests were found.*build")

    def test_a_project_file_does_not_hide_the_tree(self):
        self.tree(add_test("a", "true"))
        self.write("tare.lua", "error('read')")
        self.assertEqual(results_of(self.tare("ctest", code=0)), [("a", "Passed")])

    def test_paths_start_where_they_do_in_ctest(self):
        self.tree(add_test("a", "true"), add_test("b", "false"), at="build")
        self.write("build/names", "\ufeffa\r\n")
        self.tare("ctest", "--test-dir", "build", "--tests-from-file", "names", "-O", "log", code=0)
        self.assertIn("100% tests passed out of 1", self.read("log"))

    def test_time_limits_and_the_environment(self):
        self.tree(add_test("a", "echo [$CTEST_INTERACTIVE_DEBUG_MODE][$DART_TEST_FROM_DART]"))
        self.assertRegex(self.tare("ctest", "-V").out, r"to be: 10000000\n1: \[1\]\[\]")
        self.write("DartConfiguration.tcl", "TimeOut: 700\n")
        self.assertIn("to be: 700\n", self.tare("ctest", "-V", "--timeout", "0").out)
        run = self.tare(
            "ctest", "-V", "--overwrite", "TimeOut=600", "--interactive-debug-mode", "0"
        )
        self.assertRegex(run.out, r"to be: 600\n1: \[\]\[1\]")


class Presets(Case):
    def test_like_the_real_ctest(self):
        real = self.conda("cmake=4.4") / "bin/ctest"
        tests = [add_test(f"t{i}", "echo $WHO $0; exit 1", LABELS=f"l{i % 2}") for i in range(9)]
        self.tree(*tests, at="out")
        shared = {"name": "base", "hidden": True, "configurePreset": "dev"}
        output = {"outputOnFailure": True, "labelSummary": False, "maxTestNameWidth": 9}
        numbered = {
            "name": "some",
            "displayName": "Some tests",
            "inherits": "base",
            "output": output,
        }
        numbered["filter"] = {"include": {"label": "l0", "index": {"start": 2, "stride": 2}}}
        numbered["environment"] = {"WHO": "${presetName}"}
        repeated = {"name": "repeated", "inherits": "base"}
        repeated["filter"] = {"exclude": {"name": "t[1-7]"}}
        repeated["execution"] = {
            "repeat": {"mode": "until-pass", "count": 2},
            "stopOnFailure": True,
        }
        presets = {"version": 6, "testPresets": [shared, numbered, repeated]}
        presets["configurePresets"] = [{"name": "dev", "binaryDir": "out"}]
        self.write("CMakePresets.json", json.dumps(presets))
        for words in (
            ["--list-presets"],
            ["--preset", "some"],
            ["-R", "t[0-4]", "--preset=some", "--", "more"],
            ["--preset", "repeated"],
        ):
            with self.subTest(words):
                expected = self.call(real, *words, check=False, stderr=subprocess.DEVNULL)
                run = self.tare("ctest", *words, code=expected.returncode)
                untimed = [
                    re.sub(r" *\d+\.\d\d sec", "", text) for text in (run.out, expected.stdout)
                ]
                self.assertEqual(*untimed)
        self.assertIn("hidden", self.tare("ctest", "--preset", "base", code=1).err)


class TareInside(Case):
    def test_the_run_is_stored_in_the_build_folder(self):
        tree = self.tree(by_variable("a"), by_variable("b"), at="build")
        self.tare("ctest", "--test-dir", "build", code=0)
        self.tare(
            "ctest",
            "--test-dir",
            "build",
            "-I",
            "1,2",
            "--html",
            "r.html",
            env={"b": "false"},
            code=8,
        )
        self.assertTrue((self.folder / "r.html").exists())
        self.assertEqual(self.tare("show", cwd=tree).statuses, {"a": "pass", "b": "fail"})
        self.assertEqual(self.tare("compare", "last~1", "last", cwd=tree).report["broke"], ["b"])
        self.tare("ctest", "--baseline", "last", cwd=tree, env={"b": "false"}, code=0)
        self.assertEqual(
            self.tare("run", "--rerun-failed", cwd=tree, code=0).statuses, {"b": "pass"}
        )

    def test_tare_options(self):
        self.tree(add_test("a", 'test -z "$TARE_OPTIONS"'), add_test("b", "true", LABELS="x"))
        env = {"TARE_OPTIONS": "--json 'the run.json' --tags 'not @x'"}
        self.assertEqual(results_of(self.tare("ctest", env=env, code=0)), [("a", "Passed")])
        self.assertEqual(json.loads(self.read("the run.json"))["summary"], {"pass": 1})
        run = self.tare("ctest", "--json", "-", env=env, code=0)
        self.assertEqual(json.loads(run.out)["summary"], {"pass": 1})
        self.assertIn("100% tests passed", run.err)
        self.assertIn("TARE_OPTIONS", self.tare("ctest", env={"TARE_OPTIONS": "-N"}, code=1).err)

    def test_shards_keep_the_numbers(self):
        self.tree(*(add_test(f"t{number}", "true") for number in range(1, 9)))
        lines = "".join(self.tare("ctest", f"--shard={part}/2", code=0).out for part in (1, 2))
        found = sorted(re.findall(r"Test #(\d): t(\d)", lines))
        self.assertEqual(found, [(digit, digit) for digit in "12345678"])

    def test_no_process_is_left(self):
        self.tree(add_test("a", "setsid sleep 600 >/dev/null 2>&1 & echo $! >pid"))
        self.assertIn("left processes", self.tare("ctest", code=0).err)
        self.assertFalse(is_alive(self.pid_in("pid")))

    def test_a_log_that_cannot_be_written_fails(self):
        self.tree(add_test("a", "true"))
        self.assertIn("cannot write /dev/full", self.tare("ctest", "-O", "/dev/full", code=8).err)


class WhileItRuns(Case):
    def test_verbose_output_comes_before_the_test_ends(self):
        self.tree(
            add_test("a", "echo first; printf sec; until test -e go; do sleep 0.01; done; echo ond")
        )
        process = self.start("ctest", "-V", "-O", "log")
        log = self.folder / "log"
        self.wait_until(lambda: log.exists() and "1: first\n" in log.read_text())
        self.write("go", "")
        self.assertIn("1: first\n1: second\n1/1 Test #1", self.finish(process, 0).out)

    def test_progress_on_a_terminal_shows_only_failures(self):
        self.tree(add_test("good", "true"), add_test("bad", "false"))
        main, other = pty.openpty()
        self.addCleanup(os.close, main)
        self.tare("ctest", "--progress", stdout=other, env={"TERM": "xterm"}, code=8)
        os.close(other)
        shown = os.read(main, 1 << 16).decode()
        self.assertNotRegex(shown, "Start|Passed")
        self.assertRegex(shown, r"2/2 Test #2: bad \.+\*\*\*Failed")

    def test_failover_runs_what_is_left_and_what_failed(self):
        self.tree(*map(by_variable, "abcd"))
        self.write("hang", "#!/bin/sh\necho $$ >pid; exec sleep 600\n", executable=True)
        process = self.start("ctest", env={"b": "false", "c": "./hang"})
        self.pid_in("pid")
        process.send_signal(signal.SIGINT)
        self.finish(process, 130)
        self.assertEqual([name for name, _ in results_of(self.tare("ctest", "-F"))], list("bcd"))
        self.assertEqual(len(results_of(self.tare("ctest", "-F"))), 4)

    def test_stop_on_failure_goes_in_order_and_cleans_up(self):
        self.tree(
            add_test("a", "false", FIXTURES_REQUIRED="f"),
            add_test("b", "true", DISABLED="ON"),
            add_test("c", "true"),
            add_test("d", "true", FIXTURES_CLEANUP="f"),
        )
        run = self.tare("ctest", "--stop-on-failure", code=8)
        self.assertEqual(results_of(run), [("a", "Failed"), ("d", "Passed")])

    def test_stop_time(self):
        self.tree(add_test("a", "sleep 600"), add_test("b", "touch ran"))
        soon = time.strftime("%H:%M:%S -0100", time.gmtime(time.time() - 3600 + 4))
        run = self.tare("ctest", "--stop-time", soon, "--repeat", "after-timeout:9", code=8)
        self.assertEqual(results_of(run), [("a", "Timeout")])
        self.assertIn("The stop time has been passed", run.err)
        past = time.strftime("%H:%M", time.localtime(time.time() - 7200))
        self.tare("ctest", "--stop-time", past, "-R", "b", code=0)

    def test_load(self):
        self.tree(*(add_test(name, ONE_AT_A_TIME) for name in "abc"))
        self.tare("ctest", "-j3", "--test-load", "1", code=0)
        self.write("DartConfiguration.tcl", "TestLoad: 1\n")
        self.assertEqual(self.tare("run", "-j3", code=0).err, "")
        self.tree(*(add_test(name, "sh", "-c", MEETS, name, TIMEOUT="60") for name in "ab"))
        self.tare("ctest", "-j2", "--test-load", "100000", code=0)

    def test_jobserver_of_make(self):
        self.tree(*(add_test(name, "sh", "-c", MEETS, name, TIMEOUT="60") for name in "ab"))
        self.write("Makefile", f"all:\n\t+'{TARE}' ctest -j\n")
        output = self.call("make", "-j2").stdout
        self.assertIn("Connected to MAKE jobserver", output)
        self.assertNotIn("tokens", output)

    def test_tokens_bound_the_jobs_and_come_back(self):
        os.mkfifo(self.folder / "fifo")
        fifo = os.open(self.folder / "fifo", os.O_RDWR | os.O_NONBLOCK)
        self.addCleanup(os.close, fifo)
        env = {"MAKEFLAGS": f" -j2 --jobserver-auth=fifo:{self.folder}/fifo"}
        self.tree(*(add_test(name, ONE_AT_A_TIME) for name in "abc"))
        self.tare("ctest", "-j3", env=env, code=0)
        os.write(fifo, b"x")
        self.tree(*(add_test(name, "sh", "-c", MEETS, name, TIMEOUT="60") for name in "ab"))
        self.tare("ctest", "-j", env=env, code=0)
        self.assertEqual(os.read(fifo, 9), b"x")
        closed = self.tare("ctest", "-j2", env={"MAKEFLAGS": "--jobserver-auth=3,4"}, code=0)
        self.assertNotIn("jobserver", closed.out)


class Link(Case):
    def setUp(self):
        super().setUp()
        self.write("script/ctest", f'#!/bin/sh\nexec "{TARE}" ctest "$@"\n', executable=True)
        self.link = self.folder / "link/ctest"
        self.link.parent.mkdir()
        self.link.symlink_to(TARE.resolve())
        self.first = f"{self.folder}/link:{self.folder}/script"
        self.env["PATH"] = f"{self.first}:{self.env['PATH']}"

    def test_a_tree_that_needs_the_real_ctest_finds_it(self):
        self.tree("foreach(name a b)\nadd_test(${name} true)\nendforeach()\n")
        self.assertIn("100% tests passed out of 2", self.call("ctest").stdout)
        self.assertEqual(self.tare("show").statuses, {"a": "pass", "b": "pass"})
        self.assertRegex(
            self.call("ctest", "--version").stdout, r"^ctest version 4\.4\.\d+\n\n.*tare"
        )
        self.assertNotRegex(self.tare("doctor").out, f"ctest .*{self.folder}")

    def test_scripts_and_the_manual_go_to_the_real_one(self):
        self.write("job.cmake", 'message("got ${CTEST_SCRIPT_ARG} ${X}")\n')
        done = self.call("ctest", "-S", "job.cmake,night", "-DX:STRING=1", "--html", "r.html")
        self.assertRegex(done.stdout, "(?s)no effect.*--html.*got night 1")
        self.write("job.cmake", 'message(FATAL_ERROR "no")\n')
        self.assertNotEqual(self.call("ctest", "-S", "job.cmake", check=False).returncode, 0)
        self.assertIn("add_test", self.call("ctest", "--help-command-list").stdout)
        run = self.tare("ctest", "-S", "job.cmake", env={"PATH": self.first}, code=1)
        self.assertIn("install CMake", run.err)

    def test_cmake_ctest_command(self):
        self.write("site.cmake", f"set(CMAKE_CTEST_COMMAND {self.link})\n")
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.20)\nproject(x NONE)\nenable_testing()\n"
            "add_test(NAME a COMMAND true)\nadd_custom_target(check ${CMAKE_CTEST_COMMAND})\n",
        )
        self.call("cmake", "-B", "build", f"-DCMAKE_PROJECT_INCLUDE={self.folder}/site.cmake")
        self.call("cmake", "--build", "build", "--target", "check")
        self.assertEqual(self.tare("show", cwd=self.folder / "build").statuses, {"a": "pass"})
