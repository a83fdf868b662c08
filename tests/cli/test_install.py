"""`cmake --install`, the man page, and the completions in the real shells.

The packages, and a build from a clone, are tried by .ci/install.
"""

import os
import pty
import re
import select
import subprocess

from harness import PATIENCE, TARE, Case


class Reference(Case):
    def commands(self):
        return re.findall(r"(?m)^  ([a-z]+)  +\w", self.tare("--help", code=0).out)

    def flags(self, command):
        return re.findall(r"(?m)^  (-[-\w]+)", self.tare(command, "--help", code=0).out)

    def test_the_man_page_has_every_command_and_flag(self):
        self.write("tare.1", self.tare("manual", code=0).out)
        self.assertEqual(self.call("groff", "-man", "-Tutf8", "-ww", "-z", "tare.1").stdout, "")
        page = self.call("groff", "-man", "-Tascii", "-P-cbou", "tare.1").stdout
        sections = dict(re.findall(r"(?ms)^   tare (\w+)\n(.*?)(?=^ {0,3}\S)", page))
        self.assertEqual(list(sections), self.commands())
        self.assertIn("-LE, --label-exclude REGEX", sections["run"])
        sections["list"] = sections["run"]
        for command, text in sections.items():
            listed = re.findall(r"(?m)(?:^ {7}|, )(-[-\w]+)", text)
            self.assertLessEqual(set(self.flags(command)), set(listed), command)

    def test_each_shell_knows_every_flag(self):
        patterns = {
            "bash": r"(?s)\n    1{command}\)\n(?:(?!esac).)*[ ']{flag}[ ']",
            "zsh": r'(?s)\n    {command}\) specs(?:(?!\) ;;).)*"\*{flag}[=[]',
            "fish": r"__tare_at {command}'.* -[lo] {bare} ",
        }
        scripts = {shell: self.tare("completions", shell, code=0).out for shell in patterns}
        pairs = [(command, flag) for command in self.commands() for flag in self.flags(command)]
        self.assertGreater(len(pairs), 100)
        for shell, pattern in patterns.items():
            for command, flag in pairs:
                wanted = pattern.format(command=command, flag=flag, bare=flag.lstrip("-"))
                self.assertTrue(re.search(wanted, scripts[shell]), (shell, command, flag))

    def test_refusals(self):
        self.refuses("completions", saying="bash, zsh or fish")
        self.refuses("completions", "csh", saying="bash, zsh or fish")
        self.refuses("manual", "run", saying="tare COMMAND --help")


class Shells(Case):
    # What is typed before the tab, and the last word after it.
    COMPLETIONS = {
        "doc": "doctor",
        "help sub": "submit",
        "run --stop": "--stop-on-failure",
        "run --output-j": "--output-junit",
        "ci --rerun": "--rerun-failed",
        "gvtester --write": "--write-pickle",
        "run --sanitizer th": "thread",
        "ci --color=ne": "--color=never",
        "run --repeat until-f": "until-fail:",
        "run --json plai": "plain.json",
        "run --build-dir p": "place/",
        "run -R pla": "pla",
        "run -j plai": "plain.json",
        "run -v plac": "place/",
        "run -- --stop": "--stop",
    }

    def setUp(self):
        super().setUp()
        self.write("plain.json", "")
        self.write("place/file", "")
        self.env.update(HOME=str(self.folder), TERM="dumb", INPUTRC="/dev/null")

    def type_into(self, shell, setup):
        """Types each line and a tab at a real prompt, where `tare` only notes its last word."""
        self.write("script", self.tare("completions", shell[0], code=0).out)
        self.write("bin/tare", '#!/bin/sh\nfor last; do :; done\necho "$last" >>typed\n', True)
        self.env["PATH"] = f"{self.folder}/bin:{self.env['PATH']}"
        lines = [
            setup,
            "source ./script",
            *(f"tare {typed}\t" for typed in self.COMPLETIONS),
            "exit",
        ]
        outer, inner = pty.openpty()
        self.addCleanup(os.close, outer)
        streams = dict(stdin=inner, stdout=inner, stderr=inner)
        with subprocess.Popen(
            ["setsid", "-cw", *shell], cwd=self.folder, env=self.env, **streams
        ) as process:
            os.close(inner)
            os.write(outer, "\n".join(lines).encode() + b"\n")
            try:
                while select.select([outer], [], [], PATIENCE)[0] and os.read(outer, 65536):
                    pass
            except OSError:
                pass  # How a terminal says that the shell has left.
            process.kill()
        return dict(zip(self.COMPLETIONS, self.read("typed").splitlines()))

    def test_bash(self):
        self.assertEqual(self.type_into(["bash", "--norc", "-i"], ":"), self.COMPLETIONS)

    def test_zsh(self):
        setup = "autoload compinit; compinit -uD; setopt no_auto_remove_slash no_auto_list"
        self.assertEqual(self.type_into(["zsh", "-fi"], setup), self.COMPLETIONS)

    def test_fish(self):
        self.write("script", self.tare("completions", "fish", code=0).out)
        code = "source script; for line in $argv; echo (complete -C $line | cut -f1); end"
        lines = [f"tare {typed}" for typed in self.COMPLETIONS]
        offers = self.call("fish", "--no-config", "-c", code, *lines).stdout.splitlines()
        for (typed, word), offer in zip(self.COMPLETIONS.items(), offers, strict=True):
            self.assertEqual(offer, "" if typed.endswith(f" {word}") else word, typed)


class Install(Case):
    def test_a_prefix_holds_everything_and_can_be_moved(self):
        self.call("cmake", "--install", TARE.parent, "--prefix", self.folder / "first")
        home = (self.folder / "first").rename(self.folder / "mövéd home")
        for file, words in {
            "man/man1/tare.1": ["manual"],
            "bash-completion/completions/tare": ["completions", "bash"],
            "zsh/site-functions/_tare": ["completions", "zsh"],
            "fish/vendor_completions.d/tare.fish": ["completions", "fish"],
        }.items():
            self.assertEqual((home / "share" / file).read_text(), self.tare(*words, code=0).out)
        for file in "tare/lua/tare.lua", "tare/gvtester.py", "doc/tare/docs/running.md":
            self.assertTrue((home / "share" / file).is_file(), file)
        said = self.call(home / "bin/tare", "doctor").stdout
        self.assertIn(f"{home}/lib/tare/libtare-opencl.so", said)
        self.assertEqual([path.name for path in (home / "bin").iterdir()], ["tare"])
        self.assertIn("tare", self.call(home / "lib/tare/bin/ctest", "--version").stdout)
