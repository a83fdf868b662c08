"""What the tests of the HTML report share: made-up runs, a page's data, and a browser."""

import json
import re

from browser import Browser, find_chromium
from harness import Case


def result(name, status="pass", **members):
    return dict(id=name, status=status, **members)


def ran(name, slot, start, seconds, **members):
    return result(name, slot=slot, start=start, seconds=seconds, **members)


class Page(Case):
    def data(self, name="r.html"):
        (text,) = re.findall(r'<script id="data"[^>]*>(.*?)</script>', self.read(name), re.DOTALL)
        head, *results = json.loads(text)
        return head, {one["id"]: one for one in results if not one.get("retried")}

    def run_with_page(self, *words, code, **options):
        run = self.tare("run", "--html=r.html", *words, code=code, **options)
        return run.report["run"]["id"]

    def made_up(self, name, tests, **members):
        """A run as --json writes it, for figures that no test could count on."""
        return self.write(name, json.dumps(dict(dict(format=1, run={}, tests=tests), **members)))


class BrowsedPage(Page):
    """One browser serves them all."""

    @classmethod
    def setUpClass(cls):
        cls.page = find_chromium() and Browser(find_chromium())
        if cls.page:
            cls.addClassCleanup(cls.page.close)

    def open(self, fragment="", **options):
        self.require(find_chromium() or "/usr/bin/chromium")
        self.page.open(self.folder / "r.html", fragment, **options)
        self.addCleanup(lambda: self.assertEqual(self.page.complaints, []))
        self.assertEqual(self.page.complaints, [])

    def show(self, tests, code, fragment="", **members):
        self.tare("show", self.made_up("r.json", tests, **members), "--html=r.html", code=code)
        self.open(fragment)

    def text(self, selector):
        return "\n".join(self.page.each(selector))

    def names(self, within="#tests"):
        return self.page.each(f"{within} a.name")

    def labels(self):
        return self.page.each("dialog svg[role=img]", "it.ariaLabel")
