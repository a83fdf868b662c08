"""Placeholders in the tags of a scenario outline."""

from harness import Case

FEATURE = """@<kind>
Feature: f
  @on.<kind> @<other>
  Scenario Outline: s
    When I run `true`

    @row.<kind>
    Examples:
      | kind    |
      | cpu     |
      | big gpu |
"""


class OutlineTags(Case):
    def test_each_row_fills_them_in(self):
        self.write("a.feature", FEATURE)
        (test,) = self.tare("list", "--tags", "@on.big_gpu", code=0).tests.values()
        self.assertEqual(test["id"], "a.feature::s [big gpu]")
        labels = {label.lstrip("@") for label in test["labels"]}
        self.assertEqual(labels, {"<kind>", "on.big_gpu", "<other>", "row.big_gpu"})
