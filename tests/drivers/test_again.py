"""A run that is resumed or repeated is the run that was asked for."""

import json
import os
import random
import resource
import shutil
import signal

from harness import ROOT, SANITIZED, TARE, Case, add_test, by_variable
from option_tables import options_of
from process.test_unruly import limit

HOLD = "if test -e $TOP/hold; then echo $$ > $TOP/pid; exec sleep 600; fi"


class Again(Case):
    def setUp(self):
        super().setUp()
        self.env["TOP"] = str(self.folder)

    def cut_short(self, *words, number=signal.SIGKILL, **options):
        self.write("hold", "")
        process = self.start(*words, **options)
        self.pid_in("pid")
        process.send_signal(number)
        self.finish(process)
        for name in "hold", "pid":
            (self.folder / name).unlink()

    def project(self, *lines):
        self.write("hold.sh", HOLD)
        head = "cmake_minimum_required(VERSION 3.16)", "project(p NONE)", "enable_testing()"
        self.write("CMakeLists.txt", "\n".join(head + lines))


# Every program of the project passes here, and the one whose turn it is waits to be killed.
STEP = """cd "$(dirname "$0")"
turn=1; until mkdir turns/$turn 2>/dev/null; do turn=$((turn + 1)); done
if test $turn = "$STOP_AT"; then echo $$ > pid; until test -e go; do sleep 0.02; done; fi
test $turn != "$STOP_AT" || { test "$1" = "! test -e bad-post" || exec sleep 600; exit 9; }
eval "$1"
"""

PROJECT = """cmake_minimum_required(VERSION 3.16)
project(p NONE)
enable_testing()
set(step sh ${CMAKE_SOURCE_DIR}/step)
execute_process(COMMAND ${step} true)
add_custom_target(all_of_it ALL COMMAND ${step} true)
file(WRITE ${CMAKE_BINARY_DIR}/CTestCustom.cmake
  "set(CTEST_CUSTOM_POST_TEST \\"sh ${CMAKE_SOURCE_DIR}/step '! test -e bad-post'\\")")
add_test(NAME prepare COMMAND ${step} true)
add_test(NAME user COMMAND ${step} "test 'is${STRICT}' != isON")
add_test(NAME wrapped COMMAND ${step} "! printenv WRAPPED")
add_test(NAME breaks COMMAND ${step} "! test -e bad-test")
add_test(NAME late COMMAND ${step} "! test -e bad-tries || test $(echo >>tries; wc -l <tries) = 3")
set_tests_properties(prepare PROPERTIES FIXTURES_SETUP f)
set_tests_properties(user PROPERTIES FIXTURES_REQUIRED f LABELS label)
set_tests_properties(late PROPERTIES RUN_SERIAL ON LABELS case)
"""

# They run no test, are the ways of going back themselves, or need what is outside the folder.
NOT_DRAWN = {"--resume", "--rerun-failed", "--continue", "--dry-run", "--generate", "--state-dir"}
NOT_DRAWN |= {"--debugger", "--slurm", "--submit", "--update", "--build-dir", "-B", "--test-dir"}
# What a killed program leaves is not theirs to judge.
NOT_DRAWN |= {"--memcheck", "--profile"}
# A run that is killed in this build has not been stored yet.
NOT_DRAWN |= {"--build"}


class Property(Again):
    def reset(self, command):
        names = "turns", ".tare", "go", "pid", "tries", "build" if command == "ci" else "turns"
        self.call("rm", "-rf", *names)
        (self.folder / "turns").mkdir()
        for name in "one", "two":
            self.write(name, "user\nlate\nbreaks\n" if name == "one" else "wrapped\n")

    def outcome(self, run):
        stored = self.tare("show").report
        stages = {stage["id"]: stage["status"] for stage in stored.get("stages", [])}
        verdicts = {test["id"]: test["status"] for test in stored["tests"]}
        return run.code, verdicts, stages

    def draw(self, generator, options, probe):
        words = []
        for name in generator.sample(sorted(options), 8):
            word = generator.choice(options[name])
            words += [word] * (self.tare(*probe, *words, word, report=False).code == 0)
        return words + generator.choice([[], ["--retries=1"], ["--retries=2"]])

    def check(self, command, probe, rounds, seed):
        generator = random.Random(seed)
        self.write("step", STEP)
        self.write("CMakeLists.txt", PROJECT)
        after = 'command = { "sh", os.getenv "TOP" .. "/step", "! test -e bad-after" }'
        self.write("tare.lua", f'tare.after {{ name = "verify", {after} }}')
        self.reset("ci")
        self.call("cmake", "-B", "build")
        options = options_of(self, command[0])
        options = {name: words for name, words in options.items() if name not in NOT_DRAWN}
        codes = []
        while len(codes) < (2 if SANITIZED else rounds):
            self.reset("run")
            self.call("rm", "-f", *self.folder.glob("bad-*"))
            self.write(f"bad-{generator.choice(['post', 'test', 'tries', 'after', 'none'])}", "")
            words = self.draw(generator, options, probe)
            self.reset(command[0])
            whole = self.tare(*command, *words, report=False)
            turns = len(os.listdir(self.folder / "turns"))
            # A run that stops at a failure is incomplete by itself, and --resume goes on with it.
            if not turns or not self.logs() or not self.tare("show").report["run"]["complete"]:
                continue
            expected = self.outcome(whole)
            self.reset(command[0])
            turn = generator.randint(1, turns)
            process = self.start(*command, *words, report=False, env={"STOP_AT": str(turn)})
            self.pid_in("pid")
            process.send_signal(generator.choice([signal.SIGKILL, signal.SIGTERM]))
            self.write("go", "")
            self.finish(process)
            typed = generator.choice([command[:1], [*command, *words]])
            with self.subTest(words=words, turn=turn, typed=typed):
                self.assertEqual(
                    self.outcome(self.tare(*typed, "--resume", report=False)), expected
                )
                (log,) = self.logs()
                request = [line["request"] for line in log if "request" in line][-1]
                self.assertLessEqual(set(words), set(request["words"]))
            codes.append(whole.code)
        self.assertTrue(SANITIZED or {0, 1} <= set(codes), codes)

    def test_a_resumed_run_ends_as_the_uninterrupted_one(self):
        self.check(["run", "build"], ["list", "build"], 16, seed=1)

    def test_so_does_a_build(self):
        self.check(["ci"], ["ci", "--dry-run"], 7, seed=2)


class Request(Again):
    def header_suite(self):
        self.write("tool", f'#!/bin/sh\n{HOLD}\nprintf "%s " "$@" > $TOP/seen; exit 1', True)
        self.write("suite/t.misc", "//pass\n//\n")
        return "run", "suite", "--tool=./tool"

    def test_bytes_that_are_not_utf8_are_kept(self):
        folder = self.folder / "r\udce9s"
        words = *self.header_suite(), "--tool-arg", "caf\udce9"
        folder.mkdir()
        for name in "tool", "suite":
            (self.folder / name).rename(folder / name)
        self.cut_short(*words, cwd=folder)
        for word in "--resume", "--rerun-failed":
            self.assertNotIn("anew", self.tare("run", word, cwd=folder, code=1).err)
            self.assertIn(b"caf\xe9 ", (self.folder / "seen").read_bytes())
            (self.folder / "seen").unlink()

    def test_a_secret_must_be_given_again(self):
        secret = "--tool-arg=db://me:hunter2@host/x"
        self.cut_short(*self.header_suite(), secret)
        self.assertNotIn("hunter2", json.dumps(self.logs()))
        for word in "--resume", "--rerun-failed":
            self.refuses("run", word, saying="db://host/x.*give it again")
            self.assertFalse((self.folder / "seen").exists())
            self.tare("run", word, secret, code=1)
            self.assertEqual(self.read("seen").count("db://"), 1)
            self.assertIn("hunter2", self.read("seen"))
            self.assertNotIn("hunter2", json.dumps(self.logs()))
            (self.folder / "seen").unlink()

    def test_what_is_typed_again_takes_effect_or_is_refused(self):
        self.tree(add_test("t", HOLD))
        self.cut_short("run", "--wrap=env A=1", "-j1")
        for word in "--wrap=env A=2", "--fail-on-flaky", "--shuffle", "--strict":
            self.refuses("run", "--resume", word, saying=f"and this one has '?{word}")
        run = self.tare("run", "--resume", "--wrap", "env A=1", "--timeout=99", code=0)
        self.assertLessEqual({"-j1", "--timeout=99"}, set(run.report["run"]["request"]["words"]))

    def test_what_was_typed_on_resuming_is_stored_too(self):
        self.tree(add_test("t", HOLD))
        self.cut_short("run")
        self.cut_short("run", "--resume", "--junit=r.xml", number=signal.SIGTERM)
        (self.folder / "r.xml").unlink()
        self.tare("run", "--resume", code=0)
        self.assertIn('name="t"', self.read("r.xml"))

    def test_the_stored_samples_resume_and_rerun(self):
        for name in "command-line", "request":
            with self.subTest(name):
                self.call("rm", "-rf", ".tare")
                self.tree(
                    add_test("failed", "! printenv WRAPPED"), add_test("held", "true"), at="b"
                )
                sample = (ROOT / f"tests/samples/unfinished/{name}.jsonl").read_text()
                run = json.loads(sample.split("\n")[0])
                log = sample.replace(run["cwd"], str(self.folder))
                self.write(f".tare/runs/{run['id']}/log.jsonl", log)
                resumed = self.tare("run", "--resume", code=1)
                self.assertEqual(resumed.report["run"]["id"], run["id"])
                self.assertEqual(resumed.statuses, {"failed": "fail", "held": "pass"})
                again = self.tare("run", "b", "--rerun-failed", code=1)
                self.assertEqual(again.statuses, {"failed": "fail"})


class Ending(Again):
    def test_a_checkers_late_finding_outlasts_any_kill(self):
        report = "==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x1"
        log = "$(echo $ASAN_OPTIONS | sed 's/.*log_path=//; s/:.*//' | tr -d \\\"\\').1"
        server = f"until rm asked; do sleep 0.02; done; echo '{report}' > {log}; touch served"
        self.tree(
            add_test("start", f"({server}) >/dev/null 2>&1 &", FIXTURES_SETUP="f"),
            add_test(
                "first",
                "rm -f served; touch asked; until test -e served; do sleep 0.02; done",
                FIXTURES_REQUIRED="f",
            ),
            add_test("second", HOLD, FIXTURES_REQUIRED="f"),
        )
        for number in signal.SIGTERM, signal.SIGKILL:
            self.cut_short("run", "--sanitizer=address", number=number)
            self.cut_short("run", "--resume", number=signal.SIGTERM)
            run = self.refuses("run", "--resume", saying="defects in a process that start left")
            self.assertEqual(set(run.statuses.values()), {"pass"})

    def test_tries_before_the_kill_count(self):
        self.tree(add_test("t", f"if test -e n; then {HOLD}; fi; echo >>n; test $(wc -l <n) = 3"))
        self.cut_short("run", "--retries=1")
        self.assertEqual(self.tare("run", "--resume", code=1).statuses, {"t": "fail"})

    def test_no_room_for_a_tests_output_stops_the_run(self):
        self.tree(add_test("a", "echo >> ran"), add_test("b", "seq 100000"), add_test("c", "true"))
        small = limit(resource.RLIMIT_FSIZE, 60_000)
        run = self.refuses("run", preexec_fn=small, saying="too large; make room, and --resume")
        self.assertEqual(run.statuses, {"a": "pass", "b": "not_run", "c": "not_run"})
        self.assertEqual(self.tare("run", "--resume", code=0).report["summary"], {"pass": 3})
        self.assertEqual(self.read("ran"), "\n")

    def test_a_step_that_was_cut_short_is_never_passed_over(self):
        self.project("add_test(NAME t COMMAND true)")
        steps = {"once": "echo >> $TOP/ran", "held": f"{HOLD}; false"}
        lines = (
            f'tare.after {{ name = "{n}", command = {{ "sh", "-c", "{c}" }} }}'
            for n, c in steps.items()
        )  # noqa: E501
        self.write("tare.lua", "\n".join(lines))
        self.cut_short("ci")
        shutil.copytree(self.folder / ".tare", self.folder / "copy")
        self.tare("ci", "--continue=last", "--stages=update", "--state-dir=copy", code=1)
        self.assertIn("held", self.tare("ci", "--resume", code=1).out)
        self.assertEqual(self.read("ran"), "\n")

    def test_a_continued_build_with_other_options_is_tested_again(self):
        self.project('add_test(NAME t COMMAND sh -c "! printenv WRAPPED")')
        self.tare("ci", code=0)
        self.tare("ci", "--continue=last", "--wrap=env WRAPPED=1", code=1)
        self.tare("ci", "--rerun-failed", code=1)
        self.tare("run", "build", "--rerun-failed", code=1)

    def test_fail_on_flaky(self):
        self.tree(add_test("t", "rm tried || ! touch tried"))
        self.tare("run", "--retries=1", code=0)
        run = self.tare("run", "--retries=1", "--fail-on-flaky", "--junit=r.xml", code=1)
        self.assertEqual(run.statuses, {"t": "flaky"})
        self.assertRegex(run.out, "Failures:\n.*--fail-on-flaky")
        self.assertRegex(self.read("r.xml"), '<failure message="passed on .*--fail-on-flaky')
        self.assertEqual(self.tare("show", code=1).out, run.out)
        self.tare("run", "--retries=1", "--fail-on-flaky", "--baseline=last", code=1)
        self.assertEqual(self.listed("--rerun-failed"), ["t"])


class LatestResult(Again):
    def setUp(self):
        super().setUp()
        self.tree(*map(by_variable, "abc"), at="project/build")
        (self.folder / "elsewhere").mkdir()

    def run_in(self, folder, *words, fail=""):
        env = dict.fromkeys(fail, "false")
        return self.tare("run", *words, cwd=self.folder / folder, env=env)

    def test_it_outlives_a_narrower_run(self):
        self.run_in("project", "build", fail="ab")
        self.run_in("project", "build", "-R", "a")
        self.run_in("project", "build", "-R", "c", fail="c")
        self.assertEqual(list(self.run_in("project", "--rerun-failed").tests), ["b", "c"])
        self.assertIn("finds no test that failed", self.run_in("project", "--rerun-failed").err)

    def test_it_is_found_from_every_folder(self):
        places = {"project": "build", "project/build": ".", "elsewhere": "../project/build"}
        for (folder, path), name in zip(places.items(), "abc"):
            self.run_in(folder, path, fail=name)
            for other, own in places.items():
                run = self.run_in(other, own, "--rerun-failed", fail=name)
                self.assertEqual(run.statuses, {name: "fail"})
        self.assertEqual(len(list(self.folder.glob("**/.tare"))), 3)
        self.assertIn(
            "holds no run",
            self.run_in(".", "project/build", "--rerun-failed", "--state-dir=own").err,
        )  # noqa: E501

    def test_paths_start_where_they_were_typed(self):
        self.write("project/wrap", '#!/bin/sh\n! "$@"', executable=True)
        self.run_in("project", "build", "--wrap", "./wrap env")
        self.assertEqual(
            self.run_in("project/build", "--rerun-failed").report["summary"], {"fail": 3}
        )  # noqa: E501

    def test_failures_under_two_values_are_not_mixed(self):
        for name in "ab":
            self.run_in("project", "build", "-R", name, f"--wrap=env {name}=false")
        self.assertIn("give the one to use", self.run_in("project", "--rerun-failed").err)
        run = self.run_in("project", "--rerun-failed", "--wrap=env a=false")
        self.assertEqual(run.statuses, {"a": "fail", "b": "pass"})

    def test_a_debugger_gives_no_verdict(self):
        self.run_in(".", "project/build", fail="a")
        self.assertEqual(self.run_in(".", "project/build", "-Ra", "--debugger=true").code, 0)
        self.assertEqual(self.listed("--rerun-failed"), ["a"])
        self.assertEqual(self.tare("runs").report["runs"][0]["state"], "debugged")
        for words in "compare last~1 last", "run project/build --baseline=last":
            self.refuses(*words.split(), saying="under --debugger")

    def test_a_rerun_command_works_in_any_folder(self):
        self.tree(
            add_test("start", "echo >> ../started", FIXTURES_SETUP="f"),
            add_test("t", "false", FIXTURES_REQUIRED="f"),
            at="b",
        )
        rerun = self.tare("run", "b", code=1).tests["t"]["rerun"]
        self.assertIn(str(TARE), rerun)
        self.call("sh", "-c", rerun, cwd=self.folder / "elsewhere", check=False)
        self.assertEqual(self.read("started"), "\n\n")
