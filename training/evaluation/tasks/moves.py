"""How often each move fires on people's prompts. Where one does, the example has the reply beside the plain one."""

from contextlib import closing
from dataclasses import replace
from typing import Any

from chatbot import load_settings
from chatbot.backends.engines import Engines
from chatbot.backends.window import Window
from chatbot.messages import MoveName, ReplyNotes
from chatbot.models.encoders import fetch_encoders
from chatbot.policy.loop import Options, respond
from chatbot.policy.moves.doubt import is_lookup
from chatbot.policy.reading import read_turn
from chatbot.transcripts.records import from_record
from chatbot.transcripts.transcript import MalformedError, Transcript
from pragmatics import Role
from training.data.rows import Row
from training.evaluation.cooperation.runs import play
from training.evaluation.cooperation.scenarios import Scenario
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean

REPLY_TOKENS = 128


def run(trial: Trial) -> Outcome:
    rows = trial.sample(trial.rows())
    settings = replace(load_settings(model=trial.model), temperature=0, best_of=1, plain=False)
    fetch_encoders(trial.report)
    with Engines(settings) as models:
        examples = [compare(row, models) for row in trial.each(rows)]
    fired = {"any": [bool(one["moves"]) for one in examples]}
    fired |= {move.value: [move in one["moves"] for one in examples] for move in MoveName}
    figures = [
        Figure(f"fired_{name}", Mean(), each, each) for name, each in fired.items() if name == "any" or any(each)
    ]
    return Outcome(examples, figures, settings.model)


def compare(row: Row, models: Engines) -> dict[str, Any]:
    """A turn with no move is not answered, so the rules that act only on a slip of the model's count only elsewhere."""
    chat = _chat_in(row)
    example = {"id": row.find("id"), "question": chat.messages[-1].content, "moves": []}
    if not _fires(chat, models):
        return example
    scenario = Scenario(example["id"], "", chat, lambda reply: [], REPLY_TOKENS)
    plain, layer = (play(scenario, replace(models.settings, plain=plain), models) for plain in (True, False))
    return example | {"moves": layer.moves, "reply": layer.reply, "plain": plain.reply}


def _chat_in(row: Row) -> Transcript:
    try:
        chat = from_record(row.fields)
    except MalformedError as error:
        raise row.fault(str(error)) from error
    if not chat.messages or chat.messages[-1].role is not Role.USER:
        raise row.fault("its last message is not the user's")
    return chat


def _fires(chat: Transcript, models: Engines) -> bool:
    """The moves are noted before the prompt is chosen, and so before the model writes. Only a doubt is not."""
    options = Options(replace(models.settings, max_tokens=REPLY_TOKENS), chat.chat.persona)
    turn = read_turn(chat.messages, options.settings, options.persona, options.now, models)
    if turn.is_factual and is_lookup(turn):
        return True
    with closing(respond(chat.messages, options, models)) as events:
        for event in events:
            if isinstance(event, Window) or (isinstance(event, ReplyNotes) and event.moves):
                return isinstance(event, ReplyNotes)
    return False
