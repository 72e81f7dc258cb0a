"""Rate how well each of some tools fits a request."""

from chatbot.tools.tool import Tool, ToolContext
from pragmatics.annotate.tool_fit import described

READ = 4  # tools, the nearest by embedding, that the slower classifier reads


def rate_tools(context: ToolContext, request: str, tools: list[Tool]) -> list[float]:
    """For each tool, give the chance that it does what a request asks."""
    annotator, texts = context.models.annotator, [described(one.name, one.description, one.schema) for one in tools]
    cosines = annotator.similarity(request, texts) if len(tools) > READ else [0.0] * len(tools)
    nearest = sorted(range(len(tools)), key=cosines.__getitem__, reverse=True)[:READ]
    chances = dict(
        zip(nearest, annotator.tool_fit(request, [texts[at] for at in nearest], context.models.report), strict=True)
    )
    return [chances.get(at, 0.0) for at in range(len(tools))]
