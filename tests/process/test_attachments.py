"""Tags in a test's output, and the files and values that a CTest tree attaches to a test."""

import os
import sys
from pathlib import Path

from harness import Case, add_test


def values(test):
    return [(item["name"], item["type"], item["value"]) for item in test.get("measurements", [])]


def contents(test):
    return {item["name"]: Path(item["file"]).read_text() for item in test.get("attachments", [])}


def printing(name, expression, **properties):
    code = f"import sys; sys.stdout.write({expression})"
    return add_test(name, sys.executable, "-c", code, **properties)


class Tags(Case):
    def test_measurements_and_labels_reach_the_result_and_its_replay(self):
        self.write(
            "printed",
            'a <CTestMeasurement type="numeric/double" name="score"> 28.3 </CTestMeasurement> b\r\n'
            "<DartMeasurement\n name='a &amp; b'>1 &lt; 2\nand \udcff</DartMeasurement>"
            "<CTestLabel>late</CTestLabel><CTestLabel>early</CTestLabel>\n"
            '<CTestMeasurement name="never closed">1\n',
        )
        self.tree(add_test("a", "cat printed", LABELS="early", MEASUREMENT="size=3=4"))
        run = self.tare("run", "-v", code=0)
        self.assertEqual(
            values(run.tests["a"]),
            [
                ("size", "text/string", "3=4"),
                ("score", "numeric/double", "28.3"),
                ("a & b", "text/string", "1 < 2\nand \ufffd"),
            ],
        )
        self.assertEqual(run.tests["a"]["labels"], ["early", "late"])
        self.assertIn("measurement: score = 28.3", run.out)
        self.assertEqual(self.tare("show", code=0).tests, run.tests)

    def test_a_tag_is_found_anywhere_in_long_output(self):
        tag = "'<CTestMeasurement name=\"n\">%d</CTestMeasurement>'"
        self.tree(printing("a", f"''.join({tag} % i + '<' * (2**20 - 55) for i in range(12))"))
        found = values(self.tare("run", code=0).tests["a"])
        self.assertEqual([value for _, _, value in found], [str(i) for i in range(12)])

    def test_too_many_tags_are_cut_with_a_note(self):
        self.tree(printing("a", "'<DartMeasurement name=\"n\">1</DartMeasurement>' * 10001"))
        test = self.tare("run", code=0).tests["a"]
        self.assertEqual(len(values(test)), 10000)
        self.assertRegex(test["notes"][0], "limit of 10000")

    def test_a_file_is_copied_as_the_test_left_it(self):
        tag = (
            '<CTestMeasurementFile type="image/png" name="Image">my plot.png</CTestMeasurementFile>'
        )
        self.tree(
            add_test("a", f"echo first > 'my plot.png'; echo '{tag}'"),
            add_test("b", "echo second > 'my plot.png'"),
        )
        test = self.tare("run", code=0).tests["a"]
        self.assertEqual(contents(test), {"Image": "first\n"})
        self.assertEqual(test["attachments"][0]["type"], "image/png")
        self.assertTrue(test["attachments"][0]["file"].endswith("my_plot.png"))


class Properties(Case):
    def test_files_for_failures_are_attached_only_to_those(self):
        self.write("always.txt", "1")
        self.write("sub/always.txt", "2")
        properties = dict(ATTACHED_FILES="always.txt", ATTACHED_FILES_ON_FAIL="sub/always.txt")
        self.tree(add_test("good", "true", **properties), add_test("bad", "false", **properties))
        run = self.tare("run", code=1)
        self.assertEqual(contents(run.tests["good"]), {"always.txt": "1"})
        files = [Path(item["file"]) for item in run.tests["bad"]["attachments"]]
        self.assertEqual([path.read_text() for path in files], ["1", "2"])
        self.assertIn(f"attached: {files[1]}", run.out)

    def test_what_cannot_be_attached_is_noted(self):
        os.mkfifo(self.folder / "pipe")
        os.truncate(self.write("huge", ""), 257 << 20)
        self.write("fine", "1")
        self.tree(add_test("a", "true", ATTACHED_FILES="gone;pipe;huge;fine"))
        run = self.tare("run", code=0)
        self.assertEqual(contents(run.tests["a"]), {"fine": "1"})
        self.assertEqual(len(run.tests["a"]["notes"]), 3)
        self.assertRegex(run.out, "gone is not .*No such.*\n.*pipe .*regular.*\n.*huge .*256")
