"""Put the model's doubt into words: before a short answer, and beside the shaky details of a long one."""

import math
import re
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from chatbot.backends.protocol import Token
from chatbot.messages import PLAIN, Basis, Grounds, Move, MoveName
from chatbot.policy.confidence import Weights, chance, logprobs_of, signs, uncalibrated
from chatbot.policy.gate import Mend, Piece, Rule, Verdict
from chatbot.policy.phrases import reply, section
from chatbot.policy.rules.counts import STALLING
from pragmatics.grounding.arithmetic import in_digits
from pragmatics.grounding.claims import ADMISSION
from pragmatics.text.dates import MONTHS
from pragmatics.text.grammar.lexicon import tags
from pragmatics.text.sentences import WORD
from pragmatics.text.vocabulary import share_in, stems

GUESS = 0.1  # the least confidence of a guess that is worth giving
SHAKY = 0.3  # the probability of a name or a date. Under it, 1 of 52 answers to the calibration questions was right
SAME_AS_FIRST = 0.2  # any value that makes it a guess, so it is shown as uncalibrated
MOST_NAMED = 5
REFUSES = re.compile(
    r"(?i)^(?:I['’]m sorry|I apologi|as an AI|I (?:do not|don['’]t|cannot|can['’]t)"
    r"|lo siento|es tut mir leid|(?:je suis )?désolé)"
)
ASSENT = r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|hello|hi(?: there)?)"
OFFER = r"I(?: can| will|['’]ll)(?!['’]t| not| never)|[\w'’ ]*(?:happy|glad) to"
PLEASANTRY = re.compile(rf"(?i)(?:{ASSENT}\W*)?(?:(?:{OFFER})\b\D*)?")
PREAMBLE = re.compile(rf"(?i)^(?:{ASSENT}|however|as of my [^,]{{1,60}}), ")
SETS_SCENE = re.compile(r"^To \w+.*\byou\b|\b(?:can vary|varies|depends)\b")
# After a refusal, the model often answers after all.
RELENTS = re.compile(r"(?i)(?:however|but|that said)\b(?!.*\b(?:you can|recommend|suggest)\b)")
MONTH = "|".join(month.title() for month in MONTHS)
NAME = r"[A-ZÀ-Þ](?:\.|[\w'’-]*\w)"
DETAIL = re.compile(
    rf"(?<![\w$€£.,/-])(?:(?P<date>(?:(?:\d\d? )?(?:{MONTH})(?: \d\d?(?:st|nd|rd|th)?,)? )?(?:1\d{{3}}|20\d\d))"
    rf"|(?P<number>[$€£]?\d[\d,.]*\d(?: [mb]illion)?%?)|{NAME}(?: (?:(?:de|van|von|da|of) )?{NAME})+)(?![\w%]|[.,]\d)"
)
GROWING = re.compile(r"(?:(?<!\w)[A-ZÀ-Þ\d$€£][\w'’.,%$€£-]* ?(?:(?:de|van|von|da|of) )?(?:\w{1,7}$)?)+$")
INVENTED = re.compile(r"(?i)\b(?:example|instance|suppose|imagine|say|if|let['’]s)\b|[=`$\\]|\*\*")


@dataclass
class Witness(Rule):
    """It hears the model's tokens, and says what the reply rests on."""

    question: str
    tokens: list[Token] = field(default_factory=list, init=False)

    def begin(self) -> None:
        self.tokens, self.grounds = [], Grounds(Basis.MODEL)
        self.doubts: tuple[str, ...] = ()

    def hear(self, token: Token) -> None:
        self.tokens.append(token)


@dataclass
class Hedge(Witness):
    """The first sentence is held until it is weighed. `doubted` has the confidence of words that were guessed before.

    A guess at a name or a number ends the reply, since what follows would build on it. Any other sentence may only be
    the start of the answer, so it gets the doubt and the reply goes on. With a `lead`, even a sure answer is said to
    be the model's own. One that `is_mute` only notes its confidence.
    """

    weights: Weights | None = None
    probe: Sequence[Token] = ()
    doubted: Mapping[str, float] = field(default_factory=dict)
    is_typical: bool = True  # of the questions that the weights were fitted to
    is_mute: bool = False
    lead: str = ""
    language: str = ""  # if not English
    of_the_first: str = ""  # the model's answer when asked for the first, if the question is about a later one

    def begin(self) -> None:
        super().begin()
        self._reworded = ("", "")

    def annotate(self, text: str, is_last: bool = False) -> str:
        (old, new), self._reworded = self._reworded, ("", "")
        return text.replace(old, new, 1)

    @property
    def withholds(self) -> bool:
        return bool(self.tokens or self.lead) and not self.is_mute

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict | Mend:
        if len(before) == 1 and piece.whole and self.grounds.basis is Basis.NONE and RELENTS.match(piece.body):
            self.grounds = Grounds(Basis.MODEL)
        if before or piece.code or not (self.tokens or self.lead):
            return Verdict.PASS
        if not piece.whole:
            return Verdict.HOLD if self.withholds else Verdict.PASS
        is_specific = _adds_detail(piece.body, self.question)
        if (PLEASANTRY.fullmatch(piece.body) and not is_specific) or STALLING.fullmatch(piece.body):
            return Verdict.DROP if self.withholds else Verdict.PASS
        if REFUSES.match(piece.body) or (re.match(r"I\b", piece.body) and ADMISSION.search(piece.body)):
            self.grounds = Grounds(Basis.NONE)
            return Mend(self.lead.strip(), last=True) if self.lead else Verdict.PASS
        sets_scene = SETS_SCENE.search(piece.body) and not is_specific
        if piece.body.endswith((":", "?")) or piece.marker or sets_scene:  # the answer is still to come
            rest = piece.body.removeprefix("However, ")  # after a sentence that was dropped
            return Verdict.PASS if rest == piece.body else Mend(rest[0].upper() + rest[1:])
        self.grounds = self._weighed(piece.body)
        confidence = PLAIN if self.grounds.confidence is None else self.grounds.confidence
        if self.is_mute or (confidence >= PLAIN and not self.lead):
            return Verdict.PASS
        return self._doubt(piece.body, confidence, is_last=bool(is_specific or self.lead or self.language))

    def _doubt(self, sentence: str, confidence: float, is_last: bool) -> Verdict | Mend:
        figure = f", at about {confidence:.0%}" * self.grounds.calibrated
        self.move = Move(MoveName.DOUBT.value, f"The answer is only from the model's memory{figure}.")
        if is_last and confidence < GUESS and self.is_typical:
            self.grounds, self.doubts = replace(self.grounds, basis=Basis.NONE), (reply("what_would_help"),)
            return Mend(self.lead + reply("unknown") + self.doubts[0], last=True)
        if self.language and confidence < PLAIN:
            self.doubts = (section("languages")[self.language]["unsure"],)
            return Mend(self.lead + self.doubts[0] + sentence, last=True)
        self.doubts = (self.lead + reply("unsure" if confidence < PLAIN else "from_memory"),)
        guess = self.doubts[0] + _carried_on(sentence, self.question)
        if is_last:
            return Mend(guess, last=True)
        self._reworded = (sentence, guess)  # only for the reader: a Mend would start the model again from the doubt
        return Verdict.PASS

    def _weighed(self, sentence: str) -> Grounds:
        """A model is sure of whatever it has said before, so a guess that it repeats is still a guess."""
        grounds = uncalibrated(self.question, self.tokens, sentence)
        if self.weights and self.tokens:
            found = signs(self.question, sentence, self.tokens, self.probe)
            grounds = Grounds(Basis.MODEL, chance(self.weights, found), self.is_typical)
        new = stems(sentence) - stems(self.question)
        if grounds.confidence is not None and 2 * len(new & self.doubted.keys()) > len(new):
            earlier = min(self.doubted[word] for word in new & self.doubted.keys())
            grounds = replace(grounds, confidence=min(grounds.confidence, earlier))
        first = stems(self.of_the_first) - stems(self.question)
        if grounds.confidence and first and share_in(first, new) > 0.5:
            return Grounds(Basis.MODEL, min(grounds.confidence, SAME_AS_FIRST))
        return grounds


def _adds_detail(sentence: str, question: str) -> bool:
    """A name or a number that the question lacks."""
    names = [one[0] for one in re.finditer(NAME, sentence) if one.start() or tags(one[0].lower()) & {"name", "unknown"}]
    said, asked = (set(re.findall(r"\d+", in_digits(text.lower()))) - {"1"} for text in (sentence, question))
    return bool(stems(" ".join(names)) - stems(question) or said - asked)


def _carried_on(sentence: str, question: str) -> str:
    """As the end of another sentence. A name keeps its capital."""
    sentence = re.sub(r"^(?:Yes|No)[,.] (?=\S)", "", PREAMBLE.sub("", sentence))
    if bare := re.fullmatch(r"(Yes|No)\W*", sentence):
        return "so." if bare[1] == "Yes" else "not."
    first, second = [*WORD.findall(sentence), "", ""][:2]
    is_closed = first.istitle() and first != "I" and "closed" in tags(first.lower())
    is_common = first.istitle() and second.islower() and first.lower() in question.split()
    is_common = is_common and not tags(first.lower()) & {"name", "unknown"}
    return sentence[0].lower() + sentence[1:] if is_closed or is_common else sentence


@dataclass
class Details(Witness):
    """The marks are only for the reader: the model goes on from its own words."""

    counts_numbers: bool = False  # in an explanation, most numbers are made up for an example
    from_sentence: int = 0

    def begin(self) -> None:
        super().begin()
        self._text, self._passed, self._weighed = "", 0, dict[str, float]()
        self._start = math.inf  # where the first sentence that it marks begins
        self.grounds = Grounds() if self.from_sentence else self.grounds

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        if len(before) >= self.from_sentence:
            self._start = min(self._start, sum(len(one.text) for one in before))
        return Verdict.PASS

    def annotate(self, text: str, is_last: bool = False) -> str:
        """A detail is held until its end is sure."""
        if not self.tokens:
            self._text, self._passed = self._text + text, self._passed + len(text)
            return text
        self._text += text
        growing = None if is_last else GROWING.search(self._text, max(self._passed, len(self._text) - 80))
        start, end, shown = self._passed, growing.start() if growing else len(self._text), ""
        for detail in DETAIL.finditer(self._text, start, end):
            if self._is_shaky(detail):
                shown, start = shown + self._text[start : detail.end()] + reply("mark"), detail.end()
                self.doubts += (reply("mark"),)
        self._passed = end
        return shown + self._text[start:end]

    def _is_shaky(self, detail: re.Match[str]) -> bool:
        before = self._text[: detail.start()]
        sentence = re.split(r"[.!?] |\n", before[-300:])[-1]
        if detail.start() < self._start or detail[0] in self._weighed:
            return False
        is_plain = not (
            INVENTED.search(sentence) or before.count("```") % 2 or stems(detail[0]) <= stems(self.question)
        )
        is_name = not detail.lastgroup and re.search(r"[a-z,] $", sentence)  # and not a heading
        if not is_plain or not (detail["date"] or is_name or (detail["number"] and self.counts_numbers)):
            return False
        if (start := "".join(token.text for token in self.tokens).find(detail[0])) < 0:
            return False
        # Which of several true names or dates comes next is a free choice, but how it goes on is not.
        logprobs = logprobs_of(self.tokens, [(start, start + len(detail[0]))])[detail[0][0].isalpha() :]
        self._weighed[detail[0]] = math.exp(sum(logprobs))
        if not self.from_sentence:
            self.grounds = Grounds(Basis.MODEL, statistics.fmean(self._weighed.values()))
        return self._weighed[detail[0]] < SHAKY

    def closing(self, text: str) -> str:
        if not (shaky := [f"“{detail}”" for detail, probability in self._weighed.items() if probability < SHAKY]):
            return ""
        named = shaky[:MOST_NAMED] + [f"{len(shaky) - MOST_NAMED} more"] * (len(shaky) > MOST_NAMED)
        parts = " or ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
        self.doubts += (reply("marked", parts=parts, them="them" if shaky[1:] else "it"),)
        return self.doubts[-1]
