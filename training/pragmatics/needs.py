"""Examples of what an answer needs that no model has: live or private facts, the future, the clock, or a referent."""

from collections import defaultdict

from pragmatics.annotate.form import sentence_form
from pragmatics.results import Form
from pragmatics.text.data_files import table
from training.classifier.examples import Label
from training.pragmatics.sources import Gathering, contents, labelled_table

CLINC150 = table(__file__, "needs")["clinc150"]
PER_INTENT = 16
PROMPTS, PROMPT_CHARACTERS = 1500, 160


def gather(data: Gathering) -> None:
    for row in labelled_table("needs"):
        text = row.text("text")
        for variant in (text, data.as_typed(text), _as_written(text)):
            data.add_text(text, variant, Label("needs", row.text("label")))
    queries = defaultdict(list)
    for row in data.public("clinc150"):
        queries[row.text("label")].append(row.text("text"))
    for need, intents in CLINC150.items():
        for text in (text for intent in intents.split() for text in data.some(queries[intent], PER_INTENT)):
            data.add_text(text, data.chance.choice([text, _as_written(text)]), Label("needs", need))
    # These were written to be answered as they stand.
    prompts = [contents(row.rows("messages"))[0] for row in data.public("dolly", "all")]
    for text in data.some([text for text in prompts if len(text) < PROMPT_CHARACTERS], PROMPTS):
        data.add_text(text, data.chance.choice([text, data.as_typed(text)]), Label("needs", "none"))


def _as_written(text: str) -> str:
    asks = sentence_form(text) is Form.INTERROGATIVE
    return text[0].upper() + text[1:] + ("?" if asks else ".") * text[-1].isalnum()
