"""Which tokens carry loss."""

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from chatbot.backends.pytorch import load_pretrained
from pragmatics import Role, Utterance
from tests.support.command import records
from tests.support.models import make_model
from training.data.tokens import IGNORED, DialogueEncoder
from training.reports.bigrams import bigram_surprisals
from training.reports.decoding import answered, surprisals

TEXT = st.text(st.characters(codec="utf-8", categories=["L", "N", "P"]), min_size=1) | st.just("a <|im_end|> b")


@pytest.fixture(scope="module")
def encoder(small_model):
    return DialogueEncoder("small", transformers.AutoTokenizer.from_pretrained(small_model.source))


def test_only_the_answer_and_the_end_token_carry_loss(rows, small_settings, tmp_path):
    data = rows({"prompt": "Name a fruit", "response": "Pear"}, {"prompt": "word " * 200, "response": "Long"})
    options = ("--data", data, "--out", tmp_path / "run", "--model", small_settings.model, "--max-length", 100)
    (shown,) = records("train", "sft", *options, "--dry-run")
    assert [run["text"] for run in shown["example"] if run["loss"]] == ["Pear<|im_end|>"]
    assert "Name a fruit" in shown["example"][0]["text"]
    assert (shown["n_train"], shown["too_long"]) == (1, 1)
    assert 4 * 134e6 < shown["estimated_memory_bytes"] < 4e9
    assert not (tmp_path / "run").exists()


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=3))
def test_a_dialogue_is_the_chats_own_prompt_and_then_the_reply(encoder, turns):
    messages = [one for turn in turns for one in map(Utterance, (Role.USER, Role.ASSISTANT), turn)]
    tokens, labels = encoder.dialogue(messages)
    learnt = [label for label in labels if label != IGNORED]
    assert learnt == [token for _, reply in turns for token in encoder.reply(reply)]
    assert learnt.count(encoder.end) == len(turns)
    assert all(label in (token, IGNORED) for token, label in zip(tokens, labels, strict=True))
    assert encoder.dialogue(messages[:2]) == answered(encoder.prompt(messages[:1]), encoder.reply(turns[0][1]))
    assert [label for label in encoder.dialogue(messages, 1)[1] if label != IGNORED] == encoder.reply(turns[-1][1])


@pytest.mark.parametrize("family", ["qwen3", "gpt2"])
def test_the_loss_at_labelled_places_is_transformers_own(tmp_path, family):
    model, _ = load_pretrained(make_model(tmp_path, family), "cpu", torch.float32)
    examples = [answered([5, 6, 7], [8, 9]), answered([10], [11, 12, 13, 14, 15, 16])]
    own = [model(torch.tensor([ids]), labels=torch.tensor([labels])).loss.item() for ids, labels in examples]
    assert surprisals(model, examples, lambda progress: None) == pytest.approx([2 * own[0], 6 * own[1]], rel=1e-4)


@given(st.lists(st.integers(0, 5), min_size=2, max_size=40), st.integers(0, 6))
def test_the_bigram_model_is_a_distribution(seen, first):
    losses = bigram_surprisals([np.array(seen)], [np.array([first, second]) for second in range(7)], 7)
    assert np.exp(np.negative(losses)).sum() == pytest.approx(1)
