"""The files and the dashboard steps of `tare ctest`, beside the real ctest 4.4 on the same tree."""

import base64
import json
import re
import shutil
import signal
import zlib
from xml.etree import ElementTree

from cdash_server import Server
from harness import Case, add_test

EVERY_ENDING = (
    add_test("good one", "echo", "a < b", LABELS="z;a", ENVIRONMENT="B=2;A=1", PROCESSORS="2"),
    add_test("bad", "printf diverged; exit 3"),
    add_test("crash", "kill -SEGV $$"),
    add_test("abort", "kill -ABRT $$"),
    add_test("inverted", "exit 2", WILL_FAIL="ON"),
    add_test("found", "echo beta", PASS_REGULAR_EXPRESSION="alpha;beta"),
    add_test("absent", "echo gamma", PASS_REGULAR_EXPRESSION="alpha;beta"),
    add_test("barred", "echo nan", FAIL_REGULAR_EXPRESSION="nan"),
    add_test("code", "exit 77", SKIP_RETURN_CODE="77"),
    add_test("pattern", "echo no-gpu", SKIP_REGULAR_EXPRESSION="no-gpu"),
    add_test("off", "true", DISABLED="ON"),
    add_test("unbuilt", "./not-built", "x"),
    add_test("input", "true", REQUIRED_FILES="mesh"),
    add_test("setup", "false", FIXTURES_SETUP="f"),
    add_test("user", "true", FIXTURES_REQUIRED="f"),
    add_test("cleanup", "true", FIXTURES_CLEANUP="f"),
    add_test("long", "seq 1000"),
    add_test("whole", "echo CTEST_FULL_OUTPUT; seq 1000"),
    add_test("given", "true", MEASUREMENT="cells=64"),
    "subdirs(below)\n",
)

DEFECTS = """#include <stdlib.h>
int *volatile block;
int main(int count, char **words) {
    block = malloc(8);
    if (words[1][0] == 'w') block[2] = count;
    if (words[1][0] == 'l') block = 0;
    if (words[1][0] != 'k') free(block);
    return 0;
}
"""

PROJECT = """cmake_minimum_required(VERSION 3.20)
project(x NONE)
include(CTest)
add_custom_target(input ALL COMMAND ${CMAKE_COMMAND} -E touch built)
function(add name)
  add_test(NAME ${name} COMMAND test -e ${name})
endfunction()
add(built)
add(absent)
"""


def text_of(element):
    text = element.text or ""
    return zlib.decompress(base64.b64decode(text)).decode() if element.get("compression") else text


def outline(element):
    """All of an element but for times."""
    is_time = element.tag == "StartTestTime" or element.get("name") == "Execution Time"
    names = {k: v for k, v in element.items() if k not in ("time", "timestamp")}
    names = {} if element.tag == "Value" else names
    children = [] if is_time else [outline(child) for child in element]
    children.sort(key=lambda child: child[1].get("name", "") if element.tag == "Results" else "")
    return element.tag, names, "" if is_time or len(element) else text_of(element), children


class Beside(Case):
    maxDiff = None

    def setUp(self):
        super().setUp()
        self.env["PATH"] = f"{self.conda('cmake=4.4')}/bin:{self.env['PATH']}"

    def real(self, *words):
        return self.call("ctest", *words, check=False)

    def ours(self, *words, **options):
        return self.tare("ctest", *words, report=False, **options)

    def both(self, words, read):
        """What `read` makes of each one's lines and files: tare's first."""
        theirs = self.real(*words)
        expected = read(theirs.stdout)
        shutil.rmtree(self.folder / "Testing")
        return read(self.ours(*words, code=theirs.returncode).out), expected

    def xml(self, name, tree="."):
        tag = self.read(f"{tree}/Testing/TAG").split()[0]
        return ElementTree.parse(self.folder / tree / "Testing" / tag / name).getroot()

    def write_every_ending(self):
        self.tree(*EVERY_ENDING)
        self.tree(add_test("deep:er", "true"), at="below")
        keys = f"Site: node\nBuildName: gcc\nSourceDirectory: {self.folder}/source\n"
        self.write("DartConfiguration.tcl", keys)


class Files(Beside):
    def test_test_xml(self):
        def read(_):
            site = self.xml("Test.xml")
            tests = {test.findtext("Name"): outline(test) for test in site.findall("Testing/Test")}
            names = sorted(test.text for test in site.findall("Testing/TestList/Test"))
            tag = self.read("Testing/TAG").split()
            stamp = site.get("BuildStamp").removeprefix(tag[0])
            return tests, names, site.get("Name"), site.get("BuildName"), stamp, tag[1:]

        self.write_every_ending()
        ours, theirs = self.both(["-T", "test", "--group", "GPU"], read)
        self.assertEqual(len(ours[0]), 20)
        for name, test in theirs[0].items():
            self.assertEqual(ours[0][name], test)
        self.assertEqual(ours[1:], theirs[1:])

    def test_output_is_cut_as_ctest_cuts_it(self):
        self.tree(add_test("good", "seq 500"), add_test("bad", "seq 500; false"))
        sizes = ["--test-output-size-passed", "101", "--test-output-size-failed", "700"]
        for part in ("head", "middle", "tail"):
            ours, theirs = self.both(
                ["-T", "test", "--no-compress-output", *sizes, "--test-output-truncation", part],
                lambda _: [v.text for v in self.xml("Test.xml").findall(".//Measurement/Value")],
            )
            self.assertEqual(ours, theirs)
            self.assertIn("threshold of 700 bytes", ours[1])

    def test_junit_the_logs_and_the_costs(self):
        def read(_):
            suite = ElementTree.parse(self.folder / "out/junit.xml").getroot()
            shutil.rmtree(self.folder / "out")
            log = self.read("Testing/Temporary/LastTest.log").split("End testing")[0]
            log = re.sub(r"\w{3} \d\d \d\d:\d\d \w+|time = +[\d.]+|elapsed: [\d:]+", "", log)
            costs, failed = self.read("Testing/Temporary/CTestCostData.txt").split("---\n")
            return (
                outline(suite),
                # ctest ends so also the entry of a test that it could not run.
                sorted(log.replace("Test Failed.", "Test Passed.").split("\n\n")),
                self.read("Testing/Temporary/LastTestsFailed.log"),
                self.read("Testing/Temporary/LastTestsDisabled.log"),
                sorted(line.rsplit(" ", 1)[0] for line in costs.splitlines()),
                sorted(failed.splitlines()),
            )

        self.write_every_ending()
        for one, other in zip(*self.both(["--output-junit", "out/junit.xml"], read)):
            self.assertEqual(one, other)

    def test_no_tests_still_give_files(self):
        self.tree(add_test("a", "true"))
        ours, theirs = self.both(
            ["-T", "test", "-R", "b", "--output-junit", "junit.xml"],
            lambda _: (
                [child.tag for child in self.xml("Test.xml").find("Testing")],
                outline(ElementTree.fromstring(self.read("junit.xml")))[1],
            ),
        )
        self.assertEqual(ours, theirs)

    def test_json_has_every_property_and_the_backtraces(self):
        properties = """ATTACHED_FILES "b;a" ATTACHED_FILES_ON_FAIL c COST 0.1 DEPENDS "z;built"
          ENVIRONMENT "B=1;A=2" ENVIRONMENT_MODIFICATION A=set:3 FIXTURES_REQUIRED "g;f"
          LABELS "y;x" MEASUREMENT m=1 RESOURCE_GROUPS "2,gpus:1;gpus:4,boards:1" RUN_SERIAL ON
          PROCESSOR_AFFINITY ON PROCESSORS 3 REQUIRED_FILES r RESOURCE_LOCK "q;p" TIMEOUT 1.5
          SKIP_RETURN_CODE 4 TIMEOUT_SIGNAL_NAME SIGINT TIMEOUT_SIGNAL_GRACE_PERIOD 2 WILL_FAIL ON
          TIMEOUT_AFTER_MATCH "3;go" PASS_REGULAR_EXPRESSION p FAIL_REGULAR_EXPRESSION f
          SKIP_REGULAR_EXPRESSION s WORKING_DIRECTORY /usr OWNER "é" """
        self.write(
            "CMakeLists.txt",
            f"{PROJECT}set_tests_properties(absent PROPERTIES {properties})\n"
            "set_tests_properties(built PROPERTIES FIXTURES_SETUP g)\n"
            "add_test(NAME last COMMAND ./unbuilt)\n"
            "set_tests_properties(last PROPERTIES FIXTURES_CLEANUP g DISABLED ON)\n",
        )
        self.call("cmake", ".")
        words = ["--show-only=json-v1", "-C", "Debug"]
        ours = json.loads(self.ours(*words, code=0).out)
        self.assertEqual(ours, json.loads(self.real(*words).stdout))
        self.assertEqual(len(ours["backtraceGraph"]["nodes"]), 8)

    def test_each_goes_on_with_the_costs_of_the_other(self):
        self.tree(*(add_test(name, f"echo {name} >>ran", RESOURCE_LOCK="a") for name in "abc"))
        costs = self.write("Testing/Temporary/CTestCostData.txt", "a 1 1\nb 1 9\nc 1 5\nx y 2 3\n")
        self.ours("-j2", code=0)
        self.assertEqual(self.read("ran").split(), ["b", "c", "a"])
        self.assertRegex(costs.read_text(), r"^a 2 .*\nb 2 .*\nc 2 .*\nx y 2 3\n---\n$")
        self.real("-j2")
        self.assertRegex(costs.read_text(), r"^a 3 .*\nb 3 .*\nc 3 .*\nx y 2 3\n---\n$")

    def test_failed_tests_are_found_by_name_in_the_newest_list(self):
        tests = [add_test(name, f"echo {name} >>ran; test {name} != c") for name in "abc"]
        self.tree(*tests)
        self.write("Testing/Temporary/LastTestsFailed.log", "1:a\n")
        self.real("-T", "test", "-E", "a")
        self.tree(add_test("new", "echo new >>ran"), *tests)
        self.write("ran", "")
        self.ours("--rerun-failed", code=8)
        self.assertEqual(self.read("ran"), "c\n")
        self.tree(*tests[:2])
        self.assertIn("no longer a test c", self.ours("--rerun-failed", code=0).err)

    def test_an_interrupted_run_does_not_look_whole(self):
        self.tree(add_test("a", "echo $$ >pid; exec sleep 600"), add_test("b", "true"))
        process = self.start("ctest", "-T", "test", report=False)
        self.pid_in("pid")
        process.send_signal(signal.SIGTERM)
        self.finish(process)
        statuses = [test.get("Status") for test in self.xml("Test.xml").findall("Testing/Test")]
        self.assertEqual(statuses, ["notrun", "notrun"])

    def test_only_a_file_that_was_asked_for_must_be_written(self):
        self.tree(add_test("a", "true"))
        self.write("Testing", "in the way")
        self.assertIn("Testing", self.ours(code=0).err)
        self.assertIn("Testing", self.ours("--output-junit", "Testing/junit.xml", code=8).err)


class Memcheck(Beside):
    def write_defects(self, keys, *flags):
        self.call("cc", "-gdwarf-4", *flags, self.write("defects.c", DEFECTS), "-o", "defects")
        self.write("DartConfiguration.tcl", keys)
        self.write("CTestCustom.cmake", "set(CTEST_CUSTOM_MEMCHECK_IGNORE old)")

    def read_defects(self, lines):
        root = self.xml("DynamicAnalysis.xml").find("DynamicAnalysis")
        tests = {
            test.findtext("Name"): (test.get("Status"), outline(test.find("Results"))[3])
            for test in root.findall("Test")
        }
        lines = re.sub(r" *[\d.]+ sec", "", lines[lines.index("Memory check project") :])
        checked = len(self.xml("DynamicAnalysis-Test.xml").findall("Testing/Test"))
        return root.get("Checker"), tests, checked, sorted(lines.splitlines())

    def test_valgrind_counts_defects_and_fails_a_test_only_if_told_to(self):
        valgrind = self.require(shutil.which("valgrind") or "valgrind")
        self.write_defects(f"MemoryCheckCommand: {valgrind}\n")
        self.tree(*(add_test(n, "./defects", n) for n in ("old", "leak", "kept", "write")))
        ours, theirs = self.both(["-T", "memcheck"], self.read_defects)
        self.assertEqual(ours, theirs)
        self.assertIn("Memory Leak - 1", ours[3])
        self.assertIn("definitely lost", self.read("Testing/Temporary/MemoryChecker.1.log"))
        strict = "CTEST_MEMORYCHECK_COMMAND_OPTIONS=--error-exitcode=1"
        self.ours("-T", "memcheck", "-R", "write", "-D", strict, code=16)
        self.ours("-T", "test", "-R", "write", "--memcheck", "valgrind", code=8)

    def test_a_sanitizer(self):
        self.write_defects("MemoryCheckType: AddressSanitizer\n", "-fsanitize=address")
        self.tree(add_test("write", "./defects", "write"))
        ours, theirs = self.both(["-D", "ExperimentalMemCheck"], self.read_defects)
        self.assertEqual(ours, theirs)
        self.assertIn("heap-buffer-overflow - 1", ours[3])

    def test_no_checker_or_an_unknown_one(self):
        self.tree(add_test("a", "true"))
        self.assertIn("not set", self.ours("-T", "memcheck", code=16).err)
        self.write("DartConfiguration.tcl", "MemoryCheckType: DrMemory\n")
        self.assertIn("DrMemory", self.ours("-T", "memcheck", code=16).err)


class Steps(Beside):
    def configure(self):
        server = Server(self)
        self.write("CMakeLists.txt", PROJECT)
        self.write("CTestConfig.cmake", f'set(CTEST_SUBMIT_URL "{server.url}")')
        self.call("cmake", "-B", "build")
        return server

    def test_a_whole_dashboard_is_one_build_on_the_server(self):
        server = self.configure()
        notes = self.write("notes.txt", "a note")
        words = ["-D", "Experimental", "--test-dir", "build", "--track", "GPU", "-A", notes]
        self.ours(*words, "-O", "log", "-DCTEST_SITE=node", code=8)
        self.assertEqual(server.statuses(), {"built": "passed", "absent": "failed"})
        roots = [server.xml(f"{name}.xml") for name in ("Configure", "Build", "Test", "Notes")]
        builds = {(r.get("Name"), r.get("BuildName"), r.get("BuildStamp")) for r in roots}
        self.assertEqual(len(builds), 1, builds)
        self.assertRegex(str(builds), "'node'.*-GPU'")
        self.assertRegex(self.read("log"), "(?s)Build project.*Test project.*Submission successful")

    def test_the_real_ctest_submits_what_tare_wrote(self):
        server = self.configure()
        self.ours("-T", "test", "--test-dir", "build", code=8)
        self.assertEqual(self.real("-T", "submit", "--test-dir", "build").returncode, 0)
        self.assertEqual(server.statuses(), {"built": "failed", "absent": "failed"})

    def test_files_with_an_index_are_submitted(self):
        server = self.configure()
        self.ours("-T", "test", "-T", "submit", "--test-dir=build", "--submit-index=2", code=8)
        self.assertIn("Test_2.xml", server.names)
        # ctest names no build in the address of an extra file, which the server's check wants.
        server.requests.clear()
        server.accepted.clear()

    def test_coverage_follows_the_tests(self):
        self.write("main.c", "int main(void) {\n    return 0;\n}\n")
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.20)\nproject(x C)\ninclude(CTest)\n"
            "add_executable(main main.c)\nadd_test(NAME main COMMAND main)\n",
        )
        self.call("cmake", "-B", "build", "-DCMAKE_C_FLAGS=--coverage")
        self.ours("--test-dir", "build", "-T", "coverage", "-T", "test", "-T", "build", code=0)
        coverage = self.xml("Coverage.xml", "build").find("Coverage")
        self.assertEqual(float(coverage.findtext("PercentCoverage")), 100)

    def test_a_nightly_tag(self):
        self.tree(add_test("a", "true"))
        self.write("DartConfiguration.tcl", "NightlyStartTime: 21:07:00 EDT\n")
        ours, theirs = self.both(["-D", "NightlyTest"], lambda _: self.read("Testing/TAG"))
        self.assertEqual(ours, theirs)

    def test_what_cannot_be_done_is_said(self):
        self.tree(add_test("a", "sh", "-c", ": >ran"))
        for words, saying in (
            (["-T", "tests"], "no step"),
            (["-M", "Daily"], "not Experimental"),
            (["-D", "Test"], "not Experimental"),
        ):
            self.assertIn(saying, self.ours(*words, code=1).err)
        for words in (["-T", "build"], ["-T", "build", "-T", "test"]):
            run = self.ours(*words, env={"PATH": str(self.folder)}, code=1)
            self.assertIn("the real ctest's work", run.err)
        self.assertFalse((self.folder / "ran").exists())
        run = self.ours("-D", "ContinuousTest", "-DCTEST_TIME_LIMIT=9", "--http1.0", code=0)
        self.assertRegex(run.err, "(?s)--http1.0.*CTEST_TIME_LIMIT")
        self.assertTrue((self.folder / "ran").exists())
