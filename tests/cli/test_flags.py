"""The command line: choosing tests, and the ways to run them."""

import os

from harness import Case, add_test


def fails_first(name, times, failure="exit 1"):
    return f"echo >> {name}; echo try $(wc -l < {name}); test $(wc -l < {name}) -gt {times} || {failure}"  # noqa: E501


class CommandLine(Case):
    def test_help_fits_two_screens(self):
        for words in (
            ["--help"],
            ["run", "--help"],
            ["list", "-h"],
            ["help", "show"],
            ["runs", "-h"],
            ["compare", "-h"],
        ):
            lines = self.tare(*words, code=0).out.splitlines()
            self.assertIn("Usage: tare", "\n".join(lines[:3]))
            self.assertLessEqual(len(lines), 80)
            self.assertLessEqual(max(map(len, lines)), 80)
        self.assertRegex(self.tare("--version", code=0).out, r"\Atare \d+\.\d+\.\d+\n\Z")

    def test_a_slip_gets_a_suggestion(self):
        for typed, meant in (
            ("--tiemout=3", "--timeout"),
            ("-junit", "--junit"),
            ("--stop-on-fail", "--stop-on-failure"),
            ("--colour", "--color"),
        ):
            self.refuses("run", typed, saying=rf"did you mean {meant}\?")
        self.refuses("rnu", saying=r"did you mean run\?")

    def test_a_bad_value_names_its_flag(self):
        self.tree(add_test("t", "true"))
        for words in (
            *("-jx", "--timeout=-1", "--timeout=1,5", "--timeout-scale=0", "--retries=x", "-R ("),
            *("--shard=0/2", "--shard=3/2", "--shard=1", "--repeat=3", "--repeat=until-fail:0"),
            *("--shuffle=x", "--color=red", "--wrap=absent", "--wrap='", "--timeout", "--junit -v"),
        ):
            flag = words.split("=")[0].split()[0] if words.startswith("--") else words[:2]
            self.refuses("run", *words.split(), saying=f"tare: {flag}: ")
        self.refuses("run", "--tool-arg=x", saying="need --tool")

    def test_a_folder_that_is_no_suite_points_at_one(self):
        self.tree(add_test("t", "true"), at="out/debug")
        self.refuses("run", saying="CTestTestfile.cmake.*--tool.*try tare run out/debug")
        self.refuses("run", "absent", saying="absent: No such file")
        self.assertEqual(self.listed("--test-dir", "out/debug", "--output-on-failure"), ["t"])


class Choosing(Case):
    def test_lists_as_people_save_them(self):
        self.tree(*(add_test(name, "true") for name in ("a", "größe x", "c")))
        text = "# chosen\r\n\r\n  größe x \r\na"
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            self.write("list", text.encode(encoding))
            self.assertEqual(self.listed("--from-file", "list"), ["a", "größe x"])
            self.assertEqual(self.listed("--ignore-file", "list"), ["c"])
        self.write("list", "a\ngröße y\n")
        self.refuses("run", "--from-file", "list", saying=r"list:2: .*did you mean größe x\?")
        self.assertIn("list:2: ", self.tare("run", "--ignore-file", "list", code=0).err)

    def test_a_listed_name_is_every_test_that_has_it(self):
        self.tree(add_test("dup", "true"), add_test("x", "true"), "subdirs(a b)")
        for folder in "a", "b":
            self.tree(add_test("dup", "false"), add_test("twin", "true"), at=folder)
        self.write("list", "dup\ntwin\ndup\n")
        self.assertEqual(set(self.listed()) - set(self.listed("--tests-from-file=list")), {"x"})
        self.assertEqual(self.listed("--exclude-from-file=list"), ["x", "a/dup", "b/dup"])

    def test_ctests_habitual_flags(self):
        self.tree(add_test("a", "true"), add_test("off", "true", DISABLED="ON"))
        habits = "--no-tests=error", "--progress", "-VV", "--force-new-ctest-process"
        self.tare("run", *habits, code=0)
        self.tare("run", "-R", "off", code=0)
        self.refuses("run", "-R", "off", *habits, saying="every selected test is disabled")
        self.refuses("run", "--no-tests=ignore", saying="never green")
        self.refuses("run", "-N", saying="tare list")

    def test_suites_clash_unless_they_are_named(self):
        self.tree(add_test("setup", "false", FIXTURES_SETUP="f"), add_test("t", "true"), at="a")
        self.tree(add_test("t", "true", FIXTURES_REQUIRED="f"), at="b")
        self.refuses("run", "a", "b", saying='"t" is in both a and b.*NAME=b')
        run = self.tare("run", "a", "gpu=b", code=1)
        self.assertEqual(run.statuses, {"setup": "fail", "t": "pass", "gpu/t": "pass"})

    def test_shards_agree_whatever_the_folder_and_the_history(self):
        tests = [add_test(f"t{i}", f"sleep 0.0{i}") for i in range(10)] + [
            add_test("setup", "true", FIXTURES_SETUP="f"),
            add_test("user", "true", FIXTURES_REQUIRED="f", DEPENDS="t3"),
        ]
        self.tree(*tests, at="here")
        self.tree(*reversed(tests), at="elsewhere")
        runs = [self.tare("run", "here", "--shard", f"{k}/3", code=0) for k in (1, 2, 3)]
        self.assertEqual([len(run.tests) for run in runs], [4, 4, 4])
        self.assertEqual({name for run in runs for name in run.tests}, set(self.listed("here")))
        self.assertTrue(any({"setup", "user", "t3"} <= set(run.tests) for run in runs))
        for k, run in enumerate(runs, 1):
            self.assertEqual(run.report["run"]["shard"], f"{k}/3")
            self.assertCountEqual(self.listed("elsewhere", f"--shard={k}/3"), run.tests)
        empty = self.tare("run", "here", "--shard", "99/99", "--junit", "r.xml", code=0)
        self.assertEqual((empty.tests, empty.report["run"]["complete"]), ({}, True))

    def test_list_shows_what_would_run_and_starts_nothing(self):
        properties = dict(ENVIRONMENT="A=1;A=2;B", LABELS="z;y", DEPENDS="other", TIMEOUT=2.5)
        self.tree(
            add_test("setup", "touch", "ran", FIXTURES_SETUP="f"),
            add_test("other", "touch", "ran"),
            add_test("user", "touch", "ran", FIXTURES_REQUIRED="f", **properties),
        )
        self.assertEqual(self.tare("list", "-R", "user", report=False).out, "setup\nuser\n")
        self.assertEqual(
            self.tare("list", "-R", "user", "--wrap", "/usr/bin/env X=1").tests["user"],
            {
                "id": "user",
                "command": ["/usr/bin/env", "X=1", "touch", "ran"],
                "cwd": str(self.folder),
                "env": {"A": "2", "B": None},
                "timeout": 2.5,
                "labels": ["y", "z"],
                "depends": ["setup"],
                "after": ["other"],
            },
        )
        self.assertFalse((self.folder / "ran").exists() or (self.folder / ".tare").exists())


class Repeats(Case):
    def outcomes(self, run):
        return {name: (test["status"], test["attempts"]) for name, test in run.tests.items()}

    def test_retries_keep_every_attempt(self):
        for number, words in enumerate((["--retries", "2"], ["--repeat", "until-pass:3"])):
            self.tree(
                add_test("flaky", fails_first(f"count{number}", 2)),
                add_test("broken", "false"),
                add_test("missing", "/absent", "x"),
            )
            run = self.tare("run", *words, code=1)
            expected = {"flaky": ("flaky", 3), "broken": ("fail", 3), "missing": ("error", 1)}
            self.assertEqual(self.outcomes(run), expected)
            earlier = run.tests["flaky"]["earlier_attempts"]
            self.assertEqual([attempt["output"] for attempt in earlier], ["try 1\n", "try 2\n"])
            self.assertEqual(sum(line["event"] == "attempt" for line in self.logs()[-1]), 4)

    def test_until_fail(self):
        self.tree(add_test("steady", "true"), add_test("third", f"! ({fails_first('count', 2)})"))
        run = self.tare("run", "--repeat", "until-fail:5", code=1)
        self.assertEqual(self.outcomes(run), {"steady": ("pass", 5), "third": ("fail", 3)})

    def test_after_timeout(self):
        slow = fails_first("count", 1, "{ echo ready; sleep 600; }")
        self.tree(add_test("slow", slow, TIMEOUT_AFTER_MATCH="0.1;ready"), add_test("bad", "false"))
        run = self.tare("run", "--repeat", "after-timeout:3", code=1)
        self.assertEqual(self.outcomes(run), {"slow": ("flaky", 2), "bad": ("fail", 1)})


class Running(Case):
    def order(self, *words):
        tests = self.tare("run", *words, code=0).tests
        return sorted(tests, key=lambda name: tests[name]["start"])

    def test_stop_on_failure_still_cleans_up(self):
        self.tree(
            add_test("fails", "false", FIXTURES_REQUIRED="f"),
            add_test("waits", "true"),
            add_test("cleanup", "true", FIXTURES_CLEANUP="f"),
        )
        run = self.tare("run", "--stop-on-failure", code=1)
        self.assertEqual(run.statuses, {"fails": "fail", "waits": "not_run", "cleanup": "pass"})
        self.assertFalse(run.report["run"]["complete"])

    def test_a_shuffle_can_be_repeated_and_keeps_dependencies(self):
        self.tree(
            add_test("last", "true", DEPENDS="t0"), *(add_test(f"t{i}", "true") for i in range(20))
        )
        first = self.order("--shuffle")
        self.assertEqual(self.order(f"--shuffle={self.logs()[0][0]['seed']}"), first)
        self.assertNotEqual(self.order("--shuffle=1"), self.order("--shuffle=2"))
        self.assertLess(first.index("t0"), first.index("last"))

    def test_past_durations_start_the_longest_first(self):
        self.tree(*(add_test(f"t{i}", "true") for i in range(6)), add_test("long", "sleep 1"))
        self.assertEqual(self.order("-j2")[-1], "long")
        self.order("-j2", "-R", "t1")
        self.assertEqual(self.order("-j2")[0], "long")
        self.write(".tare/cache/durations", "damaged" * 9)
        self.assertEqual(self.order("-j2")[-1], "long")

    def test_a_wrapper_leaves_fixtures_alone_and_hides_no_missing_program(self):
        self.tree(
            add_test("setup", "echo $WRAPPED", FIXTURES_SETUP="f"),
            add_test("user", "echo $WRAPPED", FIXTURES_REQUIRED="f"),
            add_test("missing", "./absent", "x", WILL_FAIL=1),
        )
        tests = self.tare("run", "--wrap", "env 'WRAPPED=a b'", code=1).tests
        self.assertEqual((tests["setup"]["output"], tests["user"]["output"]), ("\n", "a b\n"))
        self.assertEqual(tests["missing"]["status"], "error")

    def test_a_header_suite_uses_every_cpu_it_may(self):
        self.write("a.misc", "//pass\n//\n")
        one_cpu = [min(os.sched_getaffinity(0))]
        run = self.tare("run", "--tool=true", preexec_fn=lambda: os.sched_setaffinity(0, one_cpu))
        self.assertEqual(run.report["run"]["jobs"], 1)
        default, every = (self.tare("run", "--tool=true", *words) for words in ([], ["-j"]))
        self.assertEqual(default.report["run"]["jobs"], every.report["run"]["jobs"])

    def test_where_runs_are_stored(self):
        self.tree(add_test("t", "true"))
        self.tare("run", code=0)
        self.tare("run", env={"TARE_STATE_DIR": "by/variable"}, code=0)
        self.tare("run", "--state-dir", "by flag", env={"TARE_STATE_DIR": "by/variable"}, code=0)
        for store in ".tare", "by/variable", "by flag":
            events = [[line["event"] for line in log] for log in self.logs(store)]
            self.assertEqual(events, [["start", "plan", "result", "end"]])
            self.assertEqual(self.read(f"{store}/.gitignore"), "*\n")
