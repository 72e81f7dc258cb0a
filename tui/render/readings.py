"""The pragmatics layer's results as words and meters. What it cannot tell is never shown as a pass."""

from collections.abc import Iterator

from textual.content import Content

from chatbot.messages import Basis, Grounds, Message, MoveName
from pragmatics import Maxim, Role, Turn
from tui.render.bars import bar
from tui.render.report.scores import POOR_BELOW
from tui.render.wording import one_line

MUTED = "$foreground 55%"
DOUBTFUL = 0.6  # a label less sure than this gets a question mark
# These choose a colour or a word, and decide no finding.
SOUND_FROM = 0.6  # a maxim's score
CURT_BELOW, POLITE_ABOVE = 0.3, 0.62
METER_CELLS = 4
BROKEN_BELOW = 0.5
AROUND, LONGEST_EXCERPT, LONGEST_REASON = 24, 160, 44  # characters


def labels(message: Message, turn: Turn | None) -> str:
    """The act and the intent. The user's corrections outrank the model's, and are ticked."""
    found = [(turn.act, turn.confidence), (turn.intent, turn.intent_confidence)] if turn else [(None, None)] * 2
    if message.role is not Role.USER:
        found = [(None, None)] * 2  # nothing follows from a reply's act, so it is left to the panel
    words = [
        f"{corrected} ✓" if corrected else f"{label}{'?' * ((confidence or 0) < DOUBTFUL)}"
        for corrected, (label, confidence) in zip((message.act, message.intent), found, strict=True)
        if corrected or label not in (None, "other")
    ]
    meant = turn and turn.role is Role.USER and turn.implicature  # that a reply grants a request is no news
    if turn and meant and meant.answer and turn.act == "answer" and (meant.confidence or 0) >= DOUBTFUL:
        words.append(f"implies {meant.answer}")
    return " · ".join(words) or (turn.note if turn else "")


def basis(grounds: Grounds) -> Content:
    """How a reply knows. A confidence is shown as a figure only if it is calibrated."""
    figure = f", {min(grounds.confidence or 0, 0.99):.0%}" if grounds.calibrated else ""
    match grounds.basis:
        case Basis.COMPUTED:
            return Content.styled("= computed", "$text-success")
        case Basis.SOURCE:
            return Content.styled(
                one_line(f"▤ {grounds.sources[0].name if grounds.sources else 'source'}"), "$text-success"
            )
        case Basis.MODEL if grounds.is_guess:
            return Content.styled(f"? a guess{figure}", "$text-warning")
        case Basis.MODEL:
            return Content.styled(f"◇ model's memory{figure}", "$text-secondary")
        case Basis.NONE:
            return Content.styled("∅ not known", "$text-warning")
    return Content()


def colour(maxim: Maxim) -> str:
    score = maxim.score or 0
    if score < POOR_BELOW:
        return "$text-error"
    return "$text-warning" if maxim.findings or score < SOUND_FROM else "$text-success"


def meter(maxim: Maxim) -> Content:
    return bar(max(maxim.score or 0, 1 / METER_CELLS), colour(maxim), METER_CELLS)  # one cell at least, for its colour


def sure_finding(turn: Turn | None) -> Content:
    """The weakest maxim's first finding, if the maxim is more likely broken than kept."""
    faulted = [one for _, one in turn.maxims.items() if one.findings] if turn and turn.maxims and not turn.note else []
    weakest = min(faulted, key=lambda one: one.score or 0, default=None)
    if weakest is None or (weakest.score or 0) >= BROKEN_BELOW:
        return Content()
    reason = one_line(weakest.findings[0].reason).removesuffix(".")
    return Content.styled(f"! {_head(reason, LONGEST_REASON)}{'…' * (len(reason) > LONGEST_REASON)}", "$text-warning")


def excerpt(text: str, start: int, end: int, style: str) -> Content:
    """The span highlighted, in a little of the text around it."""
    span = text[start:end]
    if len(span) > LONGEST_EXCERPT:
        span = f"{_head(span, LONGEST_EXCERPT // 2)} … {_tail(span, LONGEST_EXCERPT // 2)}"
    before, after = _tail(text[:start], AROUND), _head(text[end:], AROUND)
    return Content.assemble(
        ("…" * (start > AROUND) + one_line(before) + " " * before[-1:].isspace(), MUTED),
        (one_line(span), style),
        (" " * after[:1].isspace() + one_line(after) + "…" * (end + AROUND < len(text)), MUTED),
    )


def _head(text: str, size: int) -> str:
    """Whole words, where there is a space to cut at."""
    return text if len(text) <= size else text[:size].rsplit(" ", 1)[0]


def _tail(text: str, size: int) -> str:
    return text if len(text) <= size else text[-size:].split(" ", 1)[-1]


def maxim_details(turn: Turn) -> Iterator[Content]:
    for name, maxim in turn.maxims.items() if turn.maxims else []:
        figure = Content.styled(maxim.note, MUTED) if maxim.score is None else meter(maxim) + f" {maxim.score:.2f}"
        lines = [Content.assemble(f"{name.capitalize():<9}", figure)]
        for finding in maxim.findings:
            lines.append(Content.styled(one_line(finding.reason), colour(maxim)))
            lines.append(excerpt(turn.content, finding.start, finding.end, "underline on $warning 15%"))
        yield Content("\n").join(lines)


def move_details(message: Message) -> Iterator[Content]:
    for move in message.notes.moves if message.notes else ():
        style = "$text-warning" if move.name == MoveName.OFF else "$text-secondary"
        yield Content.assemble((f"» {one_line(move.name)}\n", style), one_line(move.why))


def verdicts(message: Message) -> Iterator[Content]:
    """What /verify found."""
    if message.notes is None:
        return
    for mark in message.notes.marks:
        claim = _head(one_line(message.said[mark.start : mark.end]), LONGEST_EXCERPT)
        yield Content.assemble(("? ", "bold $text-warning"), (claim, "$text-warning"), f"\n  {one_line(mark.reason)}")
    yield from (Content(one_line(move.why)) for move in message.notes.moves if move.name == MoveName.VERIFY)


def reading_details(turn: Turn) -> Iterator[tuple[str, list[str]]]:
    """Headings, each with its lines. Some have none."""
    if turn.act and turn.confidence is not None:
        indirect = [f"put as {_a(one.form)}" for one in turn.sentences if one.indirect and one.form][:1]
        yield "Act", [f"{turn.act}, {turn.confidence:.0%} sure", *indirect]
    if turn.intent and turn.intent_confidence is not None:
        yield "Intent", [f"{turn.intent}, {turn.intent_confidence:.0%} sure"]
    if meant := turn.implicature:
        answer = [f"{meant.answer}, to “{meant.question}”"] if meant.answer else []
        yield "Implies", [*answer, *(f"“{scalar.text}”: {scalar.suggests}" for scalar in meant.scalars)]
    yield "Takes for granted", [f"{one.statement} (“{one.trigger}”)" for one in turn.presuppositions]
    marked = (
        ("topic", one.topic) if first else ("focus", one.focus) for one in turn.information[:3] for first in (1, 0)
    )
    yield "Topic and focus", [f"{name}: {span.text}" for name, span in marked if span]
    # That "I" is the user and "you" the assistant is no news.
    pointers = [one for one in turn.deixis if not (one.referent or "").startswith(("the user", "the assistant"))]
    yield "Points to", [f"“{one.text}”: {one.referent or 'unresolved'}" for one in pointers]
    if tone := turn.tone:
        manner = "polite" if tone.politeness > POLITE_ABOVE else "curt" if tone.politeness < CURT_BELOW else "plain"
        feeling = [tone.emotion] if tone.emotion != "neutral" and tone.emotion_confidence >= DOUBTFUL else []
        yield "Tone", [", ".join([manner, *feeling, *["perhaps sarcastic"] * tone.sarcastic])]


def _a(form: str) -> str:
    return "a question" if form == "interrogative" else "a statement"
