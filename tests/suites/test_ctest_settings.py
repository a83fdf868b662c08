"""The table of CTest's settings, and what becomes of one that is not honoured."""

import ctypes
import json
import re
import subprocess
from pathlib import Path

from harness import ROOT, Case, add_test

BEYOND = "foreach(nothing)\nendforeach()\n"


def ignored(run):
    return {item["setting"]: item["place"] for item in run.report["run"]["ignored"]}


def schema_fields(schema, node, path="", seen=()):
    """The dotted paths of all fields in the JSON schema of presets."""
    if not isinstance(node, dict) or node.get("$ref") in seen:
        return
    if "$ref" in node:
        target = schema
        for key in node["$ref"].split("/")[1:]:
            target = target[key]
        yield from schema_fields(schema, target, path, (*seen, node["$ref"]))
    choices = [choice for key in ("oneOf", "anyOf", "allOf") for choice in node.get(key, [])]
    for inner in node.get("items"), *choices:
        yield from schema_fields(schema, inner, path, seen)
    for name, inner in node.get("properties", {}).items():
        yield path + name
        yield from schema_fields(schema, inner, f"{path}{name}.", seen)


class Table(Case):
    def rows(self, title):
        """From each name in a section of the page to what tare does with it."""
        page = self.tare("ctest-settings", code=0).out
        (section,) = [part for part in page.split("\n## ") if title in part.partition("\n")[0]]
        rows = [line.split("|") for line in section.splitlines() if line.startswith("| `")]
        names = [(name, row[2].strip()) for row in rows for name in re.findall("`(.*?)`", row[1])]
        self.assertEqual(len(names), len(dict(names)), "a name has two rows")
        return dict(names)

    def cmake(self):
        prefix = self.conda("cmake=4.4")
        return prefix / "bin", prefix / "share/cmake-4.4"

    def assert_has(self, title, names, at_least):
        self.assertGreaterEqual(len(names), at_least)
        self.assertEqual(set(names) - set(self.rows(title)), set())

    def test_the_manual_has_it(self):
        page = self.tare("ctest-settings", code=0).out
        self.assertEqual(page, (ROOT / "docs/ctest-settings.md").read_text())

    def test_it_has_just_the_commands_that_ctest_has(self):
        programs, _ = self.cmake()
        self.tree('get_cmake_property(all COMMANDS)\nmessage("${all}")\n')
        lines = self.call(programs / "ctest", "-N").stdout.splitlines()
        (commands,) = [line for line in lines if "add_test" in line]
        self.assertEqual(set(self.rows("Commands")), set(commands.split(";")))

    def test_it_has_all_that_cmakes_manual_has(self):
        _, share = self.cmake()

        def pages(pattern):
            return [path.stem for path in (share / "Help").glob(pattern + ".rst")]

        self.assert_has("properties", pages("prop_test/*"), 29)
        self.assert_has("CTestCustom", pages("variable/CTEST_CUSTOM_*"), 18)
        self.assert_has("Environment", pages("envvar/CTEST_*"), 8)
        template = (share / "Modules/DartConfiguration.tcl.in").read_text()
        self.assert_has("DartConfiguration", re.findall(r"^(\w+):", template, re.MULTILINE), 50)
        manual = (share / "Help/manual/ctest.1.rst").read_text()
        steps = manual[manual.index("\nCTest Start Step\n") : manual.index("\nShow as JSON")]
        self.assert_has("DartConfiguration", re.findall(r"^``(\w+)``$", steps, re.MULTILINE), 70)

    def test_it_has_every_field_of_a_preset(self):
        _, share = self.cmake()
        schema = json.loads((share / "Help/manual/presets/schema.json").read_text())
        fields = {path for path in schema_fields(schema, schema) if not path.endswith("$comment")}
        leaves = {path for path in fields if not any(f.startswith(path + ".") for f in fields)}
        rows = self.rows("presets")

        def has_row(path):
            """A row for an object stands for its fields."""
            general = re.sub(r"^\w+\.", "*.", path)
            return (
                path in rows or general in rows or "." in path and has_row(path.rsplit(".", 1)[0])
            )

        self.assertGreater(len(leaves), 100)
        self.assertEqual({path for path in leaves if not has_row(path)}, set())

    def test_just_the_properties_that_it_calls_unsupported_are_ignored(self):
        rows = self.rows("properties")
        values = {"TIMEOUT_AFTER_MATCH": "1;x"}
        self.tree(*(add_test(name, "true", **{name: values.get(name, "1")}) for name in rows))
        named = re.findall(r"(\w+) is ignored", self.tare("list", code=0).err)
        self.assertEqual(named, [name for name in rows if rows[name] == "not supported"])

    def test_a_usual_project_has_nothing_ignored(self):
        programs, _ = self.cmake()
        project = "cmake_minimum_required(VERSION 3.21)\nproject(x NONE)\ninclude(CTest)\n"
        self.write("CMakeLists.txt", project + "add_test(t true)\nadd_subdirectory(empty)\n")
        self.write("empty/CMakeLists.txt", "")
        for number, path in enumerate((self.env["PATH"], f"{programs}:{self.env['PATH']}")):
            words = "ci", "--strict", "--build-dir", f"build{number}"
            run = self.tare(*words, code=0, env={"PATH": path}, report=True)
            self.assertEqual((run.err, ignored(run)), ("", {}))


class Ignored(Case):
    def test_each_is_named_once_with_its_place_and_stored(self):
        self.write("DartConfiguration.tcl", "# Load: 1\nTimeOut: soon\nTimeLimit: \\\n 4\nNew: x\n")
        custom = "# CTEST_CUSTOM_TEST_IGNORE\nset(CTEST_CUSTOM_TEST_IGNORE a)\n"
        tests = (
            "add_test(a true)\nadd_test(b true)\nset_tests_properties(a b PROPERTIES TIMOUT 1)\n"
        )
        for beyond in "", BEYOND:
            self.write("CTestCustom.cmake", custom + beyond)
            self.tree(tests, "subdirs(gone)\n", beyond)
            run = self.tare("run", code=0, env={"CTEST_NOVELTY": "secret"})
            places = {
                "TimeOut": "DartConfiguration.tcl:2",
                "TimeLimit": "DartConfiguration.tcl:3",
                "New": "DartConfiguration.tcl:5",
                "CTEST_CUSTOM_TEST_IGNORE": "CTestCustom.cmake:2",
                "CTEST_NOVELTY": "the environment",
                "TIMOUT": "CTestTestfile.cmake" + ("" if beyond else ":3"),
                "subdirs(gone)": "CTestTestfile.cmake:4",
            }
            self.assertEqual({key: Path(at).name for key, at in ignored(run).items()}, places)
            self.assertEqual(len(run.err.splitlines()), len(places), run.err)
            self.assertRegex(run.err, "TIMOUT is ignored: .*did you mean TIMEOUT")
            self.assertNotIn("secret", run.err + json.dumps(run.report))
            self.assertEqual(ignored(self.tare("show", code=0)), ignored(run))

    def test_strict_starts_no_test(self):
        self.tree(add_test("a", "touch ran", MINE="x"))
        for command in "run", "list":
            self.refuses(command, "--strict", saying=r"--strict: 1 setting.*\n.*MINE is ignored")
        self.assertFalse((self.folder / "ran").exists())
        self.tree(add_test("a", "true"))
        self.assertEqual(ignored(self.tare("run", "--strict", code=0)), {})

    def test_only_what_bears_on_the_work_counts(self):
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.21)\nproject(x NONE)\n"
            'set(MAKECOMMAND "make special" CACHE STRING "")\ninclude(CTest)\nadd_test(t true)\n'
            "set_tests_properties(t PROPERTIES MINE x)\n",
        )
        run = self.tare("ci", code=0, report=True)
        self.assertEqual(list(ignored(run)), ["MakeCommand", "MINE"])
        self.assertEqual(ignored(run)["MINE"], f"{self.folder}/CMakeLists.txt:5")
        self.assertEqual(list(ignored(self.tare("run", "build", code=0))), ["MINE"])
        self.refuses("ci", "--strict", saying="MakeCommand is ignored")

    def test_properties_that_reach_no_test(self):
        early = "set_tests_properties(a PROPERTIES WILL_FAIL ON)\n"
        self.tree(early, "add_test(a true)\nset_tests_properties(a PROPERTIES LABELS x y)\n")
        run = self.tare("run", code=0)
        self.assertEqual(
            {name: at[-2:] for name, at in ignored(run).items()}, {"WILL_FAIL": ":1", "y": ":3"}
        )

    def test_tests_for_the_trees_own_configuration_are_named(self):
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.21)\nproject(x NONE)\nenable_testing()\n"
            "add_test(a true)\nadd_test(NAME b CONFIGURATIONS Release COMMAND false)\n",
        )
        for built, named in ("Debug", []), ("Release", ["CONFIGURATIONS Release"]):
            self.call("cmake", "-S", ".", "-B", "build", f"-DCMAKE_BUILD_TYPE={built}")
            self.assertEqual(list(ignored(self.tare("run", "build", code=0))), named)
        self.assertEqual(ignored(self.tare("run", "build", "-C", "Release", code=1)), {})

    def test_the_action_for_no_tests(self):
        self.tree(add_test("a", "true", DISABLED="ON"))
        self.refuses("run", env={"CTEST_NO_TESTS_ACTION": "error"}, saying="is disabled")
        run = self.tare("run", code=0, env={"CTEST_NO_TESTS_ACTION": "ignore"})
        self.assertEqual(list(ignored(run)), ["CTEST_NO_TESTS_ACTION"])


class Discovery(Case):
    LISTER = '#!/bin/sh\n[ "$1" = --list ] && printf "$LINES_TO_LIST" && exit\n[ "$2" = good ]\n'
    CALL = (
        'discover_tests(COMMAND "{}/lister" DISCOVERY_ARGS --list\n'
        ' DISCOVERY_MATCH "([^,]+),([a-z]+)(,x)?" TEST_NAME "t.\\\\1" TEST_ARGS --run [[\\1\\3]]\n'
        " DISCOVERY_PROPERTIES TIMEOUT 200 ENVIRONMENT [[LINES_TO_LIST={}]]\n"
        ' TEST_PROPERTIES LABELS "\\\\2" TEST_LIST found)\n'
    )

    def call_for(self, lines):
        self.write("lister", self.LISTER, executable=True)
        return self.CALL.format(self.folder, lines)

    def test_as_in_ctest_by_either_route(self):
        ctest = self.conda("cmake=4.4") / "bin/ctest"
        call = self.call_for(r'noise\ngood,fast\r\nb "$@a@ d,slow,x\ngood,UPPER\n')
        uses_list = "set_tests_properties(${found} PROPERTIES TIMEOUT 77)\n"
        self.tree("subdirs(sub)\n")
        for before, env in ("", {"PATH": "/nowhere"}), (BEYOND, {}):
            self.tree(before, call, uses_list, at="sub")
            listing = self.call(ctest, "--show-only=json-v1", stderr=subprocess.PIPE).stdout
            theirs = {}
            for test in json.loads(listing)["tests"]:
                known = {item["name"]: item["value"] for item in test["properties"]}
                theirs[test["name"]] = test["command"], known["LABELS"], known["WORKING_DIRECTORY"]
            tests = self.tare("list", code=0, env=env).tests
            ours = {name: (t["command"], t["labels"], t["cwd"]) for name, t in tests.items()}
            self.assertEqual(ours, theirs)
            self.assertEqual([test["timeout"] for test in tests.values()], [77, 77])
            self.assertEqual(list(self.tare("run", code=1).statuses.values()), ["pass", "fail"])

    def test_a_tidied_list_takes_ctest_only_if_it_is_used(self):
        code = self.call_for(r"good,a\nbad,a\n") + "list(FILTER found EXCLUDE REGEX good)\n"
        self.tree(code)
        self.assertEqual(len(self.tare("list", code=0, env={"PATH": "/nowhere"}).tests), 2)
        self.tree(code, "set_tests_properties(${found} PROPERTIES DISABLED ON)\n")
        self.assertEqual(self.tare("run", code=0).statuses, {"t.good": "pass", "t.bad": "skip"})

    def test_a_listing_that_fails_is_never_green(self):
        rest = "DISCOVERY_MATCH x TEST_NAME x TEST_ARGS x"
        for beyond in "", BEYOND:
            for words, saying in (
                (f'COMMAND sh DISCOVERY_ARGS -c "echo x; echo dud >&2; exit 3" {rest}', "dud"),
                (f"COMMAND ./absent DISCOVERY_ARGS a {rest}", r"cannot\s+find"),
                (f"COMMAND sleep 99 DISCOVERY_PROPERTIES TIMEOUT 0.1 {rest}", r"sleep\s+99"),
                (f"NOVELTY COMMAND true {rest}", "NOVELTY"),
                ("COMMAND true DISCOVERY_MATCH [[(]] TEST_NAME x", r"bad\s+pattern"),
            ):
                with self.subTest(words):
                    self.tree(beyond, "add_test(a true)\n", f"discover_tests({words})\n")
                    self.refuses("run", saying=saying)
            self.tree(beyond, "add_test(a true)\n", self.call_for("nothing"))
            self.assertIn("finds no test", self.tare("run", code=0).err)

    def test_tests_that_escape_the_recorder_are_not_lost(self):
        self.tree("add_test(a true)\n_add_test(hidden false)\n")
        self.refuses("run", saying="a command that tare does not know declares 1 of its tests")


class Places(Case):
    def test_an_installed_tree_finds_its_programs(self):
        self.write("bin/unit", "#!/bin/sh\n", executable=True)
        self.write("bin/tests/Release/sub/unit", "#!/bin/sh\n", executable=True)
        code = 'add_test(a "${CMAKE_CURRENT_BINARY_DIR}/../unit")\nadd_test(b sub/unit)\n'
        run = self.assert_like_ctest(self.tree(code, at="bin/tests"), "-C", "Release")
        self.assertEqual(run.statuses, {"a": "pass", "b": "pass"})

    def test_a_copied_tree_is_named(self):
        program = self.write("old/unit", "#!/bin/sh\n", executable=True)
        for folder in "old", "new":
            self.write(f"{folder}/CMakeCache.txt", f"CMAKE_CACHEFILE_DIR:INTERNAL={program.parent}")
            self.tree(add_test("a", str(program), "x"), at=folder)
        self.assertEqual(self.tare("run", "old", code=0).err, "")
        self.assertIn("new was copied or moved from", self.tare("run", "new", code=0).err)

    def test_a_link_to_more_tests_is_named(self):
        for folder in "suite/own", "elsewhere/deep":
            self.write(f"{folder}/a.feature", "Feature: f\n Scenario: s\n  When I run `true`\n")
            self.write(f"{folder}/kernel.cl", "//pass\n//\n")
        self.write("data/input", "")
        for link, target in ("more", "../elsewhere"), ("data", "../data"), ("again", "own"):
            (self.folder / "suite" / link).symlink_to(target)
        for words in [], ["--tool", "true"]:
            run = self.tare("run", "suite", *words, code=0)
            self.assertEqual((len(run.tests), ignored(run)), (1, {"the link more": "suite"}))

    def test_no_format_passes_over_a_folder_that_it_cannot_read(self):
        def without_privilege():
            for capability in 1, 2:  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH
                ctypes.CDLL(None).prctl(24, capability, 0, 0, 0)  # PR_CAPBSET_DROP

        feature = "Feature: f\n Scenario: s\n  When I run `true`\n"
        for folder in "suite", "suite/closed":
            self.write(f"{folder}/a.feature", feature)
            self.write(f"{folder}/kernel.cl", "//pass\n//\n")
        self.tree(add_test("inner", "true"), at="suite/closed")
        self.tree(add_test("a", "true"), "subdirs(../suite/closed)\n", at="plain")
        self.tree(add_test("a", "true"), "subdirs(../suite/closed)\n", BEYOND, at="beyond")
        own = 'tare.test { name = "a", command = { "true" } }\n'
        self.write("own.lua", own)
        self.write("glob.lua", own + 'tare.glob("suite/*/kernel.cl")\n')
        suites = ["suite"], ["suite", "--tool", "true"], ["plain"], ["beyond"], ["glob.lua"]
        suites += (["own.lua", "--build-dir", "suite/closed"],)
        self.addCleanup((self.folder / "suite/closed").chmod, 0o755)
        for mode, code in (0o755, 0), (0, 2):
            (self.folder / "suite/closed").chmod(mode)
            for words in suites:
                with self.subTest(words=words, mode=mode):
                    run = self.tare("list", *words, code=code, preexec_fn=without_privilege)
                    self.assertEqual("cannot" in run.err, code == 2, run.err)
