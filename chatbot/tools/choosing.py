"""Rate how well each of some tools fits a request."""

from chatbot.tools.tool import ToolContext

READ = 4  # tools, the nearest by embedding, that the slower classifier reads


def rate_tools(context: ToolContext, request: str, tools: list[str]) -> list[float]:
    """For each tool's description, give the chance that it does what a request asks."""
    annotator = context.models.annotator
    cosines = annotator.similarity(request, tools) if len(tools) > READ else [0.0] * len(tools)
    nearest = sorted(range(len(tools)), key=cosines.__getitem__, reverse=True)[:READ]
    chances = dict(
        zip(nearest, annotator.tool_fit(request, [tools[at] for at in nearest], context.models.report), strict=True)
    )
    return [chances.get(at, 0.0) for at in range(len(tools))]
