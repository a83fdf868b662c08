"""Reading CTest's files: directly, through ctest, and beside ctest's own listing."""

import json
import random
import subprocess

from harness import Case, add_test

BEYOND = "foreach(nothing)\nendforeach()\n"


class Reader(Case):
    def both_ways(self, tree):
        """The listing, which must be the same by both routes."""
        direct = self.tare("list", tree, code=0, env={"PATH": "/nowhere"}).tests
        file = tree / "CTestTestfile.cmake"
        original = file.read_bytes()
        file.write_bytes(original + b"\n" + BEYOND.encode())
        self.assertEqual(self.tare("list", tree, code=0, env={"TMPDIR": "."}).tests, direct)
        file.write_bytes(original)
        self.assertEqual(list(self.folder.glob("tare-*")), [])
        return direct

    def assert_like_listing(self, tree, tests):
        output = self.call("ctest", "--show-only=json-v1", cwd=tree, stderr=subprocess.PIPE).stdout
        listing = json.loads(output)["tests"]
        self.assertEqual(list(tests), [test["name"] for test in listing])
        for theirs in listing:
            ours = tests[theirs["name"]]
            properties = {item["name"]: item["value"] for item in theirs.get("properties", [])}
            self.assertEqual(ours["cwd"], properties["WORKING_DIRECTORY"])
            self.assertEqual(ours["labels"], properties.get("LABELS", []))
            self.assertEqual(ours["timeout"], properties.get("TIMEOUT", 1500))
            if "command" in theirs:
                self.assertEqual(ours["command"][1:], theirs["command"][1:])

    def test_the_conformance_project(self):
        self.call("cmake", "-S", self.shared("ctest/conformance"), "-B", "build")
        tests = self.both_ways(self.folder / "build")
        self.assert_like_listing(self.folder / "build", tests)
        self.assertEqual(len(tests), 89)

    def test_random_arguments(self):
        generator = random.Random(3)
        plain = [
            "a",
            ";",
            r"\;",
            r"\\",
            r"\"",
            r"\$",
            r"\n",
            r"\ ",
            "$",
            "${V}",
            "@ ",
            "ö",
            "a[",
            "]",
        ]

        def argument():
            text = "".join(generator.choices(plain, k=generator.randint(0, 4)))
            extra = generator.choice(["", " ", "#", "(", "\\\n", "\n"])
            return generator.choice([text, f'"{text}{extra}"', f"[=[{extra}{text}]]]=]"])

        lines = [
            f"ADD_TEST (t{i} /bin/echo {argument()} {argument()} #[[x]] # y\n {argument()})\n"
            f'set_tests_properties(t{i} PROPERTIES LABELS "{generator.choice(plain)}x;b")\n'
            for i in range(400)
        ]
        tree = self.tree('set(V one "two;three")\n', *lines)
        self.assert_like_listing(tree, self.both_ways(tree))

    def test_what_versions_of_ctest_disagree_on_is_left_to_ctest(self):
        tree = self.tree('set(V value)\nadd_test(t /bin/echo "@V@" -Da="b c" (nested))\n')
        self.assert_like_listing(tree, self.tare("list", code=0).tests)
        tree = self.tree('set(V value)\nadd_test(t /bin/echo "@V@")\n')
        self.assert_like_listing(tree, self.tare("list", code=0).tests)

    def test_conditions_includes_and_folders(self):
        self.write("more.cmake", add_test("included", "true"))
        self.tree(add_test("twice", "true"), "subdirs(deeper)\n", at="dö $x")
        self.tree(add_test("twice", "true"), at="dö $x/deeper")
        tree = self.tree(
            'if(EXISTS "/absent")\n  if(EXISTS "/")\n add_test(no1 x)\n else()\n add_test(no2 x)\n'
            f' endif()\nelseif(NOT EXISTS "/absent")\n  include("{self.folder}/more.cmake")\n'
            'elseif(EXISTS "/")\n  add_test(no3 x)\nelse()\n  add_test(no4 x)\nendif()\n'
            'if("${CTEST_CONFIGURATION_TYPE}" MATCHES "^$")\n  subdirs("dö $x")\nendif()\n',
            add_test("last", "true"),
        )
        tests = self.both_ways(tree)
        self.assertEqual(list(tests), ["included", "dö $x/twice", "dö $x/deeper/twice", "last"])
        self.assertEqual(tests["last"]["cwd"], str(tree))

    def test_files_as_people_save_them(self):
        clean = '# tests\n\nadd_test(a sh -c "x\ny")\n\nSET_TESTS_PROPERTIES(a PROPERTIES LABELS ö)'
        expected = self.both_ways(self.tree(clean + "\n"))
        for content in clean, clean.replace("\n", "\r\n"), "\ufeff" + clean:
            self.assertEqual(self.both_ways(self.tree(content)), expected)

    def test_evaluating_leaves_the_tree_alone_and_keeps_unbuilt_programs(self):
        self.write("CTestCustom.cmake", 'set(CTEST_CUSTOM_PRE_TEST "touch pre")\n')
        self.tree(
            'message(STATUS "hello")\nset(ENV{FROM_TREE} yes)\n',
            add_test("builds", "cp /bin/sh built", FIXTURES_SETUP="f", MINE="x"),
            add_test("uses", "./built", "-c", "test $FROM_TREE = yes", FIXTURES_REQUIRED="f"),
        )
        self.assertIn("MINE", self.tare("list", code=0).err)
        self.assertFalse((self.folder / "pre").exists() or (self.folder / "Testing").exists())
        self.assertEqual(self.tare("run", code=0).statuses, {"builds": "pass", "uses": "pass"})

    def test_a_damaged_file_is_refused_with_its_line(self):
        for text, saying in (
            ('add_test(b "tru', ":2: a quoted argument is not closed"),
            ("add_test([=[b", ":2: a bracket argument"),
            ("add_test(b true", ":2: the file ends before"),
            ("add_te", ":2: expected a CMake command"),
            ("\0\0\0\0", ":2: a NUL byte: this is not text"),
            ('if(EXISTS "/")\n', "ends inside an if"),
            ("endif()\n", r":2: endif\(\) has no if"),
            ("add_test(b)\n", ":2: add_test.. needs a name and a command"),
            ('include("/absent.cmake")\n', ":2: cannot read /absent.cmake"),
            ("add_test(a true)\n" * 1000, ":1001: more tests are called a than the limit"),
            ("subdirs(.)\n", "deeper than the limit of 200"),
            ("set(A aaaaaaaa)\n" + 'set(A "${A}${A}")\n' * 40, "limit of 256 MiB"),
            ("no_such_command()\n", "(?s):2: .*ctest failed too.*no_such_command"),
            ('message(SEND_ERROR "half done")\n', "half done"),
        ):
            with self.subTest(text[:30]):
                self.tree("add_test(a true)\n", text)
                self.refuses("run", saying=saying)

    def test_it_says_when_it_needs_ctest(self):
        self.tree("add_test(a /bin/true)\n", BEYOND)
        self.refuses("run", env={"PATH": "/nowhere"}, saying=":2: .*foreach.*ctest is not in PATH")

    def test_mangled_files_never_crash_it(self):
        generator = random.Random(4)
        clean = (
            'set(V "a;b")\nif(NOT EXISTS "/x")\n'
            + add_test(
                "a", "true", RESOURCE_GROUPS="2,gpus:1;b:2", PASS_REGULAR_EXPRESSION="(a|[b-c])+"
            )
            + add_test("b", "true", ENVIRONMENT_MODIFICATION="A=set:b", TIMEOUT_AFTER_MATCH="1;x")
            + 'else()\nadd_test(c "${V}\\n" #[[x]]\n)\nendif()\n'
        )
        for _ in range(300):
            text = list(clean)
            for _ in range(generator.randint(1, 3)):
                text[generator.randrange(len(text))] = generator.choice(["", *'"\\()[]${};#\0\n:,'])
            self.tree("".join(text))
            self.assertIn(self.tare("list", env={"PATH": "/nowhere"}).code, (0, 2))
