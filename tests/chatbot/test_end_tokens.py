"""Every end token that a model lists ends a reply, on both local engines."""

import json
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from threading import Event

import pytest
import transformers

from chatbot import FinishReason, open_backend
from chatbot.backends.protocol import Request
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_gguf
from chatbot.progress import unreported
from pragmatics import Role, Utterance
from tests.support.models import make_model

SPECIAL_ENDS = [f"<|stop{number}|>" for number in range(8)]
ENDS = [*SPECIAL_ENDS, "<|endoftext|>", "<|im_end|>", "#"]
HALF_A_CHARACTER = "æ"  # the byte 0xE6, as a byte-level tokenizer spells it
CUES = dict(zip("ABCDEFGHIJK", ENDS, strict=True))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A bigram model. After each cue it writes the cue in lower case, an end token, and then "z" for ever."""
    folder = make_model(tmp_path_factory.mktemp("ends"), "qwen3")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(SPECIAL_ENDS, special_tokens=True)
    chains = [[cue, cue.lower(), end, "z", "z"] for cue, end in CUES.items()] + [["L", HALF_A_CHARACTER, ENDS[0]]]
    following = {one: other for chain in chains for one, other in pairwise(tokenizer.convert_tokens_to_ids(chain))}
    model = transformers.AutoModelForCausalLM.from_pretrained(folder).requires_grad_(False)
    for name, weights in model.named_parameters():
        weights.fill_("norm" in name)
    for place, (one, other) in enumerate(following.items()):
        model.model.embed_tokens.weight[one, place] = model.lm_head.weight[other, place] = 1
    model.generation_config = transformers.GenerationConfig(eos_token_id=tokenizer.convert_tokens_to_ids(ENDS))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def reply(backend, cue):
    *chunks, completion = backend.stream(Request([Utterance(Role.USER, "Hello")], 6, prefill=cue), Event())
    text = "".join(chunk for chunk in chunks if isinstance(chunk, str))
    return text, completion.finish_reason, completion.completion_tokens


@pytest.mark.parametrize("engine", ["llama.cpp", "transformers"])
def test_each_ends_the_reply_unseen(folder, settings, engine):
    with closing(open_backend(replace(settings, model=str(folder), backend=engine))) as backend:
        assert [reply(backend, cue) for cue in CUES] == [(cue.lower(), FinishReason.STOP, 2) for cue in CUES]
        assert reply(backend, "L") == ("", FinishReason.STOP, 2)
        assert reply(backend, "z") == ("z" * 6, FinishReason.LENGTH, 6)


def test_also_in_a_file_that_the_first_release_converted(folder, settings):
    model = CachedModel(settings.cache, str(folder))
    converted = fetch_gguf(model, "balanced", unreported).stat()
    (model.folder / "model.json").write_text(json.dumps({"name": model.name, "source": model.name}))
    with closing(open_backend(replace(settings, model=model.name, backend="llama.cpp"))) as backend:
        assert reply(backend, "H") == ("h", FinishReason.STOP, 2)
    assert model.converted("balanced").stat().st_mtime_ns == converted.st_mtime_ns
