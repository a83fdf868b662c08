"""Inputs for the fuzzer to start from, by parser. The parts of one are as outside.c has them."""

import pickle
import struct
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent


class GPUVerifyTestKernel:
    pass


def parts(*pairs):
    return "".join(f"\x1c{name}\n{content}" for name, content in pairs)


def record(*fields):
    return "".join(f"{len(field)}:{field}" for field in fields) + "\n"


def journal():
    kernel = struct.pack("=QQQ8s", 2, 500, 32, b"blur")
    head = struct.pack("=8s24s400sQ", b"taregpu1", b"OpenCL probe", b"", 496 + len(kernel))
    return head + struct.pack("=7Q", 0, 0, 0, 1, 20, 1, 30) + kernel


def logs(tare):
    seeds = []
    for log in sorted(HERE.parent.glob("samples/*/runs/*/log.jsonl")):
        report = subprocess.run([tare, "show", log, "--json", "-"], capture_output=True).stdout
        seeds += [log.read_bytes(), report]
    return seeds


def pickles(tare, scratch):
    (scratch / "GPUVerify.py").write_text("print('found')")
    (scratch / "a.misc").write_text("//pass\n//-x\n//found\n")
    (scratch / "b.misc").write_text("//pass\n//\n//lost\n")
    (scratch / "c.misc").write_text("//xfail:3\n//\n")
    words = ["gvtester", ".", "-lCRITICAL", "--run-only-pass", "-w", "run.pickle"]
    subprocess.run([tare, *words], cwd=scratch)
    ours = (scratch / "run.pickle").read_bytes()
    return [ours] + [pickle.dumps(pickle.loads(ours), protocol) for protocol in (2, 4)]


SCRIPT = r"""# A comment
set(A x;y) #[[ and another ]]
if(CTEST_CONFIGURATION_TYPE MATCHES "^([Dd]ebug)$")
  add_test([=[a]=] sh -c "echo \"${A}\"\n")
elseif(NOT EXISTS "${CMAKE_CURRENT_LIST_DIR}/more")
  add_test(a NOT_AVAILABLE)
else()
  add_test(a b)
endif()
include(/more)
subdirs(sub)
set_directory_properties(PROPERTIES LABELS l)
"""
PROPERTIES = """add_test(a b)
add_test(c d)
set_tests_properties(a c PROPERTIES WORKING_DIRECTORY w ATTACHED_FILES f COST 2.5 DEPENDS c
DISABLED ON ENVIRONMENT "A=1;B" FAIL_REGULAR_EXPRESSION "a|b;c+" FIXTURES_SETUP f MEASUREMENT m=1
ENVIRONMENT_MODIFICATION "A=path_list_append:x;A=reset:;B=set:1" PROCESSORS 2 SKIP_RETURN_CODE 7
RESOURCE_GROUPS 2,gpus:1 TIMEOUT 1.5 TIMEOUT_AFTER_MATCH "1;go" TIMEOUT_SIGNAL_NAME SIGINT
TIMEOUT_SIGNAL_GRACE_PERIOD 2 GENERATED_RESOURCE_SPEC_FILE /r PROCESSOR_AFFINITY ON WILL_FAIL 1)
"""
CALLS = [
    ("note", "enter", "sub"),
    ("add_test", "a", "b"),
    ("set_tests_properties", "a", "PROPERTIES", "TIMEOUT", "1"),
    ("note", "leave", ""),
    ("note", "value", ""),
    ("note", "end", ""),
]
CONFIG = """set(CTEST_NIGHTLY_START_TIME "01:00:00 UTC")
set(P "$ENV{TARE_PARSER}")
if(CMAKE_VERSION VERSION_GREATER 3.14)
  set(CTEST_SUBMIT_URL "https://u:p@host/submit.php?project=${P}&token=t")
elseif(NOT P STREQUAL x)
  unset(P)
else()
  set(CTEST_DROP_SITE host)
  set(CTEST_DROP_SITE_USER u)
endif()
"""
BUILD = """In file included from a.c:1:
../a.c:3:4: error: no\n    3 | x
a.cu(7): warning #177-D: unused
a.f90:2:1:\n\nError: bad
/usr/bin/ld: a.o: in function `f':
a.c:(.text+0x1): undefined reference to `g'
collect2: error: ld returned 1 exit status
CMake Error at CMakeLists.txt:4 (add):\n  no
make[1]: *** No rule to make target 'x'
ptxas fatal   : \x1b[31mno\x1b[0m
"""
GCOV = """-:0:Source:a.c
-:1:/* LCOV_EXCL_START */
3*:2:f();
#####:3:}
=====:4:g(); // GCOVR_EXCL_STOP
1:2:f(); // LCOV_EXCL_LINE
-:0:Source:/usr/b.h
"""
FINDINGS = [
    "==1==ERROR: AddressSanitizer: heap-buffer-overflow on x\nSUMMARY: AddressSanitizer: SEGV a\n"
    "==1==ERROR: LeakSanitizer: detected memory leaks\nDirect leak of 1 byte\n"
    "SUMMARY: AddressSanitizer: 1 byte(s) leaked in 1\na.c:1:2: runtime error: overflow\n"
    "WARNING: ThreadSanitizer: data race (pid=1)\nFATAL: ThreadSanitizer\n",
    "==1== Command: /usr/bin/sh\n==1== tare-error-begin\n==1== Invalid read of size 4\n"
    "==1==    at 0x1: f (in /a)\n==1== tare-error-end\n==1== ERROR SUMMARY: 1 errors\n",
    "========= Invalid __global__ write of size 4\n=========     at k\n"
    "=========\n========= Error: no\n========= ERROR SUMMARY: 3 errors\n",
]

WRITTEN = {
    "bisect-journal": [
        '{"format": 1, "cwd": "/", "words": ["a"], "steps": [{"old": "a", "new": "b", "findings": '
        '[{"id": "t", "metric": "m", "state": 2, "text": "x", "low": 1.1, "high": 1.2}]}]}'
    ],
    "callgrind": [
        "events: Ir\nob=/p\nfl=/a.c\nfn=f.part.0\n3 10\ncalls=1 9\n5 7\nfi=b.h\n7\nfe=/a.c\n"
        "fl=???\nfn=0x10\n0 2\nfn=g() [clone .cold]\n1 1\ntotals: 13\n"
    ],
    "cdash-answer": [
        "<cdash><status>OK</status><message>a &lt; &#x41;</message><buildId>7</buildId></cdash>",
        "<html><title>T0KEN at http://u:PA55@host/?key=T%30KEN&a=b</title>",
        '{"description": "no", "message": "never"}',
    ],
    "cdash-config": [
        parts(
            ("/CTestConfig.cmake", CONFIG),
            ("/build/DartConfiguration.tcl", "SubmitURL: http://host\nNightlyStartTime: 1:00\n"),
            ("/token", "abc\n"),
        )
    ],
    "cmake-regex": [r"^(a|b.)+[^]x-z-]*\.?$", "[ab]"],
    "cmake-syntax": [SCRIPT, r'a((b) c"d" e\;[f;g])'],
    "ctest": [
        parts(
            ("/CTestTestfile.cmake", SCRIPT),
            ("/more", "add_test(a c)"),
            ("/sub/CTestTestfile.cmake", "add_test(a d)"),
        ),
        parts(
            (
                "/CTestTestfile.cmake",
                'discover_tests(COMMAND lister DISCOVERY_ARGS a DISCOVERY_MATCH "(.+),(.*)" '
                "TEST_NAME [[\\1]] TEST_ARGS [[\\0]] TEST_PROPERTIES LABELS [[\\2]] TEST_LIST v "
                "DISCOVERY_PROPERTIES ENVIRONMENT_MODIFICATION A=set:b)list(FILTER v)",
            ),
            ("lister", "a,b\nc;d,\n"),
            (
                "/DartConfiguration.tcl",
                "TestLoad: \\\n2\nLabelsForSubprojects: a;b\nBuildName: a-b",
            ),
        ),
        parts(("/CTestTestfile.cmake", PROPERTIES), ("/DartConfiguration.tcl", "TimeOut: 9\n")),
        parts(
            ("/CTestTestfile.cmake", "add_test(a b)add_test(c d)"),
            (
                "/CTestCustom.cmake",
                'set(CTEST_CUSTOM_TESTS_IGNORE a)set(CTEST_CUSTOM_PRE_TEST "x y")',
            ),
            (
                "/CMakeCache.txt",
                "CMAKE_GENERATOR:INTERNAL=Multi-Config\nCMAKE_CONFIGURATION_TYPES:=a",
            ),
        ),
        parts(
            ("/CTestTestfile.cmake", "foreach()"),
            ("ctest", ""),
            ("/scratch/calls", "".join(record(*call) for call in CALLS)),
            ("/scratch/before", "A=1\0B=2\0"),
            ("/scratch/after", "A=2\0"),
        ),
    ],
    "costs": ["a 2 0.5\ntwo words 0 1e-05\n---\na\n"],
    "diagnostics": [BUILD],
    "findings": FINDINGS,
    "benchmarks": [
        '{"benchmarks": [{"name": "a", "cpu_time": 1, "real_time": 2, "time_unit": "ms", "n": NaN},'
        '{"name": "a_median", "run_name": "a", "run_type": "aggregate", "aggregate_name": "median",'
        '"repetitions": 1, "cpu_time": 1, "time_unit": "s", "bytes_per_second": 5},'
        '{"name": "a", "error_occurred": true, "error_message": "no"}]}',
        '{"benchmarks": [{"name": "b", "states": [{"name": "Device=0", "summaries": [{"tag":'
        '"nv/batch/time/gpu/mean", "hint": "duration", "data": [{"name":"value", "value":"1"}]}]},'
        '{"is_skipped": true, "skip_reason": "Unexpected error: no"}]}]}',
        '<Catch><TestCase name="c"><Section name="s"><BenchmarkResults name="b"><mean value="2"/>'
        '<failed message="no"/></BenchmarkResults></Section></TestCase></Catch>',
        "triad[MB/s]:higher=^Triad: +([0-9.]+)",
    ],
    "frameworks": [
        '<a><testcase classname="A" name="b" status="run" time="0.1"><failure/></testcase></a>',
        '<a><TestCase name="a"><Info>i</Info><OverallResult success="true" skips="1">'
        "<StdOut> o </StdOut></OverallResult></TestCase></a>",
        '<a><TestCase name="a"><OverallResultsAsserts failures="0" duration="1e-3"/></TestCase>',
        "[ RUN      ] A.b\nx[       OK ] A.b (1 ms)\n[  SKIPPED ] 1 test, listed below:\n",
        'A.  # TypeParam = int\n  b/0  # GetParam() = 1\n"#c"\n' + "=" * 79 + "\n-a, [b]\\\n",
        "cmake\nTEST_EXECUTOR=a;b\nTEST_FILTER=A.b\n/GoogleTest/LaunchTest.cmake",
        "/unit\na\\, b\n--order\nlex",
    ],
    "gcov": [GCOV],
    "git": [
        parts(
            ("git rev-parse", "abc\n"),
            ("git pull", ""),
            ("git log", "/abc\0name\0mail\0date\0subject\0\na.c\0b.c\0"),
            ("git diff", "a.c\0"),
        )
    ],
    "gpu-listings": [
        parts(("nvidia-smi", "GPU 0: X (UUID: GPU-1)\n  MIG 1g Device 0: (UUID: MIG-2)\n")),
        parts(("amd-smi", "gpu,gpu_bdf\n0,00:01\n"), ("rocm-smi", "device,ID\ncard0,0x1\n")),
    ],
    "header": [
        "//xfail:NOT_ALL_VERIFIED\n//-I${KERNEL_DIR} $$x\n//error: [\\d]+\n\nint x;",
        "#!/bin/sh\r\n# xfail: 3\r\n#\r\n# a\r\n",
        "--pass\n--\n".encode("utf-16"),
    ],
    "journal": [journal()],
    "options": [
        "-j\0-U\0-I=1,,2\0--stop-time\0" "7:00 -0400\0-DX:BOOL=1\0--json\0f\0-N\0--\0-x",
        "-j4\0-R\0^a\0--timeout=1.5\0--repeat\0until-fail:3\0--shard\0" "1/2\0-I\0" "1,9,2\0--\0-x",
        "--max-output\0" "2MiB\0--gpus\0a,b\0--tags\0@a\0--slurm=-N2 'a'\0--threshold\0" "5%\0-vq",
    ],
    "launcher": [
        "env -u A B=1 mpiexec.hydra --mca a b -genv A=1 -wdir x -np 2 a : -n 1 b",
        "cmake -E env --unset=A --modify B=reset: -- srun -lK1 -N2 --ntasks-per-node=3 /a",
        "flux run -n2 a",
        "jsrun -n 2 -a3 a",
        "own -p 2 -a b c",
    ],
    "printed": [
        "<CTestMeasurement name=\"a&amp;\" type='numeric/double'>1&#x41;</CTestMeasurement>",
        '<DartMeasurementFile name="b"><![CDATA[f]]></DartMeasurementFile>',
        "<CTestLabel>l</CTestLabel>",
    ],
    "python-regex": [r"(?ax)^(?P<n>\d{,3}|[^]\x41[])(?<=\U0001f600)(?i:\v)(?#c)\Z # d", "é{1}"],
    "cache": ['// A\nA:BOOL=ON\n"B:C":STRING=x=y\nCMAKE_CACHEFILE_DIR:INTERNAL=/b\n'],
    "presets": [
        '{"version":12,"include":[],"configurePresets":[{"name":"a","binaryDir":"${fileDir}/b",'
        '"environment":{"A":"$env{B}$penv{C}","B":"${presetName}${generator}"},'
        '"cacheVariables":{"V":{"value":"$vendor{x}"}},"condition":{"type":"anyOf","conditions":'
        '[{"type":"notInList","string":"a","list":["a"]},{"type":"not","condition":false},'
        '{"type":"matches","string":"a","regex":"a"},{"type":"equals","lhs":"","rhs":""}]}}],'
        '"buildPresets":[{"name":"b","configurePreset":"a","targets":["${dollar}"]}],'
        '"testPresets":[{"name":"t","inherits":"h","configurePreset":"a"},{"name":"h",'
        '"hidden":true,"filter":{"include":{"index":{"start":1,"specificTests":[2]}}},'
        '"execution":{"jobs":"","repeat":{"mode":"until-pass","count":2}}}]}'
    ],
    "resource-file": [
        '{"version":{"major":1,"minor":0},"local":[{"gpus":[{"id":"0","slots":2},{"id":"1"}]}]}'
    ],
    "resource-groups": ["2,gpus:1;gpus:4,boards:1"],
    "shell": ["""a 'b c' "d\\"$" e\\ é"""],
    "slurm-greetings": [
        "\0".join(["1", "2", "1", "a", "1", "/p"]),
        "\0\0gpus\0a\0" "1\0" "1\0A=0\0",
    ],
    "slurm-lines": ["hello\r\n0: @tare H 1 af63bd4c8601b7df *=J\n"],
    "stored-coverage": ['{"path":"a.c","counts":[-1,0,3],"source":["a","b"]}\n\n'],
    "tags": ["@a and not (b or @c\\ d)", "a,-b ~@c"],
    "test-list": ["# a\n b \r\n\nc"],
    "text": [
        "aé\x1b[1m\x1b]0;t\x07<&\r\n\u202e",
        "\U0001f600".encode("utf-16"),
        b"\xef\xbb\xbf\xe9",
    ],
    "values": ["255", "1.5 GiB", "1e3", "/a/../b//.", "72(x2),36", "21:00:00 EDT", "3:00 +0530"],
}


def all_seeds(tare, scratch):
    made = {"log": logs(tare), "pickle": pickles(tare, scratch)}
    for parser in "gherkin", "profiles":
        made[parser] = [path.read_bytes() for path in sorted(HERE.glob(f"{parser}/*"))]
    return {
        parser: [seed.encode() if isinstance(seed, str) else seed for seed in seeds]
        for parser, seeds in {**WRITTEN, **made}.items()
    }
