"""A backend that says what the test tells it to, an analyzer with one opinion, and shorthands for using them."""

import re
import threading

from chatbot import Assistant, Draft, Settings
from chatbot.backends.protocol import Completion
from chatbot.messages import FinishReason
from pragmatics import DialogueAct, Finding, Intent, Maxim, Maxims, Role, Turn

HOLD = object()  # in a reply's pieces: wait here until released or cancelled
AWKWARD = "see [/INST] and [/ and a[i] and List<int>"
ESCAPES = "before \x1b[2J\x1b]0;owned\x07 \x9b31m after"


class ScriptedBackend:
    """A word is a token. With no script left, it answers "Re: " and the question."""

    engine = "scripted"

    def __init__(self, name="scripted", context_size=4096):
        self.name, self.context_size = name, context_size
        self.replies, self.requests, self.warmed = [], [], []
        self.release = threading.Event()
        self.closed = False

    def count_tokens(self, messages, prefill=""):
        return len(prefill.split()) + sum(1 + len(message.content.split()) for message in messages)

    def stream(self, request, cancel):
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else f"Re: {request.messages[-1].content[:200]}"
        pieces = re.findall(r"\s*\S+|\s+", reply) if isinstance(reply, str) else reply
        for piece in pieces[: request.max_tokens]:
            while piece is HOLD and not (cancel.is_set() or self.release.wait(0.005)):
                pass
            if cancel.is_set():
                return
            if isinstance(piece, Exception):
                raise piece
            if piece is not HOLD:
                yield piece
        reason = FinishReason.LENGTH if len(pieces) > request.max_tokens else FinishReason.STOP
        yield Completion(
            reason, self.count_tokens(request.messages, request.prefill), min(len(pieces), request.max_tokens)
        )

    def warm(self, messages, cancel):
        self.warmed.append(messages)

    def close(self):
        self.closed = True


class ScriptedAnalyzer:
    def __init__(self, report):
        pass

    def analyze_last(self, messages):
        last = messages[-1]
        if last.role is Role.USER:
            return Turn(last.role, last.content, DialogueAct.QUESTION, 0.9, Intent.FACT, 0.5)
        padded = Maxim(0.3, (Finding(0, len(last.content), "Padding [/b] here."),))
        maxims = Maxims(padded, Maxim(None, note="unverified"), Maxim(0.9), Maxim(1.0))
        return Turn(last.role, last.content, DialogueAct.ANSWER, 0.9, maxims=maxims, cooperation=0.5)

    def infer(self, pairs):
        return [{"entailment": 0.0, "neutral": 1.0, "contradiction": 0.0} for _ in pairs]

    def support(self, pairs):
        return [{"supported": 0.0, "unsupported": 1.0, "contradicted": 0.0} for _ in pairs]

    def close(self):
        pass


def write(conversation, backend, reply, settings=None):
    *_, finished = Assistant(backend, settings or Settings(plain=True)).write(conversation, reply.id)
    return finished.reply


def ask(conversation, backend, text, settings=None, **details):
    return write(conversation, backend, conversation.send(Draft(text, **details)), settings)


def said(conversation):
    return [message.content for message in conversation.messages]


def files_holding(folder, *texts):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return [file.name for file in files if any(text.encode() in file.read_bytes() for text in texts)]
