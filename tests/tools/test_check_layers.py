"""tools/check_layers.py, on small trees of sources."""

import sys

from harness import ROOT, Case


class Layers(Case):
    def faults(self, name, text):
        self.write(f"src/{name}", text)
        done = self.call(sys.executable, ROOT / "tools/check_layers.py", "src", check=False)
        (self.folder / "src" / name).unlink()
        self.assertEqual(done.returncode, 1 if done.stdout else 0)
        return done.stdout

    def test_what_the_table_allows_passes(self):
        for name, header in [
            ("cli/main.c", '"base/list.h"'),
            ("base/list.c", "<sys/types.h>"),
            ("report/table.c", '"report/junit/junit.h"'),
            ("report/junit/junit.c", '"report/table.h"'),
            ("process/pool/pool.c", '"process/keeper/keeper.h"'),
        ]:
            self.assertEqual(self.faults(name, f"#include {header}\n"), "")

    def test_a_bad_include_fails_with_its_place(self):
        for name, header, cause in [
            ("base/list.c", '"os/file.h"', "os/ is a later layer"),
            ("plan/order.h", "<engine/local/local.h>", "engine/ is a later layer"),
            ("process/keeper/keeper.c", '"process/pool/pool.h"', "its sibling process/pool/"),
            ("base/list.c", '"../os/file.h"', "not named by its path from src/"),
            ("base/list.c", '"base/../os/file.h"', "not named by its path from src/"),
        ]:
            faults = self.faults(name, f"\n#include {header}\n")
            self.assertRegex(faults, f"^src/{name}:2: .*{cause}\n$")

    def test_linux_is_for_os_alone(self):
        for code in (
            'f("/proc/self/exe");',
            'f("/sys/fs");',
            "epoll_wait(a);",
            "#include <linux/fs.h>",
        ):
            self.assertRegex(self.faults("engine/a.c", f"/*\n*/\n{code}"), "a.c:3: .*to Linux")
            self.assertEqual(self.faults("os/a.c", code), "")
            self.assertEqual(self.faults("engine/a.c", f"/* {code} */"), "")

    def test_base_does_no_input_or_output(self):
        for code in "#include <sys/stat.h>", 'f("/*"); fopen(a, b); /* */', "time(NULL);":
            self.assertIn("base/ does no I/O", self.faults("base/a.c", code))
            self.assertEqual(self.faults("store/a.c", code), "")

    def test_a_folder_that_the_table_lacks_fails(self):
        self.assertIn("in no layer", self.faults("extra/thing.c", ""))
