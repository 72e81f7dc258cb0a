"""Qualify the model's promise to remember, which it cannot keep."""

import re

from chatbot.policy.gate import Rule
from chatbot.policy.phrases import reply

PROMISE = re.compile(
    r"(?im)(?:^|[.,!] )I(?:['’]ll|['’]ve| will| shall| have)(?: \w+){0,3} "
    r"(?:remember|noted?|saved?|stored?|memori[sz]ed|(?:keep|bear)(?: \w+){0,3} in mind)\b|^noted\b"
)


class Promises(Rule):
    def begin(self) -> None:
        self.doubts = ()

    def closing(self, text: str) -> str:
        self.doubts = (reply("only_here"),) if PROMISE.search(text) else ()
        return "".join(self.doubts)
