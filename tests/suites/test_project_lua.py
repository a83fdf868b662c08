"""The Lua of a project file: its mistakes, its limits, and the forms in which it is saved."""

import re

from harness import ROOT, Case

ONE = 'tare.test { name = "one", command = "true" }\n'


class Mistakes(Case):
    def test_each_gives_the_line_and_the_cause(self):
        test = 'tare.test { name = "t", command = "true", %s }'
        for code, saying in {
            "x = = 1": "unexpected symbol",
            "local t; print(t.x)": "attempt to index a nil value",
            "error({})": "an error was raised, with no text",
            "error('plain', 0)": "plain",
            "local function f() return 1 + f() end f()": "stack overflow",
            "tare.tset {}": r"there is no tare.tset; did you mean test\?",
            "tare.test 'x'": 'tare.test needs a table, not "x"',
            "tare.test { name = 't' }": "tare.test needs a command",
            "tare.test { command = 'true' }": "tare.test needs a name",
            "tare.test { 't', command = 'true' }": '.* "t" has no key',
            "tare.test { name = 't', command = {} }": ".* names no program",
            "tare.test { name = 't', command = 'true && false' }": ".* `&&`, but no shell",
            "tare.test { name = 't', command = 'true x; false' }": ".* `x;`, but no shell",
            "tare.before { command = [[true '|' \\; 'a;' 2>log]] }": ".* `2>log`, but no",
            "tare.test { name = 't', command = { nil, 'x' } }": "item 1 of command .* is nil",
            "tare.test { name = 't', command = { 'a\\0b' } }": ".* holds a NUL byte",
            "tare.test(setmetatable({}, { __index = {} }))": ".* needs a plain table",
            "local t = {} t[1] = t tare.test { name = 't', command = t }": ".* nested deeper",
            "local t = {} t[1] = t tare.env(t)": ".* nested deeper",
            ONE.strip(): 'a test called "one" was already declared at tare.lua:1',
            test % "timeout = 'soon'": 'timeout .* must be a number from 0 up, not "soon"',
            test % "timeout = 0/0": "timeout .* must be a number",
            test % "ranks = 1.5": "ranks .* must be a whole number",
            test % "serial = 'no'": "serial .* must be true or false",
            test % "labels = { a = 1 }": "labels .* must be a list",
            test % "gpus = 1, gpus_per_rank = 1": "give gpus or gpus_per_rank",
            test % "env = { 'A=1' }": "env .* needs a table such as",
            test % "env = { A = true }": "A in env .* must be a string, not true",
            test % "fail_regex = '('": "fail_regex in tare.test: ",
            test % "budget = { second = 1 }": r'unknown key "second" .* seconds\?',
            test % "budget = { memory = '2 acres' }": "memory .* must be a size",
            test % "budget = { values = { x = {} } }": ".* needs `above` or `below`",
            test % "depends = 'onee'": r'.* "onee", which is not a test; did you mean one\?',
            test % "after = 'none'": '.* "none", which is not a test',
            "tare.project { nmae = 'x' }": r'unknown key "nmae" .* name\?',
            "tare.ci.sanitizer = 'soap'": '.* "soap" is not one of address',
            "print(tare.ci.covrage)": r".* did you mean coverage\?",
            "print(tare.options { mpi = {} }.mip)": r'there is no option "mip"; .* mpi\?',
            "tare.options { a = { implies = 'b' } }": 'there is no option "b"',
            "tare.options { a = { choices = { 'x' }, default = 'y' } }": '.* "y" is not one of x',
            "tare.options {} tare.options {}": "tare.options is called a second time",
            "tare.define { A = print }": "A in tare.define must be a string",
            "tare.before { name = 'build', command = 'true' }": '.* already called "build"',
            "tare.suite { 'nowhere' }": "cannot read the suite nowhere",
            "tare.suite { '.' }": "tare.lua would include itself",
            "os.execute('touch ran')": "os.execute is not available",
            "setmetatable({}, { __gc = print })": "__gc is not available",
            "os.exit(0)": "os.exit is not available",
            "io.popen('touch ran')": "io.popen is not available",
            "assert(load(string.dump(function() end)))": "attempt to load a binary chunk",
            "require 'socket'": "there is no file socket.lua",
        }.items():
            with self.subTest(code):
                self.write("tare.lua", ONE + code)
                run = self.refuses("list", saying=f"^tare: tare.lua:2: {saying}")
                self.assertEqual(run.err.count("\n"), 1)

    def test_an_unknown_key_names_its_own_line_in_a_long_path(self):
        path = self.write("long" * 30 + "/a.lua", "\ntare.test {\n name = 't',\n timeuot = 3 }")
        saying = f'{path}:4: unknown key "timeuot" in tare.test; did you mean timeout?'
        self.refuses("list", path, saying=re.escape(saying))

    def test_other_files(self):
        self.write("p/tare.lua", "assert(require 'lib.a' == require 'lib.a')\ndofile 'b.lua'")
        self.write("p/lib/a.lua", "print('read once') return {}")
        self.write("p/b.lua", "\n\nerror 'in b'")
        self.refuses("list", "p", saying="^read once\ntare: p/b.lua:3: in b\n$")


class Limits(Case):
    def test_nothing_outlasts_the_time(self):
        spin = "function() while true do end end"
        runs = []
        for number, code in enumerate(
            [
                f"while true do pcall(coroutine.wrap(function() xpcall({spin}, {spin}) end)) end",
                "pcall(os.time, 1) pcall(string.find, ('a'):rep(100), ('a*'):rep(20) .. 'b')",
            ]
        ):
            runs.append(self.start("list", self.write(f"{number}.lua", ONE + code)))
        for run in runs:
            self.assertRegex(
                self.finish(run, 2).err, r"\d.lua:2: stopped at the limit of 5 seconds"
            )

    def test_memory(self):
        for code in [
            "pcall(string.rep, 'x', 1 << 30)",
            "local s = 'x' while true do pcall(function() s = s .. s end) end",
            "s = ('x'):rep(1e7) for i = 1, 1e9 do tare.test { name = i, command = { s } } end",
        ]:
            self.write("tare.lua", ONE + code)
            self.refuses("list", saying="tare.lua:2: stopped at the limit of 256 MiB")

    def test_printing(self):
        self.write("tare.lua", "while true do pcall(print, ('x'):rep(999)) end")
        self.refuses("list", saying="tare.lua:1: stopped at the limit of 1 MiB of printed")


class Forms(Case):
    def test_as_people_save_it(self):
        text = "#!/usr/bin/env tare\n" + ONE + "tare.test {\n name = 'é',\n comand = 'x' }"
        for name, content in {
            "bom": text.encode("utf-8-sig"),
            "crlf": text.replace("\n", "\r\n").encode(),
            "utf16": text.encode("utf-16"),
        }.items():
            self.refuses("list", self.write(f"{name}.lua", content), saying='lua:5: .* "comand"')
        self.refuses("list", self.write("c.lua", b"\x1bLuaT\0"), saying="c.lua:1: .* compiled")

    def test_pairs_is_in_order_and_print_leaves_the_report_alone(self):
        names = [f"t{number:02}" for number in range(40)]
        table = ", ".join(f"{name} = 1" for name in reversed(names))
        code = "print(n) tare.test { name = n, command = 'true' }"
        self.write("tare.lua", f"for n in pairs {{ {table} }} do {code} end")
        run = self.tare("list", code=0, report=False)
        self.assertEqual((run.out.split(), run.err.split()), (names, names))

    def test_the_stubs_have_all_of_the_interface(self):
        stubs = (ROOT / "share/lua/tare.lua").read_text()
        self.write("tare.lua", ONE + "for name in pairs(tare) do print(name) end")
        declared = re.findall(r"^(?:function )?tare\.(\w+)", stubs, re.MULTILINE)
        self.assertCountEqual(self.tare("list", code=0).err.split(), declared)
        for kind, call in {
            "Test": "tare.test { zzzz = 1 }",
            "Suite": "tare.suite { zzzz = 1 }",
            "Step": "tare.after { zzzz = 1 }",
            "Option": "tare.options { a = { zzzz = 1 } }",
            "Budget": "tare.test { name = 1, command = 'x', budget = { zzzz = 1 } }",
        }.items():
            self.write("tare.lua", call)
            keys = self.tare("list", code=2).err.partition("the keys are ")[2].strip().split(", ")
            fields = stubs.partition(f"@class tare.{kind}\n")[2].partition("\n\n")[0]
            self.assertCountEqual(keys, re.findall(r"@field (\w+)", fields))
