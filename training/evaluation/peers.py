"""What others would use: sumy's LexRank, and a checkpoint run by transformers itself."""

import re
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from chatbot.backends.seq2seq import Rewriter, Search, Seq2Seq
from chatbot.errors import GriceError
from chatbot.progress import unreported
from pragmatics.text.sentences import count_words
from training.metrics.figures import Figure
from training.metrics.measures import Ratio


class _Presplit:
    """A tokenizer for sumy, whose own downloads a pickle."""

    language = "english"

    def to_words(self, sentence: str) -> list[str]:
        return re.findall(r"[^\W\d_][\w'-]*", sentence)


def lexrank(sentences: Sequence[str], words: int) -> str:
    """Its best sentences, as many as come nearest to so many words."""
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.nlp.stemmers import Stemmer
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    def within(ranked: Sequence[Any]) -> list[Any]:
        left = words
        chosen: list[Any] = []
        for one in ranked:
            if chosen and count_words(str(one.sentence)) > 2 * left:
                break
            chosen.append(one)
            left -= count_words(str(one.sentence))
        return chosen

    summarizer = LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    document = ObjectDocumentModel([Paragraph([Sentence(text, _Presplit()) for text in sentences])])
    return "\n".join(map(str, summarizer(document, within)))


class Race:
    """The same texts and search in CTranslate2 and in transformers' float32, taking turns."""

    def __init__(self, model: Rewriter) -> None:
        import torch
        from transformers import AutoModelForSeq2SeqLM

        if not isinstance(model, Seq2Seq):
            raise GriceError("transformers cannot run that model. Leave out --against transformers.")
        self._model = model
        self._peer = AutoModelForSeq2SeqLM.from_pretrained(model.source, dtype=torch.float32, use_safetensors=True)
        self._seconds: list[tuple[float, float]] = []

    def run(self, texts: Sequence[str], search: Search) -> tuple[list[str], list[str]]:
        """CTranslate2's outputs, and transformers'. As is usual there, a text is cut at the model's window."""
        tokenizer, room = self._model.tokenizer, self._model.window
        batch = tokenizer(list(texts), return_tensors="pt", padding=True, truncation=True, max_length=room - 8)
        cut = tokenizer.batch_decode(batch["input_ids"], skip_special_tokens=True)
        options = {key: value for key, value in asdict(search).items() if key != "best"}
        began = time.perf_counter()
        ours = [best for (best,) in self._model.generate(cut, search, "", unreported)]
        between = time.perf_counter()
        written = self._peer.generate(**batch, **options, early_stopping=True)
        self._seconds.append((time.perf_counter() - between, between - began))
        return ours, tokenizer.batch_decode(written, skip_special_tokens=True)

    def figure(self) -> Figure:
        theirs, ours = zip(*self._seconds, strict=True)
        return Figure("speed_over_transformers", Ratio(), theirs, ours)
