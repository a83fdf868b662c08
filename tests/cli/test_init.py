"""`tare init`: what it writes must run the folder's tests."""

import re
import shutil

from harness import ROOT, Case

FEATURE = "Feature: f\n  Scenario: s\n    When I run `true`\n"


class Init(Case):
    def test_a_cmake_project_builds_and_its_options_can_be_taken_up(self):
        shutil.copytree(ROOT / "examples/heat", self.folder / "my heat")
        said = self.tare("init", "my heat", code=0).out
        self.assertEqual(
            said, "Wrote my heat/tare.lua, for CMake's tests.\nNext: tare ci 'my heat'\n"
        )
        self.assertIn("2 tests", self.tare("ci", "my heat", code=0).out)
        self.assertEqual(self.tare("list", "my heat", code=0).report["defines"], {})

        text = self.read("my heat/tare.lua")
        self.write("my heat/tare.lua", re.sub(r"(?m)^-- (?!CMake)", "", text))
        run = self.tare("list", "my heat", "--", "--single", code=0)
        self.assertEqual(run.report["defines"], {"HEAT_SINGLE": "ON"})
        self.assertEqual(set(run.tests), {"converges", "gives_up", "solve"})

    def test_cmake_files_as_people_save_them(self):
        code = '# A note\nPROJECT(Wave C)\noption(WAVE_MPI "Use MPI" ON)\noption(B "b" ${X})'
        self.write("CMakeLists.txt", code + "\n")
        clean = self.tare("init", "--print", code=0).out
        self.assertIn('name = "Wave"', clean)
        self.assertIn('mpi = { help = "Use MPI", define = "WAVE_MPI", default = true }', clean)
        self.assertNotIn('"B"', clean)
        for saved in code.encode("utf-8-sig"), code.replace("\n", "\r\n"), code.encode("utf-16"):
            self.write("CMakeLists.txt", saved)
            self.assertEqual(self.tare("init", "--print", code=0).out, clean)

    def test_it_takes_the_build_folder_of_this_source_and_nothing_from_inside_it(self):
        self.write("CMakeLists.txt", "project(p)\n")
        self.write("a-dependency/CMakeCache.txt", "#\nCMAKE_HOME_DIRECTORY:INTERNAL=/usr\n")
        self.write("out/gcc/CMakeCache.txt", f"#\nCMAKE_HOME_DIRECTORY:INTERNAL={self.folder}\n")
        self.write("out/gcc/copy.feature", FEATURE)
        self.tree("add_test(t true)\n", at="out/gcc")
        self.tare("init", code=0)
        self.assertEqual(self.listed(), ["t"])
        self.refuses("init", "out/gcc", saying="is a build folder")

    def test_a_header_suite_needs_its_tool(self):
        shutil.copytree(ROOT / "examples/compiler", self.folder / "tests")
        self.write("main.c", "int main(void) {}\n")
        run = self.tare("init", "--print", code=0)
        self.assertRegex(run.err, "5 header tests.*--tool")
        self.assertIn('-- tare.suite { "tests"', run.out)
        self.tare("init", "--tool", "cc", code=0)
        self.assertEqual(len(self.tare("run", code=0).tests), 5)

    def test_gpuverify_is_its_own_tool(self):
        self.write("GPUVerify.py", "")
        self.write("testsuite/a/kernel.cl", "//pass\n//\n")
        self.write("testsuite/a/included.cl", "int x;\n")
        self.write("testsuite/b/kernel.cu", "//xfail:NOT_ALL_VERIFIED\n//\n")
        self.tare("init", code=0)
        self.assertEqual(self.listed(), ["a/kernel.cl", "b/kernel.cu"])

    def test_features_of_one_name_in_several_places(self):
        for name in "x.feature", "cpu/x.feature", "gpu/x.feature", "node_modules/x.feature":
            self.write(name, FEATURE)
        self.tare("init", code=0)
        ids = {"x.feature::s", "cpu/x.feature::s", "gpu/x.feature::s"}
        self.assertEqual(set(self.tare("run", code=0).tests), ids)

    def test_scripts_keep_their_names_and_their_verdicts(self):
        odd = 'tests/test "größe" \\ $x.sh'
        self.write(odd, "#!/bin/sh\n", executable=True)
        self.write("tests/test_bad.sh", "#!/bin/sh\nexit 1\n", executable=True)
        self.write("tests/test_data.txt", "")
        self.tare("init", code=0)
        self.assertEqual(
            self.tare("run", code=1).statuses, {odd: "pass", "tests/test_bad.sh": "fail"}
        )

    def test_a_makefile(self):
        self.write("Makefile", "all:\ncheck: all\n\ttouch checked\n")
        self.tare("init", code=0)
        self.assertEqual(self.tare("run", code=0).statuses, {"check": "pass"})
        self.assertTrue((self.folder / "checked").exists())

    def test_nothing_that_looks_like_a_test_is_dropped_in_silence(self):
        self.write("GNUmakefile", "x:=1\ncheck test : x\n\tfalse\nx:\n")
        self.write("tests/unit/test_a.sh", "#!/bin/sh\n", executable=True)
        self.write("tests/test_b.py", "")
        self.write("cpp/CMakeLists.txt", "")
        self.assertRegex(self.tare("init", code=0).err, "(?s)tests/test_b.py.*project in cpp")
        self.assertEqual(self.listed(), ["tests/unit/test_a.sh", "check", "test"])

    def test_what_is_no_test_is_not_taken_for_one(self):
        self.write("Makefile", "test:=1\n# check: no\n")
        self.write("venv/pyvenv.cfg", "")
        self.write("venv/a.feature", FEATURE)
        self.write("run.sh", "# pass the mesh to the solver\n")
        self.write("src/main.c", "int main(void) {}\n")
        self.write("a/x.c", "//pass\n//\n")
        self.write("b/x.c", "//xfail:RACE\n//\n")
        self.tare("init", "--tool=cc", code=0)
        self.assertEqual(self.listed(), ["a/x.c", "b/x.c"])

    def test_presets_keep_their_folders_and_options_are_valid_lua(self):
        options = "".join(f'option(P_{name} "")\n' for name in ("END", "HELP", "MPI", "mpi"))
        self.write("CMakeLists.txt", f'project(p)\noption(3D "")\n{options}')
        self.write("CMakePresets.json", "{}")
        self.write("out/dev/CMakeCache.txt", f"#\nCMAKE_HOME_DIRECTORY:INTERNAL={self.folder}\n")
        text = self.tare("init", "--print", code=0).out
        self.assertNotIn("build_dir", text)
        self.assertEqual(re.findall(r"(\w+) = { help", text), ["mpi"])

    def test_an_empty_folder_gets_a_file_that_is_not_green(self):
        (self.folder / "a\nb").mkdir()
        self.assertIn("no tests yet", self.tare("init", "a\nb", code=0).out)
        self.refuses("run", "a\nb", saying="no test")

    def test_refusals_leave_the_folder_as_it_was(self):
        self.refuses("init", "nowhere", saying="nowhere is not a folder")
        self.refuses("init", "a", "b", saying="one folder")
        self.refuses("init", "--tool", "cc", saying="no file below")
        self.tare("init", "--print", code=0)
        self.assertEqual(list(self.folder.iterdir()), [])
        self.write("tare.lua", "-- mine\n")
        self.refuses("init", saying="there already")
        self.assertEqual(self.read("tare.lua"), "-- mine\n")
