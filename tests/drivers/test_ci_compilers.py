"""`tare ci` with real compilers: diagnostics, coverage, sanitizers, clang-tidy and LTO."""

import json
import re
import shutil

from cdash_server import Server
from harness import ROOT
from drivers.test_ci import Project


class Diagnostics(Project):
    def found(self, *words, **options):
        stage = self.build(*words, code=1, **options).stages["build"]
        self.diagnostics = stage["diagnostics"]
        self.counts = stage.get("errors"), stage.get("warnings")
        return [(d.get("error", False), d.get("file"), d.get("line")) for d in self.diagnostics]

    def test_gcc_and_clang_with_the_caps(self):
        self.project("add_executable(a sub/a.c)", languages="C")
        warnings = "".join(f"#warning number {i}\n" for i in range(120))
        self.write("src/sub/a.c", warnings + "int main(void) { return nothing; }\n")
        expected = [(False, "sub/a.c", line) for line in range(1, 101)] + [(True, "sub/a.c", 121)]
        self.assertEqual(self.found(env={"CC": "gcc"}), expected)
        self.assertEqual(self.counts, (1, 120))
        self.assertIn("return nothing;", self.diagnostics[-1]["after"])
        found = self.found("--max-warnings=2", "-GNinja", env={"CC": "clang"})
        self.assertEqual(found, expected[:2] + expected[-1:])

    def test_the_linker(self):
        self.project("add_executable(a a.c)", languages="C")
        self.write("src/a.c", "int lost(void);\nint main(void) { return lost(); }\n")
        self.assertEqual(self.found("--build-type=Debug"), [(True, "a.c", 2)])

    def test_gfortran(self):
        self.project("add_executable(m m.f90)", languages="Fortran")
        self.write("src/m.f90", "program m\nimplicit none\nx = 1\nend program\n")
        self.assertEqual(self.found(), [(True, "m.f90", 3)])
        self.assertIn("no IMPLICIT type", self.diagnostics[0]["text"])

    def test_nvcc(self):
        if not shutil.which("nvcc"):
            self.skipTest("there is no nvcc")
        self.project("add_custom_target(k ALL nvcc -c ${CMAKE_SOURCE_DIR}/k.cu)")
        self.write("src/k.cu", "__global__ void k() { int unused; }\nint f() { return y; }\n")
        self.assertIn((True, "k.cu", 2), self.found())


SHAPES = """template <class T> T twice(T x) {
    if (x < 0) {
        return 0;
    }
    return x + x;
}
inline int unused(int x) { return x; }
"""

MAIN = """#include "shapes.h"
struct Guard { ~Guard() {} };
int other();
int main(int count, char **) {
    Guard guard;
    for (int i = 0; i < 3; i++) {
        count += twice(i);
    }
    if (count > 50) { // never
        Guard inner;
        return 1; // LCOV_EXCL_LINE
    }
    // GCOVR_EXCL_START
    if (count > 60) {
        return 2;
    }
    // GCOVR_EXCL_STOP
    return twice(1.0) + other() != 4;
}
"""


class Coverage(Project):
    def setUp(self):
        super().setUp()
        self.project(
            'set(CMAKE_CXX_FLAGS "-Wall")',
            "add_executable(a main.cpp other.cpp)",
            "add_executable(never external/never.cpp)",
            "add_test(NAME a COMMAND a)",
            "add_test(NAME fails COMMAND false)",
            languages="CXX",
        )
        self.write("src/shapes.h", SHAPES)
        self.write("src/main.cpp", MAIN)
        self.write("src/other.cpp", '#include "shapes.h"\nint other() {\nreturn twice(1);\n}\n')
        self.write("src/external/never.cpp", "void f() {\n}\nint main() {\nreturn 0;\n}\n")

    def table(self, run):
        return {f["path"]: (f["lines"], f["covered"]) for f in run.stages["coverage"]["coverage"]}

    def gcovr(self, *words):
        self.call("gcovr", "-r", "src", "b", "--json-summary", "gcovr.json", *words)
        files = json.loads(self.read("gcovr.json"))["files"]
        return {f["filename"]: (f["line_total"], f["line_covered"]) for f in files}

    def assert_branches_and_functions(self, run):
        (kept,) = (a for a in run.stages["coverage"]["attachments"] if a["role"] == "coverage")
        files = {f["path"]: f for f in map(json.loads, self.read(kept["file"]).splitlines())}
        self.assertEqual(files["other.cpp"]["functions"], [dict(name="other()", line=2, calls=1)])
        branches = {line: sorted(counts) for line, counts in files["main.cpp"]["branches"]}
        self.assertEqual((branches[6], branches[9], branches.get(14)), ([1, 3], [0, 1], None))

    def test_the_lines_are_gcovrs_and_an_earlier_run_adds_nothing(self):
        run = self.build("--coverage", "--build-type=Release", code=1, env={"CXX": "g++"})
        self.assertIn("CMAKE_BUILD_TYPE:STRING=Debug", self.read("b/CMakeCache.txt"))
        self.assertRegex(run.out, r"note: .*Debug(.*\n)+ +\d+ +\d+ +[\d.]+%  main.cpp")
        self.assertEqual(self.table(run), self.gcovr())
        self.assertEqual(len(self.table(run)), 4)
        self.assert_branches_and_functions(run)
        self.write("b/CTestCustom.cmake", "set(CTEST_CUSTOM_COVERAGE_EXCLUDE other.cpp)")
        words = "--coverage", "--coverage-exclude=/external/", "--lcov=lines.info"
        run = self.build(*words, code=1, env={"CXX": "g++"})
        self.assertEqual(list(self.table(run)), ["main.cpp", "shapes.h"])
        shapes = self.read("lines.info").partition(f"SF:{self.folder}/src/shapes.h\n")[2]
        self.assertEqual(re.findall(r"DA:(.*)", shapes), ["1,5", "2,5", "3,0", "5,5"])

    def test_shards_add_up_or_say_that_they_cannot(self):
        self.project(
            "add_executable(a a.c)",
            "add_test(NAME bare COMMAND a)\nadd_test(NAME more COMMAND a 1)",
            languages="C",
        )
        code = "int main(int n, char **v) {\nif (n > 1)\nreturn 0;\nreturn !v;\n}\n"
        self.write("src/a.c", code)
        for k in 1, 2:
            self.tare("ci", "src", "--coverage", f"--shard={k}/2", f"--json={k}.json", code=0)
        for covered, reason in (4, "2 runs together"), (3, "at least"):
            stage = self.tare("show", "1.json", "2.json", code=0).report["stages"][-1]
            self.assertEqual(stage["coverage"], [dict(path="a.c", lines=4, covered=covered)])
            self.assertIn(reason, stage["reason"])
            self.call("rm", "-rf", ".tare")

    def test_counts_that_are_missing_are_explained_and_old_ones_do_not_stay(self):
        words = "--coverage", "-R", "^a$", "--lcov=lines.info"
        run = self.build(*words, env={"GCOV_PREFIX": str(self.folder / "elsewhere")})
        self.assertIn("no program left any counts", run.stages["coverage"]["reason"])
        for program, cause in ("nope", "no nope in PATH"), ("true", "named no source"):
            run = self.ci("--continue=last", "--stages=coverage", code=1, env={"GCOV": program})
            self.assertIn(cause, run.stages["coverage"]["reason"])
            self.assertEqual(self.read("lines.info"), "")

    def test_clang(self):
        run = self.build("--coverage", "-R", "^a$", env={"CXX": "clang++"})
        program = " ".join(run.stages["coverage"]["command"][:2])
        self.assertEqual(self.table(run), self.gcovr("--gcov-executable", program))
        self.assert_branches_and_functions(run)


class Places(Project):
    def test_a_linked_folder_and_a_shard_after_an_earlier_run(self):
        self.project("add_executable(a a.c)", "add_test(NAME a COMMAND a)", languages="C")
        self.write("src/a.c", "#warning here\nint main(void) { return 0; }\n")
        link = self.folder / "link"
        link.symlink_to("src")
        place = dict(cwd=link, env={"PWD": str(link)})
        run = self.ci("--coverage", **place)
        self.assertEqual(run.stages["build"]["diagnostics"][0]["file"], "a.c")
        self.ci("--coverage", "--shard=1/1", **place)
        self.assertIn(f"SF:{self.folder}/src/a.c\nDA:2,1\n", self.read("src/build/coverage.info"))


class Checks(Project):
    def test_a_sanitizer_reaches_a_project_that_sets_its_own_flags(self):
        self.project(
            'set(CMAKE_C_FLAGS "")',
            "add_executable(a a.c)",
            "add_test(NAME a COMMAND a)",
            "set_tests_properties(a PROPERTIES PASS_REGULAR_EXPRESSION fine)",
            languages="C",
        )
        code = 'int main(int n, char **v) { n += 2147483647; return printf("fine %d", n) < !v; }'
        self.write("src/a.c", "#include <stdio.h>\n" + code)
        self.assertIn("integer overflow", self.build("--sanitizer=undefined", code=1).out)
        self.build()

    def test_clang_tidy_and_lto(self):
        self.project("add_executable(a a.c)", "add_test(NAME a COMMAND a)", languages="C")
        self.write("src/a.c", "int main(int n, char **v) {\nif (n > 9) return !v;\n}\n")
        self.write("src/.clang-tidy", "Checks: '-*,readability-braces-around-statements'")
        run = self.build("--clang-tidy", "--lto")
        self.assertNotIn("warnings", run.stages["configure"])
        self.assertIn("readability-braces", run.stages["build"]["diagnostics"][0]["text"])
        self.assertIn("-flto", self.read("b/CMakeFiles/a.dir/flags.make"))

    def test_the_example_goes_through_every_stage(self):
        server = Server(self)
        words = "--build-dir=b", "--coverage", f"--submit={server.url}"
        run = self.ci(ROOT / "examples/heat", *words, env={"CDASH_TOKEN": "sesame"})
        self.assertEqual(server.tests()["converges"].status, "passed")
        self.assertIn("CoverageLog-0.xml", server.names)
        self.assertEqual(
            list(run.outcome)[:6], "update configure build test coverage submit".split()
        )
