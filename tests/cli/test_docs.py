"""The manual: its commands run, its flags exist, and its links lead somewhere."""

import re
import shlex
import shutil
from urllib.parse import unquote

from harness import ROOT, TARE, Case

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")

# Commands that are never started here. Their flags are still checked.
NOT_RUN = {
    r"^tare bisect ": "needs a history with a fault; test_bisect.py has those",
    r"\btare submit\b|--submit\b|://": "needs a server",
    r"--slurm\b|\b(sbatch|salloc|srun|tools/cluster)\b": "needs a cluster",
    r"^tare run build --gpu-time": "needs tests that use a GPU",
    r"^tare bench .*(--metric benchmarks|--value )": "needs benchmarks; other tests have some",
    r"^VIDEOSTITCH_ASSETS=": "needs stitchEm; test_stitchem.py has stand-ins",
    r"^\./dev |^cmake (-B|--build|--install) build\b": "builds tare, as .ci/run does",
    r"^(sudo|micromamba) ": "installs packages",
}
# Anything else must start with one of these, so that no page can have the tests do something else.
RUN = r"(tare|TARE_OPTIONS='[^']*' tare|\./gvtester\.py) "

# A busy machine may change these, and no test judges speed.
VERDICT_ON_SPEED = r"(?m)^(slower|inconclusive) |took [\d.]+ m?s.*, budget "

# The names that the manual gives to a reader's tests and options.
MORE_CMAKE = """
add_test(NAME solver COMMAND solve 100000)
set_tests_properties(solver PROPERTIES LABELS "fast;perf")
"""
PROJECT = """
tare.options { mpi = { define = "HEAT_MPI" }, backend = { choices = { "cpu", "cuda" } } }
"""
KERNELS = """"Name","Calls","TotalDurationNs","AverageNs","Percentage"
"diffuse",100,5000000,50000,100.0
"""


def commands_of(page):
    """Each line of its sh blocks, and each line of a CI recipe that starts tare."""
    for language, code in FENCE.findall(page.read_text()):
        if language in ("sh", "bash", "shell"):
            lines = (line.strip() for line in code.replace("\\\n", " ").splitlines())
            yield from (line for line in lines if line and not line.startswith("#"))
        elif language == "yaml":
            yield from re.findall(r"(?m)^ *(?:- |run: )?(tare .*)", code)


def prose_of(page):
    return FENCE.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Text(Case):
    def test_links_and_anchors(self):
        broken, linked = [], set()
        for page in PAGES:
            text = re.sub(r"``.*?``|`[^`]*`", "code", prose_of(page))
            for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
                name, _, anchor = unquote(link).partition("#")
                target = (page.parent / name).resolve() if name else page
                linked |= {target} if page == PAGES[0] else set()
                if not target.exists() or (anchor and anchor not in anchors_of(target)):
                    broken.append(f"{page.name}: {link}")
        self.assertEqual(broken, [])
        self.assertEqual(set(PAGES[1:]) - linked, set(), "the README does not list these")

    def test_the_map_has_every_folder_of_the_source(self):
        source = ROOT / "src"
        mapped = re.findall(r"(?m)^ \* {3,}(\w+)/ ", (source / "cli/main.c").read_text())
        self.assertEqual(set(mapped), {path.name for path in source.iterdir()})

    def option_tables(self):
        """By command and flag: whether the next word is its value."""
        script = self.tare("completions", "fish", code=0).out
        tables = {}
        for command, rest in re.findall(r"'__tare_at (\w+)'(.*?) -d ", script):
            for kind, name in re.findall(r" -([lo]) (\S+)", rest):
                flag = ("--" if kind == "l" else "-") + name
                tables.setdefault(command, {})[flag] = bool(re.search(r" -[xr]\b", rest))
        return tables

    def unknown_words(self, line, tables):
        words = shlex.split(line, comments=True)
        starts = [at + 1 for at, word in enumerate(words[:-1]) if word in ("tare", "build/tare")]
        for start in starts:
            command, rest = words[start], iter(words[start + 1 :])
            if command not in tables:
                known = command in ("help", "--help", "--version", "worker") or command.isupper()
                yield from [] if known else [command]
                continue
            for word in rest:
                flag, has_value = word.partition("=")[0], "=" in word
                if word in ("--", "&&", "|", ";"):
                    break
                if flag in tables[command]:
                    if tables[command][flag] and not has_value:
                        next(rest, None)
                elif re.match(r"--?\w", word) and not re.match(r"-j\d|-D\w", word):
                    yield word

    def test_every_flag_is_in_the_tables_of_options(self):
        tables = self.option_tables()
        slips = "tare run -R -x --slrum=1 -- --mine && tare submit --coverage && tare rnu"
        self.assertEqual(
            list(self.unknown_words(slips, tables)), ["--slrum=1", "--coverage", "rnu"]
        )
        unknown = []
        for page in PAGES:
            quoted = re.findall(r"`(tare [a-z][^`]*)`", prose_of(page))
            for line in *commands_of(page), *quoted:
                unknown += [(page.name, line, word) for word in self.unknown_words(line, tables)]
        self.assertEqual(unknown, [])

    def test_dev_has_the_commands_that_are_named(self):
        usage = self.call(ROOT / "dev", "help").stdout
        named = {name for page in PAGES for name in re.findall(r"/dev ([a-z]+)", page.read_text())}
        self.assertLessEqual(named - {"help"}, set(re.findall(r"(?m)^  ([a-z]+) ", usage)))


class Commands(Case):
    """In a reader's project, put together from the bundled examples."""

    def make_suites(self):
        examples = self.folder / "examples"
        shutil.copytree(
            ROOT / "examples", examples, ignore=shutil.ignore_patterns("build", ".tare")
        )
        shutil.copytree(examples / "heat", self.folder, dirs_exist_ok=True)
        shutil.copytree(examples / "scenarios", self.folder / "features")
        shutil.copy(ROOT / "tools/gvtester.py", self.folder)
        self.write("CMakeLists.txt", self.read("CMakeLists.txt") + MORE_CMAKE)
        self.write("tare.lua", PROJECT)
        self.write("testsuite/empty/kernel.cl", "//pass\n//--local_size=1\n")
        self.write("kernels.csv", KERNELS)
        for name in "verify", "verify-old", "old", "new":
            self.write(name, "#!/bin/sh\n", executable=True)
        for name in "verifier.py", "GPUVerify.py":
            self.write(name, "")
        self.write("bin/gdb", '#!/bin/sh\nshift\nexec "$@"\n', executable=True)
        (self.folder / "bin/tare").symlink_to(TARE.resolve())

    def make_builds(self):
        self.commit(".")
        for name in "main", "origin/main", "v1.2":
            self.call("git", "branch", name)
        for name in "build", "build-old", "build-new":
            self.call("cmake", "-B", name)
            self.call("cmake", "--build", name)
        self.tree(f'subdirs("{self.folder}/build")\n', at="build-asan")
        self.call("cc", "examples/opencl/heat.c", "-o", "bin/rod", "-lOpenCL")
        self.write("solver", "#!/bin/sh\nexec rod 3\n", executable=True)

    def make_runs(self):
        self.call("python3", "gvtester.py", "testsuite", "-w", "testsuite/baseline.pickle")
        self.call("tare", "run", "build", "--json", "main.json")
        for part in 1, 2:
            self.call("tare", "run", "build", f"--shard={part}/2", f"--json=shard{part}.json")

    def test_they_succeed(self):
        self.env["PATH"] = f"{self.folder}/bin:{self.env['PATH']}"
        self.env.update(HOME=str(self.folder), TARE=str(TARE.resolve()), CMAKE_GENERATOR="Ninja")
        self.env.update(GITHUB_BASE_REF="main", CI_NODE_INDEX="1", CI_NODE_TOTAL="1")
        self.env.update(CUDA_VISIBLE_DEVICES="0")
        self.make_suites()
        self.make_builds()
        self.make_runs()
        lines = [(page.name, line) for page in PAGES for line in commands_of(page)]
        lines = [entry for entry in lines if not any(re.search(no, entry[1]) for no in NOT_RUN)]
        self.assertGreater(len(lines), 30)
        for page, line in lines:
            with self.subTest(f"{page}: {line}"):
                self.assertRegex(line, f"^{RUN}", "add it to RUN or NOT_RUN")
                line = line.replace("/tmp/", f"{self.folder}/")
                done = self.call("sh", "-ec", line, check=False, input=b"")
                if not (done.returncode in (1, 125) and re.search(VERDICT_ON_SPEED, done.stdout)):
                    self.assertEqual(done.returncode, 0, done.stdout[-3000:])
