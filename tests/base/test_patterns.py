"""tare's two dialects of patterns, beside Python's `re` and the real ctest."""

import random
import re
import warnings

from harness import AS_CTEST, Case, add_test


def compose(generator, pieces, most):
    return "".join(generator.choices(pieces, k=generator.randint(1, most)))


class Python(Case):
    def check(self, cases):
        self.write("tool", '#!/bin/sh\nexec cat "$1.output"\n', executable=True)
        expected = {}
        for number, (pattern, text) in enumerate(cases):
            self.write(f"suite/{number}.misc", f"//pass\n//\n//{pattern}\n")
            self.write(f"suite/{number}.misc.output", text)
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    compiled = re.compile(pattern, re.MULTILINE)
                found = compiled.search(text) or compiled.search("")
                expected[pattern, text] = "pass" if found else "fail"
            except re.error:
                expected[pattern, text] = "error"
        statuses = self.tare("run", "suite", "--tool", "./tool").statuses
        got = {case: statuses[f"{number}.misc"] for number, case in enumerate(cases)}
        self.assertEqual({case: got[case] for case in got if got[case] != expected[case]}, {})
        self.assertEqual(set(got.values()), {"pass", "fail", "error"})

    def test_where_pcre2_differs(self):
        patterns = [
            *(r"a\Z", r"^a{,2}b", r"^a{,}b", r"a\vb", r"a[\v]b", r"(?a)^\w+$", r"^\w+$", r"(?u)ö"),
            *("[[:alpha:]]", "[:alpha:]", r"\u00f6", r"\xf6", r"\U0001F600", r"a{ 1}", "a{}"),
            *(r"\h", r"\pL", r"a\Kb", r"\Qa\E", "(*ACCEPT)x", "(?<n>a)", "(?P<n>a)(?P=n)", r"\x4"),
            *("(?i)Ö", "(?x) a b # [", "(?#[)b", r"(?<=a)\n^$", "a.b", r"\d", r"[^]a]", "(?s)a.b"),
        ]
        texts = ["a\n", "aab", "a\nb", "a\vb", "ö", "a]", "😀", "a{ 1}", "a{}", "٣", "a\rb", "ab"]
        self.check([(pattern, text) for pattern in patterns for text in texts])

    def test_random_patterns(self):
        generator = random.Random(1)
        pieces = [*"aabb.^$|*?", "(a|b)", "[", "]", "[^a]", r"\b", r"\s", "{2}", "{,1}", "(", ")"]
        texts = ["a", "b", "\n", " ", "]"]
        self.check(
            [(compose(generator, pieces, 5), compose(generator, texts, 6)) for _ in range(600)]
        )


class CMake(Case):
    def test_random_patterns(self):
        generator = random.Random(2)
        pieces = [*"aabb.^$|*+?()\\-{", "[a-c]", "[^a]", "[]a]", r"[\]", "[b-]", "(a|b)", "\n"]
        texts = ["a", "b", "c", "\n", "\r\n", "]", "\\", "-", "{", "\0"]
        tests = []
        for number in range(1000):
            text = self.write(f"texts/{number}", compose(generator, texts, 6))
            pattern = compose(generator, pieces, 5)
            tests.append(add_test(f"t{number}", "cat", text, PASS_REGULAR_EXPRESSION=pattern))
        tree = self.tree(*tests)
        run = self.tare("run", "-j2")
        # A pattern that ctest cannot compile never matches there, and is an error here.
        verdicts = {**AS_CTEST, "error": "failed"}
        got = {name: verdicts[status] for name, status in run.statuses.items()}
        self.assertEqual(got, self.ctest(tree, "-j2"))
        self.assertEqual(set(run.report["summary"]), {"pass", "fail", "error"})
        refused = self.call("ctest", "-N").stdout.count("Error in compile")
        self.assertEqual(run.report["summary"]["error"], refused)

    def test_a_broken_fail_pattern_is_not_a_pass(self):
        self.tree(add_test("t", "echo 'a('", FAIL_REGULAR_EXPRESSION="a("))
        test = self.tare("run", code=1).tests["t"]
        self.assertEqual(test["status"], "error")
        self.assertIn('FAIL_REGULAR_EXPRESSION: bad pattern "a("', test["reason"])
