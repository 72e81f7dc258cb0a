"""The policy's view of the pragmatics layer: a quick glance for every turn, and a judge for the few that need one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

from chatbot.errors import CancelledError, GriceError
from chatbot.models.encoders import fetch_encoders
from chatbot.progress import Reporter, unreported
from pragmatics import Role, Turn, Utterance
from pragmatics.models.downloads import SENTENCE_ENCODER

if TYPE_CHECKING:
    from pragmatics.annotate.turns import Glance
    from pragmatics.models.readers import Multilingual, Reader, Reranker
    from pragmatics.models.shipped import Models

Model = TypeVar("Model", "Reranker", "Reader", "Multilingual")


class LayerError(GriceError):
    """The pragmatics layer cannot run just now. The model still can."""


class Judge(Protocol):
    def analyze_last(self, messages: Sequence[Utterance]) -> Turn: ...

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]: ...

    def support(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]: ...


class Annotator:
    """`judge` gives one that runs elsewhere, as the app's does. Models load when they are first needed."""

    def __init__(self, judge: Callable[[], Judge] | None = None) -> None:
        self._judge = judge or (lambda: self._own_judge)
        self._failures: dict[tuple[str, ...], str] = {}
        self._loaded: dict[str, Any] = {}
        self._prepared: int | None = None  # a hash, since a reader outlives the chats that it reads

    def _fetch(self, *names: str, report: Reporter = unreported) -> None:
        """A download that failed is not tried again, or every turn would wait for it."""
        if names not in self._failures:
            try:
                fetch_encoders(report, *[names] * bool(names))
                return
            except CancelledError:
                raise
            except GriceError as error:
                self._failures[names] = str(error)
        raise LayerError(self._failures[names])

    @cached_property
    def _quick(self) -> "Models":
        from pragmatics.models.shipped import Models

        self._fetch(SENTENCE_ENCODER)
        return Models(int8=False)

    @cached_property
    def _own_judge(self) -> Judge:
        from pragmatics import analyzer

        self._fetch()
        return analyzer.Judge()

    def model(self, kind: type[Model], report: Reporter = unreported) -> Model:
        """One of those that only a search needs."""
        if kind.name not in self._loaded:
            self._fetch(kind.name, report=report)
            self._loaded[kind.name] = kind()
        return cast(Model, self._loaded[kind.name])

    def prepare(self, earlier: Sequence[Utterance] = ()) -> None:
        """Load what every turn needs, and read the turns before the next, so that it waits for neither."""
        if hash(tuple(earlier)) != self._prepared:
            self.glance([*earlier, Utterance(Role.USER, "Why do bakers knead dough?")])
            self._prepared = hash(tuple(earlier))

    def glance(self, said: Sequence[Utterance]) -> "Glance | None":
        """None for a turn that is blank or not English."""
        from pragmatics.annotate.turns import glance_at, is_readable, turns_before
        from pragmatics.text.sentences import segment

        turn, earlier = said[-1], turns_before(said, len(said) - 1)
        return glance_at(self._quick, turn, earlier) if segment(turn.content) and is_readable(turn, earlier) else None

    def needs(self, text: str) -> dict[str, float]:
        """The chance that an answer needs what is live, private, future or missing, or the clock, or none of them."""
        return self._quick.needs.label("needs", [text])[0]

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        return self._quick.similarity(text, others) if others else []

    def minutes(self, texts: Sequence[str]) -> list[dict[str, float]]:
        return self._quick.minutes.label("minutes", texts)

    def tool_fit(self, request: str, tools: Sequence[str], report: Reporter) -> list[float]:
        from pragmatics.annotate.tool_fit import tool_fit

        self._fetch(report=report)
        return tool_fit(self._quick, request, tools)

    def blend(self, name: str, features: Mapping[str, float]) -> float:
        return self._quick.blend(name, features)

    def analyze_last(self, said: Sequence[Utterance]) -> Turn:
        with _judging():
            return self._judge().analyze_last(said)

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        with _judging():
            return self._judge().infer(pairs) if pairs else []

    def support(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        with _judging():
            return self._judge().support(pairs)


@contextmanager
def _judging() -> Iterator[None]:
    try:
        yield
    except (GriceError, ValueError) as error:
        raise LayerError(str(error)) from error
