"""The tests and suites that a project file declares, in tare and in plain ctest."""

import json
import signal

from harness import AS_CTEST, Case, add_test

HELPERS = """
local opt = tare.options { extra = {} }
local function test(name, script, more)
  more = more or {}
  more.name, more.command = name, { "sh", "-c", script }
  tare.test(more)
end
"""
CHAIN = """
test("mesh", "echo >> meshed; ${mesh:-true}")
test("solve", "${solve:-true}", { depends = "mesh" })
test("plot", "true", { depends = "solve" })
test("report", "true", { after = "mesh" })
"""
VERDICTS = """
tare.env { BENEATH = "project", GONE = "project" }
test("inverted", "exit 1", { will_fail = true })
test("matches", "echo 'a;b'; exit 1", { pass_regex = { "[[]", "a;b" } })
test("barred", "echo NaN", { fail_regex = "NaN" })
test("skips", "exit 77", { skip_code = 77 })
test("says-skip", "echo no GPU", { skip_regex = "no GPU" })
test("off", "exit 1", { skip = "not today" })
test("slow", "sleep 60", { timeout = 0.2 })
test("lacks", "true", { required_files = "absent" })
test("setup", "exit 1", { fixtures_setup = "db" })
test("user", "true", { fixtures_required = "db" })
test("needs-bad", "true", { depends = "barred" })
test("needs-skipped", "true", { depends = { "skips", "off" } })
test("follows-bad", "true", { after = "barred" })
test("layers", 'test "$BENEATH $A $B ${GONE-unset}" = "project 2 x:1 unset"',
     { env = { { A = 1, B = 1 }, opt.extra and { A = 3 }, { A = 2 }, B = { prepend = "x" },
               GONE = false } })
test("elsewhere", "test -e /proc/$$/cwd/usr", { cwd = "/" })
"""
EXPECTED = {
    "xfail": ["inverted"],
    "pass": ["matches", "needs-skipped", "follows-bad", "layers", "elsewhere"],
    "fail": ["barred", "setup"],
    "skip": ["skips", "says-skip", "off"],
    "timeout": ["slow"],
    "error": ["lacks", "user", "needs-bad"],
}
STATUSES = {name: status for status, names in EXPECTED.items() for name in names}
HEADERS = """
tare.suite { "kernels", name = "k", tool = "./verify", match = "txt$", codes = { RACE = 3 } }
"""


class ProjectCase(Case):
    def project(self, code):
        self.write("tare.lua", HELPERS + code)

    def kernels(self):
        self.write("verify", '#!/bin/sh\necho "found $1"; exit $1', executable=True)
        self.write("kernels/good.txt", "#pass\n#0\n")
        self.write("kernels/race.txt", "#xfail:RACE\n#3\n#found \\d\n")
        self.write("kernels/wrong.txt", "#xfail:RACE\n#4\n")
        return {"k/good.txt": "pass", "k/race.txt": "xfail", "k/wrong.txt": "fail"}


class Tests(ProjectCase):
    def test_verdicts(self):
        self.project(VERDICTS)
        run = self.tare("run", code=1)
        self.assertEqual(run.statuses, STATUSES)
        self.assertEqual(run.tests["off"]["reason"], "not today")
        self.assertEqual(
            run.tests["needs-bad"]["reason"], "it depends on barred, which ended as fail"
        )

    def test_where_commands_start(self):
        self.write("p/tare.lua", HELPERS + 'test("a", "true") test("b", "true", { cwd = "sub" })')

        def folders(*words):
            return [test["cwd"] for test in self.tare("list", "p", *words).tests.values()]

        self.assertEqual(folders(), [f"{self.folder}/p", f"{self.folder}/p/sub"])
        self.assertEqual(folders("--build-dir", "b"), [f"{self.folder}/b", f"{self.folder}/b/sub"])
        self.write("p/build/CMakeCache.txt", "")
        self.assertEqual(folders()[0], f"{self.folder}/p/build")

    def test_ranks(self):
        self.write("tare.lua", 'tare.test { name = "t", command = "x", wrapper = "w", ranks = 3 }')
        self.env.pop("SLURM_JOB_ID", None)
        self.env["PATH"] = str(self.folder / "bin")
        self.write("bin/srun", "", executable=True)
        self.assertRegex(self.tare("run", code=1).tests["t"]["reason"], "needs an MPI launcher")
        self.write("bin/mpiexec", "", executable=True)
        for env, launcher in ({}, "mpiexec"), ({"SLURM_JOB_ID": "1"}, "srun"):
            command = self.tare("list", env=env).tests["t"]["command"]
            self.assertEqual(command[0], f"{self.folder}/bin/{launcher}")
            self.assertEqual(command[-4:], ["-n", "3", "w", "x"])

    def test_gpus_are_handed_out(self):
        script = "mkdir busy && sleep 0.1 && rmdir busy && echo $CTEST_RESOURCE_GROUP_1_GPUS"
        self.project(f'for i = 1, 3 do test(i, "{script}", {{ gpus = 2 }}) end')
        devices = {"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}]}]}
        self.tare("run", "--resource-spec-file", self.write("r", json.dumps(devices)), code=1)
        devices["local"][0]["gpus"].append({"id": "1"})
        run = self.tare("run", "--resource-spec-file", self.write("r", json.dumps(devices)), code=0)
        self.assertEqual(run.tests["1"]["output"], "id:1,slots:1\n")

    def test_budgets_and_attachments(self):
        tag = "<CTestMeasurement type='numeric/double' name='rate'>5</CTestMeasurement>"
        self.write("tag", tag.replace("'", '"'))
        self.project(
            """
            test("good", "cat tag", { budget = { seconds = 99, values = { rate = { above = 4 } } },
                                      attach = "tag", notes = "tare.lua" })
            test("low", "cat tag", { budget = { values = { rate = { above = 6, below = 9 } } } })
            test("large", "true", { budget = { memory = "1KB" } })"""
        )
        run = self.tare("run", code=1)
        self.assertEqual(run.statuses, {"good": "pass", "low": "fail", "large": "fail"})
        self.assertIn("tare.lua:6", run.tests["large"]["reason"])
        roles = [attachment["role"] for attachment in run.tests["good"]["attachments"]]
        self.assertCountEqual(roles, ["note", "file"])

    def test_no_test_is_an_error(self):
        self.project("")
        self.refuses("run", saying="no tests in .: it calls neither tare.test nor tare.suite")


class Depends(ProjectCase):
    def setUp(self):
        super().setUp()
        self.project(CHAIN)

    def test_selection(self):
        self.assertEqual(self.listed("-R", "plot"), ["mesh", "solve", "plot"])
        self.assertEqual(self.listed("-E", "mesh|plot"), ["mesh", "solve", "report"])
        self.assertEqual(self.listed("-R", "report"), ["report"])
        self.assertEqual(self.listed("-R", "plot", "--no-depends"), ["plot"])
        self.assertEqual(self.listed("-R", "plot", "--shard", "1/2"), ["mesh", "solve", "plot"])
        tests = self.tare("list").tests
        self.assertEqual(
            (tests["plot"]["depends"], tests["report"]["after"]), (["solve"], ["mesh"])
        )

    def test_a_failure_spreads(self):
        run = self.tare("run", env={"mesh": "false"}, code=1)
        self.assertEqual(list(run.statuses.values()), ["fail", "error", "error", "pass"])

    def test_a_cycle(self):
        self.project('test("a", "", { depends = "b" }) test("b", "", { depends = "a" })')
        self.refuses("run", "-R", "a", saying="a dependency cycle.* a -> b -> a")

    def test_the_debugger_takes_the_last(self):
        debugger = self.write("debugger", "#!/bin/sh\necho >> debugged", executable=True)
        run = self.tare("run", "-R", "plot", "--debugger", debugger, code=0)
        self.assertEqual(
            (len(run.tests), self.read("debugged"), self.read("meshed")), (3, "\n", "\n")
        )

    def test_rerunning_keeps_the_words_and_the_dependencies(self):
        self.project(CHAIN + 'if opt.extra then test("extra", "false", { depends = "mesh" }) end')
        for words in [], ["."]:
            self.tare("run", "--", "--extra", code=1)
            run = self.tare("run", *words, "--rerun-failed", code=1)
            self.assertEqual(run.statuses, {"mesh": "pass", "extra": "fail"})
        self.assertIn(" -R '^extra$' -- --extra)\n", run.out)

    def test_so_does_resuming(self):
        self.project('if opt.extra then test("extra", "true") end' + CHAIN)
        self.write("hang", "echo $$ > pid; exec sleep 600")
        process = self.start("run", "-j1", "--", "--extra", env={"solve": "sh hang"})
        self.pid_in("pid")
        process.send_signal(signal.SIGINT)
        self.finish(process, 130)
        self.refuses("run", "--resume", "--", "--no-extra", saying="other words after --")
        run = self.tare("run", "--resume", "-j2", code=0)
        self.assertEqual((len(run.tests), self.read("meshed")), (5, "\n\n"))


class Suites(ProjectCase):
    def test_with_cmakes_tests(self):
        self.write("CMakeLists.txt", "")
        self.project(
            """
            tare.env { WORD = "shared" }
            test("own", "test -e made -a -e set", { depends = "make", fixtures_required = "db" })"""
        )
        self.assertRegex(self.tare("run", code=1).tests["own"]["reason"], "build first")
        make = add_test("make", 'test "$WORD" = shared && touch made')
        self.tree(make, add_test("setup", "touch set", FIXTURES_SETUP="db"), at="build")
        self.assertEqual(
            list(self.tare("run", "-R", "own", code=0).tests), ["make", "setup", "own"]
        )
        self.tree(make, add_test("own", "true"), at="build")
        self.refuses("run", saying='tare.lua:6: CMake also declares a test called "own"')

    def test_a_tree_may_be_empty_but_not_broken(self):
        self.project('test("own", "true")')
        self.tree("", at="build")
        self.assertEqual(self.listed(), ["own"])
        self.tree("add_test(", at="build")
        self.refuses("run", saying="CTestTestfile.cmake")

    def test_other_suites(self):
        expected = {**self.kernels(), "in/a": "pass", "b": "pass", "last": "pass"}
        self.write("inner/tare.lua", 'tare.test { name = "a", command = "test -e tare.lua" }')
        self.tree(add_test("b", 'test "$X" = 1'), at="tree")
        self.project(
            HEADERS + 'tare.suite { "inner", name = "in" } tare.suite { "tree", env = { X = 1 } }'
            'test("last", "true", { depends = { "in/a", "k/race.txt" } })'
        )
        run = self.tare("run", code=1)
        self.assertEqual(run.statuses, expected)
        self.assertIn("3 (RACE)", run.tests["k/wrong.txt"]["reason"])


class Generate(ProjectCase):
    def assert_generates(self, expected):
        report = self.tare("ci", "--generate", code=0).out
        verdicts = {name: AS_CTEST[status] for name, status in expected.items()}
        self.assertEqual(self.ctest(self.folder / "build", "-j2"), verdicts)
        self.assertEqual(self.tare("run", "-j2").statuses, expected)
        return report

    def test_the_same_verdicts_without_cmake(self):
        self.project(VERDICTS)
        self.assertNotIn("starts tare", self.assert_generates(STATUSES))

    def test_beside_cmakes_tests(self):
        lists = "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\nenable_testing()\n"
        self.write("CMakeLists.txt", lists + "add_test(good true)\nadd_test(bad false)\n")
        self.call("cmake", "-B", "build")
        self.project('test("a", "true", { depends = "good" }) test("b", "", { depends = "bad" })')
        for _ in range(2):
            self.assert_generates({"good": "pass", "bad": "fail", "a": "pass", "b": "error"})
        self.assertEqual(list(self.ctest(self.folder / "build", "-R", "^a$")), ["good", "a"])
        self.assertEqual(self.listed("build"), ["good", "bad", "a", "b"])
        self.project('test("c", "true")')
        self.assertEqual(self.listed("-R", "good|c|^a"), ["good", "c"])

    def test_what_ctest_cannot_express(self):
        self.project(
            HEADERS + 'test("once", "echo >> ran")'
            'test("large", "true", { budget = { memory = 1 }, depends = "once" })'
        )
        report = self.assert_generates({**self.kernels(), "once": "pass", "large": "fail"})
        self.assertIn("starts tare for 3 of them: large, k/race.txt, k/wrong.txt", report)
        self.assertEqual(self.read("ran"), "\n\n")

    def test_text_stays_text(self):
        words = ["a;b", "a\\;b", '")message(FATAL_ERROR x)#', "${HOME}", "[=[", "]]", "end\\"]
        words += ["two words", "$<CONFIG>", "@A@", "é", "COMMAND"]
        self.write("say", '#!/bin/sh\nprintf "%s|" "$@" "$A" "$B" >> said', executable=True)
        test = """for _, word in ipairs { %s } do
          tare.test { name = word, command = { "./say", word, "", "x\\r\\ny" }, after = last,
                      env = { A = word, B = word }, labels = word, depends = last }
          last = word
        end"""
        self.project(test % ", ".join(f"[==[{word}]==]" for word in words))
        self.assert_generates(dict.fromkeys(words, "pass"))
        said = "".join(f"{word}||x\r\ny|{word}|{word}|" for word in words)
        self.assertEqual((self.folder / "said").read_bytes().decode(), 2 * said)
