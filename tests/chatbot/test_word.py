"""A Word file reads as it looks with its changes accepted."""

import io
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.files.documents import read_document
from chatbot.files.word.reading import UNREAD
from tests.support.command import records
from tests.support.documents import word_xml

SUP, SUB = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'


def element(prefix):
    return lambda name, *inside: f"<{prefix}:{name}>{''.join(inside)}</{prefix}:{name.split()[0]}>"


w, m = element("w"), element("m")


def val(name, value, prefix="w"):
    return f'<{prefix}:{name} {prefix}:val="{value}"/>'


def r(text, look=""):
    return w("r", w("rPr", look), w("t", escape(text)))


def p(*inside, look=""):
    return w("p", w("pPr", look), *inside)


def mark(name):
    return w("r", w(name))


def field(code, result="", form=""):
    begin, separate, end = (f'fldChar w:fldCharType="{step}"' for step in ("begin", "separate", "end"))
    return w("r", w(begin, form)) + code + (mark(separate) + result if result else "") + mark(end)


def control(inside, about=""):
    return w("sdt", w("sdtPr", about), w("sdtContent", inside))


def cell(text, look=""):
    return w("tc", w("tcPr", look), p(r(text)))


def read(*body, **parts):
    return read_document(io.BytesIO(word_xml("".join(body), **parts)), "a.docx").text


PARAGRAPHS = {
    "4⁸ ways": [r("4"), r("8", val("position", 6)), r(" ways")],
    "±3 α": [
        field(w("r", w("instrText", r'SYMBOL 177 \f "Symbol"'))),
        r("3 "),
        '<w:fldSimple w:instr="SYMBOL 97 \\f Symbol"/>',
    ],
    "3 1/4": [r("3"), m("oMath", m("f", m("num", m("t", "1")), m("den", m("t", "4"))))],
    "(x/y)^3": [
        m("oMath", m("sSup", m("e", m("f", m("num", m("t", "x")), m("den", m("t", "y")))), m("sup", m("t", "3"))))
    ],
    "5×10⁻³ m² of CO₂": [r("5×10"), r("-", SUP), r("3", SUP), r(" m"), r("2", SUP), r(" of CO"), r("2", SUB)],
    "the 3rd, 2^n, v_(max), Fizz®": [
        *[r("the 3"), r("rd", SUP), r(", 2"), r("n", SUP), r(", v"), r("max", SUB), r(", Fizz"), r("®", SUP)]
    ],
    "rooms 4-6, A-1": [r("rooms 4"), mark("noBreakHyphen"), r("6, A\u20111")],
    "greenhouse keeper": [r("green"), mark("softHyphen"), r("house keep\u00ader")],
    "a\tb\nc\nd": [r("a"), mark("tab"), r("b"), mark("br"), r("c"), mark("cr"), r("d")],
    "shall not sublet": [
        r("shall "),
        w("ins", r("not")),
        w("del", w("r", w("delText", "ever"), w("tab"))),
        r(" sublet"),
    ],
    "dry, wash": [w("moveFrom", r("wash, ")), r("dry"), w("moveTo", r(", wash")), w("ins", w("del", r("!")))],
    "Now 15 euros": [r("Now "), r("20", w("strike")), r(" "), r("18", w("dstrike")), r("15 euros")],
    "Shown, too": [r("Hint", w("vanish")), r(" Shown", val("vanish", 0)), r(", too", val("strike", "false"))],
    "No longer struck": [r("No longer struck", w("rPrChange", w("rPr", w("strike"))))],
    "5 μg ≥ ✓": [
        *[r("5 "), r("m", '<w:rFonts w:ascii="Symbol"/>'), r("g "), mark('sym w:font="Symbol" w:char="F0B3"')],
        *[r(" "), mark('sym w:font="Wingdings" w:char="F0FC"')],
    ],
    "See the map, or the plan.": [
        *[r("See "), w("hyperlink", r("the map")), r(", or ")],
        *[field(w("r", w("instrText", 'HYPERLINK "https://example.com"')), r("the plan")), r(".")],
    ],
    "Dear Madam, 4 May": [
        *[r("Dear "), field(w("r", w("instrText", "IF ")) + field("", r("F")), r("Madam"))],
        *[r(", "), w('fldSimple w:instr="DATE"', r("4 May"))],
    ],
    "☒ tea ☐ milk, large": [
        field("", form=w("ffData", w("checkBox", val("default", 0), w("checked")))) + r(" tea "),
        field("", form=w("ffData", w("checkBox", val("default", 0)))) + r(" milk, "),
        field(
            "", form=w("ffData", w("ddList", val("result", 1), val("listEntry", "small"), val("listEntry", "large")))
        ),
    ],
    "Name: Ada. Age:": [r("Name: "), control(r("Ada")), r(". Age: "), control(r("Click here"), w("showingPlcHdr"))],
    "東京": [w("r", w("ruby", w("rt", r("とうきょう")), w("rubyBase", r("東京"))))],
    f"Thus {UNREAD}": [r("Thus "), w("r", w("object", "<o:OLEObject/>"))],
}


@pytest.mark.parametrize("expected", PARAGRAPHS)
def test_a_paragraph_reads_as_it_looks(expected):
    assert read(p(*PARAGRAPHS[expected])) == expected


def test_styles_hide_strike_and_raise():
    styles = [
        w('style w:styleId="Key"', w("rPr", w("vanish"))),
        w('style w:styleId="Answer"', val("basedOn", "Key")),
        w('style w:styleId="Power"', val("basedOn", "Power"), w("rPr", SUP)),
        w('style w:styleId="berschrift2"', val("name", "heading 2")),
    ]
    body = [
        p(r("Sums"), look=val("pStyle", "berschrift2")),
        p(r("What is 2"), r("3", val("rStyle", "Power")), r("?"), r(" Eight.", val("rStyle", "Answer"))),
        p(r("It is eight."), r("Check it.", val("vanish", 0)), look=val("pStyle", "Answer")),
    ]
    assert read(*body, styles="".join(styles)) == "## Sums\n\nWhat is 2³?\n\nCheck it."


def test_a_deleted_paragraph_mark_joins_two_paragraphs():
    gone = w("rPr", w("del"))
    assert read(p(r("Pay by "), look=gone), p(w("del", r("cheque")), look=gone), p(r("card."))) == "Pay by card."


def test_a_text_box_is_read_once_and_after_its_sentence():
    box = w("txbxContent", p(r("Mind the step.")))
    stored = f"<mc:Choice>{w('drawing', box)}</mc:Choice><mc:Fallback>{w('pict', box)}</mc:Fallback>"
    anchor = w("r", f"<mc:AlternateContent>{stored}</mc:AlternateContent>")
    assert read(p(r("The door is "), anchor, r("on the left."))) == "The door is on the left.\n\nMind the step."


def test_notes_follow_the_text_that_cites_them(tmp_path):
    def note(kind, number, text):
        return w(f'{kind} w:id="{number}"', p(mark(f"{kind}Ref"), r(f" {text}")))

    cites = [w("r", w("rPr", SUP), w(f'{kind}Reference w:id="2"')) for kind in ("endnote", "footnote")]
    body = p(r("It costs 5"), cites[0], r(" euros."), cites[1], w("del", mark('footnoteReference w:id="3"')))
    notes = {
        "footnotes": note("footnote", 2, "Children go free on Sundays.") + note("footnote", 3, "Withdrawn."),
        "endnotes": note("endnote", 2, "That is before tax."),
    }
    expected = "It costs 5[^1] euros.[^2]\n\n[^1]: That is before tax.\n\n[^2]: Children go free on Sundays."
    assert read(body, **notes) == expected
    (tmp_path / "a.docx").write_bytes(word_xml(body, **notes))
    assert records("summarize", tmp_path / "a.docx", "--method", "lead")[0]["summary"] == "It costs 5 euros."


def test_a_table_keeps_its_columns():
    rows = [
        w("tr", cell("Trip", val("gridSpan", 2)), cell("Cost")),
        w("tr", w("trPr", w("del")), cell("Old"), cell("Old"), cell("9")),
        control(w("tr", cell("Bus"), control(cell("A|B")), cell("4"))),
        w("tr", cell("Tram"), control(cell("Pick one"), w("showingPlcHdr")), w("tc", w("tbl", w("tr", cell("3"))))),
    ]
    expected = "| Trip |  | Cost |\n| Bus | A\\|B | 4 |\n| Tram |  | \\| 3 \\| |"
    assert read(control(w("tbl", *rows))) == expected


def test_numbered_paragraphs_have_their_labels():
    forms = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)"), ("bullet", "\uf0b7")]
    levels = (w(f'lvl w:ilvl="{n}"', val("numFmt", form), val("lvlText", text)) for n, (form, text) in enumerate(forms))
    numbering = w('abstractNum w:abstractNumId="7"', *levels) + w('num w:numId="1"', val("abstractNumId", 7))
    numbering += w('num w:numId="2"', val("abstractNumId", 7), w('lvlOverride w:ilvl="0"', val("startOverride", 9)))
    places = [(1, 0), (1, 1), (1, 2), (1, 2), (1, 3), (1, 0), (1, 1), (0, 0), (2, 0), (2, 0)]
    body = [p(r("x"), look=w("numPr", val("ilvl", depth), val("numId", number))) for number, depth in places]
    body.insert(5, p(w("del", r("x")), look=w("numPr", val("numId", 1)) + w("rPr", w("del"))))
    labels = [line.removesuffix("x").strip() for line in read(*body, numbering=numbering).split("\n\n")]
    assert labels == ["1.", "1.1", "(i)", "(ii)", "-", "2.", "2.1", "", "9.", "10."]


def t(text):
    return m("r", m("t", escape(text)))


def math(kind, about="", **parts):
    inside = (m(name, text if text.startswith("<m:") else t(text)) for name, text in parts.items())
    return m(kind, m(f"{kind}Pr", about), *inside)


SQUARE = math("sSup", e="b", sup="2")
EQUATIONS = {
    "x=(-b±√(b^2-4ac))/(2a)": t("x=") + math("f", num=t("-b±") + math("rad", deg="", e=SQUARE + t("-4ac")), den="2a"),
    "E=(1/2)m": t("E=") + math("f", num="1", den="2") + t("m"),
    "2 (1/2)": t("2") + math("f", num="1", den="2"),
    "b^2 c": SQUARE + t("c"),
    "∑_(i=1)^n x_i": math("nary", val("chr", "∑", "m"), sub="i=1", sup="n", e=math("sSub", e="x", sub="i")),
    "∫_0^1 x": math("nary", sub="0", sup="1", e="x"),
    "(a+b)^10": math("sSup", e=math("d", e="a+b"), sup="10"),
    "|x|": math("d", val("begChr", "|", "m") + val("endChr", "|", "m"), e="x"),
    "r sin(θ)": t("r") + math("func", fName="sin", e="θ"),
    "27^(1/3)": math("rad", deg="3", e="27"),
    "lim_(n→∞)": math("limLow", e="lim", lim="n→∞"),
    "1, 0; 0, 1": m("m", m("mr", m("e", t("1")), m("e", t("0"))), m("mr", m("e", t("0")), m("e", t("1")))),
    "y=3": t("y=") + w("del", t("2")) + m("r", w("del", m("t", "4"))) + w("ins", t("3")),
}


@pytest.mark.parametrize("expected", EQUATIONS)
def test_an_equation_stands_in_its_place(expected):
    equation = m("oMath", EQUATIONS[expected])
    assert read(p(r("So "), equation, r(".")), p(m("oMathPara", equation))) == f"So {expected}.\n\n{expected}"


SHOWN = [
    r,
    lambda text: w("ins", r(text)),
    lambda text: control(w("hyperlink", r(text))),
    lambda text: field("", r(text)),
]
UNSEEN = [lambda text: w("del", r(text)), lambda text: r(text, w("vanish")), lambda text: field(r(text))]


@given(st.lists(st.tuples(st.text("ab1<&é", min_size=1), st.sampled_from(SHOWN + UNSEEN))))
def test_just_what_is_shown_is_read_however_the_runs_are_cut(runs):
    shown = "".join(text for text, wrap in runs if wrap in SHOWN)
    assert read(p(r(":"), *(wrap(text) for text, wrap in runs))) == f":{shown}"
