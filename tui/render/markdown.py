"""Lay a reply's Markdown out as styled lines of a given width.

Textual's Markdown makes several widgets for each list item and rebuilds them at every token, which
takes the cores that the model is using. Here a reply is plain lines, and finished paragraphs are cached.
"""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from rich import box
from rich.console import Console
from rich.style import Style
from rich.table import Column, Table
from rich.text import Text

from pragmatics.text.memo import memoized
from tui.render.fences import nesting_fence
from tui.render.formulas import mask, unmask
from tui.render.wording import visible

# What a parser would swallow or rewrite (<int>, &amp;, [1]: a note, C:\*.txt) is left as it was written.
PARSER = MarkdownIt("js-default").disable(["autolink", "entity", "image", "reference", "text_join"])
PARSER.normalizeLink = str  # type: ignore[method-assign, assignment]
BLOCK_PARSER = MarkdownIt("js-default").disable(["inline", "reference"])
BLOCK_PARSER.block.ruler.at("fence", nesting_fence, {"alt": ["paragraph", "blockquote", "list"]})
CONSOLE = Console(markup=False, emoji=False, highlight=False, legacy_windows=False)
NARROWEST = 8
CODE_BLOCKS = ("fence", "code_block")
OPERAND = re.compile(r"[A-Za-z0-9α-ωΑ-Ω²³)\]}|%]")


@dataclass(frozen=True)
class Palette:
    heading: Style
    muted: Style
    code: Style
    keyword: Style
    string: Style
    number: Style
    block: Style


def code_blocks(source: str) -> list[str]:
    """Those that the screen numbers. They are exact, unless an odd line break makes the screen find others."""
    exact, shown = (
        [unmask(token.content).removesuffix("\n") for token in BLOCK_PARSER.parse(text) if token.type in CODE_BLOCKS]
        for text in (mask(source), mask(visible(source)))
    )
    return exact if len(exact) == len(shown) else shown


def lay_out(source: str, width: int, palette: Palette) -> list[Text]:
    source = mask(source)
    return _Layout(source, palette).blocks(SyntaxTreeNode(BLOCK_PARSER.parse(source)).children, width)


def lay_out_plain(source: str, width: int, palette: Palette) -> list[Text]:
    """As written, with no Markdown read."""
    return [line for paragraph in source.strip().split("\n") for line in _wrapped(paragraph, width)]


@memoized(1024)
def _wrapped(paragraph: str, width: int) -> Sequence[Text]:
    return list(Text(paragraph).wrap(CONSOLE, max(width, NARROWEST), overflow="fold", tab_size=4))


class _Layout:
    def __init__(self, source: str, palette: Palette) -> None:
        self._lines = source.split("\n")
        self._palette = palette
        self._code_blocks = 0

    def blocks(self, nodes: Sequence[SyntaxTreeNode], width: int, spaced: bool = True) -> list[Text]:
        lines: list[Text] = []
        for node in nodes:
            if lines and spaced:
                lines.append(Text())
            lines += self._block(node, max(width, NARROWEST))
        return lines

    def _block(self, node: SyntaxTreeNode, width: int) -> Sequence[Text]:
        palette = self._palette
        match node.type:
            case "paragraph" | "heading":
                style = palette.heading + Style(bold=True) if node.type == "heading" else Style.null()
                return _paragraph(node.children[0].content, width, palette, style)
            case "fence" | "code_block":
                self._code_blocks += 1
                language = unmask(node.info).strip().partition(" ")[0]
                return _code(unmask(node.content), language, self._code_blocks, width, palette)
            case "bullet_list" | "ordered_list":
                return list(self._list(node, width))
            case "blockquote":
                return [
                    Text.assemble(("▎ ", palette.muted), line)
                    for line in self.blocks(node.children, width - 2) or [Text()]
                ]
            case "table":
                return self._table(node, width)
        return [Text("─" * width, palette.muted)]

    def _list(self, node: SyntaxTreeNode, width: int) -> Iterator[Text]:
        # Numbers stay as written, since "1969." may be a whole answer. So does a plus, which may be a sum's.
        markers = [item.info + item.markup if item.info or item.markup == "+" else "•" for item in node.children]
        indent = max(map(len, markers)) + 1
        loose = any(child.type == "paragraph" and not child.hidden for item in node.children for child in item.children)
        for place, (marker, item) in enumerate(zip(markers, node.children, strict=True)):
            if place and loose:
                yield Text()
            for row, line in enumerate(self.blocks(item.children, width - indent, loose) or [Text()]):
                yield Text.assemble((("" if row else marker + " ").rjust(indent), self._palette.heading), line)

    def _table(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        head, *body = (
            [_inline(cell.children[0].content, self._palette) for cell in row.children]
            for part in node.children
            for row in part.children
        )
        written = "\n".join(self._lines[slice(*node.map or (0, 0))])
        if any(len(re.findall(r"(?<!\\)\|", line.strip("|> \t"))) >= len(head) for line in written.split("\n")):
            return list(_paragraph(written, width, self._palette, Style.null()))  # a table drops surplus cells
        table = Table(
            *(Column(cell, overflow="fold") for cell in head), box=box.ROUNDED, border_style=self._palette.muted
        )
        for row in body:
            table.add_row(*row)
        lines = CONSOLE.render_lines(table, CONSOLE.options.update(width=width), pad=False)
        return [Text.assemble(*((part.text, part.style or "") for part in line)) for line in lines]


@memoized(1024)
def _paragraph(source: str, width: int, palette: Palette, style: Style) -> Sequence[Text]:
    text = _inline(source, palette)
    text.stylize_before(style)
    return list(text.wrap(CONSOLE, width, overflow="fold", tab_size=4))


def _inline(source: str, palette: Palette) -> Text:
    text = Text()
    marks = {
        "em": Style(italic=True),
        "strong": Style(bold=True),
        "s": Style(strike=True),
        "link": Style(underline=True),
    }

    def add(node: SyntaxTreeNode) -> None:
        start = len(text)
        # __init__ and a*b*c are code and arithmetic far more often than emphasis.
        literal = node.type in ("em", "strong") and (node.markup == "__" or OPERAND.match(text.plain[-1:]))
        if node.type in marks:
            text.append(node.markup if literal else "")
            for child in node.children:
                add(child)
            if literal:
                text.append(node.markup)
            else:
                text.stylize(marks[node.type], start)
            if node.type == "link" and node.attrs["href"] != text.plain[start:]:
                text.append(f" ({node.attrs['href']})", palette.muted)
        elif node.type in ("softbreak", "hardbreak"):  # a poem keeps its lines
            text.append("\n")
        elif node.type == "text_special":
            text.append(node.markup)
        else:
            text.append(node.content, palette.code if node.type == "code_inline" else None)

    try:
        for child in SyntaxTreeNode(PARSER.parseInline(source)[0].children or []).children:
            add(child)
    except RecursionError:  # the parser limits how deep blocks nest, but not emphasis
        return Text(unmask(source))
    text.plain = unmask(text.plain)
    return text


@memoized(64)
def _code(code: str, language: str, number: int, width: int, palette: Palette) -> Sequence[Text]:
    button = Text(f"copy {number}", palette.muted + Style.from_meta({"@click": f"copy_code({number})"}))
    label = Text(language[: max(0, width - len(button) - 3)], palette.muted)
    lines = [Text.assemble(label, " " * (width - 2 - label.cell_len - len(button)), button)]
    for line in _highlight(code.removesuffix("\n").expandtabs(4), language, palette).split(allow_blank=True):
        first, *rest = [line] if line.cell_len <= width - 2 else line.wrap(CONSOLE, width - 4, overflow="fold")
        lines += [first, *(Text.assemble(("↪ ", palette.muted), part) for part in rest)]
    return [Text.assemble(" ", line, " " * (width - 1 - line.cell_len), style=palette.block) for line in lines]


def _highlight(code: str, language: str, palette: Palette) -> Text:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False) if language else None
    except ClassNotFound:
        lexer = None
    tokens = list(lexer.get_tokens(code)) if lexer else []
    if "".join(value for _, value in tokens) != code:  # some lexers drop an unfinished last line
        return Text(code)
    return Text.assemble(*((value, _token_style(str(kind), palette)) for kind, value in tokens))


@functools.lru_cache(256)
def _token_style(kind: str, palette: Palette) -> Style:
    styles = {
        r"Comment": palette.muted + Style(italic=True),
        r"Keyword|Operator\.Word|Name\.Tag": palette.keyword,
        r"Literal\.String|Generic\.Inserted": palette.string,
        r"Literal|Name\.(Constant|Decorator|Attribute|Variable)|Generic\.Deleted": palette.number,
        r"Name\.(Function|Class|Builtin|Exception)": palette.heading,
    }
    return next((style for pattern, style in styles.items() if re.match(rf"Token\.({pattern})", kind)), Style.null())
