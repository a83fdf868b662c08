"""`tare ci` that is killed, resumed, or continued with other options."""

import json
import signal

from drivers.test_ci import PASSING, Project

# Where it finds its file hang-NAME, it tells so and waits to be killed.
STEP = """#!/bin/sh
cd "$(dirname "$0")"
if [ -e hang-$1 ]; then rm hang-$1; echo $$ > waits; exec sleep 600; fi
echo $1 >> done
cat says-$1 2>/dev/null
test ! -e fail-$1
"""
BUILD = "add_custom_target(x ALL COMMAND ${CMAKE_SOURCE_DIR}/step build)"


def step_test(name):
    return f"add_test(NAME {name} COMMAND ${{CMAKE_SOURCE_DIR}}/step {name})"


class Again(Project):
    def setUp(self):
        super().setUp()
        self.write("src/step", STEP, executable=True)

    def kill_in(self, name, *words):
        self.write(f"src/hang-{name}", "")
        process = self.start("ci", *words)
        self.pid_in("src/waits")
        process.send_signal(signal.SIGKILL)
        self.finish(process)
        (self.folder / "src/waits").unlink()

    def test_a_repeated_build_that_is_killed_has_not_passed(self):
        self.project(PASSING, BUILD)
        for stages in "configure,build", "configure,build,test":
            self.build("--stages", stages)
            self.assertNotIn("killed", self.ci("--continue=last", "--stages=build").out)
            self.assertNotIn("killed", self.tare("show", code=0).out)
            self.kill_in("build", "--continue=last", "--stages=build")
            failure = self.write("src/fail-build", "")
            self.assertEqual(self.ci("--resume", code=1).outcome["build"], "fail")
            failure.unlink()

    def test_an_option_of_the_build_builds_again(self):
        self.project(PASSING, BUILD, "add_custom_target(y COMMAND false)")
        self.build("--name=first")
        again = "--continue=first", "--target=y"
        self.refuses("ci", *again, "--stages=test", saying="--target: .* add the stage build")
        self.assertEqual(self.ci(*again, code=1).outcome["build"], "fail")

    def test_a_new_configuration_needs_a_new_build(self):
        self.project(PASSING, BUILD)
        self.build("-DA=1")
        for stages in "configure", "configure,test":
            words = "--continue=last", "--stages", stages, "-DA=2"
            self.refuses("ci", *words, saying="add the stage build")

    def test_options_of_stages_that_do_not_run_are_named(self):
        self.project(PASSING, BUILD)
        self.assertNotIn("no effect", self.build("--target=x", "--fresh").out)
        self.assertNotIn("no effect", self.ci("--continue=last", "--stages=test").out)
        said = self.build("--stages=test", "--target=x", "--fresh").out
        self.assertIn("--target has no effect", said)
        self.assertIn("--fresh has no effect", said)

    def test_warnings_fail_after_a_kill(self):
        self.project(step_test("t"), BUILD)
        self.write("src/says-build", "a.c:1:1: warning: x\n")
        self.build()
        self.kill_in("build", "--continue=last", "--fail-on-warning")
        self.assertEqual(self.ci("--resume", code=1).outcome["build"], "fail")
        self.kill_in("t", "src", "-B", "b", "--fail-on-warning")
        run = self.ci("--resume", code=1)
        self.assertEqual((run.outcome["build"], run.statuses), ("fail", {"t": "pass"}))

    def test_an_earlier_warning_of_cmakes_is_judged(self):
        self.project(PASSING, 'message(WARNING "old")')
        self.build()
        again = "--continue=last", "--fail-on-warning"
        self.refuses("ci", *again, "--stages=build,test", saying="add the stage configure")
        self.assertEqual(self.ci(*again, code=1).outcome["configure"], "fail")

    def test_coverage_is_judged_after_a_kill(self):
        lines = "add_executable(a a.c)", "add_test(NAME a COMMAND a)", step_test("t")
        self.project(*lines, languages="C")
        self.write("src/a.c", "int main(int n, char **v) {\nif (n > 1)\nreturn 0;\nreturn !v;\n}\n")
        self.kill_in("t", "src", "-B", "b", "--min-coverage=80")
        self.refuses("ci", "--resume", "--min-coverage=70", saying="had --min-coverage=80")
        self.assertIn("3 of 4 lines ran", self.ci("--resume", code=1).stages["coverage"]["reason"])

    def test_what_an_earlier_part_ignored_stays_listed(self):
        self.project(step_test("t"))
        self.write("b/CTestCustom.cmake", "set(CTEST_CUSTOM_ERROR_PRE_CONTEXT 3)")
        whole = self.build().report["run"]["ignored"]
        self.assertTrue(whole)
        self.kill_in("t", "src", "-B", "b")
        self.assertEqual(self.tare("show").report["run"]["ignored"], whole)
        self.assertEqual(self.ci("--resume").report["run"]["ignored"], whole)
        self.assertEqual(
            self.ci("--continue=last", "--stages=test").report["run"]["ignored"], whole
        )

    def test_a_presets_filter_outlasts_a_kill(self):
        self.project(*map(step_test, "abc"))
        test = dict(name="p", configurePreset="p", filter=dict(exclude=dict(name="c")))
        presets = dict(version=6, configurePresets=[dict(name="p")], testPresets=[test])
        self.write("src/CMakePresets.json", json.dumps(presets))
        self.kill_in("b", "src", "--preset=p")
        self.assertEqual(self.ci("--resume").statuses, {"a": "pass", "b": "pass"})

    def test_a_secret_for_cmake_is_not_stored(self):
        self.project(PASSING, "file(WRITE ${CMAKE_SOURCE_DIR}/seen ${URL})")
        define = "-DURL=https://user:hunter2@example.org/?a=1&token=hunter2"
        runs = [self.build("-v", "--stages=configure,build", "--", define)]
        self.assertEqual("-DURL=" + self.read("src/seen"), define)
        runs.append(self.refuses("ci", "--continue=last", saying="give it again"))
        runs.append(self.ci("--continue=last", "--", define))
        runs.append(self.build("--stages=test"))
        self.assertIn("also configured with", runs[-1].out)
        runs.append(self.build("--stages=test", "--", define + "3", code=2))
        runs.append(self.tare("ci", "src", "--dry-run", "--", define, code=0))
        for run in runs:
            self.assertNotIn("hunter2", run.out + run.err + json.dumps(run.report))
        self.assertEqual(self.call("grep", "-rl", "hunter2", ".tare", check=False).stdout, "")
