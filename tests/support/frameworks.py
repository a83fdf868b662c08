"""The programs of frameworks/, each built once below build/ and shared by all tests."""

import fcntl
from collections import defaultdict
from pathlib import Path

from harness import ROOT, Case, add_test

NEEDS = {
    "googletest": "/usr/include/gtest/gtest.h",
    "catch2-2": "/usr/include/catch2/catch.hpp",
    "doctest": "/usr/include/doctest/doctest.h",
}


def case(number):
    return f"All/Many.Case/{number}"


def by_number(tests, key="status"):
    return {int(name.replace("/", " ").split()[-1]): test.get(key) for name, test in tests.items()}


class FrameworkCase(Case):
    def built(self, framework="googletest"):
        """The CTest tree of the framework's program, which is `cases` there."""
        words = [f"-DFRAMEWORK={framework}"]
        if framework in NEEDS:
            self.require(NEEDS[framework])
        else:
            words.append(f"-DCATCH3={self.conda('catch2=3')}")
        tree = ROOT / "build/frameworks" / framework
        tree.mkdir(parents=True, exist_ok=True)
        with open(tree / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (tree / "build.ninja").exists():
                self.call(
                    "cmake", "-GNinja", "-S", Path(__file__).with_suffix(""), "-B", tree, *words
                )
            self.call("ninja", "-C", tree)
        self.env["STARTS"] = str(self.folder / "starts")
        self.env["GATE"] = str(self.folder / "gate")
        return tree

    def declare(self, numbers, before=(), prefix="", **properties):
        """The CMake code for some of GoogleTest's cases."""
        program = str(self.built() / "cases")
        return "".join(
            add_test(prefix + case(n), *before, program, f"--gtest_filter={case(n)}", **properties)
            for n in numbers
        )

    def processes(self):
        """The cases that each process has run since the last call."""
        path, cases = self.folder / "starts", defaultdict(list)
        for line in path.read_text().splitlines() if path.exists() else []:
            cases[line.split()[0]].append(int(line.split()[1]))
        path.unlink(missing_ok=True)
        return list(cases.values())

    def batch(self, tree, acts, *words, env=None, **options):
        env = {"ACTS": acts, **(env or {})}
        return self.tare("run", tree, "-j2", "--batch", *words, env=env, **options)

    def same_as_alone(self, tree, acts, *words, env=None, flags=()):
        """Returns the run with batches, which also has `flags`."""
        alone = self.tare("run", tree, "-j2", *words, env={"ACTS": acts, **(env or {})})
        self.processes()
        run = self.batch(tree, acts, *words, *flags, env=env)
        self.assertEqual((run.statuses, run.code), (alone.statuses, alone.code), acts + run.err)
        self.assertTrue(run.statuses, run.err)
        return run

    def batched(self, run):
        return [name for name, test in run.tests.items() if test.get("batched")]
