"""`tare submit`, against the stand-in for CDash in cdash_server.py."""

import base64
import ctypes.util
import json
import random
import shutil
import signal
import socket

import cdash_server as cdash
from cdash_server import Server, redirect, refusal
from harness import SANITIZED, TARE, Case, add_test, by_variable

TOKEN = "17|s3cr3t/T0ken+x"
BUILD = {"name": "pr/7 gcc & <mpi>", "site": "node é", "stamp": "20260131-1000-Experimental"}
QUICK = "--retry-delay", "0.01"


def stage(kind, status="pass", **more):
    ran = {} if status == "not_run" else {"seconds": 1.5, "time": 1769853600}
    return {"stage": kind, "id": kind, "status": status, **ran, **more}


def result(name, status="pass", **more):
    return {"id": name, "status": status, "seconds": 0.5, **more}


class Submitting(Case):
    def report(self, *tests, stages=(), at="made.json", **run):
        """Writes a run as `--json` does."""
        run = {"id": "made", "started": "2026-01-31T10:00:00Z", "build": BUILD, **run}
        report = {"format": 1, "run": run, "stages": stages, "tests": tests}
        return self.write(at, json.dumps(report))

    def attach(self, role, name, content, folder="stored"):
        self.write(f"{folder}/log.jsonl", "")
        path = self.write(f"{folder}/{role}-{name}", content)
        return {"role": role, "name": name, "file": str(path)}

    def submit(self, *words, **options):
        server = Server(self)
        server.run = self.tare("submit", "--url", server.url, *words, code=0, **options)
        self.assertEqual(server.names[-1], "Done.xml")
        return server

    def fails(self, server, *words, saying, **options):
        words = "submit", self.report(result("a")), "--url", server.url, *QUICK, *words
        run = self.refuses(*words, saying=saying, **options)
        self.assertEqual(run.out, "")
        return run


class Files(Submitting):
    def counts(self, folder, *files):
        text = "".join(json.dumps(file) + "\n" for file in files)
        return self.attach("coverage", "coverage.jsonl", text, folder)

    def from_ctest(self):
        """The tests in the Test.xml that the real ctest writes."""
        self.write("DartConfiguration.tcl", f"BuildDirectory: {self.folder}\n")
        self.call("ctest", "-T", "Test", "--no-compress-output", check=False)
        (path,) = self.folder.glob("Testing/*/Test.xml")
        # ctest pads base64 that needs no padding.
        root = cdash.ElementTree.fromstring(path.read_text().replace("====", ""))
        return {test.findtext("Name"): cdash.Test(test) for test in root.iterfind("Testing/Test")}

    def test_every_part(self):
        self.shared("cdash/schemas")
        data = random.Random(1).randbytes(200_001)
        changes = [
            dict(path="src/a.c", revision="b2", author="A <B>", date="2026-01-30", subject="x & y"),
            dict(path="README"),
        ]
        warning = dict(text="a.c:7: warning: <Update", file="a.c", line=7, log_line=3)
        source = dict(path="src/a.c", counts=[-1, 2**40, 0], source=["// <", "f();", "g();", ""])
        many = [dict(path=f"z{number:03}.c", counts=[1]) for number in range(100)]
        files = [self.attach("note", "n.txt", "<Build & \x01"), self.attach("upload", "u", data)]
        stages = [
            stage("update", revision="b2", prior_revision="a1", changed_files=changes),
            stage("configure", command=["cmake", "a b"], output="-- <Update> done\n"),
            stage("build", diagnostics=[dict(warning, before="x\n", after="y\n")], warnings=5),
            stage("test", attachments=files, machine_memory=3 << 30),
            stage("coverage", attachments=[self.counts("stored", source, *many)]),
        ]
        attached = [
            self.attach("file", "é" * 60 + ".bin", data),
            self.attach("file", "empty", ""),
            self.attach("profile", "cpu.txt", "x" * 512),
            self.attach("findings", "log", "24 bytes are lost\n" * 50),
        ]
        leak = result("leak", "fail", labels=["a", "<b>"], attachments=attached, cwd="/b/sub")
        leak.update(defects=[dict(kind="Memory Leak", count=2)], peak_memory=3 << 19)
        build = dict(BUILD, folder="/b", cpus=8, memory=1 << 36, compiler="gcc")
        server = self.submit(
            self.report(leak, result("ok"), stages=stages, checker="valgrind", build=build)
        )
        names = "Update Configure Build Test Coverage CoverageLog-0 CoverageLog-1 DynamicAnalysis"
        self.assertEqual(server.names, [f"{n}.xml" for n in f"{names} Notes Upload Done".split()])
        self.assertEqual(server.accepted[0].build, ("node é", BUILD["name"], BUILD["stamp"]))
        self.assertRegex(server.run.out, rf"accepted 11 files .*:{server.port}/build/42\n")
        self.assertEqual(server.run.err, "")

        update = server.xml("Update.xml")
        self.assertEqual(update.findtext("Directory/Updated/Author"), "A <B>")
        self.assertEqual(update.findtext("Directory/Modified/FullName"), "README")
        self.assertEqual(update.findtext("UpdateReturnStatus"), "")
        configure = server.xml("Configure.xml").find("Configure")
        self.assertEqual(configure.findtext("ConfigureCommand"), "cmake 'a b'")
        self.assertEqual(configure.findtext("Log"), "-- <Update> done\n")
        self.assertEqual(configure.findtext("ConfigureStatus"), "0")
        build = server.xml("Build.xml")
        self.assertEqual(build.get("TotalPhysicalMemory"), "65536")
        self.assertEqual(build.findtext("Build/Warning/SourceLineNumber"), "7")
        self.assertIsNone(build.find("Build/Error"))

        test = server.tests()["leak"]
        self.assertEqual(test.files, {"é" * 60 + ".bin": data, "empty": b"", "cpu.txt": b"x" * 512})
        self.assertEqual((test.labels, test.element.findtext("Path")), (["a", "<b>"], "./sub"))
        self.assertEqual(test.values["Execution Time"], "0.5")
        self.assertEqual(test.values["Peak Memory (MiB)"], "1.5")
        self.assertNotIn("Peak Memory (MiB)", server.tests()["ok"].values)

        coverage = server.xml("Coverage.xml").find("Coverage")
        self.assertEqual([coverage.findtext(key) for key in ("LOCTested", "LOC")], ["101", "102"])
        lines = server.xml("CoverageLog-0.xml").find("CoverageLog/File[@FullPath='./src/a.c']")
        self.assertEqual(
            [(line.get("Number"), int(line.get("Count")), line.text) for line in lines[0]],
            [("0", -1, "// <"), ("1", 2**31 - 1, "f();"), ("2", 0, "g();"), ("3", -1, None)],
        )
        analysis = server.xml("DynamicAnalysis.xml").find("DynamicAnalysis")
        self.assertEqual(analysis.get("Checker"), "Valgrind")
        self.assertEqual(analysis.findtext("Test/Results/Defect[@type='Memory Leak']"), "2")
        self.assertEqual(cdash.text_of(analysis.find("Test/Log")), "24 bytes are lost\n" * 50)
        self.assertEqual(server.notes()["n.txt"], "<Build & \\x01")
        self.assertRegex(server.notes()["tare"], r"(?s)peaked at 3 GiB.*warnings \(5\), 1 are")
        content = server.xml("Upload.xml").findtext("Upload/File/Content")
        self.assertEqual(base64.b64decode(content, validate=True), data)
        self.assertEqual(server.xml("Done.xml").findtext("buildId"), "42")

    def test_verdicts_are_those_that_ctest_sends(self):
        self.tree(
            add_test("passes", "echo hello", LABELS="fast;unit"),
            add_test("fails", "exit 3"),
            add_test("expected", "exit 1", WILL_FAIL="ON"),
            add_test("skips", "exit 77", SKIP_RETURN_CODE="77"),
            add_test("disabled", "true", DISABLED="ON"),
            add_test("hangs", "sleep", "100", TIMEOUT="0.1"),
            add_test("crashes", "ulimit -c 0; kill -SEGV $$"),
            add_test("unbuilt", "/no/such/program", "x"),
        )
        theirs = self.from_ctest()
        self.tare("run", code=1)
        ours = self.submit().tests()

        def shown(tests):
            return {
                name: (
                    test.status,
                    test.labels,
                    test.status == "failed" and test.values["Exit Code"],
                )
                for name, test in tests.items()
            }

        self.assertEqual(shown(ours), shown(theirs))
        self.assertEqual(ours["passes"].output, theirs["passes"].output)
        self.assertEqual(ours["fails"].values["Exit Value"], "3")
        self.assertEqual(ours["disabled"].values["Completion Status"], "Disabled")
        self.assertEqual(ours["skips"].values["Completion Status"], "Skipped")

    def test_what_a_test_prints_and_attaches_arrives_as_from_ctest(self):
        image = self.write("plot.png", b"\x89PNG\r\n")
        self.write(
            "printed",
            f"""start
            <CTestMeasurement type="numeric/double" name="speed">41.5</CTestMeasurement>
            <DartMeasurement type="text/string" name="backend">scalar</DartMeasurement>
            <CTestMeasurementFile type="image/png" name="Plot">{image}</CTestMeasurementFile>
            <CTestLabel>printed</CTestLabel>
            end""",
        )
        report = self.write("report.txt", "attached\n")
        self.tree(add_test("a", "cat printed", ATTACHED_FILES=report, MEASUREMENT="size=small"))
        theirs = self.from_ctest()["a"]
        self.tare("run", code=0)
        report.unlink()
        ours = self.submit().tests()["a"]
        for name in "speed", "backend", "size":
            self.assertEqual(ours.values[name], theirs.values[name])
        self.assertEqual(base64.b64decode(ours.values["Plot"]), image.read_bytes())
        self.assertEqual(ours.files, {"report.txt": b"attached\n"})
        self.assertEqual((ours.files, ours.labels), (theirs.files, theirs.labels))
        self.assertEqual(ours.output.split(), ["start", "end"])
        self.assertGreater(float(ours.values["Peak Memory (MiB)"]), 0)

    def test_output_is_capped_in_the_middle(self):
        script = "echo first; yes é | head -n 500000 | tr -d '\\n'; yes | head -n 99999; echo last"
        self.tree(add_test("passes", script), add_test("fails", script + "; false"))
        self.tare("run", "-q", code=1)
        whole = "first\n" + "é" * 500000 + "y\n" * 99999 + "last\n"
        for words, caps in ((), (10240, 1 << 20)), (("--max-passed-output", "201"), (201, 1 << 20)):
            for test, cap in zip(self.submit(*words).tests().values(), caps):
                head, mark, tail = test.output.partition(" bytes left out]\n")
                head, _, left_out = head.rpartition("\n[")
                self.assertTrue(whole.startswith(head) and whole.endswith(tail) and tail)
                self.assertEqual(len((head + tail).encode()) + int(left_out), len(whole.encode()))
                self.assertIn(len(test.output.encode()), range(cap - 50, cap + 1))
        tests = self.submit("--max-passed-output", "2MB", "--max-failed-output", "2MB").tests()
        self.assertTrue(tests["passes"].output == tests["fails"].output == whole)

    def test_the_run_can_set_the_cap(self):
        tests = result("fits", output="x" * 300), result("long", output="x" * 301)
        tests = self.submit(self.report(*tests, build=dict(BUILD, max_passed_output=300))).tests()
        self.assertEqual(tests["fits"].output, "x" * 300)
        self.assertIn("left out", tests["long"].output)

    def test_a_test_can_ask_for_its_full_output(self):
        self.tree(add_test("a", "seq 50000; echo CTEST_FULL_OUTPUT; seq 50000"))
        self.tare("run", code=0)
        self.assertEqual(len(self.submit().tests()["a"].output.split()), 100001)

    def test_any_bytes_stay_text(self):
        script = r"printf '\033[31mred\033[0m ]]> <Update \377\000\001\n'"
        self.tree(add_test('<"a&b">', script), add_test("long", f"{script}; seq 500"))
        self.tare("run", code=0)
        tests = self.submit("--build-name", "a&b=c #d%", "--site", "<s>").tests()
        self.assertEqual(tests['<"a&b">'].output, "red ]]> <Update \\xff\\x00\\x01\n")
        self.assertTrue(tests["long"].output.startswith(tests['<"a&b">'].output))

    def test_tags_are_cut_out_wherever_they_lie(self):
        tag = '<CTestMeasurement type="text/string" name="n">a\n' + "b\n" * 40000
        tag += "</CTestMeasurement>"
        stored = self.attach("file", "output", f"1{tag}2\n" * 100)["file"]
        values = [dict(name="n", type="text/string", value="<a>")]
        test = self.submit(self.report(result("a", output_file=stored, measurements=values)))
        test = test.tests()["a"]
        self.assertEqual((test.output, test.values["n"]), ("12\n" * 100, "<a>"))

    def test_memory_does_not_grow_with_the_files(self):
        if SANITIZED:
            self.skipTest("the sanitizers hold on to memory")
        files = [self.attach(role, "large", "") for role in ("file", "upload", "note")]
        for file in files:
            with open(file["file"], "wb") as large:
                large.truncate(48 << 20 if file["role"] != "note" else 1 << 20)
        report = self.report(result("a", output_file=files[0]["file"], attachments=files))
        server = Server(self, otherwise=refusal(400, "enough"))
        self.tree(add_test("submit", str(TARE), "submit", str(report), "--url", server.url))
        measured = self.tare("run", code=1).tests["submit"]
        self.assertIn("enough", measured["output"])
        self.assertLess(measured["peak_memory"], 32 << 20)

    def test_a_run_from_another_machine(self):
        self.tree(add_test("long", "seq 100000; false"))
        report = self.folder / "run.json"
        self.tare("run", "-q", "--json", report, code=1)
        (stored,) = self.folder.glob(".tare/runs/*")
        shutil.move(stored, self.folder / "carried")
        server = self.submit("carried/")
        self.assertEqual(server.tests()["long"].output.split(), [str(n + 1) for n in range(100000)])
        self.assertEqual(server.run.err, "")
        server = self.submit(report)
        self.assertRegex(server.tests()["long"].output, r"(?s)^\[the start .*\n100000\n$")
        for text in server.run.err, server.notes()["tare"]:
            self.assertRegex(text, "only the last .* of the output of long is sent")

    def test_files_that_are_gone_or_not_the_runs_own(self):
        roles = "file", "note", "upload", "coverage"
        files = [dict(role=role, name=f"a {role}", file=f"/gone/{role}") for role in roles]
        files.append(dict(role="note", name="diary", file=str(self.write("home/diary", "private"))))
        coverage = stage("coverage", coverage=[dict(path="a.c", lines=4, covered=3)])
        server = self.submit(self.report(result("a", attachments=files), stages=[coverage]))
        self.assertEqual(server.names, ["Test.xml", "Coverage.xml", "Notes.xml", "Done.xml"])
        self.assertEqual(server.xml("Coverage.xml").findtext("Coverage/PercentCoverage"), "75.00")
        self.assertEqual(list(server.notes()), ["tare"])
        for text in server.run.err, server.notes()["tare"]:
            self.assertRegex(text, "diary is not sent: .* is not in a run's folder")
            for role in roles:
                self.assertIn(f"a {role} is not sent: /gone/{role} is gone", text)

    def test_shards_add_up_their_coverage_and_share_notes(self):
        for number, counts in (1, [1, 0, 0]), (2, [2, 5, 0]):
            files = [
                self.counts(f"s{number}", dict(path="a.c", counts=counts)),
                self.attach("note", "same", "text", f"s{number}"),
                self.attach("note", "own", str(number), f"s{number}"),
            ]
            stages = [stage("coverage", attachments=files)]
            self.report(result(f"t{number}"), stages=stages, shard=f"{number}/2", at=f"{number}.j")
        server = self.submit("1.j", "2.j")
        lines = server.xml("CoverageLog-0.xml").iter("Line")
        self.assertEqual([line.get("Count") for line in lines], ["3", "5", "0"])
        notes = [note.findtext("Text") for note in server.xml("Notes.xml").iter("Note")]
        self.assertEqual(notes, ["text", "1", "2"])


class RedStaysRed(Submitting):
    def failed(self, *tests, **run):
        tests = self.submit(self.report(result("ok"), *tests, **run)).tests()
        return {name: test.output for name, test in tests.items() if test.status == "failed"}

    def test_what_fails_outside_the_tests(self):
        self.assertEqual(self.failed(problems=["disk full"]), {"tare: problem 1": "disk full"})
        self.assertIn("SIGTERM", self.failed(signal="SIGTERM")["tare: cut short"])
        self.assertIn("killed", self.failed(complete=False)["tare: cut short"])
        missing = dict(baseline="old", missing=["b"])
        self.assertEqual(list(self.failed(**missing, fail_on_missing=True)), ["tare: missing b"])
        self.assertEqual(self.failed(**missing), {})

    def test_tests_that_did_not_run(self):
        self.assertEqual(list(self.failed(dict(id="b", status="not_run"))), ["b"])
        self.assertEqual(list(self.failed(dict(id="b", status="error"))), ["tare: tests not run"])
        self.assertEqual(list(self.failed(result("b", "skip", change="broke"))), ["b"])
        self.assertEqual(self.failed(result("b", "skip"), result("c", "flaky")), {})

    def test_stages_without_a_file_of_their_own(self):
        for kind in "update", "before", "test", "coverage", "after":
            failed = self.failed(stages=[stage(kind, "fail", id="step", output="no helper\n")])
            self.assertEqual(failed, {"tare: step": "no helper\n"})
        self.assertEqual(list(self.failed(stages=[stage("build", "not_run")])), ["tare: build"])
        server = self.submit(self.report(stages=[stage("before", "fail", optional=True)]))
        self.assertEqual(server.notes(), {"tare": "the optional step before failed: fail"})

    def test_an_earlier_submission_is_no_part_of_the_run(self):
        stages = [stage("submit", "fail"), stage("after", "not_run")]
        self.assertEqual(self.failed(stages=stages), {})
        self.assertEqual(self.failed(stages=stages, signal="SIGINT", complete=False), {})

    def test_configuring_and_building_fail_without_an_exit_code(self):
        later = stage("test", "not_run")
        stages = [stage("configure", "timeout"), stage("build", "not_run"), later]
        server = self.submit(self.report(stages=stages))
        self.assertEqual(server.names, ["Configure.xml", "Done.xml"])
        self.assertEqual(server.xml("Configure.xml").findtext("Configure/ConfigureStatus"), "1")
        killed = stage("build", "fail", reason="ended by SIGKILL", output="linking")
        error = self.submit(self.report(stages=[killed, later])).xml("Build.xml").find("*/Error")
        self.assertEqual(error.findtext("Text"), "tare: the build failed: ended by SIGKILL")
        self.assertEqual(error.findtext("PreContext"), "linking")

    def test_a_killed_run(self):
        self.tree(add_test("a", "true"), add_test("b", "echo $$ >pid; exec sleep 100"))
        process = self.start("run")
        self.pid_in("pid")
        process.kill()
        self.finish(process)
        self.assertEqual(self.submit().statuses()["b"], "failed")

    def test_shards(self):
        self.tree(*(by_variable(name) for name in "abcdef"))
        for shard in "12":
            self.tare("run", "--shard", f"{shard}/2", "--name", f"part{shard}", code=0)
        server = self.submit("part2", "part1")
        self.assertEqual(server.names, ["Test.xml", "Done.xml"])
        self.assertEqual(server.statuses(), dict.fromkeys("abcdef", "passed"))
        self.assertEqual(server.accepted[0].build[1], self.folder.name)
        self.assertEqual(self.submit("part2").accepted[0].build[1], "part2-shard-2-of-2")
        server = self.submit("part1", "part1")
        failed = [test.output for test in server.tests().values() if test.status == "failed"]
        for text in server.run.err, "\n".join(failed):
            self.assertRegex(text, "shard 2.* missing")
            self.assertRegex(text, "shard 1.* (twice|doubled)")


class Replies(Submitting):
    def test_only_status_ok_is_accepted(self):
        quoted = f"<html><body>{cdash.ACCEPTED}</body></html>"
        for reply, saying in (
            ((200, cdash.LOGIN_PAGE), "HTTP 200, but .*login page.*: Sign in"),
            ((200, quoted), "a web page"),
            ((200, cdash.STATUS_ERROR), "status is ERROR: Checksum failed"),
            ((200, "<cdash><buildId>1</buildId></cdash>"), "status is missing"),
            ((200, "<cdash><!-- <status>OK</status> --></cdash>"), "status is missing"),
            ((200, "<cdash><status>OK</status>"), "other than CDash's answer: <cdash>"),
            ((200, ""), "an empty answer"),
            ((200, "OK \x1b[2J" + "x" * 10**6), r"other than CDash's answer: OK \\x1b.*\.\.\."),
            ((202, cdash.ACCEPTED), "HTTP 202"),
            (refusal(400, "md5 mismatch"), "HTTP 400: md5 mismatch"),
            (refusal(403, "Invalid Token"), "HTTP 403: Invalid Token; give a token"),
            (refusal(404, "No project"), "HTTP 404: No project; check"),
        ):
            with self.subTest(saying):
                server = Server(self, otherwise=reply)
                self.fails(server, saying=f"Test.xml was not accepted at .*{saying}")
                self.assertEqual(len(server.requests), 1)

    def test_done_must_be_accepted_too(self):
        self.fails(Server(self, None, (200, cdash.STATUS_ERROR)), saying="Done.xml was not acc")

    def test_any_order_and_warnings(self):
        body = "<?xml version='1.0'?><cdash>\n<buildId> 7 </buildId><message>a &lt; b</message>"
        server = Server(self, otherwise=(200, body + "<status>\nOK\n</status></cdash>"))
        run = self.tare("submit", self.report(result("a")), "--url", server.url, code=0)
        self.assertEqual(run.err, "tare: warning: CDash says: a < b\n")
        self.assertIn(b"<buildId>7</buildId>", server.requests[-1].body)

    def test_any_xml_between_the_warnings_of_php(self):
        body = "<cdash><status a='>'><![CDATA[OK]]></status><message>gr&#xf6;&#223;e</message>"
        server = Server(self, otherwise=(200, f"<b>Warning</b>: & {body}</cdash><br> <"))
        run = self.tare("submit", self.report(result("a")), "--url", server.url, code=0)
        self.assertEqual(run.err, "tare: warning: CDash says: größe\n")

    def test_the_database_is_unavailable(self):
        server = Server(self, otherwise=(200, cdash.DATABASE_DOWN))
        run = self.tare("submit", self.report(result("a")), "--url", server.url, code=0)
        self.assertIn("Database is unavailable", run.err)
        self.assertIn("no build id", run.out)
        self.assertEqual(server.xml("Done.xml").findtext("buildId"), "")

    def test_retries_back_off(self):
        server = Server(self, (503, ""), (503, ""), (503, ""), None, (502, ""))
        run = self.tare("submit", self.report(result("a")), "--url", server.url, *QUICK, code=0)
        self.assertEqual(server.names, ["Test.xml", "Done.xml"])
        delays = [line.rpartition("again in ")[2] for line in run.err.splitlines()]
        self.assertEqual(delays, ["10 ms", "20 ms", "40 ms", "10 ms"])

    def test_retries_end(self):
        server = Server(self, otherwise=refusal(503, "cannot store"))
        self.fails(server, saying="after 4 tries: HTTP 503: cannot store")
        self.assertEqual(len(server.requests), 4)
        server = Server(self, otherwise=cdash.SILENCE)
        self.fails(server, "--timeout", "0.1", "--retries", "1", saying="after 2 tries: timed out")

    def test_a_failed_submission_is_sent_later(self):
        self.tree(add_test("a", "true"))
        self.tare("run", code=0)
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            server = Server(self)
            url = f"http://127.0.0.1:{closed.getsockname()[1]}/submit.php?project=heat"
            self.refuses("submit", "--url", url, *QUICK, saying="after 4 tries: .*onnect")
        self.tare("submit", "--url", server.url, code=0)
        self.assertEqual(server.statuses(), {"a": "passed"})

    def test_a_signal_ends_a_request_and_a_wait(self):
        for reply in cdash.SILENCE, (503, "", {"Retry-After": "9999"}):
            server = Server(self, otherwise=reply)
            slow = "--timeout", "0", *QUICK
            process = self.start("submit", self.report(result("a")), "--url", server.url, *slow)
            self.wait_until(lambda: server.requests)
            if reply is not cdash.SILENCE:
                self.assertIn(b"trying again in 2 min", process.stderr.readline())
            process.send_signal(signal.SIGINT)
            self.assertIn("interrupted", self.finish(process, 130).err)
            self.assertEqual(len(server.requests), 1)

    def test_another_libcurl_or_none(self):
        env = {"LD_LIBRARY_PATH": str(self.write("broken/libcurl.so.4", "").parent)}
        if ctypes.util.find_library("curl-gnutls"):
            self.submit(self.report(result("a")), env=env)
        self.write("broken/libcurl-gnutls.so.4", "")
        self.fails(Server(self), env=env, saying="submitting needs libcurl: .*libcurl.so.4")
        self.tare("show", "made.json", env=env, code=0)


class Repeats(Submitting):
    def send(self, server, *words, code=0, **run):
        report = self.report(result("a"), result("b", "fail"), stages=[stage("configure")], **run)
        return self.tare("submit", report, "--url", server.url, *QUICK, *words, code=code)

    def assert_once(self, server):
        (build,) = server.builds.values()
        self.assertEqual((build.tests, build.is_done), (["a", "b"], True))
        return build

    def test_an_answer_is_lost_at_any_point(self):
        for before in range(3):
            for fault in [cdash.LOSE_ANSWER], [cdash.HANG_UP, cdash.LOSE_ANSWER], [(504, "")]:
                server = Server(self, *[None] * before, *fault)
                self.send(server)
                self.assert_once(server)

    def test_starting_over_comes_to_an_end(self):
        server = Server(self, otherwise=lambda one: (500, "") if one.kind == "Test" else None)
        self.assertIn("after 4 tries", self.send(server, code=2).err)
        self.assertFalse(any(build.is_done for build in server.builds.values()))

    def test_a_second_submission_replaces_the_first(self):
        report = self.report(result("a"), result("b"))
        server = Server(self)
        for _ in range(3):
            run = self.tare("submit", report, "--url", server.url, code=0)
            self.assertIn(f"/build/{self.assert_once(server).id}", run.out)

    def test_also_with_subprojects(self):
        server = Server(self)
        for _ in range(2):
            self.send(server, dashboard={"subprojects": ["mesh"]})
            self.assert_once(server)

    def test_after_one_that_broke_off(self):
        for words in [], ["--replace", "--state-dir=elsewhere"]:
            server = Server(self, None, None, refusal(403, "Invalid Token"))
            self.send(server, code=2)
            self.send(server, *words)
            self.assert_once(server)

    def test_a_server_that_lags_is_named(self):
        server = Server(self, otherwise=(200, cdash.ACCEPTED))
        self.assertIn("has not yet replaced", self.send(server, "--replace").err)


class Columns(Submitting):
    def test_long_texts_are_cut_and_stay_apart(self):
        long = "Δt=0.1," * 60
        names = [long + "1", long + "2", "\x01" * 100, "x" * 255]
        printed = [{"name": "Exit Code", "type": long, "value": long}]
        defects = [{"kind": long, "count": 1}]
        more = dict(labels=[long], command=[long], cwd=f"/b/{long}", measurements=printed)
        warning = dict(text="warning", file=long, line=7, log_line=3)
        change = dict(path=long, revision="f" * 64, author=long, email=long)
        stages = [
            stage("update", revision="f" * 64, changed_files=[change]),
            stage("build", diagnostics=[{**warning, "before": "", "after": ""}]),
        ]
        tests = (result(name, defects=defects, **more) for name in names)
        build = {**BUILD, "name": long, "site": long, "folder": "/b"}
        server = self.submit(self.report(*tests, stages=stages, build=build, checker="valgrind"))
        tests = server.tests()
        self.assertEqual(len(tests), 4)
        self.assertIn("x" * 255, tests)
        first = next(iter(tests.values()))
        self.assertEqual(
            (first.values["Full Name"], first.values["Printed Exit Code"]), (names[0], long)
        )
        self.assertTrue(server.xml("Build.xml").findtext(".//SourceFile").startswith("Δt"))
        self.assertTrue(server.xml("Update.xml").findtext(".//Author").startswith("Δt"))
        self.assertIn("DynamicAnalysis.xml", server.names)

    def test_what_cannot_be_cut_is_refused(self):
        server = Server(self)
        self.fails(server, "--group", "g" * 242, saying="1 to 241 bytes")
        self.fails(server, "--change-id", "1" * 41, saying="limit of 40 bytes")
        report = self.report(*({"id": str(i), "status": "pass"} for i in range(32768)))
        self.refuses("submit", report, "--url", server.url, saying="32768 tests .* only 32767")
        self.assertEqual(server.requests, [])

    def test_any_group(self):
        for group in "merge requests-GPU", "mental":
            server = self.submit(self.report(result("a")), "--group", group)
            self.assertEqual(server.accepted[0].build[2], f"20260131-1000-{group}")

    def test_the_change_and_the_time_of_a_note(self):
        self.tree(add_test("a", "true"))
        self.tare("run", code=0)
        env = {"GITHUB_REF": "refs/pull/12/merge"}
        self.assertEqual(self.submit(env=env).xml("Test.xml").get("ChangeId"), "12")
        self.assertEqual(self.submit("--change-id=7", env=env).xml("Test.xml").get("ChangeId"), "7")
        self.write("p/tare.lua", 'tare.test { name = "a", command = "true" }')
        self.tare("ci", "p", "--stages=test", "--group=GPU", env=env, code=0)
        root = self.submit().xml("Test.xml")
        self.assertEqual((root.get("ChangeId"), root.get("BuildStamp")[14:]), ("12", "GPU"))
        note = self.attach("note", "n.txt", "text")
        server = self.submit(self.report(result("a", attachments=[note])))
        self.assertEqual(server.xml("Notes.xml").findtext(".//DateTime"), "Jan 31 10:00 UTC")


class Secrets(Submitting):
    def send(self, server, *words, code=0, **env):
        words = "submit", self.report(result("a")), "--url", server.url, *words
        return self.tare(*words, env={"CDASH_TOKEN": TOKEN, **env}, code=code)

    def test_a_token_file_as_people_save_it(self):
        server = Server(self, token=TOKEN)
        self.send(server)
        for saved in TOKEN, f"\ufeff{TOKEN}\r\n\r\n", f" {TOKEN}\n".encode("utf-16"):
            self.send(server, "--token-file", self.write("token", saved), CDASH_TOKEN="other")
        self.assertEqual(server.names.count("Test.xml"), 4)
        self.assertIn("check the token", self.send(server, CDASH_TOKEN="other", code=2).err)

    def test_a_bad_token_is_not_sent_or_shown(self):
        server = Server(self)
        bad = f"{TOKEN}\r\nX-More: 1"
        for run in (
            self.fails(server, env={"CDASH_TOKEN": bad}, saying="CDASH_TOKEN: character 18"),
            self.fails(server, "--token-file", self.write("t", bad), saying="/t: character 18"),
            self.fails(server, "--token-file", self.write("t", "\n"), saying="file is empty"),
            self.fails(server, "--token-file", "none", saying="token file: .*none: No such"),
        ):
            self.assertNotIn("s3cr3t", run.err)
        self.assertEqual(server.requests, [])

    def test_an_echo_of_the_token_is_hidden(self):
        encoded = cdash.urllib.parse.quote(TOKEN, safe="")
        message = f"<message>{TOKEN.replace('|', '&#124;')}</message>"
        for reply, code in (
            (refusal(403, f"Bearer {TOKEN} is wrong"), 2),
            ((403, json.dumps({"error": TOKEN}).replace("/", "\\/")), 2),
            ((500, "x" * 390 + TOKEN), 2),
            ((200, f"<cdash><status>OK</status>{message}</cdash>"), 0),
            ((200, f"<cdash>{message}"), 2),
            ((200, f"<cdash><status>{TOKEN}</status></cdash>"), 2),
            ((302, "", {"Location": f"file:///{encoded}"}), 2),
        ):
            run = self.send(Server(self, otherwise=reply), *QUICK, code=code)
            self.assertIn("[hidden]", run.err)
            self.assertNotIn("s3cr3t", run.out + run.err)

    def test_secrets_in_the_address_are_used_and_not_shown(self):
        server = Server(self, None, None, refusal(403, "no pa55word, no t0ken"))
        url = server.url.replace("//", "//me:pa55word@") + "&token=t0ken"
        for code in 0, 2:
            run = self.tare("submit", self.report(result("a")), "--url", url, code=code)
            self.assertNotRegex(run.out + run.err, "pa55word|t0ken")
        self.assertEqual(server.requests[0].query["token"], "t0ken")
        basic = base64.b64encode(b"me:pa55word").decode()
        self.assertEqual(server.requests[0].headers["Authorization"], f"Basic {basic}")

    def test_tests_cannot_see_the_token(self):
        self.tree(add_test("a", "env; tr '\\0' '\\n' </proc/$PPID/environ"))
        output = self.tare("run", env={"CDASH_TOKEN": TOKEN, "Z": "seen"}).tests["a"]["output"]
        self.assertIn("Z=seen", output)
        self.assertNotIn("s3cr3t", output)

    def test_a_redirect_keeps_the_token_only_at_home(self):
        home = Server(self, redirect("/moved/submit.php", 301), token=TOKEN)
        self.send(home)
        self.assertEqual(home.accepted[0].path, "/moved/submit.php")
        for code in 302, 307:
            away = Server(self)
            self.send(Server(self, otherwise=redirect(away.url, code)))
            self.assertEqual(away.names, ["Test.xml", "Done.xml"])
            self.assertEqual([one.headers["Authorization"] for one in away.requests], [None] * 2)
        home = Server(self, token=TOKEN)
        home.replies = [redirect(home.url.replace("127.0.0.1", "localhost"))]
        self.assertRegex(self.send(home, code=2).err, "redirected to .*403.*is not sent on")

    def test_redirects_that_are_not_followed(self):
        self.fails(Server(self, otherwise=redirect("/again")), saying="more than 10 redirects")
        target = self.folder / "written"
        self.fails(Server(self, redirect(f"file://{target}")), saying="anything but http or https")
        self.assertFalse(target.exists())

    def test_tls_is_verified(self):
        server = Server(self, tls=True, token=TOKEN)
        self.assertNotIn("again", self.fails(server, saying="certificate.*CURL_CA_BUNDLE").err)
        trust = {"CURL_CA_BUNDLE": str(server.certificate)}
        url, server.url = server.url, server.url.replace("127.0.0.1", "localhost")
        self.fails(server, env=trust, saying="certificate")
        self.assertEqual(server.requests, [])
        server.url = url
        self.send(server, **trust)
        self.assertEqual(server.names, ["Test.xml", "Done.xml"])
        plain = Server(self)
        server.otherwise = redirect(plain.url)
        self.assertIn("anything but https", self.send(server, code=2, **trust).err)
        self.assertEqual(plain.requests, [])


class Addresses(Submitting):
    def test_only_http_and_https(self):
        report = self.report(result("a"))
        for url in f"file://{self.folder}/written", "submit.php?project=heat", "http://", "":
            self.refuses("submit", report, "--url", url, saying="not an http or https address")
        self.refuses("submit", report, "--url", "http://a\r\nb", saying="control character")
        self.refuses("submit", report, saying="no address to submit to.*--url")
        self.refuses("submit", "http://127.0.0.1/", saying="give it with --url")
        self.refuses("submit", "--group", "", saying="must not be empty")

    def test_the_run_has_the_address(self):
        server = Server(self)
        self.tare("submit", self.report(result("a"), build=dict(BUILD, cdash=server.url)), code=0)
        self.assertEqual(server.names, ["Test.xml", "Done.xml"])

    def test_a_plain_run(self):
        server = Server(self)
        self.tree(add_test("a", "true"), at="build")
        self.write("build/CMakeCache.txt", f"CMAKE_HOME_DIRECTORY:INTERNAL={self.folder}/source\n")
        self.write("source/CTestConfig.cmake", f"set(CTEST_SUBMIT_URL {server.url})")
        self.commit("source")
        run = self.tare("run", "all=build", "-C", "Debug", code=0).report["run"]
        self.assertEqual(server.requests, [])
        self.tare("submit", code=0)
        stamp = run["started"][:16].replace("-", "").replace(":", "").replace("T", "-")
        expected = run["host"], "trunk-build", f"{stamp}-Experimental"
        self.assertEqual(server.accepted[-1].build, expected)
        self.tare("submit", "--group", "continuous", env={"CTEST_SITE": "hall"}, code=0)
        self.assertEqual(server.accepted[-1].build, ("hall", "trunk-build", f"{stamp}-Continuous"))

    def test_ctest_config_as_people_write_it(self):
        server = Server(self)
        report = self.report(result("a"))
        drop = f"""set(CTEST_PROJECT_NAME "heat") # the name
            SET(CTEST_DROP_SITE 127.0.0.1:{server.port})
            set(CTEST_DROP_LOCATION "/submit.php?project=${{CTEST_PROJECT_NAME}}" CACHE STRING "")
        """
        for text in (
            "\ufeff" + drop.replace("\n", "\r\n"),
            f"""{drop} set(CTEST_DROP_METHOD ftp)
                if(NOT CTEST_DROP_METHOD STREQUAL "https")
                  set(CTEST_DROP_METHOD http)
                endif()""",
            f"""if(CMAKE_VERSION VERSION_GREATER 3.14)
                  set(CTEST_SUBMIT_URL [[{server.url}]])
                else()
                  set(CTEST_SUBMIT_URL old)
                endif()""",
            'set(CTEST_SUBMIT_URL "$ENV{WHERE}")',
        ):
            self.write("CTestConfig.cmake", text)
            self.tare("submit", report, env={"WHERE": server.url}, code=0)
        self.assertEqual(server.names.count("Test.xml"), 4)

    def test_an_address_is_never_guessed(self):
        server = Server(self)
        report = self.report(result("a"))
        known = f"set(CTEST_SUBMIT_URL {server.url})\n"
        for text in "set(CTEST_SUBMIT_URL ${OTHER})", f"if(PRIVATE)\n{known}endif()":
            self.write("CTestConfig.cmake", known + text)
            self.refuses("submit", report, saying=r"CTestConfig.cmake:[23]: only CMake can")
        self.write("DartConfiguration.tcl", f"SubmitURL: {server.url}\n")
        self.tare("submit", report, code=0)
        self.write("CTestConfig.cmake", known + 'set(A "b)\n')
        self.refuses("submit", report, saying="CTestConfig.cmake:2: ")
        self.assertEqual(server.names, ["Test.xml", "Done.xml"])

    def test_nightly_stamps(self):
        server = Server(self)
        report = self.report(result("a"), started="2026-12-25T07:43:00Z")
        words = "submit", report, "--url", server.url, "--group", "Nightly"
        self.refuses(*words, saying="set CTEST_NIGHTLY_START_TIME")
        for start, stamp in (
            ("01:00:00 UTC", "20261225-0100"),
            ("21:00:00 UTC", "20261224-2100"),
            ("21:00:00 EDT", "20261225-0100"),
            ("05:00:00 EST", "20261224-1000"),
            ("7:43", "20261225-0743"),
            ("00:30:00 cest", "20261224-2230"),
            ("03:00:00 +0530", "20261224-2130"),
        ):
            self.write("CTestConfig.cmake", f'set(CTEST_NIGHTLY_START_TIME "{start}")')
            self.tare(*words, env={"TZ": "JST-9"}, code=0)
            self.assertEqual(server.accepted[-1].build[2], f"{stamp}-Nightly", start)
        for start in "25:00:00 UTC", "01:00:00 Mars", "noon":
            self.write("CTestConfig.cmake", f'set(CTEST_NIGHTLY_START_TIME "{start}")')
            self.refuses(*words, saying=f'"{start}" is not a time and a zone')


class FromCi(Submitting):
    def project(self, server, code):
        self.write("source/main.c", code)
        self.write("source/CTestConfig.cmake", f"set(CTEST_SUBMIT_URL {server.url})")
        self.write(
            "source/CMakeLists.txt",
            """cmake_minimum_required(VERSION 3.21)
            project(heat C)
            enable_testing()
            add_executable(heat main.c)
            add_test(NAME heat COMMAND heat)""",
        )
        return self.commit("source")

    def ci(self, *words, **options):
        return self.tare("ci", "source", "--build-dir", "build", *words, **options)

    def test_a_refused_build_is_sent_later_just_the_same(self):
        server = Server(self, token=TOKEN)
        code = "#warning look\nint main(int n, char **v) {\n if (n > 1)\n  return 1;\n return 0;\n}"
        commit = self.project(server, code)
        run = self.ci("--coverage", "--submit", env={"CDASH_TOKEN": f"old{TOKEN}"}, code=2)
        self.assertIn("HTTP 403: Invalid Token", run.out + run.err)
        self.tare("submit", env={"CDASH_TOKEN": TOKEN}, code=0)
        self.assertEqual(server.accepted[0].body, server.requests[0].body)
        names = "Update Configure Build Test Coverage CoverageLog-0 Notes Upload Done"
        self.assertEqual(server.names, [f"{name}.xml" for name in names.split()])
        self.assertEqual(server.xml("Update.xml").findtext("Revision"), commit)
        self.assertEqual(server.xml("Build.xml").findtext("Build/Warning/SourceFile"), "main.c")
        self.assertEqual(server.statuses(), {"heat": "passed"})
        counts = [line.get("Count") for line in server.xml("CoverageLog-0.xml").iter("Line")]
        self.assertEqual(counts[2:5], ["1", "0", "1"])
        for path in self.folder.glob(".tare/runs/*/*"):
            self.assertNotIn(b"s3cr3t", path.read_bytes())

    def test_a_build_that_fails(self):
        server = Server(self)
        self.project(server, "int main(void) {\n return undeclared;\n}")
        self.ci("--submit", code=1)
        self.assertEqual(server.xml("Build.xml").findtext("Build/Error/SourceLineNumber"), "2")
        self.assertNotIn("Test.xml", server.names)
        self.assertEqual(server.names[-1], "Done.xml")

    def test_a_sanitizers_findings(self):
        server = Server(self)
        self.project(server, "int main(int n, char **v) {\n n += 2147483647;\n return 0;\n}")
        self.ci("--sanitizer", "undefined", "--build-type", "Debug", "--submit", code=1)
        analysis = server.xml("DynamicAnalysis.xml").find("DynamicAnalysis")
        self.assertEqual(analysis.get("Checker"), "UndefinedBehaviorSanitizer")
        self.assertEqual(analysis.findtext("Test/Results/Defect"), "1")
        self.assertIn("signed integer overflow", cdash.text_of(analysis.find("Test/Log")))
        self.assertEqual(server.statuses(), {"heat": "failed"})

    def test_an_interrupted_submission_leaves_the_run_green_and_no_password(self):
        server = Server(self, cdash.SILENCE)
        self.project(server, "int main(void) { return 0; }")
        url = server.url.replace("//", "//me:pa55word@")
        process = self.start("ci", "source", "--build-dir", "build", f"--submit={url}")
        self.wait_until(lambda: server.requests)
        process.send_signal(signal.SIGINT)
        run = self.finish(process, 130)
        self.assertNotIn("pa55word", run.out + run.err)
        for path in self.folder.glob(".tare/runs/*/*"):
            self.assertNotIn(b"pa55word", path.read_bytes())
        self.tare("submit", code=0)
        self.assertEqual(server.statuses(), {"heat": "passed"})
