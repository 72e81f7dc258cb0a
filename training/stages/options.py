"""The options that flags and recipes share, and the plan that they make."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Interval

from chatbot.errors import GriceError
from chatbot.settings import Name
from training.baselines.catalog import REWRITERS
from training.plan import Plan, read_rewards

STAGES = ("pretrain", "sft", "reward", "rlhf", "dpo", "kto")
TWO_LENGTHS = "A run's length is given both in epochs and in steps. Keep one."


DEFAULTS: Mapping[str, Mapping[str, Any]] = {
    "pretrain": {"model": "", "full": True, "batch": 16, "max_length": 128, "held_out_size": 2000},
    "reward": {"held_out_size": 1000},
    "rlhf": {"batch": 4, "beta": 0.05, "max_tokens": 128, "held_out_size": 64},
    "dpo": {"max_tokens": 128},
    "kto": {"max_tokens": 128},
    "classifier": {"batch": 64, "max_length": 8192, "held_out_size": 10**6},
}
FROM_NOTHING = {"model": "", "full": True, "batch": 32}  # for a classic network


@dataclass(frozen=True)
class Option:
    kind: Any  # a type for `read_value`
    about: str
    stages: tuple[str, ...] = STAGES


def _whole(least: int, most: int) -> Any:
    return Annotated[int, Interval(ge=least, le=most)]


def _number(least: float, most: float) -> Any:
    return Annotated[float, Interval(ge=least, le=most)]


OPTIONS = {
    "data": Option(Name, "A file, a folder, or a data set on the Hub."),
    "model": Option(Name, "The model to start from: a Hub name, a folder or an earlier run."),
    "reward_model": Option(Name, "A run of grice train reward, or a reward model on the Hub.", ("rlhf",)),
    "held_out": Option(Name, "Measure on this file, instead of the data's validation split."),
    "held_out_size": Option(_whole(1, 10**6), "The most examples to measure on."),
    "skip_bad": Option(bool, "Leave out bad rows, instead of stopping at them."),
    "epochs": Option(
        _number(0.001, 1000), "Passes over the data, in which the rate falls to zero. By default it follows the stage."
    ),
    "max_steps": Option(_whole(1, 10**7), "Take this many steps instead, at a level rate, so that a run can go on."),
    "decay": Option(bool, "Let the rate fall to zero over --max-steps."),
    "batch": Option(_whole(1, 4096), "Examples in a step, over all processes."),
    "learning_rate": Option(_number(1e-8, 1), "By default it follows the stage and the model."),
    "max_length": Option(_whole(16, 2**17), "The most tokens in an example."),
    "full": Option(bool, "Train every weight, or only a LoRA adapter.", ("pretrain", "sft")),
    "rank": Option(_whole(1, 1024), "Of a new LoRA adapter."),
    "seed": Option(_whole(0, 2**31), "For the first weights, the order of the data, and sampling."),
    "save_every": Option(_number(0, 86_400), "Seconds between checkpoints."),
    "layers": Option(_whole(1, 128), "Of a new model.", ("pretrain",)),
    "width": Option(_whole(32, 16_384), "Of a new model: a multiple of 32.", ("pretrain", "sft")),
    "vocabulary": Option(_whole(300, 2**18), "The most tokens that a new model knows.", ("pretrain", "sft")),
    "arch": Option(Literal[*REWRITERS], f"Train a classic network from nothing: {', '.join(REWRITERS)}.", ("sft",)),
    "vectors": Option(Name, "Word vectors for that network to start from.", ("sft",)),
    "beta": Option(_number(0.0001, 10), "How hard it is held to the model it starts from.", ("rlhf", "dpo", "kto")),
    "samples": Option(_whole(2, 64), "Replies to each prompt.", ("rlhf",)),
    "max_tokens": Option(_whole(1, 8192), "The longest reply that is written.", ("sft", "rlhf", "dpo", "kto")),
    "maxim_weight": Option(_number(0, 1), "The maxims' share of the reward.", ("rlhf",)),
    "rewards": Option(
        Name, "Verifiable rewards, with commas: form, number, calibration or FILE.py:FUNCTION, each =WEIGHT.", ("rlhf",)
    ),
    "wrong_cost": Option(_number(0.001, 1000), "In calibration, of a wrong answer. A right one earns 1.", ("rlhf",)),
    "source": Option(Name, "The language that translations are from.", ("sft",)),
    "target": Option(Name, "The language that they are into.", ("sft",)),
}


def default_of(stage: str, name: str) -> Any:
    return DEFAULTS.get(stage, {}).get(name, getattr(Plan, name, None))


def make_plan(stage: str, given: Mapping[str, Any]) -> Plan:
    """From values that have been validated."""
    plan = Plan(stage, **{**(FROM_NOTHING if "arch" in given else {}), **DEFAULTS.get(stage, {}), **given})
    if plan.arch and plan.model:
        raise GriceError("--arch trains a network from nothing. Leave out either that or --model.")
    if stage == "sft" and not plan.arch and (unused := given.keys() & {"vectors", "width", "vocabulary"}):
        raise GriceError(f"In sft, --{min(unused)} is for a classic network. Choose one with --arch, or leave it out.")
    if "epochs" in given and "max_steps" in given:
        raise GriceError(TWO_LENGTHS)
    if stage == "rlhf" and not (read_rewards(plan.rewards) or plan.reward_model) and plan.maxim_weight < 1:
        raise GriceError("rlhf needs --reward-model, --rewards, or --maxim-weight 1 to train on the maxims alone.")
    if plan.width % 32:
        raise GriceError("The width must be a multiple of 32, the size of an attention head. Choose another.")
    if not plan.model and not plan.full:
        raise GriceError("A new model has nothing for an adapter to adapt. Leave out --lora, or give --model.")
    return plan
