"""--batch, with the real frameworks: the same verdicts as without it, from few processes."""

import random
import shutil
import signal
import xml.etree.ElementTree as ElementTree

from frameworks import FrameworkCase, by_number, case
from harness import add_test

UNCHECKED = ("--batch-check", "0")


class Verdicts(FrameworkCase):
    def test_random_mixes_end_as_they_do_alone(self):
        tree = self.built()
        endings = ["fail", "skip", "crash", "leave", "imitate", "exit-badly", "need-solitude"]
        for seed in range(8):
            source = random.Random(seed)
            numbers = source.sample(range(40), source.choice([1, 3, 6, 30]))
            acts = " ".join(f"{number}={source.choice(endings)}" for number in numbers)
            hangs = f"{source.randrange(40)}=hang " if seed < 2 else ""
            with self.subTest(seed):
                self.same_as_alone(tree, hangs + acts, *(["--timeout", "3"] if hangs else []))

    def test_each_framework(self):
        for framework in ("catch2-2", "catch2-3", "doctest"):
            with self.subTest(framework):
                tree = self.built(framework)
                run = self.same_as_alone(tree, "4=skip", flags=UNCHECKED)
                self.assertGreaterEqual(len(self.batched(run)), 18)
                self.assertLessEqual(len(self.processes()), 8)
                self.same_as_alone(tree, "2=fail 4=skip 7=crash 9=leave 18=fail")
                self.same_as_alone(tree, "12=exit-badly")
                self.same_as_alone(tree, "*=skip")

    def test_a_case_goes_on_after_a_failure_that_it_expects(self):
        words, env = ("-R", "case 1[67]"), {"FAILS_FIRST": "1"}
        run = self.same_as_alone(
            self.built("doctest"), "17=crash", *words, env=env, flags=UNCHECKED
        )
        self.assertEqual(by_number(run.tests), {16: "pass", 17: "fail"})
        self.same_as_alone(self.built("catch2-3"), "17=skip", *words, env=env, flags=UNCHECKED)

    def test_a_pattern_about_the_frameworks_closing_lines(self):
        program = str(self.built("catch2-3") / "cases")
        names = [f"case {n}" for n in range(4)]
        for pattern, failed in (("1 assertion", 4), ("case 2", 1), ("not converged", 0)):
            tests = (add_test(it, program, it, FAIL_REGULAR_EXPRESSION=pattern) for it in names)
            words = ("--state-dir", pattern)
            run = self.batch(self.tree(*tests), "", *words, *UNCHECKED)
            self.assertEqual(list(run.statuses.values()).count("fail"), failed)
            self.assertEqual(bool(self.batched(run)), failed < 4)

    def test_a_case_cannot_print_anothers_pass_pattern(self):
        tree = self.tree(self.declare(range(2), PASS_REGULAR_EXPRESSION="not converged"))
        run = self.same_as_alone(tree, "0=imitate-next", flags=UNCHECKED)
        self.assertEqual(by_number(run.tests), {0: "pass", 1: "fail"})

    def test_doctests_module_writes_nothing_that_is_ignored(self):
        self.tare("run", self.built("doctest"), "-R", "case 0", "--strict", code=0)

    def test_a_hang_is_found_in_the_record(self):
        run = self.batch(self.built("doctest"), "5=hang", "--timeout", "3", *UNCHECKED, code=1)
        statuses = by_number(run.tests)
        self.assertEqual(statuses, {n: "timeout" if n == 5 else "pass" for n in range(20)})
        self.assertEqual(sum(5 in cases for cases in self.processes()), 2)

    def test_each_case_has_the_whole_limit(self):
        for framework, chosen in (("googletest", "/1.$"), ("catch2-3", "case .$")):
            words = ("-j1", "-R", chosen, "--timeout", "3", "--state-dir", framework, *UNCHECKED)
            self.batch(self.built(framework), "", *words, code=0)
            self.processes()
            run = self.batch(self.built(framework), "*=nap", *words, code=0)
            self.assertEqual((len(self.batched(run)), len(self.processes())), (10, 1))

    def test_a_bad_exit_is_narrowed_down_by_halving(self):
        run = self.batch(self.built(), "21=exit-badly", *UNCHECKED, code=1)
        self.assertEqual([n for n, it in by_number(run.tests).items() if it != "pass"], [21])
        self.assertLess(len(self.processes()), 20)

    def test_those_that_pass_only_alone_are_named_and_batching_stops(self):
        run = self.batch(self.built(), "*=need-solitude", code=0)
        self.assertRegex(run.out, r"passed only alone:\n  pass +All/Many.Case/\d+")
        self.assertTrue(any(test.get("only_alone") for test in run.tests.values()))
        self.assertLess(len(self.processes()), 48)

    def test_patterns_see_a_cases_own_output_and_what_is_nobodys(self):
        tree = self.tree(self.declare(range(20), FAIL_REGULAR_EXPRESSION="not converged"))
        for acts in ("7=warn", "7=warn-at-exit"):
            run = self.same_as_alone(tree, acts, flags=UNCHECKED)
            self.assertEqual([n for n, it in by_number(run.tests).items() if it != "pass"], [7])
        tree = self.tree(self.declare(range(20), PASS_REGULAR_EXPRESSION="not converged"))
        run = self.same_as_alone(tree, "7=warn 8=warn", flags=UNCHECKED)
        self.assertEqual(self.batched(run), [case(7), case(8)])

    def test_a_skip_of_the_whole_program(self):
        run = self.same_as_alone(self.built(), "", env={"NO_DEVICE": "1"}, flags=UNCHECKED)
        self.assertEqual(set(run.statuses.values()), {"skip"})

    def test_the_frameworks_variables_hide_no_case(self):
        hiding = {"GTEST_TOTAL_SHARDS": "3", "GTEST_SHARD_INDEX": "2", "GTEST_FAIL_FAST": "1"}
        hiding |= {"GTEST_BRIEF": "1", "GTEST_REPEAT": "0", "GTEST_COLOR": "yes"}
        run = self.batch(self.built(), "3=fail 4=fail", env=hiding, code=1)
        self.assertEqual([n for n, it in by_number(run.tests).items() if it != "pass"], [3, 4])
        self.assertEqual({n for cases in self.processes() for n in cases}, set(range(40)))
        self.assertTrue(self.batched(run))

    def test_a_sanitizers_report_is_its_own_cases(self):
        run = self.same_as_alone(self.built(), "9=report", "--sanitizer", "undefined")
        self.assertEqual([n for n, it in by_number(run.tests).items() if it != "pass"], [9])
        self.assertTrue(self.batched(run))

    def test_a_defect_that_is_only_counted_is_not_lost(self):
        self.tree(self.declare(range(20)))
        words = ("-T", "memcheck", "--overwrite", "MemoryCheckType=UndefinedBehaviorSanitizer")
        run = self.tare("ctest", *words, "--batch", *UNCHECKED, env={"ACTS": "9=report"}, code=0)
        self.assertRegex(run.out, rf"{case(9)} \.+ +Defects: 1")
        self.assertEqual(run.out.count("Defects:"), 1)
        self.assertLess(len(self.processes()), 20)


class Sample(FrameworkCase):
    def test_a_hidden_failure_bars_the_program_until_it_changes(self):
        program = self.write("cases", (self.built() / "cases").read_bytes(), executable=True)
        tests = (add_test(case(n), str(program), f"--gtest_filter={case(n)}") for n in range(20))
        tree = self.tree(*tests)
        run = self.same_as_alone(tree, "0=pass *=need-neighbour")
        self.assertEqual(self.batched(run), [])
        self.assertIn("passes in a batch but not alone", run.out)
        run = self.batch(tree, "", code=0)
        self.assertEqual(self.batched(run), [])
        self.assertIn("run alone until it changes", run.err)
        program.write_bytes(program.read_bytes() + b"\0")
        self.assertTrue(self.batched(self.batch(tree, "", code=0)))

    def test_a_whole_sample_finds_one_hidden_failure(self):
        run = self.batch(self.built(), "17=need-neighbour", "--batch-check", "100%", code=1)
        self.assertIn(f"{case(17)} passes in a batch but not alone", run.out)

    def test_a_plain_failure_in_the_sample_bars_nothing(self):
        run = self.batch(self.built(), "3=fail 9=crash 11=exit-badly", "--batch-check=100", code=1)
        self.assertNotIn("but not alone", run.out)

    def test_every_case_gets_its_turn(self):
        tree, alone = self.built(), []
        for _ in range(4):
            self.batch(tree, "", "--batch-check", "25", code=0)
            alone += [cases[0] for cases in self.processes() if len(cases) == 1]
        self.assertEqual(set(alone), set(range(40)))

    def test_bad_values(self):
        tree = self.tree(add_test("a", "true"))
        self.refuses("run", tree, "--batch-check", "101", saying="not a percentage")
        self.refuses("run", tree, env={"TARE_BATCH": "yes"}, saying="TARE_BATCH")


class Company(FrameworkCase):
    def test_only_like_with_like(self):
        tree = self.tree(
            self.declare(range(0, 6)),
            self.declare(range(6, 12), ENVIRONMENT="BACKEND=device"),
            self.declare(range(12, 18), before=["env", "EMULATED=1"]),
            self.declare(range(18, 24), WORKING_DIRECTORY="/"),
            self.declare(range(24, 30), RESOURCE_LOCK="device", FIXTURES_REQUIRED="mesh"),
            self.declare(range(30, 33), RUN_SERIAL="ON"),
            self.declare(range(33, 36), WILL_FAIL="ON"),
            self.declare([36]),
            self.declare(range(37, 40), DEPENDS=case(36)),
            add_test("up", "true", FIXTURES_SETUP="mesh"),
            add_test("down", "true", FIXTURES_CLEANUP="mesh"),
        )
        run = self.batch(tree, "33=fail 34=fail 35=fail", *UNCHECKED, code=0)
        for cases in self.processes():
            self.assertEqual(len({n // 6 if n < 30 else n for n in cases}), 1, cases)
        self.assertEqual({int(name.split("/")[-1]) // 6 for name in self.batched(run)}, {*range(5)})
        ended = [line["id"] for line in self.logs()[0] if "status" in line]
        users = [ended.index(case(n)) for n in range(24, 30)]
        self.assertLess(ended.index("up"), min(users))
        self.assertLess(max(users), ended.index("down"))

    def test_a_fixture_that_fails(self):
        setup = add_test("up", "false", FIXTURES_SETUP="mesh")
        tree = self.tree(setup, self.declare(range(6), FIXTURES_REQUIRED="mesh"))
        self.assertEqual(self.same_as_alone(tree, "").statuses[case(3)], "error")

    def test_what_is_about_one_process_runs_alone(self):
        for words in (["--repeat", "until-fail:2"], ["--no-batch"]):
            run = self.tare(
                "run", self.built(), "-R", "/1.$", *words, env={"TARE_BATCH": "1"}, code=0
            )
            self.assertEqual(self.batched(run), [])

    def test_cases_that_cmake_discovers_at_test_time(self):
        cmake = self.conda("cmake=4.4") / "bin/cmake"
        self.write(
            "CMakeLists.txt",
            f"""cmake_minimum_required(VERSION 4.4)
            project(late NONE)
            enable_testing()
            include(GoogleTest)
            add_executable(cases IMPORTED)
            set_property(TARGET cases PROPERTY IMPORTED_LOCATION "{self.built()}/cases")
            gtest_discover_tests(cases DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)""",
        )
        self.call(cmake, "-B", "build")
        run = self.batch("build", "3=fail 4=skip", code=1)
        self.assertEqual(run.report["summary"], {"pass": 38, "fail": 1, "skip": 1})
        self.assertGreater(len(self.batched(run)), 30)

    def test_each_batch_gets_a_gpu(self):
        words = ("--gpus", "4,5", "--gpus-per-test", "1", "-j4")
        self.assertTrue(self.batched(self.batch(self.built(), "", *words, code=0)))
        self.assertEqual({line.split()[2] for line in self.read("starts").splitlines()}, {"4", "5"})

    def test_behind_a_launcher(self):
        launcher = [str(self.require(shutil.which("mpiexec") or "/usr/bin/mpiexec")), "-n", "2"]
        self.env |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        self.env["OMPI_MCA_rmaps_base_oversubscribe"] = "1"
        tree = self.tree(self.declare(range(16), launcher, SKIP_REGULAR_EXPRESSION="SKIPPED"))
        run = self.batch(tree, "3=rank-fails 5=skip", *UNCHECKED, code=1)
        expected = {n: {3: "fail", 5: "skip"}.get(n, "pass") for n in range(16)}
        self.assertEqual(by_number(run.tests), expected)
        self.assertGreaterEqual(len(self.batched(run)), 12)


class Results(FrameworkCase):
    def test_a_batched_result_is_its_own_and_is_marked(self):
        run = self.batch(self.built(), "*=print", "-v", "--junit", "junit.xml", code=0)
        name = self.batched(run)[0]
        test, number = run.tests[name], name.split("/")[-1]
        self.assertEqual([it["value"] for it in test["measurements"]], [number])
        self.assertRegex(test["output"], rf"\A\[ RUN .*/{number}\n<CTest.*\n\[ +OK .*\n\Z")
        self.assertIn(f"--gtest_filter={name}", test["command"])
        self.assertFalse({"cpu_seconds", "peak_memory"} & test.keys())
        self.assertGreater(test["seconds"], 0)
        self.assertIn(f"{name} (batched)", run.out)
        marks = ElementTree.parse(self.folder / "junit.xml").findall(".//property[@name='batched']")
        self.assertEqual(len(marks), len(self.batched(run)))
        self.assertIn(
            "(batched)", self.tare("show", "--test", name, code=0).out.split("History")[1]
        )

    def test_catch2_tells_whose_output_it_is(self):
        for framework in ("catch2-2", "catch2-3"):
            run = self.batch(self.built(framework), "*=print", *UNCHECKED, code=0)
            values = {n: it[0]["value"] for n, it in by_number(run.tests, "measurements").items()}
            self.assertEqual(values, {n: str(n) for n in range(20)})
            self.assertTrue(self.batched(run))

    def test_the_hint_and_no_comparison_of_unlike_times(self):
        words = (self.built(), "-j2", "-R", "/[12].$")
        slow = self.tare("run", *words, env={"SLOW_START": "1"}, code=0)
        self.assertIn("--batch would have saved about", slow.out)
        run = self.tare("run", *words, "--batch", *UNCHECKED, env={"SLOW_START": "1"}, code=0)
        self.assertNotIn("would have saved", run.out)
        compared = self.tare("compare", "last~1", "last", code=0).out
        self.assertFalse([name for name in self.batched(run) if name in compared], compared)
        busy = self.tare("run", *words, "-j10", "-R", "/1.$", env={"ACTS": "*=nap"}, code=0)
        if sum(test["seconds"] for test in busy.tests.values()) < 10:
            self.assertNotIn("--batch", busy.out)

    def test_the_hint_is_only_a_bound_where_the_framework_tells_no_times(self):
        run = self.tare("run", self.built("doctest"), "-j4", env={"ACTS": "*=nap"}, code=0)
        self.assertIn("--batch could have saved up to", run.out)

    def test_tare_ctest_takes_the_flag_and_the_variable(self):
        self.tree(self.declare(range(20)))
        for words, env in ((["--batch"], {}), ([], {"TARE_BATCH": "1"})):
            run = self.tare("ctest", "-V", *words, env={"ACTS": "7=fail *=print", **env}, code=8)
            self.assertIn("95% tests passed, 1 tests failed out of 20", run.out)
            self.assertEqual(run.out.count('"number">12<'), 1)
            self.assertLess(len(self.processes()), 15)

    def test_tare_ctest_tells_of_batches_as_tare_run_does(self):
        tree = self.tree(self.declare(range(12)))
        run = self.tare("ctest", "-j2", env={"SLOW_START": "1"}, code=0)
        self.assertIn("--batch would have saved about", run.err)
        words = ("--batch", *UNCHECKED, "-T", "test", "--output-junit", "j.xml")
        run = self.tare("ctest", *words, env={"ACTS": "1=need-solitude"}, code=0)
        self.assertIn(f"{case(1)} failed in a batch, and passed only alone", run.err)
        self.assertIn('name="batched"', (tree / "j.xml").read_text())
        self.assertIn('name="Batched"', next(tree.glob("Testing/*/Test.xml")).read_text())

    def test_an_interrupt_and_resume(self):
        tree = self.built()
        process = self.start("run", tree, "-j1", "--batch", *UNCHECKED, env={"ACTS": "30=wait"})
        self.wait_until(lambda: (self.folder / "starts").exists() and " 30 " in self.read("starts"))
        process.send_signal(signal.SIGINT)
        run = self.finish(process, 130)
        self.assertEqual(by_number(run.tests)[30], "not_run")
        done = {n for n, status in by_number(run.tests).items() if status == "pass"}
        self.processes()
        run = self.tare("run", tree, "--resume", code=0)
        self.assertEqual(set(run.statuses.values()), {"pass"})
        self.assertEqual({n for cases in self.processes() for n in cases}, set(range(40)) - done)
        self.assertTrue(done and run.tests[case(30)].get("batched"))

    def test_stop_on_failure_retries_and_shards(self):
        tree = self.built()
        run = self.batch(tree, "2=fail", "-j1", "--stop-on-failure", *UNCHECKED, code=1)
        statuses = by_number(run.tests)
        self.assertEqual((statuses[2], statuses[39]), ("fail", "not_run"))
        run = self.batch(tree, "2=fail", "--retries", "2", code=1)
        self.assertEqual(run.tests[case(2)]["attempts"], 3)
        self.assertIn(f"--gtest_filter={case(2)} ", run.tests[case(2)]["rerun"])
        self.processes()
        run = self.batch(tree, "", "--shard", "2/3", code=0)
        self.assertEqual({n for cases in self.processes() for n in cases}, {*by_number(run.tests)})


class Opening(FrameworkCase):
    def test_a_test_is_opened_into_its_cases(self):
        for framework in ("googletest", "catch2-2", "catch2-3", "doctest"):
            program = self.built(framework) / "cases"
            self.write(
                "tare.lua",
                f"""tare.test {{ name = "unit", command = {{ "{program}" }}, batch = true,
                                cases = "{framework.split("-")[0]}" }}
                    tare.test {{ name = "next 99", command = "true", depends = {{ "unit" }} }}""",
            )
            run = self.tare("run", "-j2", env={"ACTS": "3=skip 18=fail"}, code=1)
            expected = {n: "pass" for n in range(40 if framework == "googletest" else 20)}
            expected |= {18: "fail", 99: "error"}
            expected[3] = "skip" if framework in ("googletest", "catch2-3") else "pass"
            self.assertEqual(by_number(run.tests), expected, framework)
            self.assertTrue(self.batched(run), framework)

    def test_a_skip_hides_no_bad_exit(self):
        for framework in ("googletest", "catch2-3"):
            program = self.built(framework) / "cases"
            self.write(
                "tare.lua",
                f"""tare.test {{ name = "unit", command = {{ "{program}" }},
                                cases = "{framework.split("-")[0]}" }}""",
            )
            for words in ((), ("--batch", *UNCHECKED, "--state-dir", framework)):
                env = {"ACTS": "12=skip 13=skip-and-exit-badly"}
                run = self.tare("run", "-R", "1[1-4]$", *words, env=env, code=1)
                expected = {11: "pass", 12: "skip", 13: "fail", 14: "pass"}
                self.assertEqual(by_number(run.tests), expected, framework)

    def test_a_test_of_a_tree(self):
        program = str(self.built() / "cases")
        self.tree(add_test("unit", program, "--gtest_filter=*/1?", LABELS="fast"), at="build")
        self.write(
            "tare.lua", 'tare.suite { "build", batch = true, cases = { unit = "googletest" } }'
        )
        run = self.tare("run", "-L", "fast", code=0)
        self.assertEqual(list(run.tests), [f"unit/{case(n)}" for n in range(10, 20)])
        self.assertTrue(self.batched(run))
        self.assertEqual(self.batched(self.tare("run", "--no-batch", code=0)), [])

    def test_what_cannot_be_opened(self):
        self.tree(add_test("unit", "true", WILL_FAIL="ON"), at="build")
        for cases, saying in [
            ('unit = "gtest"', "none of googletest, doctest, catch2"),
            ('unti = "catch2"', "not a test of the suite.*unit"),
            ('unit = "catch2"', "tare.lua:1: unit cannot be opened.*expected to fail"),
        ]:
            self.write("tare.lua", f'tare.suite {{ "build", cases = {{ {cases} }} }}')
            self.refuses("run", saying=saying)
        self.write("tare.lua", 'tare.test { name = "own", command = "true", cases = "doctest" }')
        self.assertIn("lists none", self.tare("run", "-R", "own", code=1).tests["own"]["reason"])
