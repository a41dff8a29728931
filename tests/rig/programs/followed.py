"""Programs that do not fit, with places where snapviz's lines are typed in as they stand.

Usage: followed.py PROGRAM [FILE_OF_LINES]. It exits with an error if a line has no place to go.
"""

import os
import re
import sys
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import nn

LINES = Path(sys.argv[2]).read_text().splitlines() if len(sys.argv) > 2 else []
IMPORTS = [line for line in LINES if line.startswith(("import ", "from "))]
UNUSED = [line for line in LINES if line not in IMPORTS and not line.startswith("export ")]
nn.init.normal_ = nn.init.kaiming_uniform_ = lambda tensor, *args, **kwargs: tensor


def take(place):
    """The lines whose comment names a place, with those that are indented below them."""
    taken, is_within = [], False
    for line in LINES:
        is_within = is_within if line.startswith(" ") else bool(re.search(f"#.*({place})", line))
        if is_within:
            taken.append(line)
    UNUSED[:] = [line for line in UNUSED if line not in taken]
    return "\n".join(taken)


def options(place):
    return eval(f"dict({take(place)}\n)")


def run(place, **variables):
    """Returns whether there was anything to run."""
    code = take(place)
    exec("\n".join([*IMPORTS, code]), {"torch": torch, "F": F} | variables)
    return bool(code)


def check_gradients(model):
    assert all(p.grad is not None for p in model.parameters() if p.requires_grad)


def language_model(layers=6, words=32000):
    from transformers import MistralConfig, MistralForCausalLM

    sizes = {"num_hidden_layers": layers, "num_attention_heads": 8, "use_cache": False}
    return MistralForCausalLM(MistralConfig(words, 512, 2048, **sizes))


def tokenizer():
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    words = Tokenizer(models.WordLevel({"_": 0, ".": 1, "a": 2, "b": 3}, "_"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(tokenizer_object=words, pad_token="_", eos_token=".")


def arguments(kind, **written):
    quiet = {"report_to": "none", "save_strategy": "no", "disable_tqdm": True}
    return kind("out", max_steps=2, **quiet | written | options("in TrainingArguments"))


def trl_sft():
    from datasets import Dataset
    from trl import SFTConfig, SFTTrainer

    rows = Dataset.from_dict({"input_ids": [[2] * 1024] * 64})
    written = {"per_device_train_batch_size": 16, "per_device_eval_batch_size": 32}
    config = arguments(SFTConfig, gradient_checkpointing=False, eval_strategy="epoch", **written)
    SFTTrainer(language_model(), config, None, rows, rows, tokenizer()).train()


def trl_dpo():
    from datasets import Dataset
    from trl import DPOConfig, DPOTrainer

    texts = {"prompt": "a " * 200, "chosen": "a " * 200, "rejected": "b " * 200}
    rows = Dataset.from_list([texts] * 32)
    config = arguments(DPOConfig, gradient_checkpointing=False, per_device_train_batch_size=8)
    DPOTrainer(
        language_model(), language_model(), config, train_dataset=rows, processing_class=tokenizer()
    ).train()


def train_by_hand(model, optimizer, x, loss_fn):
    for _ in range(3):
        if not run("in place of the forward", model=model, x=x, y=x, loss_fn=loss_fn):
            loss_fn(model(x), x).backward()
        check_gradients(model)
        optimizer.step()
        optimizer.zero_grad()


def qlora():
    """Four-bit weights from bitsandbytes, adapters from PEFT, and an 8-bit optimizer."""
    import bitsandbytes
    from peft import LoraConfig, get_peft_model

    model = language_model(12, 4000).bfloat16().eval()
    for layer in model.model.layers:
        for name, old in list(layer.mlp.named_children())[:3]:
            sizes = old.in_features, old.out_features
            setattr(layer.mlp, name, bitsandbytes.nn.Linear4bit(*sizes, False, torch.bfloat16))
    model = get_peft_model(model.cuda(), LoraConfig(target_modules=["q_proj", "v_proj"]))
    run("once the model|eval mode", model=model)
    optimizer = bitsandbytes.optim.AdamW8bit(p for p in model.parameters() if p.requires_grad)
    x = torch.ones(8, 1024, dtype=torch.long, device="cuda")
    train_by_hand(model, optimizer, x, lambda out, y: F.cross_entropy(out.logits.mT, y))


def encoder():
    layer = nn.TransformerEncoderLayer(384, 6, 1536, batch_first=True)
    return nn.Sequential(nn.Linear(64, 384), nn.TransformerEncoder(layer, 8), nn.Linear(384, 64))


def patches():
    """The loop over its blocks is PyTorch's own, so no line of the program calls one."""
    model = encoder().cuda()
    run("once the model", model=model)
    optimizer = torch.optim.AdamW(model.parameters(), **options("in the optimizer|where the optim"))
    train_by_hand(model, optimizer, torch.zeros(64, 196, 64, device="cuda"), F.mse_loss)


def zero():
    """DeepSpeed's ZeRO-2, as one of four ranks."""
    import deepspeed
    from torch.testing._internal.distributed.fake_pg import FakeStore

    os.environ.update(RANK="0", LOCAL_RANK="0", WORLD_SIZE="4")
    torch.distributed.init_process_group("fake", rank=0, world_size=4, store=FakeStore())
    model = encoder()
    run("once the model", model=model)
    split = re.search(r"accumulation_steps by (\d+)", take("DeepSpeed's config"))
    parts = int(split[1]) if split else 1
    config = {"train_micro_batch_size_per_gpu": 128 // parts, "gradient_accumulation_steps": parts}
    config |= {"bf16": {"enabled": True}, "zero_optimization": {"stage": 2}}
    config["zero_optimization"] |= dict.fromkeys(
        ["reduce_bucket_size", "allgather_bucket_size"], 5e6
    )
    optimizer = torch.optim.AdamW(model.parameters(), **options("in the optimizer|where the optim"))
    engine, *_ = deepspeed.initialize(model=model, optimizer=optimizer, config=config)
    for _ in range(3 * parts):
        x = torch.zeros(128 // parts, 196, 64, device="cuda", dtype=torch.bfloat16)
        engine.backward(F.mse_loss(engine(x), x))
        engine.step()


globals()[sys.argv[1]]()
sys.exit(f"no place for {UNUSED}" if UNUSED else 0)
