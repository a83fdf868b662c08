"""What the tests share: a scratch folder, made-up suites, and ways to run tare and its peers."""

import ctypes
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARE = Path(os.environ.get("TARE", ROOT / "build/tare"))
SANITIZED = b"__asan_init" in TARE.read_bytes()

# Only a hang goes this long without progress. No test judges speed.
PATIENCE = 240
MOST_PATIENCES = 10

WITH_JSON = "run", "list", "runs", "show", "compare"

# How ctest's words compare with tare's statuses.
AS_CTEST = {
    "pass": "passed",
    "xfail": "passed",
    "flaky": "passed",
    "skip": "skipped",
    "fail": "failed",
    "timeout": "timeout",
    "error": "notrun",
}


def bracket(text):
    return f"[====[\n{text}]====]"


def add_test(name, *command, **properties):
    """The CMake code for a test. A lone command is a shell script."""
    command = ("sh", "-c", *command) if len(command) == 1 else command
    code = f"add_test({' '.join(bracket(word) for word in (name, *command))})\n"
    pairs = " ".join(f"{key} {bracket(value)}" for key, value in properties.items())
    return code + (f"set_tests_properties({bracket(name)} PROPERTIES {pairs})\n" if pairs else "")


def by_variable(name, **properties):
    """A test that runs what the environment variable of its name says, or else passes."""
    return add_test(name, f"${{{name}:-true}}", **properties)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Run:
    """A finished tare command, with its JSON report if it wrote one."""

    def __init__(self, code, out, err, report):
        self.code = code
        self.out = out.decode()
        self.err = err.decode()
        self.report = json.loads(report.read_bytes().decode()) if report.exists() else None
        self.tests = {test["id"]: test for test in (self.report or {}).get("tests", [])}

    @property
    def statuses(self):
        return {name: test["status"] for name, test in self.tests.items()}


class Case(unittest.TestCase):
    maxDiff = 4000

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="tare-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        hidden = ("CTEST_", "TARE_STATE_DIR", "NO_COLOR", "VERIFIER_MODE", "CMAKE_", "GIT_")
        hidden += ("GITHUB_", "TARE_BATCH", "GTEST_")
        hidden += ("CUDA_VISIBLE_", "ROCR_VISIBLE_", "HIP_VISIBLE_", "CUDA_DEVICE_ORDER", "ZE_")
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
        self.env["PATH"] = f"{Path(sys.executable).parent}:{self.env['PATH']}"
        self.env["XDG_STATE_HOME"] = str(self.folder / ".state")
        # Keepers have no terminal, so the sanitizers report to files.
        for sanitizer in ("ASAN", "UBSAN"):
            self.env[f"{sanitizer}_OPTIONS"] = f"log_path={self.folder}/sanitizer:exitcode=99"
        self.addCleanup(self.check_sanitizers)
        self.reports = 0

    def check_sanitizers(self):
        # The leak check says this if a test kills tare just as it exits.
        killed = r"==\d+==Unable to get registers from thread \d+\.\n"
        logs = (re.sub(killed, "", path.read_text()) for path in self.folder.glob("sanitizer.*"))
        self.assertEqual([log for log in logs if log], [])

    def require(self, path):
        if not Path(path).exists():
            (self.fail if os.environ.get("CI") else self.skipTest)(f"{path} is missing")
        return Path(path)

    def conda(self, package):
        """The prefix of a conda-forge package that ./dev has installed, such as "cmake=4.4"."""
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        prefix = cache / "tare-cases" / re.sub(r"[^A-Za-z0-9.-]", "-", package)
        return self.require(prefix / "conda-meta").parent

    def use_loopback_only(self):
        """Until the test ends, all it starts is in a network of its own, with only loopback."""
        libc, new_network = ctypes.CDLL(None, use_errno=True), 0x40000000
        home = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        self.addCleanup(os.close, home)
        if libc.unshare(new_network) != 0:
            self.skipTest(f"no network namespace: {os.strerror(ctypes.get_errno())}; it takes root")
        self.addCleanup(libc.setns, home, new_network)
        self.env["PATH"] += ":/usr/sbin"
        self.call("ip", "link", "set", "lo", "up")
        # Names are only looked up on a machine with an address other than 127.0.0.1.
        self.call("ip", "address", "add", "127.0.0.2/8", "dev", "lo")

    def shared(self, name):
        return self.require(ROOT.parent / "shared" / name)

    def write_gpuverify_suite(self):
        """Its 671 tests each start Python, which spends much of that time on its site packages."""
        self.call(sys.executable, self.shared("gpuverify/make-suite.py"), ".")
        self.write("bin/python3", f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n', executable=True)
        self.env["PATH"] = f"{self.folder}/bin:{self.env['PATH']}"

    def write(self, name, content, executable=False):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = content.encode(errors="surrogateescape")
        path.write_bytes(content)
        if executable:
            path.chmod(0o755)
        return path

    def read(self, name):
        return (self.folder / name).read_text()

    def tree(self, *code, at="."):
        return self.write(f"{at}/CTestTestfile.cmake", "".join(code)).parent

    def start(self, *words, env=None, **options):
        """Starts tare. Unless the words say otherwise, it writes a JSON report."""
        self.reports += 1
        report = self.folder / f"report{self.reports}.json"
        wants_report = words[:1] in [(command,) for command in WITH_JSON] and "--json" not in words
        if options.pop("report", wants_report):
            words = (words[0], "--json", report, *words[1:])
        streams = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        process = subprocess.Popen(
            [TARE, *words],
            env={**self.env, **(env or {})},
            **{"cwd": self.folder, **streams, **options},
        )
        process.report = report
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def communicate(self, process):
        """A long run on a busy machine is no hang, so long as it stores results."""
        stored = 0
        for _ in range(MOST_PATIENCES - 1):
            try:
                return process.communicate(timeout=PATIENCE)
            except subprocess.TimeoutExpired:
                logs = self.folder.glob("**/runs/*/log.jsonl")
                before, stored = stored, sum(log.stat().st_size for log in logs)
                if stored == before:
                    raise
        return process.communicate(timeout=PATIENCE)

    def finish(self, process, code=None):
        out, err = self.communicate(process)
        run = Run(process.returncode, out or b"", err or b"", process.report)
        if code is not None:
            self.assertEqual(run.code, code, (run.out + run.err)[-3000:])
        return run

    def tare(self, *words, code=None, **options):
        return self.finish(self.start(*words, **options), code)

    def refuses(self, *words, saying, **options):
        run = self.tare(*words, code=2, **options)
        self.assertRegex(run.err, saying)
        return run

    def listed(self, *words):
        return list(self.tare("list", *words, code=0).tests)

    def call(self, *words, check=True, **options):
        done = subprocess.run(
            words,
            **{"cwd": self.folder, "env": self.env, "stderr": subprocess.STDOUT, **options},
            stdout=subprocess.PIPE,
            timeout=MOST_PATIENCES * PATIENCE,
        )
        done.stdout = done.stdout.decode(errors="replace")
        if check:
            self.assertEqual(done.returncode, 0, done.stdout[-3000:])
        return done

    def commit(self, path):
        """Commits a file to a repository in the scratch folder, and returns the commit."""
        identity = ["-c", "user.name=tare", "-c", "user.email=tare@example.org"]
        if not (self.folder / ".git").exists():
            self.call("git", "init", "-q", "--initial-branch=trunk")
        self.call("git", "add", path)
        self.call("git", *identity, "-c", "commit.gpgsign=false", "commit", "-qm", "A change")
        return self.call("git", "rev-parse", "HEAD").stdout.strip()

    def ctest(self, tree, *words):
        """The real ctest's verdicts, in the order in which the tests ended."""
        output = self.call("ctest", "--max-width", "300", *words, cwd=tree, check=False).stdout
        pattern = r"^ *(?:\d+/\d+)? *Test +#\d+: (.*?) \.{2,}[ *]*(Not Run \(Dis|Not Run|\w+)"
        verdicts = {"Not Run": "notrun", "Not Run (Dis": "skipped", "Exception": "failed"}
        verdicts["Subprocess"] = "failed"
        found = re.findall(pattern, output, re.MULTILINE)
        return {name: verdicts.get(word, word.lower()) for name, word in found}

    def assert_like_ctest(self, tree, *words):
        run = self.tare("run", tree, *words)
        verdicts = {name: AS_CTEST[status] for name, status in run.statuses.items()}
        self.assertEqual(verdicts, self.ctest(tree, *words), run.err)
        self.assertTrue(verdicts, run.err)
        return run

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE / 4
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.01)

    def pid_in(self, name):
        """Waits for a test to write a process id, and sees to it that the process does not stay."""
        path = self.folder / name
        self.wait_until(lambda: path.exists() and path.read_text().endswith("\n"))
        pid = int(path.read_text())
        self.addCleanup(lambda: is_alive(pid) and os.kill(pid, signal.SIGKILL))
        return pid

    def logs(self, store=".tare"):
        paths = sorted((self.folder / store).glob("runs/*/log.jsonl"))
        return [[json.loads(line) for line in path.read_text().split("\n")[:-1]] for path in paths]
