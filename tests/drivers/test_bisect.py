"""`tare bisect`, and how it and --against build. The cost is a printed sum, so none is timed."""

from harness import Case
from slurm_cluster import require_programs

COST = "--metric", "cost:lower"
MAKE = "--build-command", "sh make.sh"
TAG = '<CTestMeasurement name=\\"cost\\" type=\\"numeric/double\\">%s</CTestMeasurement>'
PROGRAM = f"""test ! -e fails || exit 3
if [ -e "$HOLD" ] && [ -e late ] && grep -q 100 part.a; then touch "$HOLD.seen"; sleep 60; fi
echo "{TAG % "$(($(cat sum) 0))"}"
"""


class History(Case):
    def git(self, *words):
        identity = "-c", "user.name=tare", "-c", "user.email=tare@example.org"
        return self.call("git", *identity, *words).stdout.strip()

    def change(self, files):
        self.write("p/number", str(len(self.commits)))
        for name, text in files.items():
            self.write(f"p/{name}", str(text))
        self.commits.append(self.commit("p"))
        return self.commits[-1]

    def bisect(self, *words, code=1, **options):
        words = words or (self.commits[0], "HEAD", "p", *MAKE, *COST)
        return self.tare("bisect", *words, code=code, report=True, **options)


class Search(History):
    def history(self, *costs):
        """None does not build, and 0 fails. No commit has the project file."""
        self.commits = []
        self.write(".gitignore", "tare.lua\n")
        self.write("p/tare.lua", 'tare.test { name = "a+", command = { "sh", "run.sh" } }')
        for cost in costs:
            (self.folder / "p/fails").unlink(missing_ok=True)
            make = "sed 's/$/ +/' part.* > sum" if cost is not None else "exit 1"
            fails = {"fails": ""} if cost == 0 else {}
            self.change({"make.sh": make, "run.sh": PROGRAM, "part.a": f"{cost}\n", **fails})

    def test_it_names_the_commit_and_passes_over_broken_ones(self):
        self.history(100, 100, 100, 0, None, 100, 120, 120, 120)
        report = self.bisect().report
        self.assertEqual(report["first_bad"], self.commits[6])
        self.assertIn(self.commits[4], report["skipped"])
        self.assertEqual(report["steps"][-1]["against"], self.commits[5])
        self.assertEqual(self.git("status", "--porcelain", "p"), "")

    def test_a_failure(self):
        self.history(100, 100, 150, 0, 0)
        self.assertEqual(self.bisect().report["first_bad"], self.commits[3])
        self.refuses("bisect", "HEAD~", "HEAD", "p", *MAKE, saying="fails in .* too")

    def test_a_failure_that_comes_now_and_then(self):
        self.history(100, 100)
        for fails_at in 3, 3, 1:
            runs = "runs.$(cat number)"
            count = f"echo >> {runs}; test $(($(wc -l < {runs}) % {fails_at})) != 0 || exit 3\n"
            self.change({"run.sh": count + PROGRAM})
        self.assertEqual(self.bisect().report["first_bad"], self.commits[2])

    def test_it_names_what_it_leaves_out_and_a_changed_command(self):
        self.history(100)
        self.write(".gitignore", "")
        test = 'tare.test {{ name = "{}", command = "sh run.sh {}", skip_code = 3 }}\n'.format
        self.change({"tare.lua": test("a", "") + test("gone", "")})
        self.change({"tare.lua": test("a", "")})
        run = self.bisect("HEAD~", "HEAD", "p", *MAKE, *COST, code=0)
        self.assertIn("BAD lacks the test gone", run.err)
        self.change({"tare.lua": test("a", "large"), "part.a": "200\n"})
        self.assertIn("command has changed", self.bisect("HEAD~", "HEAD", "p", *MAKE, *COST).err)
        self.change({"tare.lua": test("a", "") + test("b", "")})
        self.change(
            {"tare.lua": test("a", "") + test("b", "").replace("sh run.sh", "sh -c 'exit 3'")}
        )
        run = self.bisect("HEAD~", "HEAD", "p", *MAKE, *COST, code=0)
        self.assertIn("b is not compared between GOOD and BAD", run.err)

    def test_explain_names_the_function(self):
        require_programs(self, "valgrind", "cc")
        self.history(100)
        source = (
            "volatile int sum; void hot(void) { while (sum < %d) sum++; } int main(void) { hot(); }"
        )
        make = "cc -g hot.c -o hot"
        self.write("p/tare.lua", 'tare.test { name = "a", command = "./hot" }')
        for steps in 1000, 90000:
            self.change({"make.sh": make, "hot.c": source % steps})
        run = self.bisect("HEAD~", "HEAD", "p", *MAKE, "--metric", "instructions", "--explain")
        self.assertRegex(run.out, r"against its parent: .* most of all in hot \(.*hot.c:1\)")

    def test_no_commit_is_blamed_without_reason(self):
        self.history(100, 102, 104, 106, 116, 126, None, 200, 200)
        for good, bad, outcome in (0, 3, "spread"), (3, 5, "spread"), (5, 8, "ambiguous"):
            run = self.bisect(f"{self.commits[good]}..{self.commits[bad]}", "p", *MAKE, *COST)
            self.assertEqual(run.report["outcome"], outcome)
            self.assertIn(outcome, run.out)
            self.assertNotIn("first_bad", run.report)
        self.assertEqual(run.report["candidates"], self.commits[6:8])
        self.assertIn("not worse", self.bisect("HEAD~", "HEAD", "p", *MAKE, *COST, code=0).out)
        run = self.bisect("HEAD~3", "HEAD", "p", *MAKE, *COST, "--max-pairs=2", code=2)
        self.assertEqual(run.report["outcome"], "inconclusive")
        self.assertEqual(self.bisect("--resume").report["outcome"], "ambiguous")

    def test_a_branch_that_forked_before_good(self):
        self.history(100, 100)
        self.git("checkout", "-qb", "side", "HEAD~")
        for cost in 0, 30, 31:
            self.write("p/part.b", f"{cost}\n")
            self.commits.append(self.commit("p/part.b"))
        run = self.tare("bench", "--against", "trunk...HEAD", "p", *MAKE, *COST, code=1)
        self.assertIn(self.commits[0][:7], run.out)
        (self.folder / "p/sum").unlink()
        self.git("checkout", "-q", "trunk")
        self.refuses("bisect", "trunk", "side", "p", *MAKE, saying="not an ancestor")
        self.refuses("bench", "--against", "trunk...side", "p", *MAKE, saying="not at side")
        self.git("merge", "-q", "--no-edit", "side")
        run = self.bisect(self.commits[1], "HEAD", "p", *MAKE, *COST)
        self.assertEqual(run.report["first_bad"], self.commits[3])

    def test_it_resumes_after_a_kill(self):
        self.history(100, 100)
        self.change({"late": ""})
        self.change({"part.a": "120\n"})
        self.write("hold", "")
        words = "bisect", "HEAD~3", "HEAD", "p", *MAKE, *COST
        process = self.start(*words, env={"HOLD": str(self.folder / "hold")})
        self.wait_until((self.folder / "hold.seen").exists)
        process.kill()
        self.finish(process)
        self.refuses(*words, "--resume", "--threshold=9%", saying="start anew")
        before = len(self.logs())
        report = self.bisect("--resume").report
        self.assertEqual(report["first_bad"], self.commits[3])
        self.assertLess(len(self.logs()) - before, len(report["steps"]))
        self.refuses("bisect", "--resume", saying="no unfinished")

    def test_bad_input(self):
        self.history(100, None)
        self.refuses("bisect", "nothing", "HEAD", "p", saying='GOOD: .* no commit "nothing"')
        self.refuses("bisect", "HEAD", "HEAD", "p", saying="same commit")
        self.refuses("bisect", "HEAD", saying="two commits")
        self.refuses("bisect", "HEAD~", "HEAD", "p", saying="--build-command")
        self.refuses("bisect", "HEAD~", "HEAD", "p", *MAKE, saying="does not build")


class ConfiguredTree(History):
    PROJECT = """cmake_minimum_required(VERSION 3.16)
        project(p NONE)
        enable_testing()
        set(SCALE 0 CACHE STRING "")
        set(DEFAULT %d CACHE STRING "")
        string(LENGTH "${CMAKE_BUILD_TYPE}" TYPE)
        math(EXPR VALUE "${DEFAULT} * ${SCALE} * ${TYPE}")
        configure_file(print.in print @ONLY)
        add_test(NAME a COMMAND sh print)
        """

    def test_its_options_are_taken_and_its_defaults_are_not(self):
        self.commits = []
        for default in 1, 1, 2, 2:
            files = {"CMakeLists.txt": self.PROJECT % default}
            self.change({**files, "print.in": f'echo "{TAG % "@VALUE@"}"'})
        self.call("cmake", "-Sp", "-Bp/build", "-DCMAKE_BUILD_TYPE=Release", "-DSCALE=10")
        self.assertEqual(
            self.bisect("HEAD~3", "HEAD", "p", *COST).report["first_bad"], self.commits[2]
        )
        for more, costs in ((), (70, 140)), (("-DSCALE=1", "--build-type=Debug"), (5, 10)):
            run = self.tare("bench", "--against=HEAD~2", "p", *COST, *more, code=1, report=True)
            row = run.report["comparisons"][0]
            self.assertEqual((row["old"], row["new"]), costs)
