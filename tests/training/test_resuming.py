"""A run that is stopped, extended or shared among processes ends with the same weights."""

import json
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from tests.support.command import failure, records, start
from training.recipe import RECIPES
from training.runner.checkpoints import steps_taken

PAIRS = RECIPES / "smoke" / "pairs.jsonl"
DATA = {"sft": RECIPES / "smoke" / "dialogues.jsonl", "rlhf": PAIRS, "dpo": PAIRS}


def command(smoke, stage, out, steps, *more):
    rewards = ["--reward-model", smoke / "reward", "--maxim-weight", 0] * (stage == "rlhf")
    options = ("--model", smoke / "dpo", "--max-steps", steps, "--max-tokens", 12, "--held-out-size", 2)
    return ["train", stage, "--data", DATA[stage], "--out", out, *options, *rewards, *more]


def weights(out):
    return load_file(out / "adapter_model.safetensors")


def losses(out):
    return [json.loads(line)["loss"] for line in (out / "history.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(("stage", "steps"), [("sft", 10), ("rlhf", 2)])
def test_resuming_for_as_many_again_equals_one_run(smoke, tmp_path, stage, steps):
    records(*command(smoke, stage, tmp_path / "whole", 2 * steps))
    records(*command(smoke, stage, tmp_path / "halves", steps))
    half = weights(tmp_path / "halves")
    half = {name: tensor.clone() for name, tensor in half.items()}
    records(*command(smoke, stage, tmp_path / "halves", 2 * steps, "--resume"))
    torch.testing.assert_close(weights(tmp_path / "halves"), weights(tmp_path / "whole"), rtol=0, atol=0)
    assert not any(torch.equal(half[name], tensor) for name, tensor in weights(tmp_path / "whole").items())
    assert losses(tmp_path / "halves") == losses(tmp_path / "whole")


@pytest.mark.slow
def test_a_killed_run_goes_on_from_its_checkpoint(smoke, tmp_path):
    out, checkpoint = tmp_path / "killed", tmp_path / "killed" / "checkpoint" / "state.safetensors"
    with start(*command(smoke, "sft", out, 100_000, "--save-every", 0.1)) as process:
        try:
            while steps_taken(checkpoint) < 3:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            assert "Another Grice" in failure(*command(smoke, "sft", out, 100_000, "--resume"))
        finally:
            process.kill()
    steps = steps_taken(checkpoint) + 3
    records(*command(smoke, "sft", out, steps, "--resume"))
    records(*command(smoke, "sft", tmp_path / "whole", steps))
    torch.testing.assert_close(weights(out), weights(tmp_path / "whole"), rtol=0, atol=0)
    assert losses(out) == losses(tmp_path / "whole")


def test_a_run_stopped_while_measuring_is_finished_without_training(smoke, tmp_path):
    (first,) = records(*command(smoke, "sft", tmp_path, 3))
    for name in ("metrics.json", "adapter_model.safetensors"):
        (tmp_path / name).unlink()
    assert records(*command(smoke, "sft", tmp_path, 3, "--resume")) == [first]


def in_two_processes(*words):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--config_file", RECIPES / "accelerate" / "ddp.yaml"]
    launch += ["--main_process_port", port, "-m", "tui", *words, "--json"]
    result = subprocess.run(list(map(str, launch)), capture_output=True, text=True, timeout=200)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["processes"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["sft", "dpo"])
def test_two_processes_learn_what_one_does(smoke, tmp_path, stage):
    in_two_processes(*command(smoke, stage, tmp_path / "two", 6))
    records(*command(smoke, stage, tmp_path / "one", 6))
    assert losses(tmp_path / "two") == pytest.approx(losses(tmp_path / "one"), rel=1e-3)
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), rtol=0, atol=1e-4)


@pytest.mark.slow
def test_two_processes_share_the_rollouts(smoke, tmp_path):
    in_two_processes(*command(smoke, "rlhf", tmp_path, 2, "--batch", 4, "--samples", 3))
    steps = map(json.loads, (tmp_path / "history.jsonl").read_text().splitlines())
    assert [len(step["replies"]) for step in steps] == [12, 12]
