"""`tare ci`: CMake's own arguments, a cache that the user made, and the gates on warnings and
coverage."""

import json

from drivers.test_ci import PASSING, Project

WORDS = 'add_test(NAME t COMMAND sh -c "echo ${A},${B},${C} > ${CMAKE_SOURCE_DIR}/seen")'


class Arguments(Project):
    def seen(self, *words, **options):
        self.build(*words, **options)
        return self.read("src/seen").strip()

    def test_they_reach_cmake_on_either_side_of_the_dashes(self):
        self.project(WORDS, 'message(AUTHOR_WARNING "old")', 'message(VERBOSE "wordy")')
        self.write("host.cmake", 'set(A 1${C} CACHE STRING "")\nset(C 9 CACHE STRING "" FORCE)')
        self.write("chain.cmake", "set(B 2)")
        words = "-C host.cmake --toolchain chain.cmake -Wno-dev --log-level=VERBOSE -DC=3".split()
        for dashes in [], ["--"]:
            run = self.build("-v", "--fail-on-warning", *dashes, *words)
            self.assertEqual(self.read("src/seen"), "13,2,3\n")
            self.assertIn("wordy", run.out)
            self.call("mkdir", "-p", "elsewhere")
            again = "--continue=last", "--stages=configure,build,test", "--state-dir=../.tare"
            self.ci(*again, cwd=self.folder / "elsewhere")
        self.refuses("ci", "src", "-C", "hots.cmake", saying="there is no file .*hots.cmake")

    def test_a_projects_option_wins_over_cmakes(self):
        self.project(WORDS)
        self.write("src/tare.lua", "tare.define { A = tare.options { trace = {} }.trace }")
        self.assertEqual(self.seen("--", "--trace", "--log-context"), "ON,,")

    def test_targets(self):
        names = "a", "b", "c"
        self.project(PASSING, *(f"add_custom_target({n} COMMAND touch {n}.made)" for n in names))
        self.build("--target=a", "--target", "c")
        self.assertEqual(sorted(p.stem for p in self.folder.glob("b/*.made")), ["a", "c"])

    def test_the_users_cache_stays_and_tares_options_do_not(self):
        self.project(WORDS)
        self.call("cmake", "-S", "src", "-B", "b", "-DA=1", "-DB=1")
        self.assertEqual(self.seen("-DB=2", "-DC=2"), "1,2,2")
        self.assertEqual(self.seen(), "1,1,")
        self.assertEqual(self.seen("-DB=2"), "1,2,")
        self.call("cmake", "-DC=3", "-UA", "b")
        self.assertEqual(self.seen(), ",1,3")
        self.call("mv", "b", "moved")
        self.assertIn("made by hand", self.ci("src", "-B", "moved").out)
        self.call("mv", "moved", "b")
        self.assertEqual(self.seen(), ",1,3")
        self.assertEqual(self.seen("--fresh"), ",,")
        self.assertNotIn("made by hand", self.build().out)

    def test_another_compiler_does_not_cost_the_user_the_cache(self):
        self.project(WORDS, languages="C")
        self.call("cmake", "-S", "src", "-B", "b", "-DA=1", "-DCMAKE_C_COMPILER=gcc")
        self.assertEqual(self.seen("-DCMAKE_C_COMPILER=clang", "-DB=2"), "1,2,")

    def test_the_tests_are_those_of_the_configuration_that_was_built(self):
        self.project(
            'set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)',
            "add_test(NAME fast CONFIGURATIONS Release COMMAND false)",
        )
        run = self.build(code=1)
        self.assertEqual(run.statuses, {"fast": "fail"})
        self.assertIn("-C Release", self.tare("ci", "src", "-Bb", "--dry-run").out)

    def test_sanitizers_combine_if_a_program_can_hold_them(self):
        self.project()
        for words in "--sanitizer=undefined,Address", "--sanitizer=undefined --sanitizer=address":
            said = self.tare("ci", "src", "--dry-run", *words.split(), code=0).out
            self.assertIn("-fsanitize=address;-fsanitize=undefined", said)
        self.refuses("ci", "src", "--sanitizer=leak,thread", saying="use two builds")
        self.refuses("ci", "src", "--sanitizer=leak,", saying="is not one of")


class Warnings(Project):
    def prints(self, *lines):
        self.write("src/log.txt", "\n".join(lines) + "\n")
        command = "COMMAND cat ${CMAKE_SOURCE_DIR}/log.txt COMMAND touch made"
        self.project(
            PASSING,
            f"add_custom_command(OUTPUT made {command})",
            "add_custom_target(x ALL DEPENDS made)",
        )

    def test_the_projects_own_patterns(self):
        self.prints(
            "third/a.c:1:1: warning: x",
            "third/m.f90:2:9:",
            "Warning: y",
            "own.c:2:1: warning: z",
            "HMM one",
            "OUCH two",
            "OUCH harmless",
        )
        patterns = dict(WARNING_EXCEPTION="third/", WARNING_MATCH="^HMM", ERROR_MATCH="^OUCH")
        patterns["ERROR_EXCEPTION"] = "harmless"
        lines = [f"set(CTEST_CUSTOM_{name} {value})\n" for name, value in patterns.items()]
        self.write("b/CTestCustom.cmake", "".join(lines))
        found = self.build("--strict").stages["build"]["diagnostics"]
        self.assertEqual(
            [(item["text"], item.get("error", False)) for item in found],
            [("own.c:2:1: warning: z", False), ("HMM one", False), ("OUCH two", True)],
        )
        self.write("b/CTestCustom.cmake", 'set(CTEST_CUSTOM_ERROR_MATCH "(")')
        self.assertIn("CTestCustom.cmake:1", self.build(code=2).stages["build"]["reason"])

    def test_a_warning_fails_however_the_run_goes_on(self):
        self.prints("a.c:1:1: warning: x")
        self.build("--name=lenient")
        again = "--continue=lenient", "--fail-on-warning"
        self.refuses("ci", *again, "--stages=test", saying="no build to judge")
        self.assertEqual(self.ci(*again, code=1).outcome["build"], "fail")
        run = self.build("--fail-on-warning", code=1)
        self.assertEqual((run.outcome["build"], run.statuses), ("fail", {"t": "pass"}))
        self.build("--fail-on-warning", "--stages=configure,build", code=1)
        self.ci("--continue=last", "--stages=test", code=1)
        self.ci("--continue=last", code=1)
        self.prints("fine")
        self.build("--fail-on-warning")


class LeastCoverage(Project):
    def setUp(self):
        super().setUp()
        tests = "add_test(NAME bare COMMAND a)\nadd_test(NAME more COMMAND a 1)"
        self.project("add_executable(a a.c)", tests, languages="C")
        code = "int main(int n, char **v) {\nif (n > 1)\nreturn 0;\nreturn !v;\n}\n"
        self.write("src/a.c", code)

    def test_it_is_judged_whenever_the_tests_have_run(self):
        self.build("--min-coverage=75%", "-R", "bare")
        run = self.ci("--continue=last", "--min-coverage=75.1", code=1)
        self.assertIn("3 of 4 lines ran", run.stages["coverage"]["reason"])
        run = self.build("--min-coverage=80", "--stages=configure,build", "-R", "bare")
        self.assertIn("not judged", run.out)
        self.ci("--continue=last", "--stages=test", code=1)
        self.build("--min-coverage=1", code=1, env={"GCOV_PREFIX": str(self.folder / "away")})
        self.refuses("ci", "src", "--min-coverage=101", saying="not a percentage")

    def test_shards_are_judged_together(self):
        for k in 1, 2:
            words = "--min-coverage=100", f"--shard={k}/2", f"--json={k}.json"
            self.assertIn("not judged", self.tare("ci", "src", *words, code=0).out)
        self.tare("show", "1.json", "2.json", code=0)
        self.call("rm", "-rf", ".tare")
        stage = self.tare("show", "1.json", "2.json", code=1).report["stages"][-1]
        self.assertIn("3 of 4 lines are known to have run", stage["reason"])
        self.assertEqual(json.loads(self.read("1.json"))["stages"][-1]["min_coverage"], 100)
