"""--sanitizer, --memcheck and --profile, with the real tools wherever they run without a GPU."""

import shutil
from pathlib import Path

from harness import ROOT, Case, add_test

# Writes its log in the form that NVIDIA documents, and exits as its program does, unless that
# never used CUDA. Its id is 7, as it can be on each node.
COMPUTE_SANITIZER = """#!/bin/sh
while [ "${1#--}" != "$1" ]; do
    [ "$1" = --log-file ] && log=$(echo "$2" | sed "s/%p/7/")
    shift 2
done
[ "$MODE" = broken ] && exit 0
"$@"
code=$?
say() { printf '========= %s\\n' "$@" >>"$log"; }
echo '========= COMPUTE-SANITIZER' >"$log"
case $MODE in
bad)
    say 'Invalid __global__ write of size 4 bytes' '    at 0x70 in fill(int *)' '' \\
        'Leaked 64 bytes at 0x7f0000000000' '' 'Something that is new' 'ERROR SUMMARY: 3 errors' ;;
race) say 'Error: Race reported between Write access at f()+0x90' \\
    'RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)' ;;
plain) say 'Target application terminated before first instrumented API call'; code=0 ;;
unsupported) say 'Error: Device not supported.' 'ERROR SUMMARY: 0 errors' ;;
*) say 'LEAK SUMMARY: 0 bytes leaked in 0 allocations' 'ERROR SUMMARY: 0 errors' ;;
esac
exit $code
"""


def defects(test):
    return {item["kind"]: item["count"] for item in test.get("defects", [])}


def attached(test, role):
    (path,) = [item["file"] for item in test["attachments"] if item["role"] == role]
    return Path(path).read_text()


class Checked(Case):
    def build(self, *flags):
        source = ROOT / "tests/support/programs/defects.c"
        self.call("cc", "-gdwarf-4", "-pthread", *flags, source, "-o", "program")

    def need(self, program):
        self.require(shutil.which(program) or program)

    def kept_files(self):
        return sorted(path.name for path in self.folder.glob(".tare/runs/*/*"))


class Sanitizers(Checked):
    def test_no_expectation_hides_a_report(self):
        self.build("-fsanitize=address")
        bad = "./program overflow"
        own = f"ASAN_OPTIONS=exitcode=0:log_path={self.folder}/own:print_summary=0"
        self.tree(
            add_test("clean", "./program"),
            add_test("pattern", f"echo ok; {bad}", PASS_REGULAR_EXPRESSION="ok"),
            add_test("inverted", bad, WILL_FAIL=1),
            add_test("skipped", bad, SKIP_RETURN_CODE=1),
            add_test("swallowed", f"{bad} 2>/dev/null; true"),
            add_test("options", bad, ENVIRONMENT=own),
            add_test("scrubbed", f"env -i {bad}; true"),
            add_test("once", f"[ -e once ] || {bad}; touch once"),
        )
        words = "--sanitizer", "address", "--retries", "2", "--state-dir", "a: 'b' %p"
        run = self.tare("run", *words, code=1)
        self.assertEqual(run.tests.pop("clean")["status"], "pass")
        for name, test in run.tests.items():
            with self.subTest(name):
                self.assertEqual((test["status"], test["attempts"]), ("fail", 1))
                self.assertEqual(test["reason"], "the sanitizer found: heap-buffer-overflow")
                self.assertEqual(defects(test), {"heap-buffer-overflow": 1})
                self.assertEqual(test["output"].count("WRITE of size 1"), 1)
                self.assertIn("defects.c", attached(test, "findings"))
                self.assertIn("--sanitizer address", test["rerun"])

    def test_another_kind_of_defect_is_a_change_and_another_count_is_not(self):
        self.build("-fsanitize=address")
        self.tree(add_test("a", "for defect in $DEFECTS; do ./program $defect; done; true"))
        words = "run", "--sanitizer=address"
        self.tare(*words, "--name=before", env={"DEFECTS": "overflow"}, code=1)
        for kinds, change in ("overflow overflow", "known"), ("leak", "changed"):
            run = self.tare(*words, "--baseline=before", env={"DEFECTS": kinds}, code=0)
            self.assertEqual(run.tests["a"]["change"], change)

    def test_each_kind_is_named(self):
        for sanitizer, defect, kind in [
            ("address", "leak", "Memory Leak"),
            ("leak", "leak", "Memory Leak"),
            ("undefined", "undefined", "signed-integer-overflow"),
            ("thread", "race", "data race"),
        ]:
            with self.subTest(sanitizer):
                self.build(f"-fsanitize={sanitizer}")
                if self.call("./program", check=False).returncode:
                    self.skipTest(f"-fsanitize={sanitizer} does not work on this kernel")
                self.tree(add_test("a", f"./program {defect}; ./program {defect}; true"))
                run = self.tare("run", "--sanitizer", sanitizer, "--wrap", "nice", code=1)
                self.assertEqual(defects(run.tests["a"]), {kind: 2})

    def test_the_users_options_still_apply(self):
        self.build("-fsanitize=address")
        self.tree(add_test("a", "./program", "leak"))
        self.tare("run", "--sanitizer", "address", env={"ASAN_OPTIONS": "detect_leaks=0"}, code=0)
        self.assertEqual(self.kept_files(), ["log.jsonl"])

    def test_a_report_from_a_fixtures_server_fails_the_run(self):
        self.build("-fsanitize=undefined")
        server = "until [ -e go ]; do sleep 0.02; done; ./program undefined; touch done"
        self.tree(
            add_test("start", f"({server}) >/dev/null 2>&1 &"),
            add_test("use", "touch go; until [ -e done ]; do sleep 0.02; done"),
        )
        run = self.tare("run", "--sanitizer", "undefined")
        self.assertNotEqual(run.code, 0)
        self.assertRegex(run.report["run"]["problems"][0], "start left running: signed-integer")
        self.assertEqual(self.kept_files(), ["1-1.logs.txt", "log.jsonl"])


class MemoryCheckers(Checked):
    def test_valgrind_follows_scripts_and_spares_the_system(self):
        self.need("valgrind")
        self.build()
        self.write("clean.sh", "#!/bin/bash\nsort /dev/null\n./program\n", executable=True)
        self.tree(
            add_test("clean", "./clean.sh", "word"),
            add_test("write", "./program", "overflow", PASS_REGULAR_EXPRESSION="ok"),
            add_test("script", "./program leak 2>&-; ./program uninitialised; exit 1", WILL_FAIL=1),
        )
        words = "--memcheck", "valgrind", "-j", "--state-dir", "100%"
        run = self.tare("run", *words, env={"VALGRIND_OPTS": "-q"}, code=1)
        self.assertEqual(run.statuses, {"clean": "pass", "write": "fail", "script": "fail"})
        self.assertEqual(run.tests["write"]["reason"], "valgrind found: Invalid Pointer Write")
        self.assertRegex(run.out, r"Invalid write of size 1\n.*defects\.c")
        self.assertEqual(
            defects(run.tests["script"]), {"Memory Leak": 1, "Uninitialized Memory Conditional": 1}
        )

    def test_a_valgrind_that_cannot_start_passes_nothing(self):
        self.need("valgrind")
        self.tree(add_test("a", "false", "word", WILL_FAIL=1))
        for options in "--no-such-option", "--suppressions=missing":
            run = self.tare("run", "--memcheck", "valgrind", env={"VALGRIND_OPTS": options}, code=1)
            self.assertEqual(run.statuses, {"a": "error"})
            self.assertRegex(run.tests["a"]["reason"], "^valgrind (did|could) not check it")

    def test_compute_sanitizer(self):
        self.write("bin/compute-sanitizer", COMPUTE_SANITIZER, executable=True)
        modes = {"clean": "pass", "bad": "fail", "broken": "error", "unsupported": "error"}
        modes.update(race="fail", plain="pass")
        self.tree(*(add_test(mode, "true", ENVIRONMENT=f"MODE={mode}") for mode in modes))
        path = {"PATH": f"{self.folder}/bin:{self.env['PATH']}"}
        run = self.tare("run", "--memcheck", "compute-sanitizer", env=path, code=1)
        self.assertEqual(run.statuses, modes)
        self.assertEqual(
            defects(run.tests["bad"]), {"Invalid Pointer Write": 1, "Memory Leak": 1, "Other": 1}
        )
        self.assertIn("Device not supported", run.tests["unsupported"]["reason"])

    def test_a_test_without_cuda_keeps_its_ending(self):
        self.write("bin/compute-sanitizer", COMPUTE_SANITIZER, executable=True)
        self.tree(add_test("code", "exit 3"), add_test("signal", "kill -TERM $$"))
        env = {"PATH": f"{self.folder}/bin:{self.env['PATH']}", "MODE": "plain"}
        tests = self.tare("run", "--memcheck", "compute-sanitizer", env=env, code=1).tests
        self.assertEqual(tests["code"]["exit_code"], 3)
        self.assertEqual(tests["signal"]["reason"], "killed by SIGTERM")

    def test_the_real_compute_sanitizer(self):
        """Without a driver it can run only a program that is linked statically."""
        real = self.conda("cuda-sanitizer-api") / "bin/compute-sanitizer"
        self.call("cc", "-static", self.write("a.c", "int main(void) { return 3; }"))
        self.env.update(MODE="plain", TMPDIR=str(self.folder))
        logs = []
        for tool in real, self.write("stand-in", COMPUTE_SANITIZER, executable=True):
            self.call(tool, "--require-cuda-init", "no", "--log-file", "log", "./a.out")
            logs.append(self.read("log"))
        self.assertEqual(*logs)
        self.tree(add_test("a", "./a.out", "-"))
        env = {"PATH": f"{real.parent}:{self.env['PATH']}"}
        self.tare("run", "--memcheck", "compute-sanitizer", env=env, code=1)

    def test_ranks_with_the_same_process_id_keep_their_logs(self):
        self.need("valgrind")
        self.build()
        self.write("bin/compute-sanitizer", COMPUTE_SANITIZER, executable=True)
        node = "unshare -Urpf --mount-proc"
        if self.call(*node.split(), "true", check=False).returncode:
            self.skipTest("there are no user namespaces")
        ranks = f'MODE=bad DEFECT=overflow {node} "$@"; MODE=clean {node} "$@"'
        self.write("bin/mpirun", f"#!/bin/sh\nshift 2; {ranks}\n", executable=True)
        script = 'test "$0" = {rank} && exec ./program $DEFECT'
        self.write(
            "tare.lua",
            f"tare.test {{ name='t', ranks=2, command={{'sh','-c','{script}','{{rank}}'}} }}",
        )
        self.env["PATH"] = f"{self.folder}/bin:{self.env['PATH']}"
        for tool in "valgrind", "compute-sanitizer":
            test = self.tare("run", "--memcheck", tool, "--launcher=mpirun", code=1).tests["t"]
            self.assertIn("Invalid Pointer Write", defects(test))

    def test_what_cannot_work_is_refused_before_any_test(self):
        self.tree(add_test("a", "/bin/sh", "-c", ": >ran"))
        for words, saying in [
            ("--memcheck valgrind", "no program valgrind in PATH"),
            ("--memcheck compute-sanitizer", "CUDA toolkit"),
            ("--profile cpu", "google-perftools"),
            ("--profile heap --sanitizer leak", "two runs"),
            ("--memcheck valgrind --sanitizer thread", "two builds"),
        ]:
            self.refuses("run", *words.split(), saying=saying, env={"PATH": str(self.folder)})
        self.assertFalse((self.folder / "ran").exists())


class Profiles(Checked):
    def setUp(self):
        super().setUp()
        self.need("google-pprof")
        self.build()

    def test_a_profile_is_attached_and_no_pattern_sees_the_profiler(self):
        for kind, defect, function in ("cpu", "slow", "burn_time"), ("heap", "leak", "lose_memory"):
            with self.subTest(kind):
                self.tree(add_test("a", f"./program {defect}; :", PASS_REGULAR_EXPRESSION="^ok\n$"))
                run = self.tare("run", "--profile", kind, "-v", code=0)
                self.assertIn(function, attached(run.tests["a"], "profile"))
                self.assertRegex(run.out, f"profile: .*{kind}-profile.txt")
                self.assertIn(function, self.tare("show", "--test", "a", code=0).out)
        self.assertFalse((self.folder / ".tare/cache/durations").exists())

    def test_a_test_that_the_profilers_timer_kills_keeps_its_verdict(self):
        self.tree(add_test("a", "env", "-u", "LD_PRELOAD", "./program", "slow"))
        run = self.tare("run", "--profile", "cpu", code=0)
        self.assertIn("the profiler's timer killed it", run.tests["a"]["notes"][0])

    def test_a_missing_profile_is_a_note(self):
        self.tree(add_test("a", "kill -9 $$"))
        test = self.tare("run", "--profile", "heap", code=1).tests["a"]
        self.assertEqual(test["reason"], "killed by SIGKILL")
        self.assertIn("wrote no profile", test["notes"][0])
