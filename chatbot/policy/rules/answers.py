"""End a reply to a simple question once it has answered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from chatbot.policy.gate import Piece, Rule, Verdict
from pragmatics.grounding.claims import ADMISSION
from pragmatics.text.sentences import count_words
from pragmatics.text.vocabulary import FILLER, content_words, share_in, stem, stems

RESTATED = 2 / 3  # of the question's words. Set on the train and validation parts of real-prompts
TERSE_WORDS = 6
ASKS_DATE, ASKS_NUMBER = re.compile(r"(?i)\b(?:when|what (?:year|date))\b"), re.compile(r"(?i)\bhow\b")
NAME = re.compile(r"\b[A-Z]\w+")
WAVERS = re.compile(r"(?i)\b(?:I|AI|var(?:y|ies)|depends?|several|various|subjective|difficult)\b|:$")
TURNS = ("however", "but", "although", "though", "yet", "that said", "actually", "in fact")


@dataclass
class FirstAnswer(Rule):
    """The first sentence stands alone if it has the kind of answer that was asked for, and is not then qualified.

    A yes or a no keeps the next sentence too, which is its reason.
    """

    question: str
    is_polar: bool

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        if len(before) != 1 + self.is_polar or not before[0].punctuated or not self._answers(before[0].body):
            return Verdict.PASS
        opening = piece.body.lower()
        if opening.startswith(TURNS) or piece.marker or piece.code:
            return Verdict.PASS
        may_turn = any(turn.startswith(opening) for turn in TURNS) or piece.may_be_marker
        return Verdict.HOLD if may_turn and not piece.whole else Verdict.STOP

    def _answers(self, sentence: str) -> bool:
        if WAVERS.search(sentence) or ADMISSION.search(sentence):
            return False
        if self.is_polar:
            return bool(re.match(r"(?:Yes|No)\b", sentence))
        asked = [stem(word) for word in content_words(self.question) if word not in FILLER]
        has_focus = set(asked[:1]) <= stems(sentence)  # "what is the height of…"
        restated = has_focus * share_in(set(asked), stems(sentence))
        if restated < RESTATED and count_words(sentence) > TERSE_WORDS:
            return False  # it only sets the scene
        new = stems(sentence) - stems(self.question)
        has_number = any(word[0].isdigit() for word in new)
        if ASKS_DATE.search(self.question):
            return any(len(word) in (3, 4) and word.isdigit() for word in new)
        if ASKS_NUMBER.search(self.question):
            return has_number
        return has_number or bool(new if restated == 1 else new & stems(" ".join(NAME.findall(sentence))))
