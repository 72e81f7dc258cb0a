"""Say a reply aloud."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from chatbot.errors import CancelledError, GriceError
from chatbot.progress import Progress, Reporter
from pragmatics import Role
from tui.commands.background import in_background
from tui.commands.registry import Call, command
from tui.screens.chat import ChatScreen

_speaking: WeakKeyDictionary[ChatScreen, object] = WeakKeyDictionary()


@command("speak", "Say the reply aloud, or stop", key="f5")
def speak(call: Call) -> None:
    screen = call.screen
    if _speaking.pop(screen, None):
        return
    if not (message := call.selected or call.last_written):
        raise GriceError("There is no reply to say yet.")
    translation = message.translation if message.role is Role.ASSISTANT else None
    text, turn = message.shown if message.translation else message.said, object()
    _speaking[screen] = turn

    def work(report: Reporter) -> Callable[[], object]:
        from chatbot.speech.speaking import language_of, say

        def until_stopped(progress: Progress) -> None:
            report(progress)
            if _speaking.get(screen) is not turn:
                raise CancelledError

        try:
            say(text, translation.language if translation else language_of(text), until_stopped)
        finally:
            if _speaking.get(screen) is turn:
                del _speaking[screen]
        return lambda: None

    in_background(screen, work)
