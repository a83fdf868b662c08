"""GPU time: the OpenCL probe on a real driver, and the CUDA probe and profilers on stand-ins."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from cdash_server import Server
from harness import ROOT, TARE, Case, add_test

PROFILERS = "nvprof", "nsys", "ncu", "rocprof", "rocprofv3"

LAUNCHER = """#!/bin/sh
while [ $# -gt 0 ] && [ ! -x "$1" ]; do shift; done
"$@" && "$@"
"""


def nanoseconds(seconds):
    return round(seconds * 1e9)


class GpuCase(Case):
    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.env["TMPDIR"] = str(self.temporary)
        self.env["POCL_CACHE_DIR"] = str(TARE.parent / "tests/support/gpu/pocl-cache")

    def measure(self, *words, code=0, **options):
        run = self.tare("measure", *words, code=code, report=True, **options)
        self.assertEqual(list(self.temporary.glob("tare-gpu-*")), [])
        return run

    def opencl(self):
        return self.require(TARE.parent / "tests/support/gpu/opencl_program")

    def install(self, *names):
        script = (ROOT / "tests/support/gpu/profiler.py").read_text().split("\n", 1)[1]
        for name in names:
            self.write(f"bin/{name}", f"#!{sys.executable} -S\n{script}", executable=True)
        self.env["PATH"] = f"{self.folder}/bin:{self.env['PATH']}"

    def scenario(self, steps, *words, **options):
        self.write("a.feature", f"Feature: F\nScenario: S\n{steps}\n")
        return self.tare("run", "a.feature", *words, **options).tests["a.feature::S"]


class Measure(GpuCase):
    def test_the_command_keeps_its_streams_and_exit_code(self):
        with self.write("in", "hello\n").open() as given:
            script = "cat; echo oops >&2; exit 7"
            run = self.measure("--", "sh", "-c", script, code=7, stdin=given)
        self.assertEqual(run.out, "hello\n")
        self.assertRegex(run.err, r"^oops\nwall time +\S+ .*\nCPU time .*\npeak memory ")
        self.assertEqual(run.report["exit_code"], 7)
        self.assertGreater(min(run.report[k] for k in ("seconds", "cpu_seconds", "peak_memory")), 0)
        self.assertNotIn("gpu_seconds", run.report)
        self.assertFalse((self.folder / ".tare").exists())

    def test_signals(self):
        run = self.measure("--", "sh", "-c", "kill -USR1 $$", code=128 + signal.SIGUSR1)
        self.assertEqual(run.report["signal"], "SIGUSR1")
        process = self.start("measure", "--", "sh", "-c", "echo $$ >pid; exec sleep 999")
        pid = self.pid_in("pid")
        process.terminate()
        self.finish(process, 128 + signal.SIGTERM)
        self.assertRaises(ProcessLookupError, os.kill, pid, 0)

    def test_the_command_has_the_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        os.write(ours, b"5\n")
        script = "test -t 1 && read code && exit $code"
        words = "setsid", "--wait", "--ctty", TARE, "measure", "--", "sh", "-c", script
        streams = dict(stdin=theirs, stdout=theirs, stderr=theirs)
        self.assertEqual(subprocess.run(words, env=self.env, timeout=60, **streams).returncode, 5)

    def start_on_terminal(self, script):
        """Returns tare, the terminal's keyboard, and the id of the script, which has begun."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        words = "setsid", "--ctty", TARE, "measure", "--", "sh", "-c", script
        streams = dict(stdin=theirs, stdout=theirs, stderr=theirs)
        process = subprocess.Popen(words, env=self.env, cwd=self.folder, **streams)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process, ours, self.pid_in("pid")

    def test_ctrl_c_ends_tare_only_if_it_ends_the_command(self):
        process, keyboard, pid = self.start_on_terminal("echo $$ >pid; exec sleep 999")
        # So it is in the shell's job, which Ctrl-Z stops and a pager shares.
        self.assertEqual(os.getpgid(pid), process.pid)
        os.write(keyboard, b"\x03")
        self.assertEqual(process.wait(60), -signal.SIGINT)
        (self.folder / "pid").unlink()
        script = "trap '' INT; echo $$ >pid; read code; sleep 0.1; exit $code"
        process, keyboard, _ = self.start_on_terminal(script)
        os.write(keyboard, b"\x035\n")
        self.assertEqual(process.wait(60), 5)

    def test_a_stopped_command_stays_stopped(self):
        process = self.start("measure", "--", "sh", "-c", "echo $$ >pid; kill -STOP $$; exit 6")
        pid = self.pid_in("pid")
        self.wait_until(lambda: ") T " in Path(f"/proc/{pid}/stat").read_text())
        self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.1)
        os.kill(pid, signal.SIGCONT)
        self.finish(process, 6)

    def test_the_command_inherits_what_tare_did_and_no_more(self):
        look = "sh -c 'kill -HUP $$; ls /proc/$$/fd; cat <&7'"
        self.write("in", "given\n")
        script = f"trap '' HUP; exec 7<in; $0 {look} 2>/dev/null"
        alone = self.call("sh", "-c", script, "env").stdout
        self.assertIn("given", alone)
        script = script.replace("$0", '"$0" measure --json out --')
        self.assertEqual(self.call("sh", "-c", script, TARE).stdout, alone)

    def test_json_on_standard_output_is_alone_there(self):
        run = self.tare("measure", "--json", "-", "--", "echo", "a", "--help", code=0)
        self.assertEqual(json.loads(run.out)["command"], ["echo", "a", "--help"])
        self.assertIn("--help\n", run.err)

    def test_refusals(self):
        self.refuses("measure", saying="give one command after --")
        self.refuses("measure", "echo", "--json", "out", saying="give one command after --")
        self.refuses("measure", "--", "no-such-program", saying="cannot find the program")
        self.refuses("measure", "--from", "a", "--", "true", saying="runs nothing")
        self.refuses("measure", "--profiler", "vtune", "--", "true", saying="not one of auto, ")
        self.refuses("measure", "--profiler", "probe", "--", "true", saying="no GPU activity")


class OpenCL(GpuCase):
    def probe(self, *words, **options):
        return self.measure("--profiler", "probe", "--", self.opencl(), *words, **options)

    def assert_own_times(self, run, calls):
        own = [list(map(int, line.split())) for line in re.findall(r"^own (.*)", run.out, re.M)]
        kernels, device, host = map(sum, zip(*own))
        self.assertEqual(nanoseconds(run.report["kernel_seconds"]), kernels)
        self.assertEqual(nanoseconds(run.report["gpu_seconds"]), kernels + device)
        self.assertEqual(nanoseconds(run.report["host_copy_seconds"]), host)
        self.assertEqual(
            [(k["name"], k["calls"]) for k in run.report["kernels"]], [("spin", calls)]
        )

    def test_it_agrees_with_the_program_to_the_nanosecond(self):
        """In two processes of two threads, which fork and leave by _exit()."""
        self.assert_own_times(self.probe("crowd", "1250"), 5000)

    def test_a_crash_loses_nothing(self):
        self.assert_own_times(self.probe("crash", code=128 + signal.SIGABRT), 20)

    def test_a_program_without_events_or_profiling(self):
        self.assertEqual(self.probe("queued", "500").report["kernels"][0]["calls"], 501)

    def test_the_program_sees_no_change(self):
        alone = self.call(self.opencl(), "look").stdout
        self.assertIn("profiling -7", alone)
        self.assertEqual(self.probe("look").out, alone)

    def test_missing_work_is_never_a_smaller_sum(self):
        run = self.probe("stuck", code=2)
        self.assertIn("dropped records: 1 command was enqueued and never reported", run.err)
        self.assertNotIn("gpu_seconds", run.report)
        self.assertIn("no GPU activity", self.probe("idle", code=2).err)

    def test_command_buffers_are_not_passed_over(self):
        run = self.probe("buffer", code=None)
        if run.out == "no command buffers\n":
            self.skipTest("this driver has no command buffers")
        self.assertEqual((run.code, run.out), (2, "enqueued\n"))
        self.assertIn("cannot time the kernels of a command buffer", run.err)

    def test_a_moved_install_finds_its_probes(self):
        self.call("cmake", "--install", TARE.parent / "probes", "--prefix", self.folder / "here")
        self.write("here/bin/tare", TARE.read_bytes(), executable=True)
        moved = (self.folder / "here").rename(self.folder / "there")
        words = "measure", "--profiler", "probe", "--", self.opencl(), "queued"
        self.assertIn("(OpenCL probe)", self.call(moved / "bin/tare", *words).stdout)
        shutil.rmtree(moved / "lib")
        self.assertIn("has no probes", self.call(moved / "bin/tare", *words, check=False).stdout)

    def test_the_example_and_its_replay(self):
        self.opencl()
        run = self.tare("run", ROOT / "examples/opencl", "--profiler", "probe", "-v", code=0)
        (test,) = run.tests.values()
        calls = {kernel["name"]: kernel["calls"] for kernel in test["kernels"]}
        self.assertEqual(calls, {"diffuse": 100, "ignite": 1})
        self.assertRegex(run.out, r"\(GPU .*s, OpenCL probe\)")
        self.assertEqual(self.tare("show", code=0).tests, run.tests)

    def test_any_test_can_be_timed(self):
        self.tree(
            add_test("gpu", str(self.opencl()), "queued", FIXTURES_REQUIRED="f"),
            add_test("cpu", "true"),
            add_test("setup", "true", FIXTURES_SETUP="f"),
        )
        self.install("nsys")
        run = self.tare("run", "--gpu-time", env={"STAND_IN_FAULT": "silent"}, code=1)
        self.assertEqual(run.statuses, {"gpu": "pass", "cpu": "fail", "setup": "pass"})
        self.assertEqual(run.tests["gpu"]["profiler"], "OpenCL probe")
        self.assertIn("no GPU activity", run.tests["cpu"]["reason"])


class Cuda(GpuCase):
    def probe(self, acts, **options):
        program = TARE.parent / "tests/support/gpu/cuda_program"
        if not (TARE.parent / "probes/libtare-cuda.so").exists():
            self.skipTest("tare was built without CUPTI's headers")
        return self.measure("--profiler", "probe", "--", program, *acts.split(), **options)

    def test_sums_and_names(self):
        report = self.probe("init work fork graph").report
        kernels = [(k["name"], k["calls"], nanoseconds(k["seconds"])) for k in report["kernels"]]
        self.assertEqual(
            kernels, [("relax(float*, int)", 10000, 10010000), ("node", 2, 1000), ("f", 1, 7)]
        )
        self.assertEqual(nanoseconds(report["gpu_seconds"]), 10011007 + 4320)
        self.assertEqual(nanoseconds(report["host_copy_seconds"]), 55)

    def test_leaving_by_exit_after_waiting(self):
        report = self.probe("init work cuCtxSynchronize _exit").report
        self.assertEqual(nanoseconds(report["kernel_seconds"]), 10010007)

    def test_missing_work_is_never_a_smaller_sum(self):
        for acts, saying in [
            ("init work _exit", r"dropped records: a process ended without exit\(\)"),
            ("init work lose", "dropped records: .* 3 commands"),
            ("init work unfinished", "dropped records: .* 1 command,"),
            ("init work register work", "dropped records: .* use CUPTI itself"),
            ("init work cuCtxSynchronize register graph", "dropped records"),
            ("subscribe init work", "CUDA probe failed: .* uses CUPTI itself"),
            ("init", "no GPU activity"),
        ]:
            with self.subTest(acts):
                self.assertRegex(self.probe(acts, code=2).err, saying)
        self.assertIn(
            "built for", self.probe("init work", code=2, env={"STAND_IN_IS_NEWER": "1"}).err
        )


class Profilers(GpuCase):
    def test_each_is_run_and_its_table_kept(self):
        self.install(*PROFILERS)
        steps = 'When I profile `echo \'$HOME "\' b`\nThen the output matches "^\\$HOME . b$"'
        for name in PROFILERS:
            with self.subTest(name):
                test = self.scenario(steps, "--profiler", name, code=0)
                self.assertEqual((test["gpu_seconds"], test["profiler"]), (0.002, name))
                self.assertEqual(test["output"], '$HOME " b\n')
                kept = test["attachments"][0]
                self.assertEqual(kept["role"], "profile")
                self.assertIn("relax", Path(kept["file"]).read_text())

    def test_the_default_takes_what_is_there(self):
        if any(map(shutil.which, PROFILERS)) or any(
            map(os.path.exists, ["/dev/kfd", "/dev/nvidiactl"])
        ):
            self.skipTest("this machine has a GPU or a profiler")
        self.assertIn("seen by the OpenCL probe", self.measure("--gpu", "--", "true", code=2).err)
        self.assertIn(
            "cannot find the profiler ncu", self.measure("--profiler=ncu", "true", code=2).err
        )
        for name in "nvprof", "nsys":
            self.install(name)
            self.assertIn(f"2 ms ({name})", self.measure("--gpu", "--", "true").err)

    def test_a_profiler_cannot_hide_how_the_program_ended(self):
        self.install("nvprof")
        words = "--profiler", "nvprof"
        test = self.scenario("When I profile `sh -c 'kill -SEGV $$'`", *words, code=1)
        self.assertRegex(test["reason"], "SIGSEGV.*, under nvprof")
        self.scenario("When I profile `sh -c 'exit 4'`\nThen the exit code is 4", *words, code=0)
        self.assertEqual(self.measure(*words, "--", "false", code=1).report["gpu_seconds"], 0.002)
        self.write("script", "#!/no/such/shell\n", executable=True)
        self.assertEqual(self.scenario("When I profile `./script`", *words)["status"], "error")

    def test_a_profiler_that_is_ended_with_its_test_says_nothing(self):
        self.install("nsys")
        self.tree(add_test("a", "echo hang; exec sleep 600", TIMEOUT_AFTER_MATCH="0.1;hang"))
        test = self.tare("run", "--gpu-time", "--profiler=nsys", code=1).tests["a"]
        self.assertEqual((test["status"], test["output"]), ("timeout", "hang\n"))

    def test_what_goes_wrong_fails_and_says_so(self):
        self.install("nvprof", "nsys")
        for name, fault, saying in [
            ("nvprof", "idle", "no GPU activity was seen by nvprof$"),
            ("nvprof", "silent", "no GPU activity .* wrote no CSV"),
            ("nvprof", "drops", "dropped records"),
            ("nvprof", "cut", "cut off"),
            ("nvprof", "fails", "profiler failed: nvprof exited with code 3$"),
            ("nvprof", "refuses", "profiler failed: .* before it started the program"),
            ("nsys", "stats", "(?s)profiler failed: nsys stats.*the report is damaged"),
        ]:
            with self.subTest(fault):
                steps = "When I profile `false`\nThen the exit code is 1"
                steps = steps if fault == "refuses" else "When I profile `true`"
                test = self.scenario(
                    steps, "--profiler", name, env={"STAND_IN_FAULT": fault}, code=1
                )
                self.assertEqual(test["status"], "fail")
                self.assertRegex(test["reason"], saying)
                self.assertNotIn("gpu_seconds", test)
                self.assertEqual("no permission" in test.get("output", ""), fault == "refuses")

    def test_budgets(self):
        self.install("ncu")
        for budget, saying in [
            ("it to take less than 2.1 milliseconds", None),
            ("it to take less than 2 milliseconds", "took 2.00 ms of GPU time, budget 2 ms"),
            ('kernel "^rel" to take less than 3 milliseconds', None),
            ('kernel "lax" to take less than 1 millisecond', 'kernel "lax" took 2.00 ms'),
            ('kernel "gone" to take less than 1 hour', 'no kernel matches "gone" (it ran relax)'),
        ]:
            with self.subTest(budget):
                steps = f"When I profile `true`\nThen I expect {budget}"
                test = self.scenario(steps, "--profiler=ncu", "--retries=1", code=int(bool(saying)))
                self.assertIn(saying or "", test.get("reason", ""))
                self.assertEqual(test["attempts"], 1)

    def test_cdash_gets_the_times(self):
        self.install("ncu")
        self.scenario("When I profile `true`", "--profiler", "ncu", code=0)
        server = Server(self)
        self.tare("submit", "--url", server.url, code=0)
        values = server.tests()["a.feature::S"].values
        self.assertEqual((values["GPU Time"], values["Kernel Time"]), ("0.002", "0.002"))

    def test_ranks_add_up(self):
        self.write("bin/mpirun", LAUNCHER, executable=True)
        test = 'name = "t", command = {"true"}, ranks = 2, budget = {gpu_seconds = 1}'
        self.write("tare.lua", f"tare.test {{ {test} }}")
        for name, store in ("nvprof", "100%p"), ("ncu", "100%p"), ("nsys", "a"), ("rocprofv3", "a"):
            self.install(name)
            run = self.tare("run", "--profiler", name, "--state-dir", store, code=0)
            self.assertEqual(run.tests["t"]["gpu_seconds"], 0.004, name)

    def test_each_run_reads_only_its_own_files(self):
        self.install("nsys")
        steps = "When I profile `true` 3 times\nThen I expect it to take less than 3 milliseconds"
        test = self.scenario(steps, "--profiler", "nsys", code=0)
        self.assertEqual(test["kernels"], [{"name": "relax", "calls": 3, "seconds": 0.006}])
        steps = 'When I profile `true`\nGiven the environment variable STAND_IN_FAULT is "silent"\n'
        test = self.scenario(steps + "When I profile `true`", "--profiler", "nsys", code=1)
        self.assertRegex(test["reason"], ":5: .*no GPU activity")
