"""The tools that Grice comes with."""

from chatbot.tools import calculator, calendar, checking, choosing, counting, documents, search, units, zones
from chatbot.tools.tool import Tool

# The others take what only a move can give them, such as passages.
FOR_THE_MODEL = (
    Tool.of(calculator.calculator),
    Tool.of(calendar.calendar),
    Tool.of(units.convert_units),
    Tool.of(zones.time_zones),
    Tool.of(counting.count_text),
)
BUILT_IN = (
    *FOR_THE_MODEL,
    Tool.of(search.search_files),
    Tool.of(search.search_chat),
    Tool.of(search.rerank),
    Tool.of(search.extract_answers),
    Tool.of(documents.summarize),
    Tool.of(documents.translate),
    Tool.of(checking.check),
    Tool.of(checking.entail),
    Tool.of(checking.score),
    Tool.of(choosing.rate_tools),
)
