"""A CTest tree's settings for memory checkers and sanitizers."""

import shutil

from harness import Case, add_test

LEAKS = """#include <stdlib.h>
void *volatile block;
void vendor(void) { block = malloc(64); block = 0; }
int main(int count, char **words) {
    if (count > 1 && words[1][0] == 'v') vendor();
    if (count > 1 && words[1][0] == 'k') block = malloc(64);
    return 0;
}
"""

# Notes its arguments, and reports as compute-sanitizer does.
NOTING = """#!/bin/sh
echo "$@" >"${0%/*}/arguments"
while [ "$1" != --log-file ]; do shift; done
echo '========= ERROR SUMMARY: 0 errors' >"$2"
"""


class Memcheck(Case):
    def keys(self, **keys):
        self.write("DartConfiguration.tcl", "".join(f"{k}: {v}\n" for k, v in keys.items()))

    def test_valgrind_with_options_suppressions_exclusions_and_commands(self):
        valgrind = self.require(shutil.which("valgrind") or "valgrind")
        self.call("cc", "-gdwarf-4", self.write("leaks.c", LEAKS), "-o", "leaks")
        self.write("known.supp", "{\nvendor\nMemcheck:Leak\nfun:malloc\nfun:vendor\n}\n")
        own = self.write("own", f'#!/bin/sh\n: >used\nexec {valgrind} "$@"\n', executable=True)
        self.keys(
            MemoryCheckType="Valgrind",
            MemoryCheckCommand=own,
            MemoryCheckCommandOptions="-q --errors-for-leak-kinds=all --error-exitcode=1 --xml=yes",
            MemoryCheckSuppressionFile="known.supp",
        )
        self.write(
            "CTestCustom.cmake",
            'set(CTEST_CUSTOM_MEMCHECK_IGNORE legacy)\nset(CTEST_CUSTOM_PRE_TEST "touch plain")\n'
            'set(CTEST_CUSTOM_PRE_MEMCHECK "touch pre")\n'
            'set(CTEST_CUSTOM_POST_MEMCHECK "touch post")',
        )
        self.tree(*(add_test(name, "./leaks", name) for name in ("vendor", "kept", "legacy")))
        run = self.tare("run", "-j2", "--memcheck", "valgrind", code=1)
        self.assertEqual(run.statuses, {"vendor": "pass", "kept": "fail", "legacy": "skip"})
        self.assertEqual(
            run.tests["kept"]["defects"], [{"kind": "Potential Memory Leak", "count": 1}]
        )
        self.assertRegex(run.err, "^[^\n]*MemoryCheckCommandOptions --xml is ignored[^\n]*\n$")
        made = [(self.folder / name).exists() for name in ("used", "pre", "post", "plain")]
        self.assertEqual(made, [True, True, True, False])
        run = self.tare("run", "--strict", code=0)
        self.assertEqual(set(run.statuses.values()), {"pass"})
        (self.folder / "known.supp").unlink()
        self.refuses("run", "--memcheck", "valgrind", saying=r"tcl:4: .*known.supp is missing")

    def test_another_of_valgrinds_tools(self):
        self.require(shutil.which("valgrind") or "valgrind")
        self.keys(MemoryCheckCommandOptions="--tool=helgrind")
        self.tree(add_test("a", "/bin/true", "x"))
        self.tare("run", "--strict", "--memcheck", "valgrind", code=0)

    def test_the_options_of_one_checker_do_not_reach_another(self):
        self.keys(
            MemoryCheckCommand="/usr/bin/valgrind",
            MemoryCheckCommandOptions="--track-origins=yes",
            CudaSanitizerCommand=self.write("checker", NOTING, executable=True),
            CudaSanitizerCommandOptions="--tool initcheck",
        )
        self.tree(add_test("a", "true"))
        self.tare("run", "--strict", "--memcheck", "compute-sanitizer", code=0)
        words = self.read("arguments").split()
        self.assertEqual(words[:2], ["--tool", "initcheck"])
        self.assertEqual({"memcheck", "--track-origins=yes"} & set(words), set())
        self.keys(MemoryCheckType="DrMemory")
        self.refuses("run", "--strict", "--memcheck", "valgrind", saying="MemoryCheckType is ign")

    def test_a_sanitizers_options_go_after_the_tests_own(self):
        known = self.write("known.supp", "")
        self.keys(
            MemoryCheckType="ThreadSanitizer",
            MemoryCheckSanitizerOptions="history_size=7",
            MemoryCheckSuppressionFile=known,
        )
        self.write("CTestCustom.cmake", "set(CTEST_CUSTOM_MEMCHECK_IGNORE b)\n")
        shows = add_test("a", "echo $TSAN_OPTIONS", ENVIRONMENT="TSAN_OPTIONS=history_size=1")
        self.tree(shows, add_test("b", "true"))
        run = self.tare("run", "--sanitizer", "thread", code=0)
        self.assertIn(f'size=1:suppressions="{known}":history_size=7:', run.tests["a"]["output"])
        self.assertEqual(run.statuses["b"], "skip")
        run = self.tare("run", "--sanitizer", "undefined", code=0)
        self.assertNotIn("size=7", run.tests["a"]["output"])
        self.assertEqual(run.statuses["b"], "pass")
