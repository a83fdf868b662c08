"""What a CTest tree's settings make of a submission."""

from cdash_server import Server
from harness import Case, add_test


class TreeSettings(Case):
    def submit(self, *words):
        server = Server(self)
        server.run = self.tare("submit", "--url", server.url, *words, code=0)
        return server

    def test_output_sizes_and_truncation(self):
        self.tree(add_test("good", "seq 60000"), add_test("bad", "seq 60000; false"))
        for mode, ends in ("tail", [True, False]), ("head", [False, True]), ("middle", [True] * 2):
            self.write(
                "CTestCustom.cmake",
                "set(CTEST_CUSTOM_MAXIMUM_PASSED_TEST_OUTPUT_SIZE 0)\n"
                "set(CTEST_CUSTOM_MAXIMUM_FAILED_TEST_OUTPUT_SIZE 2000)\n"
                f"set(CTEST_CUSTOM_TEST_OUTPUT_TRUNCATION {mode})\n",
            )
            self.tare("run", "--strict", code=1)
            tests = self.submit().tests()
            self.assertEqual(tests["good"].output.split(), [str(n + 1) for n in range(60000)])
            cut = tests["bad"].output
            self.assertTrue(1900 < len(cut) <= 2000, len(cut))
            self.assertEqual([cut.startswith("1\n2\n"), cut.endswith("60000\n")], ends)
        self.assertLessEqual(
            len(self.submit("--max-passed-output", "500").tests()["good"].output), 500
        )

    def test_subprojects_and_names_go_with_the_run(self):
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.21)\nproject(x NONE)\n"
            'set(CTEST_LABELS_FOR_SUBPROJECTS solver "a&b")\nset(CTEST_CURL_OPTIONS x)\n'
            "include(CTest)\nadd_test(t true)\n",
        )
        self.tare("ci", "-DSITE=rack", "-DBUILDNAME=Linux-mine", "--json", "ci.json", code=0)
        self.tare("run", "build", code=0)
        server = self.submit()
        self.assertIn("CurlOptions is ignored", server.run.err)
        self.assertEqual(server.xml("Test.xml").get("BuildName"), "Linux-mine")
        (self.folder / "build/DartConfiguration.tcl").unlink()
        server = self.submit("ci.json")
        for name in "Configure.xml", "Build.xml", "Test.xml":
            site = server.xml(name)
            parts = [(part.get("name"), part.findtext("Label")) for part in site.iter("Subproject")]
            self.assertEqual(parts, [("a&b", "a&b"), ("solver", "solver")])
            self.assertEqual((site.get("Name"), site.get("BuildName")), ("rack", "Linux-mine"))
        self.tare("ci", "--build-name", "typed", "--site", "here", "-DBUILDNAME=x", code=0)
        site = self.submit().xml("Test.xml")
        self.assertEqual((site.get("Name"), site.get("BuildName")), ("here", "typed"))
