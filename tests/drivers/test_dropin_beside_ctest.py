"""`tare ctest` beside the real ctest 4.4, on random trees with random command lines.

TARE_TEST_TREES=N tries more trees, and TARE_TEST_FIRST_TREE=N starts at another seed.
"""

import json
import os
import random
import re
import shutil
import subprocess
import tempfile

from harness import PATIENCE, TARE, Case, add_test

FIRST = int(os.environ.get("TARE_TEST_FIRST_TREE", "0"))
TREES = int(os.environ.get("TARE_TEST_TREES", "25"))
LINES = 6

LABELS = ["gpu", "mpi", "slow", "gpu-large"]
FIXTURES = ["db", "mesh", "mesh-fine"]
SCRIPTS = ["true"] * 5 + ["echo ok", "echo ok; echo nan", "echo nan; exit 1", "exit 77", "exit 2"]
SCRIPTS += ["kill -SEGV $$", "kill -ABRT $$", "kill -USR1 $$", "printf 'no end'; exit 1"]
SCRIPTS += ['test -z "$0" -o "$0" = sh', "echo '<CTestLabel>late</CTestLabel>'"]
SCRIPTS += ['! mkdir "$ONCE/$TEST" 2>/dev/null', 'mkdir "$ONCE/$TEST" 2>/dev/null']
PATTERNS = ["a", "^unit", "1$", "solve|io", "[02468]$", "t.*2", "nothing", ""]


def random_test(chance, name, earlier):
    """Only later tests wait for earlier ones, and so there is no cycle."""
    choices = {
        "LABELS": (0.5, ";".join(chance.sample(LABELS, chance.randint(1, 2)))),
        "WILL_FAIL": (0.1, "ON"),
        "DISABLED": (0.1, "ON"),
        "SKIP_RETURN_CODE": (0.3, "77"),
        "PASS_REGULAR_EXPRESSION": (0.1, "ok"),
        "FAIL_REGULAR_EXPRESSION": (0.15, "nan"),
        "SKIP_REGULAR_EXPRESSION": (0.05, "ok"),
        "PROCESSORS": (0.1, "2"),
        "RUN_SERIAL": (0.05, "ON"),
        "RESOURCE_LOCK": (0.1, "disk"),
        "COST": (0.1, str(chance.randint(1, 3))),
        "TIMEOUT": (0.1, "900"),
        "ENVIRONMENT": (0.1, "A=1;B=two words"),
        "REQUIRED_FILES": (0.03, "absent"),
        "FIXTURES_REQUIRED": (0.3, chance.choice(FIXTURES)),
        "DEPENDS": (0.15 if earlier else 0, chance.choice(earlier or [""])),
    }
    properties = {key: value for key, (odds, value) in choices.items() if chance.random() < odds}
    if chance.random() < 0.04:
        return add_test(name, "no-such-program", "x", **properties)
    if chance.random() < 0.02:
        return add_test(name, "exec sleep 600", **{**properties, "TIMEOUT": "0.02"})
    return add_test(name, chance.choice(SCRIPTS).replace("$TEST", name), **properties)


def random_tree(chance):
    names, tests = [], []
    for number in range(chance.choice([1, 4, 8, 12])):
        name = f"{chance.choice(['unit.a', 'solve', 'io test', 'x' * 33])}{number}"
        tests.append(random_test(chance, name, names))
        names.append(name)
    for fixture in FIXTURES:
        for role in "SETUP", "CLEANUP":
            if chance.random() < 0.7:
                names.append(f"{role.lower()}-{fixture}")
                script = chance.choice(["true", "true", "true", "exit 1"])
                tests.append(add_test(names[-1], script, **{f"FIXTURES_{role}": fixture}))
    chance.shuffle(tests)
    return names, tests


def random_line(chance):
    numbers = ",".join(
        chance.choice(["", "1", "2", "3", "5", "9"]) for _ in range(chance.randint(1, 5))
    )
    repeat = (
        f"{chance.choice(['until-fail', 'until-pass', 'after-timeout'])}:{chance.randint(1, 3)}"
    )
    groups = [
        (0.3, [["-R", chance.choice(PATTERNS)], [f"--tests-regex={chance.choice(PATTERNS[:-1])}"]]),
        (0.25, [["-E", chance.choice(PATTERNS)], ["--exclude-regex", "setup"]]),
        (0.15, [["-L", "gpu"], ["-L", "gpu", "-L", "mpi|slow"], ["--label-regex", "^gpu$"]]),
        (0.15, [["-LE", "slow"], ["-LE", "gpu", "-LE", "mpi"]]),
        (0.3, [["-I", numbers], ["-I", "numbers"]]),
        (0.1, [["-U", "ON"]]),
        (0.2, [["-FA", "mesh"], ["-FS", "db"], ["-FC", "."], ["-FS", "mesh$", "-FC", "db"]]),
        (0.1, [["--tests-from-file", "names"], ["--exclude-from-file", "names"]]),
        (0.15, [["--repeat", repeat], ["--repeat-until-fail", "2"]]),
        (0.2, [["--no-tests=error"], ["--no-tests=ignore"]]),
        (0.3, [["--output-on-failure"]]),
        (
            0.2,
            [["--no-label-summary"], ["--max-width", "12"], ["--timeout", "800"], ["-Q"], ["-F"]],
        ),
        (0.4, [["-j3"], ["-j", "2"], ["--parallel"], ["--schedule-random"]]),
        (0.35, [["-N"], ["--show-only=json-v1"], ["--show-only=json-v1"], ["--print-labels"]]),
    ]
    chosen = [chance.choice(spellings) for odds, spellings in groups if chance.random() < odds]
    chance.shuffle(chosen)
    words = sum(chosen, [])
    # ctest would list the random costs by which it orders the tests.
    if {"--schedule-random", "--show-only=json-v1"} <= set(words):
        words.remove("--schedule-random")
    # tare goes on to clean up, so there must be no clean-ups, and the order must be known.
    if chance.random() < 0.2 and not {"-FA", "-U", "--schedule-random"} & set(words):
        words += ["--stop-on-failure", "-j1", "-E", "cleanup", "-FC", "."]
    return words + (["--", "extra"] if chance.random() < 0.1 else [])


def with_backtraces_spelled_out(document):
    graph = document.pop("backtraceGraph")

    def spell(index):
        node = graph["nodes"][index]
        place = [graph["files"][node["file"]], node.get("line")]
        place.append(graph["commands"][node["command"]] if "command" in node else None)
        return [place] + (spell(node["parent"]) if "parent" in node else [])

    for test in document["tests"]:
        test["backtrace"] = spell(test["backtrace"]) if "backtrace" in test else None
    return document


def comparable(output, words):
    """Without times. The order of the tests counts only if they run one at a time, as declared."""
    if "--show-only=json-v1" in words:
        return with_backtraces_spelled_out(json.loads(output))
    output = re.sub(r" *\d+\.\d\d sec", " T sec", output)
    # tare names one of the setups that failed, and keeps a test's tags in its output.
    output = re.sub(r"(?m)^(Failed test dependencies:).*$|^<CTestLabel>.*\n", r"\1", output)
    # ctest explains a missing program on standard output too.
    output = re.sub(
        r"(?m)^Could not find executable.*\nLooked in.*\n(.*no-such-program\n)*", "", output
    )
    body, summary = re.fullmatch(r"(?s)(.*?)(\n\d+% tests passed.*)?", output).groups("")
    if not {"-j3", "-j", "--parallel", "--schedule-random"} & set(words):
        return body.splitlines(), summary
    return sorted(re.sub(r"(?m)^ *\d+/(?=\d+ Test)", "", body).splitlines()), summary


class BesideCtest(Case):
    def outcome(self, program, tree, words):
        shutil.rmtree(tree / "Testing", ignore_errors=True)
        self.env["ONCE"] = tempfile.mkdtemp(dir=self.folder)
        done = subprocess.run(
            [*program, *words],
            cwd=tree,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        # -E changes the numbers, by which ctest then chooses other tests.
        is_comparable = "FAILED" in done.stdout and not {"-E", "--exclude-regex"} & set(words)
        again = is_comparable and self.call(*program, "-N", "--rerun-failed", cwd=tree).stdout
        found_none = "No tests were found" in done.stderr
        return (
            done.returncode,
            comparable(done.stdout, words),
            found_none,
            comparable(again or "", []),
        )

    def test_random_trees_and_command_lines(self):
        real = self.conda("cmake=4.4") / "bin/ctest"
        codes = set()
        for seed in range(FIRST, FIRST + TREES):
            chance = random.Random(seed)
            names, tests = random_tree(chance)
            below = chance.randint(0, len(tests) // 2)
            self.tree(*tests[:below], at=f"{seed}/sub")
            tree = self.tree(*tests[below:], 'subdirs("sub")\n', at=str(seed))
            listed = chance.sample(names, len(names) // 2) + ["unknown"]
            self.write(f"{seed}/names", "\n".join(listed) + "\n")
            self.write(f"{seed}/numbers", "2,,2,1\n")
            for _ in range(LINES):
                words = random_line(chance)
                with self.subTest(seed=seed, words=words):
                    expected = self.outcome([real], tree, words)
                    self.assertEqual(self.outcome([TARE, "ctest"], tree, words), expected)
                    codes.add(expected[0])
        self.assertEqual(codes, {0, 8})
