#!/usr/bin/env python3
"""A stand-in for the profiler whose name it is started by.

It takes the options that the vendors document, runs the program, and reports one kernel of
$STAND_IN_MS milliseconds. Like the worst of them, it exits with 0 whatever the program did, closes
the descriptors that it inherits, and prints on both streams. Its id is 7 on every node.
$STAND_IN_FAULT makes it go wrong.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

NAME = Path(sys.argv[0]).name
FAULT = os.environ.get("STAND_IN_FAULT")
NS = round(float(os.environ.get("STAND_IN_MS", 2)) * 1e6)
ROCM = f'"Name","Calls","TotalDurationNs","AverageNs","Percentage"\n"relax",1,{NS},{NS},100.0\n'


def parse(flags, options, words=sys.argv[1:]):
    parser = argparse.ArgumentParser(prog=NAME)
    for flag in flags.split():
        parser.add_argument(flag, action="store_true", required=True)
    for option in options.split():
        parser.add_argument(option, required=True)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    return parser.parse_args(words)


def write(path, text):
    path = Path(re.sub("%pid%|%p|%%", lambda macro: "%" if macro[0] == "%%" else "7", path))
    path.parent.mkdir(exist_ok=True)
    if FAULT != "silent":
        path.write_text(text[:-4] if FAULT == "cut" else text)


def nvprof():
    given = parse("--print-gpu-summary --csv --profile-child-processes", "-u --log-file")
    subprocess.run(given.command)
    table = f'"Time(%)","Time","Calls","Name"\n%,us,,\n100.000000,{NS / 1000:f},1,"relax"\n'
    table = "No kernels were profiled.\n" if FAULT == "idle" else table
    table += "==1== Warning: 9 records have invalid timestamps\n" if FAULT == "drops" else ""
    write(given.log_file, "==1== Profiling result:\n" + table)


def ncu():
    options = "--page --print-units --metrics --clock-control --cache-control --target-processes"
    given = parse("--csv", options + " --log-file")
    subprocess.run(given.command)
    write(
        given.log_file, f'"ID","Kernel Name","{given.metrics}"\n"","","ns"\n"0","relax","{NS:,}"\n'
    )


def nsys():
    if sys.argv[1] == "profile":
        given = parse("", "-t --sample --cuda-graph-trace --wait --kill -o", sys.argv[2:])
        subprocess.run(given.command)
        return write(given.o + ".nsys-rep", f"{NS}    ")
    given = parse("", "--report --format --output", sys.argv[2:])
    print("Generating SQLite file")
    if FAULT == "stats":
        sys.exit("ERROR: the report is damaged")
    report = Path(given.command[0])
    kernels, copies = (f"{report.with_suffix('')}_{name}.csv" for name in given.report.split(","))
    write(kernels, f"Time (%),Total Time (ns),Instances,Name\n100.0,{report.read_text()},1,relax\n")
    write(copies, "")


def rocprof():
    given = parse("--stats", "-o")
    subprocess.run(" ".join(f'"{word}"' for word in given.command), shell=True)
    write(given.o, "Index,KernelName,BeginNs,EndNs\n0,relax,1,2\n")
    write(given.o.replace(".csv", ".stats.csv"), ROCM)


def rocprofv3():
    flags = "--stats --kernel-trace --memory-copy-trace"
    given = parse(flags, "--output-format --output-directory --output-file")
    subprocess.run(given.command[1:])
    for table in "kernel_stats", "domain_stats":
        write(f"{given.output_directory}/{given.output_file}_{table}.csv", ROCM)


if FAULT == "refuses":
    sys.exit("no permission to read the counters")
print("Generating 100%", flush=True)
globals()[NAME]()
print("Generated", file=sys.stderr)
sys.exit(3 if FAULT == "fails" else 0)
