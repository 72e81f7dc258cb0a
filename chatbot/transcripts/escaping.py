"""Keep control characters out of what is printed or exported, where a terminal would obey them."""

import json
import re

# Anything that a terminal would obey instead of printing. Line feeds and tabs are fine.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
PICTURES = {chr(code): chr(0x2400 + code) for code in range(32)} | {"\r": "", "\u2028": "\n", "\u2029": "\n"}


def visible(text: str) -> str:
    """Show each control character as a picture of it: ESC becomes ␛."""
    return CONTROL.sub(lambda match: PICTURES.get(match[0], "\ufffd"), text)


def to_json(record: object) -> str:
    """Readable and exact: only control characters are escaped."""
    return CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(record, ensure_ascii=False))
