"""Reading feature files: Cucumber's own test data, files as people save them, ids and tags."""

import json
import re

from harness import Case

# Prints a step's arguments where `tare list` shows them.
ECHO = """
tare.step("^(?s:.*)$", function(scenario)
  local rows = {}
  for i, row in ipairs(scenario.table or {}) do rows[i] = table.concat(row, "\\31") end
  local text, media_type = scenario.doc_string or "none", scenario.media_type or "none"
  scenario:run { "echo", table.concat(rows, "\\30"), text, media_type }
end)
"""

PLAIN = """@fast
Feature: Plain
  Background:
    Given the environment variable A is "é"

  Rule: Some rule
    Scenario Outline: sizes
      When I run `echo <size>`
      Then the output matches "<size>"
      Examples:
        | size |
        | 1    |
        | 2    |
"""


def scenario(name, *steps, tags=""):
    steps = steps or ["When I run `true`"]
    return f"{tags}\nScenario: {name}\n" + "".join(f"  {step}\n" for step in steps)


def json_lines(path):
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def arguments_of(step):
    argument = step.get("argument", {})
    rows = argument.get("dataTable", {}).get("rows", [])
    text = argument.get("docString", {})
    table = "\x1e".join("\x1f".join(cell["value"] for cell in row["cells"]) for row in rows)
    return ["echo", table, text.get("content", "none"), text.get("mediaType", "none")]


class Cucumber(Case):
    def setUp(self):
        super().setUp()
        self.data = self.shared("gherkin")
        self.languages = "--gherkin-languages", self.data / "languages.json"

    def pickles(self):
        for path in sorted(self.data.glob("good/*.feature")):
            for line in json_lines(path.with_name(f"{path.name}.pickles.ndjson")):
                yield path.name, line["pickle"]

    def test_good_files_yield_cucumbers_scenarios(self):
        run = self.tare("list", self.data / "good", *self.languages, code=0)
        self.assertEqual(len(run.tests), len(list(self.pickles())))
        self.assertGreater(len(run.tests), 190)
        for test, (file, pickle) in zip(run.report["tests"], self.pickles()):
            self.assertTrue(test["id"].startswith(f"{file}::{pickle['name']}"), test["id"])
            self.assertEqual(test["name"], pickle["name"])
            self.assertEqual(test["steps"], [step["text"] for step in pickle["steps"]])
            self.assertEqual(test["labels"], [tag["name"][1:] for tag in pickle["tags"]])

    def test_tables_and_doc_strings_are_cucumbers(self):
        words = "--steps", self.write("echo.lua", ECHO), *self.languages
        run = self.tare("list", self.data / "good", *words, code=0)
        self.assertEqual(
            [test["commands"] for test in run.report["tests"]],
            [[arguments_of(step) for step in pickle["steps"]] for _, pickle in self.pickles()],
        )

    def test_bad_files_give_cucumbers_lines(self):
        run = self.refuses("run", self.data / "bad", *self.languages, saying="12 feature files")
        expected = [
            (path.name, str(error["parseError"]["source"]["location"]["line"]))
            for path in sorted(self.data.glob("bad/*.feature"))
            for error in json_lines(path.with_name(f"{path.name}.errors.ndjson"))
        ]
        self.assertEqual(re.findall(r"(\w+\.feature):(\d+): ", run.err), expected)
        for cause in (
            "unfinished_datatable.feature:5: inconsistent cell count.*end the row with",
            "open_docstring.feature:5: .*doc string of line 4",
            'invalid_language.feature:1: the language "no-such" is not supported',
            'not_gherkin.feature:1: expected "Feature:", got "not gherkin"',
            "repeated_step_docstring.feature:8: .*only one doc string",
            "unexpected_eof.feature:7: unexpected end of file: the tags of line 6",
            "whitespace_in_tags.feature:3: a tag may not contain whitespace",
        ):
            self.assertRegex(run.err, cause)

    def test_every_keyword_of_every_language(self):
        expected = {}
        for code, words in json.loads(self.languages[1].read_text()).items():
            steps = [word for key in ("given", "when", "then", "and", "but") for word in words[key]]
            text = f"#language: {code}\n{words['feature'][-1]}:\n{words['background'][-1]}:\n"
            text += f"{steps[-1]}0\n{words['rule'][-1]}:\n"
            for i, title in enumerate(words["scenario"] + words["scenarioOutline"]):
                text += f"{title}: {i}\n" + "".join(f"{word}<a>\n" for word in steps)
                text += f"{words['examples'][i % len(words['examples'])]}:\n|a|\n|1|\n"
                expected[f"{code}.feature::{i} [1]"] = ["0"] + ["1"] * len(steps)
            self.write(f"{code}.feature", text)
        run = self.tare("list", *self.languages, code=0)
        self.assertEqual({key: test["steps"] for key, test in run.tests.items()}, expected)


class Languages(Case):
    KEYS = "feature background scenario scenarioOutline examples given when then and but".split()
    MADE_UP = json.dumps({"xx": {key: [f"x{key}"] for key in KEYS}})

    def setUp(self):
        super().setUp()
        self.write("a/x.feature", "# language: xx\nxfeature:\nxscenario: s\nxwhen I run `true`\n")
        self.env.update(HOME=f"{self.folder}/home", GEM_HOME=f"{self.folder}/gems", VIRTUAL_ENV="")
        self.env["PATH"] = f"{self.folder}/v[e]nv/bin:/usr/bin:/bin"

    def test_the_file_is_found_where_packages_put_it(self):
        self.refuses("run", "a", saying='x.feature:1: .*"xx" is not supp.*gherkin-languages.json')
        for place in (
            "node_modules/@cucumber/gherkin/dist",
            "v[e]nv/lib/python3.12/site-packages/gherkin",
            "v[e]nv/lib/ruby/vendor_ruby/gherkin",
            "home/.local/lib/python3.9/site-packages/gherkin",
            "gems/gems/cucumber-gherkin-30.0.4/lib/gherkin",
        ):
            path = self.write(f"{place}/gherkin-languages.json", self.MADE_UP)
            self.assertEqual(self.tare("run", "a").statuses, {"x.feature::s": "pass"}, place)
            path.unlink()

    def test_a_wrong_file_is_refused(self):
        for text, cause in ("{\n[", "line 2"), ("[]", "no languages"), ('{"xx": {}}', '"feature"'):
            path = self.write("l.json", text)
            self.refuses("list", "a", "--gherkin-languages", path, saying=f"l.json is not.*{cause}")
        self.refuses("list", "a", "--gherkin-languages", "gone.json", saying="gone.json")


class Files(Case):
    def described(self, content):
        self.write("a.feature", content)
        return self.tare("list", "a.feature", code=0).tests

    def test_files_as_people_save_them(self):
        clean = self.described(PLAIN)
        self.assertEqual(list(clean), ["a.feature::sizes [1]", "a.feature::sizes [2]"])
        keywords = r"(?m)^ *(Feature|Background|Rule|Scenario Outline|Examples|Given|When|Then)"
        for variant in (
            "\ufeff" + PLAIN.replace("\n", "\r\n"),
            PLAIN.replace("\n", "\r"),
            PLAIN.encode("utf-16"),
            PLAIN.rstrip(),
            PLAIN.replace("\n", " \t\n\n"),
            PLAIN.replace("  ", "\u00a0"),
            PLAIN.replace("When ", "When\t").replace(":", " :"),
            re.sub(keywords, lambda match: match[0].lower(), PLAIN),
            re.sub(keywords, lambda match: match[0].upper(), PLAIN),
            b"# caf\xe9\n" + PLAIN.encode(),
        ):
            self.assertEqual(self.described(variant), clean, variant)

    def test_a_step_that_is_not_utf8_says_so(self):
        for test in self.described(PLAIN.encode("latin-1")).values():
            self.assertRegex(test["error"], "a.feature:4: .*save the file as UTF-8")

    def test_steps_are_not_lost_in_a_description(self):
        for start in (
            "Senario: a\nWhen",
            "Scenario a\nWhen",
            "Scenario: a\nWehn",
            "Scenario:\nx\nwhen",
        ):
            self.write("a.feature", f"Feature:\n{start} I run `false`\n" + scenario("b"))
            line = 2 + start.count("\n")
            self.refuses("run", saying=f"a.feature:{line}: this reads as a step")
        prose = "Feature:\nWhen in doubt, measure. For\nexample: this\n* or that\n"
        self.assertEqual(list(self.described(prose + scenario("b"))), ["a.feature::b"])

    def test_errors_come_with_advice_and_stop_the_run(self):
        self.write("good.feature", "Feature:" + scenario("a", "When I run `touch ran`"))
        self.write("z.feature", "Feature:" + scenario("a", "When x", "Thne y", "Senario: b"))
        run = self.refuses("run", saying='z.feature:4: expected a step, .*did you mean "Then "')
        self.assertRegex(run.err, 'z.feature:5: .*did you mean "Scenario:"')
        self.assertFalse((self.folder / "ran").exists())

    def test_files_and_outlines_without_scenarios_are_named(self):
        self.write("a.feature", "Feature:" + scenario("a") + "Examples:\n|x|\n")
        self.write("b.feature", "")
        run = self.refuses("run", saying="no tests in")
        self.assertRegex(run.err, "a.feature:2: .*no rows")
        self.assertIn("b.feature has no scenarios", run.err)

    def test_a_value_may_hold_a_later_placeholder(self):
        outline = scenario("<b>", "* <a> <<b>> <c>") + "Examples:\n|a|b|\n|<b>|<a>|"
        (test,) = self.described("Feature:" + outline).values()
        self.assertEqual((test["name"], test["steps"]), ("<a>", ["<a> <<a>> <c>"]))

    def test_limits(self):
        header = "".join(f"|{i}" for i in range(40)) + "|\n"
        doubling = "".join(f"|<{i + 1}><{i + 1}>" for i in range(39)) + "||\n"
        for text, cause in (
            ("x\n" * 5000, ":100: .*after 100 errors"),
            ("Feature:\n\0", ":2: a NUL byte"),
            ("Feature:" + scenario("a", "* <0>", "Examples:") + header + doubling, ":2: .*256 MiB"),
            ("Feature:" + scenario("a", "* x", "Examples:", "|" * 1002), ":5: .*1000 columns"),
        ):
            self.write("a.feature", text)
            self.refuses("list", saying=f"a.feature{cause}")

    def test_what_a_folder_holds(self):
        for name in "b/c/d.feature", "A.FEATURE", ".git/e.feature", "node_modules/f.feature":
            self.write(f"suite/{name}", "Feature:" + scenario("s"))
        self.assertEqual(self.listed("suite"), ["A.FEATURE::s", "b/c/d.feature::s"])
        self.assertEqual(self.listed("x=suite/b/c/d.feature"), ["x/d.feature::s"])
        self.tree("add_test(first true)", at="suite")
        self.assertEqual(self.listed("suite"), ["first"])
        self.refuses("run", "suite", "-D", "A=1", saying="-D is for Gherkin.*after --")
        self.refuses("run", self.write("empty/x", "").parent, saying=r"not a suite.*\.feature")


class Ids(Case):
    def steps_by_id(self, *scenarios):
        self.write("a.feature", "Feature:" + "".join(scenarios))
        report = self.tare("list", code=0).report["tests"]
        return {test["id"]: test["steps"] for test in report}

    def test_an_id_keeps_its_meaning_when_things_are_added_or_moved(self):
        outline = scenario("rows", "* <a><b>", "Examples:", "|a|b|")
        twins = [scenario("twin", f"* {i}") for i in range(3)]
        before = self.steps_by_id(outline + "|1|x|\n|2|\\n|\n", *twins[:2])
        after = self.steps_by_id(
            *reversed(twins), scenario("new"), outline + "|3|z|\n|2|\\n|\n|1|x|\n"
        )
        self.assertEqual((len(before), len(after)), (4, 7))
        self.assertEqual({key: after.get(key) for key in before}, before)
        self.assertIn("a.feature::rows [1, x]", before)
        self.write("list", "\n".join(before))
        self.assertCountEqual(self.listed("--from-file", "list"), before)

    def test_copies_are_told_apart(self):
        ids = list(self.steps_by_id(*[scenario("same")] * 3))
        self.assertRegex(ids[0], r"^a.feature::same #[0-9a-f]{6}$")
        self.assertEqual(ids[1:], [f"{ids[0]}-2", f"{ids[0]}-3"])


class Tags(Case):
    def setUp(self):
        super().setUp()
        tags = {"none": "", "gpu": "@gpu", "slow": "@slow", "both": "@gpu @slow"}
        self.write(
            "a.feature", "@all\nFeature:\n" + "".join(scenario(n, tags=tags[n]) for n in tags)
        )

    def test_expressions(self):
        for words, expected in (
            (["--tags", "@all and not (@gpu or @slow)"], "none"),
            (["--tags", "-slow"], "none gpu"),
            (["--tags=~@gpu"], "none slow"),
            (["--tags", "gpu,slow"], "gpu slow both"),
            (["--tags", "gpu,slow", "--tags", "-@gpu"], "slow"),
            (["--tags", ""], "none gpu slow both"),
            (["--tags", "@gpu", "-LE", "^slow$"], "gpu"),
        ):
            names = [name.split("::")[1] for name in self.listed(*words)]
            self.assertEqual(names, expected.split(), words)

    def test_labels_of_other_suites_are_tags(self):
        self.tree(
            "add_test(a true)\nadd_test(b true)\nset_tests_properties(b PROPERTIES LABELS gpu)"
        )
        self.assertEqual(self.listed("--tags", "@gpu"), ["b"])

    def test_mistakes(self):
        self.refuses("run", "--tags", "@gpu and", saying="--tags: .*needs a tag at its end")
        self.refuses("run", "--tags", "@gpu @slow", saying='needs "and" or "or" before "@slow"')
        self.refuses("run", "--tags", "@gpus", saying="--tags '@gpus' leaves none of the 4 tests")
