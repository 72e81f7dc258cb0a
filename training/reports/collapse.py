"""Tell from the replies of an RLHF run when it has found a way to please the reward without answering."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import mean

from training.reports.drift import phrases
from training.runner.stage import Log

# The latest steps are compared with as many first ones. Fewer replies than this would differ by chance.
FEWEST_STEPS, FEWEST_REPLIES = 3, 48
# These are wide margins, not fitted ones: sound runs stay well inside them.
RARE, STOCK = 0.3, 0.85  # of the replies that hold a phrase, at first and now
FALL = {"diversity": 0.5, "length": 0.2}  # the share of each that must be left
MOST_KL = 1.5  # nats a token


def find_collapse(history: Sequence[Log]) -> str | None:
    window = max(FEWEST_STEPS, math.ceil(FEWEST_REPLIES / len(history[0]["replies"]))) if history else FEWEST_STEPS
    if len(history) < 2 * window:
        return None
    first, latest = history[:window], history[-window:]
    before, now = _shares(first), _shares(latest)
    if stock := [phrase for phrase, share in now.items() if share >= STOCK and before.get(phrase, 0) <= RARE]:
        phrase = max(stock, key=lambda phrase: (len(phrase), now[phrase], phrase))
        return f"{now[phrase]:.0%} of the replies now say “{' '.join(phrase)}”, against {before.get(phrase, 0):.0%}"
    for name, left in FALL.items():
        was, has_become = (mean(step[name] for step in steps) for steps in (first, latest))
        if has_become < left * was:
            return f"the replies' {name} has fallen from {was:.2f} to {has_become:.2f}"
    if (kl := mean(step["kl"] for step in latest)) > MOST_KL:
        return f"the model is {kl:.1f} nats a token from where it began"
    return None


def _shares(steps: Sequence[Log]) -> dict[tuple[str, ...], float]:
    """For each phrase of up to three words, the share of the replies that hold it."""
    replies = [reply for step in steps for reply in step["replies"]]
    counts = Counter(one for reply in replies for one in {one for size in (1, 2, 3) for one in phrases(reply, size)})
    return {phrase: count / len(replies) for phrase, count in counts.items()}
