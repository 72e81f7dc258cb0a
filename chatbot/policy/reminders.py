"""Choose the memories that the model is shown, and put them in its system prompt."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chatbot.backends.annotator import Annotator, LayerError
from chatbot.messages import Persona, Source
from chatbot.policy.phrases import prompt

# How the user is, or wants to be answered, bears on turns that share no word with it.
STANDING = re.compile(r"(?i)(?:i|we|always|never|call|use|answer|reply|keep|do(?: not|n['’]?t))\b")
RELATED = 0.3  # a cosine, set on model-written pairs
ROOM = 600  # characters


def bearing_on(text: str, memories: Sequence[Source], annotator: Annotator) -> list[Source]:
    """The nearest are taken while there is room. They keep their own order, so that the prompt seldom changes."""
    try:
        cosines = annotator.similarity(text[:400], [memory.text for memory in memories])
    except LayerError:
        cosines = [0.0] * len(memories)
    chosen, room = set(), ROOM
    for cosine, memory in sorted(zip(cosines, memories, strict=True), key=lambda pair: -pair[0]):
        if (cosine >= RELATED or STANDING.match(memory.text)) and len(memory.text) <= room:
            chosen.add(memory)
            room -= len(memory.text)
    return [memory for memory in memories if memory in chosen]


def reminded(persona: Persona, memories: Sequence[Source]) -> Persona:
    if not memories:
        return persona
    told = prompt("reminders", memories="\n".join(f'- "{memory.text}"' for memory in memories))
    return replace(persona, prompt=f"{persona.prompt or prompt('assistant')}\n\n{told}")
