"""Apply "shorter" and "that's wrong" to the last reply."""

import re
from dataclasses import replace

from chatbot.messages import Basis, Grounds, MoveName
from chatbot.policy.drafts import briefly, draft
from chatbot.policy.moves.computing import compute
from chatbot.policy.phrases import listed, prompt, reply
from chatbot.policy.reading import TurnReading
from chatbot.policy.rules.counts import Words
from chatbot.policy.rules.style import NoPreamble
from chatbot.policy.steps import Generate, Output, Plan, Say, made
from pragmatics import Intent, Role
from pragmatics.text.sentences import count_words, segment
from pragmatics.text.vocabulary import content_words, share_in, stem, stems

LONGEST = 25  # words in the turn
SHORTER = 0.55  # of the last reply's words
SHORT_ALREADY = 12
FACT_WORDS = 70  # a longer reply is more than one answer that can be asked for again
RETRY_TEMPERATURE = 0.7
OF_LENGTH = re.compile(r"(?i)short|brief|concise|\blong\b|wordy|\bless\b|fewer|tl;?dr|condense|\btrim|\bcut\b")
REWORDS = re.compile(r"(?i)\b(?:meant?|asked|asking|said)\b")
APOLOGY = re.compile(r"(?i)sorry|apolog|you(?:'re| are) (?:right|correct)|:$")
# Wordings that need no classifier.
PLAINLY = {
    Intent.SHORTEN: "shorter|too long|tl;?dr",
    Intent.CORRECT: "(?:no,? )?(?:that['’]?s |that is )?(?:wrong|incorrect|not right)",
}


def _follows(turn: TurnReading, intent: Intent) -> bool:
    if not turn.last_reply or count_words(turn.text) > LONGEST or turn.has_paste or turn.question.attachments:
        return False
    plainly = not turn.question.intent and re.fullmatch(rf"(?i)(?:{PLAINLY[intent]})(?:,? please)?\W*", turn.text)
    return bool(plainly or turn.wants(intent))


def shorten(turn: TurnReading) -> Generate | None:
    """The classifier gives "simpler" and "another one" the same label, so the turn must also speak of length."""
    asks = _follows(turn, Intent.SHORTEN) and (turn.question.intent or OF_LENGTH.search(turn.text))
    return shorter(turn) if asks else None


def shorter(turn: TurnReading) -> Generate | None:
    """Code is not cut to a length."""
    length = count_words(turn.last_reply)
    if "```" in turn.last_reply or length <= SHORT_ALREADY:
        return None
    most = max(SHORT_ALREADY, int(SHORTER * length))
    return Generate(
        prompt("shorten", turn=turn.text),
        hidden_prefill=prompt("shorten_prefill"),
        rules=(NoPreamble(), Words(most=most)),
        moves=made(MoveName.SHORTEN, f"The last reply had {length:,} words, so this has at most {most:,}."),
    )


def reconsider(turn: TurnReading) -> Plan[Say | None]:
    """Ask the question afresh. With its own answer before it, the model only apologizes, or agrees with anything."""
    history, old = turn.history, turn.last_reply
    if not _follows(turn, Intent.CORRECT) or len(history) < 2 or history[-2].role is not Role.USER:
        return None
    if REWORDS.search(turn.text):
        return (yield from compute(turn)) or (yield from _try_again(turn))
    before = turn.about(history[-2].content, history[:-2])
    offered = {stem(word) for word in content_words(turn.text) if word not in listed("objecting")} - stems(old)
    computed = yield from compute(before)
    of_files = history[-2].attachments or history[-1].made(MoveName.FILES) or history[-1].grounds.basis is Basis.SOURCE
    if not (computed or (before.wants(Intent.FACT, sure=0) and count_words(old) <= FACT_WORDS and not of_files)):
        return (yield from _try_again(turn))
    answer = computed.text if computed else (yield from draft(replace(briefly(before.text), history=before.history), 0))
    new = stems(answer) - stems(before.text)
    same = _agree(answer, old, new)
    if not answer or (offered and not computed and (same or not offered & new) and _offers_answer(turn)):
        return (yield from _try_again(turn))
    text = reply("retracted" if not same else "recomputed" if computed else "unchanged", answer=answer)
    how = "computed again" if computed else "put to the model again, without its first answer"
    moves = made(MoveName.RECONSIDER, f"The last reply was said to be wrong, so the question was {how}.")
    return Say(text, moves, grounds=computed.grounds if computed else Grounds(Basis.MODEL))


def _try_again(turn: TurnReading) -> Plan[Say]:
    """The model's own reply, unless that is the last one over again."""
    old = {" ".join(part.text.split()) for part in segment(turn.last_reply)}
    for temperature in (None, max(RETRY_TEMPERATURE, turn.settings.temperature)):
        output: Output = yield replace(turn.as_usual, is_draft=True, temperature=temperature)
        said = [" ".join(part.text.split()) for part in segment(output.text)]
        added = count_words(" ".join(one for one in said if one not in old and not APOLOGY.search(one)))
        if not old.intersection(said) or added > SHORT_ALREADY * old.issubset(said):
            why = "The first try only repeated the reply that was said to be wrong, so this is the second."
            return Say(output.text, made(MoveName.RECONSIDER, why) if temperature else (), draft=output)
    return Say(reply("no_other"), made(MoveName.RECONSIDER, "Asked twice, the model only repeated its last reply."))


def _agree(answer: str, old: str, new: set[str]) -> bool:
    """By their yes or no, or else by the numbers or the words that the answer adds to the question, which are `new`."""
    now, then = (re.match(r"(?i)(?:yes|no)\b", text) for text in (answer, old))
    if now and then:
        return now[0].lower() == then[0].lower()
    numbers = {word for word in new if word[0].isdigit()}
    return numbers <= stems(old) if numbers else share_in(new, stems(old)) > 0.5


def _offers_answer(turn: TurnReading) -> bool:
    """As "no, it's Porto" does, which the model must then see."""
    return bool(re.search(r"(?i)\d|\b(?:not \w+,|(?:it|its|it's|it is|it was) (?!not|wrong)\w+)", turn.text))
