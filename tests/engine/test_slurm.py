"""--slurm against real Slurm: each test has a cluster of its own, in a network of its own."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from harness import TARE, Case, add_test, is_alive
from slurm_cluster import OPEN_MPI, act_as_newest_srun, find_below, require_programs, start_cluster

WHOLE = "--slurm=-N3 --exclusive"
# The process that Slurm started, of which a test is a descendant.
WORKER = "$SLURM_TASK_PID"


class Cluster(Case):
    def setUp(self):
        super().setUp()
        self.home = start_cluster(self)

    def jobs(self):
        """Those that are not over. How long Slurm then takes to clean up is not tare's doing."""
        states = "--states=pending,configuring,running"
        return self.call("squeue", "--noheader", "--format=%i", states).stdout.split()

    def assert_given_back(self):
        self.wait_until(lambda: not self.jobs())

    def hosts(self, run):
        return {name: test.get("host") for name, test in run.tests.items()}


GRACEFUL = "trap 'exit 0' TERM; sleep 600 & wait"


def gate(name, hang="exec sleep 600"):
    """Hangs the first time, and tells where and as what process."""
    return (
        f"test -e {name}.node && exit; echo $SLURMD_NODENAME > {name}.node; "
        f"echo {WORKER} > {name}.worker; echo $$ > {name}.pid; {hang}"
    )


class Spreading(Cluster):
    def test_one_run_fills_every_slot_of_every_node(self):
        meet = "touch {}.here; until test $(ls *.here | wc -l) -ge 12; do sleep 0.05; done"
        tests = [add_test(f"t{i}", meet.format(i) + "; echo $SLURMD_NODENAME") for i in range(30)]
        self.tree(*tests, add_test("loud", "head -c 3000000 /dev/urandom; false"))
        run = self.tare("run", WHOLE, "--timeout=60", code=1)
        self.assertEqual(run.report["summary"], {"pass": 30, "fail": 1})
        self.assertEqual(set(self.hosts(run).values()), {"n1", "n2", "n3"})
        self.assertEqual(Path(run.tests.pop("loud")["output_file"]).stat().st_size, 3000000)
        self.assertEqual(self.hosts(run), {n: t["output"].strip() for n, t in run.tests.items()})
        self.assertIn("Granted job allocation", run.err)
        self.assertEqual(self.tare("show", code=1).report, run.report)
        self.assert_given_back()

    def test_fixtures_locks_and_exclusive_tests_keep_their_meaning(self):
        alone = "mkdir lock && sleep 0.05 && rmdir lock"
        self.tree(
            add_test("setup", "sleep 600 & echo $! > pid", FIXTURES_SETUP="f"),
            *(add_test(f"user{i}", "kill -0 $(cat pid)", FIXTURES_REQUIRED="f") for i in range(8)),
            add_test("cleanup", "true", FIXTURES_CLEANUP="f"),
            *(add_test(f"locked{i}", alone, RESOURCE_LOCK="l") for i in range(6)),
            *(add_test(f"serial{i}", alone, RUN_SERIAL="ON") for i in range(3)),
            add_test("first", "sleep 0.2; touch made"),
            add_test("second", "test -e made", DEPENDS="first"),
        )
        self.call("salloc", "-N3", "--ntasks-per-node=2", TARE, "run", "--slurm")
        run = self.tare("show", code=0)
        self.assertEqual(run.report["run"]["jobs"], 6)
        hosts = self.hosts(run)
        self.assertEqual(
            {hosts[f"user{i}"] for i in range(8)} | {hosts["cleanup"]}, {hosts["setup"]}
        )
        self.assertFalse(is_alive(self.pid_in("pid")))

    def test_each_test_gets_one_of_the_granted_gpus(self):
        self.write(
            "tare.lua",
            """for i = 1, 12 do
              tare.test { name = "t" .. i, gpus = 1, command = { "sh", "-c",
                [[d=$SLURMD_NODENAME-$CUDA_VISIBLE_DEVICES; echo $d
                  mkdir $d && sleep 0.2 && rmdir $d]] } }
            end
            tare.test { name = "greedy", gpus = 3, command = { "true" } }""",
        )
        run = self.tare("run", WHOLE + " --gres=gpu:2", code=1)
        self.assertEqual(run.report["summary"], {"pass": 12, "error": 1})
        self.assertIn("--skip-unavailable", run.tests.pop("greedy")["reason"])
        used = {test["output"].strip() for test in run.tests.values()}
        self.assertEqual(used, {f"n{node}-{gpu}" for node in (1, 2, 3) for gpu in (0, 1)})
        run = self.tare("run", "--slurm=-N3", "--skip-unavailable")
        self.assertEqual(run.report["summary"], {"skip": 13})

    def test_the_gpus_are_found_however_they_were_asked_for(self):
        self.write(
            "tare.lua",
            """local show = { "sh", "-c", "echo $SLURMD_NODENAME:$CUDA_VISIBLE_DEVICES" }
            tare.test { name = "both", gpus = 2, command = show }
            tare.test { name = "group", resource_groups = "gpus:4", command = { "sh", "-c",
              "echo $CUDA_VISIBLE_DEVICES $CTEST_RESOURCE_GROUP_0_GPUS" } }
            tare.test { name = "near", ranks = 3, gpus = 1, command = show }
            tare.test { name = "far", ranks = 3, gpus_per_rank = 1, command = show }
            tare.test { name = "plain", ranks = 2, command = { "true" } }""",
        )
        self.env["SLURM_MPI_TYPE"] = "none"
        for words in "-n5 --gpus=3", "-N2 -n4 -c2 --gpus-per-task=1", "-N2 --exclusive":
            run = self.tare("run", "--slurm=" + words, code=0)
            self.assertRegex(run.tests["both"]["output"], r"^n\d:0,1\n$")
            self.assertRegex(run.tests["group"]["output"], r"^(0 id:0|0,1 id:1),slots:\d\n$")
            self.assertRegex(run.tests["near"]["output"], r"^(n\d:\d\n)\1\1$")
            self.assertRegex(run.tests["far"]["output"], r"(?s)(n\d:0,1\n).*\1")
        run = self.tare("run", WHOLE, "--gpus=1", "-Rfar", code=0)
        self.assertEqual(sorted(run.tests["far"]["output"].split()), ["n1:1", "n2:1", "n3:1"])

    def test_ranks_go_by_the_cpus_whatever_j_says(self):
        self.write("tare.lua", 'tare.test { name = "t", ranks = 5, command = { "true" } }')
        for jobs in "-j1", "-j8":
            self.tare("run", WHOLE, jobs, code=0, env={"SLURM_MPI_TYPE": "none"})

    def test_what_newer_slurms_refuse(self):
        act_as_newest_srun(self)
        self.write("tare.lua", 'tare.test { name = "t", ranks = 2, command = { "true" } }')
        env = {"SLURM_MPI_TYPE": "none", "SLURM_GPUS_PER_NODE": "1"}
        self.tare("run", "--slurm=-N2 --exclusive", "--launcher=srun -N 1", env=env, code=0)

    def test_a_launcher_that_refuses_passes_no_test(self):
        # It takes no -host, as if it could not reach other nodes.
        self.write("near", '#!/bin/sh\nshift 2; exec "$@"\n', executable=True)
        self.write(
            "tare.lua",
            """for name, ranks in pairs { one = 2, several = 5 } do
              tare.test { name = name, ranks = ranks, will_fail = true, command = { "false" } }
            end""",
        )
        run = self.tare("run", WHOLE, "--launcher=./near", code=1)
        self.assertEqual(run.statuses, {"one": "xfail", "several": "error"})
        run = self.tare("run", WHOLE, "--launcher=false", code=1)
        self.assertEqual(run.report["summary"], {"error": 2})

    def test_an_mpi_program_spans_nodes(self):
        # Under Slurm's PMIx on a busy machine, a rank can leave MPI_Init while another is still in
        # its first fence, where a message crashes Open MPI 4.1. So the ranks first meet by files.
        self.write(
            "sum.c",
            """#include <mpi.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <unistd.h>
            int main(void) {
                int one = 1, sum = 0, rank, size;
                char name[40];
                MPI_Init(NULL, NULL);
                MPI_Comm_rank(MPI_COMM_WORLD, &rank);
                MPI_Comm_size(MPI_COMM_WORLD, &size);
                sprintf(name, "up-%d-of-%d", rank, size);
                fclose(fopen(name, "w"));
                for (int other = 0; other < size; other++) {
                    sprintf(name, "up-%d-of-%d", other, size);
                    while (access(name, F_OK) != 0) usleep(10000);
                }
                MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
                printf("%s:%d\\n", getenv("SLURMD_NODENAME"), sum);
                return MPI_Finalize();
            }""",
        )
        require_programs(self, "mpicc")
        self.call("mpicc", "sum.c", "-o", "sum")
        self.write(
            "tare.lua",
            """for name, ranks in pairs { two = 2, six = 6, many = 13 } do
              tare.test { name = name, ranks = ranks, command = { "./sum" } }
            end
            tare.test { name = "own", ranks = 20, launcher = { "true" }, command = { "false" } }
            tare.test { name = "alone", command = { "./sum" } }""",
        )
        self.env.update(OPEN_MPI, OMPI_MCA_mpi_yield_when_idle="1")
        run = self.tare("run", WHOLE, "--timeout=120", code=1)
        expected = {"two": "pass", "six": "pass", "alone": "pass", "own": "pass", "many": "error"}
        self.assertEqual(run.statuses, expected, run.out)

        def ranks_of(name):
            return re.findall(r"n\d:\d+", run.tests[name]["output"])

        self.assertEqual(ranks_of("two"), [run.tests["two"]["host"] + ":2"] * 2)
        ranks = ranks_of("six")
        self.assertEqual((len(set(ranks)), [rank[-2:] for rank in ranks]), (2, [":6"] * 6))

    def test_ci_passes_it_on(self):
        start = "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\nenable_testing()\n"
        self.write("CMakeLists.txt", start + "add_test(NAME t COMMAND true)")
        run = self.tare("ci", "--slurm=-N1 -w n2", code=0, report=True)
        self.assertEqual(self.hosts(run), {"t": "n2"})
        self.assert_given_back()


class Losses(Cluster):
    def check_runs_elsewhere(self, strike, **env):
        self.tree(
            add_test("setup", "touch up-$SLURMD_NODENAME", FIXTURES_SETUP="f"),
            add_test(
                "victim",
                "test -e up-$SLURMD_NODENAME || exit 1; " + gate("v"),
                FIXTURES_REQUIRED="f",
            ),
            add_test("cleanup", "rm up-$SLURMD_NODENAME", FIXTURES_CLEANUP="f"),
            add_test("later", "true", DEPENDS="victim"),
        )
        process = self.start("run", WHOLE, env=env)
        pid, worker, node = (
            self.pid_in("v.pid"),
            self.pid_in("v.worker"),
            self.read("v.node").strip(),
        )
        strike(node, worker)
        run = self.finish(process, 0)
        self.assertEqual(run.report["summary"], {"pass": 4})
        victim = run.tests["victim"]
        self.assertEqual((victim["attempts"], victim["earlier_attempts"][0]["host"]), (2, node))
        self.assertNotEqual(victim["host"], node)
        self.assertRegex(run.out.splitlines()[-2], f"{node} was lost, and 1 test")
        self.assertEqual(self.tare("show", code=0).out, run.out)
        return pid

    def test_a_killed_worker(self):
        pid = self.check_runs_elsewhere(lambda node, worker: os.kill(worker, signal.SIGKILL))
        self.wait_until(lambda: not is_alive(pid))
        self.assert_given_back()

    def test_a_node_that_slurm_marks_down(self):
        down = "state=down", "reason=test"
        self.check_runs_elsewhere(
            lambda node, _: self.call("scontrol", "update", f"node={node}", *down)
        )

    def test_a_node_that_goes_silent(self):
        def freeze(node, worker):
            step = int(Path(f"/proc/{worker}/stat").read_text().rpartition(")")[2].split()[1])
            os.kill(int((self.home / node / "pid").read_text()), signal.SIGKILL)
            for pid in step, worker:
                os.kill(pid, signal.SIGSTOP)
                self.addCleanup(os.kill, pid, signal.SIGKILL)

        self.check_runs_elsewhere(freeze, TARE_WORKER_TIMEOUT="3")

    def test_a_test_that_takes_down_two_workers_is_an_error_and_its_neighbours_are_not(self):
        self.tree(
            add_test("killer", f"sleep 0.2; kill -9 {WORKER}; sleep 600"),
            *(add_test(f"t{i}", "sleep 0.5") for i in range(11)),
        )
        run = self.tare("run", WHOLE, code=1)
        self.assertEqual(run.report["summary"], {"pass": 11, "error": 1})
        self.assertIn("two workers", run.tests["killer"]["reason"])
        run = self.tare("run", "--slurm=-N2", "-Rkiller", code=2)
        self.assertEqual(run.statuses, {"killer": "error"})

    def test_a_test_is_not_blamed_for_a_node_that_was_gone_before_it_came(self):
        note = f"echo {WORKER} > $SLURMD_NODENAME.worker"
        self.write(
            "tare.lua",
            f"""tare.test {{ name = "note", command = {{ "sh", "-c", "{note}" }} }}
            tare.test {{ name = "t", cost = 9, command = {{ "sh", "-c", "{gate('t')}" }} }}
            tare.test {{ name = "greedy", gpus = 3, after = "t", command = "true" }}""",
        )
        process = self.start("run", WHOLE, "--skip-unavailable", "-v")
        first, second = self.pid_in("t.worker"), self.pid_in("n2.worker")
        self.await_line(process, b"note\n")
        os.kill(second, signal.SIGSTOP)
        self.pid_in("t.pid")
        os.kill(first, signal.SIGKILL)
        self.await_line(process, b"n1 was lost")
        os.kill(second, signal.SIGKILL)
        run = self.finish(process, 0)
        self.assertEqual(run.statuses, {"note": "pass", "t": "pass", "greedy": "skip"})
        self.assertEqual((run.tests["t"]["host"], run.tests["t"]["attempts"]), ("n3", 3))

    def await_line(self, process, text):
        self.assertTrue(any(text in line for line in process.stdout))

    def test_ranks_that_fail_with_a_node_run_again_without_it(self):
        hang = "test -e struck && exit; echo $$ > $SLURM_PROCID.pid; exec sleep 600"
        self.write(
            "tare.lua",
            f"""tare.test {{ name = "n1", cost = 9, command = "true" }}
            tare.test {{ name = "n2", command = {{ "sh", "-c", "echo {WORKER} > worker" }} }}
            tare.test {{ name = "t", ranks = 5, after = {{ "n1", "n2" }},
                        command = {{ "sh", "-c", "{hang}" }} }}""",
        )
        process = self.start("run", WHOLE, env={"TARE_WORKER_TIMEOUT": "2.5"})
        ranks, worker = [self.pid_in(f"{rank}.pid") for rank in range(5)], self.pid_in("worker")
        self.write("struck", "")
        os.kill(worker, signal.SIGSTOP)
        os.kill(ranks[4], signal.SIGKILL)
        run = self.finish(process, 0)
        self.assertEqual(run.tests["t"]["attempts"], 2)
        self.wait_until(lambda: not any(map(is_alive, [worker, *ranks])))

    def test_a_cancelled_allocation_keeps_its_results_and_resumes(self):
        self.tree(
            add_test("done", "echo ran >> done; echo $SLURM_JOB_END_TIME > end; false"),
            *(add_test(f"t{i}", gate(f"t{i}", GRACEFUL), DEPENDS="done") for i in range(6)),
        )
        process = self.start("run", WHOLE + " -t60")
        pids = [self.pid_in(f"t{i}.pid") for i in range(6)]
        self.call("scancel", *self.jobs())
        run = self.finish(process, 2)
        self.assertEqual(run.report["summary"], {"fail": 1, "not_run": 6})
        self.assertRegex(run.err, "has ended.*--resume")
        self.assertAlmostEqual(int(self.read("end")), time.time() + 3600, delta=600)
        self.wait_until(lambda: not any(map(is_alive, pids)))
        self.assertEqual(
            self.tare("run", "--resume", code=1).report["summary"], {"fail": 1, "pass": 6}
        )
        self.assertEqual(self.read("done"), "ran\n")

    def test_a_cancelled_batch_job_resumes_in_another(self):
        self.tree(add_test("done", "true"), add_test("t", gate("t"), DEPENDS="done"))
        batch = "sbatch", "-N2", "--wrap", f"exec {TARE} run --slurm --resume"
        self.call(*batch)
        self.pid_in("t.pid")
        self.call("scancel", *self.jobs())
        self.assert_given_back()
        self.assertEqual(self.tare("show").statuses, {"done": "pass", "t": "not_run"})
        self.call("salloc", "-N1", TARE, "run", "--slurm", "--resume")
        self.assertEqual(
            (self.tare("show", code=0).report["summary"], len(self.logs())), ({"pass": 2}, 1)
        )


class Eviction(Case):
    """Slurm's signals, by hand, in the order that is worst: the test's first."""

    def evict(self, pause, announces=False, **env):
        """Returns the test's status, and how long after the test tare was signalled."""
        self.tree(add_test("t", "trap 'exit 0' TERM; echo $$ > pid; while :; do sleep 0.01; done"))
        process = self.start("run", env={"SLURMD_NODENAME": "n1", **env})
        pid = self.pid_in("pid")
        (self.folder / "pid").unlink()
        if announces:
            process.send_signal(signal.SIGCONT)
        start = time.monotonic()
        os.kill(pid, signal.SIGTERM)
        time.sleep(pause)
        process.terminate()
        lag = time.monotonic() - start
        return self.finish(process).statuses["t"], lag

    def status_within(self, window, *words, **options):
        """tare waits `window` seconds for its signal. A try in which this process was held up for
        longer says nothing, whatever its outcome. The first that was not held up decides."""
        for _ in range(20):
            status, lag = self.evict(*words, **options)
            if lag < 0.9 * window:
                return status
        self.fail(f"this machine is too busy to send two signals within {window} s")

    def test_a_test_that_scancel_ended_has_not_passed(self):
        self.assertEqual(self.status_within(2, 0.3, announces=True), "not_run")

    def test_a_test_that_the_time_limit_ended_has_not_passed(self):
        status = self.status_within(0.2, 0.05, SLURM_JOB_END_TIME=str(int(time.time())))
        self.assertEqual(status, "not_run")


class WaysOut(Cluster):
    def test_after_a_signal_nothing_runs_and_nothing_is_held(self):
        self.tree(
            add_test("setup", "true", FIXTURES_SETUP="f"),
            add_test("t", gate("t"), FIXTURES_REQUIRED="f"),
            add_test("cleanup", "true", FIXTURES_CLEANUP="f"),
        )
        for number in signal.SIGKILL, signal.SIGINT:
            process = self.start("run", "--slurm=-N1")
            pid = self.pid_in("t.pid")
            process.send_signal(number)
            run = self.finish(process)
            self.wait_until(lambda: not is_alive(pid))
            self.assert_given_back()
            for path in self.folder.glob("t.*"):
                path.unlink()
        self.assertEqual(run.code, 130)
        self.assertEqual(run.statuses, {"setup": "pass", "t": "not_run", "cleanup": "pass"})

    def test_the_allocation_is_given_back_when_salloc_was_killed(self):
        self.tree(add_test("t", gate("t")))
        process = self.start("run", WHOLE)
        pid = self.pid_in("t.pid")
        os.kill(find_below(process.pid, "salloc"), signal.SIGKILL)
        self.assertEqual(self.finish(process, 2).statuses, {"t": "not_run"})
        self.wait_until(lambda: not is_alive(pid))
        self.assert_given_back()

    def test_the_allocation_is_given_back_when_tare_is_killed_and_salloc_hangs(self):
        self.tree(add_test("t", gate("t")))
        real = shutil.which("salloc")
        self.write(
            "bin/salloc",
            f'#!/bin/sh\ntrap "" TERM\n{real} --no-shell -Q "$2" -N1\n' "touch asked\nsleep 600\n",
            True,
        )
        process = self.start(
            "run", "--slurm=-N1", env={"PATH": f"{self.folder}/bin:{self.env['PATH']}"}
        )
        self.wait_until((self.folder / "asked").exists)
        self.assertEqual(len(self.jobs()), 1)
        process.kill()
        self.assert_given_back()

    def test_a_request_that_waits_is_shown_and_withdrawn(self):
        self.tree(add_test("t", "true"))
        for number in signal.SIGINT, signal.SIGKILL:
            process = self.start("run", "--slurm=-N1 --begin=now+1hour", stderr=subprocess.STDOUT)
            self.assertIn(b"Pending job allocation", process.stdout.readline())
            process.send_signal(number)
            self.finish(process)
            self.assert_given_back()

    def test_what_cannot_work_is_said_clearly(self):
        self.tree(add_test("t", "true"))
        self.refuses("run", "--slurm", saying="not inside an allocation")
        self.refuses("run", "--slurm=-p none", saying="(?s)refused the allocation.*partition")
        self.refuses("run", "--slurm", env={"PATH": "/nowhere"}, saying="srun is not in PATH")
        self.refuses("run", WHOLE + " --no-shell", saying="nothing would give the allocation back")
        self.refuses("run", WHOLE, "--debugger=env", saying="--debugger")
        # A mount of its own gives tare folders that the nodes do not have.
        (self.folder / "private").mkdir()
        for words in "private/tree", "--state-dir=private":
            script = "mount -t tmpfs x private; mkdir private/tree; cp *.cmake private/tree; "
            done = self.call(
                "unshare", "-m", "sh", "-c", f"{script} {TARE} run --slurm=-N1 {words}", check=False
            )
            self.assertEqual(done.returncode, 2)
            self.assertRegex(done.stdout, f"n1 cannot see {self.folder}/private")
        self.assert_given_back()
