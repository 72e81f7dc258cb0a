"""What a stage is asked to do."""

import re
from dataclasses import dataclass

from chatbot.errors import GriceError
from chatbot.settings import DEFAULT_MODEL

VERIFIABLE = ("form", "number", "calibration")
REWARD = re.compile(r"(?P<name>.+?)(?:\s*=\s*(?P<weight>\d{1,6}(?:\.\d*)?|\.\d+))?")


@dataclass(frozen=True)
class Plan:
    """See `stages/options.py`. Zero `epochs`, or a `learning_rate` of zero, leaves that to the stage."""

    stage: str
    data: str
    model: str = DEFAULT_MODEL
    reward_model: str = ""
    held_out: str = ""
    held_out_size: int = 200
    skip_bad: bool = False
    epochs: float = 0
    max_steps: int = 0
    decay: bool = False
    batch: int = 8
    learning_rate: float = 0
    max_length: int = 1024
    full: bool = False
    rank: int = 16
    seed: int = 0
    save_every: float = 60
    layers: int = 4
    width: int = 128
    vocabulary: int = 4096
    beta: float = 0.1
    samples: int = 4
    max_tokens: int = 256
    maxim_weight: float = 0.25
    rewards: str = ""
    wrong_cost: float = 1
    source: str = ""
    target: str = ""
    arch: str = ""
    vectors: str = ""
    private: bool = False  # the data are the user's chats, which the run's folder would outlive, so it quotes none


def read_rewards(listed: str) -> dict[str, float]:
    """The weight of each in a list such as `form=2, calibration, mine.py:polite`."""
    weights: dict[str, float] = {}
    taken = {"reward", "reward_model", "maxims", "kl", "length", "stops", "diversity", "rouge1"}  # by other measures
    for found in filter(None, (REWARD.fullmatch(one.strip()) for one in listed.split(","))):
        name = found["name"].lower() if found["name"].lower() in VERIFIABLE else found["name"]
        place, _, called = name.rpartition(":")
        if name not in VERIFIABLE and not (place and called.isidentifier()):
            known = ", ".join(VERIFIABLE)
            raise GriceError(f"There is no reward {name}. Give {known} or FILE.py:FUNCTION, perhaps with =WEIGHT.")
        if called in taken:
            raise GriceError(f"Two rewards or measures would be called {called}. Remove or rename one.")
        taken.add(called)
        weights[name] = float(found["weight"] or 1)
    return weights
