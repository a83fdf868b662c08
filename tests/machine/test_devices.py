"""Finding GPUs and handing them out. The vendors' tools are stand-ins; no test needs a GPU."""

import json
import shutil

from harness import Case, add_test

CUDA, ROCR, HIP = (f"{name}_VISIBLE_DEVICES" for name in ("CUDA", "ROCR", "HIP"))
ZE = "ZE_AFFINITY_MASK"
UUIDS = [f"GPU-{digit * 8}-aaaa-bbbb-cccc-0123456789ab" for digit in "123"]
INSTANCES = ["MIG-44444444-aaaa-bbbb-cccc-0123456789ab", f"MIG-{UUIDS[1]}/2/0"]
NVIDIA = "".join(f"GPU {i}: NVIDIA A100 (rev 1) (UUID: {uuid})\n" for i, uuid in enumerate(UUIDS))
DEAD = "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.\n\n"


def lua_test(name, keys, script="env"):
    return f'tare.test {{ name = "{name}", command = {{ "sh", "-c", [[{script}]] }}, {keys} }}\n'


def variables(test):
    return dict(line.split("=", 1) for line in test["output"].splitlines() if "=" in line)


def seen_by_hip(env):
    """The machine's devices that HIP shows: its own variable, or CUDA's, counts within ROCr's."""
    outer = env.get(ROCR, "0,1,2,3,4,5,6,7").split(",")
    inner = env.get(HIP, env.get(CUDA))
    return [outer[int(place)] for place in inner.split(",")] if inner else outer


def meeting(count):
    """Waits until so many tests run at once."""
    return f"touch $$.here; until set -- *.here; test $# -ge {count}; do sleep 0.01; done; env"


class Devices(Case):
    def setUp(self):
        super().setUp()
        # The machine's own vendor tools stay out of sight.
        (self.folder / "bin").mkdir()
        for name in "sh", "env", "cat", "sleep", "touch", "mkdir", "rmdir", "true":
            (self.folder / "bin" / name).symlink_to(shutil.which(name))
        self.env["PATH"] = str(self.folder / "bin")

    def tool(self, command, output, ending="exit 0"):
        name, _, words = command.partition(" ")
        self.write(f"{name}.out", output)
        script = f'cd "{self.folder}"; touch asked; test "$*" = "{words}" || exit 64'
        self.write(f"bin/{name}", f"#!/bin/sh\n{script}; cat {name}.out; {ending}\n", True)

    def project(self, *tests):
        self.write("tare.lua", "".join(tests))

    def given(self, count, *words, **env):
        """The environment of a test that needs `count` GPUs, where one more is too many."""
        self.project(lua_test("all", f"gpus = {count}"), lua_test("more", f"gpus = {count + 1}"))
        run = self.tare("run", *words, code=1, env=env)
        self.assertEqual(run.statuses, {"all": "pass", "more": "error"})
        self.assertIn(f"needs {count + 1} GPUs, and tare may use {count};", run.out)
        return variables(run.tests["all"])

    def why_none(self, *words, **env):
        self.project(lua_test("t", "gpus = 1, will_fail = true", "exit 1"))
        test = self.tare("run", *words, code=1, env=env).tests["t"]
        self.assertEqual(test["status"], "error")
        self.assertRegex(test["reason"], "^needs 1 GPU, and none was found: .*--skip-unavailable")
        return test["reason"]


class Finding(Devices):
    def test_nvidia_gpus_go_by_uuid_since_cuda_counts_them_in_another_order(self):
        self.tool("nvidia-smi -L", NVIDIA)
        env = self.given(3)
        self.assertEqual(env[CUDA], ",".join(UUIDS))
        self.assertEqual({ROCR, HIP, "CTEST_RESOURCE_GROUP_COUNT"} & set(env), set())

    def test_a_gpu_without_a_uuid_is_not_handed_out(self):
        self.tool("nvidia-smi -L", NVIDIA.rstrip() + "\nGPU 3: Unknown Error (UUID: )\n")
        self.assertEqual(self.given(3)[CUDA], ",".join(UUIDS))

    def test_mig_instances_take_the_place_of_their_gpu(self):
        lines = NVIDIA.splitlines()
        lines[2:2] = [f"  MIG 1g.5gb  Device  {i}: (UUID: {m})" for i, m in enumerate(INSTANCES)]
        self.tool("nvidia-smi -L", "\r\n".join(lines))
        self.assertEqual(self.given(4)[CUDA].split(","), [UUIDS[0], *INSTANCES, UUIDS[2]])

    def test_a_containers_variable_is_in_the_hosts_numbers_and_is_not_read(self):
        self.tool("nvidia-smi -L", NVIDIA)
        for value in "all", "void", "5,6,7":
            self.assertEqual(self.given(3, NVIDIA_VISIBLE_DEVICES=value)[CUDA], ",".join(UUIDS))

    def test_amds_tools(self):
        self.tool("nvidia-smi -L", DEAD, "exit 9")
        cards = "WARNING: 2, or more, sleep\n\ndevice,Unique ID\ncard0,0x18f6\ncard1,N/A\n\n"
        self.tool("rocm-smi --showuniqueid --csv", cards)
        self.assertEqual(seen_by_hip(self.given(2)), ["0", "1"])
        partitions = "".join(f"{i},0000:0c:00.0,c0ff74a1-0000\r\n" for i in range(3))
        self.tool("amd-smi list --csv", "gpu,gpu_bdf,gpu_uuid\r\n" + partitions)
        self.assertEqual(seen_by_hip(self.given(3)), ["0", "1", "2"])

    def test_the_variables_come_before_the_tools(self):
        self.tool("nvidia-smi -L", NVIDIA)
        for value, expected in {
            "3, 1": "3,1",
            "2,2,0,-1,5": "2,0",
            f"{UUIDS[1]},{INSTANCES[1]}": f"{UUIDS[1]},{INSTANCES[1]}",
        }.items():
            env = self.given(2, **{CUDA: value})
            self.assertEqual(env[CUDA], expected)
            self.assertNotIn("CUDA_DEVICE_ORDER", env)
        for value in "", "-1", "NoDevFiles":
            self.assertIn(f'{CUDA}="{value}" hides them', self.why_none(**{CUDA: value}))
        self.assertFalse((self.folder / "asked").exists())

    def test_amds_variables_compound(self):
        for env, expected in [
            ({ROCR: "4,6"}, ["4", "6"]),
            ({HIP: "5,1"}, ["5", "1"]),
            ({CUDA: "5,1"}, ["5", "1"]),
            ({ROCR: "4,5,GPU-beef", HIP: "2,0"}, ["GPU-beef", "4"]),
            ({ROCR: "4,5,6", CUDA: "1,2"}, ["5", "6"]),
            ({ROCR: "2,3", CUDA: "2,3", "GPU_DEVICE_ORDINAL": "2,3"}, ["2", "3"]),
        ]:
            given = self.given(2, **env)
            self.assertEqual(seen_by_hip(given), expected, env)
            self.assertNotIn("GPU_DEVICE_ORDINAL", given)
        self.assertIn("hides them", self.why_none(**{ROCR: "4", HIP: "1"}))

    def test_a_tare_inside_a_test_sees_just_that_tests_gpus(self):
        outer = self.given(2, "--gpus=6,3")
        inner = self.given(2, **{name: outer[name] for name in (CUDA, ROCR, HIP)})
        self.assertEqual((inner[CUDA], seen_by_hip(inner)), ("6,3", ["6", "3"]))

    def test_the_flag_comes_first_and_counts_as_nvidia_smi_does(self):
        env = self.given(2, "--gpus", "7, 02", **{CUDA: "", ROCR: "0"})
        self.assertEqual((env[CUDA], seen_by_hip(env)), ("7,2", ["7", "2"]))
        self.assertEqual(env["CUDA_DEVICE_ORDER"], "PCI_BUS_ID")
        env = self.given(1, "--gpus=0", CUDA_DEVICE_ORDER="FASTEST_FIRST")
        self.assertEqual(env["CUDA_DEVICE_ORDER"], "FASTEST_FIRST")

    def set_by_tare(self, count, *words, **env):
        given = self.given(count, *words, **env)
        return {name: given[name] for name in (CUDA, ROCR, HIP, ZE) if name in given}

    def test_only_the_variables_of_the_vendor_that_is_there(self):
        self.tool("nvidia-smi -L", NVIDIA)
        self.assertEqual(self.set_by_tare(1, "--gpus=2"), {CUDA: "2"})
        self.assertEqual(self.set_by_tare(1, **{CUDA: "2"}), {CUDA: "2"})
        spec = {"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "3"}]}]}
        self.project(lua_test("t", "gpus = 1"))
        run = self.tare("run", "--resource-spec-file", self.write("spec", json.dumps(spec)), code=0)
        self.assertEqual({CUDA, ROCR, HIP, ZE} & set(variables(run.tests["t"])), {CUDA})
        self.tool("nvidia-smi -L", DEAD, "exit 9")
        self.tool("amd-smi list --csv", "gpu,gpu_bdf\n0,0000:0c:00.0\n")
        self.assertEqual(self.set_by_tare(1, "--gpus=2"), {ROCR: "2", HIP: "0"})
        self.assertEqual(self.set_by_tare(1, **{CUDA: "2"}), {CUDA: "0", ROCR: "2", HIP: "0"})

    def test_intels_gpus(self):
        self.assertEqual(self.set_by_tare(2, **{ZE: "0.1,1.0"}), {ZE: "0.1,1.0"})
        self.tool("xpu-smi discovery --dump 1,2", 'Device ID,Device Name\n0,"Max 1550"\n')
        self.assertEqual(self.set_by_tare(1), {ZE: "0"})
        tiles = "".join(f"[level_zero:gpu][level_zero:{i}] Max 1550\n" for i in range(2))
        self.tool("sycl-ls", tiles + "[opencl:gpu][opencl:0] Max 1550\n")
        self.assertEqual(self.set_by_tare(2, **{ZE: ""}), {ZE: "0,1"})
        self.assertEqual(self.set_by_tare(1, "--gpus=1"), {ZE: "1"})
        self.assertEqual(self.given(1, **{ZE: "3", CUDA: "0,1"})[ZE], "3")

    def test_bad_flags(self):
        self.refuses("run", "--gpus=0,,1", saying='--gpus: "" is not a GPU\'s number or UUID')
        self.refuses("run", "--gpus=0-3", saying='"0-3" is not')
        self.refuses("run", "--gpus=1,01", saying="1 is named twice; --tests-per-gpu")
        self.refuses("run", "--tests-per-gpu=0", saying="from 1 to 1024")
        self.refuses("run", "--gpus-per-test=-1", saying="from 0 to 1024")

    def test_a_dead_driver_is_never_green(self):
        self.assertIn("PATH has no nvidia-smi, amd-smi, rocm-smi, sycl-ls or", self.why_none())
        self.tool("nvidia-smi -L", DEAD, "exit 9")
        self.assertRegex(self.why_none(), "nvidia-smi failed: .*9.*couldn't communicate")
        self.tool("nvidia-smi -L", "Unable to determine the device handle\n" + NVIDIA, "exit 15")
        self.assertIn("(Unable to determine the device handle)", self.why_none())
        self.tool("nvidia-smi -L", "No devices found.\n")
        self.assertIn("nvidia-smi lists none (No devices found.)", self.why_none())
        self.tool("nvidia-smi -L", "", "sleep 600")
        self.assertRegex(self.why_none("--timeout-scale=0.005"), "nvidia-smi failed: .*300 ms")
        test = self.tare("run", "--skip-unavailable", code=0, env={CUDA: ""}).tests["t"]
        self.assertEqual(test["status"], "skip")
        self.assertRegex(test["reason"], "hides them$")

    def test_no_tool_is_asked_unless_a_selected_test_needs_a_gpu(self):
        self.tool("nvidia-smi -L", NVIDIA)
        self.project(
            lua_test("gpu", "gpus = 1"),
            lua_test("off", "gpus = 1, skip = true"),
            lua_test("cpu", ""),
        )
        self.tare("list", code=0)
        self.assertNotIn(CUDA, variables(self.tare("run", "-Egpu", code=0).tests["cpu"]))
        self.assertFalse((self.folder / "asked").exists())


class Sharing(Devices):
    def test_no_two_tests_hold_one_gpu(self):
        hold = f"IFS=,; mkdir ${CUDA} && sleep 0.02 && rmdir ${CUDA} && echo ${CUDA}"
        self.project(*(lua_test(f"t{i}", f"gpus = {1 + i % 3}", hold) for i in range(24)))
        run = self.tare("run", "-j8", "--gpus=0,1,2,3", code=0)
        counts = [len(run.tests[f"t{i}"]["output"].split()) for i in range(24)]
        self.assertEqual(counts, [1, 2, 3] * 8)

    def test_tests_per_gpu_shares_between_tests_but_not_within_one(self):
        self.project(*(lua_test(f"t{i}", "gpus = 1", meeting(4)) for i in range(4)))
        run = self.tare("run", "-j8", "--gpus=0,1", "--tests-per-gpu=2", "--timeout=60", code=0)
        self.assertEqual(sorted(variables(t)[CUDA] for t in run.tests.values()), list("0011"))
        self.assertEqual(self.given(2, "--gpus=0,1", "--tests-per-gpu=4")[CUDA], "0,1")

    def test_gpus_per_test_is_for_tests_that_say_nothing(self):
        self.project(lua_test("silent", ""), lua_test("one", "gpus=1"), lua_test("no", "gpus=0"))
        run = self.tare("run", "-j1", "--gpus=0,1", "--gpus-per-test=2", code=0)
        given = {name: variables(test).get(CUDA) for name, test in run.tests.items()}
        self.assertEqual(given, {"silent": "0,1", "one": "0", "no": None})
        run = self.tare("run", "--gpus-per-test=1", code=1)
        self.assertEqual(run.statuses, {"silent": "error", "one": "error", "no": "pass"})

    def test_a_timed_test_gets_a_gpu_only_where_there_are_some(self):
        self.project(lua_test("t", "budget = { gpu_seconds = 1 }", f"echo ${CUDA} > given"))
        self.tare("run", "--gpus=3", "--tests-per-gpu=2")
        self.assertEqual(self.read("given"), "3\n")
        self.tare("run")
        self.assertEqual(self.read("given"), "\n")

    def test_the_tag(self):
        scenario = "{}\nScenario: {}\nWhen I run `env`\n".format
        tags = {"inherits": "", "own": "@GPUs=2", "none": "@gpus=0"}
        text = "@gpus=1\nFeature: f\n" + "".join(scenario(tag, name) for name, tag in tags.items())
        self.write("a.feature", text)
        run = self.tare("run", "-j1", "--gpus=4,5", code=0)
        given = [variables(run.tests[f"a.feature::{name}"]).get(CUDA) for name in tags]
        self.assertEqual(given, ["4", "4,5", None])
        self.write("a.feature", "Feature: f\n" + scenario("@gpus=two", "s"))
        self.refuses("run", saying="a.feature:3: the tag @gpus=two needs a number")


class ResourceGroups(Devices):
    def groups(self, *words, **env):
        run = self.tare("run", "-j1", *words, code=0, env=env)
        wanted = ("CTEST_RESOURCE_GROUP", CUDA)
        return {
            name: {
                key.replace("CTEST_RESOURCE_GROUP_", ""): value
                for key, value in variables(test).items()
                if key.startswith(wanted)
            }
            for name, test in run.tests.items()
        }

    def test_without_a_file_groups_get_the_gpus_that_are_found(self):
        kokkos = "CTEST_KOKKOS_DEVICE_TYPE=gpus"
        self.tree(
            add_test("slots", "env", RESOURCE_GROUPS="gpus:4"),
            add_test("mixed", "env", RESOURCE_GROUPS="fpgas:1;2,gpus:1,cpus:2"),
            add_test("other", "env", RESOURCE_GROUPS="fpgas:1"),
            add_test("kokkos", "env", RESOURCE_GROUPS="gpus:1", ENVIRONMENT=kokkos),
        )
        given = self.groups("--gpus=5,6")
        one = {"COUNT": "1", "0": "gpus", CUDA: "0,1,2,3,4,5"}
        self.assertEqual(given["slots"], {**one, "0_GPUS": "id:5,slots:4"})
        self.assertEqual(given["kokkos"], {**one, "0_GPUS": "id:0,slots:1", CUDA: "5"})
        two = {"COUNT": "2", "0": "gpus", "1": "gpus", CUDA: "0,1,2,3,4,5,6"}
        self.assertEqual(
            given["mixed"], {**two, "0_GPUS": "id:5,slots:1", "1_GPUS": "id:6,slots:1"}
        )
        self.assertEqual(given["other"], {})
        self.assertIn("--tests-per-gpu", self.tare("run", "--gpus=5", code=1).out)
        self.assertEqual(self.groups("--gpus=1", "--tests-per-gpu=2")["mixed"][CUDA], "0,1")

    def test_a_groups_id_is_both_the_gpus_number_and_its_place(self):
        listing = '#!/bin/sh\nfor n in 0 1 2; do echo "GPU $n: H100 (UUID: GPU-a$n)"; done\n'
        smi = self.write("listing/nvidia-smi", listing, executable=True)
        self.tree(add_test("t", "env", RESOURCE_GROUPS="2,gpus:1"))
        run = self.tare("run", code=0, env={"PATH": f"{smi.parent}:{self.env['PATH']}"})
        given = variables(run.tests["t"])
        self.assertEqual(given["CTEST_RESOURCE_GROUP_1_GPUS"], "id:1,slots:1")
        self.assertEqual((given[CUDA], given["CUDA_DEVICE_ORDER"]), ("GPU-a0,GPU-a1", "PCI_BUS_ID"))

    def test_more_slots_than_a_gpu_has_take_all_of_it(self):
        alone = "mkdir busy && sleep 0.03 && rmdir busy"
        self.tree(
            *(add_test(f"t{i}", alone, RESOURCE_GROUPS=f"gpus:{2 + i % 2}") for i in range(6))
        )
        self.tare("run", "-j6", "--gpus=0", "--tests-per-gpu=2", code=0)

    def test_with_no_gpu_they_are_ignored(self):
        self.tree(add_test("t", "env", RESOURCE_GROUPS="gpus:1"))
        self.assertEqual(self.groups(), {"t": {}})
        self.assertEqual(self.tare("run", code=0).err, "")
        self.tool("nvidia-smi -L", DEAD, "exit 9")
        self.assertRegex(
            self.tare("run", code=0).err, "1 test: RESOURCE_GROUPS is ignored.*communicate"
        )
        self.refuses("run", "--strict", saying="RESOURCE_GROUPS is ignored")

    def test_with_a_file_ctests_rules_hold(self):
        self.tool("nvidia-smi -L", NVIDIA)
        spec = {"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "3", "slots": 2}]}]}
        flag = f"--resource-spec-file={self.write('spec.json', json.dumps(spec))}"
        self.project(
            lua_test("group", 'resource_groups = "gpus:2"'),
            lua_test("counted", "gpus = 1"),
            lua_test("big group", 'resource_groups = "gpus:4"'),
            lua_test("big count", "gpus = 2"),
        )
        given = self.groups(flag, "--skip-unavailable", "-Ebig")
        self.assertEqual(given["group"], {"COUNT": "1", "0": "gpus", "0_GPUS": "id:3,slots:2"})
        self.assertEqual(given["counted"][CUDA], "3")
        run = self.tare("run", flag, "-Rbig", code=1)
        self.assertIn("the largest has 2", run.tests["big group"]["reason"])
        self.assertIn("the resource file has 1", run.tests["big count"]["reason"])
        self.assertFalse((self.folder / "asked").exists())
