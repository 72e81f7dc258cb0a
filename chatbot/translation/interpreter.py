"""Take sentences along one leg of a route, so that nothing in them is lost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from chatbot.backends.engines import Engines
from chatbot.backends.seq2seq import Rewriter, Search
from chatbot.progress import Progress
from chatbot.translation.languages import TABLE, language_name
from chatbot.translation.masks import Masked, mask
from chatbot.translation.numbers import WITH_UNIT, clock_times, with_numbers
from chatbot.translation.quality import estimate
from chatbot.translation.routes import Leg
from chatbot.translation.verbatim import keeps_verbatim
from pragmatics.text.sentences import count_words

BEAMS, WIDE_BEAMS = 4, 8
NOT_TRANSLATED = "no translation kept its numbers, placeholders and markup, so it is left as it was"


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
        """A doubtful translation is post-edited: a wider search offers others, and the best by the estimate is kept.

        Where none is whole, the numbers are hidden too. If that fails, the text is left as it is.
        """
        masked = {text: mask(text, self._knows, clock_times(text, self._leg.source)) for text in texts}
        found = {text: self._wordless(text) for text, one in masked.items() if not one.has_words}
        found |= self._best({text: one for text, one in masked.items() if text not in found}, wide=False)
        firsts = {text: one.text for text, one in found.items()}
        if self._model:
            again = {text: one for text, one in masked.items() if text not in found or found[text].doubts}
            for text, one in self._best(again, wide=True).items():
                if text not in found or one.score > found[text].score:
                    found[text] = one
        stricter = {text: self._without_numbers(text) for text in masked if text not in found}
        found |= self._best({text: one for text, one in stricter.items() if one != masked[text]}, wide=True)
        return {
            text: replace(found[text], first=firsts.get(text, found[text].text))
            if text in found
            else untranslated(text)
            for text in masked
        }

    def _wordless(self, text: str) -> Rendering:
        text = with_numbers(text, text, (self._leg.source, self._leg.target)) or text
        return Rendering(text, text)

    def _without_numbers(self, text: str) -> Masked:
        numbers = [found.span() for found in WITH_UNIT.finditer(text)]
        return mask(text, self._knows, numbers + clock_times(text, self._leg.source))

    def _best(self, masked: dict[str, Masked], wide: bool) -> dict[str, Rendering]:
        """Without the texts of which no hypothesis is whole."""
        offered = self._hypotheses([one.text for one in masked.values()], wide)
        pairs = [
            (text, whole)
            for (text, one), hypotheses in zip(masked.items(), offered, strict=True)
            for hypothesis in hypotheses
            if (whole := self._whole(text, one.restore(hypothesis)))
        ]
        best: dict[str, Rendering] = {}
        for (text, translation), judged in zip(pairs, estimate(pairs, self._leg.source) if pairs else (), strict=True):
            if text not in best or judged.score > best[text].score:
                best[text] = Rendering(translation, translation, judged.doubts, judged.score)
        return best

    def _whole(self, text: str, translation: str | None) -> str | None:
        """With its numbers mended. None if it lacks anything that is not prose."""
        if not translation or not keeps_verbatim(text, translation):
            return None
        return with_numbers(text, translation, (self._leg.source, self._leg.target))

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
        ask = partial(TABLE["prompts"]["chat"].format, source=source, target=target)
        example, translated = (TABLE["examples"].get(code) for code in (self._leg.source, self._leg.target))
        turns = [*([ask(text=example), translated] if example and translated else []), ask(text=text)]
        most = max(len(text), 4 * count_words(text)) + 16
        said, ended = self._engines.complete(self._engines.chat(self._leg.model), turns, most, self.step)
        said = said.removeprefix(f"{target}:").strip().partition("\n")[0]
        return (said if '"' in text else said.strip('"')) if ended else ""


def prefix_of(model: Rewriter, leg: Leg) -> str:
    return str(leg.prefix or model.task(f"translation_{leg.source}_to_{leg.target}").get("prefix", ""))


def untranslated(text: str) -> Rendering:
    return Rendering(text, text, (NOT_TRANSLATED,), 0)
