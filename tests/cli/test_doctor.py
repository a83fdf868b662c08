"""`tare doctor`, on a PATH that holds only stand-ins."""

import json
import shutil

from harness import TARE, Case


class Doctor(Case):
    def setUp(self):
        super().setUp()
        hidden = ("SLURM_", "CUDA_", "ROCR_", "HIP_")
        self.env = {key: value for key, value in self.env.items() if not key.startswith(hidden)}
        self.env["PATH"] = str(self.folder / "bin")

    def program(self, name, script=""):
        return str(self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n", executable=True))

    def examine(self, **env):
        run = self.tare("doctor", report=True, code=0, env=env)
        self.out = run.out
        return {piece["name"]: piece for piece in run.report["pieces"]}

    def test_it_says_what_each_missing_piece_would_add(self):
        pieces = self.examine()
        for name in "cmake", "ctest", "git", "GPUs", "GPU profilers", "MPI", "Slurm", "valgrind":
            self.assertNotIn("found", pieces[name])
            self.assertRegex(self.out, f"missing +{name} +would add {pieces[name]['adds']}\n")
        self.assertIn("nvidia-smi", pieces["GPUs"]["why_not"])

    def test_it_says_what_it_found(self):
        ctest = self.program("ctest", "echo ctest version 3.99.1")
        found = {
            "ctest": f"{ctest} (3.99.1)",
            "GPUs": "2: 3, 5",
            "GPU profilers": f"{self.program('nsys')}, {self.program('rocprofv3')}",
            "MPI": self.program("mpiexec"),
            "Slurm": f"{self.program('srun')}, outside a job",
            "valgrind": self.program("valgrind"),
        }
        self.program("salloc")
        pieces = self.examine(CUDA_VISIBLE_DEVICES="3,5")
        self.assertEqual({name: pieces[name].get("found") for name in found}, found)
        self.assertRegex(self.out, "found +GPUs +2: 3, 5\n")

    def test_inside_a_job_srun_starts_the_ranks(self):
        srun = self.program("srun")
        self.program("mpirun")
        self.program("scontrol", f"echo > {self.folder}/asked")
        pieces = self.examine(SLURM_JOB_ID="7\x1b[2J")
        self.assertFalse((self.folder / "asked").exists())
        self.assertEqual(pieces["Slurm"]["found"], f"{srun}, inside job 7\x1b[2J")
        self.assertEqual(pieces["MPI"]["found"].split()[0], srun)
        self.assertNotIn("\x1b", self.out)

    def test_what_is_there_but_of_no_use_is_missing(self):
        self.program("cmake", "exit 3")
        self.program("srun")
        pieces = self.examine(CUDA_VISIBLE_DEVICES="-1")
        for name, cause in ("cmake", "--version failed"), ("GPUs", "hides"), ("Slurm", "salloc"):
            self.assertNotIn("found", pieces[name])
            self.assertIn(cause, pieces[name]["why_not"])

    def test_a_binary_that_was_copied_alone_has_no_probes(self):
        self.assertTrue(
            self.examine()["OpenCL probe"]["found"].startswith(str(TARE.resolve().parent))
        )
        self.call(shutil.copy(TARE, self.folder), "doctor", "--json", "alone.json")
        pieces = {piece["name"]: piece for piece in json.loads(self.read("alone.json"))["pieces"]}
        for name in "OpenCL probe", "CUDA probe", "GPU time":
            self.assertNotIn("found", pieces[name])

    def test_it_takes_no_path(self):
        self.refuses("doctor", "build", saying="takes no path")
