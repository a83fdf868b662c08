"""examples/timemory/tare.lua, beside what timemory's own driver declares."""

import json

from harness import ROOT, Case

EXAMPLE = ROOT / "examples/timemory"
START = "main-Linux-cxx-12.2"


class Timemory(Case):
    def setUp(self):
        super().setUp()
        self.bin, self.build = self.folder / "bin", self.folder / "build"
        self.program("c++", "echo 'c++ (GCC) 12.2.0'")
        self.program("python3", "echo Python 3.11.2")
        for name in "mpirun", "gcov", "pprof", "git":
            self.program(name)
        kept = {key: value for key, value in self.env.items() if "SAN_" in key}
        self.env = {**kept, "PATH": str(self.bin), "CIRCLE_BRANCH": "main"}

    def program(self, name, script=""):
        self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n", executable=True)

    def plan(self, options, before="", **env):
        words = "--build-dir", self.build, *before.split(), "--", *options.split()
        return self.tare("list", EXAMPLE, *words, code=0, env=env)

    def name(self, options, **env):
        return self.plan(options, **env).report["build_name"]

    def test_the_recorded_plans(self):
        text = self.shared("timemory/plans.jsonl").read_text()
        places = {"$BUILD": self.build, "$PYTHON": self.bin / "python3", "$BIN": self.bin}
        for placeholder, path in places.items():
            text = text.replace(placeholder, str(path))
        plans = [json.loads(line) for line in text.splitlines()]
        self.assertEqual(len(plans), 10)
        for plan in plans:
            with self.subTest(plan["options"]):
                report = self.plan(" ".join(plan["options"])).report
                self.assertEqual(report["build_name"], plan["build_name"])
                self.assertEqual(report["defines"], plan["defines"])
                same = {"cwd": str(self.build), "labels": ["timemory"], "depends": []}
                tests = [{**test, "after": test["depends"], **same} for test in plan["tests"]]
                self.assertEqual(report["tests"], tests)

    def test_options_in_the_name(self):
        for options, end in {
            "-j4 --quiet --build-libs shared --cxx-standard 20 --tools": "",
            "--cpu-count 3 --compile-time-perf ctp": "",
            "--tools ert --tools timem avail timem": "-avail-ert-timem-timem",
            "--tools kokkos kokkos-config": "-kokkos-config",
            "--stats --static-analysis --generate": "-gene-stat-stat",
            "--tls-model local-exec --arch": "-arch-local",
            "--tls-model local-exec --xray": "--local-xray",
            "--build-libs --cuda": "-cuda",
            "--arch --build-libs --cuda": "--arch-cuda",
            "--build-libs shared static": "-shared-static",
            "--pyctest-build-type RelWithDebInfo --arch --cxx-standard 23": "-23-RelWit-arch",
            "--build-type Debug --coverage": "-Debug-cove",
        }.items():
            with self.subTest(options):
                self.assertEqual(self.name(options), START + end)

    def test_settings_work_on_either_side(self):
        for words in "--coverage", "--sanitizer leak", "--profile heap", "--build-type Debug":
            with self.subTest(words):
                report = self.plan(words).report
                self.assertEqual(self.plan("", before=words).report, report)
                self.assertNotEqual(report["build_name"], START)

    def test_branches(self):
        travis = dict(TRAVIS_EVENT_TYPE="Pull_Request", TRAVIS_PULL_REQUEST_SLUG="a/b")
        self.assertEqual(self.name("", CIRCLE_PULL_REQUEST=""), "pr-" + START)
        self.assertEqual(self.name("", CIRCLE_PR_REPONAME="fork", **travis), "fork-" + START)
        del self.env["CIRCLE_BRANCH"]
        self.assertEqual(self.name("", TRAVIS_BRANCH="x/y", **travis), "a-b-x-y-Linux-cxx-12.2")
        self.assertEqual(self.name(""), "Linux-cxx-12.2")
        self.program("git", "echo ' (HEAD -> topic, origin/fix/io)'")
        self.assertEqual(self.name("", **travis), "fix-io-Linux-cxx-12.2")

    def test_compilers(self):
        for script, label in {
            "echo 'Ubuntu clang version 14.0.0-1ubuntu1'": "clang-14.0",
            "echo 'g++-11 (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0'": "gxx-11-11.4",
            'test "$1" = -dumpversion && echo 7 || echo Odd++ compiler': "oddxx7",
        }.items():
            self.program("other", script)
            self.assertEqual(self.name("", CXX="other"), "main-Linux-" + label)

    def test_coverage_without_gcov_is_no_debug_build(self):
        (self.bin / "gcov").unlink()
        run = self.plan("--coverage")
        self.assertEqual(run.report["defines"]["CMAKE_BUILD_TYPE"], "Release")
        self.assertEqual(run.report["defines"]["TIMEMORY_USE_COVERAGE"], "OFF")
        self.assertEqual(list(run.tests), ["timemory-avail"])
        self.assertEqual(run.tests["timemory-avail"]["env"]["TIMEMORY_VERBOSE"], "6")

    def test_launchers_and_the_profiler(self):
        self.program("srun")
        tests = self.plan("--python --profile cpu", PYTHONPATH="/site").tests
        test = tests["ex-python-bindings"]
        start = [f"{self.build}/gperf-cpu-profile.sh", f"{self.bin}/srun", "-n", "2", "-c", "1"]
        self.assertEqual(test["command"], [*start, f"{self.bin}/python3", "./ex_python_bindings"])
        self.assertEqual(test["env"]["PYTHONPATH"], f"{self.build}:{self.build}:/site")
        self.assertNotIn("timemory-python-timem", tests)
        for name in "srun", "mpirun", "pprof":
            (self.bin / name).unlink()
        tests = self.plan("--mpi --gotcha --tools timem --profile cpu").tests
        self.assertEqual([name for name in tests if "mpi" in name], [])
        self.assertEqual(tests["ex-gotcha"]["command"], ["./ex_gotcha"])

    def test_rooflines_need_counters_that_can_be_read(self):
        text = (EXAMPLE / "tare.lua").read_text()
        self.write("tare.lua", text.replace("/proc/sys/kernel/perf_event_paranoid", "paranoia"))
        self.write("paranoia", "2\n")
        self.assertNotIn("ex-cpu-roofline", self.listed("--", "--papi"))
        self.write("paranoia", "-1\n")
        tests = self.tare("list", "--", "--papi", "--mpi", code=0).tests
        ending = ["cpu_roofline", "--", f"{self.bin}/mpirun", "-n", "2", "./ex_cpu_roofline"]
        self.assertEqual(tests["ex-cpu-roofline"]["command"][-6:], ending)
        self.assertEqual(tests["ex-cpu-roofline.sp"]["command"][-2:], ["--", ending[-1] + ".sp"])

    def test_python_needs_shared_libraries(self):
        words = "--", "--python", "--build-libs", "static"
        self.refuses("list", EXAMPLE, *words, saying=r"tare.lua:\d+: --python needs shared")
