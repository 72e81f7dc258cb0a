"""A share, drawn as a bar."""

from textual.content import Content

BAR_CELLS = 10


def bar(share: float, colour: str = "$text-primary", cells: int = BAR_CELLS) -> Content:
    filled = min(cells, round(share * cells))
    return Content.assemble(("━" * filled, colour), ("━" * (cells - filled), "$foreground 15%"))
