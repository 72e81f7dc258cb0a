"""Take sentences along one leg of a route, so that nothing in them is lost."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from chatbot.backends.seq2seq import Rewriter, Search
from chatbot.engines import Engines
from chatbot.progress import Progress
from chatbot.prose import count_words
from chatbot.translation.languages import TABLE, language_name
from chatbot.translation.masks import Masked, mask
from chatbot.translation.quality import NUMBERS_LOST, Estimate, estimate
from chatbot.translation.routes import Leg

BEAMS, WIDE_BEAMS = 4, 8
IN_PIECES = "it was translated in pieces, to keep its code or numbers"
NOT_TRANSLATED = "the model gave no translation, so it is kept as it was"
EDGES = re.compile(r"(?s)([\W_]*)(.*?)(\s*)")


@dataclass(frozen=True)
class Rendering:
    """`first` is the translation before post-editing."""

    text: str
    first: str
    doubts: tuple[str, ...] = ()
    score: float = 1.0


class Interpreter:
    def __init__(self, engines: Engines, leg: Leg) -> None:
        self._engines, self._leg = engines, leg
        self._model = None if leg.by_chat else engines.seq2seq(leg.model)
        self._knows = lru_cache(None)(self._model.knows) if self._model else lambda text: True
        self.step = Progress("Translating")

    def render(self, texts: Sequence[str]) -> dict[str, Rendering]:
        """A doubtful translation is post-edited: a wider search offers others, and the best by the estimate is kept."""
        masked = {text: mask(text, self._knows) for text in texts}
        found = {text: Rendering(text, text) for text, one in masked.items() if not _has_words(one)}
        found |= self._best({text: one for text, one in masked.items() if text not in found}, wide=False)
        firsts = {text: one.text for text, one in found.items()}

        def lacking(text: str) -> bool:
            return text not in found or NUMBERS_LOST in found[text].doubts

        def improve(better: dict[str, Rendering]) -> None:
            found.update({text: one for text, one in better.items() if lacking(text) or _beats(one, found[text])})

        if self._model:
            improve(self._best({text: masked[text] for text in masked if lacking(text) or found[text].doubts}, True))
        stricter = {text: mask(text, self._knows, numbers=True) for text in masked if lacking(text)}
        improve(self._best({text: one for text, one in stricter.items() if one != masked[text]}, True))
        for text in filter(lacking, stricter):
            found[text] = self._in_pieces(stricter[text].pieces())
        return {text: replace(one, first=firsts.get(text, one.text)) for text, one in found.items()}

    def _in_pieces(self, pieces: Sequence[tuple[str, bool]]) -> Rendering:
        """Each run that is not to be kept is translated alone. That reads badly, but cannot lose the rest."""
        parts, doubts = [], {IN_PIECES: None}
        for text, kept in pieces:
            opening, words, closing = EDGES.fullmatch(text).groups()  # type: ignore[union-attr]
            if not kept and any(map(str.isalpha, words)):
                ((translation, *_),) = self._hypotheses([words], wide=False)
                doubts |= {} if translation else {NOT_TRANSLATED: None}
                text = opening + (translation or words) + closing
            parts.append(text)
        return Rendering("".join(parts), "".join(parts), tuple(doubts), 0)

    def _best(self, masked: dict[str, Masked], wide: bool) -> dict[str, Rendering]:
        """Without the texts of which no hypothesis is whole."""
        offered = self._hypotheses([one.text for one in masked.values()], wide)
        pairs = [
            (text, restored)
            for (text, one), hypotheses in zip(masked.items(), offered, strict=True)
            for hypothesis in hypotheses
            if hypothesis and (restored := one.restore(hypothesis))
        ]
        best: dict[str, Rendering] = {}
        for (text, translation), judged in zip(pairs, estimate(pairs, self._leg.source) if pairs else (), strict=True):
            if text not in best or _beats(judged, best[text]):
                best[text] = Rendering(translation, translation, judged.doubts, judged.score)
        return best

    def _hypotheses(self, texts: Sequence[str], wide: bool) -> list[list[str]]:
        if self._model is None:
            return [[self._by_chat(text)] for text in texts]
        prefix = prefix_of(self._model, self._leg)
        longest = max((len(self._model.tokens(text)) for text in texts), default=0)
        search = Search(WIDE_BEAMS, best=WIDE_BEAMS) if wide else Search(BEAMS)
        search = replace(search, max_length=3 * longest + 16)
        return self._model.generate(
            [prefix + text for text in texts], search, "", lambda progress: self._engines.report(self.step)
        )

    def _by_chat(self, text: str) -> str:
        source, target = language_name(self._leg.source), language_name(self._leg.target)
        prompt = TABLE["prompts"]["chat"].format(source=source, target=target, text=text)
        most = max(len(text), 4 * count_words(text)) + 16
        said, ended = self._engines.complete(self._engines.chat(self._leg.model), [prompt], most, self.step)
        said = said.removeprefix(f"{target}:").strip().partition("\n")[0]
        return (said if '"' in text else said.strip('"')) if ended else ""


def prefix_of(model: Rewriter, leg: Leg) -> str:
    return str(leg.prefix or model.task(f"translation_{leg.source}_to_{leg.target}").get("prefix", ""))


def _has_words(masked: Masked) -> bool:
    return any(map(str.isalpha, "".join(text for text, hidden in masked.pieces() if not hidden)))


def _beats(one: Rendering | Estimate, other: Rendering) -> bool:
    return (NUMBERS_LOST not in one.doubts, one.score) > (NUMBERS_LOST not in other.doubts, other.score)
