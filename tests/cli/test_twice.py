"""An option that is given twice loses no value in silence."""

from harness import Case, add_test
from option_tables import options_of

# With these, a second value adds to the first.
COLLECTED = {"-R", "-E", "-L", "-LE", "--tags", "--from-file", "--wrap", "--match", "--gpus"}
COLLECTED |= {"--slurm", "--tool-arg", "--steps", "-D", "--stages", "--coverage-exclude", "--from"}
SINGLE = {"--json", "--shard", "--timeout", "--memcheck", "--name", "--tool", "--test"}


class Twice(Case):
    def test_every_option_of_every_command(self):
        warned = {}
        for command in "run", "ci", "bench", "show", "compare", "runs", "submit", "measure":
            for name, words in options_of(self, command).items():
                # With --help the words are read, and nothing is done.
                run = self.tare(command, *words[:2], "--help", report=False)
                if len(words) > 1 and run.code == 0:
                    warned[name] = f"{words[0]} is ignored, since {words[1]} follows" in run.err
                    self.assertEqual(bool(run.err), warned[name])
        self.assertEqual({name for name in COLLECTED if warned.get(name)}, set())
        self.assertEqual({name for name in SINGLE if not warned[name]}, set())

    def test_the_same_value_and_another_spelling(self):
        self.tree(add_test("t", "true"))
        self.assertEqual(self.tare("run", "-j2", "--parallel", "2", code=0).err, "")
        run = self.tare("run", "--retries", "2", "--repeat=until-fail:2", code=0)
        self.assertIn("--retries 2 is ignored", run.err)

    def test_wrappers_nest(self):
        self.tree(add_test("t", 'test "$A $B" = "1 2"'))
        self.tare("run", "--wrap=env A=1 B=1", "--wrap=env B=2", code=0)

    def test_patterns_for_file_names_add_up(self):
        for name in "abc":
            self.write(f"{name}.c", "//pass\n//\n")
        self.assertEqual(self.listed("--tool=true", "--match=^a", "--match=^c"), ["a.c", "c.c"])

    def test_gpus_add_up(self):
        self.tree(add_test("t", "test $CUDA_VISIBLE_DEVICES = 0,1"))
        self.tare("run", "--gpus=0", "--gpus=0,1", "--gpus-per-test=2", code=0)

    def test_so_does_a_list_of_the_project(self):
        self.write(
            "tare.lua",
            """local opt = tare.options { tools = { type = "list", default = { "usual" } } }
            for _, name in ipairs(opt.tools) do tare.test { name = name, command = "true" } end""",
        )
        self.assertEqual(self.listed("--", "--tools", "a", "--tools", "b"), ["a", "b"])
