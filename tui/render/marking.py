"""Highlight what a search found, in the text as it is drawn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from chatbot.chat.finding import SEAM, Query

# A highlighter's colours, which read the same in every theme.
MATCH, CURRENT_MATCH = "#000000 on #e6d57a", "bold underline #000000 on #ff9632"
# What the layout adds to a text: a code line's wrap, a quote's bar, a table's border, a bullet and a button.
ADDED = re.compile(rf" ?{SEAM}[ ▎]*↪ |(?<! ){SEAM}[ ▎]*|[▎│•]|copy \d+ (?={SEAM})")


@dataclass(frozen=True)
class Marking:
    query: Query
    current: int | None = None  # which of the matches in this text, if any

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Markdown can hold a match that is not drawn, so the last one may stand in for the current one."""
        found = self.query.spans(text)
        current = None if self.current is None else min(self.current, len(found) - 1)
        return [(*span, CURRENT_MATCH if number == current else MATCH) for number, span in enumerate(found)]

    def apply(self, lines: Sequence[Text], width: int) -> tuple[list[Text], int]:
        """The lines with their matches marked, even across a wrap, and the row of the current one."""
        text = "".join(line.plain + (SEAM if line.cell_len >= width - 1 else "\n") for line in lines)
        spans = self.spans(ADDED.sub(lambda added: SEAM * len(added[0]), text))
        whole = Text("\n").join(lines)
        for start, end, style in spans:
            whole.stylize(style, start, end)
        current = next((start for start, _, style in spans if style == CURRENT_MATCH), 0)
        return list(whole.split(allow_blank=True) if spans else lines), whole.plain.count("\n", 0, current)
