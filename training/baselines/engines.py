"""Let `summarize` and `translate` use a classic network. The chatbot itself knows nothing of them."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.backends.engines import Engines, Selector
from chatbot.backends.seq2seq import Rewriter
from chatbot.errors import GriceError
from training.baselines.catalog import CLASSIFIERS, POINTING, SELECTOR, architecture_of, is_baseline
from training.data.words import WORD, tokens_of

if TYPE_CHECKING:
    from training.baselines.rewriting import RecurrentModel

NAMED = 8  # unknown words, in a note


class RunEngines(Engines):
    @cached_property
    def _recurrent(self) -> dict[str, "RecurrentModel"]:
        return {}

    def is_seq2seq(self, name: str) -> bool:
        if architecture_of(name) in CLASSIFIERS:
            raise GriceError(f"{name} is a classifier, which writes nothing. Give a run of grice train sft.")
        return is_baseline(name) or super().is_seq2seq(name)

    def seq2seq(self, name: str) -> Rewriter:
        if not is_baseline(name):
            return super().seq2seq(name)
        from training.baselines.rewriting import RecurrentModel

        if architecture_of(name) == SELECTOR:
            raise GriceError(f"{name} only picks sentences for a summary. Give another model.")
        if (folder := self.full_name(name)) not in self._recurrent:
            self._recurrent[folder] = RecurrentModel.load(Path(folder))
        return self._recurrent[folder]

    def selector(self, name: str) -> Selector | None:
        if architecture_of(name) != SELECTOR:
            return None
        from training.baselines.selecting import SentenceSelector

        return SentenceSelector.load(Path(name).expanduser())

    def notes(self, text: str) -> list[str]:
        notes = []
        for model in self._recurrent.values():
            if unknown := model.vocabulary.unknown(filter(WORD.fullmatch, tokens_of(text))):
                more = f" and {len(unknown) - NAMED:,} more" * (len(unknown) > NAMED)
                fate = "at best copied" if model.shape.arch in POINTING else "lost"
                notes.append(f"Outside the model's vocabulary, and so {fate}: {', '.join(unknown[:NAMED])}{more}.")
            notes += ["The model did not come to an end by itself, and was cut short."] * model.cut
        return notes

    def plot_attention(self, file: Path) -> None:
        """For the first text that the model was given."""
        if not (model := next((one for one in self._recurrent.values() if one.asked), None)):
            raise GriceError("The model was given nothing to read, so there is no attention to plot.")
        model.plot_attention(model.asked[0], file)
