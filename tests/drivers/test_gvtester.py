"""`tare gvtester`, beside the original script."""

import os
import pickle
import re
import shutil
import signal
import subprocess
import sys

import __main__
from harness import ROOT, TARE, Case

NAMES = """SUCCESS COMMAND_LINE_ERROR CLANG_ERROR OPT_ERROR BUGLE_ERROR GPUVERIFYVCGEN_ERROR
NOT_ALL_VERIFIED TIMEOUT CTRL_C CONFIGURATION_ERROR JSON_ERROR BOOGIE_INTERNAL_ERROR
BOOGIE_OTHER_ERROR""".split()

# Acts on its first argument, and prints its others.
VERIFIER = """import os, sys, time
what = sys.argv[1]
print("out", *sys.argv[2:-1])
print("err", file=sys.stderr)
for word in sys.argv:
    if word.startswith("--time-as-csv="):
        print("a,b\\n" + word.split("=")[1] + ",PASS" + ",0.1" * 7, flush=True)
if what == "hang":
    print(os.getpid(), file=open("pid", "w"))
    time.sleep(600)
if what == "crash":
    os.kill(os.getpid(), 9)
sys.exit(int(what))
"""

KERNELS = {
    "a/kernel.cl": "//pass\n//0 it's\n//^out\n//err$\n",
    "b/kernel.cu": "//xfail:NOT_ALL_VERIFIED\n//6 -I${KERNEL_DIR}\n",
    "c/wrong_code.misc": "//pass\n//6\n//out\n",
    "d/kernel.cl": "//xfail:CLANG_ERROR\n//2\n//lost\n//out\n//gone\n//lost\n",
}


class GPUVerifyTestKernel:
    __module__ = "__main__"


__main__.GPUVerifyTestKernel = GPUVerifyTestKernel


def load(path):
    return [vars(kernel) for kernel in pickle.loads(path.read_bytes())]


def comparable(text):
    """Without what differs from run to run, and Python's own warnings."""
    text = re.sub(r".*DeprecationWarning.*\n.*\n", "", text)
    return re.sub(r"Thread-\d+|(?<=run tests: )\S+", "", text)


class Front(Case):
    def setUp(self):
        super().setUp()
        self.write("GPUVerify.py", VERIFIER)
        shutil.copy(ROOT / "tools/gvtester.py", self.folder)
        self.env["TARE"] = str(TARE)
        for name, header in KERNELS.items():
            self.write(f"testsuite/{name}", header)

    def script(self, name, *words, code=None, **options):
        done = self.call(
            sys.executable,
            self.folder / name,
            *words,
            stderr=subprocess.PIPE,
            check=False,
            **options,
        )
        done.stderr = done.stderr.decode(errors="replace")
        if code is not None:
            self.assertEqual(done.returncode, code, done.stderr[-3000:])
        return done

    def ours(self, *words, **options):
        return self.script("gvtester.py", *words, **options)


class BesideTheOriginal(Front):
    def setUp(self):
        super().setUp()
        self.write("original.py", self.shared("reference/gvtester.txt").read_bytes())
        codes = {**{name: code for code, name in enumerate(NAMES)}, "REGEX_MISMATCH_ERROR": 100}
        lines = [f"    {name} = {code}\n" for name, code in codes.items()]
        self.write("GPUVerifyScript/error_codes.py", "class ErrorCodes:\n" + "".join(lines))
        self.env["PYTHONDONTWRITEBYTECODE"] = "1"

    def check(self, *words, code=None):
        """Both must print the same. They must exit alike, unless `code` says what ours does."""
        theirs = self.script("original.py", *words)
        ours = self.ours(*words, code=theirs.returncode if code is None else code)
        self.assertEqual(comparable(ours.stdout), comparable(theirs.stdout))
        lines = [comparable(done.stderr).splitlines() for done in (ours, theirs)]
        self.assertEqual(
            *([line for line in side if "with another code" not in line] for side in lines)
        )
        return ours

    def test_running(self):
        self.write("some", "# chosen\na/kernel.cl\n")
        self.write("more", "b/kernel.cu\n")
        self.write("absent", "z/kernel.cl\n")
        for words, code in (
            ("testsuite -j1", 3),
            ("testsuite --thr=1 -l WARNING --gvopt=--x --gvopt y", 3),
            ("-j 1 --log-level=CRITICAL testsuite", 3),
            ("testsuite -j1 --stop-on-fail", 3),
            ("testsuite -j1 --run-only-xfail -lERROR", 3),
            ("testsuite -j1 --time --from-file some --from-file more", 0),
            (
                "testsuite -j1 --kernel-regex kernel.cu --force-gpuverify-script "
                + str(self.folder / "GPUVerify.py"),
                0,
            ),
            ("testsuite -j1 --ignore-file some --ignore-file some", 3),
            ("testsuite -j1 --from-file some --shuffle 7", 0),
            ("testsuite/a/kernel.cl -j1 --from-file absent", 0),
            ("testsuite --from-file absent", 1),
            ("testsuite --ignore-file absent", 9),
            ("testsuite --test-filename-regex ernel", 1),
            ("nowhere", 1),
            ("testsuite -w same -r same", 5),
            ("--list-xfail-codes", 0),
        ):
            with self.subTest(words):
                self.check(*words.split(), code=code)

    def test_the_pickle_and_the_csv_are_the_same(self):
        words = ["testsuite", "-j1", "--time-as-csv", "--gvopt=größe"]
        self.script("original.py", *words, "-w", "theirs.pickle", "--csv-file=theirs.csv", code=0)
        self.ours(*words, "-w", "ours.pickle", "--csv-file=ours.csv", code=3)
        self.assertEqual(load(self.folder / "ours.pickle"), load(self.folder / "theirs.pickle"))
        self.assertEqual(self.read("ours.csv"), self.read("theirs.csv"))
        self.check("--read-pickle", "ours.pickle")
        self.check("testsuite", "-j1", "--compare-run", "theirs.pickle", code=0)
        self.write("testsuite/a/kernel.cl", "//pass\n//1\n")
        self.check("testsuite", "-j1", "-r", "ours.pickle", code=3)

    def test_the_real_pickles(self):
        for year in 2013, 2015, 2022:
            self.write(f"{year}", self.shared(f"gpuverify/pickles/{year}.pickle").read_bytes())
            os.utime(self.folder / f"{year}", (year, year))
            self.check("--read-pickle", f"{year}")
        self.check("-p", "nowhere", "--read-pickle", "2013")
        self.check("-p", "OpenCL", "-c", "2013", "2015")
        for pair, counts, code in (("2013", "2015"), ["6", "4", "240"], 1), (
            ("2015", "2022"),
            ["2", "0", "116"],
            0,
        ):
            done = self.check("--compare-pickle", *pair)
            self.assertEqual(
                (re.findall(r"# of \w+ tests:(\d+)", done.stderr), done.returncode), (counts, code)
            )
        report = self.tare("compare", "./2013", "./2015").report
        self.assertEqual([len(report[key]) for key in ("missing", "new")], [4, 240])
        self.assertEqual(
            self.tare("show", "./2022").report["summary"], {"pass": 461, "xfail": 209, "fail": 1}
        )

    def test_gpuverifys_suite_against_its_last_pickle(self):
        shutil.rmtree(self.folder / "testsuite")
        self.write_gpuverify_suite()
        baseline = self.shared("gpuverify/pickles/2022.pickle")
        done = self.ours(
            "testsuite", "--force-gpuverify-script=verifier.py", "-r", baseline, code=0
        )
        self.assertIn("# of passes:462\n# of expected failures (xfail):209\n", done.stdout)
        self.assertIn("# of changed tests:1\n# of missing tests:0\n", done.stderr)
        report = self.tare("compare", baseline, "last", "--fail-on-missing", code=0).report
        self.assertEqual(report["fixed"], ["OpenCL/pointeranalysistests/manyprocedures/kernel.cl"])


class Corrections(Front):
    def test_tests_that_the_original_drops_skips_or_hangs_on(self):
        for name, header in (
            ("crash", "crash"),
            ("hang", "hang"),
            ("odd", "99"),
            ("variable", "$FOO"),
        ):
            self.write(f"bad/{name}.misc", f"//pass\n//{header}\n")
        done = self.ours("bad", "--timeout", "3", "-j", "100", "-w", "bad.pickle", code=3)
        self.assertIn("# of unexpected failures:4\n# of tests skipped:0", done.stdout)
        for words in "with SIGKILL", "time limit of 3 s", "with 99", "KernelParseError : Line 2":
            self.assertIn(words, done.stderr)
        self.assertEqual(
            [kernel["testPassed"] for kernel in load(self.folder / "bad.pickle")], [False] * 4
        )
        self.ours("bad", "--stop-on-fail", code=2)

    def test_skipped_tests_are_written(self):
        self.write("list", "a/kernel.cl\r\n\r\nb/kernel.cu")
        self.ours("testsuite", "--from-file=list", "--run-only-pass", "-w", "r.pickle", code=0)
        results = [(k["testPassed"], k["returnedCode"]) for k in load(self.folder / "r.pickle")]
        self.assertEqual(results, [(True, 0), (None, "")])

    def test_a_missing_verifier_and_a_relative_one(self):
        self.ours("testsuite/a", "--force-gpuverify-script", "./GPUVerify.py", code=0)
        self.ours(".", cwd=self.folder / "testsuite/a", code=0)
        (self.folder / "GPUVerify.py").unlink()
        self.assertIn("GPUVerify.py does not exist", self.ours("testsuite/d", code=1).stderr)

    def test_comparing(self):
        self.ours("testsuite", "-w", "old", code=3)
        self.write("testsuite/c/wrong_code.misc", "//pass\n//5\n")
        done = self.ours("testsuite", "-r", "old", "-w", "new", code=0)
        self.assertRegex(done.stderr, "another code: NOT_ALL_VERIFIED(?s:.*)# of changed tests:0")
        self.assertIn("WARNING:'new' is newer", self.ours("-c", "new", "old", code=0).stderr)
        self.write("testsuite/e.misc", "//pass\n//1\n")
        self.ours("testsuite", "-r", "old", code=3)

    def test_an_interrupt_spares_the_old_pickle(self):
        self.write("hang/kernel.cl", "//pass\n//hang\n")
        self.write("r.pickle", "old")
        process = self.start("gvtester", "hang", "-w", "r.pickle")
        self.pid_in("hang/pid")
        process.send_signal(signal.SIGINT)
        self.finish(process, code=5)
        self.assertEqual(self.read("r.pickle"), "old")

    def test_what_argparse_refuses(self):
        for words, saying in (
            ("", "required: directory_or_file"),
            ("testsuite --co x", "ambiguous option"),
            ("testsuite --gvopt --x", "expected one argument"),
            ("testsuite --run-only-pass --run-only-xfail", "not allowed with"),
            ("testsuite -l info", "invalid choice"),
            ("testsuite -jx", "invalid int value"),
            ("testsuite extra", "unrecognized arguments: extra"),
        ):
            self.assertIn(saying, self.ours(*words.split(), code=2).stderr)


class Pickles(Case):
    def kernel(self, path, passed=True):
        kernel = GPUVerifyTestKernel()
        codes = dict(expectedReturnCode=0, returnedCode=6 - 6 * passed, gpuverifyReturnCode=0)
        vars(kernel).update(codes, path=path, gpuverifyCmdArgs=[], regex={}, testPassed=passed)
        return kernel

    def test_windows_paths_open_files_and_later_protocols(self):
        windows = self.kernel(r"C:\gv\testsuite\a\kernel.cl")
        windows.csvFile = "FILE"
        old = pickle.dumps([windows], 2).replace(b"X\4\0\0\0FILE", b"c__builtin__\nfile\n)\x81")
        self.write("old", old)
        for protocol in 2, 3, 4, 5:
            self.write(
                "new", pickle.dumps([self.kernel("/x/testsuite/a/kernel.cl", False)], protocol)
            )
            self.assertIn("old > new", self.tare("gvtester", "-c", "old", "new", code=1).err)
            self.assertEqual(
                self.tare("compare", "old", "new", code=1).report["broke"], ["a/kernel.cl"]
            )

    def test_a_bad_file_is_refused_and_runs_nothing(self):
        good = pickle.dumps([self.kernel("/testsuite/a")], 2)
        wordy = self.kernel("/" + "a" * 100_000)
        for content, saying in (
            *((good[:cut], "cut short") for cut in range(2, len(good), 11)),
            (b"", "it is empty"),
            (b"just text\n", "not a pickle"),
            (b"\x80\x02cos\nsystem\nX\t\0\0\0touch ran\x85R.", "at byte 2: it refers to os.system"),
            (good[:-1] + b")R.", "instruction 0x52"),
            (pickle.dumps({"a": 1}, 2), "not a list of tests"),
            (pickle.dumps([1], 2), "item 1: it is not a GPUVerifyTestKernel"),
            (good.replace(b"testPassed", b"testPasses"), "testPassed is missing"),
            (b"\x80\x02" + b"]" * 1_000_000 + b"a" * 999_999 + b".", "nests deeper"),
            (b"\x80\x02" + b"](" * 1_000_000, "nests deeper"),
            (b"\x80\x02]q\0h\0a.", "not a GPUVerifyTestKernel"),
            (b"\x80\x02]r\xff\xff\xff\x7f.", "damaged"),
            (pickle.dumps([wordy] * 100_000, 2), "repeats its values"),
        ):
            self.write("bad", content)
            self.assertIn(saying, self.tare("gvtester", "--read-pickle", "bad", code=4).err)
            self.tare("compare", "bad", "bad", code=2)
        self.assertFalse((self.folder / "ran").exists())
