"""`snapviz record` against real PyTorch. run.sh runs this."""

import collections
import json
import os
import pickle
import pickletools
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import snapviz

PYTHON = os.environ["RIG_PYTHON"]
FIT = str(Path(__file__).resolve().with_name("programs") / "fit.py")
VARIABLES = {"FAKE_CUDA_DEVICES": "2", "GLOO_SOCKET_IFNAME": "lo", "PYTHONDONTWRITEBYTECODE": "1"}
VARIABLES["FAKE_CUDA_ECHO"] = "1"  # DDP reads back the order of its buckets


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def torchrun():
    address = ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    return ["-m", "torch.distributed.run", "--nproc-per-node=2", *address]


def opcodes(data):
    return {opcode.name for opcode, _, _ in pickletools.genops(data)}


def needs(module):
    find = f"import importlib.util; exit(not importlib.util.find_spec({module!r}))"
    return unittest.skipIf(subprocess.call([PYTHON, "-c", find]), f"{module} is not installed")


class RealPyTorch(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def start(self, *words, options=()):
        command = [os.environ["SNAPVIZ"], "record", "-o", "out", *options, "--", PYTHON, *words]
        with open(self.folder / "log", "w") as log:
            process = subprocess.Popen(
                command, cwd=self.folder, env=os.environ | VARIABLES, stdout=log, stderr=log
            )
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def finish(self, process, status):
        process.wait(timeout=300)
        log = (self.folder / "log").read_text()
        self.assertEqual(process.returncode, status, log)
        self.assertNotIn("snapviz: warning: cannot", log)

    def record(self, *words, status=0, options=()):
        self.finish(self.start(*words, options=options), status)

    def wait_for(self, *names):
        deadline = time.monotonic() + 120
        while not all((self.folder / name).exists() for name in names):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)

    def path(self, rank=0):
        return self.folder / "out" / f"rank{rank}.snapviz.pickle"

    def added(self, rank=0):
        return pickle.loads(self.path(rank).read_bytes())["snapviz"]

    def truth(self, rank=0):
        return json.loads((self.folder / f"truth-{rank}.json").read_text())

    def assert_exact(self, ranks=1):
        """There is a file for each rank, whose peak is torch.cuda.max_memory_allocated()."""
        names = [self.path(rank).name for rank in range(ranks)]
        self.assertEqual(sorted(os.listdir(self.folder / "out")), [*names, "report.html"])
        devices = []
        for rank in range(ranks):
            (device,) = snapviz.summary(self.path(rank))["inputs"][0]["devices"]
            self.assertEqual((device["device"], device["start"]["reserved"]), (rank, 0))
            self.assertEqual(device["peak"]["allocated"], self.truth(rank)["peak"])
            self.assertEqual(device["facts"]["peak_allocated"], self.truth(rank)["peak"])
            devices.append(device)
        return devices

    def named(self):
        """How many tensors of each category have a module and a name."""
        labels = [each for each in self.added()["devices"][0]["labels"] if "name" in each]
        tensors = {(each["category"], each["module"], each["name"]) for each in labels}
        return collections.Counter(category for category, _, _ in tensors)

    def test_python_with_loader_workers(self):
        self.record(FIT, "workers")
        (device,) = self.assert_exact()
        self.assertEqual(device["categories"]["parameter"], self.truth()["parameter"])
        self.assertEqual(device["categories"]["optimizer_state"], 2 * self.truth()["parameter"])
        self.assertEqual(self.named(), {"parameter": 4, "gradient": 4, "optimizer_state": 8})

    def test_results_allocations_and_graphs_are_as_without_the_recorder(self):
        program = FIT.replace("fit.py", "unchanged.py")
        printed = [
            subprocess.check_output([*prefix, PYTHON, program], cwd=self.folder, text=True)
            for prefix in ([], [os.environ["SNAPVIZ"], "record", "-q", "-o", "out", "--"])
        ]
        self.assertEqual(*printed)

    def assert_names(self, kind, prefix, shards=1):
        self.record(FIT.replace("fit.py", "blocks.py"), kind)
        command = [os.environ["SNAPVIZ"], "summary", "--format", "json", self.path()]
        (device,) = json.loads(subprocess.check_output(command))["inputs"][0]["devices"]
        held = {each["name"]: each["categories"] for each in device["modules"]}
        weights = 3 * 4 * (256 + 1) * 1024 // shards
        self.assertEqual(held[f"{prefix}.blocks.*.up"]["parameter"], weights)
        self.assertEqual(held[f"{prefix}.blocks.*.up"]["optimizer_state"], 2 * weights)
        return held[f"{prefix}.blocks.*.up"].get("activation", 0) / (2048 * 1024 * 4)

    def test_names_under_checkpointing_and_compilation(self):
        self.assertEqual(self.assert_names("plain", "Net"), 3)
        for kind in ("reentrant", "checkpoint"):
            self.assertLessEqual(self.assert_names(kind, "Net"), 1)
            self.assertIs(self.added()["setup"]["checkpointing_ran"], True)
        self.assert_names("compile", "OptimizedModule._orig_mod")

    @needs("torch.distributed.fsdp._fully_shard")
    def test_names_under_ddp_and_fsdp2(self):
        self.assertEqual(self.assert_names("ddp", "DistributedDataParallel.module"), 3)
        self.assertEqual(self.assert_names("fsdp2", "FSDPNet", shards=4), 3)

    def test_torchrun(self):
        self.record(*torchrun(), FIT)
        first, second = self.assert_exact(ranks=2)
        self.assertLess(first["peak"]["allocated"], second["peak"]["allocated"])

    def test_spawned_ranks(self):
        self.record(FIT, "spawn")
        self.assert_exact(ranks=2)

    def test_forked_ranks(self):
        self.record(FIT, "fork")
        self.assert_exact(ranks=2)

    @needs("accelerate")
    def test_accelerate(self):
        self.record("-m", "accelerate.commands.launch", "--num_processes=1", FIT, "accelerate")
        self.assert_exact()

    @needs("accelerate")
    def test_accelerate_with_two_ranks(self):
        options = ["--multi_gpu", "--num_processes=2", f"--main_process_port={free_port()}"]
        self.record("-m", "accelerate.commands.launch", *options, FIT)
        self.assert_exact(ranks=2)

    @needs("pytest")
    def test_pytest(self):
        self.record("-m", "pytest", "-p", "no:cacheprovider", FIT)
        self.assert_exact()

    def test_a_run_that_dies_of_an_oom(self):
        self.record(FIT, "oom", status=1)
        (oom,) = self.assert_exact()[0]["ooms"]
        self.assertEqual((oom["size"], oom["function"]), (1 << 40, "misbehave"))
        self.assertIs(oom["survived"], False)
        self.assertEqual(self.named()["optimizer_state"], 8)

    def test_one_rank_dies_and_torchrun_ends_the_other(self):
        self.record(*torchrun(), FIT, "rank-1-dies", status=1)
        self.assertEqual([len(each["ooms"]) for each in self.assert_exact(ranks=2)], [0, 1])
        self.assertEqual(self.added(0)["reason"], "sigterm")

    def test_ooms_that_the_program_catches(self):
        self.record(FIT, "probe")
        ooms = self.assert_exact()[0]["ooms"]
        self.assertEqual([oom["survived"] for oom in ooms], [True] * 500)
        trace = pickle.loads(self.path().read_bytes())["device_traces"][0]
        self.assertLess(sum(event["action"] == "snapshot" for event in trace), 8)

    def test_a_request_and_then_sigterm_under_torchrun(self):
        process = self.start(*torchrun(), FIT, "wait")
        self.wait_for("truth-0.json", "truth-1.json")
        process.send_signal(signal.SIGURG)
        self.wait_for(self.path(0), self.path(1))
        self.assertEqual(self.added(1)["reason"], "request")
        process.terminate()
        self.finish(process, status=1)
        self.assert_exact(ranks=2)
        self.assertEqual(self.added(1)["reason"], "sigterm")

    def test_ctrl_c_keeps_its_status(self):
        program = (
            # A shell starts a background job with Ctrl-C ignored.
            "import signal, torch; signal.signal(2, signal.default_int_handler)\n"
            "torch.ones(1, device='cuda'); signal.raise_signal(2)"
        )
        self.record("-c", program, status=-signal.SIGINT)
        self.assertEqual(self.added()["reason"], "exit")

    def test_sigterm_in_the_middle_of_importing_the_compiler(self):
        program = (
            "import signal, sys, torch; torch.ones(1, device='cuda')\n"
            "def interrupt(event, arguments):\n"
            "    if event == 'import' and arguments[0].startswith('torch._inductor.'):\n"
            "        signal.raise_signal(signal.SIGTERM)\n"
            "sys.addaudithook(interrupt); import torch._inductor"
        )
        self.record("-c", program, status=-signal.SIGTERM)
        self.assertEqual(self.added()["reason"], "sigterm")

    def test_steps_of_a_compiled_optimizer(self):
        self.record(FIT, "compile", "oom", options=["--steps=3", "--then-exit"])
        self.assert_exact()
        self.assertEqual(self.added()["reason"], "steps")

    def test_the_shards_of_fsdp_are_held(self):
        self.record(FIT, "fsdp", options=["--steps=2"])
        named = self.named()
        self.assertEqual((named["parameter"], named["optimizer_state"]), (4, 8))

    def test_a_program_that_records_for_itself(self):
        self.record(FIT, "own")
        own = pickle.loads((self.folder / "own.pickle").read_bytes())
        self.assertEqual((len(own["device_traces"][0]), "snapviz" in own), (50, False))
        self.assertEqual(self.added()["devices"][0]["peak_allocated"], self.truth()["peak"])

    def test_a_history_that_wrapped_is_not_passed_off_as_the_run(self):
        program = (
            "import os, torch; os.environ['PATH'] = ''\n"  # so there is no addr2line either
            "torch.empty(1 << 28, device='cuda'); torch.accelerator.reset_peak_memory_stats()\n"
            "for _ in range(99): torch.empty(1, device='cuda')"
        )
        self.record("-c", program, options=["--max-entries=30"])
        self.assertIn(
            "a peak of 1.00 GiB", snapviz.summary(self.path())["inputs"][0]["warnings"][0]
        )

    def test_pytorchs_own_tools_read_the_file(self):
        self.record(FIT, "oom", status=1)
        for tool in (["stats"], ["trace_plot", "-o", self.folder / "plot.html"]):
            subprocess.check_output(
                [PYTHON, "-Wignore", "-m", "torch.cuda._memory_viz", *tool, self.path()]
            )
        # The viewer has an unpickler of its own, which knows only what plain snapshots hold,
        # and these, for lists of one item, flags and what is unknown.
        plain = pickle.loads(self.path().read_bytes())
        del plain["snapviz"]
        known = opcodes(pickle.dumps(plain, 4)) | {"APPEND", "NEWTRUE", "NEWFALSE", "NONE"}
        self.assertLessEqual(opcodes(self.path().read_bytes()), known)


if __name__ == "__main__":
    unittest.main()
