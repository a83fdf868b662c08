"""Header suites."""

import json
import os

from harness import ROOT, Case

# Runs its first argument as a shell script, with _ for a space.
TOOL = '#!/bin/sh\nulimit -c 0\neval "$(printf %s "$1" | tr _ " ")"\n'


class GpuVerify(Case):
    def check_mode(self, mode, expected_status, summary):
        shared = self.shared("gpuverify")
        self.write_gpuverify_suite()
        env = {"VERIFIER_MODE": mode} if mode else {}
        code = int("fail" in summary)
        run = self.tare("run", "testsuite", "--tool", "verifier.py", env=env, code=code)
        tests = [json.loads(line) for line in (shared / "suite.jsonl").read_text().splitlines()]
        self.assertEqual(run.statuses, {test["path"]: expected_status(test) for test in tests})
        self.assertEqual(run.report["summary"], summary)

    def test_as_it_is(self):
        self.check_mode(
            None, lambda test: "xfail" if test["exit"] else "pass", {"pass": 462, "xfail": 209}
        )

    def test_silent(self):
        self.check_mode(
            "silent",
            lambda test: "fail" if test["patterns"] else "xfail" if test["exit"] else "pass",
            {"pass": 457, "xfail": 57, "fail": 157},
        )

    def test_accept(self):
        self.check_mode(
            "accept", lambda test: "fail" if test["exit"] else "pass", {"pass": 462, "fail": 209}
        )


class Headers(Case):
    def suite(self, cases, *options):
        """Runs {name: (content, status, words of the reason)}."""
        self.write("tool", TOOL, executable=True)
        for name, (content, *_) in cases.items():
            self.write(f"suite/{name}.misc", content)
        run = self.tare("run", "suite", "--tool", "./tool", *options)
        self.assertEqual(run.statuses, {f"{name}.misc": case[1] for name, case in cases.items()})
        for name, (_, _, *reason) in cases.items():
            for words in reason:
                self.assertIn(words, run.tests[f"{name}.misc"]["reason"])
        return run

    def test_the_bundled_example(self):
        run = self.tare("run", ROOT / "examples/compiler", "--tool", "cc", "--match", r"\.c$")
        self.assertEqual((run.code, run.report["summary"]), (0, {"pass": 3, "xfail": 2}))

    def test_every_comment_mark(self):
        marks = ["//", "#", ";", "--", "!"]
        cases = {}
        for i, mark in enumerate(marks):
            head = f"{mark}xfail:3\n{mark}echo_found;exit_3\n"
            cases[f"found{i}"] = (f"{head}{mark}^found$\n{marks[i - 1]}other\n", "xfail")
            cases[f"absent{i}"] = (f"{head}{mark}found\n{mark}lost\n", "fail", '"lost"')
        cases["script"] = ("#!/bin/sh\n# pass\n# echo_a\n# ^a\n#\n# ignored\n", "pass")
        self.suite(cases)

    def test_codes_and_signals(self):
        self.suite(
            {
                "named": ("//XFAIL:not_all_verified\n//exit_6\n", "xfail"),
                "other": (
                    "//xfail:NOT_ALL_VERIFIED\n//exit_2\n",
                    "fail",
                    "exit code 2 (CLANG_ERROR), expected 6 (NOT_ALL_VERIFIED)",
                ),
                "unknown": ("//pass\n//exit_99\n", "fail", "exit code 99, expected 0"),
                "abort": ("//xfail:SIGABRT\n//kill_-ABRT_$$$$\n", "xfail"),
                "segv": (
                    "//xfail:SIGABRT\n//kill_-SEGV_$$$$\n",
                    "fail",
                    "SIGSEGV, expected SIGABRT",
                ),
                "exit": ("//xfail:SIGABRT\n//exit_134\n", "fail", "expected SIGABRT"),
                "killed": ("//xfail:9\n//kill_-KILL_$$$$\n", "fail", "killed by SIGKILL"),
            },
        )

    def test_a_time_out_is_never_expected(self):
        self.suite({"hangs": ("//xfail:TIMEOUT\n//sleep_600\n", "timeout")}, "--timeout=0.1")

    def test_files_as_people_save_them(self):
        clean = "//xfail:CLANG_ERROR\n//echo_größe;exit_2\n//^größe$\n"
        forms = {
            "bom": clean.encode("utf-8-sig"),
            "crlf": clean.replace("\n", "\r\n"),
            "cr": clean.replace("\n", "\r"),
            "utf16": clean.replace("\n", "\r\n").encode("utf-16"),
            "spaced": clean.replace("//", "// ").replace(":", ": "),
            "unended": clean.rstrip(),
            "latin1_body": clean.encode() + b"\n/* gr\xf6\xdfe \x00 */",
            "large_body": clean + "\n" + "x" * (3 << 20),
            "long_header": clean + "//größe\n" * 2000,
        }
        cases = {name: (content, "xfail") for name, content in forms.items()}
        cases["whole_last_line"] = ("//pass\n//echo_ab\n//abc", "fail", '"abc"')
        cases["late_pattern"] = (forms["long_header"] + "//absent\n", "fail", '"absent"')
        self.suite(cases)

    def test_a_bad_header_is_an_error_with_its_place_and_the_rest_run(self):
        run = self.suite(
            {
                "good": ("//pass\n//true\n", "pass"),
                "passport": ("//passport\n//true\n", "error", "suite/passport.misc:1:"),
                "hyphen": ("//pass-not\n//true\n", "error", "hyphen.misc:1:"),
                "remark": ("//pass on any GPU\n//true\n", "pass"),
                "empty": ("", "error", "empty.misc:1:"),
                "near": ("//xfail:NOT_VERIFIED\n//\n", "error", "did you mean NOT_ALL_VERIFIED?"),
                "zero": ("//xfail:0\n//true\n", "error", "from 1 to 255"),
                "large": ("//xfail:256\n//true\n", "error", "from 1 to 255"),
                "no_code": ("//xfail:\n//true\n", "error", "no_code.misc:1:"),
                "no_arguments": ("//pass\nint x;\n", "error", "no_arguments.misc:2:"),
                "variable": ("//pass\n//-I$FOO\n", "error", "variable.misc:2:", "$FOO"),
                "longer_name": ("//pass\n//$KERNEL_DIRS\n", "error", "$KERNEL_DIRS"),
                "pattern": ("//pass\n//true\n//ok\n//a(\n", "error", "pattern.misc:4:", "a("),
                "latin1": (b"//pass\n//true\n//gr\xf6\xdfe\n", "error", ":3:", "not UTF-8"),
                "nul": ("//pass\n//true\n//\0absent\n", "error", ":3:", "NUL"),
                "endless": ("//pass\n//" + "a " * (1 << 20), "error", "limit of 1 MiB"),
            }
        )
        self.assertEqual(run.code, 1)

    def test_a_pattern_matches_one_stream_or_the_other(self):
        both = "//pass\n//printf_'a\\377\\nb';printf_c>&2\n"
        self.suite({"each": (both + "//^b$\n//^c$\n", "pass"), "across": (both + "//bc\n", "fail")})

    def test_the_command_and_its_folder(self):
        self.write("my tools/check.py", "import os, sys\nprint(os.getcwd(), sys.argv[1:])\n")
        path = self.write("suite/dö x/kernel.cl", "//pass\n// -a  $KERNEL_DIR/${KERNEL_DIR}$$x\n")
        options = ["--tool", "my tools/check.py", "--tool-arg", "--extra", "--tool-arg=b c"]
        here = path.parent
        arguments = ["-a", f"{here}/{here}$x", "--extra", "b c", str(path)]
        run = self.tare("run", "suite", *options, code=0)
        self.assertEqual(run.tests["dö x/kernel.cl"]["output"], f"{here} {arguments}\n")

    def test_which_files_are_tests(self):
        for name in "a/kernel.cu", "kernel.cl", "b.misc", "mykernel.cl", "c.f90", ".git/d.misc":
            self.write(f"suite/{name}", "//pass\n//\n")
        os.symlink(".", self.folder / "suite/loop.misc")
        os.symlink("nowhere", self.folder / "suite/broken.misc")
        os.mkfifo(self.folder / "suite/pipe.misc")
        run = self.tare("run", "suite", "--tool", "true", code=1)
        passed = dict.fromkeys(["a/kernel.cu", "b.misc", "kernel.cl"], "pass")
        self.assertEqual(run.statuses, {**passed, "broken.misc": "error", "pipe.misc": "error"})
        self.assertEqual(self.listed("suite", "--tool=true", "--match", r"\.f90$"), ["c.f90"])
        self.assertEqual(self.listed("suite/c.f90", "--tool=true"), ["c.f90"])
        self.write("list", "\n./c.f90\n\na/kernel.cu\n")
        listed = self.listed("suite", "--tool=true", "--from-file=list")
        self.assertEqual(listed, ["a/kernel.cu", "c.f90"])

    def test_a_missing_tool_is_refused_before_any_test(self):
        self.write("suite/kernel.cl", "//xfail:CLANG_ERROR\n//\n")
        self.write("plain", "")
        for tool in "absent.py", "./absent", "absent", "./plain", "./suite":
            self.refuses("run", "suite", "--tool", tool, saying=f"--tool {tool}: ")
        self.assertEqual(self.logs(), [])
