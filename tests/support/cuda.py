"""Stand-ins for an NVIDIA card. No test runs on a real one."""

import torch

from chatbot.backends import gpu, pytorch


def fake_card(monkeypatch, free, failure=None):
    """torch sees a card with `free` bytes, which raises `failure` when a model is put on it. The CPU does its work."""
    load = pytorch.load_pretrained

    def load_on_card(folder, device, dtype):
        if device == "cuda" and failure:
            raise failure
        with monkeypatch.context() as patch:
            patch.setattr(torch.cuda, "is_available", lambda: False)
            return load(folder, "cpu", torch.float32)

    monkeypatch.setattr(gpu.shutil, "which", lambda name: name)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **options: True)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free, 80 * 10**9))
    monkeypatch.setattr(pytorch, "load_pretrained", load_on_card)
