"""Decodes markup and entities, and leaves alone what only looks like them: `<속보>`, `<IBM>`, `R&D;`.

An HTML parser would swallow the tickers, and takes quadratic time on deep nesting. This is one pass over the text.
"""

import html
import re
from collections.abc import Iterator
from html.entities import html5

_BLOCKS = """address article aside blockquote body br caption center dd div dl dt figcaption figure footer h1 h2 h3
    h4 h5 h6 head header hr html li main nav ol p pre section table tbody td tfoot th thead title tr ul"""
_INLINE = "a b big em font i img ins small span strong sub sup u wbr"
BLOCKS = frozenset(_BLOCKS.split())
ELEMENTS = BLOCKS | frozenset(_INLINE.split())

_TAG = re.compile(
    r"""<(?P<closing>/?)(?P<name>[A-Za-z][A-Za-z0-9:-]*+)
        (?P<attributes>(?:\s++[\w:.@-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++))?+){0,64}+)\s*+(?P<empty>/?)>
      | <!-- | <!\[CDATA\[ | \]\]> | <!(?i:doctype)[^<>]*+> | <\?xml[^<>]*+>""",
    re.VERBOSE | re.ASCII,
)
_CLOSING = re.compile(r"</([A-Za-z][A-Za-z0-9:-]*+)\s*+>")
_HIDDEN_ENDS = {name: re.compile(rf"</{name}\s*+>", re.IGNORECASE) for name in ("script", "style")}
_HIDDEN_ENDS["<!--"] = re.compile("-->")
_ENTITY = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_AFTER_A_NAME = re.compile(r"[A-Za-z.] ")


def decode_markup(text: str, line_break: str = "\n") -> str:
    """The text that a reader would see. Without markup it is returned as it is."""
    if "<" in text:
        blocks = list(_blocks(text))
        if blocks != [text]:
            text = line_break.join(filter(None, map(str.strip, blocks)))
    return _ENTITY.sub(_character, text) if "&" in text else text


def _blocks(text: str) -> Iterator[str]:
    """The text between block elements, less all other markup."""
    closed = {name.lower() for name in _CLOSING.findall(text)}
    hidden_ends = dict(_HIDDEN_ENDS)
    has_cdata = "<![CDATA[" in text
    pieces: list[str] = []
    taken = position = 0
    while tag := _TAG.search(text, position):
        position = tag.end()
        name = (tag["name"] or tag[0]).lower()
        if name in hidden_ends and not tag["closing"]:
            if not (end := hidden_ends[name].search(text, position)):
                del hidden_ends[name]  # nor will a later one end
                continue
            position = end.end()
        elif name == "<!--" or (name == "]]>" and not has_cdata) or (tag["name"] and not _is_markup(tag, closed)):
            continue
        pieces.append(text[taken : tag.start()])
        taken = position
        if name in BLOCKS:
            yield "".join(pieces)
            pieces = []
    yield "".join(pieces) + text[taken:]


def _is_markup(tag: re.Match[str], closed: set[str]) -> bool:
    name = tag["name"]
    if name.lower() in closed or tag["empty"]:
        return True
    if tag["attributes"]:
        return "=" in tag["attributes"] and (name.islower() or name.lower() in ELEMENTS)
    if name in ("BR", "P", "HR"):  # old HTML, or a ticker as in "Broadridge <BR>"
        return not _AFTER_A_NAME.match(tag.string, max(tag.start() - 2, 0), tag.start())
    return name in ELEMENTS


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(entity[0]) if name.startswith("#") else html5.get(f"{name};", entity[0])
