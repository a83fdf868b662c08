#!/usr/bin/env python3
"""Checks that each folder of src/ uses only what it may: the layers before it, and Linux only
through os/. `./dev lint` calls it.

Usage: check_layers.py [SRC]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A layer may use those before it. Its own files and its subfolders may use each other, but a
# subfolder may use only the siblings that are listed for it here.
LAYERS: dict[str, dict[str, list[str]]] = {
    "base": {},
    "os": {},
    "model": {},
    "measure": {"benchmarks": ["frameworks"]},
    "plan": {},
    "store": {},
    "process": {"pool": ["keeper"]},
    "machine": {},
    "suites": {"project": ["ctest", "gherkin", "lua"]},
    "engine": {},
    "report": {"ctest": ["cdash"], "github": ["markdown"]},
    "drivers": {
        "ci": ["run"],
        "bench": ["ci", "run"],
        "bisect": ["bench"],
        "ctest": ["run"],
        "gvtester": ["run"],
    },
    "cli": {"commands": ["options"]},
}

# The one header from outside src/: what the probes write, and measure/gpu/ reads.
PROBE_FORMAT = "probes/format.h"

# What is particular to Linux, which only os/ may name.
LINUX = re.compile(
    r"""["<]/?(proc|linux)\b[/"] | "/sys\b | "/dev/shm
    | <sys/(epoll|eventfd|inotify|prctl|sendfile|signalfd|syscall|sysinfo|timerfd|vfs)\.h>
    | \b(epoll_|inotify_|memfd_|pidfd_|timerfd_|sched_[gs]etaffinity|CPU_(ALLOC|COUNT|SET))\w*
    | \b(close_range|copy_file_range|eventfd|fallocate|madvise|mremap|prctl|prlimit|renameat2
        |sendfile|setns|signalfd|splice|statfs|statx|sync_file_range|syscall|unshare)\(
    | \b(O_TMPFILE|O_PATH|F_[GS]ETPIPE_SZ|POLLRDHUP|SI_KERNEL|SO_PEERCRED)\b""",
    re.VERBOSE,
)

# Files, clocks and signals, which base/ leaves to os/.
INPUT_OUTPUT = re.compile(
    r"""<(dirent|fcntl|ftw|fts|glob|poll|unistd|sys/(?!types|queue)\w+)\.h>
    | \b(f?open|fread|fwrite|f?printf|f?puts|realpath|remove|rename|system
        |clock|clock_gettime|time|nanosleep|kill|raise|sigaction|signal)\(""",
    re.VERBOSE,
)
# Out of memory, it says so and exits.
MAY_WRITE = Path("base/memory.c")

COMMENT_OR_LITERAL = re.compile(
    r"""(/\*.*?\*/|//[^\n]*)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S
)
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def include_fault(user: Path, header: str, quoted: bool) -> str | None:
    """Why the file `user`, given from src/, may not include `header`."""
    layer, folder = user.parts[:2]
    used = Path(header).parts
    if header == PROBE_FORMAT or not (quoted or used[0] in LAYERS):
        return None
    if used[0] not in LAYERS or ".." in used:
        return f"{header} is not named by its path from src/"
    order = list(LAYERS)
    if order.index(used[0]) > order.index(layer):
        return f"{layer}/ may not use {header}: {used[0]}/ is a later layer"
    siblings = used[0] == layer and len(user.parts) > 2 and len(used) > 2
    if siblings and used[1] not in (folder, *LAYERS[layer].get(folder, [])):
        return f"{layer}/{folder}/ may not use its sibling {layer}/{used[1]}/"
    return None


def system_fault(user: Path, line: str) -> str | None:
    """What on that line of `user` belongs in os/."""
    if user.parts[0] != "os" and (found := LINUX.search(line)):
        return f"{found[0]} is particular to Linux, and belongs in os/"
    if user.parts[0] == "base" and user != MAY_WRITE and (found := INPUT_OUTPUT.search(line)):
        return f"base/ does no I/O: {found[0]} belongs in os/"
    return None


def code_lines(file: Path) -> list[str]:
    """The lines of the file, with its comments left out."""
    text = file.read_text(encoding="utf-8")
    code = COMMENT_OR_LITERAL.sub(lambda it: "\n" * it[0].count("\n") if it[1] else it[0], text)
    return code.split("\n")


def file_faults(src: Path, file: Path) -> Iterator[str]:
    user = file.relative_to(src)
    if user.parts[0] not in LAYERS:
        yield f"{file}:1: the file is in no layer"
        return
    for number, line in enumerate(code_lines(file), 1):
        include = INCLUDE.match(line)
        fault = include and include_fault(user, include[1], '"' in include[0])
        fault = fault or system_fault(user, line)
        if fault:
            yield f"{file}:{number}: {fault}"


def main() -> int:
    src = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "src"
    files = sorted(src.rglob("*.[ch]"))
    faults = [fault for file in files for fault in file_faults(src, file)]
    if not files:
        faults.append(f"{src}: no C files here")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
