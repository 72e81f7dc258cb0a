"""Does the check of a summary's sentences tell fully supported summaries from the rest?"""

from collections.abc import Sequence
from typing import Any

from chatbot.backends.annotator import Annotator
from chatbot.messages import Attachment
from chatbot.summarization.checking import Checker
from chatbot.summarization.source import Source
from pragmatics.text.prose import sentences
from pragmatics.text.vocabulary import share_in, stems
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Auroc, Mean


def run(trial: Trial) -> Outcome:
    reader = Annotator()
    records: list[dict[str, Any]] = []
    for row in trial.each(trial.sample(trial.rows())):
        document, summary = row.text("document"), row.text("summary")
        source = Source([Attachment("document", document)])
        try:
            whole = float(row.text(trial.label or "consistency").replace(",", ".")) == 1
        except ValueError as error:
            raise row.fault("its consistency is not a number from 0 to 1") from error
        if not source.sentences:
            raise row.fault("its document has no sentences")
        checker = Checker(source.sentences, reader)
        found = [checker.support(one.text)[0] for one in sentences(summary)]
        records.append(
            {"id": row.find("id"), "subset": row.find("subset"), "whole": whole}
            | {"support": [one.chance for one in found], "marked": not all(one.holds for one in found)}
            | {"word overlap": share_in(stems(summary), stems(document)), "shorter is better": -len(summary.split())}
            | {"cosine": max(reader.similarity(summary, [one.premise for one in found]), default=0)}
        )
    figures = [_auroc("auroc", records)]
    for subset in sorted({record["subset"] for record in records} - {None}):
        figures.append(_auroc(f"auroc_{subset}", [record for record in records if record["subset"] == subset]))
    for name, whole in (("faulty_marked", False), ("sound_marked", True)):
        marked = [record["marked"] for record in records if record["whole"] is whole]
        figures.append(Figure(name, Mean(), marked, marked))
    return Outcome(records, figures)


def _auroc(name: str, records: Sequence[dict[str, Any]]) -> Figure:
    baselines = {key: [record[key] for record in records] for key in ("word overlap", "cosine", "shorter is better")}
    weakest = [min(record["support"], default=1) for record in records]
    return Figure(name, Auroc(), weakest, [record["whole"] for record in records], baselines)
