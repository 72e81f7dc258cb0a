"""Examples of requests beside a tool that does what they ask, or that only seems to."""

from collections import defaultdict

import numpy as np

from pragmatics.annotate.tool_fit import FITS, OTHER, described
from pragmatics.models.shipped import Models
from training.classifier.examples import Label
from training.pragmatics.sources import Gathering, contents, labelled_blocks

ALIKE = 0.6  # a cosine. Above it, two tools may do the same.


def gather(data: Gathering) -> None:
    def add(tool: str, request: str, label: str) -> None:
        name, description, parameters = tool.split(" | ")
        names = parameters.split(", ") if parameters and data.chance.random() < 0.85 else []
        request = data.as_typed(request) if data.chance.random() < 0.15 else request
        data.add_text(name, (request, described(name, description, {"properties": names})), Label("tool", label))

    written, intents = {}, defaultdict(list)
    for tool, *lines in labelled_blocks("tools"):
        written[tool] = [line[2:] for line in lines if line[0] == "+"]
        for line in lines:
            for _ in range(3 if line[0] == "+" else 2):
                add(tool, line[2:], FITS if line[0] == "+" else OTHER)
    for row in data.public("clinc150"):
        intents[f"{row.text('label')} |  | "].append(row.text("text"))
    intents.pop("oos |  | ", None)
    prompts = [prompt for row in data.public("dolly", "all") if len(prompt := contents(row.rows("messages"))[0]) < 200]
    for requests in (written, intents):
        tools = list(requests)
        cosines = Models().cosines(tools, tools)
        for tool, near in zip(tools, np.argsort(np.where(cosines > ALIKE, 1, -cosines)), strict=True):
            for request in data.some(requests[tool], 3) if requests is intents else ():
                add(tool, request, FITS)
            for other in near[:2]:
                add(tool, data.chance.choice(requests[tools[other]]), OTHER)
            add(tool, data.chance.choice(prompts), OTHER)
