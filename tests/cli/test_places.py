"""Whole jobs with blanks and other letters than ASCII's in every path, under a German locale."""

import shutil
from pathlib import Path

from cdash_server import Server
from harness import ROOT, TARE, Case, add_test

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(p C)
enable_testing()
add_executable(p "größe 1.c")
add_test(NAME t COMMAND p)
"""
PROGRAM = """#include <stdio.h>
int main(int count, char **words) {
#warning "look"
    if (count > 1)
        return 1;
    puts("<CTestMeasurement name='rate' type='numeric/double'>1234.5</CTestMeasurement>");
}
"""
LUA = """tare.test { name = string.format("%.2f %s", tonumber("1.5"), 0.25), command = "true",
  timeout = 12.5, budget = { seconds = 99.5 } }"""


class Places(Case):
    def setUp(self):
        super().setUp()
        self.addCleanup(setattr, self, "folder", self.folder)
        self.folder /= "Büro 東京"
        for name in "tmp ä", "prog ß":
            (self.folder / name).mkdir(parents=True)
        self.program = Path(shutil.copy(TARE, self.folder / "prog ß"))
        shutil.copytree(
            TARE.parent / "probes",
            self.program.parent / "probes",
            ignore=shutil.ignore_patterns("CMakeFiles"),
        )
        self.env["TMPDIR"] = str(self.folder / "tmp ä")
        self.env["TARE_STATE_DIR"] = str(self.folder / "Läufe 1")

    def start(self, *words, **options):
        return super().start(*words, executable=self.program, **options)

    def speak_german(self):
        self.require("/usr/share/i18n/locales/de_DE")
        (self.folder / "locales").mkdir()
        self.call("localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "locales/de_DE.UTF-8")
        self.env.update(LOCPATH=str(self.folder / "locales"), LC_ALL="de_DE.UTF-8", LANGUAGE="de")
        self.assertEqual(self.call("locale", "decimal_point").stdout, ",\n")

    def test_from_the_source_to_the_dashboard_in_german(self):
        self.speak_german()
        self.write("Quelle é/CMakeLists.txt", PROJECT)
        self.write("Quelle é/größe 1.c", PROGRAM)
        self.write("Quelle é/tare.lua", LUA)
        server = Server(self)
        words = "Quelle é", "--build-dir", "Bau ü", "--coverage", "--junit", "Bericht ö.xml"
        run = self.tare("ci", *words, code=0, report=True)
        self.assertEqual(run.statuses, {"t": "pass", "1.50 0.25": "pass"})
        stages = {stage["id"]: stage for stage in run.report["stages"]}
        places = [(d["file"], d["line"]) for d in stages["build"]["diagnostics"]]
        self.assertEqual(places, [("größe 1.c", 3)])
        self.assertRegex(run.out, r"4 +3 +75\.0%  größe 1\.c")
        self.assertNotRegex(run.out, r"\d,\d")
        self.assertRegex(self.read("Bericht ö.xml"), r'time="\d+\.\d+"')
        self.assertEqual(self.tare("show", code=0).report, run.report)
        # With LOCPATH set, glibc leaks a string when a library under libcurl asks for a locale.
        self.tare("submit", "--url", server.url, code=0, env={"LSAN_OPTIONS": "detect_leaks=0"})
        self.assertIn("1234.5", "".join(server.xml("Test.xml").itertext()))
        listed = self.tare("list", "Quelle é", "--build-dir", "Bau ü", code=0)
        self.assertEqual(listed.tests["1.50 0.25"]["timeout"], 12.5)

    def test_a_tree_that_ctest_evaluates_and_a_header_suite(self):
        self.tree("foreach(N a)\nadd_test(${N} true)\nendforeach()\n", 'subdirs("ö 1")\n')
        self.tree(add_test("b", 'test "$(basename "$PWD")" = "ö 1"'), at="ö 1")
        self.assertEqual(self.tare("run", code=0).statuses, {"a": "pass", "b": "pass"})
        self.write("ö 1/ü 2.misc", "//pass\n//-d ${KERNEL_DIR}\n//ü 2.misc$\n")
        self.assertEqual(self.tare("run", "--tool=ls", code=0).statuses, {"ö 1/ü 2.misc": "pass"})
        self.assertIn("ö 1/ü 2.misc", self.tare("show", "--test", "ö 1/ü 2.misc", code=0).out)

    def test_checkers_and_the_profiler(self):
        source = ROOT / "tests/support/programs/defects.c"
        self.call("cc", "-gdwarf-4", "-pthread", source, "-o", "plain")
        self.call("cc", "-pthread", "-fsanitize=address", source, "-o", "sanitized")
        for program, option in ("sanitized", "--sanitizer=address"), (
            "plain",
            "--memcheck=valgrind",
        ):
            self.tree(add_test("a", f"./{program}", "leak", PASS_REGULAR_EXPRESSION="ok|$"))
            test = self.tare("run", option, code=1).tests["a"]
            self.assertEqual([defect["kind"] for defect in test["defects"]], ["Memory Leak"])
        self.tare("run", "--profile=heap", code=0)
        self.assertIn("lose_memory", self.tare("show", "--test=a", code=0).out)

    def test_the_opencl_probe(self):
        program = self.require(TARE.parent / "tests/support/gpu/opencl_program")
        self.env["POCL_CACHE_DIR"] = str(TARE.parent / "tests/support/gpu/pocl-cache")
        run = self.tare(
            "measure", "--profiler=probe", "--", program, "queued", "5", code=0, report=True
        )
        self.assertEqual([kernel["name"] for kernel in run.report["kernels"]], ["spin"])
