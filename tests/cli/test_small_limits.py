"""tare under a low `ulimit -s` or `ulimit -v`."""

import resource
import unittest

from harness import SANITIZED, Case, add_test
from process.test_unruly import limit


@unittest.skipIf(SANITIZED, "the sanitizers need far more of both")
class SmallLimits(Case):
    def test_a_small_stack_is_the_tests_alone(self):
        self.tree(add_test("t", "test $(ulimit -s) = 32"))
        small = dict(preexec_fn=limit(resource.RLIMIT_STACK, 32 << 10), code=0)
        self.env = {"PATH": "/usr/bin:/bin"}
        self.tare("run", "--html=r.html", "--junit=r.xml", **small)
        self.tare("show", "--slowest=1", **small)

    def test_out_of_memory_names_the_limit_and_the_file(self):
        self.tree(add_test("t", "true"))
        small = dict(preexec_fn=limit(resource.RLIMIT_AS, 64 << 20))
        self.write("numbers.json", "[" + "1," * 4_000_000 + "1]")
        for words, name in [
            ("show /dev/zero", "/dev/zero"),
            ("run --from-file /dev/zero", "/dev/zero"),
            ("measure --from /dev/zero", "/dev/zero"),
            ("show numbers.json", "numbers.json"),
            ("run --resource-spec-file numbers.json", "numbers.json"),
        ]:
            self.refuses(*words.split(), saying=rf"memory: .*\(ulimit -v\).* is {name}", **small)

    def test_an_oversized_log_is_refused_by_name(self):
        log = self.write(".tare/runs/20260101-000000-000000/log.jsonl", "")
        with log.open("r+b") as file:
            file.truncate(17 << 30)
        self.refuses("show", saying="log.jsonl: the file is larger than the limit")
