"""stitchEm's performance scenarios, unchanged, with stand-ins for the stitcher and for nvprof."""

import re

from harness import ROOT, Case

STITCHER = """#!/bin/sh
echo "call|${PROFILED:-launched}|$DISPLAY|$0 $*|$(cat "$2")"
sed -n 's/.*gpu=\\([0-9.]*\\).*/\\1/p' "$2" > "${GPU_WORK:-/dev/null}"
case "$(cat "$2")" in *crash*) kill -SEGV $$ ;; esac
"""

# The GPU takes a second, or the time that the input names. Copies from the host do not count.
NVPROF = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do
    case $1 in --log-file) log=$2 && shift ;; -u) shift ;; esac
    shift
done
GPU_WORK=$(mktemp) && export GPU_WORK
PROFILED=profiled "$@"
code=$? seconds=$(cat "$GPU_WORK")
cat > "$(echo "$log" | sed "s/%p/$$/")" <<END
==$$== Profiling result:
"Type","Time(%)","Time","Calls","Avg","Min","Max","Name"
,%,s,,s,s,s,
"GPU activities",1,${seconds:-1},1,1,1,1,"warp(float*)"
"GPU activities",99,1000,1,1000,1000,1000,"[CUDA memcpy HtoD]"
END
exit $code
"""

FULL = "full_2048", "full_2048_coreV2", "template_mp4_h264_highbitrate_singlefile"
SHAPES = "cf", "erect", "ff", "rect"
STACKS = [f"transformstack/perf/{a}_{b}.ptv" for a in SHAPES for b in (*SHAPES, "stereo")]
VIDEOS = [f"videoformat01/{name}.ptv" for name in (*FULL, "template_seek")]


class Stitchem(Case):
    def setUp(self):
        super().setUp()
        self.feature = self.shared("gherkin/stitchem/perf.feature")
        self.words = self.feature, "--steps", ROOT / "examples/stitchem/steps.lua"
        self.write("studio/videostitch-cmd", STITCHER, executable=True)
        self.write("tools/nvprof", NVPROF, executable=True)
        for name in STACKS + VIDEOS:
            self.write(f"assets/{name}", f"{name} procedural:frameNumber procedural:frameNumber")
        self.env["TMPDIR"] = str(self.folder)
        self.env.update(VIDEOSTITCH_ASSETS="assets", PATH=f"{self.folder}/tools:{self.env['PATH']}")

    def run_all(self, *words, code):
        words = "--profiler", "nvprof", "-D", "BIN=studio", "-j4", *words
        return self.tare("run", *self.words, *words, code=code)

    def test_all_scenarios_run_the_original_command_lines(self):
        run = self.run_all(code=0)
        self.assertEqual(list(run.statuses.values()), ["pass"] * 24)
        studio, assets = self.folder / "studio", self.folder / "assets"
        gpu = f"{studio}/core_plugins_CUDA"
        start = f":0.0|{studio}/videostitch-cmd -i {{}} -p {studio}/core_plugins".format
        expected = []
        for name in VIDEOS + STACKS:
            text, path = self.read(f"assets/{name}"), assets / name
            frames = " -l 99" if name in STACKS else ""
            calls = [f"launched|{start(path)}{frames} -p{gpu}|{text}"]
            if name in STACKS:
                text, path = f"{name} procedural:profiling procedural:profiling", "tmp.ptv"
            if "seek" not in name:
                calls.append(f"profiled|{start(path)}{frames} -p {gpu}|{text}")
            expected.append(calls)
        found = [re.findall(r"(?m)^call\|(.*)", test["output"]) for test in run.tests.values()]
        self.assertCountEqual(found, expected)
        self.assertEqual(list(self.folder.rglob("tmp.ptv")), [])

    def test_what_fails_is_named(self):
        self.write(f"assets/{STACKS[0]}", "gpu=3.9")
        self.write(f"assets/{STACKS[1]}", "crash")
        (self.folder / "assets" / STACKS[2]).unlink()
        run = self.run_all("-R", r"\[cf, (cf|erect|ff|rect),", code=1)
        found = [f"{test['status']} {test.get('reason')}" for _, test in sorted(run.tests.items())]
        for result, pattern in zip(
            found,
            (
                r"fail .*perf.feature:26: Then I expect .*: .*3\.90? s.*3\.80? s",
                "fail .*perf.feature:23: When I launch .*SIGSEGV",
                "error .*perf.feature:25: .*assets/.*cf_ff.ptv",
                "pass",
            ),
        ):
            self.assertRegex(result, f"^{pattern}")
        self.assertEqual(len(found), 4)

    def test_settings_and_tags(self):
        link = self.folder / "repo/tests/cli_tests/features/perf.feature"
        link.parent.mkdir(parents=True)
        link.symlink_to(self.feature)
        for words, build, gpu in ([], "release", "CUDA"), (
            ["-DCFG=debug", "-DGPU=CL"],
            "debug",
            "CL",
        ):
            run = self.tare("list", link, *self.words[1:], *words, "--tags=-prof", code=0)
            test = run.tests.pop("perf.feature::template seek")
            studio = self.folder / "repo/bin/x64" / build
            self.assertEqual(test["command"][0], f"{studio}/videostitch-cmd")
            self.assertEqual(test["command"][-1], f"-p{studio}/core_plugins_{gpu}")
            self.assertGreater(test["timeout"], 1600)
            self.assertEqual(run.tests, {})

    def test_without_assets_every_scenario_says_so(self):
        tests = self.tare(
            "list", *self.words, env={"VIDEOSTITCH_ASSETS": ""}, code=0
        ).tests.values()
        self.assertEqual(sum(len(test["steps"]) for test in tests), 94)
        self.assertEqual(sum("set VIDEOSTITCH_ASSETS" in test["error"] for test in tests), 24)

    def test_the_built_in_steps_judge_one_kernel(self):
        text = "Feature:\nScenario:\nWhen I profile `studio/videostitch-cmd -i input`\n"
        text += 'Then I expect kernel "<name>" to take less than <limit> milliseconds\n'
        self.write("a.feature", text + "Examples:\n|name|limit|\n|^warp|21|\n|^warp|19|\n|x|21|")
        self.write("input", "gpu=0.02")
        self.assertEqual(
            self.tare("run", "a.feature", "--profiler", "nvprof").statuses,
            {
                "a.feature::[^warp, 21]": "pass",
                "a.feature::[^warp, 19]": "fail",
                "a.feature::[x, 21]": "fail",
            },
        )
