"""Running scenarios: the built-in steps, and definitions in Lua."""

import re

from harness import ROOT, Case

MEASUREMENT = '<CTestMeasurement type="numeric/double" name="rate">950.5</CTestMeasurement>'


class Scenarios(Case):
    def setUp(self):
        super().setUp()
        # Timed scenarios then do not wait for those of the other tests.
        self.env["TMPDIR"] = str(self.folder)

    def feature(self, at="a.feature", **scenarios):
        """Each scenario is a list of steps, which start on line 3 if it is the first."""
        text = "Feature:\n"
        for name, steps in scenarios.items():
            text += f"Scenario: {name}\n" + "".join(f"* {step}\n" for step in steps)
        return self.write(at, text)

    def results(self, *words, **options):
        tests = self.tare("run", *words, **options).tests
        return {name.split("::")[-1]: test for name, test in tests.items()}

    def check(self, *words, **cases):
        """Each case is its steps, and then its status with a pattern for its reason."""
        self.feature(**{name: case[:-1] for name, case in cases.items()})
        results = self.results(*words)
        self.assertCountEqual(results, cases)
        for name, case in cases.items():
            found = f"{results[name]['status']} {results[name].get('reason', '')}"
            self.assertRegex(found, f"^{case[-1]}", name)
        return results


class BuiltIn(Scenarios):
    def test_exit_codes(self):
        three = "I run `sh -c 'exit 3'`"
        self.check(
            wrong=[three, "the exit code is 2", r"fail a.feature:4: \* the exit code is 2: .*3"],
            expected=[three, "the exit code is 3", "pass"],
            unexpected=[three, "I expect it to take less than 1 hour", "fail .*I run.*exit code 3"],
            earlier=["I run `false`", three, "the exit code is 3", "fail .*I run `false`"],
            later=[three, "the exit code is 3", "I run `false`", "fail .*I run `false`"],
            zero=["I run `true`", "the exit code is 3", "fail .*exit code 0"],
            crash=["I run `sh -c 'kill -9 $$'`", "the exit code is 9", "fail .*SIGKILL"],
            missing=["I run `./missing`", "the exit code is 127", "error .*missing"],
            both=[three, "the exit code is 2", "the exit code is 3", "error .*an earlier step"],
        )

    def test_output_is_that_of_the_last_command(self):
        steps = ["I run `echo one`", "I run `sh -c 'echo \\\"two\\\" >&2'`"]
        self.check(
            earlier=[*steps, 'the output matches "one"', r"fail a.feature:5: \* the output"],
            last=[
                *steps,
                r'the output matches "^"\w+"$"',
                'the output does not match "one"',
                "pass",
            ],
            barred=[*steps, 'the output does not match "two"', "fail .*does not match"],
            bad=[*steps, 'the output matches "("', "error .*bad pattern"],
        )

    def test_a_shells_operator_gets_a_warning(self):
        self.feature(bare=["I run `true && false`"], quoted=["I run `true '|'`"])
        warnings = self.tare("run", code=0).err.splitlines()
        self.assertEqual(len(warnings), 1)
        self.assertRegex(warnings[0], r"a.feature:3: .*no shell runs this, so `&&` is only")

    def test_no_shell_runs_and_nothing_leaks_between_scenarios(self):
        self.write("suite/data/show", '#!/bin/sh\necho "$PWD|${A-unset}|$#|$*"', executable=True)
        self.feature(
            "suite/a.feature",
            first=[
                'the environment variable A is "a \\"b\\" $c"',
                'the working directory is "data"',
                "I run `./show 'x y' $HOME * > z`",
            ],
            second=["I run `data/show`", 'the environment variable A is "late"'],
        )
        results = self.results("suite", "-j1", code=0)
        self.assertEqual(
            [results[name]["output"] for name in ("first", "second")],
            [
                f'{self.folder}/suite/data|a "b" $c|5|x y $HOME * > z\n',
                f"{self.folder}/suite|unset|0|\n",
            ],
        )

    def test_programs_are_looked_for_in_the_path_of_the_scenario(self):
        self.write("new/true", "#!/bin/sh\nexit 4", executable=True)
        path = 'the environment variable PATH is "/nowhere:new"'
        self.check(
            own=[path, "I run `true`", "fail .*exit code 4"],
            other=[path, "I run `echo`", "pass"],
            later=["I run `true`", path, "pass"],
        )

    def test_budgets(self):
        nap, rate = "I run `sleep 0.05`", f"I run `echo '{MEASUREMENT}'`"
        take, use = "I expect it to take less than", "I expect it to use less than"
        self.check(
            slow=[nap, f"{take} 20 milliseconds", f"fail a.feature:4: . {take} .*: .*budget 20 ms"],
            seconds=[nap, f"{take} 0.02 second", "fail .*budget 20 ms"],
            minutes=[nap, f"{take} 0.0005 minutes", "fail .*budget 30 ms"],
            hours=[nap, f"{take} 1e-5 hours", "fail .*budget 36 ms"],
            roomy=[
                nap,
                f"{take} 1 hour",
                f"{use} 1 GB of memory",
                f"{use} 1 h of CPU time",
                "pass",
            ],
            large=[nap, f"{use} 2 KiB of memory", r"fail .*budget 2(\.0)? KiB"],
            between=[
                rate,
                *(f'I expect "rate" to be {x}' for x in ("more than 950", "less than 951")),
            ]
            + ["pass"],
            equal=[rate, 'I expect "rate" to be more than 950.5', "fail .*950.5"],
            unprinted=[rate, 'I expect "speed" to be less than 1', "fail .*speed"],
        )

    def test_no_gpu_work_is_no_pass(self):
        self.check(
            profiled=["I profile `true`", "I expect it to take less than 1 hour", "fail .*GPU"],
            kernel=["I run `true`", 'I expect kernel "k" to take less than 1 s', "fail .*GPU"],
        )

    def test_repeats(self):
        self.check(
            many=["I run `sh -c 'echo >> many'` 5 times", "pass"],
            second=["I run `mkdir once` 2 times", "fail"],
        )
        self.assertEqual(self.read("many"), "\n" * 5)

    def test_nothing_is_green_by_accident(self):
        self.check(
            empty=["error a.feature:2: the scenario runs nothing"],
            setup=['the environment variable A is "1"', "error .*runs nothing"],
            early=["the exit code is 0", "I run `true`", "error .*nothing has run yet"],
            budget=["I expect it to take less than 1 second", "error .*nothing has run yet"],
            never=["I run `true` 0 times", "error .*from 1 to"],
            blank=["I run ` `", "error .*empty"],
            quote=["I run `echo 'a`", "error .*not closed"],
            comma=["I run `true`", "I expect it to take less than 1,5 seconds", 'error .*"1,5"'],
            code=["I run `true`", "the exit code is 256", "error .*0 to 255"],
            unit=[
                "I run `true`",
                "I expect it to take less than 1 day",
                "error .*nearest.*N seconds",
            ],
            table=["I run `true`\n|a|", "error .*no table"],
        )

    def test_time_limits(self):
        self.feature(long=["I run `sleep 100`", "I expect it to take less than 1 hour"])
        self.assertEqual(self.tare("list").tests["a.feature::long"]["timeout"], 7200)
        self.assertEqual(self.results("--timeout", "0.1")["long"]["status"], "timeout")

    def test_history_applies(self):
        self.feature(good=["I run `true`"], bad=["I run `test -e fixed`"], other=["I run `false`"])
        self.tare("run", "--tags", "not @x", "-E", "other", code=1)
        self.write("fixed", "")
        self.assertEqual(self.tare("run", "--rerun-failed").statuses, {"a.feature::bad": "pass"})

    def test_the_example(self):
        self.assertEqual(len(self.results(ROOT / "examples/scenarios", code=0)), 4)


STEPS = """
tare.step("{int} core(s) at {float} GHz called {string}", function(scenario, cores, speed, name)
  scenario.words = { math.type(cores), cores + 1, speed * 2, name }
end)
tare.step([[^I say (?:it|(\\w+))$]], function(scenario, word)
  scenario:run { "echo", word or scenario.words or "nothing" }
end)
tare.step("a script", function(scenario)
  scenario.script = scenario:write("bin/a.sh", scenario.doc_string)
end)
tare.step("I run it with", function(scenario)
  scenario:step("a script", { doc_string = "echo $A $B; pwd; ls; touch mine; exit 4" })
  for _, row in ipairs(scenario.rows) do scenario:env { [row.name] = row.value } end
  scenario:cd(scenario.scratch)
  scenario:run({ "sh", scenario.script })
  scenario:step("the exit code is 4")
end)
tare.step("Lua: {}", function(scenario, code) return load(code, "=code", "t", setmetatable(
  { s = scenario }, { __index = _G }))() end)
tare.step("I loop", function(scenario) scenario:step("I loop") end)
"""


class Lua(Scenarios):
    def setUp(self):
        super().setUp()
        self.write("steps/a.lua", STEPS)

    def test_captures_and_state_of_one_scenario(self):
        results = self.check(
            typed=['2 cores at 1.25 GHz called "a b"', "I say it", "pass"],
            fresh=["I say it", "pass"],
            group=["I say hello", "pass"],
        )
        outputs = [results[name]["output"] for name in ("typed", "fresh", "group")]
        self.assertEqual(outputs, ["integer 3 2.5 a b\n", "nothing\n", "hello\n"])

    def test_tables_files_and_steps_that_call_steps(self):
        case = ["I run it with\n|name|value|\n|A|1|\n|B|2|", "pass"]
        folders = set()
        for result in self.check("-j2", one=case, two=case).values():
            values, folder, *files = result["output"].splitlines()
            self.assertEqual((values, files), ("1 2", ["bin"]))
            folders.add(folder)
        self.assertEqual(len(folders), 2)

    def test_expectations(self):
        echo = "I run `echo hello`"
        self.check(
            code=[echo, "Lua: s:expect { exit_code = 1 }", "fail a.feature:4: .*exit code 0"],
            met=[echo, "Lua: s:expect { output = { 'he', 'lo' }, no_output = 'x' }", "pass"],
            unmet=[echo, "Lua: s:expect { output = { 'he', 'x' } }", 'fail .*pattern "x"'],
            budget=[echo, "Lua: s:expect { budget = { memory = '1KB' } }", "fail .*Lua: .*budget"],
            nothing=[echo, "Lua: s:expect { output = s.typo }", "error .*nothing to expect"],
            key=[echo, "Lua: s:expect { exitcode = 1 }", "error .*did you mean.*exit_code"],
            times=["Lua: s:run('mkdir once', { times = 2 })", "fail"],
            skipped=["Lua: s:skip(s.name .. '!')", "I run `false`", "skip skipped!"],
            verdict=[echo, "Lua: return 1 == 2", "error .*returned false"],
        )

    def test_an_error_is_that_of_one_scenario(self):
        self.check(
            asset=["I run `touch ran`", "Lua: assert(tare.read('x.ptv'))", "error .*:4: .*x.ptv"],
            unheard=["Lua: s:run('true') return nil, 'no mesh'", "error .*returned nil: no mesh"],
            loop=["I loop", "error .*32 deep"],
            dot=["Lua: s.run('true')", "error .*with a colon"],
            outside=["Lua: s:write('../x', '')", "error .*private folder"],
            inner=["Lua: s:step('I fly')", "error .*steps/a.lua:.*I fly: undefined step"],
            late=["Lua: tare.step('x', print)", "error .*cannot be called from a definition"],
            shell=["Lua: os.execute('touch ran')", "error .*not available"],
            huge=[f"{2**64} cores at 1 GHz called ''", "error .*64 bits"],
            fine=["I say hello", "pass"],
        )
        self.assertFalse((self.folder / "ran").exists())

    def test_undefined_steps_give_definitions_to_paste(self):
        steps = ['I cut 2 "a" by 1.5 (mm/s) \\ {x} "', "I run `true`", "it costs 3 $"]
        result = self.check(new=[*steps, r"error a.feature:3: .*undefined step"])["new"]
        self.assertEqual(self.tare("list", code=0).tests["a.feature::new"]["steps"], steps)
        code = re.search(r"tare\.step.*", self.tare("show", "last").out)[0]
        self.assertIn(code, result["reason"])
        self.write("steps/new.lua", code)
        self.check(new=[*steps, "error .*steps/new.lua:1: not written yet"])
        self.write("steps/new.lua", code.replace("error(", "tostring("))
        self.check(new=[*steps, "pass"])

    def test_ambiguous_steps_name_both_places(self):
        self.write("steps/b.lua", 'tare.step("I say hi", print)\ntare.step("the exit {}", print)')
        self.check(
            two=["I say hi", "error .*ambiguous.*steps/a.lua:5 and steps/b.lua:1"],
            builtin=["I run `true`", "the exit code is 1", "error .*built-in.* and steps/b.lua:2"],
            one=["I say ho", "pass"],
        )

    def test_a_broken_file_stops_the_run(self):
        self.feature(a=["I say hi"])
        for code, cause in (
            ("\ntare.step(", "b.lua:2: "),
            ("tare.step('{colour}', print)", r"b.lua:1: .*\{colour\} is none of"),
            ("tare.step('x')", "b.lua:1: .*a function"),
            ("tare.test {}", "b.lua:1: .*tare.test"),
        ):
            self.write("b.lua", code)
            self.refuses("run", "--steps", "b.lua", saying=cause)
        self.refuses("run", "--steps", "gone.lua", saying="gone.lua: No such file")

    def test_where_steps_are_found(self):
        define = """local given = tare.userdata
            tare.step('%s', function(s) s:run { 'echo', '%s', given.A, given.B } end)"""
        self.write("features/steps/all.lua", define % ("all", "all"))
        self.write("given.lua", define % ("given", "given"))
        for name in "xy":
            self.write(f"features/{name}/steps/own.LUA", define % ("own", name))
            self.feature(f"features/{name}/a.feature", **{name: ["own", "all", "given"]})
        words = "--steps", "given.lua", "--steps", "features/steps/all.lua", "-DA=0", "-D", "A=1=2"
        for path, names in ("features", "xy"), ("features/y/a.feature", "y"):
            results = self.results(path, *words, "-DB", code=0)
            self.assertEqual(
                {name: result["output"] for name, result in results.items()},
                {name: f"{name} 1=2 true\nall 1=2 true\ngiven 1=2 true\n" for name in names},
            )

    def test_a_project_defines_steps_and_names_features(self):
        self.write(
            "p/tare.lua",
            """local opt = tare.options { size = { default = "1" } }
            local a = tare.userdata.A
            tare.env { E = "env" }
            local command = { "sh", "-c", "echo $E $*", "", opt.size, a }
            tare.step("I solve", function(s) s:run(command) end)
            tare.suite { "features", name = "f", steps = "more.lua" }
            tare.test { name = "plain", command = "true" }""",
        )
        self.write("p/more.lua", "tare.step('more', function(s) s:step('I solve') end)")
        self.write("p/features/steps/b.lua", "tare.step('most', function(s) s:step('more') end)")
        self.feature("p/features/a.feature", a=["most"])
        run = self.tare("run", "p", "-DA=a", "--", "--size", "7", code=0)
        self.assertEqual(run.statuses, {"f/a.feature::a": "pass", "plain": "pass"})
        self.assertEqual(run.tests["f/a.feature::a"]["output"], "env 7 a\n")

    def test_a_project_with_steps_but_no_features_is_warned_of(self):
        self.write("tare.lua", 'tare.step("x", print)\ntare.test { name = "a", command = "true" }')
        self.assertRegex(self.tare("list", code=0).err, "tare.lua:1: .*no scenario.*tare.suite")

    def test_plain_ctest_judges_generated_scenarios_alike(self):
        self.write("tare.lua", 'tare.suite "a.feature"')
        self.write(
            "b.lua", "tare.step('given', function(s) s:run(tare.userdata.A, { times = 2 }) end)"
        )
        self.feature(
            given=["given"],
            code=["I run `false`", "the exit code is 1"],
            output=["I run `true`", 'the output matches "x"'],
            idle=["I profile `true`"],
            undefined=["I fly"],
        )
        self.tare("ci", "--generate", "--steps", "b.lua", "--define", "A=true", code=0)
        verdicts = self.ctest(self.folder / "build")
        self.assertEqual(len(verdicts), 5)
        passed = [name for name, verdict in verdicts.items() if verdict == "passed"]
        self.assertEqual(passed, ["a.feature::given", "a.feature::code"])
