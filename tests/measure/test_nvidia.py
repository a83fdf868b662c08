"""NVIDIA's real tools from conda-forge, as far as they go without a GPU."""

import os
import platform
import shutil

from harness import ROOT, TARE, Case, add_test, is_alive

CUPTI = "cuda-cupti-dev=13"

# Prints the libcupti that the probe has loaded. Its own functions are those of a driver.
DRIVER = r"""
#include <dlfcn.h>
#include <stdlib.h>
int cuDriverGetVersion(int *version) { *version = atoi(getenv("DRIVER")); return 0; }
int start(void) {
    void *probe = dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
    ((int (*)(void))dlsym(probe, "InitializeInjection"))();
    return system("grep -o '/[^ ]*libcupti.*' /proc/$PPID/maps | sort -u");
}
"""


class WithoutGpu(Case):
    def setUp(self):
        super().setUp()
        if os.path.exists("/dev/nvidiactl"):
            self.skipTest("this machine has a GPU")
        self.env["TMPDIR"] = str(self.folder)

    def put_in_path(self, folder):
        self.env["PATH"] = f"{folder}:{self.env['PATH']}"


class Nsight(WithoutGpu):
    def setUp(self):
        super().setUp()
        if not os.environ.get("TARE_TEST_NSIGHT"):
            self.skipTest("set TARE_TEST_NSIGHT, for a download of 370 MB")
        prefix = self.conda("nsight-compute")
        self.put_in_path(next(prefix.glob("nsight-compute*/host/target-*/nsys")).parent)
        (self.folder / "bin").mkdir()
        (self.folder / "bin/ncu").symlink_to(next(prefix.glob("nsight-compute*/target/*-x64/ncu")))
        self.put_in_path(self.folder / "bin")

    def test_nsys_changes_neither_the_output_nor_the_ending(self):
        script = "sleep 600 >/dev/null 2>&1 & echo $! >server; echo out; echo err >&2; exit 3"
        self.tree(add_test("a", script, SKIP_REGULAR_EXPRESSION="100%"), add_test("b", "true"))
        run = self.tare("run", "--gpu-time", "--profiler=nsys", code=1)
        self.assertFalse(is_alive(self.pid_in("server")))
        test = run.tests["a"]
        self.assertEqual((test["status"], test["exit_code"]), ("fail", 3))
        self.assertEqual(test["output"], "out\nerr\n")
        self.assertIn("no GPU activity was seen by nsys", run.tests["b"]["reason"])

    def test_ncu_without_a_driver_passes_nothing(self):
        self.tree(add_test("a", "false", WILL_FAIL=1))
        test = self.tare("run", "--gpu-time", "--profiler=ncu", code=1).tests["a"]
        self.assertRegex(test["reason"], "the profiler failed|no GPU activity")


class Probe(WithoutGpu):
    def loaded(self, tare, driver, *folders):
        env = {**self.env, "DRIVER": driver, "LD_LIBRARY_PATH": ":".join((".", *folders))}
        words = tare, "measure", "--profiler=probe", "--", "./program"
        done = self.call(*words, env=env, check=False)
        self.assertEqual(done.returncode, 2, done.stdout)
        return done.stdout

    def test_it_is_built_from_one_toolkit_and_loads_what_suits_the_driver(self):
        prefix = self.conda(CUPTI)
        top = (
            "project(probes C)\nadd_compile_definitions(_GNU_SOURCE)\nadd_executable(tare main.c)\n"
        )
        self.write("CMakeLists.txt", f"{top}add_subdirectory({ROOT}/probes probes)\n")
        self.write("main.c", "int start(void);\nint main(void) { return start(); }\n")
        self.call("cmake", "-B", "build", "-Wno-dev", f"-DCUDAToolkit_ROOT={prefix}")
        self.call("cmake", "--build", "build", "--target", "tare-cuda")
        toolkit = f"{prefix}/targets/{platform.machine()}-linux"
        for name in "CUDA_HEADERS:PATH", "CUPTI_HEADERS:PATH", "CUPTI_LIBRARY:FILEPATH":
            self.assertIn(f"TARE_{name}={toolkit}/", self.read("build/CMakeCache.txt"))

        tare = shutil.copy(TARE, self.folder / "build")
        shared = "cc", "-shared", "-fPIC", "-o"
        self.call(*shared, "libcuda.so.1", self.write("driver.c", DRIVER))
        self.call("cc", "main.c", "-L.", "-l:libcuda.so.1", "-o", "program")
        # Without a real driver, CUPTI 13.2 calls itself until its stack overflows.
        for name in "libcupti.so.13", "libcupti.so.11.8":
            self.call(*shared, name, self.write("empty.c", "int nothing;"))
        real = self.conda("cuda-cupti=12")
        self.assertIn("libcupti.so.13\n", self.loaded(tare, "13000", f"{real}/lib"))
        said = self.loaded(tare, "12040", f"{real}/lib")
        self.assertRegex(
            said, f"(?s)^{real}/.*the CUDA probe failed: cuptiSubscribe gave CUPTI_ERR"
        )
        self.assertIn("libcupti.so.11.8\n", self.loaded(tare, "11080", f"{real}/lib"))
