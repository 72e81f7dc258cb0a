"""The models behind a reply, a summary or a translation. Each is loaded when it is first needed."""

import copy
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import cycle
from threading import Event, Lock
from typing import Protocol, Self

import psutil

from chatbot.backends.annotator import Annotator
from chatbot.backends.loading import open_backend
from chatbot.backends.protocol import Backend, Completion, Reasoning, Request
from chatbot.backends.seq2seq import Rewriter, Seq2Seq, fetch_converted, is_seq2seq
from chatbot.backends.thinking import EmptyReplyError, generate
from chatbot.errors import GriceError
from chatbot.messages import FinishReason
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_source
from chatbot.models.names import resolve
from chatbot.progress import Progress, Reporter, unreported
from chatbot.settings import Settings
from pragmatics import Role, Utterance

KEPT = 4  # models: a language's two directions, each perhaps by way of a third language
SPARE_BYTES = 2**30  # of free memory, below which none is kept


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
        annotator: Annotator | None = None,
        backend: Backend | None = None,
    ) -> None:
        self.settings, self.report, self.annotator = settings, report, annotator or Annotator()
        self._lent = backend
        self._chats: dict[str, Backend] = {}
        self._seq2seqs: dict[str, Seq2Seq] = {}  # the last used is last
        self._have_read: set[str] = set()
        self._loading = Lock()  # a server's requests share these models

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        while self._chats:
            self._chats.popitem()[1].close()
        self._seq2seqs.clear()

    def reporting(self, report: Reporter) -> Self:
        """The same models, for work that reports elsewhere."""
        shared = copy.copy(self)
        shared.report = report
        return shared

    def rest(self) -> None:
        """Between a chat's turns: keep the models last used, if memory allows, but nothing of what they read."""
        if (self._chats or self._seq2seqs) and psutil.virtual_memory().available < SPARE_BYTES:
            self.close()
        for name in list(self._seq2seqs)[:-KEPT]:
            del self._seq2seqs[name]
        for name in list(self._chats)[:-1]:
            self._chats.pop(name).close()
        for name in self._have_read & self._chats.keys():
            try:
                self._chats[name].warm([Utterance(Role.USER, ".")], Event())  # in place of the prompt in its cache
            except GriceError:
                self._chats.pop(name).close()
        self._have_read.clear()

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
        with self._loading:
            if name not in self._seq2seqs:
                folders = fetch_converted(CachedModel(self.settings.cache, self.full_name(name)), self.report)
                self.report(Progress("Loading"))
                self._seq2seqs[name] = Seq2Seq(*folders, self.settings.threads, self.report)
            self._seq2seqs[name] = self._seq2seqs.pop(name)
            return self._seq2seqs[name]

    def selector(self, name: str) -> Selector | None:
        """The chatbot has none of its own."""
        return None

    def notes(self, text: str) -> list[str]:
        """What the models have to say of their work on this text."""
        return []

    @property
    def backend(self) -> Backend:
        """The chat model of the settings."""
        return self.chat(self.settings.model)

    def chat(self, name: str) -> Backend:
        if self._lent and name == self.settings.model:
            return self._lent
        if name not in self._chats:
            settings = self.settings if name == self.settings.model else replace(self.settings, model=name, adapter="")
            self._chats[name] = open_backend(settings, self.report)
        self._have_read.add(name)
        return self._chats[name]

    def complete(self, backend: Backend, turns: Sequence[str], max_tokens: int, step: Progress) -> tuple[str, bool]:
        """A chat model's greedy reply, and whether it came to its end. The turns alternate, from the user's."""
        text, messages = "", list(map(Utterance, cycle([Role.USER, Role.ASSISTANT]), turns))
        with closing(generate(backend, Request(messages, max_tokens), Event(), self.settings.max_tokens)) as chunks:
            for chunk in chunks:
                self.report(step)
                if isinstance(chunk, str):
                    text += chunk
                elif isinstance(chunk, Reasoning) and chunk.retracts:
                    text = ""
                elif isinstance(chunk, Completion):
                    if chunk.reasoning_tokens and not text:
                        raise EmptyReplyError(backend.name, chunk)
                    return text.strip(), chunk.finish_reason is FinishReason.STOP
        raise GriceError(f"{backend.name} stopped without finishing. Try again.")
