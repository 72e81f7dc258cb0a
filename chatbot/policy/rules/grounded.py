"""Give the source's own sentence in place of one that it contradicts."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from chatbot.backends.annotator import LayerError
from chatbot.messages import Move, MoveName
from chatbot.policy.gate import Mend, Piece, Rule, Verdict
from chatbot.tools.checking import Checked
from pragmatics.grounding.claims import claims_in


@dataclass
class Grounded(Rule):
    check: Callable[[str], Checked]
    move = Move(
        MoveName.FILES.value, "The file contradicts a sentence of the model's, so its own stands there instead."
    )

    @property
    def withholds(self) -> bool:
        return True

    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict | Mend:
        if not piece.whole:
            return Verdict.PASS if piece.code else Verdict.HOLD
        with suppress(LayerError):  # the footnote says that the answer was not checked
            if not piece.code and claims_in(piece.body) and (checked := self.check(piece.body)).is_contradicted:
                own = " ".join(checked.nearest.text.split())
                is_said = any(one.body == own for one in before)
                return Verdict.DROP if is_said else Mend(piece.text.removesuffix(piece.body) + own)
        return Verdict.PASS
