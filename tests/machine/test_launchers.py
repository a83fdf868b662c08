"""Tests whose own command starts with an MPI launcher, and how tests share the cores."""

import os

from harness import Case, add_test
from slurm_cluster import OPEN_MPI, isolate, require_programs

SHOW = "grep Cpus_allowed_list /proc/self/status"
MEET = "touch $0.up; until test -e a.up -a -e b.up; do sleep 0.01; done"
ALONE = "mkdir busy && sleep 0.05 && rmdir busy"


class StandIns(Case):
    def setUp(self):
        super().setUp()
        self.env["PATH"] = f"{self.folder}/bin:{self.env['PATH']}"
        for name in "mpiexec", "site":
            self.write(f"bin/{name}", '#!/bin/sh\nshift 2; exec "$@"\n', executable=True)

    def test_ranks_count_against_the_jobs_unless_processors_is_set(self):
        self.tree(*(add_test(f"t{i}", "mpiexec", "-n", "2", "sh", "-c", ALONE) for i in range(4)))
        self.tare("run", "-j3", code=0)
        meet = "mpiexec", "-n", "2", "sh", "-c", MEET
        self.tree(*(add_test(name, *meet, name, PROCESSORS=1) for name in "ab"))
        self.tare("run", "-j2", code=0)

    def test_ranks_do_not_count_in_the_drop_in(self):
        self.tree(*(add_test(name, "mpiexec", "-n", "2", "sh", "-c", MEET, name) for name in "ab"))
        self.tare("ctest", "-j2", code=0)

    def test_the_trees_own_launcher_is_known_also_from_a_subfolder(self):
        cache = "MPIEXEC_EXECUTABLE:FILEPATH=site\nMPIEXEC_NUMPROC_FLAG:STRING=--copies\n"
        self.write("CMakeCache.txt", cache)
        self.tree("subdirs(sub)")
        self.tree(add_test("t", "env", "A=1", "site", "--copies", "2", "true"), at="sub")
        test = self.tare("list", "sub", "--wrap=/usr/bin/nice", code=0).tests["t"]
        self.assertEqual(test["command"][-3:], ["2", "/usr/bin/nice", "true"])

    def test_what_is_not_understood_is_named_when_it_matters(self):
        self.tree(add_test("odd", "mpiexec", "--odd", "1", "true"), add_test("other", "true"))
        self.assertEqual(self.tare("run", "--strict", code=0).err, "")
        run = self.tare("run", "--wrap=env", code=0)
        self.assertRegex(
            run.err, "odd tare does not know .* --odd, so tools go around the launcher"
        )
        self.refuses("run", "-j2", "--strict", saying="--odd, so it takes one job slot")


class OwnMpirun(Case):
    def test_tools_go_around_each_rank(self):
        self.env.update(OPEN_MPI, OMPI_MCA_rmaps_base_oversubscribe="1")
        isolate(self, "mpiexec")
        script = '#!/bin/sh\necho "$OMPI_COMM_WORLD_RANK $A ${1##*/}"; exec "$@"\n'
        tool = self.write("tool", script, executable=True)
        words = "cmake -E env A=1 mpiexec --mca btl self -n 2 true -n 64".split()
        self.tree(add_test("t", *words))
        test = self.tare("run", "--wrap", tool, code=0).tests["t"]
        self.assertEqual(sorted(test["output"].splitlines()), ["0 1 true", "1 1 true"])


class Cores(Case):
    """On a machine that hwloc makes up from the first two CPUs of this one."""

    def setUp(self):
        super().setUp()
        if not {0, 1} <= os.sched_getaffinity(0):
            self.skipTest("it takes the first two CPUs")
        self.env = {key: value for key, value in self.env.items() if not key.startswith("OMP_")}
        self.env["HWLOC_SYNTHETIC"] = "core:2 pu:1"
        self.everywhere = self.call("sh", "-c", SHOW).stdout.split()[-1]

    def cpus(self, *command, jobs=2, env=None, **properties):
        for name in self.folder.glob("*.up"):
            name.unlink()
        self.tree(*(add_test(name, *command, name, **properties) for name in "ab"))
        run = self.tare("run", f"-j{jobs}", code=0, env=env)
        return sorted(test["output"].split()[-1] for test in run.tests.values())

    def test_affinity_gives_each_test_whole_cores(self):
        show = "sh", "-c", f"{MEET}; {SHOW}"
        self.assertEqual(self.cpus(*show, PROCESSOR_AFFINITY="ON"), ["0", "1"])
        self.assertEqual(self.cpus(*show, PROCESSOR_AFFINITY="OFF"), 2 * [self.everywhere])
        self.env["HWLOC_SYNTHETIC"] = "core:1 pu:2"
        waits = self.cpus("sh", "-c", f"{ALONE} && {SHOW}", PROCESSOR_AFFINITY="ON")
        self.assertEqual(waits, ["0-1", "0-1"])

    def test_without_hwloc_the_property_is_named(self):
        env = {"LD_LIBRARY_PATH": str(self.write("broken/libhwloc.so.15", "").parent)}
        self.tree(add_test("t", "true", PROCESSOR_AFFINITY="ON"))
        self.assertIn("PROCESSOR_AFFINITY is ignored", self.tare("run", code=0, env=env).err)

    def test_openmp_threads_get_cores_of_their_own_or_float(self):
        require_programs(self, "cc")
        source = """#include <stdlib.h>
            int main(int count, char **words) {
                setenv("ME", words[1], 1);
                #pragma omp parallel
                #pragma omp master
                count = system("%s; %s");
                return count != 0;
            }"""
        self.write("omp.c", source % (MEET.replace("$0", "$ME"), SHOW))
        self.call("cc", "-fopenmp", "omp.c", "-o", "omp")
        one = "OMP_PROC_BIND=true", "OMP_NUM_THREADS=1"
        self.write("script", f'#!/bin/sh\nexport {" ".join(one)}\n./omp "$@"\n', executable=True)
        self.assertEqual(self.cpus("./omp", ENVIRONMENT=";".join(one)), ["0", "1"])
        self.assertEqual(self.cpus("env", *one, "./omp"), ["0", "1"])
        self.assertEqual(self.cpus("./script"), ["0", "1"])
        several = f"OMP_PROC_BIND=true OMP_NUM_THREADS=2 true; OMP_NUM_THREADS=1 {SHOW}"
        self.assertEqual(self.cpus("sh", "-c", several), ["0-1", "0-1"])
        floating = 2 * [self.everywhere]
        self.assertEqual(self.cpus("./omp", env={"OMP_PLACES": "threads"}), floating)
        self.assertEqual(self.cpus("./omp", jobs=3, ENVIRONMENT=";".join(one)), floating)

    def test_ranks_from_a_script_get_cores_of_their_own_or_float(self):
        self.env.update(OPEN_MPI)
        del self.env["HWLOC_SYNTHETIC"]
        isolate(self, "mpirun")
        self.write("rank", f"#!/bin/sh\n{MEET.replace('$0', '$1')}; {SHOW}\n", executable=True)
        launch = "#!/bin/sh\nmkdir -p $1.tmp; TMPDIR=$PWD/$1.tmp mpirun %s -n 1 ./rank $1\n"
        self.write("inner", launch % "", executable=True)
        self.write("outer", '#!/bin/sh\n./inner "$@"\n', executable=True)
        self.write("bound", launch % "--bind-to core", executable=True)
        self.assertEqual(self.cpus("./outer"), 2 * [self.everywhere])
        if len(set(self.call("lscpu", "-p=core").stdout.rpartition("Core")[2].split())) > 1:
            self.assertEqual(len(set(self.cpus("./bound"))), 2)
