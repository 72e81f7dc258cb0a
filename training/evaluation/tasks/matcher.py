"""The harness's answer matcher, against people's verdicts on replies (EVOUNA)."""

from pragmatics.text.memo import some_memo
from training.evaluation.calibrating import answers_in
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.matching import gives_answer
from training.metrics.measures import Accuracy


@some_memo()
def run(trial: Trial) -> Outcome:
    examples = [
        {
            "question": row.text("question"),
            "reply": (reply := str(one["reply"])),
            "correct": one["correct"],
            "matched": gives_answer(reply, answers_in(row), row.text("question")),
            "contained": any(answer.lower() in reply.lower() for answer in answers_in(row)),
        }
        for row in trial.each(trial.sample(trial.rows()))
        for one in row.find("replies") or ()
        if isinstance(one, dict) and isinstance(one.get("correct"), bool) and "reply" in one
    ]
    matched, correct, contained, groups = (
        [one[name] for one in examples] for name in ("matched", "correct", "contained", "question")
    )
    return Outcome(examples, [Figure("accuracy", Accuracy(), matched, correct, {"substring": contained}, groups)])
