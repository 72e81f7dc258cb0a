"""Where RLHF's replies come from: vLLM on a GPU that has it, and otherwise the model that is being trained."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import torch

from chatbot.backends.pytorch import end_tokens
from training.reports.decoding import Reply, reply_from, roll_out
from training.runner.stage import Stage

VLLM_SHARE = 0.3  # of a GPU's memory
Write = Callable[[list[list[int]]], list[Reply]]


def open_rollouts(trainer: Any, stage: Stage) -> Write:
    """A function that gives `samples` replies to each prompt in turn, from the adapter as it then is."""
    if torch.cuda.is_available() and find_spec("vllm"):
        return _from_vllm(trainer, stage)

    def write(prompts: list[list[int]]) -> list[Reply]:
        from trl.models import unwrap_model_for_generation

        with unwrap_model_for_generation(trainer.model_wrapped, trainer.accelerator) as model:
            return roll_out(model.eval(), stage.tokenizer, prompts, stage.plan.samples, stage.plan.max_tokens)

    return write


def _from_vllm(trainer: Any, stage: Stage) -> Write:
    os.environ["VLLM_NO_USAGE_STATS"] = "1"
    from trl.generation import vllm_generation

    plan, ends = stage.plan, end_tokens(trainer.model, stage.tokenizer)
    engine = vllm_generation.VLLMGeneration(
        trainer.model,
        trainer.accelerator,
        stage.tokenizer,
        mode="colocate",
        gpu_memory_utilization=VLLM_SHARE,
        max_model_length=stage.max_length,
        max_num_seqs=trainer.args.per_device_train_batch_size * plan.samples,
        max_completion_length=plan.max_tokens,
        logprobs=None,
        generation_kwargs={"stop_token_ids": ends},
    )

    def write(prompts: list[list[int]]) -> list[Reply]:
        engine.sync_weights()
        _, written, *_ = engine.generate([one for one in prompts for _ in range(plan.samples)], None, plan.samples)
        return [reply_from(list(tokens), stage.tokenizer, ends) for tokens in written]

    return write
