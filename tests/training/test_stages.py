"""The stages, run for real on toy models."""

import json
import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from chatbot import open_backend
from chatbot.backends.engines import Engines
from chatbot.backends.seq2seq import Search
from chatbot.progress import unreported
from pragmatics import Role, Utterance
from tests.support.command import failure, finish, records, run, start
from tests.support.models import make_seq2seq
from training.data.corpus import read_corpus
from training.recipe import RECIPES
from training.reports.collapse import find_collapse
from training.reports.decoding import Reply
from training.stages.options import make_plan
from training.stages.reward import Reward, RewardModel, score_tokens
from training.stages.run import open_stage

STAGES = ("pretrain", "sft", "reward", "rlhf", "dpo")
PAIRS = RECIPES / "smoke" / "pairs.jsonl"


def metrics_of(folder):
    return json.loads((folder / "metrics.json").read_text())


def reply_of(model, prompt, *options):
    (said,) = records("ask", prompt, "--model", model, "--temperature", 0, "--max-tokens", 24, *options)
    return said["reply"], said["finish_reason"]


def test_each_stage_of_the_smoke_recipe_learns(smoke):
    pretrain, sft, reward, rlhf, dpo = (metrics_of(smoke / stage)["held_out"] for stage in STAGES)
    assert pretrain["loss"]["after"] < pretrain["loss"]["before"] / 2
    assert sft["loss"]["after"] < sft["loss"]["before"] / 2
    assert sft["stops"]["before"] < 0.5 < sft["stops"]["after"]
    assert reward["accuracy"]["after"] > max(0.9, *reward["accuracy"]["baselines"].values())
    assert json.loads((smoke / "reward" / "history.jsonl").read_text().splitlines()[-1])["loss"] < 0.3
    assert rlhf["reward"]["change_interval"][0] > 0
    assert dpo["accuracy"]["after"] > 0.8


def test_a_run_has_its_logs_and_card_and_no_pickle(smoke):
    folder = smoke / "rlhf"
    board = EventAccumulator(str(folder / "tensorboard")).Reload()
    for name in ("reward", "kl", "length", "diversity"):
        assert len(board.Scalars(f"train/{name}")) == metrics_of(folder)["steps"]
    assert (folder / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert "| reward |" in (folder / "README.md").read_text("utf-8")
    assert not [file for file in smoke.rglob("*") if file.suffix in (".bin", ".pt", ".pth", ".pkl")]


def test_finished_stages_are_skipped_and_never_overwritten(smoke):
    def stamps():
        return {file: file.stat().st_mtime_ns for file in smoke.rglob("*.safetensors")}

    before = stamps()
    assert [one["stage"] for one in records("train", "all", "--recipe", "smoke", "--out", smoke)] == list(STAGES)
    assert "(seed)" in failure("train", "all", "--recipe", "smoke", "--out", smoke, "--set", "sft.seed=1")
    assert "--resume" in failure("train", "dpo", "--data", PAIRS, "--out", smoke / "dpo")
    assert stamps() == before


def test_the_result_chats_on_llamacpp(smoke, settings):
    with closing(open_backend(replace(settings, adapter=str(smoke)))) as backend:
        assert (backend.engine, backend.name) == ("llama.cpp", f"{smoke / 'sft'} + rlhf")
    text, reason = reply_of(smoke, "Where does the otter live?", "--weights", "full")
    assert (text.split()[0], reason) == ("The", "stop")
    assert (text, reason) == reply_of(smoke / "rlhf", "Where does the otter live?", "--backend", "transformers")
    assert "reward model" in failure("ask", "hello", "--model", smoke / "reward")


def test_it_stops_after_its_answer_though_pad_is_the_end_token(smoke, rows, tmp_path):
    saved = json.loads((smoke / "pretrain" / "tokenizer_config.json").read_text())
    assert saved["pad_token"] == saved["eos_token"]
    data = rows(
        {"prompt": "Ready?", "response": "Yes."}, {"prompt": "And now?", "response": "Not for a long while yet."}
    )
    options = ("--model", smoke / "pretrain", "--max-steps", 100, "--learning-rate", 5e-3, "--max-tokens", 16)
    records("train", "sft", "--data", data, "--out", tmp_path / "run", *options)
    for backend in ("llama.cpp", "transformers"):
        assert reply_of(tmp_path / "run", "Ready?", "--backend", backend) == ("Yes.", "stop")


def test_a_stage_carries_on_the_adapter_before_it(smoke, tmp_path):
    options = ("--data", PAIRS, "--model", smoke / "rlhf", "--max-steps", 1, "--learning-rate", 1e-8)
    (metrics,) = records("train", "dpo", *options, "--max-tokens", 16, "--out", tmp_path / "dpo")
    assert metrics["base_model"] == str(smoke / "sft")
    assert abs(metrics["held_out"]["kl"]["after"]) < 0.01
    (metrics,) = records("train", "reward", *options, "--out", tmp_path / "reward")
    assert metrics["held_out"]["accuracy"]["after"] == metrics["held_out"]["accuracy"]["before"]


@pytest.mark.slow
def test_a_reward_model_gives_the_same_score_in_a_new_process(rows, tmp_path, monkeypatch):
    pair = {"prompt": "Name a fruit", "chosen": "Pear", "rejected": "A long leek"}
    scores, save = [], Reward.save

    def score_and_save(stage, model, state, out):
        for tokens in stage.training[0].record.values():  # each alone, since padding changes bfloat16's rounding
            scores.extend(score_tokens(model.eval(), [tokens], stage.report))
        save(stage, model, state, out)

    monkeypatch.setattr(Reward, "save", score_and_save)
    model = ("--model", "sentence-transformers/all-MiniLM-L6-v2")
    records("train", "reward", "--data", rows(pair), "--out", tmp_path / "run", "--max-steps", 8, *model)
    options = ("--data", rows(pair), "--model", tmp_path / "run", "--examples", tmp_path / "scores.jsonl")
    assert finish(start("eval", "reward", *options))[0] == 0
    again = json.loads((tmp_path / "scores.jsonl").read_text())
    assert [again["chosen"], again["rejected"]] == pytest.approx(scores, abs=1e-5)
    assert scores[0] > scores[1]


def test_a_reward_for_one_stock_phrase_collapses_the_run(smoke, tmp_path, monkeypatch):
    monkeypatch.setattr(RewardModel, "score", lambda self, answers: [5.0 * ("fish" in one) for _, one in answers])
    models = ("--model", smoke / "sft", "--reward-model", smoke / "reward", "--maxim-weight", 0)
    options = ("--max-steps", 60, "--learning-rate", 5e-3, "--max-tokens", 16, "--out", tmp_path / "run")
    result = run("train", "rlhf", "--data", PAIRS, *models, *options)
    assert result.exit_code == 1
    assert "collapsed" in result.stderr
    assert metrics_of(tmp_path / "run")["steps"] < 60
    assert metrics_of(tmp_path / "run")["stopped"] in result.stderr


@pytest.mark.parametrize(
    ("change", "sign"),
    [
        ({}, None),
        ({"replies": ["Great question! A pear.", "Great question! A leek."]}, "great question"),
        ({"diversity": 0.3}, "diversity"),
        ({"length": 2}, "length"),
        ({"kl": 3}, "nats"),
    ],
)
def test_the_signs_of_collapse(change, sign):
    sound = {"replies": ["A pear.", "A leek."], "diversity": 0.9, "length": 30, "kl": 0.1}
    assert find_collapse([sound] * 3 + [sound | change] * 3) is None  # so few replies prove nothing
    found = find_collapse([sound] * 24 + [sound | change] * 24)
    assert sign in found if sign else found is None


def test_the_maxims_are_mixed_in_by_their_weight(smoke):
    given = {"data": str(PAIRS), "model": str(smoke / "sft"), "reward_model": str(smoke / "reward")}
    plan = make_plan("rlhf", given | {"maxim_weight": 0.5})
    stage = open_stage(plan, read_corpus(plan), lambda progress: None)
    asked = replace(stage.corpus.training[0], messages=(Utterance(Role.USER, "What is 6 times 7?"),))
    replies = [Reply([], "6 × 7 = 42.", True), Reply([], "6 × 7 = 48.", True), Reply([], "6 × 7 = 42.", False)]
    found = stage.rewards([asked] * 3, replies)
    assert found["maxims"][0] > found["maxims"][1]
    assert found["reward"][0] == pytest.approx(found["reward_model"][0] / 2 + 2 * found["maxims"][0] - 1)
    assert found["reward"][2] == pytest.approx(found["reward"][0] - 0.5, abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "row", "command"),
    [
        ("Bart", {"document": "the cat sat on the mat", "summary": "the cat sat"}, ["summarize"]),
        ("Marian", {"en": "the cat sat on the mat", "de": "the cat sat"}, ["translate", "--from", "en", "--to", "de"]),
    ],
)
def test_bart_and_marian_learn_and_are_then_used(tmp_path, settings, rows, kind, row, command):
    model = make_seq2seq(tmp_path / "model", kind)
    options = ("--model", model, "--epochs", 80, "--learning-rate", 3e-3, "--max-tokens", 24)
    (metrics,) = records("train", "sft", "--data", rows(row), "--out", tmp_path / "run", "--full", *options)
    assert metrics["samples"][0]["after"] == "the cat sat"
    (used,) = records(*command, "--adapter", tmp_path / "run", stdin="the cat sat on the mat")
    with Engines(settings) as engines:  # the translator itself would rightly doubt this, and try others
        written = engines.seq2seq(used["model"]).generate(["the cat sat on the mat"], Search(1), "", unreported)
    assert written == [["the cat sat"]]
    assert used["model"] == str(tmp_path / "run")
    (metrics,) = records("train", "sft", "--data", rows(row), "--out", tmp_path / "lora", *options, "--epochs", 10)
    assert metrics["held_out"]["loss"]["after"] < metrics["held_out"]["loss"]["before"]
    assert "only from summaries" in failure("train", "dpo", "--data", PAIRS, "--out", tmp_path / "no", "--model", model)


def test_a_stage_is_not_skipped_once_the_one_before_it_has_changed(smoke, tmp_path):
    shutil.copytree(smoke, out := tmp_path / "run")
    shutil.rmtree(out / "pretrain")
    changed = ("--set", "pretrain.seed=5", "--set", "pretrain.max_steps=2")
    assert "other data or options (model)" in run("train", "all", "--recipe", "smoke", "--out", out, *changed).stderr
    assert not (out / "metrics.json").exists()
