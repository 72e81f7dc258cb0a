"""A local model whose template opens its thinking, and whose tags are control tokens."""

from contextlib import closing
from dataclasses import replace

import pytest
import torch
import transformers

from chatbot import Conversation, open_backend
from chatbot.backends.tokenizing import CHATML
from tests.support.models import make_model
from tests.support.scripted import ask


@pytest.fixture(scope="module")
def thinker(tmp_path_factory):
    """Taught one exchange by heart."""
    template = CHATML.replace("assistant\n\n", "assistant\n<think>\n\n")
    folder = make_model(tmp_path_factory.mktemp("thinker"), "qwen3", template)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    asked = tokenizer.apply_chat_template([{"role": "user", "content": "Why?"}], tokenize=False)
    tokens = torch.tensor([tokenizer(f"{asked}Let me see.</think>\n\nBecause.<|im_end|>").input_ids])
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(15):
        model(tokens, labels=tokens).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    taught = tmp_path_factory.mktemp("taught")
    model.save_pretrained(taught)
    tokenizer.save_pretrained(taught)
    return taught


@pytest.mark.parametrize("engine", ["llama.cpp", "transformers"])
def test_its_thinking_is_kept_apart(conversation, settings, thinker, engine):
    settings = replace(settings, model=str(thinker), backend=engine, weights="full")
    with closing(open_backend(settings)) as backend:
        reply = ask(conversation, backend, "Why?", settings)
        cut = ask(Conversation(conversation.store), backend, "Why?", replace(settings, max_tokens=2))
    assert (reply.reasoning, reply.content) == ("Let me see.", "Because.")
    assert (cut.content, "on thinking" in cut.error) == ("", True)
