"""Plan another version of a reply, which mends its weakest maxim."""

from dataclasses import replace

from chatbot.errors import GriceError
from chatbot.messages import Message, MoveName, utterance_of
from chatbot.policy.gate import Rule
from chatbot.policy.moves.follow_up import shorter
from chatbot.policy.phrases import prompt
from chatbot.policy.plan import ReplyPlan, made
from chatbot.policy.planner import plan_reply, watched
from chatbot.policy.rules.counts import Words, count_words
from chatbot.policy.rules.repeats import Repeats
from chatbot.policy.rules.style import NoPreamble
from chatbot.policy.situation import Situation
from pragmatics import Maxim, Maxims

TOO_LITTLE = ("Only ", "It does not answer")  # how Quantity's findings begin when it wants more
MOST_FAULTS = 3


def weakest(maxims: Maxims) -> tuple[str, Maxim] | None:
    """One with a finding comes before one without."""
    scored = [(name, maxim) for name, maxim in maxims.items() if maxim.score is not None]
    return min(scored, key=lambda pair: (not pair[1].findings, pair[1].score), default=None)


def plan_repair(situation: Situation, original: Message) -> tuple[Situation, ReplyPlan]:
    """The plan, and the situation that it is for: the model may be shown its reply and told what was wrong."""
    asked = replace(situation.question, attachments=situation.files)
    turn = situation.reader.analyze_last([*situation.said[:-1], utterance_of(asked), utterance_of(original)])
    if not turn.maxims or not (found := weakest(turn.maxims)):
        raise GriceError(f"This reply has no scores, so there is nothing to repair ({turn.note}). Retry instead.")
    name, maxim = found
    reasons = [finding.reason for finding in maxim.findings[:MOST_FAULTS]]
    moves = made(MoveName.REPAIR, " ".join([f"{name.capitalize()} was weakest, at {maxim.score:.2f}.", *reasons]))
    # A reply from before the policy, or from elsewhere, may need only the moves that it went without.
    afresh = plan_reply(situation)
    if any(not original.made(move.name) and move.name != MoveName.OFF for move in afresh.moves):
        return situation, replace(afresh, moves=moves + afresh.moves)
    question = Message(situation.question.role, afresh.question or situation.text)
    after = situation.about("Shorter, please.", [*situation.history, question, replace(original, content=turn.content)])
    if name == "quantity" and not any(reason.startswith(TOO_LITTLE) for reason in reasons) and (plan := shorter(after)):
        return after, replace(plan, footnote=afresh.footnote, moves=moves)
    spans = [turn.content[finding.start : finding.end] for finding in maxim.findings[:MOST_FAULTS]]
    faults = "\n".join(f'"{span[:200]}": {reason}' for span, reason in zip(spans, reasons, strict=True))
    plan = ReplyPlan(
        prompt(f"mend_{name}", faults=faults, question=situation.text).strip(),
        cue=prompt("mend_cue"),
        rules=(NoPreamble(), Repeats(spans if name != "quantity" else ()), *_stated(afresh, original)),
        footnote=afresh.footnote,
        moves=moves,
    )
    return after, watched(situation, plan)


def _stated(plan: ReplyPlan, original: Message) -> tuple[Rule, ...]:
    """A length or form that the turn stated holds for the repair too."""
    if plan.question is None and original.made(MoveName.LENGTH):
        return (Words(most=count_words(original.said)),)
    return plan.rules if original.made(MoveName.LENGTH) or original.made(MoveName.FORM) else ()
