"""Run the command that is typed in the chat screen, or whose key is pressed."""

import difflib
from dataclasses import replace
from functools import partial

from textual.binding import Binding

from chatbot.errors import GriceError
from chatbot.messages import Draft, Message
from tui.commands.registry import COMMANDS, SLASH, Call, suggestions, typed_command
from tui.screens.chat import ChatScreen
from tui.screens.dialogs import Ask
from tui.widgets.message import MessageView
from tui.widgets.suggestions import Suggestion


class CommandScreen(ChatScreen):
    BINDINGS = [Binding(one.key, f"command('{one.name}')") for one in COMMANDS.values() if one.key]

    def _suggestions(self, text: str) -> list[Suggestion]:
        return suggestions(self, text)

    def _unsent(self, draft: Draft) -> Draft:
        """A command is no message. It is not saved either: a search for a private word must not put it on disk."""
        typed = SLASH.fullmatch(draft.text)
        return replace(draft, text="") if typed and (typed["name"].lower() in COMMANDS or not typed["space"]) else draft

    def _submit(self, draft: Draft) -> None:
        if typed := typed_command(draft.text.rstrip()):
            self._run_typed(typed["name"].lower(), typed["argument"] or "", draft)
        else:
            escaped = draft.text.startswith("//") and SLASH.fullmatch(draft.text[1:]) and draft.text[2:3].isalpha()
            super()._submit(replace(draft, text=draft.text[1:]) if escaped else draft)

    def _run_typed(self, name: str, argument: str, draft: Draft) -> None:
        if name not in COMMANDS:
            guess = "".join(f"Did you mean /{close}? " for close in difflib.get_close_matches(name, COMMANDS, 1))
            raise GriceError(f"There is no command /{name}. {guess}To send it as a message, start with //.")
        if argument and not COMMANDS[name].argument:
            raise GriceError(f"/{name} takes nothing after it. To send this as a message, start with //.")
        self.editor.load(replace(draft, text=""))
        if COMMANDS[name].takes_text and argument:
            try:
                COMMANDS[name].run(Call(self, argument.strip()))
            except Exception:
                self.editor.load(draft)  # it may hold a long paste
                raise
            self._draft_changed(self.editor.draft)
            return
        self._draft_changed(self.editor.draft)
        self.action_command(f"{name} {argument}")

    def action_command(self, line: str, selected: Message | None = None) -> None:
        name, _, argument = line.partition(" ")
        command = COMMANDS[name]
        if command.needs_argument and not argument.strip():
            dialog = Ask(command.about, partial(command.offers, self))
            self.app.push_screen(
                dialog, lambda answer: self.action_command(f"{name} {answer}", selected) if answer else None
            )
            return
        with self.reporting():
            command.run(Call(self, argument.strip(), selected or self.selected))

    def on_message_view_commanded(self, event: MessageView.Commanded) -> None:
        if event.message.id in self.conversation.tree:  # a quick key may have opened another chat since
            self.action_command(event.command, event.message)
