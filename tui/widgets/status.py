"""The lines above and below the chat: which chat this is, and the model, its context and its speed."""

from textual.content import Content
from textual.widget import Widget

from chatbot.chat.conversation import Conversation
from chatbot.messages import ReplyStats
from chatbot.models.names import short_name
from chatbot.progress import Progress
from chatbot.translation.languages import language_name
from tui.render.bars import bar
from tui.render.wording import file_size, one_line


class Line(Widget):
    """Text at either end of one row. The left gives way when they meet."""

    ALLOW_SELECT = False
    _ends = (Content(), Content())

    def put(self, left: Content, right: Content) -> None:
        self._ends = (left, right)
        self.refresh()

    def render(self) -> Content:
        left, right = self._ends
        return left.truncate(max(1, self.size.width - right.cell_length - 2), ellipsis=True, pad=True) + "  " + right


class TitleLine(Line):
    def show(self, conversation: Conversation) -> None:
        chat = conversation.chat
        badges = [Content.styled(one_line(chat.persona.name), "$text-secondary")] if chat.persona.prompt else []
        if chat.language:
            badges.append(Content.styled(one_line(language_name(chat.language)), "$text-secondary"))
        if conversation.store.private:
            badges.append(Content.styled("private: not saved", "$text-warning"))
        title = Content.assemble(
            ("Grice  ", "bold $text-primary"), one_line(chat.title) or ("New chat", "$foreground 55%")
        )
        self.put(title, Content("  ").join([*badges, Content.styled("f1 help", "$foreground 55%")]))


class StatusLine(Line):
    def show(self, model: str, state: Progress | bool, use: ReplyStats) -> None:
        """`state` is how far the model has loaded, or whether it did."""
        colour = "$text-warning" if isinstance(state, Progress) else "$text-success" if state else "$text-error"
        name = Content.assemble(("● ", colour), one_line(short_name(model)))
        if isinstance(state, Progress):
            label = one_line(state.label.removesuffix(" model.safetensors"))[:32]
            share = state.done / (state.total or 1)
            done = (
                Content.assemble(" ", bar(share), f" {share:.0%} of {file_size(state.total)}") if state.total else "…"
            )
            self.put(name, Content.assemble(label, done))
        elif not state:
            self.put(name, Content.styled("not loaded: /model picks another", "$text-error"))
        else:
            self.put(name, Content("   ").join(_figures(use)))


def _figures(use: ReplyStats) -> list[Content]:
    share = use.tokens / (use.context_size or 1)
    meter = bar(share, "$text-warning" if use.left_out else "$text-primary")
    figures = [Content.assemble(meter, f" {use.tokens:,}/{use.context_size:,}")]
    if use.left_out:
        figures.append(Content.styled(f"{use.left_out:,} left out", "$text-warning"))
    if use.tokens_per_s:
        figures.append(Content(f"{use.tokens_per_s:.1f} tok/s"))
    return figures
