"""What the tests need of Slurm and MPI. In CI, a program that root lacks is a failure."""

import os
import shutil
import tempfile
from pathlib import Path

from harness import ROOT

OPEN_MPI = {
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_if_base_do_not_resolve": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


def require_programs(case, *names):
    path = case.env["PATH"] + ":/usr/sbin"
    for name in names:
        case.require(shutil.which(name, path=path) or f"/usr/bin/{name}")


def isolate(case, *programs):
    """Only root gets a network of its own, and only root is given those programs by ./dev."""
    if os.geteuid() != 0:
        case.skipTest("it takes root")
    require_programs(case, "ip", *programs)
    case.use_loopback_only()


def start_cluster(case):
    """Returns the folder of a cluster that lasts as long as the test."""
    isolate(case, "srun", "slurmctld", "slurmd", "munged")
    home = Path(tempfile.mkdtemp(prefix="tare-slurm-")) / "c"
    case.addCleanup(shutil.rmtree, home.parent)
    case.env = {key: value for key, value in case.env.items() if not key.startswith("SLURM")}
    case.call(ROOT / "tools/cluster", "up", home)
    case.addCleanup(case.call, ROOT / "tools/cluster", "down", home)
    # Open MPI names its files by the job's number, which other clusters here have too.
    case.env["TMPDIR"] = str(home.parent)
    case.env["SLURM_CONF"] = str(home / "slurm.conf")
    return home


def find_below(pid, name):
    """The first process of that name among the descendants."""
    if Path(f"/proc/{pid}/comm").read_text() == name + "\n":
        return pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return next(filter(None, (find_below(int(child), name) for child in children)), None)
