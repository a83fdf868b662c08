"""A project's options, settings, defines, probes and build name."""

from harness import Case

ONE = 'tare.test { name = "one", command = "true" }\n'
OPTIONS = """
tare.project { name = "heat" }
local opt = tare.options {
  mpi = { help = "build with MPI", define = "MPI" },
  docs = { default = true, define = "DOCS" },
  nccl = { implies = { "mpi", backend = "cuda", tools = "timer" } },
  serial = { conflicts = { "mpi", backend = "cuda" } },
  backend = { choices = { "cpu", "cuda" }, default = "cpu", define = "BACKEND" },
  grid_size = { default = 8, min = -4, max = 99, flags = "-g" },
  prefix = { type = "path", define = "PREFIX:PATH", in_name = false },
  tools = { type = "list", choices = { "timer", "tracer" }, define = "TOOLS" },
  cover = { setting = "coverage" },
}
tare.define { CELLS = opt.grid_size * 2, COVERED = opt.cover }
"""
USUAL = dict(MPI="OFF", DOCS="ON", BACKEND="cpu", TOOLS="", CELLS="16", COVERED="OFF")


class ProjectCase(Case):
    def setUp(self):
        super().setUp()
        self.write("bin/c++", "#!/bin/sh\necho 'c++ (GCC) 12.2.0'", executable=True)
        kept = {key: value for key, value in self.env.items() if "SAN_" in key}
        self.env = {**kept, "PATH": f"{self.folder}/bin:{self.env['PATH']}"}
        self.env["GIT_CEILING_DIRECTORIES"] = str(self.folder.parent)
        self.write("tare.lua", OPTIONS + ONE)

    def report(self, words, **env):
        return self.tare("list", *words.split(), code=0, env=env).report

    def printed(self, code, *words):
        self.write("tare.lua", ONE + code)
        return self.tare("list", *words, code=0).err.splitlines()


class Options(ProjectCase):
    def test_values_reach_the_defines(self):
        debug = dict(COVERED="ON", CMAKE_BUILD_TYPE="Debug")
        for words, changed in {
            "": {},
            "-- --mpi --no-docs --backend=cuda": dict(MPI="ON", DOCS="OFF", BACKEND="cuda"),
            "-- --mpi --mpi=off --grid-size -3": dict(CELLS="-6"),
            "-- -g5 --prefix a/b": dict(CELLS="10", PREFIX=f"{self.folder}/a/b"),
            "-- --tools tracer timer -D A=b=c": dict(TOOLS="tracer;timer", A="b=c"),
            "-- --tools tracer --nccl": dict(MPI="ON", BACKEND="cuda", TOOLS="tracer;timer"),
            "-- -DMPI:BOOL=1 -DE= --tools=timer,tracer": dict(MPI="1", E="", TOOLS="timer;tracer"),
            "-- --cover -DCMAKE_BUILD_TYPE=Release": debug,
            "--coverage": debug,
            "--build-type Debug -- -DCMAKE_BUILD_TYPE=Fast": dict(CMAKE_BUILD_TYPE="Fast"),
        }.items():
            with self.subTest(words):
                self.assertEqual(self.report(words)["defines"], {**USUAL, **changed})

    def test_bad_words(self):
        for words, saying in {
            "--mip": r"no option --mip; did you mean --mpi\?",
            "--backend hip": '--backend: "hip" is not one of cpu, cuda',
            "--backend --mpi": "--backend: it needs a value",
            "--grid-size many": '"many" is not a number',
            "--grid-size 100": "above the most, 99",
            "--mpi yes": '"yes" follows --, and belongs to none',
            "--no-backend": "no option --no-backend",
            "-DNAME": '-D: "NAME" is not VAR=VALUE',
            "--nccl --no-mpi": "--nccl implies --mpi, which --no-mpi contradicts",
            "--serial --backend cuda": "--serial conflicts with --backend cuda",
            "--serial --nccl": r"--serial conflicts with --mpi \(which --nccl implies\)",
        }.items():
            with self.subTest(words):
                self.refuses("list", "--", *words.split(), saying=saying)
        self.write("tare.lua", ONE)
        self.refuses("list", "--", "--mpi", saying="no option --mpi; it takes only -DVAR")

    def test_a_suite_that_is_no_project_refuses_them(self):
        tree = self.tree("add_test(a true)\n", at="tree")
        self.refuses("run", tree, "--", "--mpi", saying="what follows -- is for a project")
        self.refuses("run", tree, "--build-dir", "b", saying="--build-dir is for a project")

    def test_help_ends_the_file(self):
        self.write("tare.lua", OPTIONS + "error 'too far'")
        out = self.tare("run", "--", "--help", code=0).out
        self.assertRegex(out, r"(?m)^  --mpi +build with MPI$")
        self.assertRegex(out, r"--backend CHOICE +\(cpu, cuda; default: cpu\)")

    def test_who_wins_a_setting(self):
        code = """
        tare.project { build_dir = "out", sanitizer = "leak", build_type = "Release" }
        print(tare.ci.build_dir, tare.ci.sanitizer, tare.ci.build_type, tare.ci.coverage)
        tare.ci { build_dir = "other", sanitizer = false }
        tare.ci.jobs = 3
        print(tare.ci.build_dir, tare.ci.sanitizer, tare.ci.jobs + 1)"""
        here = self.folder
        lines = [f"{here}/out\tleak\tRelease\tfalse", f"{here}/other\tnil\t4"]
        self.assertEqual(self.printed(code), lines)
        words = "--build-dir", "b", "--sanitizer", "thread", "--build-type", "Debug"
        lines = [f"{here}/b\tthread\tDebug\tfalse", f"{here}/b\tnil\t4"]
        self.assertEqual(self.printed(code, *words), lines)


class Probes(ProjectCase):
    def test_probes_run_and_steps_do_not(self):
        self.write("data/b.txt", "\ufeffone\r\ntwo")
        self.write("data/a.txt", "")
        code = """
        tare.before { command = "touch ran" }
        tare.after { command = "touch ran" }
        tare.env { WORD = "hello" }
        print(tare.find_program("no-such", "c++"), tare.find_program "no-such")
        print(tare.read "data/b.txt" == "one\\ntwo", (tare.read "data"), tare.exists "data")
        print(table.unpack(tare.glob "data/*.txt"))
        print(tare.output({ "sh", "-c", "echo $WORD $(pwd); echo noise >&2" }, { cwd = "data" }))
        print(tare.output "sh -c 'exit 3'")
        print((tare.output("sleep 60", { timeout = 0.05 })))
        print(#tare.output "seq 10000")"""
        here = self.folder
        lines = [f"{here}/bin/c++\tnil", "true\tnil\ttrue", f"{here}/data/a.txt\t{here}/data/b.txt"]
        lines += [f"hello {here}/data", "nil\texit code 3, expected 0", "nil", "48893"]
        self.assertEqual(self.printed(code), lines)
        self.tare("run", code=0)
        self.assertFalse((here / "ran").exists())


class BuildName(ProjectCase):
    def name(self, words="", **env):
        return self.report(words, **env)["build_name"]

    def test_branches(self):
        self.assertEqual(self.name(), "Linux-gcc-12.2.0")
        commit = self.commit("tare.lua")
        github = dict(GITHUB_REF="refs/pull/7/merge", GITHUB_REF_NAME="7/merge")
        gitlab = dict(CI_MERGE_REQUEST_IID="7", CI_MERGE_REQUEST_SOURCE_BRANCH_NAME="fix")
        travis = dict(TRAVIS_PULL_REQUEST="7", TRAVIS_PULL_REQUEST_BRANCH="fix")
        for branch, env in [
            ("trunk", {}),
            ("a-b", dict(GITHUB_REF="refs/heads/a/b", GITHUB_REF_NAME="a/b", GITHUB_HEAD_REF="")),
            ("pr7-fix", dict(GITHUB_HEAD_REF="fix", **github)),
            ("dev", dict(CI_COMMIT_REF_NAME="dev")),
            ("pr7-fix", dict(CI_COMMIT_REF_NAME="other", **gitlab)),
            ("dev", dict(GIT_BRANCH="origin/dev")),
            ("pr7-fix", dict(BRANCH_NAME="PR-7", CHANGE_ID="7", CHANGE_BRANCH="fix")),
            ("dev", dict(CIRCLE_BRANCH="dev")),
            (
                "pr7-fix",
                dict(CIRCLE_BRANCH="fix", CIRCLE_PULL_REQUEST="https://example.org/pull/7"),
            ),
            ("dev", dict(TRAVIS_BRANCH="dev", TRAVIS_PULL_REQUEST="false")),
            ("pr7-fix", dict(TRAVIS_BRANCH="dev", **travis)),
        ]:
            with self.subTest(env):
                self.assertEqual(self.name(**env), f"{branch}-Linux-gcc-12.2.0")
        self.call("git", "checkout", "-q", "--detach")
        self.assertEqual(self.name(), f"{commit[:7]}-Linux-gcc-12.2.0")

    def test_compilers(self):
        for banner, label in {
            "Debian clang version 14.0.6": "clang-14.0.6",
            "g++-11 (Ubuntu 11.4.0-1~22.04) 11.3.0\nFree Software Foundation": "gcc-11.3.0",
            "\nnvc++ 23.5-0 64-bit target": "other-23.5",
        }.items():
            self.write("bin/other", f"#!/bin/sh\necho '{banner}'", executable=True)
            self.assertEqual(self.name(CXX="other"), f"Linux-{label}")
        name = self.name("-- -DCMAKE_C_COMPILER=other", CXX="c++")
        self.assertEqual(name, "Linux-other-23.5-CMAKE_C_COMPILER=other")

    def test_only_what_differs_is_named_and_in_one_order(self):
        for words, end in {
            "-- --backend cpu --docs --prefix x -DMPI=OFF": "",
            "-- -DZ=1 --no-docs --mpi -DA=/x": "-no-docs-mpi-A=-x-Z=1",
            "-- -DA=/x --mpi --no-docs -DZ=1": "-no-docs-mpi-A=-x-Z=1",
            "--sanitizer leak -- --tools timer --cover": "-coverage-leak-sanitizer-tools=timer",
            "-- -DCMAKE_BUILD_TYPE=Debug": "-Debug",
        }.items():
            self.assertEqual(self.name(words), "Linux-gcc-12.2.0" + end)
        long_names = {self.name(f"-- -DA={'x' * 300}{end}") for end in "ab"}
        self.assertEqual([len(name) for name in long_names], [255, 255])
