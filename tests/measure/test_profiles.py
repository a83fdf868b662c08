"""`tare measure --from`: profilers' files, as they wrote them and as spreadsheets save them."""

import csv
import io
import json
import re
from decimal import Decimal

from harness import Case

NSYS = """Time (%),Total Time (ns),Instances,Avg (ns),Name
60.0,6000003,3,2000001.0,"relax(float *, int)"
39.5,3950000,1,3950000.0,gather
0.5,50000,2,25000.0,tiny
"""

NVPROF = """==7== NVPROF is profiling process 7, command: ./a
==7== Profiling result:
"Type","Time(%)","Time","Calls","Avg","Name"
,%,ms,,ms,
"GPU activities",75.000000,1.875000,1,1.875000,"relax(float*, int)"
"GPU activities",25.000000,0.625000,1,0.625000,"[CUDA memcpy DtoA]"
"API calls",100.000000,9.000000,1,9.000000,"cudaMalloc"
"""

NCU = """"ID","Kernel Name","CC","Metric Name","Metric Unit","Metric Value"
"0","relax","8.9","Duration","us","1,604"
"0","relax","8.9","gpu__time_duration.sum","us","1,604"
"0","relax","8.9","Throughput","%","71.40"
"""

ROCM = """"Kind","Kernel_Name","Start_Timestamp","End_Timestamp"
"KERNEL_DISPATCH","relax",9007199254740993,9007199254741000
"""


def save(text, delimiter=",", quoting=csv.QUOTE_MINIMAL, pad=False, number=lambda cell: cell):
    """What a spreadsheet makes of a file that it has split into cells."""
    rows = list(csv.reader(io.StringIO(text)))
    width = max(map(len, rows)) if pad else 0
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, quoting=quoting)
    for row in rows:
        cells = [number(c) if re.fullmatch(r"[\d,]+(\.\d+)?(e.\d+)?", c) else c for c in row]
        writer.writerow(cells + [""] * (width - len(row)))
    return out.getvalue()


def general(cell):
    return format(Decimal(cell.replace(",", "")).normalize(), "f")


def german(cell):
    return cell.translate(str.maketrans(".,", ",."))


def scientific(cell):
    return format(Decimal(cell.replace(",", "")), "E")


SPREADSHEETS = {
    "padded, with a mark": lambda text: save(text, pad=True, number=general).encode("utf-8-sig"),
    "all quoted": lambda text: save(text, quoting=csv.QUOTE_ALL).rstrip().encode(),
    "semicolons": lambda text: save(text, ";", pad=True, number=lambda c: german(general(c))),
    "grouped by points": lambda text: save(text, ";", number=german),
    "commas for both": lambda text: save(text, number=german),
    "Unicode text": lambda text: save(text, "\t", pad=True, number=german).encode("utf-16"),
    "scientific": lambda text: save(text, number=scientific),
}


class Profiles(Case):
    def measure(self, *paths):
        words = [word for path in paths for word in ("--from", path)]
        run = self.tare("measure", "--json", "-", *words)
        return run, json.loads(run.out, parse_float=Decimal) if run.code == 0 else None

    def nanoseconds(self, text, name="profile.csv"):
        run, found = self.measure(self.write(name, text))
        self.assertEqual(run.code, 0, run.err)
        return found["gpu_seconds"] * 10**9

    def rejects(self, text, saying, name="profile.csv"):
        self.refuses("measure", "--from", self.write(name, text), saying=saying)

    def expected(self):
        with self.shared("profiles/expected.tsv").open() as table:
            return list(csv.DictReader(table, delimiter="\t"))

    def check(self, path, row):
        run, found = self.measure(path)
        if row["gpu_seconds"] == "none":
            self.assertEqual(run.code, 2)
            self.assertIn("no GPU activity", run.err)
            return
        self.assertEqual(run.code, 0, run.err)
        self.assertNotIn("warning", run.err)
        for key in "gpu_seconds", "kernel_seconds":
            self.assertEqual(found[key], Decimal(row[key]))
        self.assertEqual(len(found["kernels"]), int(row["distinct_kernels"]))
        self.assertEqual(sum(k["seconds"] for k in found["kernels"]), found["kernel_seconds"])

    def test_every_total_whatever_the_file_is_called(self):
        for row in self.expected():
            with self.subTest(row["file"]):
                content = self.shared(f"profiles/{row['file']}").read_bytes()
                self.check(self.write("anything.txt", content), row)

    def test_saved_again_by_a_spreadsheet(self):
        for row in self.expected():
            text = self.shared(f"profiles/{row['file']}").read_text()
            for manner, convert in SPREADSHEETS.items():
                with self.subTest(file=row["file"], manner=manner):
                    self.check(self.write("saved.csv", convert(text)), row)

    def test_files_add_up(self):
        copies = "Time (%),Total Time (us),Count,Operation\n"
        copies += "70.0,7,1,[CUDA memcpy Host-to-Device]\n30.0,3,1,[CUDA memset]\n"
        run, found = self.measure(self.write("a", NSYS), self.write("b", copies))
        self.assertEqual(found["gpu_seconds"], Decimal("0.010003003"))
        self.assertEqual(found["host_copy_seconds"], Decimal("0.000007"))
        first = {"name": "relax(float *, int)", "calls": 3, "seconds": Decimal("0.006000003")}
        self.assertEqual(found["kernels"][0], first)
        self.assertRegex(run.err, r"6 ms +60\.0% +3 +2 ms  relax")
        self.assertIn("same kernel time", self.measure("a", "a")[0].err)

    def test_work_that_is_shown_twice_counts_once(self):
        trace = "Start (ns),Duration (ns),GrdX,Name\n5,10000003,1,relax\n"
        self.assertEqual(self.nanoseconds(NSYS + "\n" + trace), 10000003)
        ranges = "==7== NVTX result:\n" + NVPROF.split("\n", 2)[2]
        self.assertEqual(self.nanoseconds(NVPROF + ranges), 2500000)
        self.assertEqual(self.nanoseconds(NCU), 1604000)
        counters = "Dispatch_Id,Kernel_Name,Counter_Name,Start_Timestamp,End_Timestamp\n"
        self.assertEqual(self.nanoseconds(counters + "1,k,A,5,9\n1,k,B,5,9\n2,k,A,9,10\n"), 5)

    def test_tables_of_other_times_do_not_count(self):
        self.assertEqual(self.nanoseconds(NSYS + NSYS.replace("Name", "Range")), 10000003)
        self.assertEqual(self.nanoseconds(NSYS + "\nstep 3, residual 0.1\nDone\n"), 10000003)
        stats = "Name,Calls,TotalDurationNs,AverageNs,Percentage\n%s,1,5,5,100.0\n"
        self.rejects(stats % "hipMalloc", "no GPU activity")
        self.rejects(stats % "solve", "no GPU activity", name="7_marker_api_stats.csv")
        self.rejects(stats % "MEMORY_COPY_HOST_TO_DEVICE", "only copies to and from the host")
        self.assertEqual(self.nanoseconds(stats % "MEMORY_COPY_DEVICE_TO_DEVICE"), 5)

    def test_the_commands_of_rocm_are_no_kernels(self):
        rows = "k.kd,1,1", "FillBuffer,1,20", "CopyHostToDevice2D,1,300", "<barrier packet>,1,4000"
        text = "Name,Calls,TotalDurationNs\n" + "\n".join(rows) + "\n"
        _, found = self.measure(self.write("a.csv", text))
        self.assertEqual([kernel["name"] for kernel in found["kernels"]], ["k.kd"])
        self.assertEqual(found["gpu_seconds"] * 10**9, 21)
        self.assertEqual(self.nanoseconds(NSYS.replace("gather", "CopyHostToDevice")), 10000003)

    def test_names_with_commas_and_no_quotes(self):
        name = "void run<Grid<int, 3>, 64>(float*, int)"
        first = f"Name,Calls,TotalDurationNs,Percentage\n{name},2,75,75.0\nk(),1,25,25.0\n"
        last = f"Total Time (ns),Instances,Name\n75,2,{name}\n25,1,k()\n"
        for text in first, last, save(first, ";", pad=True):
            _, found = self.measure(self.write("a.csv", text))
            self.assertEqual([kernel["name"] for kernel in found["kernels"]], [name, "k()"])
            self.assertEqual(found["gpu_seconds"] * 10**9, 100)
        self.rejects(first.replace("75.0\n", "75.0,"), ":2: this row .* is damaged")
        self.rejects(first.replace(", int)", ""), ":2: this row .* is damaged")

    def test_each_time_with_its_own_unit(self):
        head = "Time,Total Time,Instances,Name\n"
        rows = ["79.8%,1.995 s,3,a\n", "20.2%,505.000 ms,1,b\n", "0.0%,2.592 \u03bcs,1,c\n"]
        text = head + "".join(rows)
        for saved in text, save(text, "\t"), save(text, ";").replace(".", ","):
            self.assertEqual(self.nanoseconds(saved), 2500002592)
        self.rejects(text.replace("ms", "min"), ':3: unknown unit of time "min"')
        self.rejects(text.replace("505.000", ""), ":3: .* stands where a time belongs")
        old = "Time(%),Time,Calls,Name\n75.00%,1.5000ms,2,k\n25.00%,500.00us,1,[CUDA memset]\n"
        self.assertEqual(self.nanoseconds(old), 2000000)
        self.rejects(old.rsplit("25.00", 1)[0], "some are missing")

    def test_timestamps_are_exact_or_refused(self):
        self.assertEqual(self.nanoseconds(ROCM), 7)
        self.rejects(re.sub(r"900\d+", "9.0072E+15", ROCM), ":1: the timestamps are rounded")
        self.rejects(ROCM.replace("41000", "40000"), ":2: it ends before it starts")

    def test_unknown_units(self):
        self.rejects(NSYS.replace("Time (ns)", "Time (ticks)"), ':1: unknown unit of time "ticks"')
        self.rejects(NSYS.replace("Time (ns)", "Time"), ":2: the times have no unit")
        self.rejects(NVPROF.replace("%,ms", "%,min"), ':4: unknown unit of time "min"')
        self.rejects(NVPROF.replace(",%,ms,,ms,\n", ""), ":4: the times have no unit")
        self.rejects(NCU.replace('"us"', '"cycle"'), ':2: unknown unit of time "cycle"')

    def test_other_groups_than_threes_are_not_guessed_at(self):
        for number in "39,50,000", "3'950'000", "3\u2019950\u2019000":
            self.rejects(NSYS.replace("3950000,", f'"{number}",'), f":3: {number} is ambiguous")
        self.rejects("Time,Total Time,Instances,Name\n100%,1'995 s,3,a\n", ":2: 1'995 s is ambig")

    def test_no_encoding_is_guessed_at(self):
        self.rejects(NSYS.encode("utf-16-le"), ":1: a NUL byte: .*byte-order mark")
        self.rejects(NCU.replace('"us"', '"\xb5s"').encode("latin-1"), ":2: .*it is not UTF-8")
        self.assertEqual(self.nanoseconds(b"\0\xff output\n" + NSYS.encode()), 10000003)

    def test_damage_is_never_a_smaller_sum(self):
        cases = [
            (NSYS.replace("3950000,", "n/a,"), ':3: "n/a" stands where a number belongs'),
            (NSYS.replace("3950000,", "-3950000,"), ":3: .* where a number belongs"),
            (NSYS.replace("3950000,", "1e30,"), ":3: 1e30 is too large"),
            (NSYS.replace('int)"', "int)"), ":2: this row .* is damaged"),
            (NSYS.replace("gather\n", "gather"), ":3: this row .* is damaged"),
            (NSYS.replace("gather", "ga\0ther"), ":3: this row .* is damaged"),
            (NSYS + "\nProcessing [r.sqlite] wi", ":6: the file is cut off"),
            (ROCM + '"KERNEL_DISPATCH",', ":3: this row .* is cut off"),
            (NSYS[:-12], ":4: this row .* is cut off"),
            (NSYS[: NSYS.index("\n0.5")], ":1: the rows of this table add up to 99.5%"),
            (NVPROF[: NVPROF.index('"Type') + 12], "the table that line 2 announces is missing"),
            (NVPROF + "==8== NVPROF is profiling process 8\n", "for 1 of its 2 processes"),
            (NVPROF.replace("75.000000", "75.000.000").replace(",", ";"), "no percentage"),
            (NCU + '"1","relax","8.9","Throughput","%","7.1"\n', "lacks the duration of 1 launch"),
            (NCU.replace('"71.40"', '"71"'), ":2: nothing tells whether 1,604"),
            (NVPROF + "==7== Warning: 4 records have invalid timestamps\n", "dropped records"),
            (NVPROF + "======== Error: Application received signal 139\n", "program crashed"),
            ("==ERROR== ERR_NVGPUCTRPERM - no permission\n" + NCU, ":1: the profiler failed"),
        ]
        for text, saying in cases:
            with self.subTest(saying):
                self.rejects(text, saying)

    def test_files_that_are_no_profiles(self):
        self.rejects("", "no GPU activity")
        self.rejects(bytes(range(256)) * 9, ":1: a NUL byte: this is not text")
        self.refuses("measure", "--from", "gone.csv", saying="cannot read gone.csv")

    def test_names_stay_text(self):
        run, found = self.measure(self.write("a", NSYS.replace("tiny", "\x1b[2J\udcff" + "é" * 99)))
        self.assertNotIn("\x1b", run.err)
        self.assertEqual(found["kernels"][2]["name"], "\x1b[2J\ufffd" + "é" * 99)
