"""CMake's presets, beside CMake 4.4."""

import json
import os
import re

from drivers.test_ci import Project

RECORD = "env | grep ^V_ | sort > ${CMAKE_SOURCE_DIR}/%s.env"


class Presets(Project):
    def presets(self, name="CMakePresets.json", version=6, **lists):
        keys = {kind: kind if kind == "include" else kind + "Presets" for kind in lists}
        content = {keys[kind]: value for kind, value in lists.items()}
        self.write("src/" + name, json.dumps(dict(version=version, **content)))

    def take_records(self):
        records = {path.stem: path.read_text() for path in self.folder.glob("src/*.env")}
        for path in self.folder.glob("src/*.env"):
            path.unlink()
        return records

    def test_each_version_builds_and_tests_as_cmake_does(self):
        programs = self.conda("cmake=4.4") / "bin"
        path = {"PATH": f"{programs}:{os.environ['PATH']}"}
        self.project(
            f'add_custom_target(extra COMMAND sh -c "{RECORD % "extra"}" VERBATIM)',
            *(f'add_test(NAME {n} COMMAND sh -c "{RECORD % n}")' for n in ("a1", "a2", "a3", "b")),
            "set_tests_properties(a3 PROPERTIES LABELS slow)",
        )
        for version in 4, 9, 12:
            macros = "${sourceDirName} ${presetName} ${generator} ${dollar}{x} $$env{V_A} $en{x}"
            base = dict(name="base", hidden=True, generator="Ninja", binaryDir="${fileDir}/out")
            base["environment"] = dict(V_A="a$env{V_B}", V_B=macros, V_C="c", V_F="${fileDir}")
            first = dict(name="first", hidden=True, condition=None, environment=dict(V_B="first"))
            first["filter"] = dict(include=dict(name="^a"), exclude=dict(label=""))
            second = dict(name="second", hidden=True, environment=dict(V_B="second", V_C=None))
            second["filter"] = dict(include=dict(name="^b"), exclude=dict(label="slow", name="2"))
            second["condition"] = dict(type="equals", lhs="${hostSystemName}", rhs="Linux")
            include = "${sourceDir}/more/base.json" if version >= 9 else "more/base.json"
            self.presets("more/base.json", version, configure=[base], test=[first, second])
            build = dict(name="p", configurePreset="p", targets="extra")
            build.update(inheritConfigureEnvironment=False, environment=dict(V_D="$env{V_C}d"))
            configure = [dict(name="p", inherits="base")]
            self.presets(version=version, include=[include], configure=configure, build=[build])
            test = dict(name="p", configurePreset="p", inherits=["first", "second"])
            self.presets("CMakeUserPresets.json", version, test=[test])
            for command in "cmake", "cmake --build", "ctest":
                program, *words = command.split()
                self.call(programs / program, *words, "--preset=p", cwd=self.folder / "src")
            expected = self.take_records()
            self.assertEqual(set(expected), {"extra", "a1"})
            (cache,) = self.folder.glob("src/**/out/CMakeCache.txt")
            self.call("rm", "-r", cache.parent)
            run = self.ci("src", "--preset=p", "--strict", env=path)
            self.assertEqual(self.take_records(), expected)
            self.assertEqual(run.report["run"]["build"]["folder"], str(cache.parent))
            self.call("rm", "-r", cache.parent)

    def test_what_cmake_lists_or_refuses(self):
        ctest = self.conda("cmake=4.4") / "bin/ctest"
        conditions = [
            False,
            None,
            dict(type="const", value=True),
            dict(type="notEquals", lhs="${presetName}", rhs="t"),
            dict(type="inList", string="x", list=["y", "$penv{NONE}x"]),
            dict(type="notMatches", string="abc", regex="^b"),
            dict(type="anyOf", conditions=[False, dict(type="not", condition=False)]),
            dict(type="allOf", conditions=[True, False]),
            dict(type="equals", lhs="$vendor{x}", rhs=""),
            dict(type="odd"),
        ]
        fields = [dict(condition=condition) for condition in conditions] + [
            dict(inherits="t"),
            dict(inherits="absent"),
            dict(configurePreset="absent"),
            dict(environment=dict(A="$env{A}")),
            dict(environment=dict(A="${odd}")),
            dict(environment=dict(A="${pathListSep")),
            dict(environment={"": "x"}),
            dict(execution=dict(timeout="1")),
            dict(execution=dict(repeat=dict(mode="until-fail"))),
        ]
        dated = [
            (2, dict()),
            (3, dict(condition=True)),
            (5, dict(environment=dict(A="${pathListSep}"))),
            (6, dict(output=dict(outputJUnitFile="j.xml"))),
            (8, dict()),
            (11, dict(execution=dict(jobs=""))),
            (12, dict(execution=dict(testPassthroughArguments=["-x"]))),
            (13, dict()),
        ]
        cases = [(12, field) for field in fields]
        cases += [(version, field) for since, field in dated for version in (since - 1, since)]
        configure = [dict(name="c", generator="Ninja", binaryDir="b")]
        source = self.folder / "src"
        for version, field in cases:
            test = {"name": "t", "configurePreset": "c", **field}
            self.presets(version=version, configure=configure, test=[test])
            real = self.call(ctest, "--list-presets", cwd=source, check=False)
            own = self.tare("ci", "src", "--preset=t", "--dry-run")
            is_listed = real.returncode == 0 and '"t"' in real.stdout
            self.assertEqual(own.code, 0 if is_listed else 2, (version, field, own.err))

    def test_how_the_tests_run_and_what_is_typed_wins(self):
        self.project(
            "add_test(NAME slow COMMAND sleep 60)",
            'add_test(NAME second COMMAND sh -c "test -e once || ! touch once")',
        )
        test = dict(name="t", configurePreset="c", filter=dict(include=dict(name="second")))
        test["execution"] = dict(timeout=1, repeat=dict(mode="until-pass", count=2))
        test["output"] = dict(outputJUnitFile="j.xml")
        self.presets(configure=[dict(name="c")], test=[test])
        self.assertEqual(self.ci("src", "--preset=t").statuses, {"second": "flaky"})
        self.assertIn("second", self.read("src/build/j.xml"))
        run = self.ci("src", "--test-preset=t", "-R", "slow", "--retries=0", code=1)
        self.assertEqual(run.statuses, {"slow": "timeout"})
        self.assertIn("--test-preset t", self.tare("ci", "src", "--preset=t", "--dry-run").out)
        said = self.tare("ci", "src", "--preset=c", "--dry-run", code=0).out
        self.assertIn("--test-preset chooses among: t", said)

    def test_numbers_unions_and_fixtures_choose_as_in_ctest(self):
        self.project(
            *(f"add_test(NAME {n} COMMAND true)" for n in ("a1", "b1", "a2", "b2", "up", "down")),
            "set_tests_properties(a2 PROPERTIES FIXTURES_REQUIRED f)",
            "set_tests_properties(up PROPERTIES FIXTURES_SETUP f)",
            "set_tests_properties(down PROPERTIES FIXTURES_CLEANUP f)",
            'file(WRITE ${CMAKE_BINARY_DIR}/numbers "2,4,2")',
        )
        filters = [
            dict(include=dict(index=dict(start=1, end=3, stride=2, specificTests=[4]))),
            dict(include=dict(name="^a", index=dict(start=2))),
            dict(include=dict(name="a1", index=dict(start=4, end=4), useUnion=True)),
            *(
                dict(include=dict(name="a2"), exclude=dict(fixtures={kind: "f"}))
                for kind in ("any", "setup", "cleanup")
            ),
            dict(include=dict(index="numbers")),
            dict(include=dict(index=dict(start=9, end=9))),
        ]
        tests = [dict(name=f"t{i}", configurePreset="c", filter=f) for i, f in enumerate(filters)]
        self.presets(version=3, configure=[dict(name="c", binaryDir="out")], test=tests)
        self.ci("src", "--preset=c", "--stages=configure")
        for test in tests[:-2]:
            words = "src", "--preset", test["name"], "--stages=test", "--strict"
            expected = self.ctest(self.folder / "src", "--preset", test["name"])
            self.assertEqual(set(self.ci(*words).statuses), set(expected), test)
        self.assertEqual(set(self.ci("src", "--preset=t6", "--stages=test").statuses), {"b1", "b2"})
        self.refuses("ci", "src", "--preset=t7", "--stages=test", saying="no test is selected")

    def test_another_file_of_presets(self):
        path = {"PATH": f"{self.conda('cmake=4.4') / 'bin'}:{os.environ['PATH']}"}
        self.project("add_test(NAME ${NAME} COMMAND false)", "add_test(NAME out COMMAND false)")
        test = dict(name="p", configurePreset="p", filter=dict(exclude=dict(name="out")))
        for name in "CMakePresets", "other":
            configure = dict(name="p", binaryDir="out", cacheVariables=dict(NAME=name))
            self.presets(f"{name}.json", configure=[configure], test=[test])
        words = "src", "--presets-file=src/other.json"
        run = self.ci(*words, "--preset=p", env=path, code=1)
        self.assertEqual(run.statuses, {"other": "fail"})
        again = "--continue=last", "--stages=configure,build,test", "--state-dir=../.tare"
        run = self.ci(*again, cwd=self.folder / "src", env=path, code=1)
        self.assertEqual(run.statuses, {"other": "fail"})
        self.refuses("ci", *words, saying="needs a --preset")
        self.refuses("ci", "src", "--presets-file=none.json", "--preset=p", saying="none.json")

    def test_what_is_not_honoured_is_named(self):
        self.project("add_test(NAME t COMMAND test $<CONFIG> = Release)")
        test = dict(name="p", configurePreset="p", configuration="Debug")
        test["execution"] = dict(timeuot=1, enableFailover=True, noTestsAction="ignore")
        build = dict(name="p", configurePreset="p", configuration="Release")
        configure = dict(name="p", generator="Ninja Multi-Config")
        self.presets(configure=[configure], build=[build], test=[test])
        said = self.tare("ci", "src", "--preset=p", "--dry-run", code=0).err
        self.assertEqual(
            re.findall(r"CMakePresets.json: testPresets.execution.(\w+) is ignored", said),
            ["timeuot", "enableFailover", "noTestsAction"],
        )
        self.refuses("ci", "src", "--preset=p", "--strict", saying="--strict")
        del test["execution"]
        self.presets(configure=[configure], build=[build], test=[test])
        (ignored,) = self.ci("src", "--preset=p").report["run"]["ignored"]
        self.assertEqual(ignored["setting"], "testPresets.configuration")

    def test_limits(self):
        doubling = {f"A{i}": f"$env{{A{i + 1}}}" * 2 for i in range(40)}
        self.presets(configure=[dict(name="p", environment={**doubling, "A40": "x"})])
        self.refuses("ci", "src", "--preset=p", saying="more than 64 MiB")
        self.presets(include=["CMakePresets.json"])
        self.refuses("ci", "src", "--preset=p", saying="includes itself")
