"""The saved chats, with a search box."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message as Notice
from textual.widgets import Input, OptionList, Static

from chatbot.errors import explain
from chatbot.store import ChatSummary, Store
from tui.render.wording import age, counted, one_line

LISTED = 100
SEARCH_PAUSE_S = 0.1


class ChatList(Vertical):
    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("enter", "pick('open')", "Open the chat", priority=True),
        Binding("ctrl+r", "pick('rename')", "Rename it", priority=True),
        Binding("ctrl+d", "pick('delete')", "Delete it", priority=True),
    ]

    @dataclass
    class Picked(Notice):
        verb: str
        store: Store
        chat_id: str
        query: str
        message_id: str | None  # where the search found it

    def __init__(self, stores: Sequence[Store]) -> None:
        super().__init__()
        self._stores = stores
        self._found: list[tuple[Store, ChatSummary]] = []
        self._listed_for: str | None = None
        self.search = Input(placeholder="Search chats", compact=True)
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._note, self._keys = Static(markup=False), Static("ctrl+o search")

    def compose(self) -> ComposeResult:
        yield from (self.search, self._list, self._note, self._keys)

    def reload(self, current_id: str | None = None) -> None:
        query = self._listed_for = self.search.value.strip()
        try:
            found = [
                (store, one)
                for store in self._stores
                for one in (store.search(query, LISTED) if query else store.recent(LISTED))
            ]
            found.sort(key=lambda pair: -pair[1].chat.updated)
            entries = [_entry(store, summary) for store, summary in found]
        except Exception as error:  # a damaged value can raise any kind
            self._note.update(one_line(f"The chats cannot be listed. {explain(error)}"))
            return
        self._found = found
        self._list.set_options(entries)
        ids = [summary.chat.id for _, summary in self._found]
        self._list.highlighted = ids.index(current_id) if current_id in ids else 0
        if not ids:
            self._note.update("No chat holds that" if query else "No chats yet")
        else:
            self._note.update(f"Latest {LISTED}; search for more" * (len(ids) >= LISTED))

    def on_descendant_focus(self) -> None:
        self._keys.update("ctrl+r rename · ctrl+d delete")

    def on_descendant_blur(self) -> None:
        self._keys.update("ctrl+o search")

    def on_input_changed(self) -> None:
        self.set_timer(SEARCH_PAUSE_S, self._catch_up)

    def _catch_up(self) -> None:
        if self._listed_for != self.search.value.strip():
            self.reload()

    def action_move(self, step: int) -> None:
        (self._list.action_cursor_down if step > 0 else self._list.action_cursor_up)()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.action_pick("open")

    def action_pick(self, verb: str) -> None:
        self._catch_up()
        if self._list.highlighted is not None:
            store, summary = self._found[self._list.highlighted]
            self.post_message(self.Picked(verb, store, summary.chat.id, self.search.value, summary.message_id))


def _entry(store: Store, summary: ChatSummary) -> Content:
    when = "private" if store.private else age(summary.chat.updated)
    about = summary.excerpt or f"{when} · {counted(summary.message_count, 'message')}"
    return Content.assemble(one_line(summary.chat.title), "\n", (one_line(about), "dim"))
