"""Trees of CPU-bound tests that bind to the first core that they see. It is a part of bench.py."""

import shutil
import subprocess
import sys
from pathlib import Path

TESTS = 8

# A fixed amount of work, so that two tests on one core take twice as long.
PROGRAM = """
int main(void) {
    volatile double sum = 0;
#pragma omp parallel
    for (long i = 0; i < 400000000; i++) sum += 1;
    return sum == 0;
}
"""

# Open MPI 4.1 can fail if two mpiruns make their session folder at once.
SCRIPT = """#!/bin/sh
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
mkdir -p "tmp$1"
TMPDIR=$PWD/tmp$1 exec mpirun -n 1 %s
"""


def binding_trees(scratch: Path) -> dict[str, list[str]]:
    """The lines of each tree, by its name."""
    if not shutil.which("mpirun"):
        sys.exit("bench: mpirun is missing; install openmpi-bin")
    source, script = scratch / "work.c", scratch / "launch"
    source.write_text(PROGRAM)
    threaded, plain = scratch / "threaded", scratch / "plain"
    subprocess.run(["cc", "-O1", "-fopenmp", source, "-o", threaded], check=True)
    subprocess.run(["cc", "-O1", source, "-o", plain], check=True)
    script.write_text(SCRIPT % plain)
    script.chmod(0o755)
    binds = 'PROPERTIES ENVIRONMENT "OMP_PROC_BIND=true;OMP_NUM_THREADS=1"'
    return {
        "openmp": [
            f"add_test(t{i} {threaded})\nset_tests_properties(t{i} {binds})" for i in range(TESTS)
        ],
        "mpirun": [f"add_test(t{i} {script} {i})" for i in range(TESTS)],
    }
