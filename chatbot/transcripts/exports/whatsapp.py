"""WhatsApp's text export, from Android or an iPhone. Its dates and its notices are in the phone's language."""

import re
from collections.abc import Iterator

from chatbot.files.records import Record
from chatbot.transcripts.cast import has_both_sides
from chatbot.transcripts.posts import Post, chat_of
from chatbot.transcripts.times import times_of

MEMBERS = r"_chat[^/]*\.txt|[^/]*(?-i:WhatsApp)[^/]*\.txt"
MARKS = "\u200e\u200f"  # of direction. An iPhone puts one before whatever the app wrote, and not the speaker.
INVISIBLE = re.compile(f"[{MARKS}\u202a-\u202e\u2066-\u2069]")
_GAP = r"[^\d\n\[\]]"
_DATE = rf"\d{{1,4}}[{MARKS}]?[./年-] ?\d\d?[{MARKS}]?[./月-] ?\d{{1,4}}"
_STAMP = rf"{_DATE}{_GAP}{{1,12}}\d\d?(?:[:.]| ?h ?)\d\d(?:[:.]\d\d)?[^\d\n\[\]–-]{{0,16}}?"
_CLOCK_FIRST = rf"\d\d?:\d\d(?::\d\d)?{_GAP}{{1,8}}{_DATE}"
LINE = re.compile(
    rf"(?m)^[{MARKS}]?(?:\[(?P<iphone>{_STAMP}|{_CLOCK_FIRST})\] |(?P<android>{_STAMP}|{_CLOCK_FIRST}) [-–] )"
)
SPEAKER = re.compile(r'((?:[^:\n"“”„«]|["“„«][^:\n"“”„«]{1,30}["”“»]){1,80}):(?: |\n|$)')
_MESSAGE = r"(?:message|Nachricht|mensaje|mensagem|messaggio|bericht)"
ATTACHED = re.compile(rf"(?i)[{MARKS}]<[^<>\n]*>| ?<(?=[^<>]* )[\w ]{{0,20}}{_MESSAGE}[\w ]{{0,20}}\.?>$")
NOTHING_SAID = re.compile(
    r"<[^\W\d_][^<>=/]*(?: [^<>=/]+|[^\x00-\x7f])>|<attached: .*>|null"
    r"|(?:[A-Z]{3}-\d{8}-WA\d+\.\w+ \(.*\)|.* \(file attached\))"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|(?:This message was deleted|You deleted this message|Missed (?:voice|video) call"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Verpasster (?:Sprach|Video)anruf"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Appel (?:vocal|vidéo) manqué"
    r"|(?:Se eliminó|Eliminaste) este mensaje|(?:Llamada|Videollamada) perdida"
    r"|Mensagem apagada|Questo messaggio è stato eliminato|Dit bericht is verwijderd)\.?"
    r"|Messages (?:and calls|to this \w+) are (?:now secured with )?end-to-end encrypt.*"
)


def first_message(text: str) -> re.Match[str] | None:
    """A program's log may stamp its lines as an iPhone does, but it names the sides or rules off its chats."""
    if not (first := LINE.search(text)) or first["android"] or INVISIBLE.search(text):
        return first
    names = [speaker[1].lower() for line in LINE.finditer(text) if (speaker := SPEAKER.match(text, line.end()))]
    return None if not names or has_both_sides(names) or "\n---\n" in text else first


def from_text(text: str) -> Iterator[Record]:
    found = list(LINE.finditer(text))
    phone = found[0].lastgroup or ""
    lines = [line for line in found if line[phone]]  # the other kind were pasted into a message
    ends = [line.start() for line in lines[1:]] + [len(text)]
    times = times_of([INVISIBLE.sub("", line[phone]) for line in lines])
    posts = []
    for line, end, created in zip(lines, ends, times, strict=True):
        if speaker := SPEAKER.match(text, line.end(), end):
            name = " ".join(INVISIBLE.sub("", speaker[1]).split()).removeprefix("~").strip()
            posts.append(
                Post(name, _said(text[speaker.end() : end], line[0][0] == "\u200e" and phone == "iphone"), created)
            )
        else:
            posts.append(Post("", ""))
    yield chat_of(posts, f"line {text.count(chr(10), 0, lines[0].start()) + 1}")


def _said(text: str, has_file: bool) -> str:
    """Without what the app wrote in place of a picture, a call or a deleted message. A caption stays."""
    text = ATTACHED.sub("", text.rstrip()).strip()
    if has_file:
        text = re.sub("\u200e.*", "", text)
    first, _, rest = text.partition("\n")
    by_app = first.startswith("\u200e") or NOTHING_SAID.fullmatch(INVISIBLE.sub("", first[:400]))
    return INVISIBLE.sub("", rest if by_app else text)
