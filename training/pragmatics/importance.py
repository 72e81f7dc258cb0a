"""Measure the importance vectors that guide a model's rounding to 4 bits.

python -m training.pragmatics.importance MODEL CONVERSATIONS.jsonl OUT.safetensors
"""

import argparse
import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.numpy import save_file

from chatbot.backends.pytorch import load_pretrained
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_source
from chatbot.models.names import resolve
from chatbot.progress import unreported
from chatbot.settings import load_settings
from chatbot.transcripts.reading import read_transcripts
from chatbot.transcripts.transcript import Transcript

CONVERSATIONS, TOKENS_EACH, SEED = 32, 320, 0


@torch.inference_mode()
def measure_importance(model: Any, prompts: Sequence[Sequence[int]]) -> dict[str, Any]:
    """For each linear layer, the mean square of each input, scaled to a mean of one."""
    squares: dict[str, Any] = {}

    def record(name: str, layer: Any, inputs: Any) -> None:
        # The first token's activations are huge and always the same: they would drown the rest.
        squares[name] = squares.get(name, 0) + inputs[0][0, 1:].square().sum(0)

    hooks = [
        layer.register_forward_pre_hook(partial(record, f"{name}.weight"))
        for name, layer in model.named_modules()
        if isinstance(layer, torch.nn.Linear) and layer is not model.get_output_embeddings()
    ]
    for prompt in prompts:
        model(torch.tensor([prompt]), logits_to_keep=1)
    for hook in hooks:
        hook.remove()
    return {name: (total / total.mean()).numpy() for name, total in squares.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("conversations", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    settings = load_settings()
    folder = fetch_source(CachedModel(settings.cache, resolve(arguments.model, settings).name), unreported)
    model, tokenizer = load_pretrained(folder, "cpu", torch.float32)
    with arguments.conversations.open("rb") as stream:
        transcripts = [row for row in read_transcripts(stream, stream.name) if isinstance(row, Transcript)]
    random.Random(SEED).shuffle(transcripts)
    chats = [
        [{"role": m.role.value, "content": m.content} for m in one.messages] for one in transcripts[:CONVERSATIONS]
    ]
    prompts = [tokenizer.apply_chat_template(chat, enable_thinking=False)["input_ids"][:TOKENS_EACH] for chat in chats]
    save_file(measure_importance(model, prompts), arguments.out)
    print(f"Measured on {sum(map(len, prompts))} tokens.")


if __name__ == "__main__":
    main()
