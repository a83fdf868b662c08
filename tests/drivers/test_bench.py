"""`tare bench`. The metric is a printed value or memory, so that no test judges speed."""

import json
import signal
import statistics
import sys
import xml.etree.ElementTree as ElementTree

from harness import TARE, Case, add_test

COST = "--metric", "cost:lower"


def prints(value, name="cost"):
    tag = "CTestMeasurement"
    return f'echo "<{tag} name=\\"{name}\\" type=\\"numeric/double\\">{value}</{tag}>"'


def counts(name):
    """Shell code that logs a run in the folder above, and sets $n to this side's count of them."""
    return f"echo $(basename $PWD) {name} >> ../trace; echo >> {name}.n; n=$(wc -l < {name}.n); "


def costs(name, value, before="", **properties):
    return add_test(name, counts(name) + before + prints(value), **properties)


class Bench(Case):
    def sides(self, old, new):
        self.tree(*old, at="old")
        self.tree(*new, at="new")

    def bench(self, *words, code, **options):
        run = self.tare("bench", *words, code=code, report=True, **options)
        run.found = {row["id"]: row for row in (run.report or {}).get("comparisons", [])}
        run.said = run.out + run.err
        run.verdicts = {name: row["verdict"] for name, row in run.found.items()}
        return run

    def compare(self, *words, code, **options):
        return self.bench("old", "new", *COST, *words, code=code, **options)

    def trace(self):
        return self.read("trace").splitlines()


class Verdicts(Bench):
    def test_each_verdict_with_its_ratio_and_interval(self):
        self.sides(
            [costs(name, 100) for name in ("same", "faster", "unsure", "bad", "worst")],
            [
                costs("same", "$((99 + n % 3))"),
                costs("faster", 80),
                costs("unsure", "$((90 + n % 2 * 30))"),
                costs("bad", "$((110 + n % 5))"),
                costs("worst", 200),
            ],
        )
        run = self.compare("--max-pairs", "30", code=1)
        expected = dict(worst="slower", bad="slower", unsure="inconclusive", faster="faster")
        self.assertEqual(run.verdicts, dict(expected, same="same"))
        for row in run.found.values():
            ratios = [new / old for old, new in zip(row["old_samples"], row["new_samples"])]
            self.assertEqual(len(ratios), row["pairs"])
            self.assertAlmostEqual(row["ratio"], statistics.median(ratios))
            self.assertTrue(row["low"] <= row["ratio"] <= row["high"], row)
            self.assertEqual(row["low"] > 1.05, row["verdict"] == "slower")
            self.assertEqual(row["pairs"] == 30, row["verdict"] == "inconclusive")
            self.assertEqual(self.trace().count(f"new {row['id']}"), 1 + row["pairs"])
        table = run.out[run.out.index("VERDICT") :]
        places = [table.index(f" {name}: cost") for name in (*expected, "same")]
        self.assertEqual(places, sorted(places))
        self.assertRegex(table, r"slower +\+100% .*\| +>  +100 +200 ")
        self.assertRegex(table, r"unsure: cost\n +more pairs will hardly .* --threshold 20%")

    def test_pairs_come_in_both_orders(self):
        self.sides([costs("a", 100)], [costs("a", "$((90 + n % 2 * 30))")])
        self.compare("--max-pairs", "40", code=0)
        trace = self.trace()
        pairs = set(zip(trace[2::2], trace[3::2]))
        self.assertEqual(pairs, {("old a", "new a"), ("new a", "old a")})

    def test_direction_threshold_and_zero(self):
        self.sides([costs("a", 100), costs("z", 0)], [costs("a", 80), costs("z", 0)])
        run = self.bench("old", "new", "--metric", "cost:higher", code=1)
        self.assertEqual(run.verdicts, {"a": "slower", "z": "same"})
        self.assertEqual(run.found["a"]["ratio"], 0.8)
        for threshold in "30%", "30", "0.3":
            run = self.compare("--threshold", threshold, code=0)
            self.assertEqual(run.verdicts["a"], "same")
            self.assertEqual("is taken as 30%" in run.err, threshold == "0.3")

    def test_inconclusive_has_an_exit_code_and_advice(self):
        self.sides([costs("a", 100)], [costs("a", 200)])
        run = self.compare("--max-pairs", "3", code=0)
        self.assertRegex(run.out, r"too few for anything(.|\n)*settle it: --max-pairs \d+")
        self.assertNotIn("low", run.found["a"])
        self.compare("--max-pairs", str(run.found["a"]["pairs_needed"]), code=1)
        self.compare("--max-pairs", "3", "--inconclusive-exit", "125", code=125)
        self.tare("show", code=125)
        self.compare("--inconclusive-exit", "125", code=1)

    def test_what_may_be_faster_is_said_not_to_be_slower(self):
        self.sides([costs("a", 100)], [costs("a", "$((90 + n % 2 * 10))")])
        self.assertIn("it is not slower", self.compare("--max-pairs", "20", code=0).out)

    def test_out_of_time_each_test_still_runs(self):
        self.sides([costs("a", 1), costs("b", 1)], [costs("a", 2), add_test("b", "exit 3")])
        run = self.compare("--max-time", "0.000001", code=1)
        self.assertEqual((run.found["a"]["pairs"], run.statuses["b"]), (1, "fail"))
        self.assertIn("raise --max-time", run.out)

    def test_time_that_is_left_goes_to_a_test_that_was_cut_short(self):
        # The first test's share is a four-hundredth of the time, and its warm-up outlasts that.
        rest = [add_test(f"idle{i}", "true", DISABLED="ON", DEPENDS="a") for i in range(399)]
        tests = [
            add_test("up", counts("up"), FIXTURES_SETUP="f"),
            costs("a", 100, "[ $n -gt 1 ] || sleep 0.2; ", FIXTURES_REQUIRED="f"),
            add_test("down", counts("down"), FIXTURES_CLEANUP="f"),
        ]
        self.sides(tests + rest, tests + rest)
        self.assertEqual(self.compare("--max-time", "100", code=0).verdicts, {"a": "same"})
        fixtures = [line for line in self.trace() if not line.endswith(" a")]
        self.assertEqual(fixtures, 2 * ["old up", "new up", "old down", "new down"])

    def test_commands_and_the_usual_metrics(self):
        old, new = (f"dd if=/dev/zero of=/dev/null count=1 bs={size}M" for size in (8, 24))
        run = self.bench("--commands", old, new, "--max-pairs", "12", code=1)
        rows = {row["metric"]: row for row in run.report["comparisons"]}
        self.assertEqual(list(rows), ["seconds", "peak_memory"])
        self.assertEqual(rows["peak_memory"]["verdict"], "slower")
        run = self.bench("--commands", old, old, "--metric", "cpu", "--max-pairs", "1", code=0)
        self.assertEqual(run.found["command"]["metric"], "cpu_seconds")


class Failures(Bench):
    def test_a_crash_in_new_at_any_run_is_never_faster(self):
        crash = "[ $n != 5 ] || { echo boom; kill -SEGV $$; }; "
        self.sides([costs("a", 100), costs("b", 1)], [costs("a", 1, crash), costs("b", 1)])
        run = self.compare(code=1)
        self.assertEqual(run.verdicts, {"b": "same"})
        self.assertRegex(run.tests["a"]["reason"], "in run 5 of NEW: .*SIGSEGV")
        self.assertIn("boom", run.out)

    def test_what_is_not_compared_is_listed(self):
        shared = [costs("a", 1), costs("off", 1, DISABLED="ON")]
        self.sides(
            shared + [costs("mended", 1, "[ $n != 3 ] || exit 4; "), costs("gone", 1)],
            shared + [costs("mended", 9), costs("added", 1)],
        )
        run = self.compare(code=0)
        self.assertEqual(run.verdicts, {"a": "same"})
        listed = run.out[run.out.index("Not compared") :]
        for line in "added: only in NEW", "gone: only in OLD", "mended: it fails in OLD", "off: ":
            self.assertIn(line, listed)
        self.assertEqual(run.report["run"]["bench"]["only_old"], ["gone"])
        self.assertEqual([self.trace().count(name) for name in ("new added", "old gone")], [1, 0])

    def test_a_proved_loss_outlasts_a_later_failure_of_old_or_skip_of_new(self):
        steady, unsure = prints(100, "other") + "; ", prints("$((90 + n % 2 * 30))", "other") + "; "
        ends = "[ $n != 18 ] || exit 7; "
        self.sides(
            [costs("a", 1, ends + steady), costs("b", 1, steady), costs("c", 1, steady)],
            [
                costs("a", 2, unsure),
                costs("b", 2, ends + unsure, SKIP_RETURN_CODE="7"),
                costs("c", 1, steady),
            ],
        )
        run = self.compare("--metric", "other:lower", code=1)
        self.assertRegex(run.tests["a"]["reason"], "^slower: cost .*; then it fails in OLD")
        self.assertRegex(run.tests["b"]["reason"], "^slower: cost .*; then NEW skips it")

    def test_a_build_that_stops_passing_does_not_hide_a_likely_loss(self):
        ends = "[ $n != 6 ] || exit 7; "
        self.sides(
            [costs("a", 1, ends), costs("b", 1), costs("c", 1, ends), costs("d", 1)],
            [
                costs("a", 2),
                costs("b", 2, ends, SKIP_RETURN_CODE="7"),
                costs("c", 1),
                costs("d", 1),
            ],
        )
        run = self.compare(code=2)
        self.assertRegex(run.said, "a: it looked slower, .*: it fails in OLD")
        self.assertRegex(run.said, "b: it looked slower, .*: NEW skips it")
        self.assertNotIn("c: it looked slower", run.said)

    def test_an_expected_failure_is_compared_only_with_another(self):
        def fails(name, value):
            return add_test(name, prints(value) + "; exit 1", WILL_FAIL="ON")

        self.sides(
            [costs("broke", 9), fails("mended", 1), fails("both", 1)],
            [fails("broke", 1), costs("mended", 9), fails("both", 1)],
        )
        run = self.compare(code=0)
        self.assertEqual(run.verdicts, {"both": "same"})
        self.assertIn("broke: only NEW is expected to fail", run.out)
        self.assertIn("mended: only OLD is expected to fail", run.out)

    def test_a_copied_tree_is_not_compared_with_its_original(self):
        new = self.folder / "new"
        header = f"# Build directory: {new}\n"
        self.tree(header, costs("a", 1), at="new")
        for test in (
            add_test("a", f"{new}/solve", "mesh"),
            add_test("a", f"cd '{new}' && ./solve"),
            add_test("a", "./solve", WORKING_DIRECTORY=str(new)),
            add_test("a", "./solve", ENVIRONMENT=f"LD_LIBRARY_PATH={new}/lib"),
        ):
            self.tree(header, test, at="old")
            self.refuses("bench", "old", "new", saying="OLD: old was copied or moved from .*new")
        self.refuses("bench", "new", "old", saying="NEW: old was copied or moved")
        self.tree(header, costs("a", 1, f": {new}-old/solve; "), at="old")
        self.assertEqual(self.compare(code=0).err.count("may still load the libraries"), 1)

    def test_new_fails_the_bench_even_with_nothing_to_compare_it_to(self):
        hangs = add_test("hangs", "sleep 100", TIMEOUT="0.1")
        self.sides(
            [add_test("both", "false"), add_test("hangs", "true")],
            [add_test("both", "false"), add_test("added", "false"), hangs],
        )
        run = self.compare(code=1)
        self.assertEqual(run.statuses, {"both": "fail", "added": "fail", "hangs": "timeout"})
        self.assertIn("in OLD too", run.tests["both"]["reason"])

    def test_a_value_that_goes_missing_fails(self):
        self.sides(
            [costs(name, 1) for name in "abc"],
            [add_test("a", "true"), costs("b", 1, "[ $n != 4 ] || exit 0; "), costs("c", "nan")],
        )
        run = self.compare(code=1)
        self.assertEqual(set(run.statuses.values()), {"fail"})
        self.assertIn('no measurement "cost"', run.tests["b"]["reason"])

    def test_no_comparison_is_never_green(self):
        self.sides([add_test("a", "false"), costs("b", 1)], [costs("a", 1), costs("c", 1)])
        self.assertIn("nothing was compared", self.compare(code=2).err)
        self.tare("show", code=2)
        self.sides([costs("a", 1)], [costs("a", 1)])
        self.assertIn('"cots"', self.compare("--metric", "cots:lower", code=2).err)

    def test_bad_command_lines(self):
        self.sides([costs("a", 1)], [costs("a", 1)])
        for words, saying in [
            ("old", "give two suites"),
            ("old nowhere", "NEW: cannot read the suite nowhere"),
            ("old new -R b", "OLD: no test"),
            ("old new --metric memroy", "did you mean memory"),
            ("old new --metric cost", "NAME:higher"),
            ("old new --metric a:lower,a:higher", "both directions"),
            ("old new --threshold -1%", "--threshold: "),
            ("old new --max-pairs 0", "from 1 to 10000"),
            ("old new --inconclusive-exit 256", "from 0 to 255"),
            ("old new -j2", "unknown option"),
            ("old new --preset x", "only --against"),
            ("old new --markdown - --json -", "both go to"),
            ("--base-tool cc", "--tool"),
            ("--commands true true true", "two command lines"),
            ("--against HEAD", "git checkout"),
        ]:
            self.refuses("bench", *words.split(), saying=saying)
        self.refuses("bench", "--commands", "true", "true && false", saying="NEW: .*`&&`.*no shell")
        self.refuses("bench", "--commands", "true >log", "true", saying="OLD: .*`>log`.*no shell")
        self.refuses("bench", "old", "new", "--wrap", "true &&", saying="--wrap: .*`&&`.*no shell")
        self.assertEqual(self.logs(), [])


class Suites(Bench):
    def with_fixture(self, value, setup="true", before=""):
        return [
            add_test("down", counts("down") + "rm -f ready", FIXTURES_CLEANUP="f"),
            costs("a", "$V", before + "[ -e ready ] && ", FIXTURES_REQUIRED="f", ENVIRONMENT=value),
            add_test("up", counts("up") + f"touch ready; {setup}", FIXTURES_SETUP="f"),
            costs("other", 1),
        ]

    def test_each_side_has_its_own_fixtures_hooks_and_environment(self):
        self.sides(self.with_fixture("V=1"), self.with_fixture("V=2"))
        for side in "old", "new":
            for hook in "PRE", "POST":
                self.write(f"{side}/{hook}", f"#!/bin/sh\n{counts(hook)}", executable=True)
            custom = "set(CTEST_CUSTOM_PRE_TEST ./PRE)\nset(CTEST_CUSTOM_POST_TEST ./POST)\n"
            self.write(f"{side}/CTestCustom.cmake", custom)
        self.assertEqual(self.compare("-R", "^a$", code=1).verdicts, {"a": "slower"})
        trace = self.trace()
        self.assertEqual(trace[:4], ["old PRE", "new PRE", "old up", "new up"])
        self.assertEqual(trace[-4:], ["old down", "new down", "old POST", "new POST"])
        self.assertEqual(set(trace[4:-4]), {"old a", "new a"})

    def test_a_fixture_that_fails_on_one_side(self):
        self.sides(self.with_fixture("V=1", "false"), self.with_fixture("V=2"))
        run = self.compare(code=0)
        self.assertIn("it needs up", run.tests["a"]["reason"])
        self.assertEqual([self.trace().count(name) for name in ("old a", "new a")], [0, 1])
        run = self.bench("new", "old", *COST, code=1)
        self.assertEqual((run.statuses["up"], run.statuses["a"]), ("fail", "error"))

    def test_a_fixture_that_only_old_has(self):
        self.sides(self.with_fixture("V=1"), [costs("a", 1)])
        self.assertEqual(self.compare(code=0).verdicts, {"a": "same"})
        self.assertFalse((self.folder / "old/ready").exists())

    def test_an_interrupt_cleans_up_both_sides_and_reports(self):
        stall = "[ $n != 4 ] || { echo $$ > ../pid; exec sleep 100; }; "
        self.sides(self.with_fixture("V=1"), self.with_fixture("V=1", before=stall))
        process = self.start("bench", "old", "new", *COST, "--markdown", "m.md", report=True)
        self.pid_in("pid")
        process.send_signal(signal.SIGINT)
        run = self.finish(process, 130)
        self.assertEqual(self.trace()[-2:], ["old down", "new down"])
        self.assertEqual((run.statuses["a"], run.report["run"]["complete"]), ("not_run", False))
        self.assertEqual(run.report["comparisons"][0]["pairs"], 2)
        self.assertIn("INCOMPLETE", self.read("m.md"))

    def test_resources(self):
        test = costs("a", "$CTEST_RESOURCE_GROUP_COUNT", RESOURCE_GROUPS="gpus:1")
        self.sides([test], [test])
        spec = {"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}]}]}
        self.write("spec.json", json.dumps(spec))
        run = self.compare("--resource-spec-file", "spec.json", code=0)
        self.assertEqual(run.verdicts, {"a": "same"})

    def test_two_tools_on_one_header_suite(self):
        self.write("suite/a/kernel.cl", "//pass\n//\n")
        for name, value in ("slow", 2), ("quick", 1):
            self.write(name, f"#!/bin/sh\n{prints(value)}\n", executable=True)
        run = self.bench("suite", "--base-tool", "./slow", "--tool", "./quick", *COST, code=0)
        self.assertEqual(run.verdicts, {"a/kernel.cl": "faster"})

    def test_a_project_file_with_two_build_folders(self):
        self.write(
            "tare.lua",
            'tare.test { name = "mesh", command = { "touch", "mesh" } }\n'
            'tare.test { name = "solve", command = { "./solve" }, depends = { "mesh" } }\n',
        )
        for side, value in ("old", 1), ("new", 2):
            self.write(f"{side}/solve", f"#!/bin/sh\ncat mesh && {prints(value)}", executable=True)
        folders = "--base-build-dir", "old", "--build-dir", "new"
        run = self.bench(*folders, "-R", "solve", *COST, code=1)
        self.assertEqual(run.verdicts, {"solve": "slower"})

    def test_each_sides_scenarios_run_its_own_build(self):
        for side, value in ("old", 1), ("new", 2):
            self.write(f"{side}/solve", f"#!/bin/sh\n{prints(value)}", executable=True)
        folders = "--base-build-dir", "old", "--build-dir", "new"
        path = "env = { PATH = { prepend = tare.ci.build_dir } }"
        self.write("tare.lua", f'tare.suite {{ "f", {path} }}')
        self.write("f/a.feature", "Feature: F\nScenario: S\nWhen I run `solve`\n")
        self.assertEqual(self.bench(*folders, *COST, code=1).verdicts, {"a.feature::S": "slower"})
        self.write("other/CMakeCache.txt", f"CMAKE_HOME_DIRECTORY:INTERNAL={self.folder}\n")
        self.write("other/solve", "#!/bin/sh\n", executable=True)
        for folder in "old", "new", "other":
            step = f"When I run `env ../{folder}/solve`"
            self.write("f/a.feature", f"Feature: F\nScenario: S\n{step}\n")
            self.refuses("bench", *folders, saying=f"{folder}/solve, and this side's is")
        self.write("f/a.feature", "Feature: F\nScenario: S\nWhen I run `helper solve`\n")
        self.write("other/helper", '#!/bin/sh\nexec "$@"\n', executable=True)
        for first, code in ("tare.ci.build_dir", 1), ('"../new"', 2):
            path = f'env = {{ PATH = {{ prepend = {{ {first}, "../other" }} }} }}'
            self.write("tare.lua", f'tare.suite {{ "f", {path} }}')
            self.bench(*folders, *COST, code=code)

    def test_feature_files(self):
        feature = "Feature: F\nScenario: S\nWhen I run `sh print` 2 times\n"
        for side, value in ("old", 1), ("new", 2):
            self.write(f"{side}/a.feature", feature)
            self.write(f"{side}/print", prints(value))
        self.assertEqual(self.compare(code=1).verdicts, {"a.feature::S": "slower"})


class Gpu(Bench):
    # It reports the table that the program leaves.
    NVPROF = """#!/bin/sh
        while [ "$1" != --log-file ]; do shift; done
        log=$(echo "$2" | sed "s/%p/$$/"); shift 2; "$@" && mv table "$log"
        """

    def profiled(self, old, new, metric, code):
        self.write("bin/nvprof", self.NVPROF, executable=True)
        head = '==1== Profiling result:\n"Time(%)","Time","Calls","Name"\n%,ms,,\n'
        for side, kernels in ("old", old), ("new", new):
            total = sum(kernels.values())
            rows = [f'{100 * ms / total:f},{ms},1,"{name}"\n' for name, ms in kernels.items()]
            self.write(side, head + "".join(rows))
        path = {"PATH": f"{self.folder}/bin:{self.env['PATH']}"}
        words = "--profiler", "nvprof", "--metric", metric, "--markdown", "m.md"
        commands = "cp old table", "cp new table"
        return self.bench("--commands", *commands, *words, code=code, env=path)

    def test_the_kernels_that_account_for_a_change_are_named(self):
        old = dict(relax=10, steady=50, better=5, slightly=10)
        new = dict(relax=30, steady=50, better=4, slightly=10.1, added=8)
        run = self.profiled(old, new, "gpu,kernels", 1)
        rows = {row["metric"]: row for row in run.report["comparisons"]}
        self.assertEqual(
            {metric.removeprefix("kernel:"): row["verdict"] for metric, row in rows.items()},
            dict(
                gpu_seconds="slower",
                relax="slower",
                steady="same",
                better="faster",
                slightly="same",
            ),
        )
        self.assertEqual(
            rows["gpu_seconds"]["kernels"],
            [dict(name="relax", old=0.01, new=0.03), dict(name="added", old=0, new=0.008)],
        )
        # The kernels divide one comparison's share of the risk.
        self.assertGreater(rows["kernel:relax"]["pairs"], rows["gpu_seconds"]["pairs"])
        self.assertIn("GPU time\n    kernel relax: 10.0 ms to 30.0 ms, +200%\n", run.out)
        self.assertIn("only NEW runs the kernel added", run.out)
        self.assertIn("`added`: only in NEW, 8.00 ms", self.read("m.md"))
        self.assertEqual(self.tare("show", code=1).out, run.out)
        self.assertEqual([path.name for path in self.folder.glob(".tare/runs/*/*")], ["log.jsonl"])

    def test_opencl_and_a_program_that_leaves_the_gpu(self):
        self.env["POCL_CACHE_DIR"] = str(TARE.parent / "tests/support/gpu/pocl-cache")
        program = f"{self.require(TARE.parent / 'tests/support/gpu/opencl_program')} plain 1"
        words = "--metric", "gpu,kernels", "--max-pairs", "1", "--commands"
        rows = self.bench(*words, program, program, code=0).report["comparisons"]
        self.assertEqual([row["metric"] for row in rows], ["gpu_seconds", "kernel:spin"])
        self.assertGreater(min(row["new"] for row in rows), 0)
        self.assertIn("and OLD has", self.bench(*words, program, "true", code=1).out)
        self.assertIn("no GPU time", self.bench(*words, "true", "true", code=2).err)


class Stored(Bench):
    NAME = "a|`b` <i>@c"

    def test_replays_are_the_same_in_every_report(self):
        self.sides(
            [add_test(self.NAME, prints(1)), costs("b", 1), costs("c", 1)],
            [add_test(self.NAME, prints(2)), costs("b", 1), add_test("d", "false")],
        )
        live = self.compare("--junit", "0.xml", "--markdown", "0.md", code=1)
        self.write("kept.json", json.dumps(live.report))
        for word in "last", "kept.json":
            again = self.tare("show", word, "--junit", "1.xml", "--markdown", "1.md", code=1)
            self.assertEqual((again.report, again.out), (live.report, live.out))
            self.assertEqual(self.read("1.md"), self.read("0.md"))
            self.assertEqual(self.read("1.xml"), self.read("0.xml"))
        self.assertIn("| **slower** | `` a\\|`b` <i>@c `` | `cost` | +100% |", self.read("0.md"))
        cases = ElementTree.parse(self.folder / "0.xml").findall(".//testcase[failure]")
        self.assertEqual([case.get("name") for case in cases], [self.NAME, "d"])
        self.assertRegex(self.tare("runs", code=0).out, "failed .*bench against: old")

        live.report["comparisons"][0]["verdict"] = "worse"
        self.write("kept.json", json.dumps(live.report))
        self.refuses("show", "kept.json", saying=r'comparisons\[0\]: "verdict" must be')
        self.refuses("show", "last", "last", saying="cannot be merged")

    def test_it_is_no_part_of_a_tests_history(self):
        self.sides([costs("a", 1), costs("b", 1)], [costs("a", 2), costs("b", 1, "false && ")])
        self.commit("old")
        self.tare("run", "new", code=1)
        self.refuses("show", "--markdown", "m.md", saying="tare bench")
        questions = ("--flaky",), ("--slowest", "5")
        before = [self.tare("show", *words).report for words in questions]
        durations = (self.folder / ".tare/cache/durations").read_bytes()
        self.compare(code=1)
        self.assertEqual([self.tare("show", *words).report for words in questions], before)
        self.assertEqual((self.folder / ".tare/cache/durations").read_bytes(), durations)
        self.assertEqual(self.listed("--rerun-failed"), ["b"])
        self.assertEqual(self.listed("new", "--rerun-failed"), ["b"])
        self.refuses("run", "new", "--baseline", "last", saying="--baseline: last is a bench")
        self.refuses("compare", "last", "last~1", saying="last is a bench")

    def test_runs_that_passed_leave_no_files(self):
        test = costs("a", 1, f"{sys.executable} -Sc 'print(300000 * \"x\")'; ")
        self.sides([test], [test])
        self.compare("-v", "--max-pairs", "2", code=0)
        self.assertEqual([path.name for path in self.folder.glob(".tare/runs/*/*")], ["log.jsonl"])


class Against(Bench):
    PROJECT = """cmake_minimum_required(VERSION 3.16)
        project(p NONE)
        enable_testing()
        file(READ lib/value VALUE)
        math(EXPR VALUE "${VALUE} * ${SCALE}")
        configure_file(print.in print @ONLY)
        add_test(NAME a COMMAND sh print)
        """

    def git(self, *words):
        identity = "-c", "user.name=tare", "-c", "user.email=tare@example.org"
        return self.call("git", *identity, "-c", "protocol.file.allow=always", *words).stdout

    def make_project(self):
        self.write("p/CMakeLists.txt", self.PROJECT)
        self.write("p/print.in", prints("@VALUE@"))

    def snapshot(self):
        paths = [*self.folder.glob("p/**/*"), *self.folder.glob(".git/**/*")]
        return {path: path.stat().st_mtime_ns for path in paths}

    def against(self, ref, code, **options):
        return self.bench("--against", ref, "p", *COST, "--", "-DSCALE=2", code=code, **options)

    def test_it_builds_the_commit_and_leaves_the_checkout_alone(self):
        self.make_project()
        for value in "10", "oops", "20":
            self.write("p/lib/value", value)
            self.commit("p")
        self.write("p/lib/value", "30")
        before = self.snapshot()
        in_a_hook = {"GIT_INDEX_FILE": str(self.folder / ".git/index")}
        run = self.against("HEAD~2", 1, env=in_a_hook)
        self.assertEqual((run.found["a"]["old"], run.found["a"]["new"]), (20, 60))
        stages = [stage["id"] for stage in run.report["stages"]]
        self.assertEqual(stages, ["NEW configure", "NEW build", "OLD configure", "OLD build"])
        self.assertEqual(self.tare("show", code=1).report, run.report)
        self.assertIn("could not be built", self.against("HEAD~1", 2).err)
        self.refuses(
            "bench", "--against", "HEAD", "p", "--base-build-dir", "p", saying="your source"
        )
        self.refuses("bench", "--against", "HEAD", "p/lib", saying="no CMakeLists.txt")
        self.assertIn('no commit "nothing"', self.against("nothing", 2).err)
        next(self.folder.glob(".tare/cache/against/*/source/.git/HEAD")).write_text("spoilt")
        self.assertEqual(self.against("trunk", 1).found["a"]["ratio"], 1.5)
        self.assertEqual(self.snapshot(), before)
        self.write("p/lib/value", "oops")
        self.assertIn("[NEW configure]", self.against("HEAD", 1).out)
        self.assertEqual(self.tare("runs").report["runs"][0]["state"], "failed")

    def test_a_build_without_a_type_is_pointed_out(self):
        self.make_project()
        self.write("p/CMakeLists.txt", self.PROJECT.replace("NONE", "C"))
        self.write("p/lib/value", "1")
        self.git("init", "-q")
        self.git("add", ".")
        self.git("commit", "-qm", "A project")
        self.assertIn("NEW has no build type", self.against("HEAD", 0).said)
        run = self.bench("--against=HEAD", "p", "-DSCALE=3", "--build-type=Debug", *COST, code=0)
        self.assertNotIn("no build type", run.said)

    def test_submodules_are_those_of_the_commit(self):
        self.git("init", "-q", "library")
        self.write("library/value", "10")
        self.git("-C", "library", "add", "value")
        self.git("-C", "library", "commit", "-qm", "A value")
        self.make_project()
        self.commit("p")
        self.git("submodule", "add", "-q", str(self.folder / "library"), "p/lib")
        self.commit("p")
        self.write("p/lib/value", "5")
        self.git("-C", "p/lib", "commit", "-qam", "Another value")
        self.commit("p")
        self.assertEqual(self.against("HEAD~1", 0).found["a"]["ratio"], 0.5)
        run = self.bench("--against=HEAD", "p", "-DSCALE=3", *COST, code=0)
        self.assertEqual((run.found["a"]["old"], run.found["a"]["new"]), (15, 15))
        # Once the checkout has dropped it, it is fetched.
        self.git("rm", "-qf", "p/lib")
        self.write("p/lib/value", "40")
        may_fetch = {"GIT_ALLOW_PROTOCOL": "file"}
        self.assertEqual(self.against("HEAD~1", 1, env=may_fetch).found["a"]["ratio"], 4)
