"""The shortcuts that make preference training quick give the same numbers as the long way round."""

import copy

import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot.progress import unreported
from training.reports.decoding import answered, surprisals
from training.runner import precision, sampling
from training.runner.packing import can_share, reply_logprobs
from training.runner.sampling import sample

SHAPE = {"vocab_size": 12, "num_hidden_layers": 2, "num_attention_heads": 4, "initializer_range": 0.3}
CONFIGS = {
    "llama": transformers.LlamaConfig(hidden_size=32, intermediate_size=48, num_key_value_heads=2, **SHAPE),
    "sliding": transformers.MistralConfig(
        hidden_size=32, intermediate_size=48, num_key_value_heads=2, sliding_window=3, **SHAPE
    ),
    "gpt2": transformers.GPT2Config(hidden_size=32, **SHAPE),
}
TOKENS = st.lists(st.integers(0, 11), min_size=1, max_size=6)
quickly = settings(max_examples=15, deadline=None, derandomize=True)


@pytest.fixture(scope="module", params=CONFIGS)
def model(request):
    torch.manual_seed(0)
    return transformers.AutoModelForCausalLM.from_config(CONFIGS[request.param]).eval()


def logprobs_after(model, tokens):
    return model(torch.tensor([tokens])).logits[0].log_softmax(1)


@quickly
@given(st.lists(st.tuples(TOKENS, st.lists(TOKENS, min_size=1, max_size=3)), min_size=1, max_size=3))
def test_replies_that_share_a_prompt_are_scored_as_if_alone(model, groups):
    assert can_share(model.config) is (model.config.model_type == "llama")
    alone = [
        logprobs_after(model, prompt + reply)[len(prompt) - 1 : -1][range(len(reply)), reply]
        for prompt, replies in groups
        for reply in replies
    ]
    torch.testing.assert_close(list(reply_logprobs(model, model, groups)), alone, atol=1e-4, rtol=0)


@quickly
@given(TOKENS, st.lists(st.tuples(TOKENS, TOKENS), min_size=1, max_size=4))
def test_dialogues_that_begin_alike_are_scored_as_if_alone(model, system, exchanges):
    examples = [answered(system + asked, reply) for asked, reply in exchanges]
    alone = [
        -logprobs_after(model, tokens)[-len(reply) - 1 : -1][range(len(reply)), reply].sum().item()
        for (tokens, _), (_, reply) in zip(examples, exchanges, strict=True)
    ]
    assert surprisals(model, examples, unreported) == pytest.approx(alone, abs=1e-3)


@quickly
@given(st.lists(TOKENS, min_size=1, max_size=6), st.integers(1, 3), st.sets(st.integers(0, 11), max_size=3))
def test_a_batch_writes_what_each_prompt_would_alone(model, prompts, count, ends):
    def alone(prompt):
        reply = []
        while len(reply) < 9 and not ends & set(reply):
            reply.append(int(logprobs_after(model, prompt + reply)[-1].argmax()))
        return reply

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampling, "SPARE", 2)
        written = sample(model, prompts, count, 9, ends, temperature=0)
    assert written == [reply for reply in map(alone, prompts) for _ in range(count)]


def test_samples_follow_the_models_distribution(model):
    torch.manual_seed(0)
    drawn = torch.tensor(sample(model, [[3, 4]], 4000, 1, ()))[:, 0]
    expected = logprobs_after(model, [3, 4])[-1].exp()
    torch.testing.assert_close(drawn.bincount(minlength=12) / 4000, expected, atol=0.03, rtol=0)
    assert {one for (one,) in sample(model, [[3, 4]], 200, 1, (), top_k=2)} <= set(expected.topk(2).indices.tolist())


@pytest.mark.parametrize(("native", "error"), [(False, 1e-5), (True, 0.05)])
def test_halved_weights_give_the_same_gradients_and_are_not_kept_twice(native, error, monkeypatch):
    monkeypatch.setattr(precision, "cpu_has_bf16", lambda: native)
    torch.manual_seed(0)
    config = transformers.LlamaConfig(hidden_size=256, intermediate_size=320, **SHAPE | {"initializer_range": 0.02})
    half = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).requires_grad_(False)
    whole = copy.deepcopy(half).float()
    precision.widen_activations(half)
    vectors, gradients, kept = torch.randn(1, 5, 256), [], []
    for one in (whole, half):
        kept.clear()
        with torch.autograd.graph.saved_tensors_hooks(lambda saved: kept.append(saved) or saved, lambda saved: saved):
            logits = one(inputs_embeds=(inputs := vectors.clone().requires_grad_())).logits
        gradients.append(torch.autograd.grad(logits.log_softmax(2)[0, :, 0].sum(), inputs)[0])
    assert (gradients[0] - gradients[1]).norm() < error * gradients[0].norm()
    assert {saved.dtype for saved in kept if saved.numel() >= 256**2} == {torch.bfloat16}
