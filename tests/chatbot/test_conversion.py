import json
from contextlib import closing

import gguf
import numpy as np
import pytest
import torch

from chatbot.backends.llamacpp import LlamaCppBackend
from chatbot.backends.pytorch import load_pretrained
from chatbot.conversion import quantization, writer
from chatbot.conversion.importance import shipped_importance
from chatbot.conversion.writer import Conversion
from chatbot.errors import GriceError, UnconvertibleError
from chatbot.settings import DEFAULT_MODEL, STRONG_MODEL
from tests.support.models import make_model

TEXTS = [
    "The harbour was built for a herring fleet that no longer exists, and she didn't wait for the last bus.",
    "In 2026 it cost 1234567.89, or so I'm told",
    "def f(x):\n\tif x:\n        return  a[i]\n\n\n",
    "naïve 東京 🙂 आज बारिश है",
]


def assert_same_as_transformers(folder, path, tolerance):
    model, tokenizer = load_pretrained(folder, "cpu", torch.float32)
    with closing(LlamaCppBackend("converted", path, 512, threads=1)) as backend:
        for text in TEXTS:
            assert backend.tokenize(text) == tokenizer(text, add_special_tokens=False).input_ids
        tokens = tokenizer(TEXTS[0]).input_ids
        ours = [backend.log_probability(tokens[:place], tokens[place]) for place in range(1, len(tokens))]
    with torch.inference_mode():
        theirs = model(torch.tensor([tokens])).logits[0, :-1].log_softmax(-1)[range(len(ours)), tokens[1:]].numpy()
    # After a wrong conversion, the error is about as large as the spread.
    assert np.abs(ours - theirs).mean() < min(tolerance, theirs.std() / 2)


@pytest.mark.parametrize("family", ["llama2", "llama3", "smollm3", "qwen2", "qwen3"])
def test_a_converted_model_tokenizes_and_predicts_as_transformers_does(tmp_path, monkeypatch, family):
    monkeypatch.setattr(writer, "SLICE_VALUES", 1000)  # so that even these tensors are cut into slices
    folder = make_model(tmp_path / family, family)
    Conversion(folder, "full").write(tmp_path / "model.gguf")
    assert_same_as_transformers(folder, tmp_path / "model.gguf", 0.01)


def test_so_does_a_real_one(small_model):
    assert_same_as_transformers(small_model.source, small_model.converted("balanced"), 0.2)


@pytest.mark.parametrize(("weights", "format"), [("balanced", "Q6_K"), ("fast", "Q4_K"), ("precise", "Q8_0")])
def test_each_recipe_stays_close(tmp_path, weights, format):
    folder = make_model(tmp_path / "wide", "llama3", width=256)
    Conversion(folder, weights).write(tmp_path / "model.gguf")
    formats = {tensor.name: tensor.tensor_type.name for tensor in gguf.GGUFReader(tmp_path / "model.gguf").tensors}
    assert formats["blk.0.ffn_up.weight"] == format
    assert_same_as_transformers(folder, tmp_path / "model.gguf", 0.7 if weights == "fast" else 0.15)


def test_without_ggmls_encoder_the_older_formats_stand_in(tmp_path, monkeypatch):
    monkeypatch.setattr(quantization, "_ggml_quantizer", lambda: None)
    folder = make_model(tmp_path / "wide", "qwen3", width=256)
    Conversion(folder, "balanced").write(tmp_path / "model.gguf")
    assert_same_as_transformers(folder, tmp_path / "model.gguf", 0.15)


def test_importance_moves_the_rounding_error_to_where_it_matters_less():
    rows = np.random.default_rng(0).normal(size=(64, 256)).astype(np.float32)
    importance = np.where(np.arange(256) % 32 == 0, 100, 1).astype(np.float32)

    def error(guide):
        format = gguf.GGMLQuantizationType.Q4_K
        return ((gguf.dequantize(quantization.encode(rows, format, guide), format) - rows) ** 2 * importance).mean()

    assert error(importance) < 0.7 * error(None)


def test_importance_ships_for_the_two_default_models_alone():
    assert shipped_importance(STRONG_MODEL)["model.layers.35.mlp.down_proj.weight"].shape == (11008,)
    assert shipped_importance(DEFAULT_MODEL)["model.layers.23.mlp.down_proj.weight"].shape == (8192,)
    assert shipped_importance("/some/folder") == shipped_importance("other/model") == {}


@pytest.mark.parametrize(
    "change",
    [
        {"model_type": "gpt2"},
        {"rope_parameters": {"rope_type": "yarn"}},
        {"hidden_act": "gelu"},
        {"no_rope_layers": [1, 0]},
    ],
)
def test_what_would_convert_wrongly_is_refused(tmp_path, change):
    config = make_model(tmp_path, "qwen2") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(UnconvertibleError):
        Conversion(tmp_path, "full")


def test_cut_off_weights_are_named(tmp_path):
    file = next(make_model(tmp_path, "qwen2").glob("*.safetensors"))
    file.write_bytes(file.read_bytes()[:-10])
    with pytest.raises(GriceError, match=f"{file.name} is damaged"):
        Conversion(tmp_path, "full")
