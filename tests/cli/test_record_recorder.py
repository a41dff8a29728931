"""The recorder inside the program: when it writes, what it adds, and that it does no harm."""

import signal

from recording import MIB, RecordTest

CATCH_OOM = """
def catch_oom():
    try:
        Tensor(2000)
    except torch.OutOfMemoryError:
        pass
"""
TRAIN = """
def train(steps):
    weight = Tensor(10)
    optimizers = [torch.optim.Optimizer([weight]), torch.optim.Optimizer([])]
    for step in range(steps):
        weight.grad = Tensor(12)
        for optimizer in optimizers:
            optimizer.step()
        print(step)
    return optimizers
"""
WAIT = "print(flush=True); sys.stdin.read()"


class OutOfMemory(RecordTest):
    def test_the_file_is_there_before_anything_is_unwound(self):
        self.record(f"{CATCH_OOM}x = Tensor(600); catch_oom(); os.kill(os.getpid(), 9)", status=-9)
        device = self.device(self.path())
        self.assertEqual((self.reason(), device["end"]["allocated"]), ("oom", 600 * MIB))
        self.assertEqual([oom["size"] for oom in device["ooms"]], [2000 * MIB])
        self.assertIn("whether the program caught it", self.summary(self.path())["warnings"][0])

    def test_caught_ooms_cause_few_snapshots_and_do_not_end_the_recording(self):
        program = "for _ in range(2000): catch_oom()\nTensor(8); print(torch.allocator.snapshots)"
        self.assertLessEqual(int(self.record(CATCH_OOM + program).stdout), 4)
        self.assertEqual(self.files(), ["rank0.snapviz.pickle", "report.html"])
        self.assertEqual((len(self.device(self.path())["ooms"]), self.peak()), (2000, 8))

    def test_a_later_snapshot_shows_that_the_program_went_on(self):
        hurry = "sys.modules['_snapviz_recorder.recorder'].LONGEST_OOM_PAUSE_S"
        self.start(self.python(f"{CATCH_OOM}{hurry} = 0.5; catch_oom(); Tensor(8); {WAIT}"))
        self.wait_for(lambda: self.reason() == "after_oom" and self.peak() == 8)

    def test_an_oom_that_has_left_the_history_is_kept_beside_it(self):
        program = "x = Tensor(600); catch_oom(); del x\nfor _ in range(50): Tensor(8)"
        self.record(CATCH_OOM + program, "--max-entries", "20")
        self.assertEqual((self.peak(), self.peak("rank0-oom")), (8, 600))
        self.assertIs(self.device(self.path("rank0-oom"))["ooms"][0]["survived"], True)
        self.assertEqual(len(self.summary(self.path())["warnings"]), 2)
        self.call("check", "out", "--no-oom", status=1)
        self.assertEqual(len(self.json("summary", "out")["inputs"]), 1)
        self.assertNotIn("2 files", (self.folder / "out/report.html").read_text())
        self.assertIn("-oom.snapviz.pickle", self.summary(self.path())["warnings"][1])


class Signals(RecordTest):
    def assert_dies_with_a_snapshot(self, program):
        process = self.start(self.python(program))
        process.terminate()
        self.assertEqual(process.wait(timeout=60), -signal.SIGTERM)
        self.assertEqual(self.files(), ["rank0.snapviz.pickle", "report.html"])
        self.assertEqual((self.reason(), self.peak()), ("sigterm", 2))
        self.assertEqual(self.ending(), ["signal", "SIGTERM"])

    def test_sigterm(self):
        self.assert_dies_with_a_snapshot(f"x = Tensor(2); {WAIT}")

    def test_sigterm_while_the_main_thread_is_stuck_outside_python(self):
        self.assert_dies_with_a_snapshot("""
            import asyncio, ctypes
            x = Tensor(2)
            async def borrow_the_wakeup_fd():
                asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, print)
            asyncio.run(borrow_the_wakeup_fd())
            libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(128)
            libc.pthread_mutex_lock(mutex)
            print(flush=True)
            libc.pthread_mutex_lock(mutex)
            """)

    def test_sigterm_when_another_thread_started_cuda(self):
        self.assert_dies_with_a_snapshot(f"""
            import concurrent.futures
            x = concurrent.futures.ThreadPoolExecutor().submit(Tensor, 2).result()
            {WAIT}
            """)

    def test_a_handler_that_restores_the_default(self):
        self.assert_dies_with_a_snapshot(f"""
            def tidy_up(number, frame):
                signal.signal(number, previous)
                signal.raise_signal(number)
            previous = signal.signal(signal.SIGTERM, tidy_up)
            x = Tensor(2)
            {WAIT}
            """)

    def test_the_program_sees_and_keeps_its_own_handler(self):
        done = self.record("""
            x = Tensor(2)
            assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
            assert signal.signal(signal.SIGTERM, print) is signal.SIG_DFL
            assert signal.getsignal(signal.SIGTERM) is print
            signal.raise_signal(signal.SIGTERM)
            print(os.path.exists("out/rank0.snapviz.pickle"))
            """)
        self.assertRegex(done.stdout, rb"^15 <frame.*\nTrue\n$")

    def test_other_signals_that_end_a_job(self):
        for number in (signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2):
            with self.subTest(number.name):
                self.record(f"x = Tensor(2); signal.raise_signal({number:d})", status=-number)
                self.assertEqual((self.peak(), self.ending()), (2, ["signal", number.name]))

    def test_a_signal_that_the_program_handles_costs_no_snapshot(self):
        done = self.record("""
            import faulthandler
            faulthandler.register(signal.SIGUSR2)
            x = Tensor(2)
            signal.signal(signal.SIGUSR1, lambda *_: None)
            signal.raise_signal(signal.SIGUSR1), signal.raise_signal(signal.SIGUSR2)
            time.sleep(1.2)
            print(torch.allocator.snapshots)
            """)
        self.assertEqual(done.stdout, b"0\n")
        self.assertIn(b"most recent call first", done.stderr)

    def test_a_job_that_leaves_when_it_is_pre_empted_did_not_complete(self):
        leave = "signal.signal(signal.SIGTERM, lambda *_: sys.exit())"
        self.record(f"x = Tensor(2); {leave}; signal.raise_signal(signal.SIGTERM)")
        self.assertEqual(self.ending(), ["signal", "SIGTERM"])

    def test_children_inherit_a_signal_that_is_ignored(self):
        ignore = "signal.signal(signal.SIGTERM, signal.SIG_IGN)"
        child = "os.system('kill -TERM $$; echo alive')"
        for program in (f"Tensor(2); {ignore}; {child}", f"{ignore}; Tensor(2); {child}"):
            self.assertEqual(self.record(program).stdout, b"alive\n")

    def test_forked_workers_neither_write_nor_take_the_parent_with_them(self):
        self.record("""
            x = Tensor(2)
            for number in range(20):
                child = os.fork()
                if child == 0:
                    time.sleep(60) if number else os._exit(0)
                os.kill(child, signal.SIGTERM if number else 0)
                assert os.waitpid(child, 0)[1] == (signal.SIGTERM if number else 0)
            time.sleep(1.5)
            """)
        self.assertEqual(self.files(), ["rank0.snapviz.pickle", "report.html"])


class Endings(RecordTest):
    def test_an_exception_an_interrupt_and_os_exit(self):
        endings = {
            "pass": (0, "completion", None),
            "sys.exit(0)": (0, "completion", None),
            "raise KeyError('private')": (1, "exception", "KeyError"),
            "signal.raise_signal(2)": (-signal.SIGINT, "exception", "KeyboardInterrupt"),
            "try: Tensor(2000)\nexcept Exception: sys.exit(3)": (
                3,
                "exception",
                "OutOfMemoryError",
            ),
            "import code; code.InteractiveInterpreter().runsource('1/0')": (0, "completion", None),
            "os._exit(5)": (5, "status", None),
        }
        for program, (status, *ending) in endings.items():
            with self.subTest(program):
                self.record(f"x = Tensor(2)\n{program}", status=status)
                self.assertEqual((self.reason(), self.peak()), ("exit", 2))
                self.assertEqual(self.ending(), ending)
                self.assertNotIn(b"private", self.path().read_bytes())

    def test_what_follows_a_recording_that_was_turned_off_is_counted(self):
        program = """
            torch.cuda.memory._record_memory_history()
            Tensor(8)
            torch.cuda.memory._record_memory_history(enabled=None)
            Tensor(600)
            Tensor(2000)
            """
        self.record(program, status=1)
        self.assertEqual((self.reason(), self.peak()), ("turned_off", 8))
        self.assertEqual(self.ending(), ["exception", "OutOfMemoryError"])
        facts = self.device(self.path())["facts"]
        self.assertEqual((facts["peak_allocated"], facts["ooms"]), (600 * MIB, 1))

    def test_exec_after_a_search_of_the_path(self):
        self.variables["PATH"] = f"/nowhere:/nor/here:{self.variables['PATH']}"
        counting = "real = torch.cuda.memory._snapshot\n"
        counting += "torch.cuda.memory._snapshot = lambda: os.write(1, b'once') and real()\n"
        done = self.record(f"{counting}x = Tensor(2); os.execvp('true', ['true'])")
        self.assertEqual((done.stdout, self.peak(), self.ending()), (b"once", 2, ["exec", None]))

    def test_ctrl_c_waits_for_the_last_snapshot(self):
        done = self.record("""
            def interrupted(real=torch.cuda.memory._snapshot):
                os.kill(os.getpid(), signal.SIGINT)
                time.sleep(0.5)
                return real()
            signal.signal(signal.SIGINT, signal.default_int_handler)
            torch.cuda.memory._snapshot = interrupted
            x = Tensor(2)
            """)
        self.assertEqual(self.peak(), 2)
        self.assertRegex(done.stderr, b"^.*writing the snapshot.*\n.*interrupt again.*\nWrote")

    def test_an_old_pytorch_without_addr2line(self):
        old = "torch.__version__ = '2.1.2'; os.environ['PATH'] = '/nowhere'\n"
        self.assertIn(b"only Python's frames", self.record(f"{old}Tensor(2)").stderr)
        self.assertEqual(self.peak(), 2)
        done = self.record(f"{old}torch.cuda.memory._record_memory_history(); Tensor(2)")
        self.assertIn(b"needs addr2line", done.stderr)

    def test_the_collector_is_left_as_it_was(self):
        for call, expected in (("enable", b"True\n"), ("disable", b"False\n")):
            program = f"import gc; gc.{call}(); catch_oom(); print(gc.isenabled())"
            self.assertEqual(self.record(CATCH_OOM + program).stdout, expected)

    def test_the_program_sees_no_thread_of_the_recorders(self):
        program = "import threading; catch_oom(); print(len(threading.enumerate()))"
        self.assertEqual(self.record(CATCH_OOM + program).stdout, b"1\n")

    def test_a_snapshot_imports_nothing_that_pytorch_loads_lazily(self):
        done = self.record(f"{CATCH_OOM}catch_oom(); print(1); torch._inductor")
        self.assertEqual(done.stdout, b"1\nimported torch._inductor\n")

    def test_steps_stop_the_recording_and_then_exit_the_program(self):
        program = f"{TRAIN}train(5); Tensor(500); print(torch.allocator.trace)"
        for words, printed in (([], "0 1 2 3 4 None"), (["--then-exit"], "0 1")):
            done = self.record(program, "--steps", "3", *words)
            self.assertEqual(done.stdout.decode().split(), printed.split())
            allocations = self.device(self.path())["allocations"]
            self.assertEqual((self.reason(), allocations), ("steps", 5))

    def test_failures_of_the_recorder_are_one_line_each(self):
        faults = {
            "cannot record": "torch._C._cuda_record_memory_history = None",
            "cannot write a snapshot": "torch.cuda.memory._snapshot = lambda: 1 / 0",
            "File too large": "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))",
        }
        for text, fault in faults.items():
            with self.subTest(text):
                done = self.record(f"{CATCH_OOM}{fault}\nTensor(2); catch_oom(); print(1)", "-q")
                self.assertEqual((done.stdout, self.files()), (b"1\n", []))
                self.assertRegex(done.stderr.decode(), f"^snapviz: warning: .*{text}.*\n$")

    def test_a_program_that_records_for_itself_gets_its_own_history(self):
        program = """
            torch.cuda.memory._record_memory_history(enabled=None)
            x = Tensor(2)
            assert len(torch.allocator.trace) == 2
            torch.cuda.memory._record_memory_history(max_entries=77)
            assert (len(torch.allocator.trace), torch.allocator.trace.maxlen) == (0, 77)
            Tensor(8)
            torch.cuda.memory._record_memory_history(enabled=None)
            assert torch.allocator.trace is None
            """
        self.assertIn(b"records for itself", self.record(program).stderr)
        self.assertEqual((self.reason(), self.peak()), ("turned_off", 10))


class Facts(RecordTest):
    def test_equal_stacks_are_written_once_and_none_is_changed(self):
        done = self.record("""
            import random
            makers = [lambda: Tensor(2),
                      lambda: Tensor(2),
                      lambda: makers[0]()]
            for make in makers * 5 + random.Random(1).choices(makers, k=30):
                make()
            print([[frame["line"] for frame in each["frames"]] for each in torch.allocator.trace])
            """)
        stacks = [event["frames"] for event in self.snapshot()["device_traces"][0]]
        lines = [[frame["line"] for frame in stack] for stack in stacks]
        self.assertEqual(f"{lines}\n", done.stdout.decode())
        self.assertEqual(len({id(stack) for stack in stacks}), len(set(map(str, stacks))))

    def test_the_variable_that_pytorch_read_gives_the_settings_that_a_snapshot_lacks(self):
        self.variables["PYTORCH_ALLOC_CONF"] = "expandable_segments:True"
        self.record("""
            os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "max_split_size_mb:128"
            Tensor(2)
            os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "too late"
            """)
        read = {"PYTORCH_CUDA_ALLOC_CONF": "max_split_size_mb:128"}
        self.assertEqual(
            self.snapshot()["snapviz"]["environment"],
            read | {"PYTORCH_ALLOC_CONF": "expandable_segments:True"},
        )
        self.assertEqual(self.summary(self.path())["allocator_settings"], read)

    def test_the_peak_survives_a_reset_and_idle_devices_are_left_out(self):
        self.record(f"{CATCH_OOM}Tensor(64); catch_oom(); torch.cuda.reset_peak_memory_stats()")
        (facts,) = self.snapshot()["snapviz"]["devices"]
        self.assertEqual((facts["peak_allocated"], facts["ooms"]), (64 * MIB, 1))
        self.assertEqual(len(self.summary(self.path())["devices"]), 1)

    def standing(self, *words):
        categories = self.device(self.path(), *words)["categories"]
        return [categories[name] / MIB for name in ("parameter", "gradient", "optimizer_state")]

    def test_the_blocks_of_a_living_optimizer(self):
        self.record(f"{TRAIN}optimizers = train(1)")
        self.assertEqual(self.standing(), [10, 12, 20])

    def test_the_blocks_of_an_optimizer_that_is_gone_are_told_from_later_tenants(self):
        self.record(f"{TRAIN}Tensor(10); train(1); later = [Tensor(10), Tensor(12), Tensor(30)]")
        self.assertEqual(self.standing("--to", "14"), [10, 12, 20])
        self.assertEqual(self.standing(), [0, 0, 0])
