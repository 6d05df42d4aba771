"""From an argument of `newsfold compare` or `newsfold lookup` to its article."""

import re
from dataclasses import replace
from itertools import islice
from os.path import exists
from pathlib import Path

from newsfold.article import Article
from newsfold.errors import NewsfoldError, Unusable
from newsfold.files.read.inputs import Inputs
from newsfold.files.terminal import open_terminal
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings
from newsfold.text.plain import read_text

_FILE_NAME = re.compile(r"\S+\.(?:jsonl?|ndjson|csv|tsv|xlsx|txt|md|gz)", re.IGNORECASE)
_PLAIN_SUFFIXES = (".txt", ".md", "")


def read_article(given: str, settings: Settings) -> Article:
    """A title, a file of one article in any format that `dedupe` reads, or plain text whose first line is the title."""
    path = Path(given)
    # Unlike `Path.exists`, this takes a title that is too long to be a file's name.
    is_file = (exists(given) and not path.is_dir()) or _FILE_NAME.fullmatch(given)  # noqa: PTH110
    if is_file and path.suffix.lower() not in _PLAIN_SUFFIXES:
        return _only_article(path, settings)
    text = read_text(path).strip() if is_file else " ".join(given.split())
    if is_file and text.startswith("{"):
        return _only_article(path, settings)
    title, _, body = text.partition("\n")
    try:
        return ArticleReader(replace(settings, field={})).read({"title": title.strip(), "body": body.strip()})
    except Unusable as error:
        raise NewsfoldError(f"{given!r} is no article: {error}") from None


def _only_article(path: Path, settings: Settings) -> Article:
    with open_terminal() as terminal:
        entries = list(islice(Inputs(settings, terminal, None, None).read([path]), 2))
    if len(entries) != 1:
        raise NewsfoldError(f"{path} has {'several articles' if entries else 'no article'}, and this command takes one")
    return entries[0].article
