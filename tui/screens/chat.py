"""The main screen. It joins the widgets to the conversation and to the model's events."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakValueDictionary

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.message import Message as Notice
from textual.screen import Screen

from chatbot.backends.annotator import Annotator
from chatbot.chat.analyst import Analyst, Opener
from chatbot.chat.assistant import Asked, Finished, Reading, Thought, Wrote
from chatbot.chat.conversation import Conversation
from chatbot.chat.finding import Hit, Query
from chatbot.chat.worker import Loaded, LoadFailed, Loading, Preparer, Verified, WorkerEvent
from chatbot.errors import GriceError, explain
from chatbot.messages import Chat, Draft, FinishReason, Message
from chatbot.settings import Settings
from chatbot.store import Store
from pragmatics import Role
from tui.render.wording import one_line
from tui.screens.approve import Approve
from tui.screens.compare import Compare
from tui.screens.dialogs import Ask, Confirm
from tui.screens.model_state import ModelState
from tui.screens.read_ahead import ReadAhead
from tui.widgets.chat_list import ChatList
from tui.widgets.editor import Editor, EditorHooks
from tui.widgets.find_bar import FindBar
from tui.widgets.message import MessageView
from tui.widgets.side_panel import SidePanel
from tui.widgets.status import StatusLine, TitleLine
from tui.widgets.suggestions import Suggestion
from tui.widgets.transcript import Transcript

# The columns from which the chat list, and then the side panel, are open from the start.
WIDE, VERY_WIDE = 120, 170
STATUS_PAUSE_S = 1.0  # redrawn at every token, the status line slows the model


class ChatScreen(Screen[None]):
    """It knows no commands: `tui/commands/dispatch.py` adds them."""

    AUTO_FOCUS = "Composer"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (WIDE, "wide")]
    BINDINGS = [
        Binding("escape", "escape"),
        Binding("up", "select_last"),
        Binding("enter", "write"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
    ]

    @dataclass
    class Heard(Notice):
        event: WorkerEvent

    class Analyzed(Notice):
        pass

    def __init__(
        self, settings: Settings, prepare: Preparer, analyze: Opener, conversation: Conversation, private_store: Store
    ) -> None:
        super().__init__()
        self.conversation, self.store, self.private_store = conversation, conversation.store, private_store
        self.analyst = Analyst(analyze, lambda: self.post_message(self.Analyzed()))
        reader = Annotator(self.analyst.judge)
        self.model = ModelState(settings, prepare, lambda event: self.post_message(self.Heard(event)), reader)
        # A chat that is still being answered is the same object when it is opened again.
        self._in_memory: WeakValueDictionary[str, Conversation] = WeakValueDictionary()
        self.read_ahead = ReadAhead(
            self, self.model, self.analyst, lambda: (self.conversation, self._unsent(self.editor.draft))
        )
        self._draft_error = ""
        self._status_shown = 0.0
        self._width = 0
        self.transcript = Transcript(self.analyst)
        self._find_bar = FindBar(self.transcript)
        self.editor = Editor(EditorHooks(self._suggestions, self._draft_changed, self._entered))
        self._chat_list = ChatList(list(dict.fromkeys([self.store, private_store])))
        self._panel, self._title, self._status = SidePanel(), TitleLine(), StatusLine()

    def compose(self) -> ComposeResult:
        self._chat_list.display = self.app.size.width >= WIDE
        self._panel.display = self.app.size.width >= VERY_WIDE
        yield self._title
        chat = Vertical(self.transcript, self._find_bar, self.editor, id="chat")
        yield Horizontal(self._chat_list, chat, self._panel)
        yield self._status

    def on_mount(self) -> None:
        self.open(self.conversation)
        # After the first paint, since loading competes for the interpreter.
        self.call_after_refresh(self.model.worker.load, self.model.settings)

    def on_unmount(self) -> None:
        with self.reporting():
            self.conversation.save_draft(self._unsent(self.editor.draft))

    def tell(self, text: str) -> None:
        self.notify(one_line(text), markup=False, timeout=3)

    def warn(self, text: str) -> None:
        self.notify(one_line(text), severity="warning", markup=False, timeout=15)

    def _complain(self, text: str, seconds: float = 8) -> None:
        self.notify(one_line(text), severity="error", markup=False, timeout=seconds)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A failure is shown, and the app goes on."""
        try:
            yield
        except Exception as error:
            if _is_for_debugging(error):
                raise
            self._complain(explain(error))

    @contextmanager
    def _drawing(self) -> Iterator[None]:
        """A chat that cannot be drawn would fail again at every event, so it gives way to a new one."""
        try:
            yield
        except Exception as error:
            chat = self.conversation.chat
            if _is_for_debugging(error) or not (self.conversation.tree or chat.leaf_id):
                raise
            self._complain(f"Chat {chat.id} cannot be shown, and may be damaged. {explain(error)}", seconds=20)
            self.start_chat(self.conversation.store)

    @property
    def selected(self) -> Message | None:
        return self.focused.message if isinstance(self.focused, MessageView) else None

    def open(self, conversation: Conversation) -> None:
        self.conversation = self._in_memory[conversation.chat.id] = conversation
        self._load_draft()
        self._find_bar.forget()
        self.back_to_editor()
        self.redraw(chats=True)
        if conversation.tree and not self.model.settings.plain:
            self.call_after_refresh(self.analyst.start)
        self.read_ahead.now()

    def start_chat(self, store: Store) -> None:
        self.open(Conversation(store, Chat(persona=self.model.settings.find_persona())))

    def _load_draft(self) -> None:
        self.editor.load(Draft())  # or a draft that cannot be read would leave another chat's, which may be private
        with self.reporting():
            self.editor.load(self.conversation.draft)

    def redraw(self, chats: bool = False) -> None:
        with self._drawing():
            self.transcript.show(self.conversation, self.model.activities())
            self._title.show(self.conversation)
            self._show_status()
            self._show_selection()
            self._show_comparison()
        if chats and self._chat_list.display:
            self._chat_list.reload(self.conversation.chat.id)

    def _show_comparison(self) -> None:
        if isinstance(compare := self.app.screen, Compare):
            compare.show(self.conversation.tree[compare.repair.id], partial(self.analyst.turn, self.conversation))

    def _show_status(self) -> None:
        self._status_shown = time.monotonic()
        model, use = self.model, self.conversation.context_use
        if model.backend:
            use = replace(use, context_size=model.backend.context_size)
        self._status.show(model.name, model.loading.progress if model.loading else bool(model.backend), use)

    def _show_selection(self) -> None:
        shown = [self.selected] if self.selected else self.conversation.messages[-2:]
        turns = [(message, self.analyst.turn(self.conversation, message)) for message in shown]
        self._panel.show(turns, self.analyst.state, bool(self.selected))
        if self.selected:
            self.editor.hint("←→ version · c copy · e edit · r retry · f repair · v verify · p panel")
        elif self.model.worker.pending():
            self.editor.hint("esc stop · enter queue")
        elif self.conversation.branch_point:
            self.editor.hint("your next message starts a branch · esc cancels")
        else:
            self.editor.hint("enter send · ctrl+j new line" + " · ↑ messages" * bool(self.conversation.tree))

    def on_descendant_focus(self) -> None:
        with self._drawing():
            self._show_selection()

    def on_chat_screen_analyzed(self) -> None:
        if self.analyst.failure:
            self.warn(self.analyst.state)
        self.redraw()
        self.read_ahead.now()

    def on_chat_screen_heard(self, heard: Heard) -> None:
        event, before = heard.event, self.model.activities()
        if isinstance(event, Loading | Reading) and event.progress.warning:
            self.warn(event.progress.warning)
        same_step = isinstance(event, Loading) and event.progress.label == self.model.step
        self.model.note(event)
        if (isinstance(event, Wrote | Thought) or same_step) and before == self.model.activities():
            if isinstance(event, Wrote | Thought) and (view := self.transcript.view_of(event.reply.id)):
                view.show(event.reply)
                self._show_comparison()
            if time.monotonic() > self._status_shown + STATUS_PAUSE_S:
                self._show_status()
            return
        if isinstance(event, LoadFailed) and event.error and (event.backend or not before):
            self._complain(event.error, seconds=20)
        if isinstance(asked := event, Asked):
            self.app.push_screen(Approve(asked), lambda _: self.model.worker.answered(asked))
        if (
            isinstance(event, Finished)
            and isinstance(top := self.app.screen, Approve)
            and top.asked.reply.id == event.reply.id
        ):
            top.dismiss()  # it was stopped meanwhile
        if isinstance(event, Verified) and event.error:
            self._complain(f"Not verified. {event.error}")
        if isinstance(event, Loaded | LoadFailed) and not self.model.settings.plain:
            self.analyst.start()  # only now, so that its download does not hold up the first reply
        self.redraw()
        if isinstance(event, Loaded) or not before:
            self.read_ahead.now()

    def _draft_changed(self, draft: Draft) -> None:
        try:
            self.conversation.save_draft(self._unsent(draft))
        except GriceError as error:
            if str(error) != self._draft_error:  # once, not at every key
                self._complain(f"The draft is not saved. {error}")
            self._draft_error = str(error)
        else:
            self._draft_error = ""
        self.read_ahead.typed(draft)

    def _entered(self, draft: Draft) -> None:
        self.app.clear_notifications()
        with self.reporting():
            self._submit(draft)

    def _submit(self, draft: Draft) -> None:
        if not draft.blank:
            sent = self.conversation.send(draft, clear_draft=True)
            self._load_draft()
            self.answer(sent)

    def _suggestions(self, text: str) -> list[Suggestion]:
        return []

    def _unsent(self, draft: Draft) -> Draft:
        """What is saved of the draft, and read ahead."""
        return draft

    def answer(self, reply: Message) -> None:
        if reply.role is Role.ASSISTANT and reply.finish_reason is not FinishReason.STOP:
            self.model.worker.write(self.conversation, reply.id)
        self.back_to_editor()
        self.redraw(chats=True)

    def on_chat_list_picked(self, event: ChatList.Picked) -> None:
        with self.reporting():
            conversation = self._in_memory.get(event.chat_id)
            if conversation is None or not (conversation is self.conversation or self.model.worker.pending()):
                conversation = Conversation.open(event.store, event.chat_id)
            if event.verb == "open":
                self._open_at(conversation, event.message_id, event.query)
            else:
                (self.rename_chat if event.verb == "rename" else self.delete_chat)(conversation)

    def rename_chat(self, conversation: Conversation, title: str = "") -> None:
        def apply(title: str | None) -> None:
            if title:
                with self.reporting():
                    conversation.rename(title)
                    self.redraw(chats=True)

        if title:
            apply(title)
        else:
            self.app.push_screen(Ask("Rename this chat", value=conversation.chat.title), apply)

    def delete_chat(self, conversation: Conversation) -> None:
        async def apply(confirmed: bool | None) -> None:
            if not confirmed:
                return
            with self.reporting():
                self.model.worker.stop(self.model.worker.pending(conversation))
                if conversation is self.conversation:
                    self.start_chat(conversation.store)
                # Scrubbing rewrites the database, which takes a moment when it is large.
                await asyncio.to_thread(conversation.store.delete, conversation.chat.id)
            self.redraw(chats=True)

        self.app.push_screen(Confirm(f"Delete “{conversation.chat.title}” for good?"), apply)

    def _open_at(self, conversation: Conversation, message_id: str | None, query: str) -> None:
        if message_id:
            conversation.show(message_id)
        self.open(conversation)
        if message_id and conversation is self.conversation:
            self.transcript.mark(Query.within(conversation.tree[message_id], query), Hit(message_id))

    def find(self, text: str) -> None:
        if self.app.size.width < WIDE:
            self._chat_list.display = False
        self._find_bar.open(text)

    def toggle_chat_list(self, query: str = "") -> None:
        if self._chat_list.has_focus_within:
            self._chat_list.display = False
            self.back_to_editor()
        else:
            self._chat_list.display = True
            self._chat_list.search.value = one_line(query)
            self._chat_list.reload(self.conversation.chat.id)
            self._chat_list.search.focus()

    def toggle_panel(self) -> None:
        self._panel.display = not self._panel.display
        if self._panel.display and self.app.size.width < VERY_WIDE and not self._chat_list.has_focus_within:
            self._chat_list.display = False  # or the chat would be squeezed between them
        self._show_selection()

    def on_resize(self, event: events.Resize) -> None:
        before, width, self._width = self._width, event.size.width, event.size.width
        if (before >= WIDE) != (width >= WIDE) and not self._chat_list.has_focus_within:
            self._chat_list.display = width >= WIDE
        if (before >= VERY_WIDE) != (width >= VERY_WIDE):
            self._panel.display = width >= VERY_WIDE
        if before:
            self.redraw(chats=True)

    def back_to_editor(self) -> None:
        if self.app.size.width < WIDE:
            self._chat_list.display = False
        self.set_focus(self.editor.composer)
        self._find_bar.close()
        self.transcript.go_to_end()

    def action_write(self) -> None:
        self.back_to_editor()

    def on_paste(self, event: events.Paste) -> None:
        self.editor.composer.paste(event.text)

    def action_select_last(self) -> None:
        self.transcript.action_select(-1)

    def action_page(self, step: int) -> None:
        (self.transcript.scroll_page_down if step > 0 else self.transcript.scroll_page_up)(animate=False)

    def action_scroll_panel(self, step: int) -> None:
        self._panel.scroll_relative(y=step * self._panel.size.height // 2, animate=False)

    def action_escape(self) -> None:
        self.app.clear_notifications()
        if self._chat_list.has_focus_within or self.selected:
            self.back_to_editor()
        elif self.model.loading and self.model.backend:
            self.model.worker.stop_loading()
        elif not self.model.worker.stop_next(self.conversation):
            self.leaving_edit(self._step_back)

    def leaving_edit(self, then: Callable[[], None]) -> None:
        """Do something that ends the edit under way, asking first if that would lose changes."""

        def go_on(confirmed: bool | None) -> None:
            if confirmed:
                with self.reporting():
                    then()

        draft, tree = self.editor.draft, self.conversation.tree
        unchanged = draft.edit_of and draft.edit_of in tree and draft.text == tree[draft.edit_of].content
        if draft.edit_of and not (draft.blank or unchanged):
            self.app.push_screen(Confirm("Discard the changes to this message?"), go_on)
        else:
            go_on(True)

    def _step_back(self) -> None:
        if edited := self.editor.draft.edit_of:
            self.conversation.save_draft(Draft(edit_of=edited))
            self._load_draft()
        self.conversation.branch_point = None
        self.back_to_editor()
        self.redraw()


def _is_for_debugging(error: Exception) -> bool:
    """With GRICE_DEBUG=1, a failure that was not foreseen ends the app with its traceback."""
    return bool(os.environ.get("GRICE_DEBUG")) and not isinstance(error, GriceError | OSError)
