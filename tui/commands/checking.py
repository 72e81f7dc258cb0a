"""Commands that put a finished reply to the test."""

from chatbot.errors import GriceError
from chatbot.messages import Message
from tui.commands.registry import Call, command
from tui.commands.replies import chosen_reply
from tui.screens.compare import Compare


def require_layer(call: Call) -> None:
    if call.screen.model.settings.plain:
        raise GriceError("That needs the pragmatics layer. Start Grice without --plain.")


def _finished_reply(call: Call) -> Message:
    reply = chosen_reply(call)
    require_layer(call)
    if reply.id in call.screen.model.worker.pending() or not reply.content.strip():
        raise GriceError("This reply is not written yet. Wait for it, or retry.")
    return reply


@command("repair", "Rewrite the reply to mend its weakest maxim, and pick one", key="f3")
def repair(call: Call) -> None:
    screen, conversation, original = call.screen, call.screen.conversation, _finished_reply(call)
    version = conversation.repair(original)

    def picked(repaired: bool | None) -> None:
        screen.model.worker.stop([version.id])
        with screen.reporting():
            conversation.prefer(version.id, repaired)
        screen.back_to_editor()
        screen.redraw()

    screen.app.push_screen(Compare(original, version, screen.transcript.palette), picked)
    screen.answer(version)


@command("verify", "Ask the model again, and mark the claims that change")
def verify(call: Call) -> None:
    call.screen.model.worker.verify(call.screen.conversation, _finished_reply(call).id)
    call.screen.redraw()
