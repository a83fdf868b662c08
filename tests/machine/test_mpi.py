"""MPI tests under Debian's Open MPI and Slurm, and the choice of launcher against stand-ins."""

import os
import re
import signal
import subprocess
import sys

from harness import TARE, Case, add_test, is_alive
from slurm_cluster import (
    OPEN_MPI,
    act_as_newest_srun,
    find_below,
    isolate,
    require_programs,
    start_cluster,
)

# Each rank touches argv[1] MiB and burns argv[2] seconds. Then the last exits with argv[3].
# Under Slurm they first meet by files: a message crashes Open MPI 4.1 in a rank that is still in
# the first fence of MPI_Init.
PROGRAM = r"""
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
char *volatile memory;
int main(int count, char **words) {
    int rank, size, sum;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char name[80];
    for (int i = 0; getenv("SLURM_STEP_ID") && i <= size; i++) {
        sprintf(name, "up-%s-%s-%d", getenv("SLURM_JOB_ID"), getenv("SLURM_STEP_ID"),
                i ? i - 1 : rank);
        if (!i) fclose(fopen(name, "w"));
        while (access(name, F_OK) != 0) usleep(10000);
    }
    size_t bytes = (size_t)atoi(words[1]) << 20;
    memory = memset(malloc(bytes + 1), 1, bytes);
    MPI_Barrier(MPI_COMM_WORLD);
    while (clock() < atof(words[2]) * CLOCKS_PER_SEC) {}
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("%d ranks add up to %d\n", size, sum);
    fflush(stdout);
    if (rank == size - 1 && atoi(words[3])) exit(atoi(words[3]));
    return MPI_Finalize();
}
"""

RANK = "${OMPI_COMM_WORLD_RANK:-$SLURM_PROCID}"
STUBBORN = f"trap '' TERM INT; echo $$ > rank{RANK}; exec sleep 600"
MIB = 1 << 20


def lua_test(name, script, keys):
    return f'tare.test {{ name = "{name}", command = {{ "sh", "-c", [[{script}]] }}, {keys} }}\n'


class Launched(Case):
    def setUp(self):
        super().setUp()
        self.env = {key: value for key, value in self.env.items() if not key.startswith("SLURM")}
        self.env.update(OPEN_MPI)

    def project(self, *tests):
        self.write("tare.lua", "".join(tests))

    def compile(self):
        require_programs(self, "mpicc")
        self.call("mpicc", self.write("ranks.c", PROGRAM), "-o", "ranks")

    def ranks(self):
        return [self.pid_in("rank0"), self.pid_in("rank1")]

    def assert_gpu_time_covers_the_ranks(self):
        program = self.require(TARE.parent / "tests/support/gpu/opencl_program")
        self.env["POCL_CACHE_DIR"] = str(program.parent / "pocl-cache")
        self.project(lua_test("t", f"{program} plain 3", "ranks=2, budget={gpu_seconds=100}"))
        test = self.tare("run", code=0).tests["t"]
        own = [int(a) + int(b) for a, b in re.findall(r"own (\d+) (\d+)", test["output"])]
        self.assertEqual(len(own), 2)
        self.assertEqual(round(test["gpu_seconds"] * 1e9), sum(own))

    def assert_ended(self, pids):
        self.wait_until(lambda: not any(map(is_alive, pids)))


class Choice(Launched):
    def command(self, present, *words, **env):
        folder = self.folder / "-".join(("bin", *present))
        for name in present:
            self.write(folder / name, "#!/bin/sh\n", executable=True)
        run = self.tare("list", *words, code=0, env={"PATH": str(folder), **env})
        return " ".join(run.tests["t"]["command"]).replace(f"{folder}/", "")

    def test_the_launcher_that_fits(self):
        self.project('tare.test { name = "t", command = { "./a" }, ranks = 3 }')
        every = "srun", "jsrun", "mpirun", "mpiexec"
        self.assertRegex(self.command(every, SLURM_JOB_ID="7"), "^srun .*--overlap.* -n 3 ./a$")
        self.assertIn("--cpu-bind=none", self.command(every, SLURM_JOB_ID="7"))
        self.assertNotIn("bind", self.command(every, SLURM_JOB_ID="7", SLURM_CPU_BIND="cores"))
        self.assertEqual(self.command(every), "jsrun -n 3 ./a")
        self.assertEqual(self.command(("srun", "mpirun", "mpiexec")), "mpirun -n 3 ./a")
        self.assertEqual(self.command(("mpiexec",), "--wrap=/bin/env"), "mpiexec -n 3 /bin/env ./a")
        for given, expected in {
            "mpiexec -v": "mpiexec -v -n 3",
            "mpirun -np": "mpirun -np 3",
            "srun --ntasks={ranks} -l": "srun --ntasks=3 -l",
        }.items():
            self.assertEqual(self.command(every, "--launcher", given), expected + " ./a")
        self.refuses("run", "--launcher", "absent -n", saying="--launcher: there is no program")

    def test_a_tests_own_launcher_yields_only_to_the_flag(self):
        self.project('tare.test { name = "t", command = { "./a" }, ranks = 2, launcher = { "o" } }')
        self.assertEqual(self.command(("mpirun",)), "o ./a")
        self.assertEqual(self.command(("mpirun",), "--launcher=mpirun"), "mpirun -n 2 ./a")

    def test_no_launcher_is_an_error_or_a_skip(self):
        self.project('tare.test { name = "t", command = { "/bin/true" }, ranks = 2 }')
        bare = {"PATH": str(self.folder)}
        test = self.tare("run", code=1, env=bare).tests["t"]
        self.assertEqual(test["status"], "error")
        self.assertRegex(test["reason"], "needs an MPI launcher.*--skip-unavailable")
        run = self.tare("run", "--skip-unavailable", code=0, env=bare)
        self.assertEqual(run.statuses, {"t": "skip"})

    def test_ranks_count_as_cpus(self):
        self.write("bin/mpirun", '#!/bin/sh\nshift 2; exec "$@"\n', executable=True)
        alone = "mkdir busy && sleep 0.05 && rmdir busy"
        self.project(*(lua_test(f"t{i}", alone, "ranks = 2") for i in range(4)))
        self.tare("run", "-j3", "--launcher=bin/mpirun", code=0)


class Daemons(Launched):
    """The launcher only hands its command to a shell that the test has started."""

    def setUp(self):
        super().setUp()
        os.mkfifo(self.folder / "queue")
        os.mkfifo(self.folder / "done")
        serve = "while read -r _ <queue; do bash job >out 2>&1; echo $? >done; done"
        daemon = subprocess.Popen(["bash", "-c", serve], cwd=self.folder, env=self.env)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.kill)
        hold = f"{sys.executable} -S -c 'grid = bytes(1) * 99000000'"
        self.project(
            lua_test("free", "true", "ranks = 1"),
            lua_test("fits", hold, 'ranks = 1, budget = { memory = "1GB" }'),
            lua_test("greedy", hold, 'ranks = 1, budget = { memory = "50MB" }'),
        )

    def run_with(self, name, variables):
        client = f"""#!/bin/bash
            shift 2; echo "{variables} $(printf '%q ' "$@")" >job
            echo >queue; read -r code <done; cat out; exit $code"""
        return self.tare("run", "-j1", "--launcher", self.write(name, client, True), code=1)

    def test_ranks_that_can_be_counted_are_measured(self):
        for name, free in ("flux", True), ("site-run", False), ("mpiexec", True):
            run = self.run_with(name, "PMI_SIZE=1")
            self.assertEqual(run.statuses, {"free": "pass", "fits": "pass", "greedy": "fail"})
            self.assertGreater(run.tests["greedy"]["peak_memory"], 99e6)
            self.assertEqual("peak_memory" in run.tests["free"], free, name)

    def test_else_their_cost_is_missing(self):
        for variables in "", "PMI_SIZE=2":
            test = self.run_with("site-run", variables).tests["fits"]
            self.assertIn("its memory was not measured", test["reason"])
            self.assertNotIn("cpu_seconds", test)

    def test_a_script_whose_ranks_stay_here_is_measured_as_usual(self):
        script = self.write("site-run", '#!/bin/sh\nshift 2; "$@"\n', executable=True)
        run = self.tare("run", "--launcher", script, code=1)
        self.assertEqual(run.statuses, {"free": "pass", "fits": "pass", "greedy": "fail"})
        self.assertGreater(run.tests["fits"]["peak_memory"], 99e6)

    def test_a_command_that_is_itself_a_client(self):
        commands = {"ssh node": False, "mpirun -H a,b": False, "mpirun -H localhost:4": True}
        for name in "ssh", "mpirun":
            self.write(name, "#!/bin/sh\n", executable=True)
        self.tree(*(add_test(line, *f"{self.folder}/{line}".split()) for line in commands), at="t")
        run = self.tare("run", "t", code=0)
        self.assertEqual({name: "peak_memory" in run.tests[name] for name in commands}, commands)

    def test_a_budget_fails_behind_env_and_the_like(self):
        for name in "srun", "aprun", "ssh", "work":
            self.write(f"bin/{name}", "#!/bin/sh\n", executable=True)
        lines = {
            "env A=1 srun work": "fail",
            "env -u A aprun work": "fail",
            "cmake -E env A=1 ssh node": "fail",
            "timeout -s KILL 1m nice -n 5 srun work": "fail",
            "env A=x/srun work ssh": "pass",
        }
        path = {"PATH": f"{self.folder}/bin:{self.env['PATH']}"}
        budget = 'budget = { memory = "1GB" }'
        self.project(*(lua_test(line, f"cd . && exec {line}", budget) for line in lines))
        self.assertEqual(self.tare("run", env=path).statuses, lines)
        test = 'tare.test {{ name = "{}", command = {{ "{}" }}, {} }}\n'
        self.project(*(test.format(line, line.replace(" ", '", "'), budget) for line in lines))
        self.assertEqual(self.tare("run", env=path).statuses, lines)
        run = self.tare("run", "--wrap=env A=1 srun", "-R", "x/srun", env=path, code=1)
        self.assertIn("not measured", run.out)


class OpenMpi(Launched):
    def setUp(self):
        super().setUp()
        isolate(self, "mpirun")

    def test_ranks_talk_and_all_are_measured(self):
        self.compile()
        self.project(
            lua_test("three", "exec ./ranks 60 1 0", "ranks = 3"),
            lua_test("failing", "exec ./ranks 0 0 5", "ranks = 2"),
            lua_test("env", "echo $A $CUDA_VISIBLE_DEVICES", "ranks=2, gpus_per_rank=1, env={A=1}"),
        )
        run = self.tare("run", "-j4", "--gpus=4,5", code=1)
        self.assertEqual(run.statuses, {"three": "pass", "failing": "fail", "env": "pass"})
        self.assertIn("3 ranks add up to 3", run.tests["three"]["output"])
        self.assertGreater(run.tests["three"]["peak_memory"], 3 * 60 * MIB)
        self.assertGreater(run.tests["three"]["cpu_seconds"], 3 * 0.99)
        self.assertEqual(run.tests["failing"]["exit_code"], 5)
        self.assertEqual(run.tests["env"]["output"], "1 4,5\n1 4,5\n")

    def test_gpu_time_covers_the_ranks(self):
        self.assert_gpu_time_covers_the_ranks()

    def test_tests_side_by_side_are_not_pinned(self):
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("it takes two CPUs to see pinning")
        show = "grep Cpus_allowed_list /proc/self/status"
        everywhere = self.call("sh", "-c", show).stdout
        self.write("script", f"#!/bin/sh\nmpiexec -n 1 {show}\n", executable=True)
        own = "OMPI_MCA_hwloc_base_binding_policy=hwthread"
        self.tree(
            add_test("direct", "mpiexec", "-n", "1", "sh", "-c", show),
            add_test("script", self.folder / "script", "-", PROCESSORS=2),
            add_test("own", self.folder / "script", "-", PROCESSORS=2, ENVIRONMENT=own),
            add_test("alone", "! env | grep binding_policy", RUN_SERIAL="ON"),
            at="tree",
        )
        self.project(lua_test("ranks", show, "ranks = 1"))
        run = self.tare("run", ".", "tree", "-j8", code=0)
        free = {name for name, test in run.tests.items() if test.get("output") == everywhere}
        self.assertEqual(free, {"direct", "script", "ranks"})
        run = self.tare("run", "-j8", code=0, env=dict([own.split("=")]))
        self.assertNotEqual(run.tests["ranks"]["output"], everywhere)

    def test_a_launcher_that_refuses_passes_no_test(self):
        self.project(lua_test("t", "exit 1", "ranks = 1, will_fail = true"))
        self.assertEqual(self.tare("run", code=0).statuses, {"t": "xfail"})
        test = self.tare("run", "--launcher=mpirun --no-such-flag", code=1).tests["t"]
        self.assertEqual(test["status"], "error")
        self.assertIn("its launcher's failure", test["reason"])

    def ended_before_the_next_test(self, script, keys=""):
        gone = "! kill -0 $(cat rank0) && ! kill -0 $(cat rank1)"
        first = lua_test("t", script, "ranks = 2" + keys)
        self.project(first, lua_test("next", gone, 'after = { "t" }'))
        run = self.tare("run", code=1)
        self.ranks()
        self.assertEqual(run.statuses["next"], "pass")
        return run.statuses["t"]

    def test_no_rank_outlives_a_time_out(self):
        script = f"trap '' TERM; echo $$ > rank{RANK}; until test -s rank0 -a -s rank1; do :; done;"
        keys = ', timeout_after_match = { seconds = 0.1, regex = "both" }'
        status = self.ended_before_the_next_test(script + "echo both; exec sleep 600", keys)
        self.assertEqual(status, "timeout")

    def second_rank_does(self, deed):
        second = f"echo $$ > rank1; until test -s rank0; do sleep 0.01; done; {deed}"
        return self.ended_before_the_next_test(f"test {RANK} = 1 && {{ {second}; }}; {STUBBORN}")

    def test_no_rank_outlives_a_failed_rank(self):
        self.assertEqual(self.second_rank_does("exit 3"), "fail")

    def test_no_rank_outlives_its_launcher(self):
        self.assertEqual(self.second_rank_does("kill -KILL $PPID"), "fail")

    def test_no_rank_outlives_tare(self):
        self.project(lua_test("t", STUBBORN, "ranks = 2"))
        for number in signal.SIGINT, signal.SIGKILL:
            process = self.start("run")
            pids = self.ranks()
            process.send_signal(number)
            self.finish(process, 128 + number if number == signal.SIGINT else -number)
            self.assertFalse(number == signal.SIGINT and any(map(is_alive, pids)))
            self.assert_ended(pids)
            for name in "rank0", "rank1":
                (self.folder / name).unlink()


class OtherMpis(Launched):
    def check(self, package, compiler):
        prefix = self.conda(package)
        isolate(self)
        self.env["PATH"] = f"{prefix}/bin:{self.env['PATH']}"
        self.env[compiler] = "cc"
        self.call(
            "mpicc", self.write("ranks.c", PROGRAM), "-o", "ranks", f"-Wl,-rpath,{prefix}/lib"
        )
        show = "grep Cpus_allowed_list /proc/self/status"
        many = os.cpu_count() + 1 if os.cpu_count() < 8 else 3
        self.project(
            lua_test("many", "exec ./ranks 30 0 0", f"ranks = {many}"),
            lua_test("greedy", "exec ./ranks 60 0 0", 'ranks = 2, budget = { memory = "100MB" }'),
            lua_test("failing", "exec ./ranks 0 0 5", "ranks = 2"),
            lua_test("unpinned", show, "ranks = 1"),
            lua_test("env", "echo $A $CUDA_VISIBLE_DEVICES", "ranks=2, gpus=1, env={A=1}"),
        )
        run = self.tare("run", "-j4", "--gpus=4", code=1)
        failed = {name for name, status in run.statuses.items() if status != "pass"}
        self.assertEqual(failed, {"greedy", "failing"}, run.out)
        self.assertIn(f"{many} ranks add up", run.tests["many"]["output"])
        self.assertGreater(run.tests["many"]["peak_memory"], many * 30 * MIB)
        self.assertRegex(run.tests["greedy"]["reason"], r"\d.*budget")
        self.assertEqual(run.tests["unpinned"]["output"], self.call("sh", "-c", show).stdout)
        self.assertEqual(run.tests["env"]["output"], "1 4\n1 4\n")

        self.project(lua_test("t", STUBBORN.replace("SLURM_PROCID", "PMI_RANK"), "ranks = 2"))
        process = self.start("run")
        pids = self.ranks()
        process.send_signal(signal.SIGINT)
        self.finish(process, 130)
        self.assertFalse(any(map(is_alive, pids)))

    def test_open_mpi_5(self):
        self.check("openmpi=5", "OMPI_CC")

    def test_mpich(self):
        self.check("mpich", "MPICH_CC")


class Srun(Launched):
    """tare without --slurm, inside an allocation."""

    def setUp(self):
        super().setUp()
        start_cluster(self)
        granted = self.call("salloc", "--no-shell", "-N2", "-n8", "--gres=gpu:2").stdout
        self.env["SLURM_JOB_ID"] = re.findall(r"allocation (\d+)", granted)[0]

    def test_ranks_are_measured_where_they_run(self):
        self.compile()
        self.write("orphan", "#!/no/such/interpreter\n", executable=True)
        self.project(
            lua_test("good", "exec ./ranks 60 0.3 0", 'ranks = 3, budget = { memory = "1GB" }'),
            lua_test("greedy", "exec ./ranks 60 0 0", 'ranks = 2, budget = { memory = "100MB" }'),
            lua_test("crash", "ulimit -c 0; kill -SEGV $$", "ranks = 2"),
            lua_test("too many", "false", "ranks = 9, will_fail = true"),
            'tare.test { name = "orphan", command = { "./orphan" }, ranks = 1, will_fail = true }',
            'tare.test { name = "itself", command = { "srun", "--overlap", "-n2", "true" } }',
        )
        run = self.tare("run", "-j16", code=1)
        expected = {"good": "pass", "greedy": "fail", "crash": "fail", "itself": "pass"}
        self.assertEqual(run.statuses, {**expected, "too many": "error", "orphan": "error"})
        good = run.tests["good"]
        self.assertEqual(good["output"], "3 ranks add up to 3\n")
        self.assertGreater(good["peak_memory"], 3 * 60 * MIB)
        self.assertGreater(good["cpu_seconds"], 3 * 0.29)
        self.assertNotIn("timeline", good)
        self.assertIn("budget", run.tests["greedy"]["reason"])
        self.assertIn("Segmentation fault", run.tests["crash"]["output"])
        self.assertEqual({"cpu_seconds", "peak_memory"} & set(run.tests["itself"]), set())
        self.assertEqual(list(self.folder.glob(".tare/**/*.ranks*")), [])

    def test_gpu_time_covers_the_ranks(self):
        self.assert_gpu_time_covers_the_ranks()

    def test_the_ranks_get_the_tests_gpu_on_the_node_that_has_it(self):
        show = "echo $A $SLURMD_NODENAME $CUDA_VISIBLE_DEVICES $ROCR_VISIBLE_DEVICES"
        self.project(*(lua_test(name, show, "ranks=2, gpus=1, env={A=7}") for name in "ab"))
        self.call("srun", "-N1", "-n1", "-wn2", "--gres=gpu:2", TARE, "run", "-j4")
        outputs = sorted(test["output"] for test in self.tare("show", code=0).tests.values())
        self.assertEqual(outputs, [2 * "7 n2 0 0\n", 2 * "7 n2 1 1\n"])

    def test_ranks_start_however_the_job_asked_for_gpus(self):
        self.call("scancel", self.env.pop("SLURM_JOB_ID"))
        self.env["SLURM_MPI_TYPE"] = "none"
        self.project(
            lua_test("one", "true", "ranks = 1"),
            lua_test("three", "echo $CUDA_VISIBLE_DEVICES", "ranks = 3, gpus = 2"),
        )
        for words in "-n5 --gpus=3", "-N2 -n2 -c4 --gpus-per-task=2", "-N2 -n8 --gres=gpu:2":
            script = f"{TARE} run; echo $$ > done"
            self.call("sbatch", *words.split(), "--wrap", script)
            self.pid_in("done")
            (self.folder / "done").unlink()
            tests = self.tare("show", code=0).tests
            self.assertEqual([test.get("output", "") for test in tests.values()], ["", 3 * "0,1\n"])

    def test_what_newer_slurms_refuse(self):
        act_as_newest_srun(self)
        self.project(lua_test("t", "true", "ranks = 1"))
        self.env.update(SLURM_MPI_TYPE="none", SLURM_JOB_NUM_NODES="2")
        self.tare("run", code=0, env={"SLURM_DISTRIBUTION": "arbitrary"})
        words = "run", "--launcher=srun --overlap -N1 --gres=gpu:1"
        self.tare(*words, code=0, env={"SLURM_GPUS_PER_NODE": "2"})

    def test_no_rank_outlives_tare_or_srun(self):
        self.project(lua_test("t", STUBBORN, "ranks = 2"))
        for victim, number in ("tare", signal.SIGINT), ("tare", signal.SIGKILL), ("srun", 0):
            process = self.start("run")
            pids = self.ranks()
            if victim == "tare":
                process.send_signal(number)
            else:
                os.killpg(find_below(process.pid, "srun"), signal.SIGKILL)
                self.assertEqual(self.finish(process, 1).statuses, {"t": "fail"})
            self.assert_ended(pids)
            for name in "rank0", "rank1":
                (self.folder / name).unlink()

    def test_no_rank_outlives_a_time_out(self):
        script = f"trap '' TERM; echo $$ > rank{RANK}; until test -s rank0 -a -s rank1; do :; done;"
        keys = 'ranks = 2, timeout_after_match = { seconds = 0.1, regex = "both" }'
        self.project(lua_test("t", script + "echo both; exec sleep 600", keys))
        test = self.tare("run", code=1).tests["t"]
        self.assertEqual(test["status"], "timeout")
        self.assertNotIn("peak_memory", test)
        self.assert_ended(self.ranks())
