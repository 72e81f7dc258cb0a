"""Sentences with Universal Dependencies trees, and what the trees say of them."""

from dataclasses import dataclass

from pragmatics import Form
from training.data.rows import Row

COLUMNS = ("tokens", "xpos", "heads", "deprels")


@dataclass(frozen=True)
class Word:
    place: int
    start: int  # in the sentence's text
    text: str
    xpos: str
    head: int  # a place; -1 for the root
    relation: str  # without its subtype


@dataclass(frozen=True)
class Tree:
    text: str
    words: tuple[Word, ...]

    @classmethod
    def of(cls, row: Row) -> "Tree":
        text, columns = row.text("text"), [row.find(name) for name in COLUMNS]
        if not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
            raise row.fault(f"it needs lists of one length: {', '.join(COLUMNS)}")
        words, end = [], 0
        for place, (token, xpos, head, relation) in enumerate(zip(*columns, strict=True)):
            if not str(head).isdecimal() or int(head) > len(columns[0]):
                raise row.fault(f"its head {head} is not the number of a token")
            start = max(text.find(str(token), end), end)
            words.append(Word(place, start, str(token), str(xpos), int(head) - 1, str(relation).partition(":")[0]))
            end = start + len(str(token))
        return cls(text, tuple(words))

    def dependents(self, head: int, *relations: str) -> list[Word]:
        return [word for word in self.words if word.head == head and word.relation in relations]

    def finite(self, head: int) -> Word:
        """A clause's first auxiliary or copula, or else its head."""
        return next(iter(self.dependents(head, "aux", "cop")), self.words[head])

    def subject(self, head: int) -> Word | None:
        return next(iter(self.dependents(head, "nsubj", "csubj", "expl")), None)

    @property
    def form(self) -> Form:
        """Trees do not mark the mood, so it is derived from the root's clause."""
        root = next((word.place for word in self.words if word.head < 0), 0)
        subject, verb = self.subject(root), self.finite(root)
        if not subject and verb.xpos == "VB" and not self.dependents(root, "mark"):
            return Form.IMPERATIVE
        inverted = subject and verb.relation == "aux" and verb.place < subject.place
        if inverted or "?" in self.words[-1].text:
            return Form.INTERROGATIVE
        return Form.DECLARATIVE if subject else Form.FRAGMENT
