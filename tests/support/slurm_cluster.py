"""What the tests need of Slurm and MPI. In CI, a program that root lacks is a failure."""

import os
import shutil
import socket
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
    # Each rank would load PoCL and look for X displays, only to list the machine's devices.
    "HWLOC_COMPONENTS": "-opencl,-gl",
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
    # Open MPI names its files by the job's number, which other clusters here have too. And an
    # mpirun that ends removes the folder that all share if it is empty, under one that is starting.
    scratch = Path(tempfile.mkdtemp(prefix="tare-mpi-"))
    case.addCleanup(shutil.rmtree, scratch)
    (scratch / f"ompi.{socket.gethostname().partition('.')[0]}.0/kept").mkdir(parents=True)
    case.env["TMPDIR"] = str(scratch)


def start_cluster(case):
    """Returns the folder of a cluster that lasts as long as the test."""
    isolate(case, "srun", "slurmctld", "slurmd", "munged")
    home = Path(case.env["TMPDIR"], "c")
    case.env = {key: value for key, value in case.env.items() if not key.startswith("SLURM")}
    case.call(ROOT / "tools/cluster", "up", home)
    case.addCleanup(case.call, ROOT / "tools/cluster", "down", home)
    case.env["SLURM_CONF"] = str(home / "slurm.conf")
    return home


# What _validate_arbitrary() in slurm_opt.c refuses since 23.11, and
# _validate_gres_vs_gpus_per_node() since 26.05.
NEWEST_SRUN = """#!/bin/sh
case " $* " in *" -N"* | *" --nodes"*)
    case "$* $SLURM_DISTRIBUTION" in *arbitrary*) echo "srun: no --nodes here"; exit 1 ;; esac
esac
case "${SLURM_GPUS_PER_NODE:+set} $*" in set*--gpus=*) ;; set*--gres=gpu*)
    echo "srun: --gres with --gpus-per-node"; exit 1
esac
"""


def act_as_newest_srun(case):
    script = f'{NEWEST_SRUN}exec {shutil.which("srun")} "$@"\n'
    folder = case.write("newest/srun", script, executable=True).parent
    case.env["PATH"] = f"{folder}:{case.env['PATH']}"


def find_below(pid, name):
    """The first process of that name among the descendants."""
    if Path(f"/proc/{pid}/comm").read_text() == name + "\n":
        return pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return next(filter(None, (find_below(int(child), name) for child in children)), None)
