#!/usr/bin/env python3
"""Checks that each folder of src/ uses only what it may. `./dev lint` calls it.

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
    "measure": {},
    "plan": {},
    "store": {},
    "process": {"pool": ["keeper"]},
    "machine": {},
    "suites": {"project": ["ctest", "gherkin", "lua"]},
    "engine": {},
    "report": {"github": ["markdown"]},
    "drivers": {"ci": ["run"], "bench": ["ci", "run"]},
    "cli": {"commands": ["options"]},
}

# The one header from outside src/: what the probes write, and measure/gpu/ reads.
PROBE_FORMAT = "probes/format.h"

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


def file_faults(src: Path, file: Path) -> Iterator[str]:
    user = file.relative_to(src)
    if user.parts[0] not in LAYERS:
        yield f"{file}:1: the file is in no layer"
        return
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        include = INCLUDE.match(line)
        fault = include and include_fault(user, include[1], '"' in include[0])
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
