"""An HTML mail as plain text, with `>` marks on what it quotes."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from lxml import etree

from .quotes import PARAGRAPH_END, SIGNATURE_MARK

_BLOCKS = {
    "address", "article", "blockquote", "body", "center", "dd", "details", "div", "dl", "dt",
    "fieldset", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "ol",
    "p", "pre", "section", "summary", "table", "tr", "ul",
}  # fmt: skip
_UNSEEN = frozenset(("head", "script", "style", "title", "template"))
_STRUCK = frozenset(("s", "strike", "del"))
_QUOTE_CLASSES = ("yahoo_quoted", "protonmail_quote")
# Not Apple's, which often holds all that was typed.
_SIGNATURE = re.compile(r"(?i)(?<!applemail)signature(?![-_]prefix)")
# libxml2 searches all open elements at each stray end tag.
_MOST_OPEN_ELEMENTS = 500
_DEEPEST_MARK = 9
_CHUNK = 1 << 14


def html_as_text(html: str, *, with_struck: bool = False) -> str:
    target = _Lines(with_struck)
    for start in range(0, len(html), _CHUNK):
        if start == 0 or len(target.open) > _MOST_OPEN_ELEMENTS:
            parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
            target.restart()
        parser.feed(html[start : start + _CHUNK].replace("\0", "").encode(errors="replace"))
    if html:
        with suppress(etree.LxmlError):
            parser.close()
    target.end_line()
    return "\n".join(target.lines)


class _Element(NamedTuple):
    tag: str
    is_quote: bool
    keeps_breaks: bool
    is_unseen: bool
    is_signature: bool


class _Lines:
    """Takes the parser's events, so that no tree is built and nothing recurses."""

    def __init__(self, with_struck: bool) -> None:
        self.lines: list[str] = []
        self.open: list[_Element] = []
        self._with_struck = with_struck
        self._words: list[str] = []
        self._depth = self._unseen = self._preformatted = self._signed = 0
        self._numbers: list[int | None] = []
        self._item_number = ""

    def restart(self) -> None:
        """Forget the open elements. What was quoted stays quoted, which is the safe side."""
        self.open.clear()
        self._unseen = self._preformatted = self._signed = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in _BLOCKS or tag == "br":
            self.end_line(even_if_empty=tag == "br")
        element = self._element(tag, attributes)
        if element.is_quote or element.is_signature:
            self.end_line()
        self.open.append(element)
        self._count(element, 1)
        if tag in ("ol", "ul"):
            self._numbers.append(_number(attributes.get("start", "1")) if tag == "ol" else None)
        elif tag == "li" and self._numbers:
            # The mail program has made "8. DL" a list, and kept the number only as an attribute.
            number = _number(attributes.get("value", "")) or self._numbers[-1]
            if number is not None:
                self._item_number, self._numbers[-1] = f"{number}. ", number + 1
        elif tag in ("td", "th"):
            self._words.append(" ")
        elif tag == "img" and not (alt := attributes.get("alt", "")).isascii() and len(alt) < 4:
            # An emoji, which some programs send as a picture.
            self.data(alt)
        elif tag == "hr":
            self._add(PARAGRAPH_END)

    def end(self, _tag: str) -> None:
        if not self.open:
            return
        element = self.open.pop()
        if element.tag in _BLOCKS or element.is_quote or element.is_signature:
            self.end_line()
        if element.tag == "p":
            self._add(PARAGRAPH_END)
        self._count(element, -1)
        if element.tag in ("ol", "ul") and self._numbers:
            self._numbers.pop()

    def data(self, text: str) -> None:
        if self._unseen:
            return
        first, *more = text.split("\n") if self._preformatted else [text]
        self._words.append(first)
        for line in more:
            self.end_line(even_if_empty=True)
            self._words.append(line)

    def close(self) -> None:
        self.end_line()

    def end_line(self, *, even_if_empty: bool = False) -> None:
        text = " ".join("".join(self._words).split())
        self._words.clear()
        if text:
            text, self._item_number = self._item_number + text, ""
        if text or even_if_empty:
            self._add(text)

    def _add(self, line: str) -> None:
        line = SIGNATURE_MARK + line if self._signed and line.strip() else line
        self.lines.append("> " * min(self._depth, _DEEPEST_MARK) + line)

    def _element(self, tag: str, attributes: Mapping[str, str]) -> _Element:
        is_quote, is_struck, keeps_breaks = tag == "blockquote", tag in _STRUCK, tag == "pre"
        is_signature = False
        if attributes:
            style = attributes.get("style", "").replace(" ", "").lower()
            classes = attributes.get("class", "")
            is_signature = bool(_SIGNATURE.search(f"{attributes.get('id', '')} {classes}"))
            is_quote |= attributes.get("name") == "quote"
            is_quote |= any(name in classes for name in _QUOTE_CLASSES)
            # Gmail's button for indenting makes a blockquote without a bar.
            is_quote &= not ("40px;border:none" in style and not classes)
            is_struck |= "line-through" in style or "display:none" in style
            keeps_breaks |= "white-space:pre" in style
        is_unseen = tag in _UNSEEN or (is_struck and not self._with_struck)
        return _Element(tag, is_quote, keeps_breaks, is_unseen, is_signature)

    def _count(self, element: _Element, step: int) -> None:
        self._depth += step * element.is_quote
        self._signed += step * element.is_signature
        self._unseen += step * element.is_unseen
        self._preformatted += step * element.keeps_breaks


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch("[0-9]{1,4}", text.strip()) else None
