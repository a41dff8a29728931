"""What the recorder looks up about a program, on the stand-in for PyTorch."""

import sys
import textwrap

from recording import MIB, PRELUDE, RecordTest

MODEL = """
from torch import nn

class Layer(nn.Module):
    def __init__(self, size=2):
        super().__init__({"weight": Tensor(size, requires_grad=True, is_cuda=False)})

    def forward(self, value):
        self.kept = Tensor(3)
        return value

class Block(nn.Module):
    def __init__(self):
        super().__init__(up=Layer(), down=Layer(1))

    def forward(self, value):
        return self.up(value)

class Net(nn.Module):
    def __init__(self):
        super().__init__(blocks=nn.Sequential(Block(), Block()), head=Layer(5))

    def forward(self, value):
        return self.blocks(value)

def backward(model):
    def make_gradients():
        for weight in model.parameters():
            weight.grad = None
            weight.grad = Tensor(weight.shape[0])
    torch.autograd.backward(make_gradients)
"""


class NamesTest(RecordTest):
    def run_model(self, program, *words, **options):
        command = self.python(program, PRELUDE + MODEL)
        done = self.run_command(command, *words, **options)
        self.assertNotIn(b"cannot", done.stderr)
        return done

    def added(self, key):
        return self.snapshot()["snapviz"][key]

    def modules(self):
        rows = self.device(self.path())["modules"]
        return {row["name"]: row["categories"] for row in rows if row["name"] and row["bytes"]}

    def holders(self, *words):
        device = self.device(self.path(), *words)
        return {each["held_by"]: each for each in (device["at"] if words else device)["holders"]}


class Modules(NamesTest):
    def test_weights_go_to_their_owner_and_the_rest_to_the_innermost_call(self):
        self.run_model("""
            def main():
                model = Net().cuda()
                optimizer = torch.optim.Optimizer(model.parameters())
                model(None)
                backward(model)
                optimizer.step()
            main()
        """)
        modules = self.modules()
        self.assertEqual(list(modules), ["Net.blocks.*.up", "Net.blocks.*.down", "Net.head"])
        standing = ("parameter", "gradient", "optimizer_state")
        sizes = [[each[name] // MIB for name in standing] for each in modules.values()]
        self.assertEqual(sizes, [[4, 4, 8], [2, 2, 4], [5, 5, 10]])
        self.assertEqual(sum(modules["Net.blocks.*.up"].values()), (16 + 6) * MIB)

    def test_a_part_that_is_called_alone_is_named_below_the_outermost_module(self):
        self.run_model("wrapper = nn.Module(inner=Net()).cuda(); wrapper.inner.head(None)")
        self.assertEqual(sum(self.modules()["Module.inner.head"].values()), (5 + 3) * MIB)

    def test_a_child_under_two_names_counts_once_and_so_does_a_tied_weight(self):
        self.run_model("""
            first, second = Layer(), Layer()
            second._parameters["weight"] = first.weight
            model = nn.Module(first=first, again=first, second=second)
            first.cuda()
        """)
        self.assertEqual([each.get("is_tied") for each in self.added("weights")], [None, True])
        self.assertEqual(self.modules(), {"Module.first": {"parameter": 2 * MIB}})

    def test_a_model_is_whole_when_its_first_weight_does_not_fit(self):
        self.run_model("on_host = Net(); nn.Sequential(Layer(2000), Block()).cuda()", status=1)
        self.assertEqual(
            [each["name"] for each in self.added("modules")], ["", *"01", "up", "down"]
        )
        weights = [(each["bytes"] // MIB, each["device"]) for each in self.added("weights")]
        self.assertEqual(weights, [(2000, -1), (2, -1), (1, -1)])

    def test_modules_that_are_made_for_one_call_do_not_pile_up(self):
        self.run_model("""
            class Loss(nn.Module):
                def forward(self):
                    return Tensor(1)
            for _ in range(50):
                Loss()()
        """)
        self.assertEqual([each["class"] for each in self.added("modules")], ["Loss"])


class Bystander(NamesTest):
    def test_stacks_and_tracebacks_have_no_frame_of_the_recorders(self):
        done = self.run_model("Net().cuda().blocks(None); Net()()", status=1)
        if sys.version_info >= (3, 11):
            self.assertNotIn(b"_snapviz_recorder", done.stderr)
        folded = self.text("flamegraph", self.path(), "--frames", "all", "--format", "folded")
        self.assertIn(":_wrapped_call_impl;", folded)
        self.assertNotRegex(folded, r"hooks\.py|\(module")

    def test_a_model_is_pickled_as_without_it_and_a_copy_is_a_model_of_its_own(self):
        self.run_model("""
            import copy, pickle
            model = nn.Sequential(Block())
            before = pickle.dumps(model)
            twin = copy.deepcopy(model).cuda()
            twin(None)
            assert sorted(vars(twin)) == sorted(vars(model)) and pickle.dumps(model) == before
        """)
        self.assertEqual(list(self.modules()), ["Sequential.0.up", "Sequential.0.down"])

    def test_a_look_keeps_no_tensor_alive_and_runs_none_of_the_programs_code(self):
        self.run_model("""
            class Trap(dict):
                def stop(self, *_):
                    os._exit(9)
                __getattr__ = __repr__ = __iter__ = __len__ = items = values = stop
                __class__ = __dict__ = property(stop)

            class Odd(Tensor):
                data_ptr = element_size = Trap.stop

            def main():
                model, deleted, trap = Net().cuda(), Tensor(600), Trap(kept=Odd(7))
                model(trap)
                del deleted
                Tensor(601)
            main()
        """)
        self.assertEqual(self.holders()["main(): trap['kept']"]["bytes"], 7 * MIB)

    def test_what_a_signal_handler_raises_during_a_look_reaches_the_program(self):
        self.run_model("""
            def time_out(*_):
                raise TimeoutError
            def interrupted(tensor):
                Tensor.get_device = lambda _: 0
                signal.raise_signal(signal.SIGALRM)
            signal.signal(signal.SIGALRM, time_out)
            model = Net().cuda()
            Tensor.get_device = interrupted
            try:
                model(None)
            except TimeoutError:
                sys.exit(0)
            sys.exit(1)
        """)

    def test_only_the_last_of_many_optimizers_is_listed(self):
        self.run_model("""
            for _ in range(3000):
                optimizer = torch.optim.Optimizer([Tensor(1, requires_grad=True)])
                torch.autograd.backward(list)
                optimizer.step()
        """)
        self.assertEqual((len(self.added("optimizers")), len(self.added("weights"))), (1, 1))


class Holders(NamesTest):
    def leaks(self, body, steps=8, *words):
        self.run_model(
            textwrap.dedent("""
                import collections, types
                def main():
                    model = Net().cuda()
                    meter = types.SimpleNamespace(history={{"logits": []}})
                    rows, recent = [], collections.deque(maxlen=999)
                    for step in range({}):
                        result = model(Tensor(4))
                        backward(model)
                        {}
                main()
            """).format(steps, body),
            *words,
        )
        return self.device(self.path())["leaks"]

    def test_a_leak_names_its_container_and_not_the_loops_variable(self):
        (leak,) = self.leaks("meter.history['logits'].append(result)")
        self.assertEqual(leak["held_by"], "main(): meter.history['logits']")
        self.assertFalse(leak["bounded"] or leak["small_view"] or leak["keeps_graph"])

    def test_a_small_view_and_a_bounded_container_are_noticed(self):
        (leak,) = self.leaks("recent.append({'first': result.first_row()})")
        self.assertEqual(leak["held_by"], "main(): recent[*]['first']")
        self.assertTrue(leak["bounded"] and leak["small_view"])

    def test_views_that_fill_their_block_are_not_small(self):
        (leak,) = self.leaks("rows += [result.first_row() for _ in range(4)]")
        self.assertEqual((leak["held_by"], leak["small_view"]), ("main(): rows", False))

    def test_a_leak_is_whole_after_the_history_has_wrapped(self):
        (leak,) = self.leaks("rows.append(result)", 60, "--max-entries", "1200")
        device = self.device(self.path())
        self.assertEqual((device["history"], leak["held_by"]), ("wrapped", "main(): rows"))
        self.assertGreaterEqual(device["categories"]["leak"], 58 * 4 * MIB)
        self.assertEqual(device["sites"][0]["bytes"], 60 * 4 * MIB)
        self.assertEqual(self.modules()["Net.head"]["parameter"], 5 * MIB)

    def test_a_traceback_that_holds_a_failed_call(self):
        program = """
            def attempt(size):
                first = Tensor(size)
                Tensor(size)
            try:
                attempt(600)
            except torch.OutOfMemoryError:
                attempt(300)
        """
        self.run_model(program, status=1)
        holder = self.holders("--at", "oom")["except OutOfMemoryError"]
        self.assertEqual((holder["bytes"], holder["in_traceback"]), (600 * MIB, True))

    def test_keys_that_are_data_are_not_stored(self):
        self.run_model("cache = {'ann@example.org': {'row': Tensor(1)}}")
        self.assertEqual(list(self.holders()), ["cache[*]['row']"])
        self.assertNotIn(b"ann@", self.path().read_bytes())


class Setup(NamesTest):
    def test_plain_pytorch_and_the_memory_outside_it(self):
        program = """
            torch.OUTSIDE = 100 << 20
            model = Net().cuda()
            optimizer = torch.optim.Optimizer(model.head.parameters())
            model({"ids": Tensor(6)})
            Tensor(2000)
        """
        self.run_model(program, status=1)
        setup, (optimizer,) = self.added("setup"), self.added("optimizers")
        self.assertEqual((setup["batch"], setup["precision"]), (6, "float32"))
        self.assertIs(optimizer["has_stepped"], False)
        self.assertEqual(
            [each.get("optimizer") for each in self.added("weights")], [None] * 4 + [1]
        )
        self.assertEqual(self.device(self.path())["facts"]["outside"], 100 * MIB)

    def test_the_batch_comes_second_where_an_rnn_takes_the_input_as_it_is(self):
        program = """
            def shaped(*sizes):
                tensor = Tensor(1)
                tensor.shape = sizes
                return tensor
            class Reader(Net):
                def forward(self, value):
                    return self.head(shaped(*{}, 16))
            model = Reader().cuda()
            model.head.batch_first = False
            model(shaped(35, 20))
        """
        for taken, batch in ((35, 20), 20), ((20, 35), 35):
            self.run_model(program.format(taken))
            self.assertEqual(self.added("setup")["batch"], batch)

    def test_trainer_before_it_has_made_its_optimizer(self):
        program = """
            import types
            Trainer = type("Trainer", (), {"__module__": "transformers.trainer"})
            trainer = Trainer()
            trainer.args = types.SimpleNamespace(
                per_device_train_batch_size=4, gradient_accumulation_steps=2, bf16=True,
                per_device_eval_batch_size=8, eval_strategy="steps", optim="adamw_torch_fused")
            nn.Sequential(Layer(600), Layer(600)).cuda()
        """
        self.run_model(program, status=1)
        wanted = {"framework": "trainer", "batch": 4, "accumulation": 2, "eval_batch": 8}
        wanted.update(precision="mixed", evaluates=True)
        self.assertEqual({key: self.added("setup")[key] for key in wanted}, wanted)
        (optimizer,) = self.added("optimizers")
        self.assertEqual((optimizer["class"], optimizer["is_fused"]), ("AdamW", True))
        self.assertEqual([each["optimizer"] for each in self.added("weights")], [1, 1])
