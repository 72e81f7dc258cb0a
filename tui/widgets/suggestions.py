"""Ways to finish what is being typed, listed beside an editor that keeps the focus."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.content import Content
from textual.widgets import OptionList

from tui.render.wording import one_line


@dataclass(frozen=True)
class Suggestion:
    """`value` replaces what was typed. One that is not `complete` needs more after it."""

    value: str
    label: str
    about: str = ""
    complete: bool = True


class Suggestions(OptionList, can_focus=False):
    offers: Sequence[Suggestion] = ()

    def offer(self, offers: Sequence[Suggestion]) -> None:
        if offers != self.offers:
            self.offers = offers
            width = max((len(offer.label) for offer in offers), default=0) + 3
            self.set_options(
                Content.assemble(one_line(one.label).ljust(width), (one_line(one.about), "dim")) for one in offers
            )
        self.highlighted = 0 if offers else None
        self.display = bool(offers)

    @property
    def chosen(self) -> Suggestion | None:
        return self.offers[self.highlighted] if self.highlighted is not None else None

    def move(self, step: int) -> None:
        (self.action_cursor_down if step > 0 else self.action_cursor_up)()
