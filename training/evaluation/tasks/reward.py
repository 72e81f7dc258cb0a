"""Does a reward model score the reply that people chose above the one that they rejected?"""

from chatbot.errors import GriceError
from training.data.corpus import longer_wins
from training.data.examples import opening_of, pair_of
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean


def run(trial: Trial) -> Outcome:
    if not trial.model:
        raise GriceError("This task measures a reward model. Give one with --model.")
    rows = trial.sample(trial.rows())
    pairs = list(map(pair_of, rows))
    from training.stages.reward import RewardModel, wins

    model = RewardModel(trial.model, trial.report)
    chosen = model.score([(pair.prompt, pair.chosen) for pair in pairs], trial.report)
    rejected = model.score([(pair.prompt, pair.rejected) for pair in pairs], trial.report)
    right, longer = wins(chosen, rejected), list(map(longer_wins, pairs))
    parts = [row.find("subset", "source") for row in rows]

    def figure(name: str, among: list[bool]) -> Figure:
        places = [place for place, kept in enumerate(among) if kept]
        ours, theirs = ([side[place] for place in places] for side in (right, longer))
        groups = [opening_of(pairs[place]) for place in places]
        return Figure(name, Mean(), ours, ours, {"the longer reply wins": theirs}, groups)

    figures = [
        figure("accuracy", [True] * len(pairs)),
        figure("accuracy_when_shorter_won", [not one for one in longer]),
    ]
    figures += [figure(f"accuracy_{one}", [part == one for part in parts]) for one in sorted(set(map(str, parts)))]
    examples = [
        {"id": row.find("id"), "chosen": one, "rejected": other}
        for row, one, other in zip(rows, chosen, rejected, strict=True)
    ]
    return Outcome(examples, figures, trial.model)
