"""That the benchmark measures what it says. Its targets are not tested: they depend on the machine."""

import pytest
import torch

from chatbot.backends.pytorch import load_pretrained
from tests.support.command import records
from tests.support.models import make_model
from training.benchmark import app, layer, prompts, replies, serving
from training.benchmark.measure import SAMPLES, Measure
from training.pragmatics.importance import measure_importance
from training.recipe import RECIPES


@pytest.mark.slow
def test_every_part_runs_on_a_real_model(small_settings, tmp_path, monkeypatch):
    monkeypatch.setattr(app, "KEY_INTERVAL_S", 0.002)
    for name in ("REPLY_TOKENS", "FLOAT32_TOKENS", "REWRITE_TOKENS"):
        monkeypatch.setattr(replies, name, 6)
    monkeypatch.setattr(prompts, "PROMPT_TOKENS", (50, 100))
    monkeypatch.setattr(prompts, "BUSY_TOKENS", 6)
    monkeypatch.setattr(layer, "TOKENS", 6)
    monkeypatch.setattr(serving, "REQUESTS", 10)
    short = {"perplexity": "It rained.", "typed": ["Tell me about rain."], "exchanges": [["Hello.", "Hi."]]}
    for name, sample in short.items():
        monkeypatch.setitem(SAMPLES, name, sample)
    (tmp_path / "text").write_text("The library will be closed for the whole of next week while the roof is repaired.")
    (result,) = records("bench", "--rounds", 1, "--text", tmp_path / "text")
    measures = {measure["name"]: measure for measure in result["measures"]}
    assert len(result["measures"]) == 21
    assert all(measure["value"] > 0 < measure["baseline"] for measure in measures.values())
    assert measures["perplexity, balanced weights"]["ratio"] == pytest.approx(1, abs=0.15)
    assert result["cpu"]
    assert records("chats", "list") == []


@pytest.mark.parametrize(
    ("target", "met"), [({"least": 4}, False), ({"least": 3}, True), ({"most": 2}, False), ({}, None)]
)
def test_a_target_bounds_the_ratio(target, met):
    assert Measure("speed", "", 6, "baseline", 2, 1, **target).met is met


def test_importance_finds_the_input_that_fires_hardest(tmp_path):
    model, _ = load_pretrained(make_model(tmp_path, "qwen3"), "cpu", torch.float32)
    model.model.layers[1].input_layernorm.weight.data[7] = 50
    importance = measure_importance(model, [list(range(5, 60))])
    assert importance["model.layers.1.self_attn.q_proj.weight"].argmax() == 7
    assert "lm_head.weight" not in importance


@pytest.mark.slow
def test_sft_and_rlhf_are_timed_beside_trl(smoke):
    data = ("--dialogues", RECIPES / "smoke/dialogues.jsonl", "--prompts", RECIPES / "smoke/pairs.jsonl")
    (found,) = records("bench", "--model", smoke / "pretrain", "--rounds", 2, *data)
    assert [(one["name"], one["n"]) for one in found["measures"]] == [("SFT", 16), ("RLHF", 2)]
    assert all(one["value"] > 0 and one["baseline"] > 0 for one in found["measures"])
