"""Finds texts by their words, whatever the case, width, punctuation, Chinese script or Korean spacing."""

import re
from hashlib import blake2b
from operator import add
from typing import Literal
from urllib.parse import unquote

from msgspec import json

from newsfold.intake.urls import canonical_url
from newsfold.text.clean import normal
from newsfold.text.spelling import in_simplified
from newsfold.web.database import Condition, Database

Kind = Literal["headline", "article", "letter"]
OF_ARTICLES: tuple[Kind, ...] = ("headline", "article")

_UNSPACED = "가-힣一-鿿㐀-䶿ぁ-ヺー"
"""Korean, Chinese and Japanese, in which a word may begin at any character."""
_PIECE = re.compile(rf"([{_UNSPACED}]+)|(\d+|[^\W\d_ʼ{_UNSPACED}]+)")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_MOST_TERMS = 30
_SHORTEST_PREFIX = 3
"""A word of this many letters also finds the longer words that begin with it."""


def plain_url(url: str) -> str:
    """What the forms of one URL have in common."""
    path, mark, query = unquote(canonical_url(url)).partition("?")
    return re.sub(r"^(?:www|m|mobile)\.", "", path).rstrip("/") + mark + query


def digest(*parts: str) -> bytes:
    """Stands for a URL or an id, so that a withdrawn page can be recognised without keeping its address."""
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=10).digest()


def words_of(text: str) -> str:
    """A word or a number stands between spaces, and a run of unspaced script is followed by an underscore."""
    pieces = _PIECE.findall(_THOUSANDS.sub("", in_simplified(normal(text)).casefold()))
    return "".join([f"{run}_" if run else f" {word} " for run, word in pieces])


def terms_of(words: str) -> set[str]:
    """Each word and number, and each two characters in a row of an unspaced script, with its last character."""
    terms: set[str] = set()
    for piece in words.replace("_", "").split():
        terms.update((*map(add, piece, piece[1:]), piece[-1]) if _IS_UNSPACED(piece) else [piece])
    return terms


class Texts:
    """The words of one kind of text, each under its position."""

    def __init__(self, db: Database, kind: Kind) -> None:
        self._db, self._texts, self.terms = db, f"{kind}_texts", f"{kind}_terms"

    def add(self, position: int, words: str, opening: str = "") -> None:
        self._db.run(f"INSERT INTO {self._texts} VALUES (?, ?, ?)", position, opening, words)
        self._db.run(f"INSERT INTO {self.terms} (rowid, terms) VALUES (?, ?)", position, " ".join(terms_of(words)))

    def remove(self, positions: list[int], *, erase: bool = False) -> None:
        """To erase is slower: the terms leave the file at once, and not when the index is next tidied."""
        run, terms = self._db.run, self.terms
        if positions:
            run(f"INSERT INTO {terms} ({terms}, rank) VALUES ('secure-delete', ?)", int(erase))
        for position in sorted(positions):
            for words in self._db.column(f"DELETE FROM {self._texts} WHERE position = ? RETURNING words", position):
                old = " ".join(terms_of(words))
                run(f"INSERT INTO {terms} ({terms}, rowid, terms) VALUES ('delete', ?, ?)", position, old)

    def candidates(self, query: str) -> Condition:
        """For the table of terms: the texts that may have the query's words."""
        terms = []
        for sought in _sought_in(query):
            pieces = sought.replace("_", "").split()
            for at, piece in enumerate(pieces, 1):
                if _IS_UNSPACED(piece):
                    terms += [f'"{pair}"' for pair in map(add, piece, piece[1:])] or [f'"{piece}"*']
                else:
                    terms.append(f'"{piece}"' + "*" * (at == len(pieces) and not sought.endswith(" ")))
        return f"{self.terms} MATCH ?", [" ".join(list(dict.fromkeys(terms))[:_MOST_TERMS]) or '""']

    @property
    def articles(self) -> str:
        """The tables for a query that starts from `candidates`."""
        return f"{self.terms} f CROSS JOIN articles a INDEXED BY articles_newest ON a.position = f.rowid"

    def is_rare(self, query: str) -> bool:
        return self._db.are_few(self.terms, [self.candidates(query)])

    def is_candidate(self, position: str, query: str) -> Condition:
        """Put it before `has` for a rare query, so that no other text is read. The plus keeps the list's own order."""
        matches, terms = self.candidates(query)
        return f"+{position} IN (SELECT rowid FROM {self.terms} WHERE {matches})", terms

    def has(self, position: str, query: str) -> Condition:
        """The text at this position has every word of the query.

        Outlets do not agree on where Korean takes a space, so spaces are ignored. But two characters with a space
        between them are mostly the end of one word and the start of another, so those are found only if
        the query parts them too.
        """
        found = "instr(iif(length(value) > 2, replace(words, '_', ''), words), replace(value, '_', ''))"
        has_all = f"NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT {found})"
        sought = json.encode(_sought_in(query) or ["?"]).decode()  # No text's words hold a question mark.
        return f"EXISTS (SELECT 1 FROM {self._texts} t WHERE t.position = {position} AND {has_all})", [sought]


def _sought_in(query: str) -> list[str]:
    """Each word of a query, as it stands in a text's words."""
    parts = [part for word in query.split() for part in (re.split("[?&]", plain_url(word)) if "/" in word else [word])]
    sought = (words_of(part).rstrip("_") for part in parts)
    return [re.sub(rf"(?<=[^\s\d]{{{_SHORTEST_PREFIX}}}) $", "", each) for each in dict.fromkeys(sought) if each]
