"""Bad input gets one line and status 3, and no failure damages a file."""

import gzip
import json
import os
import pickle
import resource
import signal
import subprocess
import time
import unittest

from forms import MIB, entry, tiny_snapshot
from harness import IS_SANITIZED, SNAPVIZ, ProgramTest, example


def changed(path, value):
    snapshot = tiny_snapshot()
    target = snapshot
    for key in path[:-1]:
        target = target[key]
    target[path[-1]] = value
    return snapshot


def self_referring():
    snapshot = tiny_snapshot()
    snapshot["itself"] = snapshot
    return snapshot


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


class Refusals(ProgramTest):
    def test_each_refusal_names_the_file_and_the_cause(self):
        whole = gzip.compress(pickle.dumps(tiny_snapshot()))
        trace = [entry("alloc", 0, 512)] * 2000
        cases = {
            "empty": b"",
            "git lfs": b"version https://git-lfs.github.com/spec/v1\n",
            "neither a pickle nor json": b"loss 0.25\n",
            'no "segments"': {"weight": [1.0]},
            "only a picture": b"<html><img src='data:image/png;base64,AAAA'></html>",
            "truncated": whole[:-3],
            "damaged compressed": whole[:-8] + bytes(8),
            "damaged json": b'{"segments": [{"total_size": 1 2}]}',
            "segments[0].total_size": changed(["segments", 0, "total_size"], "big"),
            "segments[0].blocks[1].size": changed(["segments", 0, "blocks", 1, "size"], -1),
            "device_traces[0][2].frames": changed(["device_traces", 0, 2, "frames"], [1]),
            "device_traces[0][1].addr": changed(["device_traces", 0, 1, "addr"], 1j),
            "event 1 of device 0 overflows": changed(["device_traces", 0, 1, "addr"], 2**64 - 1),
            "live block 0 of device 0": changed(["segments", 0, "blocks", 0, "address"], -1),
            "refers to itself": self_referring(),
            "memo multiplies": {"segments": [], "device_traces": [trace] * 2000},
            "4,096 devices": changed(["segments", 0, "device"], 4096),
            "limit of 64 mib": b"\x80\x04\x8d" + (65 * MIB).to_bytes(8, "little"),
            "200 levels at byte 2": b"\x80\x04" + b"(" * 300,
            "nesting": b'{"segments": [], "notes": ' + b"[" * 300,
            "overflow": {"segments": [], "traces": [entry("alloc", 0, 2**53) for _ in range(300)]},
            "newer snapviz": json.dumps({"schema": 2, "inputs": []}).encode(),
        }
        kept = self.save(b"earlier", "kept.html")
        for cause, content in cases.items():
            with self.subTest(cause):
                message = self.error(self.save(content, "bad-file"), "-o", kept, status=3)
                self.assertIn("bad-file", message)
                self.assertIn(cause, message.lower())
                self.assertEqual(kept.read_bytes(), b"earlier")

    def test_a_pickle_never_runs_anything(self):
        payload = b"(dVsegments\n(lsVextra\ncos\nmkdir\n(Vmade\ntRs."
        self.call("summary", self.save(payload))
        self.assertFalse((self.folder / "made").exists())

    def test_the_limit_counts_unpacked_bytes_and_can_be_raised(self):
        path = self.save(gzip.compress(example("training").read_bytes()))
        self.assertIn("--max-input", self.error("summary", path, "--max-input", "100K", status=3))
        self.call("summary", path, "--max-input", "1M")

    @unittest.skipIf(IS_SANITIZED, "sanitizers reserve terabytes of address space")
    def test_running_out_of_memory_is_a_message(self):
        allocations = [entry("alloc", 512 * i, 512) for i in range(150_000)]
        command = [SNAPVIZ, self.save({"segments": [], "traces": allocations}), "-q", "-o", "-"]
        statuses = set()
        for mebibytes in [*range(12, 80, 3), 1000]:
            limit = limited(resource.RLIMIT_AS, mebibytes * MIB)
            done = subprocess.run(command, capture_output=True, preexec_fn=limit, check=False)
            statuses.add(done.returncode)
            self.assertEqual(done.stderr.count(b"out of memory"), done.returncode // 3)
        self.assertEqual(statuses, {0, 3})


class Outputs(ProgramTest):
    def test_a_full_disk_leaves_the_earlier_file(self):
        kept = self.save(b"earlier", "kept.html")
        limit = limited(resource.RLIMIT_FSIZE, 1000)
        message = self.error(example("leak"), "-o", kept, status=4, preexec_fn=limit)
        self.assertIn("kept.html", message)
        self.assertEqual((kept.read_bytes(), os.listdir(self.folder)), (b"earlier", ["kept.html"]))

    def test_an_interrupt_leaves_the_earlier_file(self):
        path = self.save({"segments": [], "traces": [entry("snapshot", 0, 0)] * 500_000})
        kept = self.save(b"earlier", "out/kept.json")
        with subprocess.Popen([SNAPVIZ, "events", path, "-q", "-o", kept]) as process:
            while len(os.listdir(kept.parent)) == 1 and process.poll() is None:
                time.sleep(0.001)
            process.send_signal(signal.SIGTERM)
        self.assertEqual(os.listdir(kept.parent), ["kept.json"])
        # If the program won the race, the file is new, and then it must be whole.
        self.assertIn(kept.read_bytes()[-7:], (b"earlier", b"ull}\n]\n"))

    def test_an_input_is_never_overwritten(self):
        path = self.save(tiny_snapshot(), "ranks/rank0.json")
        before = path.read_bytes()
        (self.folder / "link.json").symlink_to(path)
        self.error("summary", path, "-o", "link.json", status=2)
        self.error("summary", "ranks", "-o", path, status=2)
        self.assertEqual(path.read_bytes(), before)

    def test_links_are_followed_and_permissions_kept(self):
        target = self.save(b"earlier", "target.txt")
        target.chmod(0o640)
        (self.folder / "link.txt").symlink_to("target.txt")
        self.call("summary", example("leak"), "-o", "link.txt")
        self.assertIn("track_outputs", target.read_text())
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)

    def test_a_descriptor_is_written_directly(self):
        log = self.save(b"earlier\n", "log")
        with log.open("ab") as file:
            self.call(
                "summary",
                example("leak"),
                "-o",
                f"/dev/fd/{file.fileno()}",
                pass_fds=[file.fileno()],
            )
        self.assertRegex(log.read_text(), r"(?s)^earlier.*track_outputs")

    def test_a_missing_folder_is_status_4(self):
        self.assertIn("cannot write", self.error(example("leak"), "-o", "absent/x.html", status=4))

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs a device that is always full")
    def test_help_or_version_that_cannot_be_written_is_status_4(self):
        for words in (["--help"], ["check", "--help"], ["--version"]):
            with open("/dev/full", "wb") as full:
                command = [SNAPVIZ, *words]
                done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
            self.assertEqual((done.returncode, done.stderr.count(b"cannot write")), (4, 1))

    def test_a_pipe_closed_early_is_no_error(self):
        command = [SNAPVIZ, "events", example("training")]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.close()
            self.assertEqual((process.stderr.read(), process.wait()), (b"", 0))
