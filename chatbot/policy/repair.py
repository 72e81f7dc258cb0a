"""Plan another version of a reply, which mends its weakest maxim."""

from dataclasses import replace

from chatbot.errors import GriceError
from chatbot.messages import Message, MoveName
from chatbot.policy.best_of import scores_of
from chatbot.policy.gate import Rule
from chatbot.policy.moves.follow_up import shorter
from chatbot.policy.moves.slips import watch_for_slips
from chatbot.policy.phrases import prompt
from chatbot.policy.planner import carry_out, choose
from chatbot.policy.reading import TurnReading
from chatbot.policy.rules.counts import Words
from chatbot.policy.rules.repeats import Repeats
from chatbot.policy.rules.style import NoPreamble
from chatbot.policy.steps import Answer, Generate, Plan, Say, made
from pragmatics import Maxim, Maxims
from pragmatics.text.sentences import count_words

MOST_FAULTS = 3


def weakest(maxims: Maxims) -> tuple[str, Maxim] | None:
    """One with a finding comes before one without."""
    scored = [(name, maxim) for name, maxim in maxims.items() if maxim.score is not None]
    return min(scored, key=lambda pair: (not pair[1].findings, pair[1].score), default=None)


def plan_repair(turn: TurnReading, original: Message) -> Plan[None]:
    yield from carry_out(turn, (yield from _repair(turn, original)))


def _repair(turn: TurnReading, original: Message) -> Plan[Answer]:
    """The model may be shown its reply, and told what was wrong."""
    turn.check_shareable(original)
    scored = yield from scores_of(turn, original.said)
    if not scored.maxims or not (found := weakest(scored.maxims)):
        raise GriceError(f"This reply has no scores, so there is nothing to repair ({scored.note}). Retry instead.")
    name, maxim = found
    reasons = [finding.reason for finding in maxim.findings[:MOST_FAULTS]]
    moves = made(MoveName.REPAIR, " ".join([f"{name.capitalize()} was weakest, at {maxim.score:.2f}.", *reasons]))
    # A reply from before the policy, or from elsewhere, may need only the moves that it went without.
    afresh = yield from choose(turn)
    if any(not original.made(move.name) and move.name != MoveName.OFF for move in afresh.moves):
        return replace(afresh, moves=moves + afresh.moves)
    question = Message(turn.question.role, afresh.question or turn.text)
    after = turn.about("Shorter, please.", [*turn.history, question, replace(original, content=scored.content)])
    if name == "quantity" and not any(finding.omission for finding in maxim.findings) and (step := shorter(after)):
        return replace(step, passages=afresh.passages, history=after.history, moves=moves, grounds=original.grounds)
    spans = [scored.content[finding.start : finding.end] for finding in maxim.findings[:MOST_FAULTS]]
    faults = "\n".join(f'"{span[:200]}": {reason}' for span, reason in zip(spans, reasons, strict=True))
    step = Generate(
        prompt(f"mend_{name}", faults=faults, question=turn.text).strip(),
        hidden_prefill=prompt("mend_prefill"),
        rules=(NoPreamble(), Repeats(spans if name != "quantity" else ()), *_stated(afresh, original)),
        passages=afresh.passages,
        history=after.history,
        moves=moves,
        grounds=replace(original.grounds, confidence=None, calibrated=False),
    )
    return watch_for_slips(turn, step)


def _stated(step: Answer, original: Message) -> tuple[Rule, ...]:
    """A length or form that the turn stated holds for the repair too."""
    if isinstance(step, Say):
        return (Words(most=count_words(original.said)),) if original.made(MoveName.LENGTH) else ()
    return step.rules if original.made(MoveName.LENGTH) or original.made(MoveName.FORM) else ()
