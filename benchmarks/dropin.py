"""The commands that weigh `tare ctest` against `tare run` and ctest, for bench.py."""

from collections.abc import Sequence
from pathlib import Path


def dropin_commands(tare: Path, tree: Path) -> dict[str, Sequence[str | Path]]:
    """Each prints its lines for every test, and writes the files that it does by default."""
    return {
        "tare run": [tare, "run", tree, "-j2", "--state-dir", tree / "state"],
        "tare ctest": [tare, "ctest", "--test-dir", tree, "-j2"],
        "ctest": ["ctest", "--test-dir", tree, "-j2"],
    }
