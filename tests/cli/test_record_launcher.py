"""`snapviz record` as a launcher: its command line, its folder, and what passes through it."""

import os
import signal
import sys
import time

from harness import example
from recording import STAND_IN, RecordTest

RANK0 = ["rank0.snapviz.pickle", "report.html"]
WAIT = "print(os.getpid(), flush=True); sys.stdin.read()\n"


class CommandLine(RecordTest):
    def test_mistakes(self):
        cases = {
            "needs a command": ["record"],
            "record -- python ...": ["record", "python", "-m", "train"],
            "goes with --steps": ["record", "--then-exit", "--", "true"],
            "from 1 up": ["record", "--max-entries", "0", "--", "true"],
            "takes a folder": ["record", "-o", "-", "--", "true"],
            "does not apply": ["record", "--format", "json", "--", "true"],
        }
        for hint, words in cases.items():
            with self.subTest(hint):
                self.assertIn(hint, self.error(*words, status=2))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_command_wins_over_a_path_of_its_name(self):
        self.save(example("leak").read_bytes(), "record")
        self.assertIn("needs a command", self.error("record", status=2))
        self.assertIn("Wrote record.report.html", self.text("./record"))
        self.assertEqual(self.text("record", "--", "echo", "ran"), "ran\n")

    def test_a_command_that_cannot_run_has_a_shells_status(self):
        self.assertIn("absent: cannot run", self.error("record", "--", "./absent", status=127))
        self.assertIn("cannot run", self.error("record", "--", self.save(b""), status=126))

    def test_nothing_runs_if_the_folder_cannot_be_written(self):
        self.save(b"", "file")
        for folder in ("file", "file/inside"):
            words = ["record", "-o", folder, "--", "touch", "ran"]
            self.assertIn("cannot write", self.error(*words, status=4))
        self.assertFalse((self.folder / "ran").exists())


class PassingThrough(RecordTest):
    def test_streams_arguments_and_status(self):
        program = (
            "x = Tensor(2); print(input(), sys.argv[1:]); print('e', file=sys.stderr); exit(7)"
        )
        command = [*self.python(program), "-o", "--", "a b"]
        done = self.run_command(command, input=b"typed\n", status=7)
        self.assertEqual(done.stdout, b"typed ['-o', '--', 'a b']\n")
        self.assertRegex(
            done.stderr, b"^e\n.*writing the snapshot of rank 0\nWrote out/report.html\n"
        )
        self.assertEqual(self.run_command(command, "-q", input=b"\n", status=7).stderr, b"e\n")

    def test_a_closed_pipe_ends_a_writer_as_usual(self):
        self.assertEqual(self.run_command(["sh", "-c", "yes | head -1"], "-q").stderr, b"")

    def test_each_signal_arrives_once_whoever_it_was_sent_to(self):
        numbers = [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1]
        program = f"""
            for number in {[int(number) for number in numbers]}:
                signal.signal(number, lambda number, _: os.write(1, b"%d\\n" % number))
            {WAIT}"""
        process = self.start(self.python(program))
        for send in (os.killpg, os.kill):
            for number in numbers:
                time.sleep(0.25)
                send(process.pid, number)
                self.assertEqual(process.stdout.readline(), f"{number:d}\n")
        self.assertEqual((process.communicate()[0], process.returncode), ("", 0))

    def test_the_launcher_waits_for_a_python_that_outlives_its_shell(self):
        program = f"""
            x = Tensor(2)
            signal.signal(signal.SIGTERM, lambda *_: (time.sleep(1), Tensor(8), sys.exit()))
            {WAIT}"""
        process = self.start(["sh", "-c", '"$@"; true', "sh", *self.python(program)])
        os.killpg(process.pid, signal.SIGTERM)
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual((self.files(), self.peak()), (RANK0, 10))

    def test_a_request_reaches_every_recorder_below_the_command(self):
        script = 'exec 3<&0; for rank in 0 1 2; do RANK=$rank "$@" <&3 & done; wait'
        process = self.start(["sh", "-c", script, "sh", *self.python(f"x = Tensor(2); {WAIT}")])
        process.stdout.readline(), process.stdout.readline()
        process.send_signal(signal.SIGURG)
        self.wait_for(lambda: sum(name.startswith("rank") for name in self.files()) == 3)
        self.assertIsNone(process.poll())

    def test_the_users_sitecustomize_runs_and_sees_its_own_path(self):
        own = self.save(b"import torch\nearly = torch.Tensor(4)\n", "site/sitecustomize.py")
        self.variables["PYTHONPATH"] = f"{own.parent}:{STAND_IN}"
        done = self.record("print(sys.modules['sitecustomize'].__file__, *sys.path[1:3])")
        self.assertEqual(done.stdout.decode().split(), [str(own), str(own.parent), str(STAND_IN)])
        self.assertEqual(self.device(self.path())["start"]["allocated"], 0)

    def test_torch_is_not_imported_before_the_program_does(self):
        program = """
            import importlib.util, sys
            assert importlib.util.find_spec("torch") and "torch" not in sys.modules
            assert "" not in sys.path
            import torch
            assert torch.allocator.trace is None
            torch.Tensor(2)
            """
        self.run_command(self.python(program, prelude=""))
        self.assertEqual(self.peak(), 2)


class Folder(RecordTest):
    def test_processes_that_use_no_gpu_write_nothing(self):
        for program in ("pass", "torch.cuda.init()"):
            self.assertIn(b"nothing was recorded", self.record(program).stderr)
            self.assertEqual(self.files(), [])

    def test_an_earlier_run_is_moved_aside_and_other_files_are_left(self):
        self.save(b"mine", "out/rank0.pickle")
        self.variables["RANK"] = "1"
        self.record("Tensor(2)")
        self.variables["RANK"] = "0"
        self.record("Tensor(4)")
        self.assertEqual(self.files(), [".previous", "rank0.pickle", *RANK0])
        self.assertEqual((self.peak(), self.peak(".previous/rank1")), (4, 2))

    def test_a_run_that_is_still_going_is_not_moved_aside(self):
        program = f"x = Tensor(2); signal.raise_signal(signal.SIGURG); {WAIT}"
        first = self.start(self.python(program))
        self.assertIn(b"another snapviz is recording here", self.record("Tensor(4)").stderr)
        first.communicate()
        self.assertEqual(self.files(), ["rank0-2.snapviz.pickle", *RANK0])
        self.assertEqual((self.peak(), self.peak("rank0-2")), (2, 4))

    def test_a_recorder_replaces_no_snapshot_but_its_own(self):
        self.record("Tensor(4)")
        other = self.path().rename(self.folder / "other")
        program = f"signal.raise_signal(signal.SIGURG); os.rename('{other}', '{self.path()}')"
        self.record(f"x = Tensor(2); {program}")
        self.assertEqual((self.peak(), self.peak("rank0-2")), (4, 2))

    def test_odd_folders_and_a_program_that_changes_its_own(self):
        command = self.python("os.chdir('/'); Tensor(2)")
        for words, folder in (([], "snapviz-recording"), (["-o", "a b/12:30/"], "a b/12:30")):
            self.call("record", *words, "--", *command, env=self.variables)
            self.assertEqual(sorted(os.listdir(self.folder / folder)), RANK0)

    def test_processes_of_one_rank_each_get_a_file(self):
        child = "import torch; torch.Tensor(8)"
        self.record(
            f"x = Tensor(2); os.spawnl(os.P_WAIT, *[{sys.executable!r}] * 2, '-c', {child!r})"
        )
        self.assertEqual((self.peak(), self.peak("rank0-2")), (8, 2))
