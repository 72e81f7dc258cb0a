"""The branch in view. Only the part near the screen is mounted, so a long chat opens as fast as a short one."""

from collections.abc import Mapping
from dataclasses import fields

from rich.style import Style
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.events import Click
from textual.widgets import Static

from chatbot.chat.analyst import Analyst
from chatbot.chat.conversation import Conversation
from chatbot.chat.finding import Hit, Query
from chatbot.messages import Message
from tui.render.markdown import Palette
from tui.render.wording import counted
from tui.widgets.message import MessageView, Standing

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
        self._end: int | None = None  # where the mounted messages stop, if that is short of the chat's end
        self._last_exchange: list[Message] = []
        self._query: Query | None = None
        self._hit: Hit | None = None
        self._holding_hit = False
        self._unplaced: MessageView | None = None  # selected before it was laid out
        self._palette: Palette | None = None
        self._column = Vertical(id="column")
        self._earlier, self._later = Static(id="earlier"), Static(id="later")
        self._welcome = Static(WELCOME, id="welcome")

    def compose(self) -> ComposeResult:
        yield self._welcome
        with self._column:
            yield from (self._earlier, self._later)

    def on_mount(self) -> None:
        self.screen.screen_layout_refresh_signal.subscribe(self, self._laid_out)

    @property
    def messages(self) -> list[Message]:
        return self._conversation.messages if self._conversation else []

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
        last_page = len(path) - self._page(path)
        outgrown = self._end is None and last_page - self._first > len(self.views)
        if opened or outgrown or self._first >= len(path):
            self._first, self._end = last_page, None
            self.anchor()
        self._first = min(self._first, last_page)  # or there would be nothing to scroll
        self._end = self._end if self._end and self._end < len(path) else None
        self._conversation, self._activities, self._last_exchange = conversation, activities, path[-2:]
        mounted = path[self._first : self._end]
        left_out = conversation.context_use.left_out
        staying = set() if opened else {message.id for message in mounted}
        kept = {view.message.id: view for view in self.views if view.message.id in staying}
        self._column.remove_children(view for view in self.views if view.message.id not in staying)
        self.views = []
        for place, message in enumerate(mounted, self._first):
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
                view.mark(self._query, self._hit)
                self._column.mount(view, after=self.views[-1] if self.views else self._earlier)
            self.views.append(view)
        self._ask_for_labels()
        self._earlier.update(f"↑ {counted(self._first, 'earlier message')}")
        self._later.update(f"↓ {counted(len(path) - self._first - len(mounted), 'later message')}")
        self._earlier.display, self._later.display = self._first > 0, self._end is not None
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

    def _on_screen(self) -> list[MessageView]:
        visible = self.screen._compositor.visible_widgets  # asking each view for its region would lay them all out
        return [view for view in self.views if view in visible]

    def _laid_out(self, screen: object = None) -> None:
        """After any change of size or scroll. Labels that appear move the text, so a hit is put in place anew."""
        if self._holding_hit and self._hit and (view := self.view_of(self._hit.message_id)):
            self.scroll_y = view.virtual_region.y + view.marked_row() - self.size.height // 3
            super().release_anchor()
        if self._unplaced and self._unplaced.size:
            self.call_after_refresh(self.scroll_to_widget, self._unplaced, animate=False)
            self._unplaced = None
        self._ask_for_labels()

    def _ask_for_labels(self) -> None:
        """For the messages on screen, and then for the last exchange, which the side panel shows."""
        if not self._conversation:
            return
        tree = self._conversation.tree
        wanted = [*self._last_exchange, *(view.message for view in self._on_screen())]
        # Reading a question would delay the first token of its reply, so it waits for that.
        awaited = {tree[one].parent_id for one in self._activities if one in tree and not _has_begun(tree[one])}
        self._analyst.want(self._conversation, [one for one in wanted if one.id not in {*awaited, *self._activities}])

    def mark(self, query: Query | None, hit: Hit | None = None) -> None:
        """Highlight the query's matches, and bring the hit into view. It stays there until the user scrolls."""
        self._query, self._hit = query, hit
        if hit and not self.view_of(hit.message_id):
            path = self.messages
            place = [message.id for message in path].index(hit.message_id)
            self._first, self._end = place - self._page(path[:place]), place + 1 + self._page(path[:place:-1])
            self._show_again()
        for view in self.views:
            view.mark(query, hit)
        self._holding_hit = bool(hit)
        if hit:
            super().release_anchor()
            self.refresh(layout=True)

    def release_anchor(self) -> None:
        """Textual calls this whenever the user scrolls."""
        self._holding_hit = False
        super().release_anchor()

    def go_to_end(self) -> None:
        self.mark(None)
        if self._end is not None:
            self._first, self._end = len(self.messages), None
            self._show_again()
        self.anchor()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if self._holding_hit or not self.max_scroll_y:
            return
        if new_value <= 0 < old_value:
            self._show_earlier()
        elif new_value >= self.max_scroll_y > old_value:
            self._show_later()

    def on_click(self, event: Click) -> None:
        if event.widget is self._earlier:
            self._show_earlier()
        elif event.widget is self._later:
            self._show_later()

    def _show_again(self) -> None:
        if self._conversation:
            self.show(self._conversation, self._activities)

    def _show_earlier(self) -> None:
        if self._first:
            top = self.views[0]
            self._first -= self._page(self.messages[: self._first])
            self._show_again()
            self.release_anchor()
            self.call_after_refresh(lambda: self.scroll_to(y=top.virtual_region.y - 2, animate=False))

    def _show_later(self) -> None:
        if self._end is not None:
            self._end += self._page(self.messages[self._end :][::-1])
            self._show_again()
            self.release_anchor()

    def select(self, view: MessageView) -> None:
        self.release_anchor()
        self._unplaced = None if view.is_mounted else view
        view.focus(scroll_visible=False)
        self.call_after_refresh(self.scroll_to_widget, view, animate=False)

    def action_select(self, step: int) -> None:
        focused = self.screen.focused
        if not isinstance(focused, MessageView):
            found = self._hit and self.view_of(self._hit.message_id)
            if views := [found] if found else self._on_screen() if self._anchor_released else self.views:
                self.select(views[-1])
            return
        if focused is self.views[0] and step < 0:
            self._show_earlier()
        elif focused is self.views[-1] and step > 0:
            self._show_later()
        place = self.views.index(focused) + step
        if place >= len(self.views):
            self.screen.query_one("Composer").focus()
            self.go_to_end()
        elif place >= 0:
            self.select(self.views[place])


def _has_begun(reply: Message) -> bool:
    return bool(reply.content or reply.reasoning)
