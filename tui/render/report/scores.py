"""How a score is put into words and colours, the same in the terminal and on the page."""

from pragmatics import Maxims

# For colour only: they were fitted to nothing, and decide no finding.
POOR_BELOW, GOOD_FROM = 0.4, 0.7


def band(score: float | None) -> str:
    if score is None:
        return "untold"
    return "poor" if score < POOR_BELOW else "fair" if score < GOOD_FROM else "good"


def untold(maxim: str) -> str:
    return "unverified" if maxim == "quality" else "cannot tell"


def unexplained(maxims: Maxims) -> str:
    """What can be said of a reply that has no finding."""
    score, name = min(((one.score, name) for name, one in maxims.items() if one.score is not None), default=(1, ""))
    if score < GOOD_FROM:
        return f"{name.capitalize()} is weakest, at {score:.2f}, but no fault is sure enough to point at."
    return "No fault was found." + " Its claims are unverified." * (maxims.quality.score is None)


def figure(score: float | None, maxim: str = "") -> str:
    return untold(maxim) if score is None else f"{score:.2f}"


def percent(part: int, whole: int) -> str:
    """Never 0% of something, nor 100% of less than everything."""
    share = f"{part / whole:.0%}" if whole else "0%"
    return "<1%" if part and share == "0%" else ">99%" if part < whole and share == "100%" else share


def replies(number: int) -> str:
    return f"{number:,} {'reply' if number == 1 else 'replies'}"
