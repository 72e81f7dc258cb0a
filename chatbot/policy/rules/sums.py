"""Put right a slip in the model's working before it is shown."""

import re
from collections.abc import Sequence
from fractions import Fraction

from chatbot.messages import Move, MoveName
from chatbot.policy.gate import Mend, Piece, Rule, Verdict
from pragmatics.grounding.arithmetic import NUMBER, stated_sums, written
from pragmatics.results import Span

SLIP = Fraction(1, 3)  # a result that is further off may be of more than the sum: a root, a mean, a change of unit
OPERATION = re.compile(
    r"\d[a-zA-Z%/ ]{0,30}(?:[+*×÷^]| [-/x] |times|plus|minus|divided by|multiplied by|% of) ?[$€£(\d]"
)
UNITS = re.compile(r"(?<=\d)(?:[ /](?!times|plus|minus|divided|multiplied)[a-z]{3,12}){1,3}(?= [-+*×÷/x=] )")


class Sums(Rule):
    """A sum that the `question` itself states is left alone: the reply may be quoting it."""

    move = Move(MoveName.SUM.value, "The model got a sum wrong, and was given the right result to carry on from.")

    def __init__(self, question: str) -> None:
        self._question = question.replace(" ", "")

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict | Mend:
        if piece.code or not OPERATION.search(piece.text):
            return Verdict.PASS
        if not piece.whole:
            return Verdict.HOLD
        bare = UNITS.sub("", piece.text)
        for found in stated_sums(Span(0, len(bare), bare)):
            result = list(re.finditer(NUMBER, found.text))[-1]
            stated = Fraction(result[0].replace(",", ""))
            near = abs(stated - found.value) <= SLIP * found.value
            plain = found.value > 0 and found.text.endswith(result[0]) and "-" not in found.text[result.start() - 2 :]
            if not found.right and near and plain and found.text.replace(" ", "") not in self._question:
                # Units hold no digits, so the numbers are the same ones with them or without.
                place = len(re.findall(NUMBER, bare[: found.start + result.start()]))
                start = list(re.finditer(NUMBER, piece.text))[place].start()
                money = piece.text[start - 1] in "$€£"
                return Mend(piece.text[:start] + written(found.value, money))
        return Verdict.PASS
