"""The HTML report's source view, from real compilers and checkers to the browser."""

import json
import shutil

from drivers.test_ci import Project
from pages import BrowsedPage, result

OLD = """#include <stdio.h>
int spare(int x) {
    int unused;
    return x;
}
int main(int count, char **words) {
    if (count > 5)
        puts("</script><img src=x>");
    return !words;
}
"""

NEW = OLD.replace(
    "int spare",
    "int fresh(int x) {\n    int unused; /* too */\n\n    return x ? 1 : 2;\n}\nint spare",
).replace("    return !words", "    count++;\n    return !words")

OVERFLOW = """#include <stdlib.h>
int main(int count, char **words) {
    int *cells = malloc(4 * sizeof *cells);
    cells[3 + count] = 1;
    free(cells);
    return !words;
}
"""


class Source(BrowsedPage, Project):
    def setUp(self):
        super().setUp()
        lines = "add_compile_options(-Wall)", "add_executable(a lib/a.c)"
        self.project(*lines, "add_test(NAME t COMMAND a)", languages="C")

    def lines(self, selector):
        return self.page.each(f"dialog {selector}", "Number(it.firstChild.innerText)")

    def marks(self):
        pair = "[Number(it.previousSibling.firstChild.innerText), it.innerText]"
        return dict(self.page.each("dialog .line + .mark", pair))

    def assert_leads_with_what_is_new(self):
        self.open()
        self.assertIn("1 new warning · 2 changed lines never ran", self.text("header"))
        self.assertEqual(self.names("#new-warnings"), ["lib/a.c:3"])
        self.assertEqual(self.names("#untested"), ["lib/a.c", "2–5"])
        bottoms = self.page.each("#new-warnings, #untested", "it.getBoundingClientRect().bottom")
        self.assertLess(max(bottoms), 500)
        self.page.click("#untested a")
        self.assertEqual(self.lines(".current"), [2])
        self.assertEqual(self.lines(".line:has(.changed[title])"), [2, 3, 4, 5, 6, 14])

    def test_lines_functions_branches_and_what_is_new_since_a_baseline(self):
        self.write("src/lib/a.c", OLD)
        self.build("--coverage")
        self.write("src/lib/a.c", NEW)
        self.build("--coverage", "--baseline=last", "--html=r.html")
        self.assert_leads_with_what_is_new()
        self.assertEqual(self.page.each("dialog .line code", "it.textContent"), NEW.splitlines())
        self.assertEqual(self.page.each("img"), [])
        self.assertEqual(self.lines(".missed"), [2, 5, 7, 9, 13])
        self.assertEqual(self.lines(".partly"), [12])
        self.assertEqual(self.page.each("dialog .branches"), ["0/2", "1/2"])
        self.assertRegex(self.text("dialog dl"), r"called\s+1 of 3\s+Branches taken\s+1 of 4")
        self.assertRegex(self.marks()[3], "new warning unused variable")
        self.assertRegex(self.marks()[8], "! warning unused variable")
        self.page.press("j", "j", "k")
        self.assertEqual(self.lines(".current"), [3])
        self.page.click("dialog .functions summary")
        self.assertRegex(self.text("dialog tbody"), r"fresh\s+2\s+never\s+spare\s+7\s+never\s+main")
        self.page.click("dialog tbody tr:nth-child(2) a")
        self.assertEqual(self.lines(".current"), [7])

    def test_a_job_with_only_the_baselines_report_asks_git(self):
        self.write("src/lib/a.c", OLD)
        self.commit("src")
        self.write("base.json", json.dumps(self.build("--coverage").report))
        shutil.rmtree(self.folder / ".tare")
        self.write("src/lib/a.c", NEW)
        self.build("--coverage", "--baseline=base.json", "--html=r.html")
        self.assert_leads_with_what_is_new()
        shutil.rmtree(self.folder / "src")
        self.tare("show", "--html=again.html", code=0)
        self.assertEqual(self.read("again.html"), self.read("r.html"))

    def test_an_error_is_at_its_line_without_coverage_and_only_own_files_are_there(self):
        self.write("outside.h", "#warning far\n/* password */\n")
        self.write("src/lib/.hidden.h", "#warning hidden\n/* password */\n")
        (self.folder / "src/lib/linked.h").symlink_to(self.folder / "outside.h")
        code = '#include "linked.h"\n#include ".hidden.h"\nint main(void) { return nothing; }\n'
        self.write("src/lib/a.c", code)
        self.build(code=1)
        self.write("src/lib/a.c", "mended\n")
        self.tare("show", "--html=r.html", code=1)
        self.assertNotIn("password", self.read("r.html"))
        self.open()
        self.assertRegex(self.text("#omitted"), r"hidden.h: .*hidden file\s+.*linked.h: .*outside")
        self.page.click("#build summary a")
        self.assertEqual(self.page.each("dialog .line code"), code.splitlines())
        self.assertRegex(self.marks()[3], "error .*nothing")

    def test_findings_of_a_sanitizer_and_of_valgrind(self):
        self.write("src/lib/a.c", OVERFLOW)
        self.build("--sanitizer=address", "--html=r.html", code=1)
        self.open()
        self.assertEqual(self.names("#findings"), ["lib/a.c:3", "t", "lib/a.c:4", "t"])
        self.page.click("#findings a")
        self.assertRegex(self.marks()[4], "(?s)heap-buffer-overflow.*WRITE of size 4.*in t")
        self.require(shutil.which("valgrind") or "/usr/bin/valgrind")
        self.ci("src", "--build-dir=plain", "--build-type=Debug", "--stages=configure,build")
        self.run_with_page("plain", "--memcheck=valgrind", code=1)
        self.open("#file=lib%2Fa.c")
        self.assertIn("Invalid write of size 4", self.marks()[4])
        self.write("src/lib/a.c", "mended\n")
        self.tare("show", "--html=r.html", code=1)
        self.open()
        self.assertIn("lib/a.c: it has changed since the run", self.text("#omitted"))

    def test_counts_of_the_last_release_and_the_size_limit(self):
        sizes = {"huge.c": 2100, **{f"f{i}.c": 1900 for i in range(9)}, "small.c": 2}
        files = [dict(path=p, counts=[0], source=["x" * 1024] * n) for p, n in sizes.items()]
        kept = self.write("counts", "\n".join(map(json.dumps, files)))
        stage = result("coverage", stage="coverage")
        stage["attachments"] = [dict(role="coverage", name="c", file=str(kept))]
        stage["coverage"] = [dict(path=path, lines=1, covered=0) for path in [*sizes, "lost.c"]]
        self.show([result("t")], 0, "#file=small.c", stages=[stage])
        self.assertLess((self.folder / "r.html").stat().st_size, 16.5 * 2**20)
        self.assertEqual(self.lines(".missed"), [1])
        expected = r"f8.c: .*16 MiB.*\s+huge.c: .*2 MiB\s+lost.c: its text is not stored"
        self.assertRegex(self.text("#omitted"), expected)
