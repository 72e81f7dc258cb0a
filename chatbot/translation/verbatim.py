"""Tell what in a text is not prose, and whether a translation still has all of it."""

import re
from collections import Counter

from pragmatics.text.sentences import UNSPACED

W = rf"[^\W{UNSPACED}]"  # of a word, in a script that shows where words end
TAG = r"</?(?:[A-Za-z](?:\"[^\"<\n]{0,2000}\"|[^<>]){0,500}+|\d[\d:.]*/?)>"
NOTE = r"\[(?:\^[^\s\[\]]{1,50}|\d{1,3})\]"
BRACES = r"\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
DESTINATION = r"\((?:[^()]|\([^()]*+\)){0,2000}+\)"
OPERAND = rf"(?:\d+(?:[.,]\d+)*|{W})(?:[\^_]{W}+)?(?!{W})"


def _between(opening: str, closing: str) -> str:
    """It gives up at the next opening, so that many which are never closed take no longer than one."""
    return rf"{opening}(?s:(?!{opening}).)*?{closing}"


# These stand between sentences, or cut one in two.
BREAKS = (
    r"(?m:^(?:[ \t>]|[-*+] |\d+\. )*+(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*[ \t]*$|\Z))",
    r"(?m:^ {0,3}\[(?:\^[^\s\]]+\]:|(?P<label>[^\[\]\n]+)\]:\s*+\S++(?:\s+[\"'(].*[\"')])?[ \t]*$))",  # definitions
    r"(?i:</?(?:p|br|hr|div|[uod]l|li|d[dt]|t[rdh]|table|h[1-6]|summary|details|blockquote)(?:[ /][^<>]*)?>)",
    rf"(?<=[.!?])(?:{NOTE}|</\w+>)++",
    r"(?:\\(?:n(?!ew(?:line|page|command)|oindent)|[rt](?![a-z])))++",
    # the logic of templates, and all of an ICU plural but its wordings
    _between(r"\{%", r"%\}"),
    r"\{\{ ?(?:[#/^]|else\b)[^{}]*+\}\}",
    r"\{\s*+\w+\s*,\s*+(?:plural|select|selectordinal)\s*,[^{}]*+\{|\}\s*+(?:=?\w+\s*+\{|\})",
)
# These may hold anything, full stops too.
ENCLOSED = (
    r"(?<!`)(?P<ticks>`++)(?:[^\n]|\n(?![ \t>]*(?:\n|```))){1,500}?(?<!`)(?P=ticks)(?!`)",
    _between("<!--", "-->"),
    *(
        _between(rf"<{name}\b", f"</{name}>")
        for name in ("pre", "code", "kbd", "samp", "var", "math", "script", "style")
    ),
    # formulas. As in Pandoc, two prices are told from one by the spaces.
    r"\$\$(?:(?!\n\n\w)[^$])++\$\$|\$(?!\s)(?:[^$\n]|\n(?!\n)){1,300}+(?<![\s(])\$(?!\w|\{)",
    r"\$ (?=[^$\n]{0,80}[\\^_=])[^$\n]{1,300} \$",
    _between(r"\\\(", r"\\\)"),
    _between(r"\\\[", r"\\\]"),
    r"\\begin\{(?!document|abstract|itemize|enumerate|quote)(?P<name>[\w*]+)\}"
    r"(?s:(?!\\begin\{(?P=name)\}).){0,5000}?\\end\{(?P=name)\}",
    # placeholders
    _between(r"\{\{", r"\}\}+"),
    _between("<%", "%>"),
    _between(r"<\?", r"\?>"),
    rf"[$%#@]?{BRACES}|\$t?\([\w.:]+\)|\[\[[^\[\]\n]+\]\]|&#?\w{{2,10}};",
    TAG,
    rf"\\[A-Za-z]+\*?(?:\[[^\[\]\n]*\])?(?:{BRACES})+",
)
WORDS = (
    rf"\](?:{DESTINATION}|\[[^\[\]]{{0,200}}\])|{NOTE}|\[!?[A-Z_]{{2,}}\](?![(\[])",
    r"(?:(?<![a-z])[a-z]{2,10}://|www\.)(?:[^\s<>()\[\]\"\\]|\([^\s()]*\))*(?:[^\s<>()\[\]\\.,;:!?\"'*]|\([^\s()]*\))",
    r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+",
    # printf and its kin. "50%off" is not one.
    r"%%|%[A-Za-z_]\w+%|%#@\w+@|(?<![\d ])% [dif]\b",
    r"(?:(?<!\d)|(?=%[sd@]\b))%(?:\([\w. -]+\)|<\w+>|\[\d+\]|\d+\$)?"
    r"[-+#']*+[\d*]*+(?:\.[\d*]+)?(?:hh?|ll?|[Lzjt](?=[diuxf]))?[A-Za-z@]",
    r"(?<!\d)%\d\d?(?![.,]?\d)|\$\d(?![.,]?\w)",
    rf"(?:\$|(?<!{W})[@#]|(?<![\w:]):)[A-Za-z_][A-Za-z0-9_]*+(?:[$@]|:(?<=[a-z]:)(?=\s|$))?|__\w{{1,50}}__",
    r"\b[A-Z]:\\\S*\w|\\(?:u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2}|[a-z]+|\S)",
    # paths, options and names in code
    r"(?<![\w/.~])[.~]{0,2}/[\w.-]*\w(?:/[\w.-]*\w)*/?|(?<![\w/.-])(?:[\w-]++/)++[\w-]++\.\w{1,5}\b",
    r"(?<![\w-])(?:--[A-Za-z][\w-]*+(?:=[\w./-]*\w)?|(?<![^\s(])-[A-Za-z]\b(?!['’]| [a-z]{2}))",
    rf"(?<![\w.-])[A-Za-z][A-Za-z0-9_-]++(?:\.[a-z_][a-z0-9_]++)++(?:\(\))?|(?<!{W}){W}++(?:\(\)|(?:\[\w{{1,9}}\])+(?<!\d\]))",
    # a formula with nothing around it, and any word with a sign in it that prose has no use for
    rf"(?<![\w.,]){OPERAND}(?: [=<>≤≥≠≈+×] {OPERAND})+",
    rf"(?<!{W})(?:(?!_){W})++(?:(?:[_=^@+]|::|->)++-?{W}(?:(?!_){W})*+)++",
    rf"(?<!{W})(?:(?![⁰-⁹²³¹]){W})++[⁰-⁹²³¹⁻][⁰-⁹²³¹⁻]*",
    # addresses and telephone numbers
    r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?![.,]?\d)",
    r"(?<![\w)])(?:\+\d{1,3}|\(\d{2,5}\))(?:[ .-]?\(?\d{2,5}\)?){2,5}(?<=\d)",
    r"\*++|~~|`++|[{}\[\]<>|\\#]",
)
VERBATIM = re.compile(f"(?P<break>{'|'.join(BREAKS)})|(?P<enclosed>{'|'.join(ENCLOSED)})|{'|'.join(WORDS)}")
# What is filled in by its position, or opens and closes something.
ORDERED = re.compile(r"%(?![(\[{<]|\d+\$|\d+$|\w+%$)|\{[:!}]|[<\[\]*~|]")
SYNTAX = re.compile(r"[{}\[\]<>|\\*`%$#&]")


def without_verbatim(text: str) -> str:
    """Of the same length."""
    return VERBATIM.sub(lambda found: " " * len(found[0]), text)


def keeps_verbatim(source: str, translation: str) -> bool:
    """Each as often as before, in its order where that matters, and with nothing new that a program would act on."""
    before, after = ([found[0] for found in VERBATIM.finditer(text)] for text in (source, translation))
    lost, added = Counter(before) - Counter(after), Counter(after) - Counter(before)
    in_order = list(filter(ORDERED.match, before)) == list(filter(ORDERED.match, after))
    return in_order and not lost and not any(map(SYNTAX.search, added))
