"""Fine-tunes a 1B Llama under Trainer, and dies in its first step on a 40 GiB device.

The weights and the tokens are random, so that nothing is downloaded.
"""

import torch
from transformers import LlamaConfig, LlamaForCausalLM, Trainer, TrainingArguments

config = LlamaConfig(
    vocab_size=128256,
    hidden_size=2048,
    intermediate_size=8192,
    num_hidden_layers=16,
    num_attention_heads=32,
    num_key_value_heads=8,
    tie_word_embeddings=True,
    use_cache=False,
)
with torch.device("cuda"):
    model = LlamaForCausalLM(config)

texts = [{"input_ids": ids, "labels": ids} for ids in torch.randint(config.vocab_size, (16, 2048))]
arguments = TrainingArguments(
    output_dir="checkpoints",
    max_steps=2,
    bf16=True,
    per_device_train_batch_size=8,
    save_strategy="no",
    report_to="none",
)
Trainer(model, arguments, train_dataset=texts).train()
