"""Sample the model again, and mark the claims that do not hold steady (after Manakul et al. 2023, SelfCheckGPT).

What a model knows, it says again. What it made up comes out differently each time.
"""

from collections.abc import Sequence
from dataclasses import replace

from chatbot.messages import Message, Move, MoveName
from chatbot.policy.moves.amount import separate_questions
from chatbot.policy.moves.computing import compute, start_from_today
from chatbot.policy.reading import TurnReading
from chatbot.policy.rules.counts import Sentences
from chatbot.policy.steps import Generate, Plan, call
from chatbot.progress import Progress
from pragmatics import Finding
from pragmatics.grounding.claims import claims_in
from pragmatics.text.grammar.tokens import tokenize
from pragmatics.text.sentences import segment
from pragmatics.text.vocabulary import stem, stems

SAMPLES, TEMPERATURE = 3, 1.0
SAME_MATTER = 0.6  # a cosine. The entailment model also finds contradictions between sentences on different matters.
SURE = 0.8


def plan_check(turn: TurnReading, reply: Message) -> Plan[tuple[Move, tuple[Finding, ...]]]:
    text, name = reply.said, MoveName.VERIFY.value
    computed = yield from _computed(turn)
    claims = [claim for claim in claims_in(text) if claim not in computed]
    if not claims or reply.computed:
        return Move(name, "This reply has no claims of the model's to check."), ()
    turn.check_shareable(reply)
    question = (reply.notes and reply.notes.asked) or turn.question.full_text
    step = Generate(question, rules=(Sentences(most=len(segment(text)) + 1),))
    step, samples, marks = replace(step, is_draft=True, temperature=TEMPERATURE), [], []
    for done in range(SAMPLES):
        samples.append((yield replace(step, progress=Progress("Sampling", done, SAMPLES))).text)
    for claim in claims:
        if reason := (yield from _doubt(turn, claim, samples)):
            marks.append(Finding(text.index(claim), text.index(claim) + len(claim), reason))
    held = f"{len(claims) - len(marks)} of {len(claims)} claim{'s' * (len(claims) != 1)} held"
    return Move(name, f"{held} over {SAMPLES} more samples. A steady claim can still be false."), tuple(marks)


def _computed(turn: TurnReading) -> Plan[str]:
    """What the clock and the calculator would have put in the reply."""
    texts = []
    for part in [turn.about(part) for part in (yield from separate_questions(turn))] or [turn]:
        said, today = (yield from compute(part)), start_from_today(part)
        texts += [said.text if said else "", today.prefill if today else ""]
    return " ".join(texts)


def _doubt(turn: TurnReading, claim: str, samples: Sequence[str]) -> Plan[str | None]:
    """A claim is doubtful if most samples lack its numbers and names, or if more of them deny it than agree."""
    given = stems(turn.text)
    specifics = {stem(token.word) for token in tokenize(claim) if token.isa("name", "number")} & stems(claim) - given
    agreeing, denials = 0, []
    for sample in samples:
        sentences = [part.text for part in segment(sample) if part.worded]
        cosines = turn.similarity(claim, sentences)
        nearest = sentences[cosines.index(max(cosines))] if sentences else ""
        related = max(cosines, default=0) >= SAME_MATTER
        denied = related and (yield call("entail", pairs=[(nearest, claim)]))[0]["contradiction"] >= SURE
        denials += [nearest] * denied
        agreeing += not denied and (specifics <= stems(sample) if specifics else related)
    if denials and len(denials) >= agreeing:
        return f"{len(denials)} of {len(samples)} other samples said otherwise: “{denials[0]}”"
    if specifics and 2 * agreeing < len(samples):
        return f"{len(samples) - agreeing} of {len(samples)} other samples do not give these names or numbers."
    return None
