"""CTest trees: verdicts, properties and settings."""

import json

from harness import AS_CTEST, ROOT, TARE, Case, add_test

SPEC = {"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "g", "slots": 2}]}]}


class Conformance(Case):
    def check(self, addition):
        project = self.shared("ctest/conformance")
        self.call("cmake", "-S", project, "-B", "build")
        self.write("build/CTestTestfile.cmake", self.read("build/CTestTestfile.cmake") + addition)
        spec = project / "resources.json"
        run = self.tare("run", "build", "-j4", "--resource-spec-file", spec, code=1)
        rows = [row.split("\t") for row in (project / "expected.tsv").read_text().splitlines()[1:]]
        expected = {name: verdict.replace("disabled", "skipped") for name, verdict in rows}
        self.assertEqual({name: AS_CTEST[s] for name, s in run.statuses.items()}, expected)
        self.assertEqual(run.err, "")

    def test_read_directly(self):
        self.check("")

    def test_evaluated_by_ctest(self):
        self.check("foreach(nothing)\nendforeach()\n")


class GoogleTest(Case):
    def test_the_samples_get_ctests_verdicts(self):
        sources = self.require("/usr/src/googletest")
        # Beside the plain build, where it is compiled once for all later runs.
        build = TARE.parent.parent / "build/googletest"
        self.call(
            "cmake", "-S", ROOT / "tests/support/googletest", "-B", build, f"-DSOURCES={sources}"
        )
        self.call("cmake", "--build", build, "--parallel", "2")
        for tree in "post_build", "pre_test":
            run = self.assert_like_ctest(build / tree, "-j2")
            self.assertGreater(len(run.tests), 40)
            self.assertEqual(set(run.report["summary"]), {"pass", "fail", "skip"})
            self.assertEqual(run.err, "")


class Properties(Case):
    def test_corners_beside_ctest(self):
        self.write("no_shebang", "exit 0\n", executable=True)
        self.write("sub/only_here", "#!/bin/sh\n", executable=True)
        self.write("Debug/configured", "#!/bin/sh\n", executable=True)
        self.tree(
            add_test("relative_folder", "test -f only_here", WORKING_DIRECTORY="sub"), at="sub"
        )
        tree = self.tree(
            add_test("adds_up", "echo $A$B; false", ENVIRONMENT="A=1", PASS_REGULAR_EXPRESSION=12),
            "set_tests_properties(adds_up absent PROPERTIES ENVIRONMENT B=2)\n",
            add_test("empty_pattern", "false", PASS_REGULAR_EXPRESSION=""),
            add_test("empty_element", "true", FAIL_REGULAR_EXPRESSION="a;;b"),
            add_test("after_nul", r"printf 'a\0bad'", FAIL_REGULAR_EXPRESSION="bad"),
            add_test("unsets", 'test -z "${HOME+set}"', ENVIRONMENT="HOME"),
            add_test("inherits", "test $PATH = $OLD:/x", ENVIRONMENT=f"OLD={self.env['PATH']}"),
            'set_tests_properties(inherits PROPERTIES ENVIRONMENT_MODIFICATION "PATH=path_list_append:/x")\n',  # noqa: E501
            add_test("told", "test $CMAKE_CONFIG_TYPE$CTEST_INTERACTIVE_DEBUG_MODE = Debug1"),
            add_test("script", "./no_shebang", "x"),
            add_test("in_folder", "no_shebang", "x"),
            add_test("in_config_folder", "configured", "x"),
            add_test("own_path_unused", "only_here", "x", ENVIRONMENT=f"PATH={self.folder}/sub"),
            add_test("empty_folder", "true", WORKING_DIRECTORY=""),
            add_test("two_is_not_true", "false", WILL_FAIL=2),
            add_test("negative_timeout", "sleep 0.1", TIMEOUT=-1),
            add_test("no_spec", 'test -z "$CTEST_RESOURCE_GROUP_COUNT"', RESOURCE_GROUPS="gpus:1"),
            "subdirs(sub absent)\n",
        )
        self.assertEqual(len(self.assert_like_ctest(tree, "-C", "Debug").tests), 16)

    def test_selections_beside_ctest(self):
        tree = self.tree(
            add_test("setup", "true", FIXTURES_SETUP="db", FIXTURES_REQUIRED="disk"),
            add_test("mount", "true", FIXTURES_SETUP="disk"),
            add_test("user", "true", FIXTURES_REQUIRED="db", LABELS="x;y", DEPENDS="other"),
            add_test("cleanup", "true", FIXTURES_CLEANUP="db"),
            add_test("off", "true", FIXTURES_REQUIRED="db", DISABLED="ON", LABELS="z"),
            add_test("other", "true", LABELS="x", WORKING_DIRECTORY="/"),
            "set_directory_properties(PROPERTIES LABELS folder)\n",
            add_test("late", "true", LABELS="z"),
        )
        for words in (
            *(
                "-R user",
                "-R ^setup",
                "-R cleanup",
                "-E setup",
                "-R user -E setup",
                "-R use -R late",
            ),
            *(
                "-L x",
                "-L x -L y",
                "-L z",
                "-L folder",
                "-LE folder",
                "-LE x -LE y",
                "-L x -E user",
            ),
        ):
            with self.subTest(words):
                self.assert_like_ctest(tree, *words.split())
        for flag in "-E", "-L", "-LE":
            self.assertEqual(len(self.assert_like_ctest(tree, flag, "").tests), 7)

    def test_a_folders_label_is_found_through_a_link(self):
        (self.folder / "link").symlink_to("real")
        self.tree(
            add_test("t", "true", WORKING_DIRECTORY=self.folder / "link"),
            "set_directory_properties(PROPERTIES LABELS unit)\n",
            at="real",
        )
        self.assertEqual(self.listed("real", "-L", "unit"), ["t"])

    def test_one_job_keeps_ctests_order_whatever_the_history(self):
        tree = self.tree(
            add_test("a", "true"),
            add_test("b", "true", DEPENDS="e"),
            add_test("c", "sleep 0.2"),
            add_test("d", "true", COST=5),
            add_test("e", "true"),
        )
        expected = list(self.ctest(tree))
        for _ in range(2):
            tests = self.tare("run", code=0).tests
            self.assertEqual(sorted(tests, key=lambda name: tests[name]["start"]), expected)

    def test_an_unknown_property_gets_one_warning(self):
        self.tree(add_test("a", "true", TIMEOUTT=3), add_test("b", "true", TIMEOUTT=3))
        run = self.tare("run", code=0)
        self.assertRegex(run.err, r"\Atare: warning: .*TIMEOUTT.*did you mean TIMEOUT\?\n\Z")

    def test_a_bad_property_or_program_is_an_error_even_if_failure_is_expected(self):
        self.write("foreign", b"\x7fELF\0\0\0\0 not for this machine", executable=True)
        self.write("crlf", "#!/bin/sh\r\nexit 1\r\n", executable=True)
        self.tree(
            add_test("groups", "false", RESOURCE_GROUPS="gpus=1", WILL_FAIL=1),
            add_test("many", "false", RESOURCE_GROUPS="99999999,gpus:1", WILL_FAIL=1),
            add_test("signal", "false", TIMEOUT_SIGNAL_NAME="SIGKILL", WILL_FAIL=1),
            add_test("foreign", "./foreign", "x", WILL_FAIL=1),
            add_test("crlf", "./crlf", "x", WILL_FAIL=1),
        )
        run = self.tare("run", code=1)
        self.assertEqual(run.report["summary"], {"error": 5})
        self.assertIn("CRLF", run.tests["crlf"]["reason"])

    def test_the_timeout_signal(self):
        script = "trap 'echo asked; exit' USR1; echo ready; while :; do sleep 0.05; done"
        limits = dict(TIMEOUT_AFTER_MATCH="0.1;ready", TIMEOUT_SIGNAL_GRACE_PERIOD=30)
        self.tree(add_test("t", script, TIMEOUT_SIGNAL_NAME="SIGUSR1", **limits))
        test = self.tare("run", code=1).tests["t"]
        self.assertEqual((test["status"], test["output"]), ("timeout", "ready\nasked\n"))

    def test_a_name_used_twice_gains_its_folder(self):
        self.tree(add_test("same", "true"), add_test("same", "true"), at="a/b")
        self.tree(add_test("same", "true"), add_test("alone", "true"), at="c")
        self.tree("subdirs(a/b c)\n")
        self.assertEqual(self.listed(), ["a/b/same", "a/b/same (2)", "c/same", "alone"])
        self.assertEqual(len(self.listed("-R", "^same$")), 3)

    def test_a_property_that_reaches_a_namesake_gets_a_warning(self):
        self.tree(add_test("same", "false"), add_test("same", "true", DISABLED=1))
        run = self.tare("run", code=0)
        self.assertEqual(run.report["summary"], {"skip": 2})
        self.assertRegex(run.err, "several tests are called same.*DISABLED")


class Resources(Case):
    user = 'test "$CTEST_RESOURCE_GROUP_0_GPUS" = id:g,slots:2'

    def test_the_trees_own_file_as_people_save_it(self):
        text = json.dumps(SPEC, indent=1).replace("\n", "\r\n")
        self.tree(
            f'set(CTEST_RESOURCE_SPEC_FILE "{self.folder}/spec.json")\n',
            add_test("t", self.user, RESOURCE_GROUPS="gpus:2"),
        )
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            self.write("spec.json", text.encode(encoding))
            self.tare("run", code=0)

    def test_a_generated_file(self):
        self.write("model.json", json.dumps(SPEC))
        generates = dict(GENERATED_RESOURCE_SPEC_FILE=self.folder / "made.json", FIXTURES_SETUP="f")
        self.tree(
            add_test("user", self.user, RESOURCE_GROUPS="gpus:2", FIXTURES_REQUIRED="f"),
            add_test("probe", "cp model.json made.json", **generates),
        )
        self.tare("run", code=0)
        self.write("model.json", "{")
        self.assertEqual(self.tare("run", code=1).statuses, {"user": "error", "probe": "fail"})

    def test_a_bad_file_is_refused_with_its_place(self):
        self.tree(add_test("t", "true"))
        good = json.dumps(SPEC)
        for text, saying in (
            ('{\n"version": }', "spec.json:2: not valid JSON"),
            (good.replace('"major": 1', '"major": 2'), '"version" must be'),
            (good.replace('"slots": 2', '"slots": "2"'), r'gpus\[0\]: "slots" must be'),
            (good.replace("2}", '2}, {"id": "g"}'), r"gpus\[1\]: its id is used twice"),
            ("[" * 100_000, "not valid JSON"),
        ):
            self.write("spec.json", text)
            self.refuses("run", "--resource-spec-file", "spec.json", saying=saying)
        self.refuses("run", "--resource-spec-file", "absent.json", saying="absent.json: No such")


class Settings(Case):
    def hooks(self, before, after, addition=""):
        self.tree(add_test("kept", "echo test$EXTRA >> order"), add_test("ignored", "false"))
        self.write(
            "CTestCustom.cmake",
            "set(CTEST_CUSTOM_TESTS_IGNORE ${CTEST_CUSTOM_TESTS_IGNORE} ignored)\n"
            f'set(CTEST_CUSTOM_PRE_TEST "{before}")\nset(CTEST_CUSTOM_POST_TEST "{after}")\n'
            + addition,
        )

    def test_the_custom_file(self):
        for addition, seen in ("", "test"), ("set(ENV{EXTRA} !)\n", "test!"):
            self.hooks("sh -c 'echo pre > order'", "sh -c 'echo post >> order'", addition)
            self.write("order", "untouched")
            self.assertEqual((self.listed(), self.read("order")), (["kept"], "untouched"))
            self.assertEqual(self.tare("run", code=0).statuses, {"kept": "pass"})
            self.assertEqual(self.read("order").split(), ["pre", seen, "post"])

    def test_the_custom_file_is_evaluated_in_the_tree(self):
        self.hooks("", "", "include(more.cmake OPTIONAL)\n")
        self.write("more.cmake", "set(CTEST_CUSTOM_POST_TEST false)\n")
        self.refuses("run", saying="post-test command false failed")

    def test_a_failed_pre_test_command_runs_no_test(self):
        self.hooks("sh -c 'echo no licence && false'", "touch post")
        run = self.refuses("run", saying="pre-test command .* failed: exit code 1.*\n.*no licence")
        self.assertEqual(run.statuses, {"kept": "not_run"})
        self.assertFalse((self.folder / "post").exists())

    def test_a_failed_post_test_command_fails_the_run_and_its_reports(self):
        self.hooks("", "false")
        run = self.refuses("run", "--junit", "r.xml", saying="post-test command false failed")
        self.assertEqual((run.statuses, len(run.report["run"]["problems"])), ({"kept": "pass"}, 1))
        self.assertIn('errors="1"', self.read("r.xml"))

    def test_the_parallel_level(self):
        self.tree(add_test("a", "sleep 0.2"), add_test("b", "sleep 0.2"))
        every_cpu = self.tare("run", "-j").report["run"]["jobs"]
        for words, level, jobs in ([], "3", 3), (["-j", "5"], "3", 5), ([], "", every_cpu):
            run = self.tare("run", *words, env={"CTEST_PARALLEL_LEVEL": level}, code=0)
            self.assertEqual(run.report["run"]["jobs"], jobs)
            self.assertNotIn("would have saved", run.out)
        run = self.tare("run", code=0)
        self.assertEqual(run.report["run"]["jobs"], 1)
        self.assertEqual(f"-j{every_cpu} would have saved" in run.out, every_cpu > 1)
        self.refuses("run", env={"CTEST_PARALLEL_LEVEL": "x"}, saying="CTEST_PARALLEL_LEVEL")

    def test_the_default_time_limit(self):
        self.tree(
            add_test("a", "true"),
            add_test("b", "true", TIMEOUT=0),
            add_test("c", "true", TIMEOUT=7),
        )

        def limits(*words):
            return [test["timeout"] for test in self.tare("list", *words).tests.values()]

        self.assertEqual(limits(), [1500, 0, 7])
        self.write("DartConfiguration.tcl", "# settings\r\nTimeOut: 40\r\n")
        self.assertEqual(limits(), [40, 0, 7])
        self.assertEqual(limits("--timeout", "3", "--timeout-scale", "2"), [6, 0, 14])
        self.assertEqual(limits("--timeout", "0"), [0, 0, 7])

    def test_a_multi_config_tree(self):
        self.write(
            "source/CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\nenable_testing()\n"
            "add_test(NAME is_debug COMMAND test $<CONFIG> = Debug)\n"
            "add_test(NAME release_only CONFIGURATIONS Release COMMAND true)\n",
        )
        self.call("cmake", "-S", "source", "-B", "build", "-G", "Ninja Multi-Config")
        self.refuses("run", "build", saying="choose a configuration with -C: Debug, Release")
        for configuration, code in ("debug", 0), ("Release", 1), ("Other", 1):
            run = self.assert_like_ctest(self.folder / "build", "-C", configuration)
            self.assertEqual(run.code, code)
