"""Templates that show pairs. They escape all that they are given."""

import re
from collections.abc import Iterable
from itertools import groupby

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from newsfold.pair.differences import MarkedText
from newsfold.pair.sides import others_of
from newsfold.pair.wording import role_of_compared
from newsfold.text.language import language_of

_LONGEST_CHANGE = 80


def templates(package: str) -> Environment:
    """For the templates in this package. They may import pair.html and include pair.css."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package, "."), PackageLoader(__package__, "static")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"language": _language, "changes": _changes}
    environment.filters |= {"others": others_of, "role_of_compared": role_of_compared}
    environment.filters["later_change"] = lambda event: None  # the report replaces it, and the web page has its own
    environment.tests["web_address"] = lambda url: bool(url and re.match("https?://", url, re.IGNORECASE))
    return environment


def _changes(passages: Iterable[MarkedText]) -> list[str]:
    runs = (run for is_same, run in groupby(passages, lambda passage: passage.mark == "same") if not is_same)
    texts = ("".join(passage.text for passage in run).strip() for run in runs)
    return [f"“{text[:_LONGEST_CHANGE]}{'…' * (len(text) > _LONGEST_CHANGE)}”" for text in texts]


def _language(text: str) -> str:
    """Han characters differ in shape by language, and Korean wraps between words only."""
    return language_of(text).replace("other", "")
