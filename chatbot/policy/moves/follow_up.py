"""Apply "shorter" and "that's wrong" to the last reply."""

import re
from dataclasses import replace

from chatbot.messages import MoveName
from chatbot.policy.moves.dates import tell_date
from chatbot.policy.moves.sums import work_out_sum
from chatbot.policy.phrases import listed, prompt, reply
from chatbot.policy.plan import ReplyPlan, made, settled
from chatbot.policy.rules.counts import Words, count_words
from chatbot.policy.rules.style import NoPreamble
from chatbot.policy.situation import Situation
from pragmatics import Intent, Role
from pragmatics.text.vocabulary import content_words, share_in, stem, stems

LONGEST = 25  # words in the turn
SHORTER = 0.55  # of the last reply's words
SHORT_ALREADY = 12
FACT_WORDS = 70  # a longer reply is more than one answer that can be asked for again
NOT_SHORTER = re.compile(
    r"(?i)^(?!.*(?:short|brief|concise)).*(?:simpl|plain|easier|understand|like i|eli5|jargon|bullet|table)"
)
REWORDS = re.compile(r"(?i)\b(?:meant?|asked|asking|said)\b")
# Wordings that need no classifier.
PLAINLY = {
    Intent.SHORTEN: "shorter|too long|tl;?dr",
    Intent.CORRECT: "(?:no,? )?(?:that['’]?s |that is )?(?:wrong|incorrect|not right)",
}


def _follows(situation: Situation, intent: Intent) -> bool:
    brief = len(situation.text.split()) <= LONGEST and not (situation.has_paste or situation.question.attachments)
    plainly = not situation.question.intent and re.fullmatch(
        rf"(?i)(?:{PLAINLY[intent]})(?:,? please)?\W*", situation.text
    )
    return bool(situation.last_reply and brief and (plainly or situation.wants(intent)))


def shorten(situation: Situation) -> ReplyPlan | None:
    return (
        shorter(situation) if _follows(situation, Intent.SHORTEN) and not NOT_SHORTER.search(situation.text) else None
    )


def shorter(situation: Situation) -> ReplyPlan | None:
    """Code is not cut to a length."""
    length = count_words(situation.last_reply)
    if "```" in situation.last_reply or length <= SHORT_ALREADY:
        return None
    most = max(SHORT_ALREADY, int(SHORTER * length))
    return ReplyPlan(
        prompt("shorten", turn=situation.text),
        cue=prompt("shorten_cue"),
        rules=(NoPreamble(), Words(most=most)),
        moves=made(MoveName.SHORTEN, f"The last reply had {length:,} words, so this has at most {most:,}."),
    )


def reconsider(situation: Situation) -> ReplyPlan | None:
    """Ask the question afresh. With its own answer before it, the model only apologizes, or agrees with anything."""
    history, old = situation.history, situation.last_reply
    if not _follows(situation, Intent.CORRECT) or len(history) < 2 or history[-2].role is not Role.USER:
        return None
    if REWORDS.search(situation.text):
        return None
    before = situation.about(history[-2].content, history[:-2])
    offered = {stem(word) for word in content_words(situation.text) if word not in listed("objecting")} - stems(old)
    computed = work_out_sum(before) or tell_date(before)
    of_files = history[-2].attachments or history[-1].made(MoveName.FILES)
    is_fact = before.wants(Intent.FACT, sure=0) and count_words(old) <= FACT_WORDS and not of_files
    if not (computed or is_fact):
        why = "The last reply was said to be wrong, so the model is started on another."
        return (
            None
            if offered
            else replace(situation.as_usual, opening=reply("again"), moves=made(MoveName.RECONSIDER, why))
        )
    answer = computed.opening if computed else before.briefly(before.text)
    new = stems(answer) - stems(before.text)
    same = _agree(answer, old, new)
    if not answer or (offered and not computed and (same or not offered & new) and _offers_answer(situation)):
        return None
    text = reply("retracted" if not same else "recomputed" if computed else "unchanged", answer=answer)
    how = "computed again" if computed else "put to the model again, without its first answer"
    return settled(text, MoveName.RECONSIDER, f"The last reply was said to be wrong, so the question was {how}.")


def _agree(answer: str, old: str, new: set[str]) -> bool:
    """By their yes or no, or else by the numbers or the words that the answer adds to the question, which are `new`."""
    now, then = (re.match(r"(?i)(?:yes|no)\b", text) for text in (answer, old))
    if now and then:
        return now[0].lower() == then[0].lower()
    numbers = {word for word in new if word[0].isdigit()}
    return numbers <= stems(old) if numbers else share_in(new, stems(old)) > 0.5


def _offers_answer(situation: Situation) -> bool:
    """As "no, it's Porto" does, which the model must then see."""
    return bool(re.search(r"(?i)\d|\b(?:not \w+,|(?:it|its|it's|it is|it was) (?!not|wrong)\w+)", situation.text))
