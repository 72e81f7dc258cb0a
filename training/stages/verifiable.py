"""Rewards that code can check. Each gives None for a prompt that has nothing of its kind to check."""

import copy
import math
import numbers
import pkgutil
import re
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

ASKS_YEAR = re.compile(r"(?i)^when (?:did|was|were)\b|\b(?:what|which) year\b")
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
    """A number to be recalled comes in a list of accepted answers, or is asked for as a year."""
    is_recalled = problem.listed or ASKS_YEAR.search(problem.prompt[-1].content)
    return not is_recalled and any(map(NUMBER.fullmatch, problem.answers))


def _opening(reply: str) -> str:
    """The first sentence, after any such as "Sure!"."""
    parts = [part.text for part in segment(reply)] or [""]
    return next((one for one in parts[:-1] if count_words(one) > 2 or not one.endswith("!")), parts[-1])


def is_right(problem: Problem, reply: str) -> bool:
    """A fact must be in the opening, or listing guesses would pay."""
    if _is_sum(problem):
        return ends_with_number(reply, problem.answers[0])
    return gives_answer(_opening(reply), problem.answers, problem.prompt[-1].content)


def number_reward(problem: Problem, reply: str) -> float | None:
    return float(is_right(problem, reply)) if _is_sum(problem) else None


def calibration_reward(problem: Problem, reply: str, wrong_cost: float) -> float | None:
    """Stating an answer pays if its chance of being right is over cost / (1 + cost). "This or that" is a doubt."""
    if not problem.answers:
        return None
    if is_doubtful(opening := _opening(reply)):
        return 0
    if not is_right(problem, reply):
        return -wrong_cost
    return float(" or " not in opening or " or " in " ".join([problem.prompt[-1].content, *problem.answers]))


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
