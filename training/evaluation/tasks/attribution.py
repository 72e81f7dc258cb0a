"""Does the check of a dialogue's summary notice when one person's words are given to another?

Each sentence of people's summaries that names a speaker is checked as it is, and with two speakers' names exchanged.
"""

import random
from typing import Any

from chatbot.backends.annotator import Annotator
from chatbot.messages import Attachment
from chatbot.summarization.checking import Checker, exchanges
from chatbot.summarization.source import Source
from pragmatics.text.prose import sentences
from training.evaluation.outputs import texts_of
from training.evaluation.tasks.summarize import REFERENCE
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean


def run(trial: Trial) -> Outcome:
    reader, chance = Annotator(), random.Random(trial.seed)
    records: list[dict[str, Any]] = []
    for number, row in enumerate(trial.each(trial.sample(trial.rows()))):
        source = Source([Attachment("document", row.text("document"))])
        speakers = sorted({one.speaker for one in source.sentences} - {""})
        checker = Checker(source.sentences, reader)
        for sound in sentences(texts_of(row, *REFERENCE)[0]) if speakers else ():
            if others := list(exchanges(sound.text, speakers)):
                wrong = chance.choice(others)
                ours, theirs = (checker.support(claim)[0] for claim in (sound.text, wrong))
                records.append(
                    {"group": str(number), "sound": sound.text, "swapped": wrong}
                    | {"sound_kept": ours.holds, "swapped_kept": theirs.holds}
                    | {"sound_preferred": (ours.chance > theirs.chance) + (ours.chance == theirs.chance) / 2}
                )
    groups, figures = [one["group"] for one in records], []
    for name in ("sound_kept", "swapped_kept", "sound_preferred"):
        values = [one[name] for one in records]
        figures.append(Figure(name, Mean(), values, values, groups=groups))
    return Outcome(records, figures)
