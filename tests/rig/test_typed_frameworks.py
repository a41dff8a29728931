"""Types each framework's advice into a small program. Run it with the rig's Python."""

import contextlib
import importlib.util
import shlex
import tempfile
import unittest

import lightning as L
import torch
import transformers
from accelerate import Accelerator
from accelerate.commands.launch import launch_command_parser
from accelerate.state import AcceleratorState, GradientState
from diffusers import UNet2DModel
from peft import LoraConfig, get_peft_model
from test_typed_plain import Block, Net, loss_fn, tokens
from torch import nn
from torch.utils.data import DataLoader
from torchmetrics import CatMetric
from typed import LINES, options, peak_of, run

torch.backends.cudnn.enabled = False


def needs(module):
    return unittest.skipUnless(importlib.util.find_spec(module), f"needs {module}")


def llama(words=256, **more):
    config = transformers.LlamaConfig(
        words, 128, 512, num_hidden_layers=4, num_attention_heads=2, use_cache=False, **more
    )
    return transformers.LlamaForCausalLM(config)


def lora(model):
    return get_peft_model(model, LoraConfig(task_type="CAUSAL_LM", target_modules=["q_proj"]))


class Case(unittest.TestCase):
    def assert_saves(self, advised, written):
        written()  # so that neither pays for cuBLAS's workspaces
        self.assertLess(peak_of(advised), peak_of(written))


def forget_accelerator():
    AcceleratorState._reset_state(reset_partial_state=True)
    GradientState._reset_state()


class Wrapper(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = llama()

    def forward(self, input_ids, labels):
        return {"loss": self.inner(input_ids, labels=labels).loss}


class AllGradients(transformers.TrainerCallback):
    def on_pre_optimizer_step(self, args, state, control, model, **kwargs):
        assert all(p.grad is not None for p in model.parameters() if p.requires_grad)


def fine_tune(model, length=128, prepare=None, metrics=None, **more):
    forget_accelerator()
    rows = [{"input_ids": [1] * length, "labels": [1] * length}] * 32
    written = {"per_device_train_batch_size": 8, "gradient_accumulation_steps": 2}
    written |= {"optim": "adamw_torch", "max_steps": 1, "eval_strategy": "epoch"}
    written |= {"save_strategy": "no", "report_to": "none", "disable_tqdm": True}
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(None):
        trainer = transformers.Trainer(
            model,
            transformers.TrainingArguments(folder, **written | more),
            train_dataset=rows,
            eval_dataset=rows if metrics else rows[:8],
            compute_metrics=metrics,
            callbacks=[AllGradients()],
        )
        if prepare:
            run(prepare, trainer=trainer)
        trainer.train()


class Trainer(Case):
    def check(self, title, make=llama, **written):
        advised = written | options(title)
        self.assert_saves(
            lambda: fine_tune(make(), **advised), lambda: fine_tune(make(), **written)
        )

    def test_batches_and_checkpointing(self):
        self.check("trainer plan")
        self.check("trainer batch")
        self.check("trainer lora", lambda: lora(llama()))

    def test_a_model_within_one_of_the_users(self):
        model = Wrapper()
        run("trainer wrapped", model=model.inner)
        self.assert_saves(lambda: fine_tune(model), lambda: fine_tune(Wrapper()))

    def test_optimizers(self):
        self.check("trainer fused", length=2)
        self.check("trainer sgd", length=2)
        self.assert_saves(
            lambda: fine_tune(llama(), 2, "trainer no_foreach", optim="adagrad"),
            lambda: fine_tune(llama(), 2, optim="adagrad"),
        )

    @needs("bitsandbytes")
    def test_8bit(self):
        self.check("trainer 8bit", length=2)

    def test_gathered_predictions(self):
        self.check("trainer gathered", lambda: llama(8192), metrics=lambda predictions: {})

    @needs("liger_kernel")
    def test_the_loss_in_chunks(self):
        self.check("trainer chunked_loss", lambda: llama(8192))

    def test_bf16(self):
        model = llama()
        run("trainer bf16", model=model)
        self.assert_saves(
            lambda: fine_tune(model, **options("trainer bf16")),
            lambda: fine_tune(llama(), bf16=True),
        )

    def test_the_option_for_sharding_is_taken(self):
        arguments = transformers.TrainingArguments(
            "out", report_to="none", **options("trainer shard")
        )
        self.assertEqual([option.value for option in arguments.fsdp], ["full_shard", "auto_wrap"])


class Module(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = Net("cpu")

    def training_step(self, x, index):
        return loss_fn(self.net(x), x)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


class ByHand(Module):
    def __init__(self):
        super().__init__()
        self.automatic_optimization = False

    def training_step(self, x, index):
        self.optimizers().zero_grad()
        run("lightning by_hand", self=self, model=self.net, x=x, y=x, loss_fn=loss_fn)
        self.optimizers().step()


def fit(module, device="gpu", batch_size=8, **more):
    quiet = dict.fromkeys(["logger", "enable_checkpointing", "enable_progress_bar"], False)
    trainer = L.Trainer(
        accelerator=device, devices=1, max_epochs=1, enable_model_summary=False, **quiet | more
    )
    rows = tokens("cpu", 128 if device == "gpu" else 8).repeat(4, 1).roll(1, 0)
    trainer.fit(module, DataLoader(rows, batch_size))
    return list(module.parameters())


class Lightning(Case):
    def check(self, advised_module, written, advised):
        torch.testing.assert_close(
            fit(advised_module(), "cpu", **advised), fit(Module(), "cpu", **written)
        )
        self.assert_saves(
            lambda: fit(advised_module(), **advised), lambda: fit(Module(), **written)
        )

    def test_zero_grad_loses_no_micro_batch(self):
        hook = run("lightning zero_grad")["on_train_batch_start"]
        advised = type("Advised", (Module,), {"on_train_batch_start": hook})
        self.check(advised, {"batch_size": 1}, {"batch_size": 1})
        twice = {"accumulate_grad_batches": 2}
        torch.testing.assert_close(fit(advised(), "cpu", **twice), fit(Module(), "cpu", **twice))

    def test_micro_batches(self):
        title = "lightning micro_batches"
        advised = options(title, "training") | options(title, "Trainer()")
        self.check(Module, {"accumulate_grad_batches": 2}, advised)
        self.check(ByHand, {}, {})

    def test_bf16(self):
        self.assert_saves(lambda: fit(Module(), **options("lightning bf16")), lambda: fit(Module()))

    def test_the_options_for_sharding_are_taken(self):
        for make, title in (L.Trainer, "lightning shard"), (L.Fabric, "fabric shard"):
            made = make(accelerator="gpu", **options(title, Block=Block) | {"devices": 1})
            self.assertEqual(type(made.strategy).__name__, "FSDPStrategy")

    def test_fabric(self):
        def step(title=None, **more):
            fabric = L.Fabric(accelerator="gpu", devices=1, **more)
            model, x = fabric.setup(Net("cpu")), tokens("cuda")
            if title:
                run(title, fabric=fabric, model=model, x=x, y=x, loss_fn=loss_fn)
            else:
                fabric.backward(loss_fn(model(x), x))

        self.assert_saves(lambda: step("fabric micro_batches"), step)
        self.assert_saves(lambda: step(**options("fabric bf16")), step)


def accelerated(device, batch_size=8, block=None, convert=None, **more):
    forget_accelerator()
    accelerator = Accelerator(cpu=device == "cpu", **more)
    model = Net("cpu")
    if convert:
        run(convert, model=model)
    rows = tokens("cpu", 8 if device == "cpu" else 256).repeat(2, 1)
    model, optimizer, loader = accelerator.prepare(
        model, torch.optim.SGD(model.parameters(), lr=0.1), DataLoader(rows, batch_size)
    )

    def step(x):
        accelerator.backward(loss_fn(model(x), x))
        optimizer.step()
        run("accelerate zero_grad", optimizer=optimizer)

    for x in loader:
        if block:
            run(block, "    step(x)", accelerator=accelerator, model=model, step=step, x=x)
        else:
            step(x)
    return list(model.parameters())


class Accelerate(Case):
    def test_micro_batches(self):
        advised = options("accelerate micro_batches") | {"block": "accelerate micro_batches"}
        torch.testing.assert_close(accelerated("cpu", **advised), accelerated("cpu"))
        self.assert_saves(lambda: accelerated("cuda", **advised), lambda: accelerated("cuda"))

    def test_bf16(self):
        self.assert_saves(
            lambda: accelerated("cuda", convert="accelerate bf16", **options("accelerate bf16")),
            lambda: accelerated("cuda", mixed_precision="bf16"),
        )

    def test_the_command_for_sharding_is_taken(self):
        words = shlex.split(LINES["accelerate shard"][0], comments=True)
        self.assertTrue(launch_command_parser().parse_args(words[2:]).use_fsdp)


class Libraries(Case):
    def language_pass(self, model, *titles):
        for title in titles:
            run(title, model=model)
        model.cuda()(tokens("cuda"), labels=tokens("cuda")).loss.backward()
        self.assertTrue(all(p.grad is not None for p in model.parameters() if p.requires_grad))

    def check(self, make, *titles):
        self.assert_saves(
            lambda: self.language_pass(make(), *titles), lambda: self.language_pass(make())
        )

    def test_checkpointing_a_model_as_it_is_loaded(self):
        self.check(lambda: llama().eval(), "transformers checkpoint")
        self.check(lambda: lora(llama().eval()), "peft checkpoint")

    def test_checkpointing_that_is_idle(self):
        def idle():
            model = llama().eval()
            model.gradient_checkpointing_enable()
            return model

        self.check(idle, "transformers training_mode")

    def test_adapters_in_bf16(self):
        self.check(lambda: lora(llama().bfloat16()), "peft bf16")

    def test_attention(self):
        self.assert_saves(
            lambda: self.language_pass(llama(**options("transformers attention"))),
            lambda: self.language_pass(llama(attn_implementation="eager")),
        )

    def test_diffusers(self):
        def one_pass(title=None):
            blocks = {"down_block_types": ["DownBlock2D"], "up_block_types": ["UpBlock2D"]}
            model = UNet2DModel(block_out_channels=[32], add_attention=False, **blocks).cuda()
            if title:
                run(title, model=model)
            model(torch.zeros(8, 3, 32, 32, device="cuda"), 1).sample.sum().backward()
            self.assertTrue(all(p.grad is not None for p in model.parameters()))

        self.assert_saves(lambda: one_pass("diffusers checkpoint"), one_pass)

    def test_torchmetrics(self):
        def epochs(reset=None, **more):
            metric = CatMetric("disable", **more).cuda()
            for _ in range(4):
                metric.update(torch.zeros(1 << 16, device="cuda"))
                metric.compute()
                if reset:
                    run(reset, metric=metric)

        self.assert_saves(lambda: epochs("torchmetrics leak"), epochs)
        self.assert_saves(lambda: epochs(**options("torchmetrics pile_up")), epochs)


if __name__ == "__main__":
    unittest.main()
