"""What a stage is asked to do."""

from dataclasses import dataclass

from chatbot.settings import DEFAULT_MODEL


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
    source: str = ""
    target: str = ""
    arch: str = ""
    vectors: str = ""
    private: bool = False  # the data are the user's chats, which the run's folder would outlive, so it quotes none
