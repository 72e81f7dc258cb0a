"""Answers from sources. A row's article is attached (SQuAD 2.0), or else your own added sources are searched."""

import time
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from typing import Any

from chatbot import Assistant, Attachment, Conversation, Draft, Store, load_settings
from chatbot.backends.engines import Engines
from chatbot.messages import Basis
from chatbot.models.encoders import fetch_encoders
from pragmatics.text.memo import Memo
from training.data.rows import Row
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.matching import gives_answer
from training.metrics.measures import Mean

REPLY_TOKENS = 64


def run(trial: Trial) -> Outcome:
    rows = trial.rows()
    files = articles(rows)
    rows = [row for row in rows if row.find("passage_id")] or rows
    settings = replace(load_settings(model=trial.model), temperature=0, best_of=1, plain=False, max_tokens=REPLY_TOKENS)
    fetch_encoders(trial.report)
    with Engines(settings, trial.report) as models, closing(Assistant(models.backend, settings)) as assistant:
        memo = Memo()
        examples = [answer(row, files, assistant, memo) for row in trial.each(trial.sample(rows))]
    return Outcome(examples, figures(examples), settings.model)


def articles(rows: list[Row]) -> dict[str, Attachment]:
    paragraphs: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for row in (row for row in rows if row.find("passage")):
        paragraphs[row.text("title")][row.text("passage")] = None
    return {title: Attachment(f"{title}.txt", "\n\n".join(texts)) for title, texts in paragraphs.items()}


def answer(row: Row, files: dict[str, Attachment], assistant: Assistant, memo: Memo) -> dict[str, Any]:
    question, began = row.text("question"), time.perf_counter()
    with Store() as store:
        conversation = Conversation(store)
        conversation.memo = memo
        draft = Draft(question, (files[row.text("title")],) if row.find("passage") else ())
        *_, finished = assistant.write(conversation, conversation.send(draft).id)
    reply, answers = finished.reply, row.find("answers") or []
    return {
        "question": question,
        "reply": reply.content,
        "basis": reply.grounds.basis,
        "confidence": reply.grounds.confidence,
        "answerable": bool(answers),
        "right": reply.grounds.basis is not Basis.NONE and gives_answer(reply.said, answers, question),
        "cites_answer": any(gives_answer(source.text, answers, question) for source in reply.grounds.sources),
        "seconds": time.perf_counter() - began,
    }


def figures(examples: list[dict[str, Any]]) -> list[Figure]:
    answerable = [one for one in examples if one["answerable"]]
    columns = {
        "right": [one["right"] for one in answerable],
        "declined": [one["basis"] is Basis.NONE for one in examples if not one["answerable"]],
        "cited_passage_has_answer": [one["cites_answer"] for one in answerable if one["basis"] is Basis.SOURCE],
        "seconds": [one["seconds"] for one in examples],
    }
    return [Figure(name, Mean(), values, values) for name, values in columns.items()]
