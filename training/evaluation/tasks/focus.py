"""Is the focus of an answer the span that people marked? The answer is the passage's sentence that holds the span."""

from collections.abc import Sequence

from chatbot.store.search import fold
from pragmatics.annotate.information import answering, find_information
from pragmatics.text.sentences import segment, words
from training.data.examples import problem_of
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean

BURIED_FROM = 2  # sentences before the answer


def word_f1(found: str, answers: Sequence[str]) -> float:
    ours, *theirs = (set(words(fold(text))) - {"a", "an", "the"} for text in (found, *answers))
    return max(200 * len(ours & one) / max(1, len(ours) + len(one)) for one in theirs)


def run(trial: Trial) -> Outcome:
    """`buried` takes the whole passage as the reply: where the focus comes late, how often is it the answer?"""
    examples, scores, buried = [], [], []
    for row in trial.each(trial.sample([row for row in trial.rows() if row.find("answers")])):
        question, answers, parts = row.text("question"), problem_of(row).answers, segment(row.text("passage"))
        if not (holder := next((one for one in parts if answers and fold(answers[0]) in fold(one.text)), None)):
            continue
        (found,) = find_information([holder], question, question)
        new = [one.text for one in found.new]
        texts = (found.focus.text if found.focus else "", holder.text, " ".join(new), "".join(new[-1:]))
        scores.append([word_f1(text, answers) for text in texts])
        examples.append({"question": question, "sentence": holder.text, "answers": answers, "focus": texts[0]})
        if (place := answering(parts, question)) >= BURIED_FROM:
            (late,) = find_information([parts[place]], question, question)
            buried.append(bool(late.focus and word_f1(late.focus.text, answers) >= 50))
    ours, *others = zip(*scores, strict=True) if scores else ((),) * 4
    baselines = dict(zip(("the whole sentence", "all the new words", "the last new phrase"), others, strict=True))
    return Outcome(examples, [Figure("f1", Mean(), ours, ours, baselines), Figure("buried", Mean(), buried, buried)])
