"""`tare run --build`."""

import json

from harness import Case

LISTS = """cmake_minimum_required(VERSION 3.20)
project(x NONE)
enable_testing()
add_custom_target(made ALL COMMAND sh ${CMAKE_SOURCE_DIR}/recipe)
add_test(NAME t COMMAND test -e product)
"""


class BuildFirst(Case):
    def setUp(self):
        super().setUp()
        self.write("CMakeLists.txt", LISTS)
        self.write("recipe", "echo compiling; touch product")
        self.call("cmake", "-S", ".", "-B", "build")

    def test_the_tests_are_read_after_the_build(self):
        self.write("CMakeLists.txt", LISTS + "add_test(NAME new COMMAND true)\n")
        run = self.tare("run", "--build", "build", "--json", "-", code=0)
        self.assertEqual([test["id"] for test in json.loads(run.out)["tests"]], ["t", "new"])
        self.assertIn("compiling", run.err)

    def test_a_project_is_built_in_its_build_folder(self):
        self.write("tare.lua", 'tare.project { name = "x" }')
        self.assertNotIn("compiling", self.tare("run", "--build", "-q", code=0).err)

    def test_no_test_runs_after_a_failed_build(self):
        self.write("recipe", "touch product; echo broken; exit 1")
        for words in [], ["-q"]:
            self.refuses("run", "--build", "build", *words, saying="(?s)broken.*no test was run")
        self.assertFalse(self.logs())

    def test_a_rerun_builds_again(self):
        self.write("recipe", "true")
        self.tare("run", "--build", "build", code=1)
        self.write("recipe", "touch product")
        self.tare("run", "--rerun-failed", code=0)

    def test_nothing_to_build_is_an_error(self):
        self.tree("add_test(t true)", at="bare")
        self.refuses("run", "--build", "bare", saying="--build: no suite has a build folder")
