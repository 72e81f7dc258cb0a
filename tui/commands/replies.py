"""Commands on one message: the selected one, or else the latest that suits."""

from dataclasses import replace

from chatbot.errors import GriceError
from chatbot.messages import Draft, FinishReason, Message
from pragmatics import DialogueAct, Intent, Role
from tui.commands.registry import Call, command, matching
from tui.render.markdown import code_blocks
from tui.widgets.prose import as_markdown


def _target(call: Call, role: Role) -> Message:
    latest = (message for message in reversed(call.screen.conversation.messages) if message.role is role)
    message = call.selected or next(latest, None)
    if message is None:
        raise GriceError("There are no messages yet. Send one first.")
    return call.screen.conversation.tree[message.id]


def chosen_reply(call: Call) -> Message:
    message = _target(call, Role.ASSISTANT)
    if message.role is not Role.ASSISTANT:
        raise GriceError("That is for replies. Select one first.")
    return message


@command("retry", "Write another reply, keeping this one", key="ctrl+r")
def retry(call: Call) -> None:
    screen, message = call.screen, _target(call, Role.ASSISTANT)
    screen.model.worker.stop([message.id])
    screen.answer(screen.conversation.retry(message))


@command("continue", "Continue a reply that was cut or stopped")
def carry_on(call: Call) -> None:
    reply = chosen_reply(call)
    if reply.finish_reason is FinishReason.STOP or reply.id in call.screen.model.worker.pending():
        raise GriceError("This reply was not cut short, so there is nothing to continue.")
    call.screen.answer(reply)


@command("edit", "Edit your last message, keeping the old one")
def edit(call: Call) -> None:
    message = _target(call, Role.USER)

    def begin() -> None:
        call.screen.conversation.branch_point = None
        call.screen.editor.begin_edit(Draft(message.content, message.attachments, message.id))
        call.screen.redraw()

    call.screen.leaving_edit(begin)


@command("branch", "Go on from an earlier reply, in a new branch")
def branch(call: Call) -> None:
    screen = call.screen
    if call.selected is None:
        screen.transcript.action_select(-1)
        screen.tell("Pick a reply with ↑ and ↓, then press b.")
        return
    if screen.editor.draft.edit_of:
        raise GriceError("An edit is under way. Send it, or cancel it with esc, before you branch.")
    reply = chosen_reply(call)
    screen.conversation.branch_point = None if reply.id == screen.conversation.chat.leaf_id else reply.id
    screen.redraw()
    screen.back_to_editor()


def _switch(call: Call, step: int) -> None:
    screen, tree = call.screen, call.screen.conversation.tree
    candidates = [call.selected] if call.selected else screen.conversation.messages[::-1]
    fork = next((message for message in candidates if len(tree.siblings(message)) > 1), None)
    if fork is None:
        raise GriceError("There is no other version. Retry or edit to make one.")
    selecting = screen.selected is not None
    shown = screen.conversation.switch(fork, step)
    screen.redraw()
    if selecting and (view := screen.transcript.view_of(shown.id)):
        screen.transcript.select(view)


@command("previous", "Show the previous version or branch")
def previous_version(call: Call) -> None:
    _switch(call, -1)


@command("next", "Show the next version or branch")
def next_version(call: Call) -> None:
    _switch(call, 1)


@command("copy", "Copy the reply, or its Nth code block", "[N]", key="ctrl+t")
def copy(call: Call) -> None:
    message = _target(replace(call, selected=call.selected or call.last_written), Role.ASSISTANT)
    view = call.screen.transcript.view_of(message.id)
    text = message.said if view and view.english else message.shown
    what = "the message" if call.selected else "the reply"
    if not text:
        raise GriceError("There is no text to copy yet.")
    if call.argument:
        blocks = dict(enumerate(code_blocks(as_markdown(message) if message.is_json else text), 1))
        number = int(call.argument) if call.argument.isdecimal() else len(blocks) if call.argument == "code" else 0
        if number not in blocks:
            raise GriceError(f"There is no code block {call.argument} here. Each block shows its number.")
        text, what = blocks[number], f"code block {number}"
    call.screen.app.copy_to_clipboard(text)
    call.screen.tell(f"Copied {what}.")


def _rate(call: Call, rating: int) -> None:
    reply = chosen_reply(call)
    call.screen.conversation.update(reply.id, rating=0 if reply.rating == rating else rating)
    call.screen.redraw()


@command("good", "Rate the reply up; again to take it back")
def good(call: Call) -> None:
    _rate(call, 1)


@command("bad", "Rate the reply down")
def bad(call: Call) -> None:
    _rate(call, -1)


LABELS: dict[str, DialogueAct | Intent] = {str(label): label for label in (*DialogueAct, *Intent)}


def _field(label: DialogueAct | Intent) -> str:
    return "act" if isinstance(label, DialogueAct) else "intent"


@command(
    "label",
    "Correct your message's act or intent; again to take it back",
    "NAME",
    suggest=lambda screen, typed: matching({name: _field(label) for name, label in LABELS.items()}, typed),
)
def correct_label(call: Call) -> None:
    message, label = _target(call, Role.USER), LABELS.get(call.argument.lower())
    if label is None:
        raise GriceError(f"No act or intent is called {call.argument}. Type /label and a space to see them.")
    if isinstance(label, Intent) and message.role is not Role.USER:
        raise GriceError("Only your own messages have an intent. Pick an act.")
    field = _field(label)
    call.screen.conversation.update(message.id, **{field: None if getattr(message, field) is label else label})
    call.screen.redraw()
