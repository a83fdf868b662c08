"""Every kind of file that people write for tare, as their editors save it, and past its limit."""

import json
import os
import resource

from cdash_server import Server
from harness import SANITIZED, Case, add_test

FORMS = {
    "a mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last newline": lambda text: text.rstrip("\n"),
    "blank lines at the end": lambda text: text + "\n \n\t\n",
    "Notepad's Unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}

NOT_TEXT = {
    "UTF-16LE without a mark": (lambda text: text.encode("utf-16-le"), ":1: a NUL byte"),
    "UTF-16BE without a mark": (lambda text: text.encode("utf-16-be"), ":1: a NUL byte"),
    "half a pair": (
        lambda text: text.replace("\n", "\n\udc00", 1).encode("utf-16", "surrogatepass"),
        ":2: the file is marked as UTF-16, but has half a character",
    ),
    "cut off": (lambda text: text.encode("utf-16")[:-1], ":[0-9]+: .* ends within a character"),
}

TREE = "# Two tests\nadd_test(größe true)\nadd_test(b true)\n"


class Forms(Case):
    def check(self, name, text, *words, expected, without=()):
        """`expected` has the statuses of `tare run WORDS`."""
        for form, (save, saying) in NOT_TEXT.items():
            with self.subTest(form):
                self.write(name, save(text))
                run = self.tare("run", *words)
                self.assertNotEqual(run.code, 0)
                self.assertRegex(run.out + run.err, name + saying)
        for form in FORMS.keys() - without:
            with self.subTest(form):
                self.write(name, FORMS[form](text))
                self.assertEqual(self.tare("run", *words).statuses, expected)

    def test_a_header(self):
        text = "//xfail:3\n//-x\n//^größe$\n"
        self.write("tool", '#!/bin/sh\ntest "$1" = -x && echo größe && exit 3\n', executable=True)
        self.check("a.c", text, "a.c", "--tool=./tool", expected={"a.c": "xfail"})

    def test_ctests_files(self):
        both = {"größe": "pass", "b": "pass"}
        self.check("CTestTestfile.cmake", TREE, expected=both, without=["CR"])
        text = "# Not here\nset(CTEST_CUSTOM_TESTS_IGNORE\n größe)\n"
        self.check("CTestCustom.cmake", text, expected={"b": "pass"}, without=["CR"])

    def test_a_folder_does_not_lose_its_tests_to_lone_crs(self):
        self.tree("add_test(a true)\nsubdirs(sub)\n")
        self.tree("# Fails\radd_test(b false)\r", at="sub")
        self.refuses("run", saying="sub/CTestTestfile.cmake: its lines end with CR alone")

    def test_a_list_of_tests(self):
        self.tree(TREE)
        self.check("list", "# One\n größe \n", "--from-file=list", expected={"größe": "pass"})

    def test_a_resource_file(self):
        self.tree(
            add_test("a", "test $CTEST_RESOURCE_GROUP_0_X = id:b,slots:2", RESOURCE_GROUPS="x:2")
        )
        machine = {"x": [{"id": "a"}, {"id": "b", "slots": 2}]}
        text = json.dumps({"version": {"major": 1, "minor": 0}, "local": [machine]}, indent=1)
        self.check("r.json", text, "--resource-spec-file=r.json", expected={"a": "pass"})

    def test_a_project_file(self):
        text = '-- One\ntare.test { name = "größe", command = [[test\n1 = 1]] }\n'
        self.check("tare.lua", text, expected={"größe": "pass"})

    def test_a_project_file_in_latin_1_is_taken_only_if_that_changes_nothing(self):
        code = 'tare.test { name = "t", command = "echo größe", fail_regex = %s }\n'
        self.write("tare.lua", "-- Jörg\n".encode("latin-1") + (code % '"größe"').encode())
        self.tare("run", code=1)
        for pattern in '"größe"', "[[größe]]":
            self.write("tare.lua", ("\n" + code.replace("größe", "x") % pattern).encode("latin-1"))
            self.refuses("run", saying="tare.lua:2: .*save the file as UTF-8")

    def test_what_is_given_in_place_of_a_run_is_named(self):
        self.tree(add_test("a", "true"))
        listing = self.tare("list", "--json", "-", code=0).out
        for content, kind in (
            ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
            (b"PK\x03\x04....", "zip"),
            (b"\x1f\x8b\x08", "gzip"),
            ("<?xml version='1.0'?>", "XML"),
            ("(lp0\n.", "protocol 0"),
            (b"\x80\x02]c__main__\r\nGPUVerifyTestKernel\r\n", "line ends"),
            (listing, "tare list --json"),
        ):
            self.write("run", content)
            self.refuses("show", "./run", saying=kind)

    def test_a_feature(self):
        text = 'Feature: F\nScenario: ö\nWhen I run `echo ä`\nThen the output matches "^ä$"\n'
        self.check("a.feature", text, "a.feature", expected={"a.feature::ö": "pass"})

    def test_a_baseline(self):
        self.tree(add_test("größe", "exit 1"))
        text = json.dumps(self.tare("run", code=1).report, indent=1, ensure_ascii=False)
        for form, save in FORMS.items():
            with self.subTest(form):
                self.write("old.json", save(text))
                self.tare("run", "--baseline=old.json", code=0)
        for save, saying in NOT_TEXT.values():
            self.write("old.json", save(text))
            self.refuses("run", "--baseline=old.json", saying=f"old.json{saying}")

    def test_what_follows_a_header_need_not_be_text(self):
        self.write("a.c", "//pass\n//\n\nint\n".encode("utf-16") + b"\x00\xdc\x00")
        self.tare("run", "a.c", "--tool=true", code=0)


class PastedText(Case):
    def test_an_indented_pattern(self):
        self.write("a.c", "//pass\n//\n //never\n")
        self.write("b.c", "//pass\n//\n\n // A comment\n")
        self.assertRegex(self.tare("run", "a.c", "--tool=true", code=0).err, "a.c:3: .*indented")
        self.assertEqual(self.tare("run", "b.c", "--tool=true", code=0).err, "")

    def test_lua(self):
        for line, saying in ("x\u00a0= 1", "no-break space"), ("x = \u201ca\u201d", "curly quote"):
            self.write("tare.lua", f"-- a \u2013 b\n{line}\n")
            self.refuses("list", saying=f"tare.lua:2: .*; it has a {saying}")

    def test_a_step(self):
        self.write("a.feature", "Feature: F\nScenario: S\nWhen I\u00a0run `true`\n")
        (test,) = self.tare("run", "a.feature", code=1).tests.values()
        self.assertRegex(test["reason"], "undefined step.*no-break space")

    def test_a_header(self):
        self.write("a.misc", "//\u00a0pass\n//\n")
        self.write("b.misc", "//pass\n//\n//misc \n")
        tests = self.tare("run", "--tool=echo", code=1).tests
        self.assertIn("no-break space", tests["a.misc"]["reason"])
        self.assertIn("a blank at the end of a pattern", tests["b.misc"]["reason"])


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))


class Limits(Case):
    """Under a cap on memory and CPU time."""

    def test_a_file_past_its_limit_is_not_read(self):
        self.tree(add_test("a", "true", RESOURCE_GROUPS="x:1"), at="tree")
        self.tare("run", "tree", code=0)
        url = f"--url={Server(self).url}"
        for name, limit, *words in (
            ("b/CTestTestfile.cmake", "1 GiB", "list", "b"),
            ("big.lua", "16 MiB", "list", "big.lua"),
            ("big.feature", "64 MiB", "list", "big.feature"),
            ("big", "256 MiB", "list", "tree", "--from-file=big"),
            ("big", "16 MiB", "run", "tree", "--resource-spec-file=big"),
            ("big", "2 GiB", "show", "./big"),
            ("big", "2 GiB", "measure", "--from=big"),
            ("big", "64 KiB", "submit", url, "--token-file=big"),
        ):
            with self.subTest(words):
                os.truncate(self.write(name, ""), 3 << 30)
                saying = f"{name}: the file is larger than the limit of {limit}"
                self.refuses(*words, saying=saying, preexec_fn=cap)

    def test_a_list_that_doubles(self):
        self.tree("set(A a)\n", "set(A ${A} ${A})\n" * 40)
        self.refuses("list", saying="limit of 256 MiB", preexec_fn=cap)

    def test_includes_that_double(self):
        for i in range(30):
            self.write(f"{i}.cmake", f'include("{self.folder}/{i + 1}.cmake")\n' * 2)
        self.write("30.cmake", "# A comment\n" * 10000)
        self.tree(f'include("{self.folder}/0.cmake")')
        self.refuses("list", saying="read again come to more than the limit", preexec_fn=cap)

    def test_a_long_list_on_many_tests(self):
        labels = "x;" * 3000
        self.tree(
            "add_test(a true)\n",
            f'set_tests_properties({"a " * 30000} PROPERTIES LABELS "{labels}")',
        )
        self.refuses("list", saying=":2: properties that are set on several", preexec_fn=cap)

    def test_a_pickle_has_a_lower_limit_than_a_report(self):
        os.truncate(self.write("big", b"\x80\x02"), 1 << 30)
        self.refuses("show", "./big", saying="limit of 64 MiB", preexec_fn=cap)

    def test_many_modifications_of_the_environment(self):
        def appends(count):
            return ";".join(f"A=path_list_append:{i};B{i % 9}=set:{i}" for i in range(count))

        expected = ":".join(map(str, range(20000)))
        self.tree(
            add_test("many", 'printf %s "$A" >a', ENVIRONMENT_MODIFICATION=appends(20000)),
            add_test("too many", "true", ENVIRONMENT_MODIFICATION=appends(30000)),
        )
        run = self.tare("run", code=1, preexec_fn=cap)
        self.assertEqual(self.read("a"), expected)
        self.assertIn("A grows longer than the limit of 128 KiB", run.tests["too many"]["reason"])

    def test_many_variables(self):
        self.tree(
            add_test("a", "true", ENVIRONMENT=";".join(f"V{i % 200000}={i}" for i in range(200001)))
        )
        self.assertEqual(
            self.tare("list", code=0, preexec_fn=cap).tests["a"]["env"]["V0"], "200000"
        )

    def test_many_measurements(self):
        pairs = " ".join(f"MEASUREMENT m{i % 150000}={i}" for i in range(150001))
        self.tree(f"add_test(a true)\nset_tests_properties(a PROPERTIES {pairs})\n")
        self.tare("list", code=0, preexec_fn=cap)

    def test_a_long_value_in_ctestconfig_is_not_copied(self):
        self.tree("add_test(a true)\n")
        self.tare("run", code=0)
        copies = 'set(B "${A}")\n' * 20000
        self.write(
            "CTestConfig.cmake", f"set(A {'a' * 500000})\n{copies}set(CTEST_SUBMIT_URL ${{B}})"
        )
        self.refuses("submit", saying="CTestConfig.cmake:20002", preexec_fn=cap)


class Words(Case):
    def test_only_commands_that_read_a_project_take_words_after_dashes(self):
        self.tree("add_test(a true)\n")
        self.tare("run", code=0)
        for words in ["runs"], ["show"], ["compare", "last", "last"], ["submit"]:
            self.refuses(*words, "--", "--mpi", saying='"--mpi" follows --')
