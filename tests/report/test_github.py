"""Annotations and the job summary, read by the rules of GitHub's runner and of CommonMark."""

import json
import re
import xml.etree.ElementTree as ElementTree
from urllib.parse import unquote

from harness import Case, add_test, by_variable

COMMANDS = "::add-mask::x\n  ::error::x\r::stop-commands::x\n\u00a0::error::x\na ##[error]x\n"
COMMANDS += "##\x1b[0m[error]x %0A\n"


def commands_in(log):
    """All that the runner could take for a command, as (name, properties, message)."""
    found = []
    for line in re.split("[\r\n]", log):
        if match := re.fullmatch(r"::([\w-]+) ?(.*?)::(.*)", line.lstrip()):
            pairs = (pair.split("=", 1) for pair in match[2].split(",") if pair)
            found.append((match[1], {key: unquote(text) for key, text in pairs}, unquote(match[3])))
        elif "##[" in line:
            found.append(("old form", {}, line))
    return found


def markup_in(summary):
    """What is left of Markdown without its fenced blocks and code spans."""
    summary = re.sub(r"(?ms)^(`{3,})\n.*?^ {0,3}\1`*[ \t]*$", "", summary)
    return re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", summary)


class OnGitHub(Case):
    def setUp(self):
        super().setUp()
        self.env["GITHUB_ACTIONS"] = "true"
        self.env["GITHUB_WORKSPACE"] = str(self.folder)
        self.env["GITHUB_STEP_SUMMARY"] = str(self.write("summary.md", ""))

    def annotations(self, *words, code, **options):
        run = self.tare(*words, code=code, **options)
        return commands_in(run.out + run.err)

    def places(self, *words, **options):
        found = self.annotations(*words, code=1, **options)
        return {about["title"]: (about.get("file"), about.get("line")) for _, about, _ in found}

    def project(self, *lines):
        start = "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\nenable_testing()\n"
        self.write("src/CMakeLists.txt", start + "\n".join(lines) + "\n")

    def test_failures_become_annotations_and_a_summary(self):
        self.write("summary.md", "Earlier")
        self.tree(
            add_test("good", "true"),
            add_test("a::b, 100%", "echo one; echo two; exit 3"),
            add_test("unsteady", "test -e seen || ! touch seen"),
        )
        self.assertEqual(
            self.annotations("run", "--retries=1", code=1),
            [
                ("error", {"title": "fail: a::b, 100%"}, "exit code 3, expected 0\none\ntwo"),
                ("warning", {"title": "flaky: unsteady"}, "passed on attempt 2"),
            ],
        )
        summary = self.read("summary.md")
        self.assertRegex(summary, "^Earlier\n### tare: FAILED\n\n1 pass, 1 flaky, 1 fail in ")
        self.assertIn("`a::b, 100%`: `exit code 3, expected 0`\n\n```\none\ntwo\n```\n", summary)

    def test_links_and_resets_leave_only_their_text(self):
        self.write("out", "\x1b]8;;file:///a\x1b\\link\x1b]8;;\x07 plain\x1b(B\x1b[m\n")
        self.tree(add_test("t", "cat out; false"))
        self.assertRegex(self.annotations("run", code=1)[0][2], "\nlink plain$")

    def test_elsewhere_there_is_neither(self):
        self.tree(add_test("bad", "echo '##[x]'; false"))
        run = self.tare("run", code=1, env={"GITHUB_ACTIONS": "false"})
        self.assertIn("    | ##[x]", run.out)
        self.assertNotIn("::error", run.out + run.err)
        self.assertEqual(self.read("summary.md"), "")

    def test_no_other_command_lets_an_id_or_a_project_issue_one(self):
        self.tree(add_test("::error::id", "true", "##[error]", LABELS="::error::label"), at="tree")
        self.write(
            "tare.lua", 'print("::error::x")\ntare.test { name = "t", command = { "true" } }'
        )
        for words in (
            "run tree --name=a",
            "list tree",
            "list tree -v",
            "list tree --json -",
            "list",
        ):
            self.assertEqual(self.annotations(*words.split(), code=0, report=False), [], words)
        for words in ("runs", "show -v", "compare a a", "ctest --test-dir tree -V --print-labels"):
            self.assertEqual(self.annotations(*words.split(), code=0, report=False), [], words)

    def test_a_test_cannot_issue_commands(self):
        self.write("out", COMMANDS)
        self.tree(add_test("::error::name ##[error]", "cat out; false"))
        self.write("suite/kernel.cu", "//pass\n//\n")
        tool = self.write("tool", f"print(open('{self.folder}/out').read()); exit(1)")
        self.tare("run", code=1)
        for words in ("run -v", "run --json -", "show --junit -", "show --html -"):
            found = self.annotations(*words.split(), code=1)
            titles = [(name, about.get("title")) for name, about, _ in found]
            self.assertEqual(titles, [("error", "fail: ::error::name ##\\x5berror]")], words)
            self.assertIn("x %0A", found[0][2])
        self.assertEqual(self.annotations("show", "--test=::error::name ##[error]", code=None), [])
        run = self.tare("gvtester", "--force-gpuverify-script", tool, "-l", "DEBUG", "suite")
        self.assertIn("add-mask", run.out + run.err)
        self.assertEqual(commands_in(run.out + run.err), [])

    def test_reports_on_standard_output_keep_their_meaning(self):
        self.write("out", COMMANDS)
        self.tree(add_test("t", "cat out; false"))
        report = json.loads(self.tare("run", "--json", "-", code=1).out)
        self.assertEqual(report["tests"][0]["output"], COMMANDS)
        junit = ElementTree.fromstring(self.tare("show", "--junit", "-", code=1).out)
        plain = COMMANDS.replace("\r", "\n").replace("\x1b[0m", "")
        self.assertEqual(junit.find(".//system-out").text, plain)

    def test_text_stays_text_in_the_summary(self):
        text = "<img src=EVIL> `` [EVIL](x) @EVIL | **EVIL** `"
        self.write("out", f"```\n{text}\n  ````\n# EVIL\n")
        self.tree(add_test(text + "\n# EVIL", "cat out; false"))
        self.tare("run", code=1)
        self.assertIn(text, self.read("summary.md"))
        self.assertNotIn("EVIL", markup_in(self.read("summary.md")))

    def test_both_stay_within_what_github_takes(self):
        test = dict(status="fail", seconds=1, reason="\x01" * 2000, output="\x01" * 3000)
        tests = [dict(test, id=f"{number}" + "`\x01" * 500) for number in range(50)]
        self.write("r.json", json.dumps(dict(format=1, run={}, tests=tests)))
        self.assertEqual(len(self.annotations("show", "r.json", "-q", code=1)), 10)
        self.assertIn("And 20 more.", self.read("summary.md"))
        self.assertLess(len(self.read("summary.md").encode()), 1 << 19)

    def test_the_place_of_a_failure(self):
        self.write("src/a b.cc", "")
        self.project(
            "function(check name)\nadd_test(NAME ${name} COMMAND ${ARGN})\nendfunction()",
            "check(plain false)",
            "check(gtest sh -c \"echo '${CMAKE_SOURCE_DIR}/a b.cc:12: Failure' && false\")",
            "check(assert sh -c \"echo 'p: ../src/a b.cc:9: main: Assertion 0 failed.' && false\")",
            "check(outside sh -c \"echo '/bin/sh:3: error: x' && false\")",
        )
        expected = {
            "fail: plain": ("src/CMakeLists.txt", "7"),
            "fail: gtest": ("src/a b.cc", "12"),
            "fail: assert": ("src/a b.cc", "9"),
            "fail: outside": ("src/CMakeLists.txt", "10"),
        }
        self.assertEqual(self.places("ci", "src", "--build-dir=b"), expected)
        self.assertEqual(self.places("show"), expected)

    def test_the_place_in_each_kind_of_suite(self):
        self.write("p/tare.lua", '\ntare.test { name = "t", command = { "false" } }\n')
        self.assertEqual(
            self.places("run", cwd=self.folder / "p"), {"fail: t": ("p/tare.lua", "2")}
        )
        self.write("g/t.feature", "Feature: f\nScenario: s\nWhen I run `false`\n")
        self.assertEqual(list(self.places("run", "g").values()), [("g/t.feature", "3")])
        self.write("h/kernel.cu", "//pass\n//\n")
        found = self.places("run", "h", "--tool=false")
        self.assertEqual(found, {"fail: kernel.cu": ("h/kernel.cu", None)})

    def test_build_errors_have_their_file_and_line(self):
        source = self.write("src/rod.c", "")
        self.write("src/log", f"{source}:2:1: warning: odd\n{source}:7:2: error: no x\n  7 | x;\n")
        self.project("add_custom_target(x ALL COMMAND cat ${CMAKE_SOURCE_DIR}/log COMMAND false)")
        found = self.annotations("ci", "src", "--build-dir=b", code=1)
        about = dict(file="src/rod.c", title="build")
        self.assertEqual(found[0][:2], ("warning", dict(about, line="2")))
        self.assertEqual(found[1][:2], ("error", dict(about, line="7")))
        self.assertRegex(found[1][2], r"error: no x\n  7 \| x;$")
        self.assertRegex(self.read("summary.md"), "(?s)`build` did not succeed.*error: no x")

    def test_only_what_fails_the_run_is_an_error(self):
        self.tree(by_variable("a"), by_variable("b"))
        self.tare("run", "--name=base", env={"a": "false"}, code=1)
        self.assertEqual(self.annotations("run", "--baseline=base", env={"a": "false"}, code=0), [])
        self.assertRegex(self.read("summary.md"), r"(?s)tare: PASSED.*Known failures \(1\)")
        self.tare("run", env={"a": "false", "b": "false"}, code=1)
        self.assertEqual(list(self.places("compare", "base", "last")), ["fail: b"])
        self.assertIn("tare: WORSE", self.read("summary.md"))
        self.write("r.json", json.dumps(dict(format=1, run=dict(complete=False), tests=[])))
        self.assertEqual(list(self.places("show", "r.json")), ["tare"])

    def test_the_users_of_a_failed_fixture_leave_room_for_other_failures(self):
        users = (add_test(f"u{i}", "true", FIXTURES_REQUIRED="f") for i in range(12))
        self.tree(add_test("up", "false", FIXTURES_SETUP="f"), *users, add_test("z", "false"))
        self.assertEqual(list(self.places("run")), ["fail: up", "fail: z"])
        self.assertRegex(self.read("summary.md"), r"(?s)Failures \(2\).*what they need failed \(12")

    def test_a_comparison_with_an_unfinished_run_is_an_error(self):
        for name, status in dict(old="pass", new="not_run").items():
            tests = [dict(id="a", status=status)]
            self.write(f"{name}.json", json.dumps(dict(format=1, run={}, tests=tests)))
        self.assertEqual(list(self.places("compare", "old.json", "new.json")), ["tare"])

    def test_an_error_before_the_first_test_has_its_place(self):
        self.write("tare.lua", '\ntare.test { nmae = "x" }\n')
        for command in "run", "ci":
            ((name, about, text),) = self.annotations(command, code=2)
            self.assertEqual((name, about["file"], about["line"]), ("error", "tare.lua", "2"))
            self.assertIn("nmae", text)
        self.assertEqual(self.read("summary.md").count("tare: INCOMPLETE"), 2)

    def test_a_bench_that_is_slower(self):
        tag = '<DartMeasurement name="cost" type="numeric/double">%d</DartMeasurement>'
        for side, cost in dict(old=100, new=150).items():
            self.tree(add_test("t", "echo", tag % cost), at=side)
        ((name, about, text),) = self.annotations(
            "bench", "old", "new", "--metric=cost:lower", code=1
        )
        self.assertEqual((name, about["title"]), ("error", "fail: t"))
        self.assertIn("slower: cost +50.0%", text)
        self.assertIn("| **slower** | `t` |", self.read("summary.md"))

    def test_a_summary_that_cannot_be_written_is_a_warning(self):
        self.tree(add_test("t", "true"))
        ((name, _, text),) = self.annotations("run", env={"GITHUB_STEP_SUMMARY": "no/s"}, code=0)
        self.assertEqual(name, "warning")
        self.assertIn("cannot write the job summary no/s", text)
