"""Say where in its file a passage stands."""

from collections.abc import Sequence

from chatbot.messages import Attachment
from chatbot.retrieval.passages import Passage, in_order
from pragmatics.text.sentences import quote

QUOTED = 40  # characters


def cite(files: Sequence[Attachment], sources: Sequence[Passage]) -> str:
    """As in: lease.txt, lines 3, 12. A PDF or Word file shows no line numbers, so it gets words to search for."""
    cited = []
    for source in dict.fromkeys(one.source for one in sources):
        file, places = files[source], in_order(one for one in sources if one.source == source)
        if file.name.lower().endswith((".pdf", ".docx")):
            cited.append(", ".join([file.name, *dict.fromkeys(quote(one.text, QUOTED) for one in places)]))
        else:
            lines = dict.fromkeys(str(file.text.count("\n", 0, one.start) + 1) for one in places)
            cited.append(f"{file.name}, line{'s' * (len(lines) > 1)} {', '.join(lines)}")
    return "; ".join(cited)
