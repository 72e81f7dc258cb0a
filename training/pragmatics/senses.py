"""Fit the word sense model to SemCor. A word is offered its senses in every part of speech, so none need be given."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from chatbot.progress import Reporter, counting
from training.data.wordnet import Sense, find_wordnet
from training.pragmatics.sources import Gathering
from training.vectors.disambiguation import Disambiguator, candidates, context_vectors, gloss_vectors, uses_in

EPOCHS, BATCH, RATE = 3, 256, 2e-3
TAGGED = 0.35  # of a sentence's tokens. The sentences with fewer are half the reading, for a quarter of the uses
FEWEST = 2  # uses, for a sense to get a vector of its own
FORGOTTEN = 0.3  # how often those vectors are hidden, so that glosses learn to serve the senses without one


def fit_senses(data: Gathering, weights: Path, report: Reporter) -> dict[str, Any]:
    wordnet, uses, offered, right = find_wordnet(), [], [], []
    places: dict[str, int] = {}
    senses: list[Sense] = []
    known = {}
    rows = [row for row in data.public("semcor") if len(uses_in(row)) >= TAGGED * len(row.fields["tokens"])]
    for use in (use for row in counting("Reading", rows, report) for use in uses_in(row)):
        word, entry = key = use.text[slice(*use.span)].lower(), use.entries[0]
        if key not in known:
            found = candidates(replace(use, entries=list(dict.fromkeys([entry, *wordnet.entries(word)]))), wordnet)
            known[key] = [sense.key() for sense, _ in found], torch.tensor([prior for _, prior in found])
            for sense in (sense for sense, _ in found if found[1:] and sense.key() not in places):
                places[sense.key()] = len(senses)
                senses.append(sense)
        keys, priors = known[key]
        if len(keys) > 1 and use.keys[0] in keys:
            uses.append(use)
            offered.append((torch.tensor([places[one] for one in keys]), priors))
            right.append(keys.index(use.keys[0]))
    contexts, glosses = context_vectors(uses, report), gloss_vectors(senses, report)
    counts = Counter(use.keys[0] for use in uses)
    torch.manual_seed(0)
    model = Disambiguator(sorted(key for key in counts if counts[key] >= FEWEST), contexts.shape[1], glosses.shape[1])
    described, numbers = model.described(senses, glosses)
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(uses)).split(BATCH)]
    optimizer = torch.optim.AdamW(model.parameters(), RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for batch in counting("Training", batches, report):
        listed, ranks = zip(*(offered[place] for place in batch), strict=True)
        sizes, chosen = list(map(len, listed)), torch.cat(listed)
        owners = torch.arange(len(batch)).repeat_interleave(torch.tensor(sizes))
        shown = numbers[chosen] * (torch.rand(len(batch)) > FORGOTTEN)[owners]
        scores = model(contexts[batch], owners, described[chosen], shown, torch.cat(ranks))
        table = pad_sequence(list(scores.split(sizes)), batch_first=True, padding_value=-torch.inf)
        torch.nn.functional.cross_entropy(table, torch.tensor([right[place] for place in batch])).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    model.save(weights / "senses")
    return {"n_train": len(uses), "senses": len(model.numbers)}
