"""Rewards that code can check. Each gives None for a prompt that has nothing of its kind to check."""

import copy
import math
import numbers
import pkgutil
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from chatbot.backends.prompt import as_dicts
from chatbot.errors import GriceError
from pragmatics.constraints.forms import keeps_form, stated_forms
from pragmatics.constraints.lengths import stated_lengths
from pragmatics.text.sentences import count_words, segment
from training.data.examples import Problem
from training.metrics.matching import NUMBER, ends_with_number, gives_answer, is_doubtful
from training.plan import Plan, read_rewards

Check = Callable[[Problem, str], float | None]


@dataclass(frozen=True)
class Verifiable:
    name: str
    weight: float
    check: Check


def form_reward(asked: str, reply: str) -> float | None:
    """The share that it keeps of the lengths and forms that were stated. A reply without a word keeps none."""
    forms = stated_forms([part.text for part in segment(asked)])
    kept = [keeps_form(name, form, reply) for name, form in forms.items()]
    for length in stated_lengths(asked):
        kept.append((count := length.count(reply)) is not None and length.least <= count <= length.most)
    return sum(kept) / len(kept) * bool(count_words(reply)) if kept else None


def _is_sum(problem: Problem) -> bool:
    """A year, or another number to be recalled, comes in a list of accepted answers."""
    return not problem.listed and any(map(NUMBER.fullmatch, problem.answers))


def is_right(problem: Problem, reply: str) -> bool:
    """A fact must be in the first sentence, or listing guesses would pay."""
    if _is_sum(problem):
        return ends_with_number(reply, problem.answers[0])
    first = next((part.text for part in segment(reply)), "")
    return gives_answer(first, problem.answers, problem.prompt[-1].content)


def number_reward(problem: Problem, reply: str) -> float | None:
    return float(is_right(problem, reply)) if _is_sum(problem) else None


def calibration_reward(problem: Problem, reply: str, wrong_cost: float) -> float | None:
    """Stating an answer pays if its chance of being right is over cost / (1 + cost)."""
    if not problem.answers:
        return None
    return 0 if is_doubtful(reply) else 1 if is_right(problem, reply) else -wrong_cost


def open_rewards(plan: Plan) -> list[Verifiable]:
    checks: dict[str, Check] = {
        "form": lambda problem, reply: form_reward(problem.prompt[-1].content, reply),
        "number": number_reward,
        "calibration": partial(calibration_reward, wrong_cost=plan.wrong_cost),
    }
    return [
        Verifiable(name.rpartition(":")[2], weight, checks.get(name) or _users_own(name))
        for name, weight in read_rewards(plan.rewards).items()
    ]


def _users_own(name: str) -> Check:
    place, _, called = name.rpartition(":")
    try:
        is_file = place.endswith(".py")
        function = runpy.run_path(str(Path(place).expanduser()))[called] if is_file else pkgutil.resolve_name(name)
    except Exception as error:
        raise GriceError(f"The reward {name} cannot be loaded: {error!r}. Correct it.") from error

    def check(problem: Problem, reply: str) -> float | None:
        try:
            score = function(as_dicts(problem.prompt), reply, copy.deepcopy(dict(problem.fields)))
        except Exception as error:
            raise GriceError(f"The reward {name} failed: {error!r}. It is given messages, reply and row.") from error
        if score is not None and not (isinstance(score, numbers.Real) and math.isfinite(score)):
            raise GriceError(f"The reward {name} gave {score!r:.40}. It must give a finite number, or None.")
        return None if score is None else float(score)

    return check
