"""Batches on the nodes of a real Slurm cluster."""

from frameworks import FrameworkCase, by_number
from slurm_cluster import start_cluster

WHOLE = "--slurm=-N3 --exclusive"


class OnNodes(FrameworkCase):
    def setUp(self):
        super().setUp()
        self.cases = self.built()
        start_cluster(self)

    def test_batches_spread_over_the_nodes(self):
        acts = {"ACTS": "3=fail 9=skip 20=crash"}
        run = self.tare("run", self.cases, WHOLE, "--batch", env=acts, code=1)
        expected = {n: {3: "fail", 9: "skip", 20: "fail"}.get(n, "pass") for n in range(40)}
        self.assertEqual(by_number(run.tests), expected)
        self.assertGreater(len({run.tests[name]["host"] for name in self.batched(run)}), 1)

    def test_the_cases_of_a_lost_node_run_elsewhere(self):
        once = 'mkdir killed 2>/dev/null && { kill -9 $SLURM_TASK_PID; sleep 600; }; exec "$@"'
        tree = self.tree(self.declare(range(40), ["sh", "-c", once, "sh"]))
        for words in (["--batch-check", "0"], []):
            run = self.tare("run", tree, WHOLE, "--batch", *words, code=0)
            self.assertEqual(run.report["summary"], {"pass": 40})
            self.assertEqual(len(run.report["run"]["losses"]), 1)
            self.assertTrue(self.batched(run))
            (tree / "killed").rmdir()

    def test_ranks_that_tare_places(self):
        program = self.cases / "cases"
        self.write(
            "tare.lua",
            f"""tare.test {{ name = "unit", command = {{ "{program}", "--gtest_filter=*/1?" }},
                            cases = "googletest", ranks = 6, batch = true }}""",
        )
        run = self.tare("run", WHOLE, "--batch-check=0", env={"ACTS": "12=fail"}, code=1)
        expected = {n: "fail" if n == 12 else "pass" for n in range(10, 20)}
        self.assertEqual(by_number(run.tests), expected)
        self.assertGreaterEqual(len(self.batched(run)), 6)
