"""The models behind summaries and translations. Each is loaded when it is first needed."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import cycle
from threading import Event
from typing import Protocol, Self

from chatbot.backends.loading import open_backend
from chatbot.backends.protocol import Backend, Completion, Request
from chatbot.backends.seq2seq import Rewriter, Seq2Seq, fetch_converted, is_seq2seq
from chatbot.errors import GriceError
from chatbot.messages import FinishReason
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_source
from chatbot.models.names import resolve
from chatbot.policy.reader import Reader
from chatbot.progress import Progress, Reporter, unreported
from chatbot.settings import Settings
from pragmatics import Role, Utterance


class Selector(Protocol):
    """A model that picks a summary's sentences: `usual` of them, unless a length is asked for."""

    @property
    def usual(self) -> int: ...

    def rank(self, sentences: Sequence[str]) -> list[int]: ...


class Engines:
    """`backend` is the chat model, if one is already loaded. `report` raises CancelledError to stop the work."""

    def __init__(
        self,
        settings: Settings,
        report: Reporter = unreported,
        reader: Reader | None = None,
        backend: Backend | None = None,
    ) -> None:
        self.settings, self.report, self.reader = settings, report, reader or Reader()
        self._lent = backend
        self._chats: dict[str, Backend] = {}
        self._seq2seqs: dict[str, Seq2Seq] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for backend in self._chats.values():
            backend.close()

    def full_name(self, name: str) -> str:
        """An adapter is known by its own folder, not by the model under it."""
        named = resolve(name, self.settings)
        return str(named.adapter or named.name)

    def is_seq2seq(self, name: str) -> bool:
        """Downloads the model, to see."""
        named = resolve(name, self.settings)
        model = CachedModel(self.settings.cache, named.name)
        if named.endpoint or any(model.folder.glob("*.gguf")):
            return False
        if (found := is_seq2seq(fetch_source(model, self.report))) and named.adapter:
            raise GriceError(f"{name} is an adapter for {named.name}. Merge the two with peft, and give that folder.")
        return found

    def seq2seq(self, name: str) -> Rewriter:
        if name not in self._seq2seqs:
            folders = fetch_converted(CachedModel(self.settings.cache, self.full_name(name)), self.report)
            self.report(Progress("Loading"))
            self._seq2seqs[name] = Seq2Seq(*folders, self.settings.threads)
        return self._seq2seqs[name]

    def selector(self, name: str) -> Selector | None:
        """The chatbot has none of its own."""
        return None

    def notes(self, text: str) -> list[str]:
        """What the models have to say of their work on this text."""
        return []

    def chat(self, name: str) -> Backend:
        if self._lent and name == self.settings.model:
            return self._lent
        if name not in self._chats:
            settings = self.settings if name == self.settings.model else replace(self.settings, model=name, adapter="")
            self._chats[name] = open_backend(settings, self.report)
        return self._chats[name]

    def complete(self, backend: Backend, turns: Sequence[str], max_tokens: int, step: Progress) -> tuple[str, bool]:
        """A chat model's greedy reply, and whether it came to its end. The turns alternate, from the user's."""
        text, messages = "", list(map(Utterance, cycle([Role.USER, Role.ASSISTANT]), turns))
        with closing(backend.stream(Request(messages, max_tokens), Event())) as chunks:
            for chunk in chunks:
                self.report(step)
                if isinstance(chunk, Completion):
                    return text.strip(), chunk.finish_reason is FinishReason.STOP
                text += chunk if isinstance(chunk, str) else ""
        raise GriceError(f"{backend.name} stopped without finishing. Try again.")
