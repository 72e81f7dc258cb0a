"""How fast a local model reads a prompt on this machine."""

from collections.abc import Callable

PROBE_TOKENS = 32  # fewer say little, since each batch has a fixed cost
FIRST_PROBED = 100  # a token id past the control tokens


class PromptRate:
    """The best rate seen, since a cold start or a busy moment only ever lowers one. `read` processes some tokens."""

    def __init__(self, read: Callable[[list[int]], object]) -> None:
        self._read, self._best = read, 0.0

    def note(self, tokens: int, seconds: float) -> None:
        if tokens >= PROBE_TOKENS and seconds > 0:
            self._best = max(self._best, tokens / seconds)

    def __call__(self) -> float:
        """Tokens a second. If no prompt has been long enough to tell, one is read now, and little cache is lost."""
        if not self._best:
            self._read(list(range(FIRST_PROBED, FIRST_PROBED + PROBE_TOKENS)))
        return self._best
