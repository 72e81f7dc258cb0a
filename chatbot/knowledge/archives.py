"""Search a Kiwix archive (ZIM) through its own index, and read its articles."""

from pathlib import Path
from typing import Any

from chatbot.errors import GriceError
from chatbot.files.documents import UNSEEN
from chatbot.messages import Attachment
from pragmatics.text.vocabulary import content_words

ARTICLES = 3
BLOCKS = ("h1", "h2", "h3", "h4", "p", "li", "dd", "tr", "pre")


def open_archive(path: str) -> Any:
    try:
        from libzim.reader import Archive
    except ImportError:
        raise GriceError(f"{path} is a Kiwix archive, which needs libzim. Install it: pip install libzim") from None
    try:
        return Archive(Path(path))
    except RuntimeError as error:
        raise GriceError(f"{path} is not a whole Kiwix archive. Download it again.") from error


def articles_on(path: str, query: str) -> list[Attachment]:
    """Each is named by its title. The index wants every word, so the commonest are dropped until it finds some."""
    from libzim.search import Query, Searcher
    from libzim.suggestion import SuggestionSearcher
    from wordfreq import zipf_frequency

    archive, found = open_archive(path), dict[str, Attachment]()
    terms = sorted(dict.fromkeys(content_words(query)), key=lambda word: zipf_frequency(word, "en"))[:8]
    while terms and len(found) < ARTICLES:
        searches = [SuggestionSearcher(archive).suggest(" ".join(terms))] if not found else []
        searches += [Searcher(archive).search(Query().set_query(" ".join(terms)))] if archive.has_fulltext_index else []
        for place in (place for search in searches for place in search.getResults(0, ARTICLES)):
            item = archive.get_entry_by_path(place).get_item()
            if item.path not in found and item.mimetype.startswith("text/html"):
                found[item.path] = _article(item)
        terms.pop()
    return list(found.values())[: 2 * ARTICLES]


def article(path: str, title: str) -> Attachment:
    return _article(open_archive(path).get_entry_by_title(title).get_item())


def _article(item: Any) -> Attachment:
    from bs4 import BeautifulSoup

    page = BeautifulSoup(bytes(item.content).decode(errors="replace"), "lxml")
    for unseen in [
        *page.find_all(UNSEEN),
        *page.select("sup.reference, [style*='display:none'], .references, .navbox"),
    ]:
        unseen.extract()
    blocks = (block for block in page.find_all(BLOCKS) if not block.find(BLOCKS))
    lines = (" ".join(block.get_text(" " * (block.name == "tr")).split()) for block in blocks)
    return Attachment(item.title, "\n\n".join(filter(None, lines)) or page.get_text(" ").strip())
