"""Sample the model again, and mark the claims that do not hold steady (after Manakul et al. 2023, SelfCheckGPT).

What a model knows, it says again. What it made up comes out differently each time.
"""

from collections.abc import Sequence

from chatbot.backends.annotator import Annotator
from chatbot.messages import Message, Move, MoveName
from chatbot.policy.moves.amount import answer_each
from chatbot.policy.moves.dates import start_from_today, tell_date
from chatbot.policy.moves.sums import work_out_sum
from chatbot.policy.plan import ReplyPlan
from chatbot.policy.rules.counts import Sentences
from chatbot.policy.situation import Situation, brief_plan
from chatbot.policy.support import claims_of
from chatbot.progress import Progress, Reporter
from pragmatics import Finding
from pragmatics.text.grammar.tokens import tokenize
from pragmatics.text.sentences import segment
from pragmatics.text.vocabulary import stem, stems

SAMPLES, HEAT = 3, 1.0
SAME_MATTER = 0.6  # a cosine. The entailment model also finds contradictions between sentences on different matters.
SURE = 0.8


def verify(situation: Situation, reply: Message, report: Reporter) -> tuple[Move, tuple[Finding, ...]]:
    text, name = reply.said, MoveName.VERIFY.value
    computed = _computed(situation)
    claims = [claim for claim in claims_of(text) if claim not in computed]
    if not claims or reply.computed:
        return Move(name, "This reply has no claims of the model's to check."), ()
    question = (reply.notes and reply.notes.asked) or situation.question.full_text
    plan = ReplyPlan(question, rules=(Sentences(most=len(segment(text)) + 1),))
    if reply.made(MoveName.BRIEF) and not reply.made(MoveName.EACH):
        plan = brief_plan(question)
    samples, speaker = [], situation.speaker
    for done in range(SAMPLES):
        report(Progress("Sampling", done, SAMPLES))
        samples.append(speaker.rehearse(situation.history, plan, speaker.settings.max_tokens, HEAT).text)
    marks = [
        Finding(text.index(claim), text.index(claim) + len(claim), reason)
        for claim in claims
        if (reason := _doubt(situation.reader, claim, samples, stems(situation.text)))
    ]
    held = f"{len(claims) - len(marks)} of {len(claims)} claim{'s' * (len(claims) != 1)} held"
    return Move(name, f"{held} over {SAMPLES} more samples. A steady claim can still be false."), tuple(marks)


def _computed(situation: Situation) -> str:
    """What the clock and the calculator would have put in the reply."""
    each = answer_each(situation)
    turns = [situation.about(part) for part in each.parts] if each else [situation]
    return " ".join(
        plan.opening for turn in turns for move in (work_out_sum, tell_date, start_from_today) if (plan := move(turn))
    )


def _doubt(reader: Annotator, claim: str, samples: Sequence[str], given: set[str]) -> str | None:
    """A claim is doubtful if most samples lack its numbers and names, or if more of them deny it than agree."""
    specifics = {stem(token.word) for token in tokenize(claim) if token.isa("name", "number")} & stems(claim) - given
    agreeing, denials = 0, []
    for sample in samples:
        sentences = [part.text for part in segment(sample) if part.worded]
        cosines = reader.cosines(claim, sentences)
        nearest = sentences[cosines.index(max(cosines))] if sentences else ""
        related = max(cosines, default=0) >= SAME_MATTER
        denied = related and reader.infer([(nearest, claim)])[0]["contradiction"] >= SURE
        denials += [nearest] * denied
        agreeing += not denied and (specifics <= stems(sample) if specifics else related)
    if denials and len(denials) >= agreeing:
        return f"{len(denials)} of {len(samples)} other samples said otherwise: “{denials[0]}”"
    if specifics and 2 * agreeing < len(samples):
        return f"{len(samples) - agreeing} of {len(samples)} other samples do not give these names or numbers."
    return None
