"""Examples of politeness and sarcasm."""

import math
import re

from pragmatics.text.grammar.lexicon import conjugate, dictionary
from training.classifier.examples import Label
from training.pragmatics.sources import Gathering, graded, labelled_blocks, labelled_table

STEEPNESS = 2.5  # turns the raters' standard score into a share: one deviation above the mean is 0.92
# Wikipedia's editors hear a leading "please" as curt, and their requests are never one bare command. So commands
# from chat are put in frames, from the most direct to the most indirect, each with the share that it is polite.
FRAMES = {
    0.08: ["just {do} already.", "{do}, idiot.", "shut up and {do}.", "hurry up and {do}!"],
    0.3: ["{do}."],
    0.62: ["please {do}.", "please {do}.", "{do}, please.", "{do} pls."],
    0.78: ["could you {do}?", "can you please {do}?", "would you {do}?", "could you {do}, please?"],
    0.95: ["would you mind {doing}?", "do you mind {doing}?", "I was wondering if you could possibly {do}."],
}
COMMAND = re.compile(r"U/\S+ \[request\] (?P<verb>\w+)(?P<rest> (?!you |i )[\w '-]{3,44})\.?")
COMMANDS = 200


def _sarcasm(sarcastic: bool) -> Label:
    return Label("sarcasm", "sarcastic" if sarcastic else "not_sarcastic")


def _ladders(data: Gathering) -> None:
    found = (COMMAND.fullmatch(block[0]) for block in labelled_blocks("chat-openers"))
    commands = [
        one
        for one in found
        if one
        and one["verb"].lower() in dictionary().verbs
        and not re.search(r"(?i)\b(?:please|pls|can|need)\b", one[0])
    ]
    for command in data.some(commands, COMMANDS):
        verb = conjugate(command["verb"].lower())
        for share, frames in FRAMES.items():
            text = data.chance.choice(frames).format(
                do=verb.base + command["rest"], doing=verb.gerund + command["rest"]
            )
            text = data.as_typed(text) if data.chance.random() < 0.5 else text[0].upper() + text[1:]
            data.add_text(command[0], text, graded("politeness", "impolite", "polite", share))


def gather(data: Gathering) -> None:
    for row in data.public("politeness"):
        share = 1 / (1 + math.exp(-STEEPNESS * float(row.text("score"))))
        if row.text("label") != "neutral" or data.chance.random() < 0.3:
            data.add_text(row.text("text"), row.text("text"), graded("politeness", "impolite", "polite", share))
    for row in data.public("isarcasm"):
        data.add_text(row.text("text"), row.text("text"), _sarcasm(row.text("label") == "sarcastic"))
        if (plainly := row.find("rephrase")) and data.chance.random() < 0.3:
            data.add_text(row.text("text"), plainly, _sarcasm(False))
    for row in labelled_table("tone"):
        politeness = graded("politeness", "impolite", "polite", float(row.text("politeness")))
        data.add_text(row.text("text"), row.text("text"), politeness, _sarcasm(row.text("sarcasm") == "1"))
    _ladders(data)
