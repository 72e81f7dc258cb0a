"""The branch in view. Only its end is on screen at first, so a long chat opens as fast as a short one."""

from collections.abc import Mapping
from dataclasses import fields

from rich.style import Style
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.events import Click
from textual.widgets import Static

from chatbot.analyst import Analyst
from chatbot.conversation import Conversation
from chatbot.messages import Message
from tui.markdown import Palette
from tui.widgets.message import MessageView, Standing
from tui.wording import counted

WELCOME = Content.from_markup(
    "[b $text-primary]Grice[/]\n[$foreground 55%]A private chatbot for your terminal[/]\n\n"
    "[$text-accent]/[/] commands    [$text-accent]ctrl+o[/] chats    [$text-accent]f1[/] help"
)


class Transcript(VerticalScroll, can_focus=False, inherit_bindings=False):
    COMPONENT_CLASSES = {f"prose--{field.name}" for field in fields(Palette)}
    BINDINGS = [
        Binding("up,k", "select(-1)", "Earlier message"),
        Binding("down,j", "select(1)", "Later message"),
    ]

    def __init__(self, analyst: Analyst) -> None:
        super().__init__()
        self._analyst = analyst
        self.views: list[MessageView] = []
        self._conversation: Conversation | None = None
        self._activities: Mapping[str, str] = {}
        self._first = 0
        self._palette: Palette | None = None
        self._column = Vertical(id="column")
        self._earlier = Static(id="earlier")
        self._welcome = Static(WELCOME, id="welcome")

    def compose(self) -> ComposeResult:
        yield self._welcome
        with self._column:
            yield self._earlier

    def palette(self) -> Palette:
        if self._palette is None:
            styles = {field.name: self.get_component_rich_style(f"prose--{field.name}") for field in fields(Palette)}
            block = styles.pop("block").background_style
            self._palette = Palette(block=block, **{name: Style(color=style.color) for name, style in styles.items()})
        return self._palette

    def notify_style_update(self) -> None:
        self._palette = None
        super().notify_style_update()

    def show(self, conversation: Conversation, activities: Mapping[str, str]) -> None:
        """Make the screen match the conversation. `activities` says what each pending reply is doing."""
        path = conversation.messages
        opened = conversation is not self._conversation
        if opened or self._first >= len(path) or len(path) - self._first > len(self.views) + self._page(path):
            self._first = len(path) - self._page(path)
            self.anchor()
        self._first = min(self._first, len(path) - self._page(path))  # or there would be nothing to scroll
        self._conversation, self._activities = conversation, activities
        left_out = conversation.context_use.left_out
        staying = set() if opened else {message.id for message in path[self._first :]}
        kept = {view.message.id: view for view in self.views if view.message.id in staying}
        self._column.remove_children(view for view in self.views if view.message.id not in staying)
        self.views = []
        for place, message in enumerate(path[self._first :], self._first):
            siblings = conversation.tree.siblings(message)
            standing = Standing(
                version=siblings.index(message.id) + 1,
                versions=len(siblings),
                unseen=place < left_out,
                unseen_above=left_out if place == left_out else 0,
                activity=activities.get(message.id, ""),
                last=place == len(path) - 1,
                turn=self._analyst.turn(conversation, message),
            )
            if view := kept.get(message.id):
                view.show(message, standing)
            else:
                view = MessageView(message, standing, self.palette)
                self._column.mount(view, after=self.views[-1] if self.views else self._earlier)
            self.views.append(view)
        # Even at the lowest priority, analysis would delay a reply's first token, so it waits for that.
        awaited = any(view.message.id in activities and not view.message.content for view in self.views)
        self._analyst.want(conversation, [one for one in path[self._first :] if not (awaited or one.id in activities)])
        self._earlier.update(f"↑ {counted(self._first, 'earlier message')}")
        self._earlier.display = self._first > 0
        self._welcome.display, self._column.display = not path, bool(path)

    def _page(self, messages: list[Message]) -> int:
        """How many of the last messages are sure to fill more than the screen."""
        rows = 0
        for count, message in enumerate(reversed(messages), 1):
            rows += 2 + min(12, max(message.content.count("\n"), len(message.content) // 100))
            if rows > 1.5 * self.app.size.height:
                return count
        return len(messages)

    def view_of(self, message_id: str) -> MessageView | None:
        return next((view for view in reversed(self.views) if view.message.id == message_id), None)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value <= 0 < old_value and self.max_scroll_y:
            self._show_earlier()

    def on_click(self, event: Click) -> None:
        if event.widget is self._earlier:
            self._show_earlier()

    def _show_earlier(self) -> None:
        if self._first and self._conversation:
            top = self.views[0]
            self._first -= self._page(self._conversation.messages[: self._first])
            self.show(self._conversation, self._activities)
            self.release_anchor()
            self.call_after_refresh(lambda: self.scroll_to(y=top.virtual_region.y - 2, animate=False))

    def select(self, view: MessageView) -> None:
        self.release_anchor()
        view.focus(scroll_visible=False)
        self.call_after_refresh(self.scroll_to_widget, view, animate=False)

    def action_select(self, step: int) -> None:
        focused = self.screen.focused
        if focused in self.views[:1] and step < 0:
            self._show_earlier()
        place = (self.views.index(focused) if isinstance(focused, MessageView) else len(self.views)) + step
        if place >= len(self.views):
            self.screen.query_one("Composer").focus()
            self.anchor()
        elif place >= 0:
            self.select(self.views[place])
