"""False premises: does a question's correction contradict a premise that the layer states for it?"""

import re

from pragmatics.annotate.presupposition import find_presuppositions
from pragmatics.models.labels import likeliest
from pragmatics.text.sentences import segment
from training.data.rows import Row
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean

WH_WORD = re.compile(r"(?i)^(?:why|how|when|where|what|who|which)\b\s*(?:(?:do|does|did)\b\s*)?")


def run(trial: Trial) -> Outcome:
    rows = trial.sample([row for row in trial.rows() if row.find(trial.label or "label") != "true_premise"])
    questions, corrections = [row.text("question", "text") for row in rows], list(map(_correction, rows))
    stated = [
        " ".join(one.statement for one in find_presuppositions(segment(question)) if one.kind == "wh-question")
        for question in questions
    ]
    places = [place for place, premise in enumerate(stated) if premise]

    def contradicted(premises: list[str]) -> list[bool]:
        verdicts = trial.pipeline.models.infer([(corrections[at], premises[at]) for at in places])
        return [likeliest(one)[0] == "contradiction" for one in verdicts]

    found = contradicted(stated) if places else []
    stripped = [WH_WORD.sub("", question).rstrip(" ?") + "." for question in questions]
    baselines = {"the question less its wh-word": contradicted(stripped) if places else []}
    verdicts = dict(zip(places, found, strict=True))
    records = [
        {"question": question, "correction": correction, "stated": premise, "contradicted": verdicts.get(place)}
        for place, (question, correction, premise) in enumerate(zip(questions, corrections, stated, strict=True))
    ]
    opens = {"opens with a wh-word": [bool(WH_WORD.match(question)) for question in questions]}
    return Outcome(
        records,
        [
            Figure("coverage", Mean(), list(map(bool, stated)), [1] * len(rows), opens),
            Figure("contradicted", Mean(), found, [1] * len(found), baselines),
        ],
    )


def _correction(row: Row) -> str:
    answers = row.find("answers")
    return str(answers[0]) if isinstance(answers, list) and answers else row.text("correction")
