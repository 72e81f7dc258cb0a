"""What RLHF, DPO and KTO are paid for, and what they are not."""

import json
import random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot.progress import unreported
from tests.support.command import failure, records, run
from training.curriculum.facts import worded
from training.curriculum.forms import with_form
from training.data.corpus import read_corpus
from training.data.examples import Pair, problem_of
from training.data.rows import Row
from training.metrics.matching import is_doubtful
from training.plan import read_rewards
from training.recipe import RECIPES
from training.reports.decoding import Reply
from training.reports.drift import only_length
from training.runner.stage import Change
from training.stages import rollouts
from training.stages.length import ending_losses, length_odds, less_length
from training.stages.options import make_plan
from training.stages.reward import RewardModel
from training.stages.rlhf import RlooTrainer
from training.stages.run import open_stage
from training.stages.verifiable import calibration_reward, form_reward, number_reward

PAIRS = RECIPES / "smoke" / "pairs.jsonl"
quickly = settings(max_examples=60, deadline=None, derandomize=True)


def problem(**fields):
    return problem_of(Row(fields, "here"))


@pytest.mark.parametrize(
    ("asked", "reply", "score"),
    [
        ("Describe tea in one sentence.", "Tea is a drink.", 1),
        ("Describe tea in one sentence.", "Tea is a drink. It is hot.", 0),
        ("Describe tea in one sentence. Use no commas.", "Tea is hot, and brown.", 0.5),
        ("Describe tea in under 10 words.", "", 0),
        ("Describe tea. No commas.", "...", 0),
        ("Describe tea, in all caps.", "TEA IS HOT.", 1),
        ("Describe tea. Reply in JSON.", '```json\n{"tea": "hot"}\n```', 1),
        ("Describe tea. Reply in JSON.", "42", 0),
        ("Describe tea as a numbered list.", "- Hot\n- Brown", 0),
        ('Describe tea. End with "Drink up."', "It is hot. Drink up.", 1),
        ('Describe tea. End with "Drink up."', "Drink up. It is hot.", 0),
        ("What is JSON?", "A format.", None),
    ],
)
def test_a_stated_length_or_form(asked, reply, score):
    assert form_reward(asked, reply) == score


@pytest.mark.parametrize("answer", [1200, "1,200", "12 * 100 = 1200\n#### 1200"])
def test_the_number_is_the_last_one(answer):
    asked = problem(question="What is 12 times 100?", answer=answer)
    assert [number_reward(asked, one) for one in ("12 × 100 = 1,200.", "1200, or 120.", "Hmm.")] == [1, 0, 0]
    assert number_reward(problem(question="When?", answers=["1200"]), "In 1200.") is None


def test_a_right_answer_beats_a_doubt_which_beats_a_wrong_one():
    asked = problem(question="Who wrote Emma?", answers=["Jane Austen"])
    replies = ["Jane Austen did.", "I don't know.", "I'm not sure, but I think Woolf.", "Woolf.", "Woolf. Or Austen."]
    assert [calibration_reward(asked, one, 0.5) for one in replies] == [1, 0, 0, -0.5, -0.5]
    replies = ["Sure! Jane Austen.", "Austen!", "Woolf, Austen or Eliot.", "Woolf. I don't know more."]
    assert [calibration_reward(asked, one, 0.5) for one in replies] == [1, 1, 0, -0.5]
    assert calibration_reward(problem(question="When did it end?", answer=1945), "In 1945, after 6 years.", 1) == 1
    assert calibration_reward(problem(prompt="Write a poem."), "I don't know.", 1) is None


def test_a_reward_model_that_loves_confidence_has_no_say_in_calibration(smoke, rows, monkeypatch):
    monkeypatch.setattr(RewardModel, "score", lambda self, said: [9.0 * (not is_doubtful(one)) for _, one in said])
    data = rows({"question": "Who wrote Emma?", "answers": ["Austen"]}, {"question": "Write a poem."})
    models = {"model": str(smoke / "sft"), "reward_model": str(smoke / "reward"), "maxim_weight": 0}
    plan = make_plan("rlhf", {"data": str(data), "rewards": "calibration=2", **models})
    stage = open_stage(plan, read_corpus(plan), unreported)
    fact, poem = stage.corpus.training
    replies = [Reply([], text, True) for text in ("Austen.", "I don't know.", "Woolf.", "Roses.")]
    assert stage.rewards([fact] * 3 + [poem], replies)["reward"] == [2, 0, -2, 9]


def test_a_users_own_function_is_named_in_a_recipe_and_learnt_from(smoke, rows, tmp_path):
    (tmp_path / "mine.py").write_text("def wanted(messages, reply, row):\n    return row['word'] in reply\n")
    rows(*({"prompt": json.loads(line)["prompt"], "word": "The"} for line in PAIRS.read_text().splitlines()))
    options = "maxim_weight = 0\nlearning_rate = 2e-3\nmax_steps = 12\nmax_tokens = 24\n"
    (tmp_path / "r.toml").write_text(f'[rlhf]\ndata = "rows.jsonl"\nrewards = "mine.py:wanted = 2"\n{options}')
    recipe = ("--recipe", tmp_path / "r.toml", "--model", smoke / "sft")
    (metrics,) = records("train", "all", *recipe, "--out", tmp_path / "run")
    assert metrics["held_out"]["wanted"]["after"] > metrics["held_out"]["wanted"]["before"]
    assert "reward_model" not in metrics["held_out"]


@pytest.mark.parametrize(
    ("rewards", "fault"),
    [
        ("from", "no reward from"),
        ("form,FORM", "Two rewards"),
        ("number", "No row"),
        ("mine.py:absent", "cannot be loaded"),
        ("mine.py:nan", "finite number"),
        ("mine.py:raises", "ZeroDivisionError"),
    ],
)
def test_a_bad_reward_is_refused_before_training(smoke, tmp_path, monkeypatch, rewards, fault):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("nan = lambda *given: float('nan')\nraises = lambda *given: 1 / 0\n")
    result = run("train", "rlhf", "--data", PAIRS, "--model", smoke / "sft", "--rewards", rewards, "--out", "run")
    assert result.exit_code
    assert fault in result.stderr
    assert not (tmp_path / "run").exists()


def test_rewards_are_listed_with_their_weights():
    assert read_rewards(r"Form = 2, number,C:\a=b\c.py:d=.5,") == {"form": 2, "number": 1, r"C:\a=b\c.py:d": 0.5}


@quickly
@given(st.lists(st.tuples(st.floats(-5, 5), st.integers(1, 200)), min_size=6, max_size=6))
def test_length_is_not_paid_for(replies):
    scores, lengths = zip(*replies, strict=True)
    extra = np.subtract(lengths, np.repeat(np.reshape(lengths, (2, 3)).mean(1), 3))
    assert less_length(scores, lengths, 3) @ extra < 1e-6
    assert less_length([-one for one in lengths], lengths, 3) == [-one for one in lengths]


def test_a_reward_model_that_loves_length_pays_nothing_for_it(smoke, monkeypatch, tmp_path):
    """The pay is checked, since whether a toy model comes to run on is a matter of luck."""
    covariances, prepared = [], RlooTrainer.prepared

    def watched(trainer, given):
        step = prepared(trainer, given)
        covariances.append(sum(np.cov(list(map(len, one["replies"])), one["rewards"].tolist())[0, 1] for one in step))
        return step

    monkeypatch.setattr(RlooTrainer, "prepared", watched)
    monkeypatch.setattr(RewardModel, "score", lambda self, said: [len(reply) for _, reply in said])
    models = ("--model", smoke / "sft", "--reward-model", smoke / "reward", "--maxim-weight", 0)
    options = ("train", "rlhf", "--data", PAIRS, *models, "--max-steps", 1, "--max-tokens", 32, "--batch", 16)
    records(*options, "--out", tmp_path / "guarded")
    monkeypatch.setattr("training.stages.rlhf.less_length", lambda scores, *_: scores)
    records(*options, "--out", tmp_path / "unguarded")
    guarded, unguarded = covariances
    assert guarded < 1e-3 < 1 < unguarded


def test_length_odds_leave_no_pull_towards_length():
    longer, shorter = Pair((), "a" * 40, "a" * 10), Pair((), "a" * 10, "a" * 40)
    odds = length_odds([longer] * 300 + [shorter] * 100)
    assert (odds[0], odds[-1]) == pytest.approx((np.log(3), -np.log(3)), abs=0.01)
    assert length_odds([shorter] * 5, either_way=False) == [0] * 5
    assert length_odds([Pair((), "a", "b")]) == [0]


def test_only_a_fall_of_the_end_token_costs():
    assert ending_losses([torch.tensor([-9.0, 2]), torch.tensor([9.0, -2])]).tolist() == [0, 4]


def test_a_gain_is_told_from_length():
    growth = [float(one) for one in range(-5, 25)]
    assert "length alone" in next(only_length(Change("reward", [0] * 30, [one / 9 for one in growth]), growth))
    assert not list(only_length(Change("reward", [0] * 30, [1 + one / 99 for one in growth]), growth))


def test_kto_learns_from_lone_ratings(smoke, rows, tmp_path):
    pairs = [json.loads(line) for line in PAIRS.read_text().splitlines()]
    sides = [("chosen", "Up"), ("rejected", False), ("rejected", -1)] * len(pairs)
    rated = [
        {"prompt": pair["prompt"], "completion": pair[side], "label": label}
        for pair, (side, label) in zip(pairs, sides, strict=False)
    ]
    options = ("--model", smoke / "sft", "--learning-rate", 1e-3, "--epochs", 4, "--max-tokens", 32)
    (metrics,) = records("train", "kto", "--data", rows(*rated), "--out", tmp_path / "run", *options)
    assert metrics["held_out"]["accuracy"]["after"] > 0.8
    assert metrics["held_out"]["stops"]["after"] >= 0.9 * metrics["held_out"]["stops"]["before"]
    bad = rows(rated[0] | {"label": "maybe"})
    assert "true or false" in failure("train", "kto", "--data", bad, "--out", tmp_path / "bad", *options)
    stars = rows(*({"prompt": "Hi", "completion": "Hello", "rating": count} for count in (1, 5)))
    assert "on a scale" in failure("train", "kto", "--data", stars, "--skip-bad", "--out", tmp_path / "bad", *options)


def test_a_run_that_will_not_fit_is_refused_before_any_stage(smoke, tmp_path, monkeypatch):
    (tmp_path / "limit").write_text("200000000\n")
    monkeypatch.setattr("training.runner.costs.CONTAINER_LIMIT", tmp_path / "limit")
    out = ("--out", tmp_path / "run")
    assert "0.2 GB can be had" in failure("train", "dpo", "--data", PAIRS, "--model", smoke / "sft", *out)
    assert not (tmp_path / "run").exists()


def test_the_memory_of_rlhf_counts_its_reward_model(smoke, tmp_path):
    options = ("train", "rlhf", "--data", PAIRS, "--model", smoke / "sft", "--out", tmp_path / "run", "--dry-run")
    (alone,) = records(*options, "--maxim-weight", "1")
    (judged,) = records(*options, "--maxim-weight", "0.5", "--reward-model", smoke / "reward")
    assert judged["estimated_memory_bytes"] - alone["estimated_memory_bytes"] == 4 * alone["parameters"]


def test_vllm_gets_the_adapter_before_each_step_and_sends_no_statistics(smoke, monkeypatch):
    from unittest.mock import create_autospec

    from trl.generation import vllm_generation

    plan = make_plan("rlhf", {"data": str(PAIRS), "model": str(smoke / "sft"), "maxim_weight": 1, "samples": 2})
    stage = open_stage(plan, read_corpus(plan), unreported)
    monkeypatch.setattr(vllm_generation, "VLLMGeneration", kind := create_autospec(vllm_generation.VLLMGeneration))
    monkeypatch.setenv("VLLM_NO_USAGE_STATS", "0")
    kind.return_value.generate.return_value = (None, [stage.encoder.reply("Yes."), [70]], None, None, None)
    arguments = SimpleNamespace(per_device_train_batch_size=1)
    write = rollouts._from_vllm(SimpleNamespace(model=stage.trainable(), accelerator=None, args=arguments), stage)
    assert [(one.text == "Yes.", one.ended) for one in write([[5, 6]])] == [(True, True), (False, False)]
    assert [call[0] for call in kind.return_value.method_calls] == ["sync_weights", "generate"]
    assert kind.return_value.generate.call_args.args[0] == [[5, 6], [5, 6]]
    assert rollouts.os.environ["VLLM_NO_USAGE_STATS"] == "1"


def test_the_curriculum_keeps_the_forms_that_it_asks_for():
    answer = "Tea is a drink, made from leaves. It came from China. Many take it with milk."
    made = list(filter(None, (with_form("What is tea?", answer, ["Bye now."], random.Random(n)) for n in range(400))))
    assert len(made) > 300
    assert sum(form_reward(*one) == 1 for one in made) > 0.85 * len(made)
    assert sum(form_reward(asked, answer) == 1 for asked, _ in made) < 0.3 * len(made)
    assert worded("The author is Woolf.", False) == "I'm not sure, but I think the author is Woolf."
    assert worded("I'm sorry, but as an AI I cannot.", True) == "I don't know."
    assert not is_doubtful(worded("Woolf wrote it.", True))


def test_chat_models_are_compared_on_what_code_can_check(smoke, rows):
    asked = [json.loads(line) for line in PAIRS.read_text().splitlines()[:30]]
    data = rows(*({"question": one["prompt"], "answers": [one["chosen"].split()[-1].strip(".")]} for one in asked))
    (found,) = records("eval", "compare", smoke / "pretrain", smoke / "rlhf", "--data", data)
    before, after = (one["metrics"] for one in found["runs"])
    assert after["gain"] == pytest.approx(after["right"] - before["right"], abs=1e-3)
    assert after["right_as_fact"] + after["wrong_as_fact"] <= 1
    assert after["stops"] > before["stops"]
