"""`tare ci`: its stages, its build folder, and continuing a run."""

import json
import re
import shlex
import shutil
import signal
import xml.etree.ElementTree as ElementTree

from cdash_server import LOGIN_PAGE, Server
from harness import Case, is_alive


class Project(Case):
    def project(self, *lines, languages="NONE"):
        start = f"cmake_minimum_required(VERSION 3.21)\nproject(p {languages})\nenable_testing()\n"
        self.write("src/CMakeLists.txt", start + "\n".join(lines) + "\n")

    def ci(self, *words, code=0, **options):
        run = self.tare("ci", *words, code=code, report=True, **options)
        run.stages = {stage["id"]: stage for stage in (run.report or {}).get("stages", [])}
        run.outcome = {name: stage["status"] for name, stage in run.stages.items()}
        return run

    def build(self, *words, **options):
        return self.ci("src", "--build-dir", "b", *words, **options)


PASSING = "add_test(NAME t COMMAND true)"
GREEN = {"update": "skip", "configure": "pass", "build": "pass", "test": "pass"}


class Stages(Project):
    def test_it_is_one_run_that_replays(self):
        self.project(PASSING, 'add_test(NAME u COMMAND test "${WORD}" = "a b")')
        run = self.build("--junit=live.xml", "--", "-DWORD=a b", env={"CTEST_SITE": "lab"})
        self.assertEqual((run.outcome, run.statuses), (GREEN, {"t": "pass", "u": "pass"}))
        self.assertEqual(run.report["run"]["build"]["site"], "lab")
        self.assertRegex(run.report["run"]["build"]["stamp"], r"^\d{8}-\d{4}-Experimental$")
        self.assertGreater(run.stages["build"]["machine_memory"], 1 << 20)
        self.assertIn("memory use peaked at", run.out)
        again = self.tare("show", "--junit=again.xml", code=0)
        self.assertEqual((again.report, again.out), (run.report, run.out))
        self.assertEqual(self.read("again.xml"), self.read("live.xml"))
        copy = self.write("copy.json", json.dumps(run.report))
        self.assertEqual(self.tare("show", copy, code=0).report, run.report)
        self.assertEqual(len(self.logs()), 1)

    def test_a_failed_stage_is_red_in_every_report(self):
        self.project(PASSING, "add_custom_target(x ALL COMMAND ${BUILD})")
        self.build("--name=good", "--", "-DBUILD=true")
        run = self.build("--junit=j.xml", "--", "-DBUILD=false", code=1)
        self.assertEqual(run.outcome, {**GREEN, "build": "fail", "test": "not_run"})
        self.assertEqual(run.stages["build"]["errors"], 1)
        self.assertNotEqual(ElementTree.parse(self.folder / "j.xml").getroot().get("errors"), "0")
        self.tare("show", code=1)
        self.tare("compare", "good", "last", code=1)
        self.assertEqual(self.tare("runs", code=0).report["runs"][0]["state"], "failed")

    def test_cmakes_own_error_has_its_place(self):
        self.project('message(FATAL_ERROR "no compiler for that")')
        run = self.build(code=1)
        error = run.stages["configure"]["diagnostics"][0]
        self.assertEqual((error["file"], error["line"]), ("CMakeLists.txt", 4))
        self.assertIn("no compiler for that", run.out)

    def test_no_tests_is_no_success(self):
        self.project()
        self.assertEqual(self.build(code=2).outcome["test"], "error")
        self.build("--stages", "configure,build")

    def test_flags_of_run_apply(self):
        self.project(PASSING, "add_test(NAME known COMMAND false)")
        self.build(code=1)
        self.assertEqual(self.build("--rerun-failed", code=1).statuses, {"known": "fail"})
        self.assertEqual(self.build("--baseline=last").tests["known"]["change"], "known")
        self.assertEqual(self.build("-E", "known", "-j2").statuses, {"t": "pass"})

    def test_a_dry_run_changes_nothing(self):
        self.project(PASSING)
        words = "--dry-run --build-name=n --build-jobs=3 --lto -G Ninja --update -- -DA=1".split()
        run = self.tare("ci", "src", *words, code=0)
        self.assertRegex(run.out, r"build name: n\n(.*\n)+update: +git pull")
        self.assertRegex(run.out, r"cmake -S \S+/src -B \S+/src/build -G Ninja -DA=1 .*ION=ON")
        self.assertIn("--parallel 3", run.out)
        self.assertEqual([path.name for path in self.folder.rglob("*")], ["src", "CMakeLists.txt"])

    def test_what_is_known_to_fail_is_refused_before_the_build(self):
        self.project(PASSING)
        for words, message in [
            ("--stages=biuld", "did you mean build"),
            ("--coverage-exclude=(", "coverage"),
            ("--submit", "(?i)address"),
            ("--baseline=none", "--baseline"),
            ("--junit=no/such/folder.xml", "no/such"),
            ("--stages=test", "build is not configured"),
            ("--stages=submit", "`tare submit`"),
            ("other", "second"),
        ]:
            self.refuses("ci", "src", words, saying=message)
        self.refuses("ci", saying="no CMakeLists.txt")
        self.assertFalse((self.folder / "src/build").exists())

    def test_an_interrupt_ends_the_build(self):
        self.write("src/hang", f"#!/bin/sh\necho $$ > {self.folder}/pid; exec sleep 600", True)
        self.project(PASSING, "add_custom_target(x ALL COMMAND ${CMAKE_SOURCE_DIR}/hang)")
        process = self.start("ci", "src", report=True)
        pid = self.pid_in("pid")
        process.send_signal(signal.SIGINT)
        run = self.finish(process, 130)
        self.assertEqual([stage["status"] for stage in run.report["stages"][2:]], ["not_run"] * 2)
        self.assertFalse(is_alive(pid))
        self.assertNotIn("errors", run.report["stages"][2])

    def test_update_pulls_only_when_asked(self):
        self.project("add_test(NAME t COMMAND test -e ${CMAKE_SOURCE_DIR}/new)")
        self.write("src/notes", "")
        first = self.commit("src")
        self.call("git", "clone", "-q", ".", "clone")
        self.write("src/new", "")
        second = self.commit("src")
        self.write("clone/src/notes", "edited")
        update = self.ci("clone/src", code=1).stages["update"]
        self.assertEqual(update["revision"], first)
        self.assertEqual(update["changed_files"], [{"path": "src/notes"}])
        run = self.ci("clone/src", "--update")
        update = run.stages["update"]
        self.assertEqual((update["prior_revision"], update["revision"]), (first, second))
        self.assertEqual(run.report["run"]["commit"], second)
        changed = [(file["path"], file.get("subject")) for file in update["changed_files"]]
        self.assertEqual(changed, [("src/new", "A change"), ("src/notes", None)])
        self.assertEqual(self.ci("src", "--update", code=1).outcome["configure"], "not_run")

    def test_a_refused_submission_says_how_to_send_it_later(self):
        self.project(PASSING)
        server = Server(self, (200, LOGIN_PAGE), token="sesame")
        self.write("my token", "sesame")
        run = self.build(f"--submit={server.url}", "--token-file=my token", code=2)
        self.tare(*shlex.split(re.search("`tare (submit .*)`", run.err)[1]), code=0)
        self.assertEqual(server.statuses(), {"t": "passed"})

    def test_a_projects_own_steps(self):
        self.project('add_test(NAME t COMMAND sh -c "exit $ENV{CODE}$FROM_FILE")')
        self.write(
            "src/tare.lua",
            """tare.env { FROM_FILE = "0" }
            tare.before { name = "helper", command = { "false" }, optional = true }
            tare.before { name = "needed", command = { "sh", "-c", "exit ${NEEDED:-0}" } }
            tare.after { name = "upload", command = { "true" } }""",
        )
        run = self.build()
        self.assertEqual(
            run.outcome, {**GREEN, "helper": "fail", "needed": "pass", "upload": "pass"}
        )
        self.assertNotIn("upload", self.build(code=1, env={"CODE": "1"}).outcome)
        self.assertEqual(self.build(code=1, env={"NEEDED": "1"}).outcome["configure"], "not_run")


class BuildFolder(Project):
    def test_nothing_of_other_options_leaks_and_nothing_else_is_deleted(self):
        self.project(
            'option(EXTRA "" OFF)',
            "if(EXTRA)",
            "  add_custom_command(OUTPUT made COMMAND touch made)",
            "  add_custom_target(x ALL DEPENDS made)",
            "endif()",
            "add_test(NAME t COMMAND test ! -e made)",
        )
        self.write("b/mine.txt", "mine")
        self.build("--", "-DEXTRA=ON", code=1)
        self.build("-G", "Ninja")
        self.call("cmake", "-DEXTRA=ON", "b")
        self.call("cmake", "--build", "b")
        self.build("-G", "Ninja", code=1)
        self.build("-G", "Ninja", "--fresh")
        self.assertEqual(self.read("b/mine.txt"), "mine")

    def test_tests_that_are_turned_off_do_not_linger(self):
        self.project(PASSING)
        self.build()
        self.write("src/CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)")
        self.build(code=2)

    def test_another_projects_folder_is_left_alone(self):
        self.project(PASSING)
        self.build()
        shutil.copytree(self.folder / "src", self.folder / "other")
        self.refuses("ci", "other", "--build-dir=b", saying="another source")

    def test_a_preset_gives_the_folder_the_variables_and_the_environment(self):
        self.project('add_test(NAME t COMMAND sh -c "test ${A}$B = 12")')
        preset = dict(name="p", binaryDir="${sourceDir}/out/${presetName}")
        preset.update(cacheVariables={"A": "1"}, environment={"B": "2"})
        self.write("src/CMakePresets.json", json.dumps(dict(version=3, configurePresets=[preset])))
        build = self.ci("src", "--preset=p").report["run"]["build"]
        self.assertEqual(build["folder"], f"{self.folder}/src/out/p")
        self.refuses("ci", "src", "--preset=q", saying='no configure preset "q"; it has p')

    def test_a_presets_compiler_names_the_build_and_its_script_is_read(self):
        self.project('add_test(NAME t COMMAND test "${SEEN}" = 1)')
        script = self.write("first.cmake", "set(SEEN 1)")
        compiler = str(self.write("odd", "#!/bin/sh\necho odd 7.1", executable=True))
        variables = {"CMAKE_CXX_COMPILER": dict(type="FILEPATH", value=compiler)}
        variables["CMAKE_PROJECT_INCLUDE_BEFORE"] = str(script)
        presets = [dict(name="v", cacheVariables=variables)]
        presets.append(dict(name="e", environment={"CXX": compiler}))
        self.write("src/CMakePresets.json", json.dumps(dict(version=3, configurePresets=presets)))
        self.assertIn("-odd-7.1-v-", self.build("--preset=v", "--sanitizer=leak").out)
        self.assertIn("-odd-7.1-e\n", self.tare("ci", "src", "--preset=e", "--dry-run").out)

    def test_a_multi_config_generator(self):
        self.project("add_test(NAME t COMMAND test $<CONFIG> = Release)")
        self.build("-G", "Ninja Multi-Config", "--build-type=Release")
        self.build("-G", "Ninja Multi-Config", code=1)
        self.build("--stages=build,test", "--build-type=Release")

    def test_options_that_never_reached_cmake_are_refused(self):
        self.project(PASSING)
        self.build("--stages=configure,build", "--sanitizer=leak", "--", "-DA=a b")
        for words, lacking in [
            ("--stages=build,test -- -DA=2", "-DA=2"),
            ("--stages=test --sanitizer=address", "-fsanitize=address"),
            ("--stages=test --build-type=Release", "-DCMAKE_BUILD_TYPE=Release"),
            ("--stages=coverage", ".* --coverage"),
            ("--continue=last -- -DA=2", "-DA=2"),
            ("--continue=last --sanitizer=thread", "-fsanitize=thread"),
        ]:
            self.refuses("ci", "src", "-Bb", *words.split(), saying=f"configured without {lacking}")
        self.build("--continue=last", "--sanitizer=leak", "--", "-DA=a b")
        self.assertIn("also configured with '-DA=a b'", self.build("--stages=test").out)
        self.call("cmake", "-DA=3", "b")
        self.assertIn("may have been built without -DA=3", self.build("--stages=test", "-DA=3").out)


class Continue(Project):
    def test_it_extends_the_run_from_anywhere(self):
        self.project('add_test(NAME t COMMAND test "${A}" = 1)')
        first = self.build("--stages=configure,build", "--site=login", "--", "-DA=1")
        words = "--continue", "last", "--stages", "test", "--state-dir", self.folder / ".tare"
        run = self.ci(*words, cwd=self.folder / "b", env={"CTEST_SITE": "node"})
        self.assertEqual(run.statuses, {"t": "pass"})
        self.assertEqual(list(run.outcome), ["configure", "build", "test"])
        for key in "id", "build":
            self.assertEqual(run.report["run"][key], first.report["run"][key])
        self.assertEqual(self.tare("show", code=0).report, run.report)
        self.assertEqual(len(self.logs()), 1)

    def test_relative_paths_start_where_they_were_typed(self):
        self.project()
        self.write(
            "src/tare.lua",
            """local opt = tare.options { data = { type = "path" } }
            for _, name in ipairs { "t", "u" } do
              tare.test { name = name, command = { "test", "-f", opt.data } }
            end""",
        )
        self.write("chosen", "t\n")
        self.build("--stages=configure,build", "--from-file=chosen", "--", "--data", "chosen")
        words = "--continue=last", "--state-dir=../.tare", "--junit=here.xml"
        self.assertEqual(self.ci(*words, cwd=self.folder / "b").statuses, {"t": "pass"})
        self.assertIn('name="t"', self.read("b/here.xml"))

    def test_it_keeps_to_its_own_build_and_name(self):
        self.project(PASSING)
        self.build("--stages=configure,build", "--name=queued", "--site=login", "--", "-DA=1")
        for word in "--site=node", "--build-name=other", "--group=Nightly":
            self.refuses("ci", "--continue=queued", word, saying="keeps its site, name and group")
        self.build("--stages=configure,build", "--", "-DA=2")
        self.refuses("ci", "--continue=queued", saying="configured anew, by .*-DA=2")
        self.ci("--continue=queued", "--site=login", "--stages=configure,build,test")

    def test_a_failed_build_is_not_tested_until_it_is_mended(self):
        self.project(PASSING, "add_custom_target(x ALL COMMAND test -e mended)")
        self.build(code=1)
        self.assertEqual(self.ci("--continue=last", "--stages=test", code=1).statuses, {})
        self.write("b/mended", "")
        self.assertEqual(self.ci("--continue=last").outcome, GREEN)

    def test_shards_share_the_stamp_and_merge(self):
        self.project(*(f"add_test(NAME t{i} COMMAND true)" for i in range(6)))
        first = self.build("--stages=configure,build", "--name=built")
        for shard in "1/2", "2/2":
            run = self.ci("--continue=built", "--stages=test", "--shard", shard)
            self.assertEqual(run.report["run"]["build"], first.report["run"]["build"])
        merged = self.tare("show", "last", "last~1", code=0).report
        self.assertEqual((merged["summary"], len(merged["stages"])), ({"pass": 6}, 3))

    def test_killed_tests_are_resumed_and_no_failure_is_forgotten(self):
        self.write("src/gate", "test -e ../go || { echo $$ > ../pid; exec sleep 600; }")
        self.project(
            'add_test(NAME bad COMMAND sh -c "test -e ../go")',
            "add_test(NAME gate COMMAND sh ${CMAKE_SOURCE_DIR}/gate)",
        )
        process = self.start("ci", "src", "--build-dir=b")
        self.pid_in("pid")
        process.kill()
        self.finish(process)
        self.write("go", "")
        run = self.ci("--resume", code=1)
        self.assertEqual(run.statuses, {"bad": "fail", "gate": "pass"})
        self.assertEqual((len(self.logs()), run.report["run"]["complete"]), (1, True))

    def test_a_run_killed_in_its_build_does_not_pass_without_one(self):
        self.project(PASSING)
        self.build("--stages=configure,build")
        log = next(self.folder.glob(".tare/runs/*/log.jsonl"))
        log.write_text("".join(log.read_text().splitlines(keepends=True)[:2]))
        self.assertEqual(
            self.ci("--continue=last", "--stages=test", code=1).outcome["build"], "not_run"
        )

    def test_another_commit_or_kind_of_run_is_refused(self):
        self.project(PASSING)
        self.commit("src")
        self.build("--stages=configure,build")
        self.commit(self.write("src/new", ""))
        self.refuses("ci", "--continue=last", saying="is of commit")
        self.tare("run", "b", code=0)
        self.refuses("ci", "--continue=last", saying="not a run of `tare ci`")
